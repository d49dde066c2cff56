//! Finding and choosing a device.

use std::path::Path;
use std::rc::Rc;

use super::{Device, Settings};
use crate::error::{Error, Result};
use crate::gl::Gl;
use crate::gl::egl::{self, INSTALL_HINT};
use crate::info::DeviceInfo;

/// Which device a context is to use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choice<'a> {
    pub library: Option<&'a Path>,
    pub index: Option<usize>,
    pub requires_hardware: bool,
}

/// A context on each device, hardware first. Looking ends at the first that `is_enough` accepts.
fn open_all(choice: Choice, settings: Settings, is_enough: impl Fn(&Gl) -> bool) -> Result<Vec<Gl>> {
    let (mut found, mut failures): (Vec<Gl>, Vec<String>) = Default::default();
    for candidate in egl::candidates(choice.library)? {
        match candidate.open(settings.tier) {
            Ok(gl) if is_enough(&gl) => return Ok(vec![gl]),
            Ok(gl)
                if candidate.is_distinct()
                    || found.iter().all(|other| other.caps.renderer != gl.caps.renderer) =>
            {
                let hardware = found.partition_point(|other| !other.caps.is_software());
                found.insert(if gl.caps.is_software() { found.len() } else { hardware }, gl);
            }
            Ok(_) => {}
            Err(error) => {
                log::debug!("{}: {error}", candidate.label);
                failures.push(format!("{}: {error}", candidate.label));
            }
        }
    }
    if found.is_empty() {
        return Err(Error::NoDevice(format!(
            "no OpenGL ES or OpenGL device was found ({}); {INSTALL_HINT}",
            failures.join("; ")
        )));
    }
    Ok(found)
}

pub(crate) fn list(library: Option<&Path>) -> Result<Vec<DeviceInfo>> {
    let found = open_all(Choice { library, ..Choice::default() }, Settings::default(), |_| false)?;
    found.into_iter().map(|gl| Ok(Device::new(gl, Settings::default())?.info.clone())).collect()
}

pub(crate) fn choose(choice: Choice, settings: Settings) -> Result<Rc<Device>> {
    let has_tier = |gl: &Gl| settings.tier.is_none_or(|tier| tier <= gl.caps.tier);
    let mut found =
        open_all(choice, settings, |gl| choice.index.is_none() && !gl.caps.is_software() && has_tier(gl))?;
    let names: Vec<String> =
        found.iter().enumerate().map(|(index, gl)| format!("{index}: {}", gl.caps.renderer)).collect();
    let names = names.join(", ");
    let index = choice.index.or_else(|| found.iter().position(has_tier)).unwrap_or(0);
    if index >= found.len() {
        return Err(Error::NoDevice(format!("there is no device {index}; the devices are {names}")));
    }
    let gl = found.swap_remove(index);
    drop(found);
    if choice.requires_hardware && gl.caps.is_software() {
        return Err(Error::NoDevice(format!(
            "hardware is required, but device {index} runs on the CPU; the devices are {names}. Install the GPU's \
             driver, and check that this user can open its device files, such as /dev/dri/renderD128"
        )));
    }
    let device = Device::new(gl, settings)?;
    device.log_choice();
    device.release_thread();
    Ok(device)
}
