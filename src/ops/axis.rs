//! Reductions along one axis. Their results stay on the GPU.

use super::fold::{Reducer, fold_axis};
use super::reduce::Extreme;
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, Ordered, Stored};
use crate::error::{Error, Result};

impl Context {
    /// Sums along `axis`, which the result lacks. Integers are summed in 32 bits, and wrap.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.sum_axis(&m, 0)?.to_vec()?, [4.0, 9.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis.
    pub fn sum_axis<T: Element>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<T::Wide>> {
        self.along("sum_axis", array, axis, &Reducer::sum(T::Wide::TYPE.value()), Some(T::Wide::default()))
    }

    /// Means along `axis`, summed in `f32`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.mean_axis(&m, 1)?.to_vec()?, [3.0, 3.5]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or it is empty.
    pub fn mean_axis<T: Element>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<T::Mean>> {
        self.along("mean_axis", array, axis, &Reducer::mean(T::Mean::TYPE.value()), None)
    }

    /// The least along `axis`; NaN wins.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.min_axis(&m, 0)?.to_vec()?, [1.0, 4.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or it is empty.
    pub fn min_axis<T: Element>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<T>> {
        self.along("min_axis", array, axis, &Reducer::extreme(Extreme::Min, T::TYPE.value()), None)
    }

    /// The greatest along `axis`; NaN wins.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.max_axis(&m, 0)?.to_vec()?, [3.0, 5.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or it is empty.
    pub fn max_axis<T: Element>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<T>> {
        self.along("max_axis", array, axis, &Reducer::extreme(Extreme::Max, T::TYPE.value()), None)
    }

    /// Where along `axis` the first least element, or NaN, is.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.argmin_axis(&m, 0)?.to_vec()?, [0, 1]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or it is empty.
    pub fn argmin_axis<T: Ordered>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<u32>> {
        self.along("argmin_axis", array, axis, &Reducer::position_of(Extreme::Min), None)
    }

    /// Where along `axis` the first greatest element, or NaN, is.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.argmax_axis(&m, 1)?.to_vec()?, [1, 1]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, or it is empty.
    pub fn argmax_axis<T: Ordered>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<u32>> {
        self.along("argmax_axis", array, axis, &Reducer::position_of(Extreme::Max), None)
    }

    /// As [`reduce`](Self::reduce), along `axis`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 5.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.reduce_axis(&m, 1, 1.0, "a*b")?.to_vec()?, [5.0, 12.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, and [`Error::Source`] for a fault in the source.
    pub fn reduce_axis<T: Element>(
        &self,
        array: &GpuArray<T>,
        axis: usize,
        identity: T,
        combiner: &str,
    ) -> Result<GpuArray<T>> {
        self.along("reduce_axis", array, axis, &self.user_reducer(identity, combiner)?, Some(identity))
    }

    /// `of_none` is the result along an empty axis, if there is one.
    fn along<U: Element>(
        &self,
        operation: &'static str,
        array: &GpuArray<impl Element>,
        axis: usize,
        reducer: &Reducer,
        of_none: Option<U>,
    ) -> Result<GpuArray<U>> {
        let array = self.own(operation, array)?;
        array.shape.check_axis(operation, axis)?;
        if array.shape[axis] == 0 && of_none.is_none() {
            return Err(Error::shape(operation, format!("axis {axis} of shape {:?} is empty", array.shape)));
        }
        if array.len() == 0 {
            return self.full(&array.shape.without_axis(axis)?, of_none.unwrap_or_default());
        }
        fold_axis(&array, axis, reducer, U::TYPE).map(GpuArray::new)
    }
}
