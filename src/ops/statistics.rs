//! Variance, norm, `any` and `all`: maps fused into reductions.

use super::fold::{Reducer, fold_all};
use super::reduce::{Extreme, read};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Number, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Argument;
use crate::scalar::{Scalar, Type};

/// A power of two that keeps any sum of squared floats finite.
const SHRINK: f32 = 1.0 / (1u128 << 81) as f32;

impl Context {
    /// The mean squared deviation from the mean, as `numpy.var`. Accurate however far the mean is
    /// from zero.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.variance(&ctx.upload(&[1_000_000_001, 1_000_000_003])?)?, 1.0);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn variance<T: Number>(&self, array: &GpuArray<T>) -> Result<f32> {
        let array = self.non_empty("variance", array)?;
        let (shape, count) = (array.shape, array.len() as f64);
        // Integers lose digits as floats, so they are measured from the first of them.
        let value = match T::TYPE.component.scalar() {
            Scalar::Float => "x",
            _ => "(x >= x.at(0) ? float(uint(x - x.at(0))) : -float(uint(x.at(0) - x)))",
        };
        let source = |body| Source::internal(body, &[("VALUE", value)]);
        let scaled_variance = |scale: f32| -> Result<f64> {
            let args = || vec![("x", (&array).into()), ("scale", Argument::Value(scale.constant()))];
            let values = self.compute(source("_opaque(VALUE * scale)"), args(), &shape, f32::TYPE)?;
            let mean = fold_all(&values, &Reducer::mean(Type::FLOAT), f32::TYPE)?;
            let args = [args(), vec![("mean", (&mean).into())]].concat();
            let deviations =
                self.compute(source("_opaque(VALUE * scale) - mean"), args, &shape, f32::TYPE)?;
            // The deviations' own sum corrects for the rounding of the mean.
            let moments = Reducer { lift: "vec2(v, v*v)", ..Reducer::sum(Type::new(Scalar::Float, 2)) };
            let [sum, squares] = read::<[f32; 2]>(&deviations, &moments)?.map(f64::from);
            Ok((squares - sum * sum / count) / count / f64::from(scale).powi(2))
        };
        let variance = match scaled_variance(1.0)? {
            variance if variance.is_finite() => variance,
            _ => scaled_variance(SHRINK)?,
        };
        Ok(if variance < 0.0 { 0.0 } else { variance as f32 })
    }

    /// The square root of the sum of squares, even where the squares overflow or underflow.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.norm(&ctx.upload(&[3.0f32, -4.0])?)?, 5.0);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only those that every operation shares; see [`Context`].
    pub fn norm<T: Number>(&self, array: &GpuArray<T>) -> Result<f32> {
        let array = self.own("norm", array)?;
        if array.len() == 0 {
            return Ok(0.0);
        }
        let scaled_norm = |scale: f32| -> Result<f32> {
            let args = vec![("x", (&array).into()), ("scale", Argument::Value(scale.constant()))];
            let squares = self.compute("float v = _opaque(x*scale); v*v", args, &array.shape, f32::TYPE)?;
            Ok(read::<f32>(&squares, &Reducer::sum(Type::FLOAT))?.sqrt() / scale)
        };
        // One more pass, with a power of two as the scale, covers either end of the range.
        match scaled_norm(1.0)? {
            f32::INFINITY => scaled_norm(SHRINK),
            norm if norm < 1e-11 => scaled_norm(2f32.powi(90)),
            norm => Ok(norm),
        }
    }

    /// Whether any element is true; `false` for an empty array.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let is_negative = ctx.map_to(&ctx.upload(&[1.0f32, -2.0])?, "x < 0.0")?;
    /// assert!(ctx.any(&is_negative)? && !ctx.all(&is_negative)?);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only those that every operation shares; see [`Context`].
    pub fn any(&self, array: &GpuArray<bool>) -> Result<bool> {
        let array = self.own("any", array)?;
        Ok(array.len() > 0 && read(&array, &Reducer::extreme(Extreme::Max, Type::BOOL))?)
    }

    /// Whether every element is true; `true` for an empty array.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert!(ctx.all(&ctx.map_to(&ctx.upload(&[1, 2])?, "x > 0")?)?);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only those that every operation shares; see [`Context`].
    pub fn all(&self, array: &GpuArray<bool>) -> Result<bool> {
        let array = self.own("all", array)?;
        Ok(array.len() == 0 || read(&array, &Reducer::extreme(Extreme::Min, Type::BOOL))?)
    }
}
