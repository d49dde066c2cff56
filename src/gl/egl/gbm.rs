//! GBM devices: the only way to run with no display on some boards' own drivers.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Each node that has been opened, with its device's address. EGL's display for a device is never
/// terminated, so nothing here is ever closed.
static OPENED: Mutex<Vec<(PathBuf, usize, File, libloading::Library)>> = Mutex::new(Vec::new());

/// Linux numbers each kind of node within a range this long.
const NODES_OF_A_KIND: u32 = 64;

/// The render nodes, or the cards if there are none.
pub(super) fn nodes() -> Vec<PathBuf> {
    let existing = |prefix: &str, first: u32| -> Vec<PathBuf> {
        let paths =
            (first..first + NODES_OF_A_KIND).map(|number| format!("/dev/dri/{prefix}{number}").into());
        paths.filter(|path: &PathBuf| path.exists()).collect()
    };
    Some(existing("renderD", 128)).filter(|nodes| !nodes.is_empty()).unwrap_or_else(|| existing("card", 0))
}

pub(super) fn device(node: &Path) -> Option<*mut c_void> {
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = opened.iter().find(|known| known.0 == node) {
        return Some(known.1 as *mut c_void);
    }
    let file = File::options().read(true).write(true).open(node).ok()?;
    // SAFETY: this is the system's GBM library, whose function has this signature, and the file
    // and the library outlive the device.
    let (device, library) = unsafe {
        let library = libloading::Library::new("libgbm.so.1").ok()?;
        let create =
            *library.get::<unsafe extern "C" fn(c_int) -> *mut c_void>(b"gbm_create_device\0").ok()?;
        (Some(create(file.as_raw_fd())).filter(|device| !device.is_null())?, library)
    };
    opened.push((node.into(), device as usize, file, library));
    Some(device)
}
