//! Headless contexts through EGL.

mod context;
mod exit;
#[cfg(target_os = "linux")]
mod gbm;
#[cfg(target_os = "linux")]
mod glx;
mod library;

use std::ffi::c_void;
use std::path::Path;

use glow::HasContext;
use khronos_egl as egl;

pub(super) use self::context::Headless;
use self::exit::Visit;
use self::library::Library;
use super::{Gl, Loader, Owner};
use crate::error::{Error, Result};
use crate::tier::Tier;

const PLATFORM_DEVICE: u32 = 0x313F;
const PLATFORM_SURFACELESS: u32 = 0x31DD;
#[cfg(target_os = "linux")]
const PLATFORM_GBM: u32 = 0x31D7;
const PLATFORM_ANGLE: u32 = 0x3202;
/// ANGLE on Vulkan with no window system.
const ANGLE_HEADLESS: [i32; 4] = [0x3203, 0x3450, 0x348F, PLATFORM_SURFACELESS as i32];
const ANGLE_SWIFTSHADER: [i32; 2] = [0x3209, 0x3487];

/// A place where a device may be.
pub(crate) struct Candidate {
    library: &'static Library,
    pub label: String,
    place: Place,
}

enum Place {
    /// A platform, its native display and its attributes.
    Platform(u32, *mut c_void, Vec<i32>),
    #[cfg(target_os = "linux")]
    GbmNode(std::path::PathBuf),
    DefaultDisplay,
}

impl Candidate {
    /// Whether no other candidate of its kind is the same device.
    pub fn is_distinct(&self) -> bool {
        matches!(self.place, Place::Platform(PLATFORM_DEVICE, ..))
    }

    /// Makes a context, of exactly `tier`'s version where the driver allows that.
    pub fn open(&self, tier: Option<Tier>) -> Result<Gl> {
        let (library, _visit) = (self.library, Visit::start()?);
        let display = match &self.place {
            Place::Platform(platform, native, attributes) => {
                library.platform_display(*platform, *native, attributes)
            }
            #[cfg(target_os = "linux")]
            Place::GbmNode(node) => {
                gbm::device(node).and_then(|device| library.platform_display(PLATFORM_GBM, device, &[]))
            }
            // SAFETY: the default display is always a valid argument.
            Place::DefaultDisplay => unsafe { library.egl.get_display(egl::DEFAULT_DISPLAY) },
        };
        let display = display.ok_or_else(|| Error::NoDevice("no display".into()))?;
        let context = Headless::new(library, display, tier)?;
        let has_all_addresses = context.has_all_addresses;
        let loader: Loader = &mut |name| library.gl_function(name, has_all_addresses);
        context.enter()?;
        // SAFETY: the context is current, and the functions come from the library that made it.
        let gl = unsafe { Gl::new(loader, Owner::Crate(context)) }?;
        // SAFETY: the guard makes the context current. Dropping it gives the thread back.
        unsafe { gl.current()?.gl.disable(glow::DITHER) };
        Ok(gl)
    }
}

/// Every place to look, best first. None needs a display server, and the one that may use it is last.
pub(crate) fn candidates(path: Option<&Path>) -> Result<Vec<Candidate>> {
    let _visit = Visit::start()?;
    let library = Library::load(path)?;
    let extensions = library.extensions(None);
    let has = |name: &str| extensions.split(' ').any(|extension| extension == name);
    let null = std::ptr::null_mut();
    let mut found = Vec::new();
    let mut add = |label: String, place| found.push(Candidate { library, label, place });
    if has("EGL_EXT_platform_device") && (has("EGL_EXT_device_enumeration") || has("EGL_EXT_device_base")) {
        for (index, device) in library.devices().into_iter().enumerate() {
            add(format!("EGL device {index}"), Place::Platform(PLATFORM_DEVICE, device, Vec::new()));
        }
    }
    if has("EGL_ANGLE_platform_angle") {
        let headless: &[i32] = if cfg!(target_os = "linux") { &ANGLE_HEADLESS } else { &ANGLE_HEADLESS[..2] };
        if has("EGL_ANGLE_platform_angle_device_type_swiftshader") {
            add(
                "ANGLE on SwiftShader".into(),
                Place::Platform(PLATFORM_ANGLE, null, [headless, &ANGLE_SWIFTSHADER].concat()),
            );
        }
        // ANGLE's default display on Linux needs X, and says so on standard error.
        if cfg!(target_os = "linux") {
            add("ANGLE on Vulkan".into(), Place::Platform(PLATFORM_ANGLE, null, headless.to_vec()));
            return Ok(found);
        }
    } else if has("EGL_MESA_platform_surfaceless") {
        add("the surfaceless platform".into(), Place::Platform(PLATFORM_SURFACELESS, null, Vec::new()));
    }
    #[cfg(target_os = "linux")]
    if has("EGL_KHR_platform_gbm") || has("EGL_MESA_platform_gbm") {
        gbm::nodes().into_iter().for_each(|node| add(node.display().to_string(), Place::GbmNode(node)));
    }
    add("the default display".into(), Place::DefaultDisplay);
    Ok(found)
}

/// What to install to get a driver.
pub(crate) const INSTALL_HINT: &str = if cfg!(any(target_os = "windows", target_os = "macos")) {
    "put ANGLE's libEGL and libGLESv2 beside the program, or name its libEGL in GLARRAY_EGL_LIBRARY"
} else {
    "install your GPU's driver, or Mesa: `apt install libegl1 libegl-mesa0 libgl1-mesa-dri libgles2` on \
     Debian and Ubuntu, `dnf install mesa-libEGL mesa-dri-drivers libglvnd-gles` on Fedora"
};
