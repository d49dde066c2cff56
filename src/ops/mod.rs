//! The operations. Each file plans one algorithm's passes, and makes no GL call.

mod arithmetic;
mod axis;
mod concat;
mod correlate;
mod fft;
mod fill;
mod filter;
mod fold;
mod histogram;
mod index;
mod map;
mod matmul;
mod product;
mod random;
mod reduce;
mod resize;
mod scan;
mod slice;
mod sort;
mod statistics;
mod stencil;
mod transpose;

use std::borrow::Cow;

pub use arithmetic::{Arithmetic, Operand};

use crate::context::Context;
use crate::element::ElementType;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::{Array, Job, NamedArguments};
use crate::shape::Shape;

impl Context {
    /// The pending result of one of the crate's own kernels.
    #[track_caller]
    fn compute(
        &self,
        body: impl Into<Cow<'static, str>>,
        args: NamedArguments,
        shape: &[usize],
        element: ElementType,
    ) -> Result<Array> {
        Job::internal(&self.device, Source::internal(body, &[]), args, Shape::new(shape)?, element)?
            .defer(&self.device)
    }

    /// The same for a kernel that only moves elements; see [`Job::moving`].
    #[track_caller]
    fn rearrange(
        &self,
        body: impl Into<Cow<'static, str>>,
        args: NamedArguments,
        shape: &[usize],
        element: ElementType,
    ) -> Result<Array> {
        Job::moving(&self.device, Source::internal(body, &[]), args, Shape::new(shape)?, element)?
            .defer(&self.device)
    }
}
