//! Reversing an array's axes.

use crate::array::GpuArray;
use crate::context::Context;
use crate::element::Element;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Job;
use crate::shape::Shape;

impl Context {
    /// The array with its axes in reverse order, as `numpy.transpose`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1, 2, 3, 4, 5, 6], &[2, 3])?;
    /// assert_eq!(ctx.transpose(&m)?.to_vec()?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only those that every operation shares; see [`Context`].
    pub fn transpose<T: Element>(&self, array: &GpuArray<T>) -> Result<GpuArray<T>> {
        let array = self.own("transpose", array)?;
        let rank = array.shape.rank();
        if rank < 2 {
            return Ok(GpuArray::new(array));
        }
        let shape = Shape::new(&array.shape.iter().rev().copied().collect::<Vec<_>>())?;
        let read = self.device.text([rank], || {
            let place: Vec<String> = (0..rank).rev().map(|axis| format!("coord({axis})")).collect();
            format!("x.at({})", place.join(", "))
        });
        let source = Source::internal(read, &[]);
        // Four rows of the result use up the four texels that each of them has to fetch.
        let job = Job::moving(&self.device, source, vec![("x", (&array).into())], shape, T::TYPE)?;
        job.in_blocks([1, if rank == 2 { 4 } else { 1 }]).defer(&self.device).map(GpuArray::new)
    }
}
