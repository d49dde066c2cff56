//! Reading an array without waiting for it.

use std::fmt;
use std::marker::PhantomData;

use crate::array::GpuArray;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::runtime::Reading;
use crate::shape::Shape;

/// An array's elements on their way to the host. Made by [`GpuArray::start_read`].
///
/// It holds the values that the array had at that call. Dropping it cancels nothing else.
#[must_use = "a read-back is only useful once it is waited for"]
pub struct ReadBack<T: Element> {
    reading: Reading,
    shape: Shape,
    element: PhantomData<T>,
}

impl<T: Element> GpuArray<T> {
    /// Submits the array's work and a copy to the host, and returns without waiting for either.
    ///
    /// On [`Tier::Es2`](crate::Tier::Es2), which has no way to do that, it waits. It also waits for
    /// an array over 1 GiB, and for 16-bit elements on a driver that reads them only as 32-bit.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let frame = ctx.upload(&[1u8, 2, 3])?;
    /// let mut job = ctx.map(&frame, "x*2")?.start_read()?;
    /// frame.write(&[4, 5, 6])?; // the next frame goes up while this one comes down
    /// while !job.is_ready()? {
    ///     std::thread::yield_now(); // or any other work
    /// }
    /// assert_eq!(job.view()?, [2, 4, 6]);
    /// assert_eq!(job.wait()?, vec![2, 4, 6]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of the work that the array waits for; see [`Context`](crate::Context).
    pub fn start_read(&self) -> Result<ReadBack<T>> {
        let array = self.untyped();
        Ok(ReadBack { reading: Reading::start(&array)?, shape: array.shape, element: PhantomData })
    }
}

impl<T: Element> ReadBack<T> {
    /// The array's shape.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Whether the elements have arrived, so that nothing else here will wait.
    ///
    /// # Errors
    ///
    /// [`Error::ContextLost`] if the GPU was reset.
    pub fn is_ready(&mut self) -> Result<bool> {
        self.reading.is_ready()
    }

    /// Waits for the elements, and lends them in row-major order from the driver's own memory,
    /// with no copy.
    ///
    /// # Errors
    ///
    /// Whatever the driver reports about the work or the copy.
    pub fn view(&self) -> Result<&[T]> {
        T::view(self.reading.bytes()?)
            .ok_or_else(|| Error::Driver("it gave bytes that are not valid elements".into()))
    }

    /// Waits for the elements, and copies them to a vector.
    ///
    /// # Errors
    ///
    /// As [`view`](Self::view).
    pub fn wait(self) -> Result<Vec<T>> {
        let (elements, mut copy) = (self.view()?, Vec::new());
        (copy.try_reserve_exact(elements.len())).map_err(|_| {
            Error::OutOfMemory(format!("the host has no room for {} elements", elements.len()))
        })?;
        copy.extend_from_slice(elements);
        Ok(copy)
    }
}

impl<T: Element> fmt::Debug for ReadBack<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReadBack<{}> of shape {:?}", T::TYPE, self.shape)
    }
}
