//! Arithmetic operators on arrays and scalars.

use std::ops::{Add, Div, Mul, Neg, Sub};

use half::f16;

use crate::argument::{Arg, Passed, Uniform};
use crate::array::GpuArray;
use crate::call::{Call, Callee};
use crate::element::{Element, Linear, Rgba8};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::lang::Source;
use crate::runtime::Argument;

/// The result of `+`, `-`, `*`, `/` or a negation. An operator cannot fail, so any mistake is kept
/// until [`run`](Self::run).
///
/// Each operator acts as a [`zip`](crate::Context::zip) or [`map`](crate::Context::map): shapes
/// broadcast, the result is rounded or saturated to the element type, and the whole expression fuses
/// into one pass. Either side may be a scalar of the element type, or an `f32` beside vectors.
///
/// ```
/// # let ctx = glarray::Context::new()?;
/// let (a, b) = (ctx.upload(&[1.0f32, 2.0])?, ctx.upload(&[10.0f32, 20.0])?);
/// assert_eq!((&a * 2.0 + &b).run()?.to_vec()?, [12.0, 24.0]);
/// assert_eq!((1.0 / -(&a - &b)).run()?.shape(), [2]);
/// assert!((&a + &ctx.upload(&[0.0f32; 3])?).run().is_err());
/// # Ok::<(), glarray::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "call `run` to get the array, or the error"]
pub struct Arithmetic<T: Element>(Result<GpuArray<T>>);

impl<T: Element> Arithmetic<T> {
    /// The result, which is computed when something needs it.
    ///
    /// # Errors
    ///
    /// The first mistake in the expression: [`Error::Shape`] if shapes do not broadcast, or
    /// [`Error::WrongContext`].
    pub fn run(self) -> Result<GpuArray<T>> {
        self.0
    }
}

/// One side of an operator on arrays of `T`: an array, a reference to one, an [`Arithmetic`], a `T`,
/// or an `f32` if `T` is a vector.
pub trait Operand<T> {
    #[doc(hidden)]
    fn pass(self) -> Result<Passed>;
}

impl<T: Linear> Operand<T> for Arithmetic<T> {
    fn pass(self) -> Result<Passed> {
        self.0.map(Arg::pass)
    }
}

macro_rules! operands {
    ($([$($generics:tt)*] $operand:ty => $element:ty;)*) => {$(
        impl<$($generics)*> Operand<$element> for $operand {
            fn pass(self) -> Result<Passed> {
                Ok(Arg::pass(self))
            }
        }
    )*};
}
operands! {
    [T: Linear] GpuArray<T> => T;
    [T: Linear] &GpuArray<T> => T;
    [T: Linear + Uniform] T => T;
    [] f32 => [f32; 2];
    [] f32 => [f32; 4];
    [] f32 => Rgba8;
}

/// `source` is an expression in `left` and `right`, at least one of which is an array.
fn apply<T: Linear>(source: &'static str, left: impl Operand<T>, right: impl Operand<T>) -> Arithmetic<T> {
    let run = || {
        let (left, right) = (left.pass()?.0, right.pass()?.0);
        let ((Argument::Array(array), _) | (_, Argument::Array(array))) = (&left, &right) else {
            unreachable!("no operator is defined for two scalars");
        };
        let callee = Callee::Expression(array.device().clone(), Source::internal(source, &[]));
        Call::new(source, callee).with("left", left).with("right", right).run()
    };
    Arithmetic(run())
}

macro_rules! operators {
    ($($trait:ident $method:ident $source:literal;)*) => {$(
        operators!(@arrays $trait $method $source: GpuArray<T>, &GpuArray<T>, Arithmetic<T>);
        operators!(@scalars $trait $method $source:
            f32 => f32, f16 => f16, i32 => i32, u32 => u32, i16 => i16, u16 => u16, i8 => i8, u8 => u8,
            f32 => [f32; 2], f32 => [f32; 4], f32 => Rgba8);
    )*};
    (@arrays $trait:ident $method:ident $source:literal: $($left:ty),*) => {$(
        impl<T: Linear, R: Operand<T>> $trait<R> for $left {
            type Output = Arithmetic<T>;

            fn $method(self, right: R) -> Arithmetic<T> {
                apply($source, self, right)
            }
        }
    )*};
    (@scalars $trait:ident $method:ident $source:literal: $($scalar:ty => $element:ty),*) => {$(
        operators!(@scalar $trait $method $source, $scalar => $element:
            GpuArray<$element>, &GpuArray<$element>, Arithmetic<$element>);
    )*};
    (@scalar $trait:ident $method:ident $source:literal, $scalar:ty => $element:ty: $($right:ty),*) => {$(
        #[doc(hidden)]
        impl $trait<$right> for $scalar {
            type Output = Arithmetic<$element>;

            #[inline]
            fn $method(self, right: $right) -> Arithmetic<$element> {
                apply($source, self, right)
            }
        }
    )*};
}
operators! {
    Add add "left + right";
    Sub sub "left - right";
    Mul mul "left * right";
    Div div "left / right";
}

macro_rules! negations {
    ($($operand:ty),*) => {$(
        impl<T: Linear + Uniform> Neg for $operand {
            type Output = Arithmetic<T>;

            fn neg(self) -> Arithmetic<T> {
                apply("-left", self, T::default())
            }
        }
    )*};
}
negations!(GpuArray<T>, &GpuArray<T>, Arithmetic<T>);
