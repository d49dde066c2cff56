//! Sorting along the last axis: by radix where there are scattered writes, and else by comparison.

use super::compare::sort_rows;
use super::fold::Reducer;
use super::radix::Sorted;
use super::reduce::{Extreme, PAIR, read};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Component, ElementType, Ordered, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Array;
use crate::scalar::{Scalar, Type};
use crate::shape::Shape;

impl Context {
    /// Sorts each row along the last axis: ascending, stable, and NaN last.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[3.0f32, -1.0, 2.0])?;
    /// assert_eq!(ctx.sort(&a)?.to_vec()?, [-1.0, 2.0, 3.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an array with no axes.
    pub fn sort<T: Ordered>(&self, array: &GpuArray<T>) -> Result<GpuArray<T>> {
        let (shape, rows) = self.rows_to_sort("sort", array)?;
        // Stability shows only among equal elements that differ: the two zeros, and NaNs.
        let has_unequal_ties = T::TYPE.component.scalar() == Scalar::Float && rows.len() > 0 && {
            let body = "_is_unordered(x) || _bits(x) == 0x80000000u";
            let is_odd = self.compute(body, vec![("x", (&rows).into())], &rows.shape, bool::TYPE)?;
            read(&is_odd, &Reducer::extreme(Extreme::Max, Type::BOOL))?
        };
        let sorted = if has_unequal_ties {
            let args = vec![
                ("order", (&self.sorted_pairs(&rows, key_bits(T::TYPE))?).into()),
                ("x", (&rows).into()),
            ];
            self.rearrange("x.at(row, int(order.y))", args, &rows.shape, T::TYPE)?
        } else if self.suits_radix_sort(&rows.shape, key_bits(T::TYPE), false) {
            let (key, value) = key_coding(T::TYPE);
            let keys = self.compute(key, vec![("x", (&rows).into())], &rows.shape, u32::TYPE)?;
            let sorted = self.radix_sort(&keys, key_bits(T::TYPE), false)?.keys;
            self.compute(value, vec![("x", (&sorted).into())], &rows.shape, T::TYPE)?
        } else {
            sort_rows(rows)?
        };
        Ok(GpuArray::new(sorted.view(shape)))
    }

    /// The positions in each row that would [`sort`](Self::sort) it.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.argsort(&ctx.upload(&[3.0f32, -1.0, 2.0])?)?.to_vec()?, [1, 2, 0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an array with no axes.
    pub fn argsort<T: Ordered>(&self, array: &GpuArray<T>) -> Result<GpuArray<u32>> {
        let (shape, rows) = self.rows_to_sort("argsort", array)?;
        let positions = self.compute(
            "x.y",
            vec![("x", (&self.sorted_pairs(&rows, key_bits(T::TYPE))?).into())],
            &rows.shape,
            u32::TYPE,
        )?;
        Ok(GpuArray::new(positions.view(shape)))
    }

    /// The array's shape, and the array with two axes.
    fn rows_to_sort(
        &self,
        operation: &'static str,
        array: &GpuArray<impl Ordered>,
    ) -> Result<(Shape, Array)> {
        let array = self.own(operation, array)?;
        array.shape.check_axis(operation, 0)?;
        let [rows, length, _] = array.shape.around(array.shape.rank() - 1);
        Ok((array.shape, array.view(Shape::new(&[rows, length])?)))
    }

    /// Each row's pairs of a sort key and a position, in order. Keys have this many `bits`.
    pub(super) fn sorted_pairs(&self, rows: &Array, bits: usize) -> Result<Array> {
        let (key, pair, args) =
            (key_coding(rows.element()).0, ElementType::holding(PAIR), vec![("x", rows.into())]);
        if !self.suits_radix_sort(&rows.shape, bits, true) {
            let pairs = Source::internal("uvec2(KEY, col)", &[("KEY", key)]);
            return sort_rows(self.compute(pairs, args, &rows.shape, pair)?);
        }
        let Sorted { keys, positions } =
            self.radix_sort(&self.compute(key, args, &rows.shape, u32::TYPE)?, bits, true)?;
        let positions = positions.expect("they were asked for");
        self.compute(
            "uvec2(key, position)",
            vec![("key", (&keys).into()), ("position", (&positions).into())],
            &rows.shape,
            pair,
        )
    }
}

/// Source that turns an element `x` into a key of [`key_bits`], and source that turns a key `x` back.
/// The second is not for NaN or -0.
fn key_coding(element: ElementType) -> (&'static str, &'static str) {
    match element.component {
        Component::F32 | Component::F16 => {
            ("_order(x)", "_from_bits(x >= 0x80000000u ? x - 0x80000000u : -x)")
        }
        Component::I32 => ("_order(x)", "int(x - 0x80000000u)"),
        Component::I16 => ("uint(x + 32768)", "int(x) - 32768"),
        Component::I8 => ("uint(x + 128)", "int(x) - 128"),
        Component::Bool => ("uint(x)", "x != 0u"),
        _ => ("uint(x)", "x"),
    }
}

fn key_bits(element: ElementType) -> usize {
    match element.component {
        Component::F16 => 32,
        Component::Bool => 1,
        other => 8 * other.bytes(),
    }
}
