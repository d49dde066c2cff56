//! The operations. Each file plans one algorithm's passes, and makes no GL call.

mod arithmetic;
mod axis;
mod compare;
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
mod radix;
mod random;
mod reduce;
mod resize;
mod scan;
mod search;
mod slice;
mod sort;
mod statistics;
mod stencil;
mod transpose;

pub use arithmetic::{Arithmetic, Operand};

use crate::context::Context;
use crate::element::ElementType;
use crate::error::Result;
use crate::lang::Source;
use crate::pass::Merge;
use crate::runtime::{Array, Job, NamedArguments, Words};
use crate::shape::Shape;

impl Context {
    /// The pending result of one of the crate's own kernels.
    #[track_caller]
    fn compute(
        &self,
        body: impl Into<Source>,
        args: NamedArguments,
        shape: &[usize],
        element: ElementType,
    ) -> Result<Array> {
        Job::internal(&self.device, body.into(), args, Shape::new(shape)?, element)?.defer(&self.device)
    }

    /// Runs one of the crate's own kernels as scattered writes; see [`Job::scatter`].
    #[track_caller]
    fn write(
        &self,
        body: impl Into<Source>,
        args: NamedArguments,
        shape: &[usize],
        words: &Words,
        merge: Merge,
    ) -> Result<()> {
        let (source, pair) = (body.into(), ElementType::holding(reduce::PAIR));
        Job::internal(&self.device, source, args, Shape::new(shape)?, pair)?.rereading().scatter(
            &self.device,
            words,
            merge,
        )
    }

    /// A `uint` array that starts as zeros and takes a kernel's scattered writes.
    #[track_caller]
    fn merged(
        &self,
        body: impl Into<Source>,
        args: NamedArguments,
        [from, to]: [&[usize]; 2],
        merge: Merge,
    ) -> Result<Array> {
        let words = self.device.words(to.iter().product())?;
        self.write("uvec2(i, 0)", Vec::new(), &[to.iter().product()], &words, Merge::Store)?;
        self.write(body, args, from, &words, merge)?;
        words.to_array(0, to)
    }

    /// As [`Self::compute`], for a kernel that only moves elements; see [`Job::moving`].
    #[track_caller]
    fn rearrange(
        &self,
        body: impl Into<Source>,
        args: NamedArguments,
        shape: &[usize],
        element: ElementType,
    ) -> Result<Array> {
        Job::moving(&self.device, body.into(), args, Shape::new(shape)?, element)?.defer(&self.device)
    }
}
