//! Reductions of a whole array to one value on the host.

use bytemuck::Zeroable;

use super::fold::{Reducer, fold_all, fold_rows};
use crate::array::GpuArray;
use crate::context::Context;
use crate::element::{Element, ElementType, Ordered, Total};
use crate::error::{Error, Result};
use crate::lang::{Outputs, Param, ParamKind, Signature, Source};
use crate::runtime::Array;
use crate::scalar::{Constant, Scalar, Type};

/// Two `uint`s: the halves of a 64-bit sum, or a sort key and an index.
pub(super) const PAIR: Type = Type::new(Scalar::Uint, 2);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extreme {
    Min,
    Max,
}

impl Reducer {
    /// A sum in `ty`. Integers wrap.
    pub fn sum(ty: Type) -> Self {
        Self::new(Constant::splat(ty, 0), "a + b")
    }

    /// A mean in the float type `ty`.
    pub fn mean(ty: Type) -> Self {
        Self { finish: "total / float(count)", ..Self::sum(ty) }
    }

    /// A sum in 64 bits of integers, or of the sums of their low and high halves.
    fn wide_sum(of: Type) -> Self {
        let lift = match (of.scalar, of.width) {
            (Scalar::Int, 2) => "uvec2((v.y << 16) + v.x, (v.y + (v.x >> 16)) >> 16)",
            (Scalar::Int, _) => "uvec2(v, v < 0 ? -1 : 0)",
            _ => "uvec2(v, 0)",
        };
        Self {
            lift,
            ..Self::new(Constant::splat(PAIR, 0), "uvec2(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x))")
        }
    }

    pub fn extreme(which: Extreme, ty: Type) -> Self {
        let (least, greatest) = match ty.scalar {
            Scalar::Bool => (0, 1),
            Scalar::Int => (i32::MIN as u32, i32::MAX as u32),
            Scalar::Uint => (0, u32::MAX),
            Scalar::Float => (f32::NEG_INFINITY.to_bits(), f32::INFINITY.to_bits()),
        };
        match (which, ty.scalar) {
            (Extreme::Min, Scalar::Bool) => Self::new(Constant::splat(ty, greatest), "a && b"),
            (Extreme::Max, Scalar::Bool) => Self::new(Constant::splat(ty, least), "a || b"),
            (Extreme::Min, _) => Self::new(Constant::splat(ty, greatest), "min(a, b)"),
            (Extreme::Max, _) => Self::new(Constant::splat(ty, least), "max(a, b)"),
        }
    }

    /// The least pair of a key and an index, so that the first of equal elements wins.
    pub fn position_of(which: Extreme) -> Self {
        let lift = match which {
            Extreme::Min => "uvec2(_is_unordered(v) ? 0u : _order(v), index)",
            Extreme::Max => "uvec2(~_order(v), index)",
        };
        let combine = "a.x < b.x || (a.x == b.x && a.y < b.y) ? a : b";
        // The identity wins ties in the first pass. That matters only if every element ties with it.
        let (first_combine, finish) = (Some("b.x < a.x ? b : a"), "total.x == 0xffffffffu ? 0u : total.y");
        Self { lift, first_combine, finish, ..Self::new(Constant::splat(PAIR, u32::MAX), combine) }
    }
}

impl Context {
    /// The sum of all elements; 0 for an empty array.
    ///
    /// Integer sums are exact, in 64 bits. A float sum is within 2e-6 of the sum of magnitudes,
    /// with the same bits from run to run. Vectors are summed per component.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.reduce_sum(&ctx.upload(&[1.5f32, 2.0])?)?, 3.5);
    /// assert_eq!(ctx.reduce_sum(&ctx.upload(&[i32::MAX, i32::MAX])?)?, 4_294_967_294i64);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only those that every operation shares; see [`Context`].
    pub fn reduce_sum<T: Element>(&self, array: &GpuArray<T>) -> Result<T::Sum> {
        let (mut array, ty) = (self.own("reduce_sum", array)?, T::TYPE.value());
        if array.len() == 0 {
            return Ok(T::Sum::zeroed());
        }
        if ty.scalar == Scalar::Float {
            return fold_all(&array, &Reducer::sum(ty), ElementType::holding(ty))?.read_value();
        }
        // The pass that reads the data does most of the work. Sixteen bits cannot overflow it, so it
        // needs no carries.
        if array.len() > 1 << 14 {
            let halves =
                Reducer { lift: "ivec2(v & 0xffff, v >> 16)", ..Reducer::sum(Type::new(Scalar::Int, 2)) };
            array = fold_rows(&array, &if T::TYPE.bytes() < 4 { Reducer::sum(Type::INT) } else { halves })?;
        }
        fold_all(&array, &Reducer::wide_sum(array.element().value()), ElementType::holding(PAIR))?
            .read_value()
    }

