//! Bilinear resizing.

use super::correlate::{real_type, result_of_total};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Linear, Stored};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::{Argument, Job};
use crate::shape::Shape;

/// The longest axis whose positions a float still tells apart to a small part of an element.
const MAX_LENGTH: usize = 1 << 20;

impl Context {
    /// Resizes the first two axes to `size`, or the first alone if `size` has one length, by
    /// bilinear interpolation. Further axes, such as a picture's channels, are kept.
    ///
    /// Elements lie at the centres of their cells, as in OpenCV's `INTER_LINEAR`. Only four are
    /// read for each result, so blur first to shrink by more than half without aliasing.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[0u8, 100], &[1, 2])?;
    /// assert_eq!(ctx.resize(&m, &[1, 4])?.to_vec()?, [0, 25, 75, 100]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] unless `size` has one or two lengths and the array as many axes, or if an
    /// empty array is to grow; [`Error::Limit`] for an axis longer than 2^20.
    pub fn resize<T: Linear>(&self, array: &GpuArray<T>, size: &[usize]) -> Result<GpuArray<T>> {
        let (array, axes) = (self.own("resize", array)?, size.len());
        let refuse = |why: &str| {
            Err(Error::shape("resize", format!("shape {:?} cannot take size {size:?}: {why}", array.shape)))
        };
        if !(1..=array.shape.rank().min(2)).contains(&axes) {
            return refuse("give a length for its first axis, or its first two");
        }
        let (old, rest) = array.shape.split_at(axes);
        let shape = Shape::new(&[size, rest].concat())?;
        if array.len() == 0 && shape.count() > 0 {
            return refuse("it is empty");
        }
        if let Some(length) = old.iter().chain(size).find(|&&length| length > MAX_LENGTH) {
            return Err(Error::Limit(format!(
                "resize: an axis has length {length}; the limit is {MAX_LENGTH}"
            )));
        }
        let [from, to] = [old, size]
            .map(|lengths| [lengths[0], lengths.get(1).copied().unwrap_or(1), rest.iter().product()]);
        let scale = [0, 1].map(|axis| (from[axis] as f64 / to[axis] as f64) as f32);
        let args = vec![
            ("x", Argument::Array(array.view(Shape::new(&from)?))),
            ("scale", Argument::Value(scale.constant())),
            ("rows", Argument::Count(from[0])),
            ("columns", Argument::Count(from[1])),
        ];
        let substitutions = [("REAL", real_type(T::TYPE).name()), ("RESULT", result_of_total(T::TYPE))];
        let source = Source::internal(include_str!("../../shaders/resize.glsl"), &substitutions);
        let resized = Job::internal(&self.device, source, args, Shape::new(&to)?, T::TYPE)?
            .rereading()
            .defer(&self.device)?;
        Ok(GpuArray::new(resized.view(shape)))
    }
}
