//! The GL functions that the faulty driver stands in for.

use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{LazyLock, Mutex, OnceLock};

use glarray::Tier;

use super::{FAULTS, REAL_LOADER, SEEN, Seen, function, inject};

/// Each limit's least value on ES 2.0, and from ES 3.0.
const LEAST_LIMITS: [(u32, [i32; 2]); 9] = [
    (glow::MAX_TEXTURE_SIZE, [2048, 2048]),
    (glow::MAX_TEXTURE_IMAGE_UNITS, [8, 16]),
    (glow::MAX_FRAGMENT_UNIFORM_VECTORS, [16, 224]),
    (glow::MAX_DRAW_BUFFERS, [1, 4]),
    (glow::MAX_ARRAY_TEXTURE_LAYERS, [256, 256]),
    (glow::MAX_COMPUTE_IMAGE_UNIFORMS, [4, 4]),
    (glow::MAX_COMPUTE_SHADER_STORAGE_BLOCKS, [4, 4]),
    (glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS, [128, 128]),
    (glow::MAX_COMPUTE_SHARED_MEMORY_SIZE, [16384, 16384]),
];

/// Defines the loader, and a stand-in for each function, whose body can call `real`.
macro_rules! intercept {
    ($(fn $name:ident($real:ident; $($arg:ident: $ty:ty),*) $(-> $result:ty)? $body:block)*) => {
        pub(super) unsafe extern "C" fn get_address(name: *const c_char) -> *const c_void {
            // SAFETY: callers pass a C string.
            let (text, real) = unsafe { (CStr::from_ptr(name), REAL_LOADER.get().unwrap()(name)) };
            match text.to_str().unwrap() {
                $(stringify!($name) if !real.is_null() => {
                    static REAL: OnceLock<unsafe extern "C" fn($($ty),*) $(-> $result)?> = OnceLock::new();
                    extern "C" fn stand_in($($arg: $ty),*) $(-> $result)? {
                        // SAFETY: each body passes on the arguments that GL's caller gave, or copies.
                        let $real = |$($arg: $ty),*| unsafe { REAL.get().unwrap()($($arg),*) };
                        $body
                    }
                    // SAFETY: the driver's function has the signature that is declared for it.
                    REAL.get_or_init(|| unsafe { std::mem::transmute_copy(&real) });
                    stand_in as *const c_void
                })*
                _ => real,
            }
        }
    };
}

