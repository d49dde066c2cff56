//! Matrix products.

use std::ops::Range;

use super::fold::{Reducer, fold_axis};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{ElementType, Number, Stored};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::{Argument, Array, ComputeShader, Job};
use crate::shape::Shape;

const BODY: &str = include_str!("../../shaders/matmul.glsl");
/// The terms in a run of that kernel, and the most that one pass adds up.
const RUN: usize = 512;
const MAX_TERMS: usize = 32 * RUN;

/// Two texels by eight rows: 8 x 8 results from 16 fetches for every four terms.
const BLOCK: [usize; 2] = [2, 8];

const TILED: ComputeShader = ComputeShader {
    name: "matmul",
    source: include_str!("../../shaders/matmul_tiled.comp"),
    tile: [32, 128],
};
/// With fewer results there are too few tiles to occupy a GPU.
const MIN_TILED_RESULTS: usize = 1 << 16;

impl Context {
    /// The matrix product over the last two axes, as `numpy.matmul`. Axes before those are
    /// broadcast, and an array with one axis acts as a row on the left or a column on the right.
    /// Integers are summed in 32 bits, and wrap.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.matmul(&m, &m)?.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if the shapes do not match.
    pub fn matmul<T: Number>(&self, a: &GpuArray<T>, b: &GpuArray<T>) -> Result<GpuArray<T::Wide>> {
        let (a, b, element) = (self.own("matmul", a)?, self.own("matmul", b)?, T::Wide::TYPE);
        let mismatch = || {
            Error::shape("matmul", format!("the shapes {:?} and {:?} cannot be multiplied", a.shape, b.shape))
        };
        let left = if let [length] = a.shape[..] { a.view(Shape::new(&[1, length])?) } else { a.clone() };
        let right = if let [length] = b.shape[..] { b.view(Shape::new(&[length, 1])?) } else { b.clone() };
        let ([left_batch @ .., rows, shared], [right_batch @ .., inner, columns]) =
            (&left.shape[..], &right.shape[..])
        else {
            return Err(mismatch());
        };
        let batch = Shape::new(left_batch)?
            .broadcast(&Shape::new(right_batch)?)
            .filter(|_| shared == inner)
            .ok_or_else(mismatch)??;
        let shape = Shape::new(&[&batch[..], &[*rows, *columns]].concat())?;
        let kept = [(a.shape.rank() > 1).then_some(*rows), (b.shape.rank() > 1).then_some(*columns)];
        let result =
            Shape::new(&batch.iter().copied().chain(kept.into_iter().flatten()).collect::<Vec<_>>())?;
        if *shared == 0 || shape.count() == 0 {
            return self.zeros(&result);
        }
        // A single column is a sum along rows, which has far more parallel work.
        let product = if *columns == 1 && right.shape.rank() == 2 {
            let products = self.products("matmul", [&left, &right.view(Shape::new(&[*shared])?)], element)?;
            fold_axis(&products, left.shape.rank() - 1, &Reducer::sum(element.value()), element)?
        } else {
            left.eval()?;
            right.eval()?;
            self.partial_product([&left, &right], 0..*shared, shape, element)?
        };
        Ok(GpuArray::new(product.view(result)))
    }

    /// The product over some of the shared axis, starting at a multiple of four.
    fn partial_product(
        &self,
        [a, b]: [&Array; 2],
        terms: Range<usize>,
        shape: Shape,
        element: ElementType,
    ) -> Result<Array> {
        let within_reach = a.reach().min(b.reach() / shape[shape.rank() - 1]).max(4);
        if terms.len() > MAX_TERMS.min(within_reach) {
            let unit = if terms.len() > 2 * RUN { RUN } else { 4 };
            let middle = terms.start + (terms.len() / 2).next_multiple_of(unit);
            let half = |terms| self.partial_product([a, b], terms, shape, element);
            let args =
                vec![("a", (&half(terms.start..middle)?).into()), ("b", (&half(middle..terms.end)?).into())];
            return self.compute("a + b", args, &shape, element)?.evaluated();
        }
        let is_whole = terms.len() == b.shape[0];
        if self.device.gains_from_shared_memory()
            && a.element() == f32::TYPE
            && is_whole
            && shape.count() >= MIN_TILED_RESULTS
        {
            let words = [shape[0], shape[1].div_ceil(4), terms.len(), 0].map(|word| word as u32);
            if let Some(product) = TILED.run(&[a, b], words, shape, element, 10 * terms.len() as u64)? {
                return Ok(product);
            }
        }
        let body = self.product_body([&a.shape, &b.shape], shape.rank());
        let source = Source::internal(body, &[("SUM", element.value().name())]);
        let runs = terms.len().div_ceil(RUN);
        let args = vec![
            ("a", a.into()),
            ("b", b.into()),
            ("first_quad", Argument::Count(terms.start / 4)),
            ("quads", Argument::Count(terms.len() / 4)),
            ("leftover", Argument::Fixed(terms.len() % 4)),
            ("runs", if runs == 1 { Argument::Fixed(1) } else { Argument::Count(runs) }),
        ];
        // The rows of a block share their fetches from `b` only if all are in one product.
        let block = if b.shape.rank() == 2 && b.pitch() == b.shape[1] { BLOCK } else { [1, 1] };
        let job = Job::internal(&self.device, source, args, shape, element)?;
        job.rereading().in_blocks(block).defer(&self.device)?.evaluated()
    }

    /// The kernel for factors whose leading axes, if any, are broadcast to those of a product of this rank.
    fn product_body(&self, shapes: [&Shape; 2], rank: usize) -> String {
        // The product's axis for each leading axis of a factor, or `rank` where that is stretched.
        let axes = |shape: &Shape| {
            let shape = *shape;
            (0..shape.rank() - 2)
                .map(move |axis| if shape[axis] == 1 { rank } else { axis + rank - shape.rank() })
        };
        let key = [rank, shapes[0].rank()].into_iter().chain(shapes.into_iter().flat_map(axes));
        self.device.text(key, || {
            let place = |axis| if axis == rank { "0, ".to_owned() } else { format!("coord({axis}), ") };
            let [a, b] = shapes.map(|shape| axes(shape).map(place).collect::<String>());
            BODY.replace("LEFT", &format!("a.at({a}row, k)")).replace("RIGHT", &format!("b.at({b}k, col)"))
        })
    }
}
