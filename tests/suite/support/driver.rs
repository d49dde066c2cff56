//! A faulty driver: the real one, behind a function loader that misbehaves on request.

use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::{CStr, OsString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, OnceLock};

use glarray::{Context, ContextBuilder, Result};

const OUT_OF_MEMORY: u32 = 0x0505;
pub const CONTEXT_LOST: u32 = 0x0507;

/// How the driver behaves on this thread.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// `highp` means `mediump`.
    pub lacks_highp: bool,
    /// Infinities and NaN in uniforms become finite numbers.
    pub lacks_infinity: bool,
    /// Draws and dispatches do nothing, with no error.
    pub drops_work: bool,
    /// The next texture allocations, this many, fail.
    pub failing_allocations: usize,
    /// What `glGetError` gives next.
    pub error: u32,
    /// The driver claims ES 3.0 at most, without `EXT_color_buffer_float`.
    pub lacks_float_targets: bool,
    /// The renderer's name says NVIDIA.
    pub poses_as_nvidia: bool,
    /// The driver has only 8 texture units and 16 uniform vectors.
    pub has_least_limits: bool,
}

thread_local! {
    static FAULTS: Cell<Faults> = Cell::default();
}

pub fn inject(change: impl FnOnce(&mut Faults)) {
    let mut faults = FAULTS.get();
    change(&mut faults);
    FAULTS.set(faults);
}

/// A builder for a context on the faulty driver.
pub fn builder() -> ContextBuilder {
    Context::builder().egl_library(&*SHIM)
}

/// Runs `test` on every tier, on a driver that has these faults from the start.
pub fn every_tier(faults: impl Fn(&mut Faults), test: impl Fn(&Context) -> Result<()>) {
    let configure = |builder: ContextBuilder| {
        FAULTS.take();
        inject(&faults);
        builder.egl_library(&*SHIM)
    };
    super::every_tier_with(configure, test);
}

type GetAddress = unsafe extern "C" fn(*const c_char) -> *const c_void;

static REAL_LOADER: OnceLock<GetAddress> = OnceLock::new();

static SHIM: LazyLock<PathBuf> = LazyLock::new(|| {
    let real = std::env::var_os("GLARRAY_EGL_LIBRARY");
    let shim = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("libshim-{}.so", std::process::id()));
    let built = Command::new("cc")
        .args(["-shared", "-fPIC", "-Wl,--no-as-needed", "-o"])
        .arg(&shim)
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/support/shim.c"))
        .arg(real.clone().unwrap_or("-l:libEGL.so.1".into()))
        .status();
    assert!(built.expect("the fault tests need a C compiler").success());
    let load = |path: OsString| {
        // SAFETY: the libraries are libEGL and the shim, and neither is ever unloaded.
        &*Box::leak(Box::new(unsafe { libloading::Library::new(path) }.unwrap()))
    };
    let (real, library) = (load(real.unwrap_or("libEGL.so.1".into())), load(shim.clone().into()));
    // SAFETY: both symbols have these types.
    unsafe {
        REAL_LOADER.set(*real.get(b"eglGetProcAddress\0").unwrap()).unwrap();
        **library.get::<*mut GetAddress>(b"glarray_test_loader\0").unwrap() = get_address;
    }
    std::fs::remove_file(&shim).unwrap();
    shim
});

/// Defines the loader, and a stand-in for each function, whose body can call `real`.
macro_rules! intercept {
    ($(fn $name:ident($real:ident; $($arg:ident: $ty:ty),*) $(-> $result:ty)? $body:block)*) => {
        unsafe extern "C" fn get_address(name: *const c_char) -> *const c_void {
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
    fn glShaderSource(real; shader: u32, count: i32, strings: *const *const u8, lengths: *const i32) {
        // SAFETY: the crate passes one string with its length.
        let source = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(*strings, *lengths as usize) });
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
    fn glDrawArrays(real; mode: u32, first: i32, count: i32) {
        if !FAULTS.get().drops_work {
            real(mode, first, count);
        }
    }
    fn glDispatchCompute(real; x: u32, y: u32, z: u32) {
        if !FAULTS.get().drops_work {
            real(x, y, z);
        }
    }
    fn glTexStorage2D(real; target: u32, levels: i32, format: u32, width: i32, height: i32) {
        if may_allocate() {
            real(target, levels, format, width, height);
        }
    }
    fn glTexImage2D(real; target: u32, level: i32, internal: i32, w: i32, h: i32, border: i32, format: u32, ty: u32, data: *const u8) {
        if may_allocate() {
            real(target, level, internal, w, h, border, format, ty, data);
        }
    }
    fn glGetError(real;) -> u32 {
        let injected = FAULTS.get().error;
        inject(|faults| faults.error = 0);
        if injected == 0 { real() } else { injected }
    }
    fn glGetString(real; name: u32) -> *const c_char {
        const RENDERER: u32 = 0x1F01;
        if name == RENDERER && FAULTS.get().poses_as_nvidia { c"NVIDIA, simulated".as_ptr() } else { masked(real(name)) }
    }
    fn glGetStringi(real; name: u32, index: u32) -> *const c_char {
        masked(real(name, index))
    }
    fn glGetIntegerv(real; name: u32, values: *mut i32) {
        real(name, values);
        let least = match name {
            0x8872 => 8,  // MAX_TEXTURE_IMAGE_UNITS
            0x8DFD => 16, // MAX_FRAGMENT_UNIFORM_VECTORS
            _ => return,
        };
        if FAULTS.get().has_least_limits {
            // SAFETY: these queries write one integer.
            unsafe { *values = least };
        }
    }
}

fn may_allocate() -> bool {
    let fails = FAULTS.get().failing_allocations > 0;
    if fails {
        inject(|faults| {
            (faults.failing_allocations, faults.error) = (faults.failing_allocations - 1, OUT_OF_MEMORY)
        });
    }
    !fails
}

fn masked(text: *const c_char) -> *const c_char {
    /// GL's strings must outlive the call.
    static KEPT: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
    if text.is_null() || !FAULTS.get().lacks_float_targets {
        return text;
    }
    // SAFETY: GL gave a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned();
    let changed = text
        .replace("ES 3.2", "ES 3.0")
        .replace("ES 3.1", "ES 3.0")
        .replace("GL_EXT_color_buffer_float", "GL_masked");
    KEPT.lock().unwrap().entry(text).or_insert(changed + "\0").as_ptr().cast()
}