    /// The mean of all elements.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.reduce_mean(&ctx.upload(&[1u8, 2])?)?, 1.5);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn reduce_mean<T: Element>(&self, array: &GpuArray<T>) -> Result<T::Mean> {
        self.non_empty("reduce_mean", array)?;
        Ok(self.reduce_sum(array)?.mean(array.len()))
    }

    /// The least element, or NaN if any is NaN. Vectors give the least of each component.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.reduce_min(&ctx.upload(&[3i32, -7, 5])?)?, -7);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn reduce_min<T: Element>(&self, array: &GpuArray<T>) -> Result<T::Extreme> {
        let reducer = Reducer::extreme(Extreme::Min, T::TYPE.value());
        read(&self.non_empty("reduce_min", array)?, &reducer)
    }

    /// The greatest element, or NaN if any is NaN. Vectors give the greatest of each component.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.reduce_max(&ctx.upload(&[[1.0f32, 4.0], [3.0, 2.0]])?)?, [3.0, 4.0]);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn reduce_max<T: Element>(&self, array: &GpuArray<T>) -> Result<T::Extreme> {
        let reducer = Reducer::extreme(Extreme::Max, T::TYPE.value());
        read(&self.non_empty("reduce_max", array)?, &reducer)
    }

    /// The flat index of the first least element, or of the first NaN.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.argmin(&ctx.upload(&[3.0f32, 1.0, 1.0])?)?, 1);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// Vectors have no order:
    ///
    /// ```compile_fail,E0277
    /// # let ctx = glarray::Context::new()?;
    /// ctx.argmin(&ctx.upload(&[[1.0f32, 2.0]])?)?;
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn argmin<T: Ordered>(&self, array: &GpuArray<T>) -> Result<usize> {
        Ok(read::<u32>(&self.non_empty("argmin", array)?, &Reducer::position_of(Extreme::Min))? as usize)
    }

    /// The flat index of the first greatest element, or of the first NaN.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.argmax(&ctx.upload(&[3u8, 9, 9])?)?, 1);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Shape`] for an empty array.
    pub fn argmax<T: Ordered>(&self, array: &GpuArray<T>) -> Result<usize> {
        Ok(read::<u32>(&self.non_empty("argmax", array)?, &Reducer::position_of(Extreme::Max))? as usize)
    }

    /// Combines all elements with your own expression or body in `a` and `b`.
    ///
    /// The combiner must be associative and commutative, and `identity` must leave a value
    /// unchanged; it is the result for an empty array. Partial results have the type that the
    /// kernel reads, and only the last is rounded or saturated to `T`.
    ///
    /// ```
    /// # let ctx = glarray::Context::new()?;
    /// assert_eq!(ctx.reduce(&ctx.upload(&[2.0f32, 3.0, 4.0])?, 1.0, "a*b")?, 24.0);
    /// # Ok::<(), glarray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Source`] for a fault in the source.
    pub fn reduce<T: Element>(&self, array: &GpuArray<T>, identity: T, combiner: &str) -> Result<T> {
        let (array, reducer) = (self.own("reduce", array)?, self.user_reducer(identity, combiner)?);
        if array.len() == 0 { Ok(identity) } else { read(&array, &reducer) }
    }

    pub(super) fn user_reducer<T: Element>(&self, identity: T, combiner: &str) -> Result<Reducer> {
        let ty = T::TYPE.value();
        let params = ["a", "b"].map(|name| Param { name: name.into(), kind: ParamKind::Value(ty) }).to_vec();
        let signature = Signature { params, outputs: Outputs::Returned(ElementType::holding(ty)) };
        let study = self.device.kernel(Source::user(combiner), signature)?;
        if let Some(span) = study.code.usage.position {
            let fault = span.fault("a combiner has no position", "it sees only the two values `a` and `b`");
            return Err(study.code.source.error(fault));
        }
        study.profile(&|_| None)?;
        Ok(Reducer { user: Some(study), ..Reducer::new(identity.constant(), "user(a, b)") })
    }

    pub(super) fn non_empty<T: Element>(
        &self,
        operation: &'static str,
        array: &GpuArray<T>,
    ) -> Result<Array> {
        let array = self.own(operation, array)?;
        match array.len() {
            0 => Err(Error::shape(operation, format!("the array is empty, with shape {:?}", array.shape))),
            _ => Ok(array),
        }
    }
}

pub(super) fn read<T: Element>(array: &Array, reducer: &Reducer) -> Result<T> {
    fold_all(array, reducer, T::TYPE)?.read_value().map(T::from_bits)
}