intercept! {
    fn eglBindAPI(real; api: u32) -> u32 {
        real(if api == khronos_egl::OPENGL_ES_API && FAULTS.get().lacks_es { 0 } else { api })
    }
    fn glShaderSource(real; shader: u32, count: i32, strings: *const *const u8, lengths: *const i32) {
        // SAFETY: the crate passes one string with its length.
        let source = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(*strings, *lengths as usize) });
        let number_after = |text: &str| source.split(text).nth(1)?.split([',', ')', ']']).next()?.parse().ok();
        let invocations = ["local_size_x = ", "local_size_y = "].map(|axis| number_after(axis).unwrap_or(1));
        uses(glow::MAX_COMPUTE_WORK_GROUP_INVOCATIONS, invocations.iter().product());
        uses(glow::MAX_FRAGMENT_UNIFORM_VECTORS, number_after("vec4 u[").unwrap_or(0));
        let source = if FAULTS.get().lacks_highp { source.replace("highp", "mediump").into() } else { source };
        real(shader, count, &source.as_ptr(), &(source.len() as i32));
    }
    fn glUniform4fv(real; location: i32, count: i32, values: *const f32) {
        // SAFETY: there are four values for each vector.
        let mut values = unsafe { std::slice::from_raw_parts(values, 4 * count as usize) }.to_vec();
        if FAULTS.get().lacks_infinity {
            values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = f32::MAX.copysign(*value));
        }
        real(location, count, values.as_ptr());
    }
    fn glActiveTexture(real; unit: u32) {
        uses(glow::MAX_TEXTURE_IMAGE_UNITS, (unit - glow::TEXTURE0) as i32 + 1);
        real(unit);
    }
    fn glDrawBuffers(real; count: i32, buffers: *const u32) {
        uses(glow::MAX_DRAW_BUFFERS, count);
        real(count, buffers);
    }
    fn glBindImageTexture(real; unit: u32, name: u32, level: i32, is_layered: u8, layer: i32, access: u32, format: u32) {
        uses(glow::MAX_COMPUTE_IMAGE_UNIFORMS, unit as i32 + 1);
        real(unit, name, level, is_layered, layer, access, format);
    }
    fn glDrawArrays(real; mode: u32, first: i32, count: i32) {
        if may_run() { real(mode, first, count) }
    }
    fn glDispatchCompute(real; x: u32, y: u32, z: u32) {
        if may_run() { real(x, y, z) }
    }
    fn glFlush(real;) {
        submitted();
        real();
    }
    fn glFinish(real;) {
        see(|seen| seen.waits += 1);
        submitted();
        real();
    }
    fn glTexStorage2D(real; target: u32, levels: i32, format: u32, width: i32, height: i32) {
        if may_allocate([width, height, 1]) { real(target, levels, format, width, height) }
    }
    fn glTexStorage3D(real; target: u32, levels: i32, format: u32, width: i32, height: i32, layers: i32) {
        if may_allocate([width, height, layers]) { real(target, levels, format, width, height, layers) }
    }
    fn glTexImage2D(real; target: u32, level: i32, internal: i32, w: i32, h: i32, border: i32, format: u32, ty: u32, data: *const u8) {
        if may_allocate([w, h, 1]) { real(target, level, internal, w, h, border, format, ty, data) }
    }
    fn glTexSubImage2D(real; target: u32, level: i32, x: i32, y: i32, w: i32, h: i32, format: u32, ty: u32, data: *const u8) {
        if has_memory() { real(target, level, x, y, w, h, format, ty, data) }
    }
    fn glReadPixels(real; x: i32, y: i32, w: i32, h: i32, format: u32, ty: u32, data: *mut u8) {
        // A low address is an offset into a buffer.
        see(|seen| seen.waits += usize::from(data as usize > u32::MAX as usize));
        if has_memory() { real(x, y, w, h, format, ty, data) }
    }
    fn glBufferData(real; target: u32, size: isize, data: *const u8, usage: u32) {
        if has_memory() { real(target, size, data, usage) }
    }
    fn glLinkProgram(real; program: u32) {
        if has_memory() { real(program) }
    }
    fn glGenTextures(real; count: i32, names: *mut u32) {
        if may_make(count) { real(count, names) }
    }
    fn glGenFramebuffers(real; count: i32, names: *mut u32) {
        if may_make(count) { real(count, names) }
    }
    fn glGenBuffers(real; count: i32, names: *mut u32) {
        if may_make(count) { real(count, names) }
    }
    fn glGenVertexArrays(real; count: i32, names: *mut u32) {
        if may_make(count) { real(count, names) }
    }
    fn glDeleteVertexArrays(real; count: i32, names: *const u32) {
        deleted(count);
        real(count, names);
    }
    fn glFenceSync(real; condition: u32, flags: u32) -> usize {
        if may_make(1) { real(condition, flags) } else { 0 }
    }
    fn glDeleteSync(real; fence: usize) {
        deleted(1);
        real(fence);
    }
    fn glCreateShader(real; stage: u32) -> u32 {
        if may_make(1) { real(stage) } else { 0 }
    }
    fn glCreateProgram(real;) -> u32 {
        if may_make(1) { real() } else { 0 }
    }
    fn glDeleteTextures(real; count: i32, names: *const u32) {
        deleted(count);
        real(count, names);
    }
    fn glDeleteFramebuffers(real; count: i32, names: *const u32) {
        deleted(count);
        real(count, names);
    }
    fn glDeleteBuffers(real; count: i32, names: *const u32) {
        deleted(count);
        real(count, names);
    }
    fn glDeleteShader(real; name: u32) {
        deleted(1);
        real(name);
    }
    fn glDeleteProgram(real; name: u32) {
        deleted(1);
        real(name);
    }
    fn glGetError(real;) -> u32 {
        let injected = FAULTS.get().error;
        inject(|faults| faults.error = 0);
        if injected == 0 { real() } else { injected }
    }
    fn glGetGraphicsResetStatus(real;) -> u32 {
        if FAULTS.get().was_reset { glow::UNKNOWN_CONTEXT_RESET } else { real() }
    }
    fn glGetGraphicsResetStatusKHR(real;) -> u32 {
        if FAULTS.get().was_reset { glow::UNKNOWN_CONTEXT_RESET } else { real() }
    }
    fn glGetGraphicsResetStatusEXT(real;) -> u32 {
        if FAULTS.get().was_reset { glow::UNKNOWN_CONTEXT_RESET } else { real() }
    }
    fn glGetString(real; name: u32) -> *const c_char {
        if name == glow::VENDOR {
            listen_to_debug_output();
        }
        if name == glow::RENDERER && FAULTS.get().poses_as_nvidia { c"NVIDIA, simulated".as_ptr() } else { masked(real(name)) }
    }
    fn glGetStringi(real; name: u32, index: u32) -> *const c_char {
        masked(real(name, index))
    }
    fn glGetIntegerv(real; name: u32, values: *mut i32) {
        real(name, values);
        if let Some(least) = least(name) {
            // SAFETY: each of these queries writes one integer.
            unsafe { *values = least };
        }
    }
}

