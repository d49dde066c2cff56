//! The Rust types that arrays can hold, and how each is stored and seen by a kernel.

use std::fmt;

use bytemuck::{NoUninit, Pod, Zeroable};
use half::f16;

use crate::scalar::{Constant, Scalar, Type};

/// A pixel of four bytes. Kernels read it as a `vec4` with each channel from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Rgba8(pub [u8; 4]);

/// The storage of one component of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Component {
    F32,
    F16,
    I32,
    U32,
    I16,
    U16,
    I8,
    U8,
    Bool,
    Unorm8,
}

impl Component {
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F16 | Self::I16 | Self::U16 => 2,
            Self::I8 | Self::U8 | Self::Bool | Self::Unorm8 => 1,
        }
    }

    /// The type that a kernel reads.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::F32 | Self::F16 | Self::Unorm8 => Scalar::Float,
            Self::U32 => Scalar::Uint,
            Self::Bool => Scalar::Bool,
            Self::I32 | Self::I16 | Self::U16 | Self::I8 | Self::U8 => Scalar::Int,
        }
    }

    /// The type of the stored form: a float's bits, a channel's byte, or else the value itself.
    pub fn stored(self) -> Scalar {
        match self {
            Self::F32 => Scalar::Uint,
            Self::F16 | Self::Unorm8 => Scalar::Int,
            other => other.scalar(),
        }
    }

    /// The least and greatest stored form of an 8- or 16-bit number.
    pub fn narrow_range(self) -> Option<(i32, i32)> {
        match self {
            Self::I16 => Some((i16::MIN.into(), i16::MAX.into())),
            Self::U16 | Self::F16 => Some((0, u16::MAX.into())),
            Self::I8 => Some((i8::MIN.into(), i8::MAX.into())),
            Self::U8 | Self::Unorm8 => Some((0, u8::MAX.into())),
            Self::F32 | Self::I32 | Self::U32 | Self::Bool => None,
        }
    }
}

/// An element type as a run-time value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementType {
    pub component: Component,
    /// Components in an element: 1, 2 or 4.
    pub width: usize,
}

impl ElementType {
    pub const fn new(component: Component, width: usize) -> Self {
        Self { component, width }
    }

    /// The element that holds every value of `ty` unchanged.
    pub fn holding(ty: Type) -> Self {
        let component = match ty.scalar {
            Scalar::Bool => Component::Bool,
            Scalar::Int => Component::I32,
            Scalar::Uint => Component::U32,
            Scalar::Float => Component::F32,
        };
        Self::new(component, ty.width)
    }

    /// The integer element with the same stored form. Copying as this type changes no bit.
    pub fn raw(self) -> Self {
        let component = match self.component {
            Component::F32 => Component::U32,
            Component::F16 => Component::U16,
            Component::Unorm8 => Component::U8,
            other => other,
        };
        Self { component, ..self }
    }

    pub fn bytes(self) -> usize {
        self.component.bytes() * self.width
    }

    /// The type that a kernel reads.
    pub const fn value(self) -> Type {
        Type::new(self.component.scalar(), self.width)
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{:?}", self.component).to_lowercase();
        match (self.component, self.width) {
            (Component::Unorm8, _) => f.write_str("Rgba8"),
            (_, 1) => f.write_str(&name),
            (_, width) => write!(f, "[{name}; {width}]"),
        }
    }
}

/// The crate's side of [`Element`]. Users cannot name it, which seals the public traits.
pub trait Stored: NoUninit {
    const TYPE: ElementType;
    /// A type of the same size in which every bit pattern is valid.
    type Bits: Pod;

    fn from_bits(bits: Self::Bits) -> Self;
    /// The slice as bytes to be overwritten, unless some patterns are invalid.
    fn writable_bytes(slice: &mut [Self]) -> Option<&mut [u8]>;
    /// The bytes as elements, if they are aligned and valid.
    fn view(bytes: &[u8]) -> Option<&[Self]>;
    /// The value as a kernel reads it.
    fn constant(self) -> Constant;
}

/// A type that a [`GpuArray`](crate::GpuArray) can hold.
///
/// These are `f32`, [`f16`](struct@f16), `i32`, `u32`, `i16`, `u16`, `i8`, `u8`, `bool`,
/// `[f32; 2]`, `[f32; 4]` and [`Rgba8`]. Each is stored at its own width.
pub trait Element: Stored + Default + PartialEq + fmt::Debug + Send + Sync {
    /// What [`reduce_sum`](crate::Context::reduce_sum) gives: `f32` for floats, `i64` for signed
    /// integers, `u64` for unsigned ones and `bool`, and `[f32; N]` for vectors.
    type Sum: Total<Mean = Self::Mean>;
    /// What [`reduce_mean`](crate::Context::reduce_mean) gives: `f32`, or `[f32; N]` for vectors.
    type Mean: Element;
    /// What [`reduce_min`](crate::Context::reduce_min) and its twin give: the element itself,
    /// or `[f32; 4]` for [`Rgba8`].
    type Extreme: Element;
    /// The element of sums that stay on the GPU: `f32`, `i32`, `u32` or `[f32; N]`.
    type Wide: Element;
}

