//! Joining arrays along an axis.

use super::slice::read_at;
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::{Argument, Array};

impl Context {
    /// Joins arrays whose shapes differ only along `axis`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.concat(&[&ctx.upload(&[1, 2])?, &ctx.upload(&[3])?], 0)?.to_vec()?, [1, 2, 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no array, no such axis, or another difference in shape.
    pub fn concat<T: Element>(&self, arrays: &[&GpuArray<T>], axis: usize) -> Result<GpuArray<T>> {
        let arrays = arrays.iter().map(|array| self.own("concat", array)).collect::<Result<Vec<_>>>()?;
        let first = arrays.first().ok_or_else(|| Error::shape("concat", "there are no arrays"))?.shape;
        first.check_axis("concat", axis)?;
        for other in arrays.iter().map(|array| array.shape) {
            if other.rank() != first.rank() || other.without_axis(axis)? != first.without_axis(axis)? {
                return Err(Error::shape(
                    "concat",
                    format!("the shapes {first:?} and {other:?} differ off axis {axis}"),
                ));
            }
        }
        self.join(&arrays, axis).map(GpuArray::new)
    }

    /// Joins in a balanced tree, so that each element is copied a logarithmic number of times.
    fn join(&self, arrays: &[Array], axis: usize) -> Result<Array> {
        if let [only] = arrays {
            return Ok(only.clone());
        }
        let half = |arrays: &[Array]| {
            if arrays.len() > 1 { self.join(arrays, axis)?.evaluated() } else { self.join(arrays, axis) }
        };
        let (a, b) = (half(&arrays[..arrays.len() / 2])?, half(&arrays[arrays.len() / 2..])?);
        let (split, rank) = (a.shape[axis], a.shape.rank());
        if split == 0 || b.shape[axis] == 0 {
            return Ok(if split == 0 { b } else { a });
        }
        let body = self.device.text([rank, axis], || {
            let at = format!("coord({axis})");
            let (first, second) =
                (read_at("a", rank, axis, &at), read_at("b", rank, axis, &format!("{at} - split")));
            format!("{at} < split ? {first} : {second}")
        });
        let args = vec![("a", (&a).into()), ("b", (&b).into()), ("split", Argument::Count(split))];
        self.rearrange(
            Source::internal(body, &[]),
            args,
            &a.shape.with_axis(axis, split + b.shape[axis])?,
            a.element(),
        )
    }
}
