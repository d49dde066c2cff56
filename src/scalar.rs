//! The types that kernels compute with, and the primitive operations on them.

use std::fmt;

/// The type of one 32-bit value in a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

impl Scalar {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

/// A scalar, or a vector of two to four of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub width: usize,
}

impl Type {
    pub const BOOL: Self = Self::new(Scalar::Bool, 1);
    pub const INT: Self = Self::new(Scalar::Int, 1);
    pub const FLOAT: Self = Self::new(Scalar::Float, 1);

    const NAMES: [(Scalar, [&'static str; 4]); 4] = [
        (Scalar::Bool, ["bool", "bvec2", "bvec3", "bvec4"]),
        (Scalar::Int, ["int", "ivec2", "ivec3", "ivec4"]),
        (Scalar::Uint, ["uint", "uvec2", "uvec3", "uvec4"]),
        (Scalar::Float, ["float", "vec2", "vec3", "vec4"]),
    ];

    pub const fn new(scalar: Scalar, width: usize) -> Self {
        Self { scalar, width }
    }

    /// The type that GLSL calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find_map(|(scalar, names)| {
            Some(Self::new(*scalar, names.iter().position(|known| *known == name)? + 1))
        })
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.scalar as usize].1[self.width - 1]
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A scalar or vector known on the host, as the bits of each component.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constant {
    pub ty: Type,
    pub bits: [u32; 4],
}

impl Constant {
    pub fn splat(ty: Type, bits: u32) -> Self {
        Self { ty, bits: [bits; 4] }
    }

    pub fn components(&self) -> &[u32] {
        &self.bits[..self.ty.width]
    }
}

/// An operation on scalars that every tier can print. All else is built from these.
///
/// Operands share one type unless noted. Integer arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Neg,
    /// Logical on `bool`, bitwise on integers, as are `And`, `Or` and `Xor`.
    Not,
    Abs,
    Floor,
    RoundEven,
    /// The driver's own function, undefined where GLSL says so, as are the next three.
    Sqrt,
    InverseSqrt,
    Exp2,
    Log2,
    IsNan,
    /// The float itself, hidden from the driver's algebra.
    Opaque,
    /// A float's bits as a `uint`.
    FloatBits,
    /// The float whose bits a `uint` holds.
    FromBits,
    /// A numeric conversion. From a float it truncates, and is undefined out of range.
    Convert(Scalar),
    /// `(x, lo, hi)`: the `int` equal to float `x`, which is whole and between the `int` bounds.
    Whole,
    /// The integer itself, with a narrower known range.
    Assume,
    Add,
    Sub,
    Mul,
    /// On integers in a graph, only a non-negative value by a positive one; likewise `Rem`.
    Div,
    Rem,
    /// On floats, either operand may win against NaN; likewise `Max`.
    Min,
    Max,
    And,
    Or,
    Xor,
    /// The count is an `int`, in a graph from 0 to 31; likewise `Shr`.
    Shl,
    Shr,
    Less,
    LessEqual,
    Equal,
    /// `(condition, if_true, if_false)`.
    Select,
    /// `(low, high)`: the `uint` made of two 16-bit `int`s.
    Halves,
    /// `(outer, size, inner)`: the index `outer * size + inner`, where `0 <= inner < size`.
    Join,
}

impl Op {
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Neg | Not | Abs | Floor | RoundEven | Sqrt | InverseSqrt | Exp2 | Log2 | IsNan | Opaque
            | FloatBits | FromBits | Convert(_) | Assume => 1,
            Whole | Select | Join => 3,
            _ => 2,
        }
    }

    /// The type of the result, given the type of each operand.
    pub fn result(self, operand: impl Fn(usize) -> Scalar) -> Scalar {
        match self {
            Self::IsNan | Self::Less | Self::LessEqual | Self::Equal => Scalar::Bool,
            Self::FloatBits | Self::Halves => Scalar::Uint,
            Self::FromBits => Scalar::Float,
            Self::Whole => Scalar::Int,
            Self::Convert(to) => to,
            Self::Select => operand(1),
            _ => operand(0),
        }
    }
}
