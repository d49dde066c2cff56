//! Compaction: count the elements to keep, then let each result find its own.

use super::fold::Reducer;
use super::scan::scan;
use super::slice::slice;
use super::sort::{search, search_steps};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Argument;
use crate::scalar::Type;
use crate::shape::Shape;

impl Context {
    /// The elements for which a condition on `x` holds, in order, along one axis.
    ///
    /// This waits for the GPU, since the host must learn the result's length.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.filter(&ctx.upload(&[3, -1, 0, 5])?, "x > 0")?.to_vec()?, [3, 5]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, or one that does not give a `bool`.
    pub fn filter<T: Element>(&self, array: &GpuArray<T>, condition: &str) -> Result<GpuArray<T>> {
        let array = self.own("filter", array)?;
        let keeps =
            self.call("filter", Source::user(condition)).with("x", (&array).into()).shape(&array.shape);
        let (keeps, len) = (keeps.run_untyped(bool::TYPE)?.evaluated()?, array.len());
        let counts = scan(&keeps.view(Shape::new(&[len])?), 0, &Reducer::sum(Type::INT), i32::TYPE)?;
        let kept: i32 = if len == 0 { 0 } else { slice(&counts, 0, len - 1, 1)?.read_value()? };

        let args = vec![("counts", (&counts).into()), ("len", Argument::Count(len)), search_steps(len)];
        let places = self.compute(
            search("len", "counts.at(at) <= i") + "return found;",
            args,
            &[kept as usize],
            i32::TYPE,
        )?;
        self.take(&array, &places).map(GpuArray::new)
    }
}