/// An element with one component, which therefore has an order.
pub trait Ordered: Element {}

/// An element that is one number: every type but `bool` and the vectors.
pub trait Number: Ordered {}

/// An element that can be scaled and added: every type but `bool`.
pub trait Linear: Element {}

impl<T: Number> Linear for T {}
impl Linear for [f32; 2] {}
impl Linear for [f32; 4] {}
impl Linear for Rgba8 {}

/// A sum on the host, made from the bytes of the sum on the GPU.
pub trait Total: Pod + PartialEq + fmt::Debug {
    type Mean;

    fn mean(self, count: usize) -> Self::Mean;
}

macro_rules! scalar_totals {
    ($($ty:ty),*) => {$(
        impl Total for $ty {
            type Mean = f32;

            fn mean(self, count: usize) -> f32 {
                (self as f64 / count as f64) as f32
            }
        }
    )*};
}
scalar_totals!(f32, i64, u64);

impl<const N: usize> Total for [f32; N]
where
    Self: Pod,
{
    type Mean = Self;

    fn mean(self, count: usize) -> Self {
        self.map(|sum| sum.mean(count))
    }
}

macro_rules! elements {
    ($($ty:ty: $component:ident x $width:literal, $sum:ty, $mean:ty, $extreme:ty, $wide:ty, $bits:expr;)*) => {$(
        impl Stored for $ty {
            const TYPE: ElementType = ElementType::new(Component::$component, $width);
            type Bits = Self;

            fn from_bits(bits: Self) -> Self {
                bits
            }

            fn writable_bytes(slice: &mut [Self]) -> Option<&mut [u8]> {
                Some(bytemuck::cast_slice_mut(slice))
            }
            fn view(bytes: &[u8]) -> Option<&[Self]> {
                bytemuck::try_cast_slice(bytes).ok()
            }

            fn constant(self) -> Constant {
                let components: fn(Self) -> [u32; $width] = $bits;
                let mut bits = [0; 4];
                bits[..$width].copy_from_slice(&components(self));
                Constant { ty: Self::TYPE.value(), bits }
            }
        }

        impl Element for $ty {
            type Sum = $sum;
            type Mean = $mean;
            type Extreme = $extreme;
            type Wide = $wide;
        }
    )*};
}

elements! {
    f32: F32 x 1, f32, f32, f32, f32, |v| [v.to_bits()];
    f16: F16 x 1, f32, f32, f16, f32, |v| [v.to_f32().to_bits()];
    i32: I32 x 1, i64, f32, i32, i32, |v| [v as u32];
    u32: U32 x 1, u64, f32, u32, u32, |v| [v];
    i16: I16 x 1, i64, f32, i16, i32, |v| [v as u32];
    u16: U16 x 1, u64, f32, u16, u32, |v| [v.into()];
    i8: I8 x 1, i64, f32, i8, i32, |v| [v as u32];
    u8: U8 x 1, u64, f32, u8, u32, |v| [v.into()];
    [f32; 2]: F32 x 2, [f32; 2], [f32; 2], [f32; 2], [f32; 2], |v| v.map(f32::to_bits);
    [f32; 4]: F32 x 4, [f32; 4], [f32; 4], [f32; 4], [f32; 4], |v| v.map(f32::to_bits);
    Rgba8: Unorm8 x 4, [f32; 4], [f32; 4], [f32; 4], [f32; 4],
        |v| v.0.map(|byte| (f32::from(byte) * (1.0 / 255.0)).to_bits());
}

impl Stored for bool {
    const TYPE: ElementType = ElementType::new(Component::Bool, 1);
    type Bits = u8;

    fn from_bits(bits: u8) -> Self {
        bits != 0
    }

    fn writable_bytes(_: &mut [Self]) -> Option<&mut [u8]> {
        None
    }

    fn view(bytes: &[u8]) -> Option<&[Self]> {
        bytemuck::checked::try_cast_slice(bytes).ok()
    }

    fn constant(self) -> Constant {
        Constant::splat(Type::BOOL, self.into())
    }
}

impl Element for bool {
    type Sum = u64;
    type Mean = f32;
    type Extreme = bool;
    type Wide = u32;
}

impl Ordered for bool {}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Ordered for $ty {}
        impl Number for $ty {}
    )*};
}
numbers!(f32, f16, i32, u32, i16, u16, i8, u8);
