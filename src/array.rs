//! The typed array.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use crate::element::Element;
use crate::error::{Error, Result};
use crate::runtime::{Array, HostBytes};
use crate::shape::Shape;

/// A row-major array on the GPU, with up to six axes.
///
/// Arrays are values. `clone` is cheap, and [`write`](Self::write) changes neither a clone nor a
/// result that was asked for earlier.
///
/// ```
/// # let ctx = glarray::Context::new()?;
/// let a = ctx.upload(&[1.0f32, 2.0])?;
/// let doubled = ctx.map(&a, "x*2.0")?;
/// a.write(&[10.0, 20.0])?;
/// assert_eq!(doubled.to_vec()?, [2.0, 4.0]);
/// # Ok::<(), glarray::Error>(())
/// ```
///
/// An array stays on the thread of its context:
///
/// ```compile_fail,E0277
/// let a = glarray::Context::new()?.upload(&[1.0f32])?;
/// std::thread::spawn(move || a.len());
/// # Ok::<(), glarray::Error>(())
/// ```
#[derive(Clone)]
pub struct GpuArray<T: Element> {
    array: RefCell<Array>,
    /// A copy that can be lent out while `array` is replaced.
    shape: Shape,
    element: PhantomData<T>,
}

impl<T: Element> GpuArray<T> {
    pub(crate) fn new(array: Array) -> Self {
        debug_assert_eq!(array.element(), T::TYPE);
        Self { shape: array.shape, array: array.into(), element: PhantomData }
    }

    /// The array's present value.
    pub(crate) fn untyped(&self) -> Array {
        self.array.borrow().clone()
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.shape.count()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same elements, in the same order, under another shape. Nothing is copied.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.upload(&[1, 2, 3, 4, 5, 6])?.reshape(&[2, 3])?.shape(), [2, 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if the shape holds another number of elements.
    pub fn reshape(&self, shape: &[usize]) -> Result<Self> {
        let shape = Shape::new(shape)?;
        if shape.count() != self.len() {
            let problem = format!(
                "shape {:?} has {} elements, but {shape:?} holds {}",
                self.shape,
                self.len(),
                shape.count()
            );
            return Err(Error::shape("reshape", problem));
        }
        Ok(Self::new(self.array.borrow().view(shape)))
    }

    /// Submits the array's pending work now, without waiting for it.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let doubled = ctx.map(&ctx.upload(&[1, 2])?, "x*2")?;
    /// assert_eq!(ctx.stats().passes, 0);
    /// doubled.eval()?;
    /// assert_eq!(ctx.stats().passes, 1);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of running a pass; see [`Context`](crate::Context).
    pub fn eval(&self) -> Result<()> {
        self.array.borrow().eval()
    }

    /// Copies the elements to the host, in row-major order.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.upload_shaped(&[1, 2, 3, 4], &[2, 2])?.to_vec()?, [1, 2, 3, 4]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of the work that the array waits for; see [`Context`](crate::Context).
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.eval()?;
        let mut bits: Vec<T::Bits> = bytemuck::try_zeroed_vec(self.len())
            .map_err(|()| Error::OutOfMemory(format!("the host has no room for {} elements", self.len())))?;
        self.array.borrow().read(bytemuck::cast_slice_mut(&mut bits))?;
        Ok(bits.into_iter().map(T::from_bits).collect())
    }

    /// As [`to_vec`](Self::to_vec), into memory that you already have.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let mut out = [0u8; 3];
    /// ctx.full(&[3], 7u8)?.read_into(&mut out)?;
    /// assert_eq!(out, [7; 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if `out` has another length.
    pub fn read_into(&self, out: &mut [T]) -> Result<()> {
        self.shape.check_holds("read_into", out.len())?;
        match T::writable_bytes(out) {
            Some(bytes) => self.array.borrow().read(bytes),
            None => self.to_vec().map(|values| out.copy_from_slice(&values)),
        }
    }

    /// The only element.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.upload(&[4, 5, 6])?.slice(0, 1..2)?.item()?, 5);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] unless there is exactly one.
    pub fn item(&self) -> Result<T> {
        self.shape.check_holds("item", 1)?;
        self.array.borrow().read_value().map(T::from_bits)
    }

    /// Replaces the elements.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[1, 2])?;
    /// a.write(&[3, 4])?;
    /// assert_eq!(a.to_vec()?, [3, 4]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if `data` has another length.
    pub fn write(&self, data: &[T]) -> Result<()> {
        self.shape.check_holds("write", data.len())?;
        self.array.borrow_mut().write(HostBytes::Dense(bytemuck::cast_slice(data)))
    }
}

impl<T: Element> fmt::Debug for GpuArray<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GpuArray<{}> of shape {:?}", T::TYPE, self.shape)
    }
}
