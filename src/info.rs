//! What a context reports about its device and its work.

use std::fmt;

use crate::tier::Tier;

/// A device, as a context uses it. It prints in a form fit for a bug report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The driver's name for the device.
    pub renderer: String,
    /// The driver's maker.
    pub vendor: String,
    /// The driver's version string.
    pub version: String,
    /// The tier in use. In [`Context::devices`](crate::Context::devices), the device's highest.
    pub tier: Tier,
    /// Whether the "GPU" is a program on the CPU, such as llvmpipe.
    pub is_software: bool,
    /// The longest side of a texture, in texels.
    pub max_texture_size: usize,
    /// The most arrays that one kernel can read.
    pub max_inputs: usize,
    /// Whether the self-test found 24-bit float arithmetic. Without it, only transfers and
    /// 8-bit work that is provably right will run.
    pub has_exact_floats: bool,
    /// Whether NaN and the infinities survived the self-test. Without them, finite work is right.
    pub has_nan_and_infinity: bool,
    /// Whether a raw fragment shader can write `[f32; 4]`.
    pub has_float_targets: bool,
    /// Whether a [`Profile`](crate::Profile) can have GPU times.
    pub has_timers: bool,
    /// Whether the driver will say that the GPU was reset.
    pub reports_resets: bool,
    /// The most outputs that one pass writes. A kernel with more takes several.
    pub max_outputs: usize,
    /// The most scalars and sizes in one kernel.
    pub max_uniforms: usize,
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            renderer,
            vendor,
            version,
            tier,
            max_texture_size,
            max_inputs,
            max_outputs,
            max_uniforms,
            ..
        } = self;
        let [is_software, exact, special, floats, timers, resets] = [
            self.is_software,
            self.has_exact_floats,
            self.has_nan_and_infinity,
            self.has_float_targets,
            self.has_timers,
            self.reports_resets,
        ]
        .map(|holds| if holds { "yes" } else { "no" });
        writeln!(
            f,
            "{renderer}\n  driver     {vendor}, {version}\n  tier       {tier}, software: {is_software}"
        )?;
        writeln!(
            f,
            "  limits     {max_texture_size} texels, {max_inputs} inputs, {max_outputs} outputs, {max_uniforms} uniforms"
        )?;
        writeln!(
            f,
            "  self-test  24-bit floats: {exact}, NaN and infinity: {special}, float targets: {floats}"
        )?;
        write!(f, "  extras     timers: {timers}, reset reports: {resets}")
    }
}

/// Counters of a context's work so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Trips through an output array, each a fragment draw or a compute dispatch. A stencil's
    /// interior and its rim count as one.
    pub passes: u64,
    /// Programs that the driver compiled.
    pub programs_compiled: u64,
    /// Textures that were allocated rather than taken from the pool.
    pub textures_created: u64,
    /// GPU memory held by arrays.
    pub bytes_live: u64,
    /// GPU memory kept for reuse.
    pub bytes_pooled: u64,
    /// The most that `bytes_live` has been.
    pub bytes_peak: u64,
    /// Bytes copied from the host.
    pub bytes_uploaded: u64,
    /// Bytes copied to the host.
    pub bytes_read: u64,
    /// Read-backs, each of which waits for the GPU.
    pub read_backs: u64,
}
