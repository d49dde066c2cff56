//! Compaction: count the elements to keep, then send each to its place, or without scattered
//! writes let each result find its own.

use super::fold::Reducer;
use super::scan::scan;
use super::search::{search_steps, searching};
use super::slice::slice;
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, Stored};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::pass::Merge;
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

        let (counted, kept) = (("counts", (&counts).into()), [kept as usize]);
        let places = if kept[0] > 0 && self.device.holds_words(kept[0]) {
            let (words, args) = (self.device.words(kept[0])?, vec![counted, ("keeps", (&keeps).into())]);
            self.write("uvec2(keeps ? counts - 1 : -1, i)", args, &[len], &words, Merge::Store)?;
            words.to_array(0, &kept)?
        } else {
            let args = vec![counted, ("len", Argument::Count(len)), search_steps(len)];
            self.compute(
                searching("SEARCH return found;", "len", "counts.at(at) <= i"),
                args,
                &kept,
                i32::TYPE,
            )?
        };
        self.take(&array, &places).map(GpuArray::new)
    }
}
