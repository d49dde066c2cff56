//! Counter-based random numbers.

use super::reduce::PAIR;
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::Stored;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::runtime::Argument;
use crate::scalar::Constant;

impl Context {
    /// Uniform numbers from 0 up to 1, in steps of 2^-24.
    ///
    /// A seed gives the same stream on every tier and device, whatever the shape. Element `i` is
    /// the top 24 bits of word `i % 2` of Threefry-2x32-20, with the counter `(i / 2, 0)` and the
    /// seed's low and high halves as the key. This is not a cryptographic generator.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let mean = ctx.reduce_mean(&ctx.random_uniform(&[10_000], 7)?)?;
    /// assert!((mean - 0.5).abs() < 0.01);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the shape is too large.
    pub fn random_uniform(&self, shape: &[usize], seed: u64) -> Result<GpuArray<f32>> {
        self.random(shape, seed, false)
    }

    /// Standard normal numbers, made from [`random_uniform`](Self::random_uniform)'s stream for
    /// the same seed. Devices may differ in their last digits.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let variance = ctx.variance(&ctx.random_normal(&[10_000], 7)?)?;
    /// assert!((variance - 1.0).abs() < 0.05);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the shape is too large.
    pub fn random_normal(&self, shape: &[usize], seed: u64) -> Result<GpuArray<f32>> {
        self.random(shape, seed, true)
    }

    fn random(&self, shape: &[usize], seed: u64, is_normal: bool) -> Result<GpuArray<f32>> {
        let seed = Constant { ty: PAIR, bits: [seed as u32, (seed >> 32) as u32, 0, 0] };
        let args = vec![("seed", Argument::Value(seed)), ("is_normal", Argument::Fixed(is_normal.into()))];
        self.compute(include_str!("../../shaders/random.glsl"), args, shape, f32::TYPE).map(GpuArray::new)
    }
}
