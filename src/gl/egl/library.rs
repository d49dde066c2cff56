//! libEGL, loaded at run time.

use std::ffi::{CString, c_char, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use khronos_egl as egl;

use super::INSTALL_HINT;
use crate::error::{Error, Result};

/// The names of libEGL and of libGLESv2 on this system.
const NAMES: [&str; 2] = if cfg!(target_os = "windows") {
    ["libEGL.dll", "libGLESv2.dll"]
} else if cfg!(target_os = "macos") {
    ["libEGL.dylib", "libGLESv2.dylib"]
} else if cfg!(any(target_os = "android", target_os = "openbsd")) {
    ["libEGL.so", "libGLESv2.so"]
} else {
    ["libEGL.so.1", "libGLESv2.so.2"]
};

/// Libraries are never unloaded: drivers run their own code when a thread ends.
static LOADED: Mutex<Vec<&'static Library>> = Mutex::new(Vec::new());

pub(super) struct Library {
    path: PathBuf,
    pub egl: egl::DynamicInstance<egl::EGL1_4>,
    /// khronos-egl's own wrapper is undefined for a function that does not exist.
    get_proc_address: unsafe extern "system" fn(*const c_char) -> *const c_void,
    gles: OnceLock<Option<libloading::Library>>,
}

impl Library {
    /// Held while displays and contexts are made and destroyed, which some drivers do not guard.
    pub fn lock() -> MutexGuard<'static, Vec<&'static Self>> {
        LOADED.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn load(path: Option<&Path>) -> Result<&'static Self> {
        let path = path.unwrap_or(Path::new(NAMES[0]));
        let mut loaded = Self::lock();
        if let Some(library) = loaded.iter().find(|library| library.path == path) {
            return Ok(library);
        }
        let failed = |cause: &dyn std::fmt::Display| {
            Error::NoDevice(format!("cannot load {} as EGL 1.4 ({cause}); {INSTALL_HINT}", path.display()))
        };
        // SAFETY: this is the system's EGL library, or one that the user named as such.
        let library = unsafe { libloading::Library::new(path) }.map_err(|cause| failed(&cause))?;
        // SAFETY: EGL fixes this function's signature, and the library stays loaded.
        let get_proc_address =
            *unsafe { library.get(b"eglGetProcAddress\0") }.map_err(|cause| failed(&cause))?;
        // SAFETY: as above, for the functions of EGL 1.4.
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_4>::load_required_from(library) };
        let egl = egl.map_err(|cause| failed(&cause))?;
        let library =
            Box::leak(Box::new(Self { path: path.into(), egl, get_proc_address, gles: OnceLock::new() }));
        loaded.push(library);
        Ok(library)
    }

    fn address(&self, name: &str) -> *const c_void {
        // SAFETY: the argument is a C string.
        CString::new(name).map_or(std::ptr::null(), |name| unsafe { (self.get_proc_address)(name.as_ptr()) })
    }

    /// Before EGL 1.5, core functions may be found only in libGLESv2.
    pub fn gl_function(&self, name: &str, has_all_addresses: bool) -> *const c_void {
        let exported = || {
            // SAFETY: this is the companion of the EGL library that is already loaded.
            let load = || unsafe { libloading::Library::new(self.path.with_file_name(NAMES[1])) }.ok();
            // SAFETY: the symbol is taken only as an address.
            unsafe { self.gles.get_or_init(load).as_ref()?.get::<*const c_void>(name.as_bytes()) }
                .ok()
                .map(|symbol| *symbol)
        };
        (!has_all_addresses).then(exported).flatten().unwrap_or_else(|| self.address(name))
    }

    /// The extensions of a display, or of the library itself.
    pub fn extensions(&self, display: Option<egl::Display>) -> String {
        self.egl
            .query_string(display, egl::EXTENSIONS)
            .map(|list| list.to_string_lossy().into())
            .unwrap_or_default()
    }

    /// Only for a library with `EGL_EXT_device_enumeration`.
    pub fn devices(&self) -> Vec<*mut c_void> {
        type QueryDevices = unsafe extern "system" fn(i32, *mut *mut c_void, *mut i32) -> u32;
        // SAFETY: the extension gives the function this signature.
        let query: Option<QueryDevices> = unsafe { std::mem::transmute(self.address("eglQueryDevicesEXT")) };
        let (mut devices, mut count) = (vec![std::ptr::null_mut(); 64], 0);
        let _serial = Self::lock();
        // SAFETY: the buffer has room for as many devices as are asked for.
        let succeeded = query.is_some_and(
            |query| unsafe { query(devices.len() as i32, devices.as_mut_ptr(), &mut count) } != 0,
        );
        devices.truncate(if succeeded { count as usize } else { 0 });
        devices
    }

    /// khronos-egl's own wrapper panics when there is no such display, and needs EGL 1.5.
    pub fn platform_display(
        &self,
        platform: u32,
        native: *mut c_void,
        attributes: &[i32],
    ) -> Option<egl::Display> {
        type GetDisplay = unsafe extern "system" fn(u32, *mut c_void, *const i32) -> *mut c_void;
        // SAFETY: every platform extension implies `EGL_EXT_platform_base`, which has this function.
        let get: Option<GetDisplay> =
            unsafe { std::mem::transmute(self.address("eglGetPlatformDisplayEXT")) };
        let attributes = [attributes, &[egl::NONE]].concat();
        let _serial = Self::lock();
        // SAFETY: `native` is null or a device from this library, and the list is terminated.
        let display = unsafe { get?(platform, native, attributes.as_ptr()) };
        // SAFETY: a non-null result is a display.
        (!display.is_null()).then(|| unsafe { egl::Display::from_ptr(display) })
    }
}
