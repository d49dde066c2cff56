//! Bounds on the integers in a graph.

use crate::scalar::{Op, Scalar};

/// The least and greatest value of an integer or `bool`. It means nothing for a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub lo: i64,
    pub hi: i64,
}

impl Range {
    /// The integers that a float holds exactly.
    pub const OF_FLOAT: Self = Self::new(-(1 << 24), 1 << 24);

    pub const fn new(lo: i64, hi: i64) -> Self {
        Self { lo, hi }
    }

    pub fn full(ty: Scalar) -> Self {
        match ty {
            Scalar::Bool => Self::new(0, 1),
            Scalar::Int => Self::new(i32::MIN.into(), i32::MAX.into()),
            Scalar::Uint | Scalar::Float => Self::new(0, u32::MAX.into()),
        }
    }

    pub fn of_constant(ty: Scalar, bits: u32) -> Self {
        let value = if ty == Scalar::Int { i64::from(bits as i32) } else { i64::from(bits) };
        Self::new(value, value)
    }

    pub fn within(self, outer: Self) -> bool {
        outer.lo <= self.lo && self.hi <= outer.hi
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    /// The common part, or `self` if there is none: such a value is never used.
    pub fn narrowed(self, other: Self) -> Self {
        let common = Self::new(self.lo.max(other.lo), self.hi.min(other.hi));
        if common.lo <= common.hi { common } else { self }
    }

    /// For a range of two values or more.
    pub fn halves(self) -> [Self; 2] {
        let middle = (self.lo + self.hi) >> 1;
        [Self::new(self.lo, middle), Self::new(middle + 1, self.hi)]
    }

    pub fn magnitude(self) -> i64 {
        self.lo.abs().max(self.hi.abs())
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.lo.saturating_add(other.lo), self.hi.saturating_add(other.hi))
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, i64::saturating_mul)
    }

    /// The range of a function that is monotonic in each operand.
    fn corners(self, other: Self, f: impl Fn(i64, i64) -> i64) -> Self {
        [(self.lo, other.lo), (self.lo, other.hi), (self.hi, other.lo), (self.hi, other.hi)]
            .map(|(a, b)| Self::new(f(a, b), f(a, b)))
            .into_iter()
            .reduce(Self::union)
            .unwrap_or(self)
    }

    /// The range of `op` before any wrapping, for operands of type `from`.
    pub fn unwrapped(op: Op, from: Scalar, [a, b, c]: [Self; 3]) -> Option<Self> {
        let truth = |always: bool, never: bool| Self::new(always.into(), (!never).into());
        let all_bits = |hi: i64| (hi as u64 + 1).next_power_of_two() as i64 - 1;
        Some(match op {
            Op::Select => b.union(c),
            Op::Whole => Self::new(b.lo, c.hi),
            _ if from == Scalar::Float => return None,
            Op::Neg => Self::new(-a.hi, -a.lo),
            Op::Not if from == Scalar::Int => Self::new(!a.hi, !a.lo),
            Op::Abs => Self::new(a.lo.max(-a.hi).max(0), a.magnitude()),
            Op::Convert(_) | Op::Assume => a,
            Op::Add => a.plus(b),
            Op::Sub => a.plus(Self::new(-b.hi, -b.lo)),
            Op::Mul => a.times(b),
            Op::Join => a.times(b).plus(c),
            Op::Halves => b.times(Self::new(1 << 16, 1 << 16)).plus(a),
            Op::Div => Self::new(a.lo.max(0) / b.hi.max(1), a.hi.max(0) / b.lo.max(1)),
            Op::Rem => Self::new(0, a.hi.min(b.hi - 1).max(0)),
            Op::Min => a.corners(b, i64::min),
            Op::Max => a.corners(b, i64::max),
            Op::And => Self::new(0, [a, b].iter().filter(|r| r.lo >= 0).map(|r| r.hi).min()?),
            Op::Or | Op::Xor if a.lo >= 0 && b.lo >= 0 => Self::new(0, all_bits(a.hi.max(b.hi))),
            Op::Shl => a.corners(b, |value, count| value << count.clamp(0, 31)),
            Op::Shr => a.corners(b, |value, count| value >> count.clamp(0, 31)),
            Op::Less => truth(a.hi < b.lo, a.lo >= b.hi),
            Op::LessEqual => truth(a.hi <= b.lo, a.lo > b.hi),
            Op::Equal => truth(false, a.hi < b.lo || b.hi < a.lo),
            _ => return None,
        })
    }
}
