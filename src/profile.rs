//! What a piece of work ran on the GPU.

use std::fmt;
use std::time::Duration;

/// The passes that ran during [`Context::profile`](crate::Context::profile). It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// In the order that they ran.
    pub passes: Vec<PassProfile>,
}

/// One trip through an output array.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PassProfile {
    /// The call or algorithm whose kernel wrote the array, such as `map`, `fold` or `sort`.
    pub name: &'static str,
    /// The shape that it wrote.
    pub shape: Vec<usize>,
    /// The kernels that were fused into it, counting its own.
    pub kernels: usize,
    /// Its draws or dispatches: one for each region, page and submission.
    pub runs: usize,
    /// Its time on the GPU's clock. `None` unless the device
    /// [has timers](crate::DeviceInfo::has_timers) and they were undisturbed. A software driver is
    /// timed on the host, by waiting for each run.
    pub gpu_time: Option<Duration>,
    /// The GLSL ES source of each program that it used.
    pub shaders: Vec<String>,
}

impl Profile {
    /// The time of all the passes, if each was timed.
    pub fn gpu_time(&self) -> Option<Duration> {
        self.passes.iter().map(|pass| pass.gpu_time).sum()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = |time: Option<Duration>| {
            time.map_or("-".into(), |time| format!("{:.3} ms", time.as_secs_f64() * 1e3))
        };
        writeln!(f, "{:16} {:24} {:>7} {:>5} {:>12}", "pass", "shape", "kernels", "runs", "GPU time")?;
        for PassProfile { name, shape, kernels, runs, gpu_time, .. } in &self.passes {
            writeln!(
                f,
                "{name:16} {:24} {kernels:7} {runs:5} {:>12}",
                format!("{shape:?}"),
                time(*gpu_time)
            )?;
        }
        write!(f, "{:55} {:>12}", "total", time(self.gpu_time()))
    }
}
