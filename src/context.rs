//! The handle to a device.

use std::fmt;
use std::rc::Rc;

use crate::array::GpuArray;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::info::{DeviceInfo, Stats};
use crate::profile::Profile;
use crate::runtime::{Array, Device, HostBytes};
use crate::shape::Shape;

/// A GPU to compute on. Every operation is one of its methods.
///
/// A clone is another handle to the same device. A context is not `Send`: each thread makes its
/// own. Arrays keep their context alive, so they can be dropped in any order.
///
/// ```
/// let ctx = glarray::Context::new()?;
/// let a = ctx.upload(&[1.0f32, 2.0, 3.0])?;
/// assert_eq!(ctx.reduce_sum(&ctx.map(&a, "x*2.0")?)?, 12.0);
/// # Ok::<(), glarray::Error>(())
/// ```
///
/// # Errors
///
/// Besides the errors that each method lists, any that uses the GPU can give
/// [`Error::OutOfMemory`], [`Error::Limit`], [`Error::Unsupported`], [`Error::Driver`] or
/// [`Error::ContextLost`], and any that takes an array can give [`Error::WrongContext`]. Inside an
/// app's context, any can give [`Error::NotCurrent`].
#[derive(Clone)]
pub struct Context {
    pub(crate) device: Rc<Device>,
}

impl Context {
    /// The device and tier in use.
    pub fn info(&self) -> &DeviceInfo {
        &self.device.info
    }

    /// Counters of the work done so far.
    pub fn stats(&self) -> Stats {
        self.device.stats()
    }

    /// Waits for all submitted work. Element-wise results that nothing has needed yet stay
    /// pending; [`GpuArray::eval`] submits one.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// ctx.map(&ctx.upload(&[1, 2])?, "x*2")?.eval()?;
    /// ctx.finish()?; // so that a clock around this measures the work
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Whatever the driver reports about that work.
    pub fn finish(&self) -> Result<()> {
        self.device.finish()
    }

    /// Leaves this thread with no GL context of the crate's current, until the next call.
    ///
    /// A private context stays current between calls, since switching is slow. Only GLX minds that:
    /// call this before making a GLX context current on a thread that has computed.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[1, 2])?;
    /// ctx.release_thread(); // and open the window
    /// assert_eq!(a.to_vec()?, [1, 2]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    pub fn release_thread(&self) {
        self.device.release_thread();
    }

    /// Calls `work`, and lists the passes that ran meanwhile, with their GPU times where the driver
    /// has timers. Then it waits for those passes. Work that is still pending has not run.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[1.0f32; 1000])?;
    /// let (sum, profile) = ctx.profile(|| ctx.reduce_sum(&ctx.map(&a, "x*2.0")?))?;
    /// assert_eq!((sum, profile.passes[0].kernels), (2000.0, 2)); // the map ran inside the sum
    /// println!("{profile}");
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `work`, and whatever the driver reports about its passes.
    pub fn profile<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Profile)> {
        self.device.profile(work)
    }

    /// Copies a slice to a new array with one axis.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.upload(&[1.5f32, 2.5])?.shape(), [2]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] past 2^30 elements.
    pub fn upload<T: Element>(&self, data: &[T]) -> Result<GpuArray<T>> {
        self.upload_shaped(data, &[data.len()])
    }

    /// Copies a slice, in row-major order, to a new array of up to six axes.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1u8, 2, 3, 4, 5, 6], &[2, 3])?;
    /// assert_eq!(m.shape(), [2, 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if the shape holds another number of elements.
    pub fn upload_shaped<T: Element>(&self, data: &[T], shape: &[usize]) -> Result<GpuArray<T>> {
        let shape = Shape::new(shape)?;
        shape.check_holds("upload_shaped", data.len())?;
        Array::upload(&self.device, T::TYPE, shape, HostBytes::Dense(bytemuck::cast_slice(data)))
            .map(GpuArray::new)
    }

    /// As [`upload_shaped`](Self::upload_shaped), from rows that start `stride` elements apart, as
    /// cameras deliver them. A row is everything after the first axis. The last needs no padding.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let frame = ctx.upload_strided(&[1u8, 2, 0, 0, 3, 4], &[2, 2], 4)?;
    /// assert_eq!(frame.to_vec()?, [1, 2, 3, 4]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if the stride is shorter than a row, or `data` ends before the last row does.
    pub fn upload_strided<T: Element>(
        &self,
        data: &[T],
        shape: &[usize],
        stride: usize,
    ) -> Result<GpuArray<T>> {
        const OPERATION: &str = "upload_strided";
        let shape = Shape::new(shape)?;
        shape.check_axis(OPERATION, 0)?;
        let row: usize = shape[1..].iter().product();
        if stride < row {
            return Err(Error::shape(
                OPERATION,
                format!("the stride is {stride}, but a row of shape {shape:?} has {row} elements"),
            ));
        }
        let needed =
            if shape.count() == 0 { 0 } else { (shape[0] - 1).saturating_mul(stride).saturating_add(row) };
        if data.len() < needed {
            let problem =
                format!("shape {shape:?} with stride {stride} needs {needed} elements, not {}", data.len());
            return Err(Error::shape(OPERATION, problem));
        }
        let [row, stride] = [row, stride].map(|elements| elements.saturating_mul(size_of::<T>()));
        let bytes = HostBytes::Rows { bytes: bytemuck::cast_slice(data), row, stride };
        Array::upload(&self.device, T::TYPE, shape, bytes).map(GpuArray::new)
    }

    /// The untyped form of an array that `operation` was given.
    pub(crate) fn own<T: Element>(&self, operation: &str, array: &GpuArray<T>) -> Result<Array> {
        let array = array.untyped();
        array.check_device(&self.device, || format!("an array given to `{operation}`"))?;
        Ok(array)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Context").field(self.info()).finish()
    }
}
