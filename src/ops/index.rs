//! Reading and writing by an array of flat indices.
//!
//! Without scattered writes, a scatter sorts its indices and each element of the result searches
//! them for its own. Floats are always added in sorted runs, which makes the order of additions fixed.

use super::fold::Reducer;
use super::reduce::{Extreme, PAIR, read};
use super::scan::scan;
use super::search::{search_steps, searching};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, ElementType, Number, Stored};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::pass::Merge;
use crate::runtime::{Argument, Array, Job};
use crate::scalar::{Constant, Scalar};
use crate::shape::Shape;

const MAX_SEARCHED_WRITES: usize = 16;

impl Context {
    /// The elements at flat `indices`, in the shape of `indices`.
    ///
    /// This waits for the GPU, to check the indices.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let (a, indices) = (ctx.upload(&[10, 20, 30])?, ctx.upload(&[2u32, 0, 2])?);
    /// assert_eq!(ctx.gather(&a, &indices)?.to_vec()?, [30, 10, 30]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an index that is out of range.
    pub fn gather<T: Element>(&self, array: &GpuArray<T>, indices: &GpuArray<u32>) -> Result<GpuArray<T>> {
        let array = self.own("gather", array)?;
        self.take(&array, &self.checked_indices("gather", &array, indices)?).map(GpuArray::new)
    }

    /// A copy of `array` with `values` at flat `indices`. The last of equal indices wins.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let (a, indices) = (ctx.upload(&[10, 20, 30])?, ctx.upload(&[2u32, 0, 2])?);
    /// assert_eq!(ctx.scatter(&a, &indices, &ctx.upload(&[1, 2, 3])?)?.to_vec()?, [2, 20, 3]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an index that is out of range, or if `values` has another shape than
    /// `indices`.
    pub fn scatter<T: Element>(
        &self,
        array: &GpuArray<T>,
        indices: &GpuArray<u32>,
        values: &GpuArray<T>,
    ) -> Result<GpuArray<T>> {
        let Some([array, indices, values]) = self.writes("scatter", array, indices, values)? else {
            return Ok(array.clone());
        };
        let last = if self.scatters_directly(&array, &indices) {
            let shapes = [&indices.shape[..], &array.shape];
            let after_last =
                self.merged("uvec2(index, i + 1)", vec![("index", (&indices).into())], shapes, Merge::Max)?;
            self.compute(
                "uvec2(x > 0u, x - 1u)",
                vec![("x", (&after_last).into())],
                &array.shape,
                ElementType::holding(PAIR),
            )?
        } else {
            self.last_writes(&array, &self.by_index(&array, &indices)?)?
        };
        let args = vec![("x", (&array).into()), ("last", (&last).into()), ("values", (&values).into())];
        self.rearrange("last.x == 1u ? values.at(int(last.y)) : x", args, &array.shape, T::TYPE)
            .map(GpuArray::new)
    }

    /// A copy of `array` with `values` added at flat `indices`. Sums are taken in 32 bits, with the
    /// same result from run to run, and then stored as `T`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let (a, indices) = (ctx.upload(&[10, 20, 30])?, ctx.upload(&[2u32, 0, 2])?);
    /// assert_eq!(ctx.scatter_add(&a, &indices, &ctx.upload(&[1, 2, 3])?)?.to_vec()?, [12, 20, 34]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`scatter`](Self::scatter).
    pub fn scatter_add<T: Number>(
        &self,
        array: &GpuArray<T>,
        indices: &GpuArray<u32>,
        values: &GpuArray<T>,
    ) -> Result<GpuArray<T>> {
        let Some([array, indices, values]) = self.writes("scatter_add", array, indices, values)? else {
            return Ok(array.clone());
        };
        if T::TYPE.component.scalar() != Scalar::Float && self.scatters_directly(&array, &indices) {
            let args = vec![("index", (&indices).into()), ("value", (&values).into())];
            let sums =
                self.merged("uvec2(index, value)", args, [&indices.shape, &array.shape], Merge::Add)?;
            let body = Source::internal("x + VALUE(sum)", &[("VALUE", T::TYPE.value().name())]);
            return self
                .compute(body, vec![("x", (&array).into()), ("sum", (&sums).into())], &array.shape, T::TYPE)
                .map(GpuArray::new);
        }
        let order = self.by_index(&array, &indices)?;
        // Each write becomes its index and its value's bits. A scan then sums each run of one index.
        let (bits, combine, sum) = match T::TYPE.component.scalar() {
            Scalar::Float => (
                "_bits",
                "uvec2(b.x, a.x == b.x ? _bits(_from_bits(a.y) + _from_bits(b.y)) : b.y)",
                "_from_bits",
            ),
            Scalar::Int => ("uint", "uvec2(b.x, a.x == b.x ? a.y + b.y : b.y)", "int"),
            _ => ("uint", "uvec2(b.x, a.x == b.x ? a.y + b.y : b.y)", "uint"),
        };
        let source = |body| Source::internal(body, &[("BITS", bits), ("SUM", sum)]);
        let (pair, args) =
            (ElementType::holding(PAIR), vec![("order", (&order).into()), ("values", (&values).into())]);
        let writes =
            self.compute(source("uvec2(order.x, BITS(values.at(int(order.y))))"), args, &order.shape, pair)?;
        let sums = scan(&writes.evaluated()?, 0, &Reducer::new(Constant::splat(PAIR, 0), combine), pair)?;
        let args = vec![("last", (&self.last_writes(&array, &sums)?).into()), ("x", (&array).into())];
        self.compute(source("last.x == 1u ? x + SUM(last.y) : x"), args, &array.shape, T::TYPE)
            .map(GpuArray::new)
    }

