//! What can be passed to a kernel by name.

use half::f16;

use crate::array::GpuArray;
use crate::element::{Element, Rgba8, Stored};
use crate::runtime::Argument;
use crate::scalar::{Constant, Type};

/// The crate's side of [`Uniform`]. Users cannot name it, which seals that trait.
pub trait HostValue: Copy {
    const TYPE: Type;

    fn to_constant(self) -> Constant;
}

/// A scalar or vector that a kernel can take as a uniform.
///
/// | Rust | Kernel |
/// |---|---|
/// | `f32`, `f16`, `f64` (rounded to `f32`) | `float` |
/// | `i32`, `i16`, `u16`, `i8`, `u8` | `int` |
/// | `u32` | `uint` |
/// | `bool` | `bool` |
/// | an array of 2, 3 or 4 of those | `vecN`, `ivecN`, `uvecN` or `bvecN` |
/// | [`Rgba8`] | `vec4`, from 0 to 1 |
pub trait Uniform: HostValue {}

impl<T: HostValue> Uniform for T {}

macro_rules! element_values {
    ($($ty:ty),*) => {$(
        impl HostValue for $ty {
            const TYPE: Type = <$ty as Stored>::TYPE.value();

            fn to_constant(self) -> Constant {
                self.constant()
            }
        }
    )*};
}
element_values!(f32, f16, i32, u32, i16, u16, i8, u8, bool, Rgba8);

/// A float literal with no suffix is an `f64`.
impl HostValue for f64 {
    const TYPE: Type = Type::FLOAT;

    fn to_constant(self) -> Constant {
        (self as f32).constant()
    }
}

macro_rules! vector_values {
    ($($ty:ty),*) => {$(vector_values!($ty: 2, 3, 4);)*};
    ($ty:ty: $($width:literal),*) => {$(
        impl HostValue for [$ty; $width] {
            const TYPE: Type = Type::new(<$ty as HostValue>::TYPE.scalar, $width);

            fn to_constant(self) -> Constant {
                let bits = std::array::from_fn(|k| self.get(k).map_or(0, |value| value.to_constant().bits[0]));
                Constant { ty: <Self as HostValue>::TYPE, bits }
            }
        }
    )*};
}
vector_values!(f32, f16, f64, i32, u32, i16, u16, i8, u8, bool);

/// An argument's value. Users cannot name it, which seals [`Arg`].
pub struct Passed(pub(crate) Argument);

/// An array, a reference to one, or a [`Uniform`].
pub trait Arg {
    #[doc(hidden)]
    fn pass(self) -> Passed;
}

impl<T: Uniform> Arg for T {
    fn pass(self) -> Passed {
        Passed(Argument::Value(self.to_constant()))
    }
}

impl<T: Element> Arg for &GpuArray<T> {
    fn pass(self) -> Passed {
        Passed(Argument::Array(self.untyped()))
    }
}

impl<T: Element> Arg for GpuArray<T> {
    fn pass(self) -> Passed {
        (&self).pass()
    }
}