fn see(change: impl FnOnce(&mut Seen)) {
    // A context may be dropped as its thread ends.
    let _ = SEEN.try_with(|seen| change(&mut seen.borrow_mut()));
}

fn least(limit: u32) -> Option<i32> {
    let values = LEAST_LIMITS.iter().find(|entry| entry.0 == limit)?.1;
    Some(values[usize::from(FAULTS.get().least_limits? > Tier::Es2)])
}

fn uses(limit: u32, amount: i32) {
    if least(limit).is_some_and(|least| amount > least) {
        see(|seen| seen.complaints.push(format!("{amount} is past the limit {limit:#x}")));
    }
}

/// Called once for each new context.
fn listen_to_debug_output() {
    type Listener = extern "C" fn(u32, u32, u32, u32, i32, *const c_char, *const c_void);
    extern "C" fn listener(_: u32, kind: u32, _: u32, _: u32, _: i32, text: *const c_char, _: *const c_void) {
        if [glow::DEBUG_TYPE_ERROR, glow::DEBUG_TYPE_UNDEFINED_BEHAVIOR].contains(&kind) {
            // SAFETY: GL gave a C string.
            let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
            // Tests give the compiler bad fragment shaders on purpose.
            see(|seen| seen.complaints.extend(Some(text).filter(|text| !text.contains("0:"))));
        }
    }
    // SAFETY: a context is current, and every driver that is tested has `KHR_debug`.
    unsafe {
        function::<extern "C" fn(Listener, *const c_void)>(c"glDebugMessageCallbackKHR")(
            listener,
            std::ptr::null(),
        );
        for switch in [glow::DEBUG_OUTPUT, glow::DEBUG_OUTPUT_SYNCHRONOUS] {
            function::<extern "C" fn(u32)>(c"glEnable")(switch);
        }
    }
}

fn has_memory() -> bool {
    let left = FAULTS.get().calls_until_failure;
    inject(|faults| faults.calls_until_failure = left.and_then(|left| left.checked_sub(1)));
    if left == Some(0) {
        inject(|faults| faults.error = glow::OUT_OF_MEMORY);
    }
    left != Some(0)
}

fn may_allocate([width, height, layers]: [i32; 3]) -> bool {
    uses(glow::MAX_TEXTURE_SIZE, width.max(height));
    uses(glow::MAX_ARRAY_TEXTURE_LAYERS, layers);
    let left = FAULTS.get().failing_allocations;
    if left > 0 {
        inject(|faults| (faults.failing_allocations, faults.error) = (left - 1, glow::OUT_OF_MEMORY));
    }
    left == 0 && has_memory()
}

fn may_make(count: i32) -> bool {
    has_memory().then(|| see(|seen| seen.objects += count as isize)).is_some()
}

fn deleted(count: i32) {
    see(|seen| seen.objects -= count as isize);
}

fn may_run() -> bool {
    see(|seen| seen.queued += 1);
    !FAULTS.get().drops_work && has_memory()
}

fn submitted() {
    see(|seen| seen.submissions += usize::from(std::mem::take(&mut seen.queued) > 0));
}

fn masked(text: *const c_char) -> *const c_char {
    /// GL's strings must outlive the call.
    static KEPT: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);
    let faults = FAULTS.get();
    let masks = [
        (
            faults.lacks_float_targets,
            &[("ES 3.2", "ES 3.0"), ("ES 3.1", "ES 3.0"), ("GL_EXT_color_buffer_float", "masked")][..],
        ),
        (faults.lacks_es_shaders, &[("GL_ARB_ES", "masked")]),
        (
            faults.lacks_srgb_switches,
            &[("GL_EXT_texture_sRGB_decode", "masked"), ("GL_EXT_sRGB_write_control", "masked")],
        ),
    ];
    if text.is_null() {
        return text;
    }
    // SAFETY: GL gave a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() + "\0";
    let masks = masks.into_iter().filter(|mask| mask.0).flat_map(|mask| mask.1);
    let (changed, mut kept) =
        (masks.fold(text, |text, (from, to)| text.replace(from, to)), KEPT.lock().unwrap());
    kept.insert(changed.clone());
    kept.get(&changed).unwrap().as_ptr().cast()
}
