//! Part of an array.

use std::ops::{Bound, RangeBounds};

use crate::array::GpuArray;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::{Argument, Array, Job};

impl<T: Element> GpuArray<T> {
    /// The elements whose coordinate along `axis` is in `range`.
    ///
    /// Like a map, this is done when something needs the result, in the same pass.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1, 2, 3, 4, 5, 6], &[2, 3])?;
    /// assert_eq!(m.slice(1, 1..)?.to_vec()?, [2, 3, 5, 6]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or the range leaves it or runs backwards.
    pub fn slice(&self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let array = self.untyped();
        array.shape.check_axis("slice", axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => array.shape[axis],
        };
        if start > end || end > array.shape[axis] {
            let problem =
                format!("{start}..{end} is not a range along axis {axis} of shape {:?}", array.shape);
            return Err(Error::shape("slice", problem));
        }
        slice(&array, axis, start, end - start).map(Self::new)
    }
}

pub(super) fn slice(array: &Array, axis: usize, start: usize, length: usize) -> Result<Array> {
    if length == array.shape[axis] {
        return Ok(array.clone());
    }
    let (device, rank, shape) = (array.device(), array.shape.rank(), array.shape.with_axis(axis, length)?);
    let read = device.text([rank, axis], || read_at("x", rank, axis, &format!("coord({axis}) + start")));
    let args = vec![("x", array.into()), ("start", Argument::Count(start))];
    Job::moving(device, Source::internal(read, &[]), args, shape, array.element())?.defer(device)
}

/// Source that reads `name` at the result's own coordinates, but at `index` along `axis`.
pub(super) fn read_at(name: &str, rank: usize, axis: usize, index: &str) -> String {
    let place: Vec<String> =
        (0..rank).map(|k| if k == axis { index.to_owned() } else { format!("coord({k})") }).collect();
    format!("{name}.at({})", place.join(", "))
}