    /// The elements at indices that are known to be in range.
    pub(super) fn take(&self, array: &Array, indices: &Array) -> Result<Array> {
        let args = vec![("indices", indices.into()), ("x", array.into())];
        let job = Job::moving(
            &self.device,
            Source::internal("x.at(int(indices))", &[]),
            args,
            indices.shape,
            array.element(),
        )?;
        job.rereading().defer(&self.device)
    }

    fn checked_indices(
        &self,
        operation: &'static str,
        array: &Array,
        indices: &GpuArray<u32>,
    ) -> Result<Array> {
        let indices = self.own(operation, indices)?;
        if indices.len() > 0 {
            let greatest: u32 = read(&indices, &Reducer::extreme(Extreme::Max, u32::TYPE.value()))?;
            if greatest as usize >= array.len() {
                let problem = format!(
                    "index {greatest} is out of range for shape {:?}, with {} elements",
                    array.shape,
                    array.len()
                );
                return Err(Error::shape(operation, problem));
            }
        }
        Ok(indices)
    }

    /// The array, the checked indices and the values; or `None` for no writes.
    fn writes<T: Element>(
        &self,
        operation: &'static str,
        array: &GpuArray<T>,
        indices: &GpuArray<u32>,
        values: &GpuArray<T>,
    ) -> Result<Option<[Array; 3]>> {
        if indices.shape() != values.shape() {
            let problem = format!(
                "the indices have shape {:?}, but the values have {:?}",
                indices.shape(),
                values.shape()
            );
            return Err(Error::shape(operation, problem));
        }
        let (array, values, count) =
            (self.own(operation, array)?, self.own(operation, values)?, values.len());
        let indices = self.checked_indices(operation, &array, indices)?;
        Ok((count > 0).then_some([array, indices, values]))
    }

    /// Scattered writes need a word for each element, which a short search does not.
    fn scatters_directly(&self, array: &Array, writes: &Array) -> bool {
        (writes.len() > MAX_SEARCHED_WRITES || array.len() < 1 << 16) && self.device.holds_words(array.len())
    }

    /// Each write's index and position, sorted.
    fn by_index(&self, array: &Array, indices: &Array) -> Result<Array> {
        let (count, bits) = (indices.len(), array.len().next_power_of_two().ilog2() as usize);
        Ok(self.sorted_pairs(&indices.view(Shape::new(&[1, count])?), bits)?.view(Shape::new(&[count])?))
    }

    /// For each element of `array`: whether any of the sorted `writes` has its index, and the
    /// second part of the last that does.
    fn last_writes(&self, array: &Array, writes: &Array) -> Result<Array> {
        if self.scatters_directly(array, writes) {
            let body = "uint index = writes.at(i).x; uvec2(i + 1 < count && writes.at(i + 1).x == index ? ~0u : index, i + 1)";
            let args = vec![("writes", writes.into()), ("count", Argument::Count(writes.len()))];
            let after_last = self.merged(body, args, [&writes.shape, &array.shape], Merge::Store)?;
            let args = vec![("x", (&after_last).into()), ("writes", writes.into())];
            return self.compute(
                "uvec2(x > 0u, writes.at(int(x) - 1).y)",
                args,
                &array.shape,
                ElementType::holding(PAIR),
            );
        }
        let body =
            "SEARCH uvec2 last = writes.at(found - 1); return uvec2(found > 0 && last.x == uint(i), last.y);";
        let body = searching(body, "count", "writes.at(at).x <= uint(i)");
        let args = vec![
            ("writes", writes.into()),
            ("count", Argument::Count(writes.len())),
            search_steps(writes.len()),
        ];
        self.compute(body, args, &array.shape, ElementType::holding(PAIR))
    }
}
