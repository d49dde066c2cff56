//! The state that a context and all of its arrays share.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use super::kernels::Kernels;
use super::pace::{DEFAULT_WATCHDOG, Pace};
use super::pool::Pool;
use super::programs::Programs;
use super::recorder::Recorder;
use super::self_test;
use super::staging::Staging;
use crate::error::{Error, Result};
use crate::gl::Gl;
use crate::info::{DeviceInfo, Stats};
use crate::layout::Storage;
use crate::tier::Tier;

/// The most textures that a pass reads, on any device.
const MAX_INPUTS: usize = 32;

/// Uniform vectors left for the constants that some drivers keep among the uniforms.
const SPARE_UNIFORM_VECTORS: usize = 2;
/// The smallest texture side that the layouts work with.
const MIN_TEXTURE_SIZE: usize = 16;

/// A user's limits on a device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    pub tier: Option<Tier>,
    pub max_texture_size: Option<usize>,
    pub memory_limit: Option<u64>,
    pub watchdog: Option<Duration>,
}

pub(crate) struct Device {
    pub(super) gl: Gl,
    pub info: DeviceInfo,
    pub storage: Storage,
    /// The work group size, on the tier that dispatches.
    pub(super) group: Option<[usize; 2]>,
    /// The most loop trips that a shader may make.
    pub(super) loop_trips: u64,
    pub(super) pace: Pace,
    pub(super) pool: RefCell<Pool>,
    pub(super) programs: RefCell<Programs>,
    pub(super) kernels: Kernels,
    pub(super) staging: Staging,
    pub(super) recorder: Recorder,
    pub(super) stats: Cell<Stats>,
}

impl Device {
    pub fn new(gl: Gl, settings: Settings) -> Result<Rc<Self>> {
        let caps = &gl.caps;
        let tier = settings.tier.unwrap_or(caps.tier);
        if tier > caps.tier {
            let (renderer, version, best) = (&caps.renderer, &caps.version, caps.tier);
            return Err(Error::Unsupported(format!(
                "tier {tier} was asked for, but {renderer} ({version}) reaches only {best}"
            )));
        }
        let max_side = caps.max_texture_size.min(settings.max_texture_size.unwrap_or(usize::MAX));
        if max_side < MIN_TEXTURE_SIZE {
            return Err(Error::argument(
                "max_texture_size",
                format!("is {max_side}; the least is {MIN_TEXTURE_SIZE}"),
            ));
        }
        let renders_floats =
            tier >= Tier::Es3 && caps.claims_float_targets && self_test::renders_floats(&gl)?;
        let info = DeviceInfo {
            renderer: caps.renderer.clone(),
            vendor: caps.vendor.clone(),
            version: caps.version.clone(),
            tier,
            is_software: caps.is_software(),
            max_texture_size: max_side,
            max_inputs: caps.texture_units.min(MAX_INPUTS),
            has_exact_floats: true,
            has_nan_and_infinity: true,
            has_float_targets: renders_floats,
            has_timers: caps.has_timers || caps.is_software(),
            reports_resets: caps.reports_resets,
            max_outputs: if tier == Tier::Es2 { 1 } else { caps.targets },
            max_uniforms: 4 * caps.uniform_vectors.saturating_sub(SPARE_UNIFORM_VECTORS),
        };
        let (max_layers, texel_bytes) = if tier == Tier::Es2 { (1, 4) } else { (caps.layers, 16) };
        let mut device = Rc::new(Self {
            info,
            storage: Storage {
                tier,
                max_side,
                max_layers,
                max_texels: caps.texture_bytes() / texel_bytes,
                renders_floats,
            },
            group: (tier == Tier::Es31).then(|| [32, (caps.invocations / 32).min(8)]),
            loop_trips: caps.loop_trips(),
            pace: Pace::new(settings.watchdog.unwrap_or(DEFAULT_WATCHDOG)),
            pool: RefCell::default(),
            programs: RefCell::default(),
            kernels: Kernels::default(),
            staging: Staging::default(),
            recorder: Recorder::default(),
            stats: Cell::default(),
            gl,
        });
        let verdict = self_test::run(&device)?;
        device.empty_pool();
        let unshared = Rc::get_mut(&mut device).expect("the self-test keeps no array");
        unshared.info.has_exact_floats = verdict.has_exact_floats;
        unshared.info.has_nan_and_infinity = verdict.has_nan_and_infinity;
        unshared.pool.get_mut().limit = settings.memory_limit;
        unshared.stats.take();
        Ok(device)
    }

    pub fn log_choice(&self) {
        let DeviceInfo { renderer, version, tier, is_software, .. } = &self.info;
        if *is_software {
            log::warn!("computing on the CPU with the software driver {renderer} ({version}), tier {tier}");
        } else {
            log::info!("computing on {renderer} ({version}), tier {tier}");
        }
    }

    pub fn stats(&self) -> Stats {
        self.stats.get()
    }

    pub(super) fn count(&self, update: impl FnOnce(&mut Stats)) {
        let mut stats = self.stats.get();
        update(&mut stats);
        self.stats.set(stats);
    }

    pub fn release_thread(&self) {
        self.gl.release_thread();
    }

    pub fn finish(&self) -> Result<()> {
        let gl = self.gl.current()?;
        self.trim_pool();
        gl.finish()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        let (pool, staging, mut programs) =
            (self.pool.take(), std::mem::take(&mut self.staging), self.programs.take());
        self.gl.dispose(move |gl| {
            pool.delete(gl);
            staging.free(gl);
            programs.clear(gl);
        });
    }
}
