//! A faulty driver: the real one, behind a function loader that misbehaves on request.

mod calls;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, OsString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, OnceLock};

use glarray::{Context, ContextBuilder, Result, Tier};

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
    /// The call that runs out of memory, counted down over every call that may.
    pub calls_until_failure: Option<usize>,
    /// What `glGetGraphicsResetStatus` says.
    pub was_reset: bool,
    /// What `glGetError` gives next.
    pub error: u32,
    /// The driver claims ES 3.0 at most, without `EXT_color_buffer_float`.
    pub lacks_float_targets: bool,
    /// EGL offers only desktop GL.
    pub lacks_es: bool,
    /// Desktop GL does not claim to compile GLSL ES.
    pub lacks_es_shaders: bool,
    /// sRGB decoding and encoding cannot be turned off.
    pub lacks_srgb_switches: bool,
    /// The renderer's name says NVIDIA.
    pub poses_as_nvidia: bool,
    /// The driver has only what the specification of this tier promises, and 2048-texel textures.
    pub least_limits: Option<Tier>,
}

/// What the driver has seen on this thread.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    /// GL objects that were made and not deleted.
    pub objects: isize,
    /// Draws and dispatches since the last flush or wait.
    pub queued: usize,
    /// Flushes and waits that had work to hand over.
    pub submissions: usize,
    /// Calls that block until the GPU is done.
    pub waits: usize,
    /// Errors from `KHR_debug`, and uses of more than the limits allow.
    pub complaints: Vec<String>,
}

thread_local! {
    static FAULTS: Cell<Faults> = Cell::default();
    static SEEN: RefCell<Seen> = RefCell::default();
}

pub fn seen() -> Seen {
    SEEN.with_borrow(Seen::clone)
}

pub fn take_complaints() -> Vec<String> {
    SEEN.with_borrow_mut(|seen| std::mem::take(&mut seen.complaints))
}

/// The real driver's function, for tests that call GL themselves.
///
/// # Safety
///
/// `F` must be the function's type.
pub unsafe fn function<F>(name: &CStr) -> F {
    LazyLock::force(&SHIM);
    // SAFETY: the argument is a C string, and the caller vouches for the type.
    unsafe { std::mem::transmute_copy(&REAL_LOADER.get().unwrap()(name.as_ptr())) }
}

pub fn inject(change: impl FnOnce(&mut Faults)) {
    let mut faults = FAULTS.get();
    change(&mut faults);
    FAULTS.set(faults);
}

/// The faulty driver's function.
pub fn address(name: &CStr) -> *const c_void {
    LazyLock::force(&SHIM);
    // SAFETY: the argument is a C string.
    unsafe { calls::get_address(name.as_ptr()) }
}

/// Puts a context on the faulty driver.
pub fn install(builder: ContextBuilder) -> ContextBuilder {
    builder.egl_library(&*SHIM)
}

pub fn builder() -> ContextBuilder {
    install(Context::builder())
}

/// Runs `test` on every tier, on a driver that has these faults from the start.
pub fn every_tier(faults: impl Fn(&mut Faults), test: impl Fn(&Context) -> Result<()>) {
    every_tier_with(faults, |builder| builder, test);
}

pub fn every_tier_with(
    faults: impl Fn(&mut Faults),
    configure: impl Fn(ContextBuilder) -> ContextBuilder,
    test: impl Fn(&Context) -> Result<()>,
) {
    let configure = |builder: ContextBuilder| {
        FAULTS.take();
        inject(&faults);
        configure(install(builder))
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
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/support/driver/shim.c"))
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
        **library.get::<*mut GetAddress>(b"glarray_test_loader\0").unwrap() = calls::get_address;
    }
    std::fs::remove_file(&shim).unwrap();
    shim
});
