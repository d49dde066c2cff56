//! Arrays of one value.

use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Component, Element};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::{Argument, Job};
use crate::scalar::Constant;
use crate::shape::Shape;

impl Context {
    /// An array of zeros, or of `false`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.zeros::<u8>(&[2, 2])?.to_vec()?, [0; 4]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the shape is too large.
    pub fn zeros<T: Element>(&self, shape: &[usize]) -> Result<GpuArray<T>> {
        self.full(shape, T::default())
    }

    /// An array with `value` in every element. It takes no memory until something must store it.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.full(&[3], 1.5f32)?.to_vec()?, [1.5; 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Limit`] if the shape is too large.
    pub fn full<T: Element>(&self, shape: &[usize], value: T) -> Result<GpuArray<T>> {
        let args = vec![("value", Argument::Value(stored_form(value)))];
        let job =
            Job::moving(&self.device, Source::internal("value", &[]), args, Shape::new(shape)?, T::TYPE)?;
        job.defer(&self.device).map(GpuArray::new)
    }
}

/// The value as its raw element type reads it.
fn stored_form<T: Element>(value: T) -> Constant {
    let (mut bits, bytes) = (value.constant().bits, bytemuck::bytes_of(&value));
    match T::TYPE.component {
        Component::F16 => bits[0] = bytemuck::pod_read_unaligned::<u16>(bytes).into(),
        Component::Unorm8 => bits = std::array::from_fn(|channel| bytes[channel].into()),
        _ => {}
    }
    Constant { ty: T::TYPE.raw().value(), bits }
}
