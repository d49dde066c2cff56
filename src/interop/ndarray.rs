//! To and from `ndarray`.

use std::cell::RefCell;

use ndarray::{ArrayBase, Data, Dimension};

use crate::array::GpuArray;
use crate::context::Context;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::runtime::{Array, HostBytes};
use crate::shape::Shape;

impl Context {
    /// Copies an `ndarray` array or view, of any strides, to an array of the same shape. Needs the
    /// `ndarray` feature.
    ///
    /// ```
    /// use glarray::ndarray::{Array2, array};
    ///
    /// let ctx = glarray::Context::new()?;
    /// let m = array![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    /// let doubled: Array2<f32> = ctx.map(&ctx.upload_ndarray(&m.t())?, "x*2.0")?.to_ndarray()?;
    /// assert_eq!(doubled, &m.t() * 2.0);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] past six axes or 2^30 elements.
    pub fn upload_ndarray<T: Element>(
        &self,
        array: &ArrayBase<impl Data<Elem = T>, impl Dimension>,
    ) -> Result<GpuArray<T>> {
        if let Some(elements) = array.as_slice() {
            return self.upload_shaped(elements, array.shape());
        }
        // Rows are gathered a strip at a time, so a view costs no copy of the whole.
        let (shape, elements) = (Shape::new(array.shape())?, RefCell::new(array.iter()));
        let fill = |bytes: &mut [u8]| {
            for (to, from) in bytes.chunks_exact_mut(size_of::<T>()).zip(&mut *elements.borrow_mut()) {
                to.copy_from_slice(bytemuck::bytes_of(from));
            }
        };
        Array::upload(&self.device, T::TYPE, shape, HostBytes::Stream(&fill)).map(GpuArray::new)
    }
}

impl<T: Element> GpuArray<T> {
    /// Copies the elements to an `ndarray` array, such as `Array2<T>`, or `ArrayD<T>` for any number
    /// of axes. Needs the `ndarray` feature. See [`Context::upload_ndarray`].
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if `D` has another number of axes.
    pub fn to_ndarray<D: Dimension>(&self) -> Result<ndarray::Array<T, D>> {
        let (shape, rank) = (self.shape(), self.shape().len());
        if let Some(wanted) = D::NDIM.filter(|&wanted| wanted != rank) {
            return Err(Error::shape("to_ndarray", format!("shape {shape:?} has {rank} axes, not {wanted}")));
        }
        let array =
            ndarray::ArrayD::from_shape_vec(shape, self.to_vec()?).and_then(ArrayBase::into_dimensionality);
        Ok(array.expect("the elements and the axes have both been counted"))
    }
}
