//! The value of an operation on constants.

use super::Range;
use crate::scalar::{Op, Scalar};

/// The bits of `op` applied to constants, the first of which has type `ty`.
pub(super) fn evaluate(op: Op, ty: Scalar, bits: [u32; 3]) -> Option<u32> {
    if ty == Scalar::Float { on_floats(op, bits.map(f32::from_bits)) } else { on_integers(op, ty, bits) }
}

fn on_floats(op: Op, [a, b, _]: [f32; 3]) -> Option<u32> {
    let result = match op {
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Floor => a.floor(),
        Op::RoundEven => a.round_ties_even(),
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => a.sqrt().recip(),
        Op::Exp2 => a.exp2(),
        Op::Log2 => a.log2(),
        Op::Opaque | Op::FloatBits => a,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Convert(Scalar::Int) | Op::Whole => return Some(a as i32 as u32),
        Op::Convert(Scalar::Uint) => return Some(a as u32),
        Op::IsNan => return Some(a.is_nan().into()),
        Op::Less => return Some((a < b).into()),
        Op::LessEqual => return Some((a <= b).into()),
        Op::Equal => return Some((a == b).into()),
        _ => return None,
    };
    Some(result.to_bits())
}

fn on_integers(op: Op, ty: Scalar, bits: [u32; 3]) -> Option<u32> {
    let [a, b, c] = bits.map(|bits| Range::of_constant(ty, bits).lo);
    let result = match op {
        Op::Convert(Scalar::Float) => return Some((a as f32).to_bits()),
        Op::Convert(Scalar::Bool) => (a != 0).into(),
        Op::Convert(_) | Op::Assume | Op::FromBits => a,
        Op::Neg => -a,
        Op::Not if ty == Scalar::Bool => 1 - a,
        Op::Not => !a,
        Op::Abs => a.abs(),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.wrapping_mul(b),
        Op::Div => a.checked_div(b).unwrap_or(0),
        Op::Rem => a.checked_rem(b).unwrap_or(0),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << (b & 31),
        Op::Shr => a >> (b & 31),
        Op::Less => (a < b).into(),
        Op::LessEqual => (a <= b).into(),
        Op::Equal => (a == b).into(),
        Op::Halves => a + (b << 16),
        Op::Join => a * b + c,
        _ => return None,
    };
    Some(result as u32)
}
