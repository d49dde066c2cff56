//! Element-wise expressions.

use crate::array::GpuArray;
use crate::call::{Call, Callee};
use crate::context::Context;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::Argument;

impl Context {
    /// Applies an expression in `x` to each element.
    ///
    /// The source is checked now. The work is done when something needs the result, in the same
    /// pass as whatever reads it.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[1.0f32, 4.0, 9.0])?;
    /// assert_eq!(ctx.map(&a, "x*2.0 + float(i)")?.to_vec()?, [2.0, 9.0, 20.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source.
    pub fn map<T: Element>(&self, array: &GpuArray<T>, source: &str) -> Result<GpuArray<T>> {
        self.map_to(array, source)
    }

    /// As [`map`](Self::map), with a result of another element type.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[0.5f32, 2.0])?;
    /// let bytes: glarray::GpuArray<u8> = ctx.map_to(&a, "x*255.0")?;
    /// assert_eq!(bytes.to_vec()?, [128, 255]); // rounded, and saturated
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, or a value that `U` cannot take unconverted.
    pub fn map_to<U: Element>(&self, array: &GpuArray<impl Element>, source: &str) -> Result<GpuArray<U>> {
        self.call("map", Source::user(source))
            .with("x", Argument::Array(array.untyped()))
            .shape(array.shape())
            .run()
    }

    /// Applies an expression in `x` and `y` to two arrays, broadcast together as in NumPy.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let column = ctx.upload_shaped(&[1, 2], &[2, 1])?;
    /// let row = ctx.upload(&[10, 20])?;
    /// assert_eq!(ctx.zip(&column, &row, "x*y")?.to_vec()?, [10, 20, 20, 40]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source, and [`Error::Shape`] if the shapes do not
    /// broadcast.
    pub fn zip<T: Element>(&self, x: &GpuArray<T>, y: &GpuArray<T>, source: &str) -> Result<GpuArray<T>> {
        let (x, y) = (x.untyped(), y.untyped());
        // The result has the shape of both, even if the source names only one.
        let shape = x.shape.broadcast(&y.shape).transpose()?;
        let problem = || format!("the shapes {:?} and {:?} do not broadcast together", x.shape, y.shape);
        let shape = shape.ok_or_else(|| Error::shape("zip", problem()))?;
        self.call("zip", Source::user(source))
            .with("x", Argument::Array(x))
            .with("y", Argument::Array(y))
            .shape(&shape)
            .run()
    }

    /// Starts an expression over any named arrays and scalars, of any types.
    ///
    /// ```
    /// # use glarray::GpuArray;
    /// # let ctx = glarray::Context::new()?;
    /// let ramp: GpuArray<f32> = ctx.expr("float(i)").shape(&[3]).run()?;
    /// let bytes = ctx.upload(&[10u8, 20, 30])?;
    /// let z: GpuArray<f32> = ctx.expr("k*x + y").arg("k", 0.5f32).arg("x", &bytes).arg("y", &ramp).run()?;
    /// assert_eq!(z.to_vec()?, [5.0, 11.0, 17.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    pub fn expr(&self, source: &str) -> Call {
        self.call("expr", Source::user(source))
    }

    pub(super) fn call(&self, operation: &'static str, source: Source) -> Call {
        Call::new(operation, Callee::Expression(self.device.clone(), source))
    }
}
