//! GBM devices: the only way to run with no display on some boards' own drivers.

use std::collections::BinaryHeap;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Each node that has been opened, with its device's address. EGL's display for a device is never
/// terminated, so nothing here is ever closed.
static OPENED: Mutex<Vec<(PathBuf, usize, File, libloading::Library)>> = Mutex::new(Vec::new());

/// The render nodes, or the cards if there are none.
pub(super) fn nodes() -> Vec<PathBuf> {
    let named = |prefix: &str| {
        let entries = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
        let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        // A heap sorts with far less code than a slice does.
        let paths = matching.map(|entry| entry.path()).collect::<BinaryHeap<_>>().into_sorted_vec();
        Some(paths).filter(|paths| !paths.is_empty())
    };
    named("renderD").or_else(|| named("card")).unwrap_or_default()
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
