//! Making a context.

#[cfg(feature = "egl")]
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::context::Context;
use crate::error::{Error, Result};
#[cfg(feature = "egl")]
use crate::info::DeviceInfo;
use crate::runtime::Settings;
#[cfg(feature = "egl")]
use crate::runtime::discover::{self, Choice};
use crate::tier::Tier;

/// Chooses a context's device and limits. Every setting is optional.
///
/// Settings that are left out come from the environment: `GLARRAY_TIER` (`es2`, `es3` or `es31`),
/// `GLARRAY_DEVICE` and `GLARRAY_EGL_LIBRARY`.
///
/// ```
/// use glarray::{Context, Tier};
///
/// let ctx = Context::builder().tier(Tier::Es2).memory_limit(64 << 20).build()?;
/// assert_eq!(ctx.info().tier, Tier::Es2);
/// # Ok::<(), glarray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to get the context"]
pub struct ContextBuilder {
    settings: Settings,
    #[cfg(feature = "egl")]
    device: Option<usize>,
    #[cfg(feature = "egl")]
    requires_hardware: bool,
    #[cfg(feature = "egl")]
    egl_library: Option<PathBuf>,
}

impl Context {
    /// A context on the best device, hardware first, at its highest tier. Needs no display.
    ///
    /// # Errors
    ///
    /// As [`ContextBuilder::build`].
    #[cfg(feature = "egl")]
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts a context with settings.
    pub fn builder() -> ContextBuilder {
        ContextBuilder::default()
    }

    /// Every device, hardware first. [`ContextBuilder::device`] takes a position in this list.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`], which says what to install, if there is none.
    #[cfg(feature = "egl")]
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        discover::list(library_from_environment().as_deref())
    }
}

impl ContextBuilder {
    /// Computes at this tier rather than the device's highest.
    pub fn tier(mut self, tier: Tier) -> Self {
        self.settings.tier = Some(tier);
        self
    }

    /// Keeps textures within this many texels a side (16 or more), as on a smaller device.
    pub fn max_texture_size(mut self, texels: usize) -> Self {
        self.settings.max_texture_size = Some(texels);
        self
    }

    /// Keeps arrays and the texture pool together within this many bytes.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.settings.memory_limit = Some(bytes);
        self
    }

    /// Cuts long passes into submissions that each stay well within this time. The default is
    /// 500 ms, which the strictest GPU watchdogs accept. A shorter one lets other programs draw.
    pub fn watchdog(mut self, limit: Duration) -> Self {
        self.settings.watchdog = Some(limit);
        self
    }

    /// Uses the device at this position in [`Context::devices`].
    #[cfg(feature = "egl")]
    pub fn device(mut self, index: usize) -> Self {
        self.device = Some(index);
        self
    }

    /// Fails rather than compute on a software driver.
    #[cfg(feature = "egl")]
    pub fn require_hardware(mut self) -> Self {
        self.requires_hardware = true;
        self
    }

    /// Loads this libEGL, such as ANGLE's, rather than the system's.
    #[cfg(feature = "egl")]
    pub fn egl_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.egl_library = Some(path.into());
        self
    }

    /// Finds the device, tests it, and logs the choice.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`] if there is no driver or no such device, [`Error::Unsupported`] if the
    /// device lacks the tier, and [`Error::Argument`] for a malformed setting.
    #[cfg(feature = "egl")]
    pub fn build(self) -> Result<Context> {
        let (settings, requires_hardware) = (self.settings()?, self.requires_hardware);
        let index = or_variable(self.device, "GLARRAY_DEVICE", "a device's number")?;
        let library = self.egl_library.or_else(library_from_environment);
        let choice = Choice { library: library.as_deref(), index, requires_hardware };
        Ok(Context { device: discover::choose(choice, settings)? })
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            tier: or_variable(self.settings.tier, "GLARRAY_TIER", "es2, es3 or es31")?,
            ..self.settings
        })
    }
}

#[cfg(feature = "egl")]
fn library_from_environment() -> Option<PathBuf> {
    std::env::var_os("GLARRAY_EGL_LIBRARY").filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn or_variable<T: FromStr>(setting: Option<T>, name: &str, wanted: &str) -> Result<Option<T>> {
    let Some(text) = std::env::var_os(name).filter(|text| setting.is_none() && !text.is_empty()) else {
        return Ok(setting);
    };
    let parsed = text.to_string_lossy().trim().parse();
    parsed.map(Some).map_err(|_| Error::argument(name, format!("is {text:?}, but must be {wanted}")))
}
