//! Expressions that read an element's neighbours.

use crate::array::GpuArray;
use crate::border::Border;
use crate::context::Context;
use crate::element::Element;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Argument;

impl Context {
    /// As [`map`](Self::map), with a border for the neighbours: `x(dr, dc)` is the element `dr`
    /// rows down and `dc` columns right. Give one offset for each axis.
    ///
    /// ```
    /// # use glarray::Border;
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1, 2, 3, 4, 5, 6], &[2, 3])?;
    /// assert_eq!(ctx.stencil(&m, "x(0,1) - x", Border::Wrap)?.to_vec()?, [1, 1, -2, 1, 1, -2]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, such as the wrong number of offsets, and
    /// [`Error::Argument`] for [`Border::Color`] on scalar elements.
    pub fn stencil<T: Element>(
        &self,
        array: &GpuArray<T>,
        source: &str,
        border: Border,
    ) -> Result<GpuArray<T>> {
        let call = self.call("stencil", Source::user(source)).with("x", Argument::Array(array.untyped()));
        call.shape(array.shape()).border(border).run()
    }
}
