//! Dot products: an element-wise product, fused into a sum.

use super::fold::{Reducer, fold_all, fold_axis};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{ElementType, Number, Stored};
use crate::error::{Error, Result};
use crate::lang::Source;
use crate::runtime::Array;

impl Context {
    /// The sum of the products of two arrays of one shape.
    ///
    /// The result has no axes and stays on the GPU. It broadcasts against any array, so a solver
    /// never has to read it back. Integers are summed in 32 bits, and wrap.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[3.0f32, 4.0])?;
    /// let squares = ctx.dot(&a, &a)?;
    /// assert_eq!(squares.item()?, 25.0);
    /// assert_eq!(ctx.zip(&a, &squares, "x*y")?.to_vec()?, [75.0, 100.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// It takes numbers only:
    ///
    /// ```compile_fail,E0277
    /// # let ctx = glarray::Context::new()?;
    /// let a = ctx.upload(&[true])?;
    /// ctx.dot(&a, &a)?;
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] if the shapes differ.
    pub fn dot<T: Number>(&self, a: &GpuArray<T>, b: &GpuArray<T>) -> Result<GpuArray<T::Wide>> {
        if a.shape() != b.shape() {
            return Err(Error::shape(
                "dot",
                format!("the shapes {:?} and {:?} differ", a.shape(), b.shape()),
            ));
        }
        let (a, b, element) = (self.own("dot", a)?, self.own("dot", b)?, T::Wide::TYPE);
        let products = self.products("dot", [&a, &b], element)?;
        if products.len() == 0 {
            return self.zeros(&[]);
        }
        fold_all(&products, &Reducer::sum(element.value()), element).map(GpuArray::new)
    }

    /// A matrix of shape `[rows, columns]` times a vector of shape `[columns]`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// let m = ctx.upload_shaped(&[1.0f32, 2.0, 3.0, 4.0], &[2, 2])?;
    /// assert_eq!(ctx.matvec(&m, &ctx.upload(&[10.0, 1.0])?)?.to_vec()?, [12.0, 34.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for any other shapes.
    pub fn matvec<T: Number>(&self, matrix: &GpuArray<T>, vector: &GpuArray<T>) -> Result<GpuArray<T::Wide>> {
        let rows = match (matrix.shape(), vector.shape()) {
            (&[rows, columns], &[len]) if columns == len => rows,
            (matrix, vector) => {
                let problem =
                    format!("it takes shapes [rows, columns] and [columns], not {matrix:?} and {vector:?}");
                return Err(Error::shape("matvec", problem));
            }
        };
        let (matrix, vector, element) =
            (self.own("matvec", matrix)?, self.own("matvec", vector)?, T::Wide::TYPE);
        let products = self.products("matvec", [&matrix, &vector], element)?;
        if products.len() == 0 {
            return self.zeros(&[rows]);
        }
        fold_axis(&products, 1, &Reducer::sum(element.value()), element).map(GpuArray::new)
    }

    /// The element-wise products of two arrays that broadcast together, pending.
    pub(super) fn products(
        &self,
        operation: &'static str,
        [a, b]: [&Array; 2],
        element: ElementType,
    ) -> Result<Array> {
        self.call(operation, Source::internal("a * b", &[]))
            .with("a", a.into())
            .with("b", b.into())
            .run_untyped(element)
    }
}
