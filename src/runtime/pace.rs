//! Keeps each submission to the GPU short enough for its watchdog.
//!
//! Work is counted in operations. Until a pass needs more, the budget is one that the slowest board
//! meets. Then the device is timed, once.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::{Device, Job};
use crate::element::Stored;
use crate::error::{Error, Result};
use crate::gl::Current;
use crate::lang::Source;
use crate::layout::Rect;
use crate::shape::Shape;

pub(super) const DEFAULT_WATCHDOG: Duration = Duration::from_millis(500);
/// A submission would take this part of the watchdog's time at the device's peak, which real work
/// is several times slower than.
const MARGIN: u32 = 16;
/// The operations in a second that any device is taken to manage.
const SLOWEST_RATE: f64 = 1e9;
/// Shorter timings are mostly the wait for the driver.
const LEAST_TIMING: Duration = Duration::from_millis(2);
/// The most work groups along one axis of a dispatch, on any device.
const MAX_GROUPS: usize = 65_535;
/// Queued passes are handed to the GPU this often, so that it does not sit idle.
const PASSES_PER_FLUSH: u64 = 32;
/// The host waits this often, which bounds the driver's queue.
const PASSES_PER_WAIT: u64 = 1024;

/// The timed kernel, and its operations for each element.
const PROBE: (&str, f64) = (
    "vec4 v = vec4(0.1, 0.2, 0.3, 0.4) * float(i & 1);
     for (int k = 0; k < 256; k++) v = v * v.yzwx + 0.125;
     return v.x + v.y + v.z + v.w;",
    256.0 * 8.0,
);

pub(super) struct Pace {
    /// The seconds that a submission is to take.
    target: f64,
    /// Operations in one submission.
    budget: Cell<u64>,
    is_measured: Cell<bool>,
    /// Operations since the last submission.
    queued: Cell<u64>,
}

impl Pace {
    pub fn new(watchdog: Duration) -> Self {
        let target = (watchdog / MARGIN).as_secs_f64();
        let budget = Cell::new(((SLOWEST_RATE * target) as u64).max(1));
        Self { target, budget, is_measured: Cell::new(false), queued: Cell::new(0) }
    }

    /// Whether work of this size should wait for [`Device::measure_pace`].
    pub fn needs_measuring(&self, operations: u64) -> bool {
        operations > self.budget.get() && !self.is_measured.get()
    }

    /// The operations that this much time stands for.
    pub fn operations_in(&self, seconds: f64) -> u64 {
        (self.budget.get() as f64 * seconds / self.target).ceil() as u64
    }

    /// Covers `rect` with pieces that are within the budget, but no smaller than `grain`.
    pub fn pieces(
        &self,
        rect: Rect,
        grain: [usize; 2],
        per_texel: u64,
    ) -> impl Iterator<Item = Rect> + use<> {
        let (mut width, mut height) = (rect.width, rect.height);
        if per_texel.saturating_mul(rect.texels() as u64) > self.budget.get() {
            let texels = (self.budget.get() / per_texel) as usize;
            let whole_grains = |length: usize, grain: usize| (length / grain).max(1) * grain;
            height = whole_grains(texels / width, grain[1]).min(height);
            width = if height * width <= texels { width } else { whole_grains(texels / height, grain[0]) };
        }
        rect.grid([width.min(MAX_GROUPS * grain[0]), height.min(MAX_GROUPS * grain[1])])
    }

    /// Makes room in the submission for work that is about to be queued.
    pub fn spend(&self, gl: &Current, operations: u64) {
        if self.queued.get() > 0 && self.queued.get().saturating_add(operations) > self.budget.get() {
            gl.flush();
            self.queued.set(0);
        }
        self.queued.set(self.queued.get().saturating_add(operations));
    }

    /// Called after each pass, with the count of them so far.
    pub fn after_pass(&self, gl: &Current, passes: u64) -> Result<()> {
        if passes.is_multiple_of(PASSES_PER_FLUSH) {
            self.queued.set(0);
            if passes.is_multiple_of(PASSES_PER_WAIT) {
                return gl.finish();
            }
            gl.flush();
        }
        Ok(())
    }
}

/// The seconds for one unit of some work, from runs of `least` units and more, up to `most`.
pub(super) fn seconds_for_each(
    gl: &Current,
    [least, most]: [usize; 2],
    mut run: impl FnMut(usize) -> Result<()>,
) -> Result<f64> {
    let mut units = least;
    loop {
        // The first run may compile or allocate.
        let mut timed = || {
            gl.finish()?;
            let start = Instant::now();
            run(units).and_then(|()| gl.finish()).map(|()| start.elapsed())
        };
        let time = timed()?.min(timed()?);
        if time >= LEAST_TIMING || units >= most {
            return Ok(time.as_secs_f64() / units as f64);
        }
        units = (4 * units).min(most);
    }
}

impl Device {
    /// Times the device. This runs passes of its own, which the statistics leave out.
    pub(super) fn measure_pace(self: &Rc<Self>, gl: &Current) -> Result<()> {
        gl.finish()?;
        self.pace.is_measured.set(true);
        // The probe keeps itself short, and cutting it up would time the cuts.
        let (before, cautious) = (self.stats(), self.pace.budget.replace(u64::MAX));
        let recording = self.recorder.swap(None);
        let seconds = seconds_for_each(gl, [1 << 10, 1 << 22], |len| {
            let (source, shape) = (Source::internal(PROBE.0, &[]), Shape::new(&[len])?);
            Job::internal(self, source, Vec::new(), shape, u8::TYPE)?.defer(self)?.eval()
        });
        self.recorder.swap(recording);
        let measured = seconds.as_ref().map(|seconds| (PROBE.1 / seconds * self.pace.target) as u64);
        self.pace.budget.set(measured.unwrap_or(cautious).max(1));
        self.pace.queued.set(0);
        self.count(|stats| *stats = crate::info::Stats { bytes_pooled: stats.bytes_pooled, ..before });
        log::debug!("a submission holds up to {} operations", self.pace.budget.get());
        match seconds {
            Err(Error::ContextLost) => Err(Error::ContextLost),
            // A device that is too weak or too full for the probe keeps the cautious budget.
            _ => Ok(()),
        }
    }
}
