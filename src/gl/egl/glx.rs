//! An app's current GLX context. EGL can make nothing current on its thread until it is set aside.

use std::ffi::{c_int, c_ulong, c_void};

use libloading::os::unix::{Library, RTLD_LAZY};

/// Finds a library only if the app has loaded it.
const RTLD_NOLOAD: c_int = 4;

type MakeCurrent = unsafe extern "C" fn(*mut c_void, c_ulong, c_ulong, *mut c_void) -> c_int;

pub(super) struct Displaced {
    make_current: MakeCurrent,
    display: *mut c_void,
    drawables: [c_ulong; 2],
    context: *mut c_void,
    _library: Library,
}

impl Displaced {
    /// Releases the thread's GLX context, if it has one.
    pub fn take() -> Option<Self> {
        // SAFETY: the library is already loaded, and GLX fixes these functions' signatures.
        unsafe {
            let open = |name| Library::open(Some(name), RTLD_LAZY | RTLD_NOLOAD).ok();
            let library = ["libGLX.so.0", "libGL.so.1"].into_iter().find_map(open)?;
            let pointer = |name: &[u8]| {
                library.get::<unsafe extern "C" fn() -> *mut c_void>(name).ok().map(|get| get())
            };
            let drawable =
                |name: &[u8]| library.get::<unsafe extern "C" fn() -> c_ulong>(name).ok().map(|get| get());
            let context = pointer(b"glXGetCurrentContext\0").filter(|context| !context.is_null())?;
            let display = pointer(b"glXGetCurrentDisplay\0")?;
            let drawables =
                [drawable(b"glXGetCurrentDrawable\0")?, drawable(b"glXGetCurrentReadDrawable\0")?];
            let make_current: MakeCurrent = *library.get(b"glXMakeContextCurrent\0").ok()?;
            make_current(display, 0, 0, std::ptr::null_mut());
            Some(Self { make_current, display, drawables, context, _library: library })
        }
    }

    /// No EGL context may be current.
    pub fn restore(self) {
        // SAFETY: these were current on this thread, and the app has not run since.
        unsafe { (self.make_current)(self.display, self.drawables[0], self.drawables[1], self.context) };
    }
}
