//! Prefix sums and scans, in O(n) work: scan the totals of blocks, then finish each block.

use super::fold::Reducer;
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, ElementType, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::{Argument, Array, Job};
use crate::shape::Shape;

/// As in `shaders/scan.glsl`.
const BLOCK: usize = 4;

impl Context {
    /// The running sum along `axis`, each including its own element. Integers widen to 32 bits,
    /// and wrap.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.cumsum(&ctx.upload(&[200u8, 100, 1])?, 0)?.to_vec()?, [200u32, 300, 301]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis.
    pub fn cumsum<T: Element>(&self, array: &GpuArray<T>, axis: usize) -> Result<GpuArray<T::Wide>> {
        let array = self.own("cumsum", array)?;
        array.shape.check_axis("cumsum", axis)?;
        scan(&array, axis, &Reducer::sum(T::Wide::TYPE.value()), T::Wide::TYPE).map(GpuArray::new)
    }

    /// As [`cumsum`](Self::cumsum), with your own combiner of an earlier value `a` and a later
    /// one `b`. It must be associative, with this identity, but need not be commutative.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[1.0f32, 3.0, 2.0])?;
    /// assert_eq!(ctx.scan(&a, 0, 0.0, "max(a, b)")?.to_vec()?, [1.0, 3.0, 3.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if there is no such axis, and [`Error::Source`] for a fault in the source.
    pub fn scan<T: Element>(
        &self,
        array: &GpuArray<T>,
        axis: usize,
        identity: T,
        combiner: &str,
    ) -> Result<GpuArray<T>> {
        let array = self.own("scan", array)?;
        array.shape.check_axis("scan", axis)?;
        scan(&array, axis, &self.user_reducer(identity, combiner)?, T::TYPE).map(GpuArray::new)
    }
}

pub(super) fn scan(input: &Array, axis: usize, reducer: &Reducer, element: ElementType) -> Result<Array> {
    let shape = Shape::new(&input.shape.around(axis))?;
    // The lanes of a narrow result could together read more textures than there are units.
    if BLOCK * shape[2] > input.reach() && element != reducer.partial() {
        let args = vec![("x", (&scan(input, axis, reducer, reducer.partial())?).into())];
        return Job::internal(input.device(), Source::internal("x", &[]), args, input.shape, element)?
            .defer(input.device());
    }
    let view = input.view(shape);
    let pass = |blocks: Option<&Array>, goes_down: bool, shape: Shape, element: ElementType| {
        let mut args = vec![("x", (&view).into()), ("goes_down", Argument::Fixed(goes_down.into()))];
        args.extend(blocks.map(|blocks| ("blocks", blocks.into())));
        let mut source = reducer.bind(include_str!("../../shaders/scan.glsl"), input, goes_down, &mut args);
        let prefixed = "block > 0 ? combine(blocks.at(batch, block - 1, column), total) : total";
        source.substitutions.push(("PREFIXED", if blocks.is_some() { prefixed } else { "total" }));
        Job::internal(input.device(), source, args, shape, element)?.defer(input.device())?.evaluated()
    };
    // Nothing comes after the last block, so its total is not needed, and every other is whole.
    let totals = shape[1].saturating_sub(1) / BLOCK;
    let blocks = (totals > 0).then(|| {
        let totals = pass(None, false, shape.with_axis(1, totals)?, reducer.partial())?;
        scan(&totals, 1, &Reducer { finish: "total", ..reducer.of_partials() }, reducer.partial())
    });
    Ok(pass(blocks.transpose()?.as_ref(), true, shape, element)?.view(input.shape))
}
