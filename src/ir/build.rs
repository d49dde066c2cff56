//! Adding operations to a graph, simplified as they arrive.
//!
//! No rule here changes a float result: only integers, conditions and bit casts are rewritten.

use super::eval::evaluate;
use super::{Graph, Kind, Node, Range, Val};
use crate::scalar::{Op, Scalar};

impl Graph {
    /// Applies `op` as the kernel language defines it, for any operand values.
    pub fn apply(&mut self, op: Op, operands: &[Val]) -> Val {
        match (op, operands) {
            (Op::Div | Op::Rem, &[a, b]) if self.ty(a).is_integer() => self.divide(op, a, b),
            (Op::Shl | Op::Shr, &[value, count]) => {
                let count = self.with_int(Op::And, count, 31);
                self.primitive(op, &[value, count])
            }
            _ => self.primitive(op, operands),
        }
    }

    /// Applies `op` to `a` and a constant of the type that `op` expects.
    #[inline(never)]
    pub fn with_int(&mut self, op: Op, a: Val, b: i64) -> Val {
        let ty = if matches!(op, Op::Shl | Op::Shr) { Scalar::Int } else { self.ty(a) };
        let b = self.constant(ty, b as u32);
        self.apply(op, &[a, b])
    }

    pub fn convert(&mut self, val: Val, to: Scalar) -> Val {
        self.primitive(Op::Convert(to), &[val])
    }

    pub fn not(&mut self, val: Val) -> Val {
        self.primitive(Op::Not, &[val])
    }

    pub fn and(&mut self, a: Val, b: Val) -> Val {
        self.primitive(Op::And, &[a, b])
    }

    pub fn or(&mut self, a: Val, b: Val) -> Val {
        self.primitive(Op::Or, &[a, b])
    }

    pub fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        self.primitive(Op::Select, &[condition, if_true, if_false])
    }

    /// `options[index]`, or the nearest option if `index` is out of range.
    pub fn choose(&mut self, index: Val, options: &[Val]) -> Val {
        self.choose_from(index, options, 0)
    }

    fn choose_from(&mut self, index: Val, options: &[Val], first: usize) -> Val {
        if let [only] = options {
            return *only;
        }
        let half = options.len() / 2;
        let is_low = self.with_int(Op::Less, index, (first + half) as i64);
        let low = self.choose_from(index, &options[..half], first);
        let high = self.choose_from(index, &options[half..], first + half);
        self.select(is_low, low, high)
    }

    /// `val`, which the caller knows to lie in `range` wherever the result matters.
    pub fn assume(&mut self, val: Val, range: Range) -> Val {
        if self.range(val).within(range) { val } else { self.bounded(Op::Assume, &[val], range) }
    }

    pub(super) fn primitive(&mut self, op: Op, operands: &[Val]) -> Val {
        self.bounded(op, operands, Range::new(i64::MIN, i64::MAX))
    }

    /// Applies `op`, whose result the caller knows to lie in `bound` wherever it matters.
    pub(super) fn bounded(&mut self, op: Op, operands: &[Val], bound: Range) -> Val {
        let mut operands = [0, 1, 2].map(|k| *operands.get(k).unwrap_or(&operands[0]));
        let commutes = matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Equal);
        if commutes && self.bits(operands[0]).is_some() {
            operands = [operands[1], operands[0], operands[1]];
        }
        let from = self.ty(operands[0]);
        let ty = op.result(|k| self.ty(operands[k]));
        if let [Some(a), Some(b), Some(c)] = operands.map(|val| self.bits(val))
            && let Some(bits) = evaluate(op, from, [a, b, c])
        {
            return self.constant(ty, bits);
        }
        if let Some(simpler) = self.simplify(op, operands) {
            return simpler;
        }
        let full = Range::full(ty);
        let range = Range::unwrapped(op, from, operands.map(|val| self.range(val)))
            .filter(|_| ty != Scalar::Float)
            .map(|range| range.narrowed(bound))
            .filter(|range| range.within(full))
            .unwrap_or(full);
        if range.lo == range.hi {
            return self.constant(ty, range.lo as u32);
        }
        self.intern_apply(op, operands, range)
    }

    fn intern_apply(&mut self, op: Op, operands: [Val; 3], range: Range) -> Val {
        let (ty, scope) = (op.result(|k| self.ty(operands[k])), self.scope_of(&operands));
        self.intern(Node { kind: Kind::Apply(op, operands), ty, range, scope })
    }

    fn simplify(&mut self, op: Op, operands: [Val; 3]) -> Option<Val> {
        let a = operands[0];
        match op {
            Op::Select => self.simplify_select(operands),
            Op::Convert(to) => self.simplify_convert(a, to),
            Op::FloatBits => Some(self.applies(a, Op::FromBits)?[0]),
            // A float that a fused step would have stored: the driver must not see through it.
            Op::FromBits => {
                let [float, ..] = self.applies(a, Op::FloatBits)?;
                Some(self.primitive(Op::Opaque, &[float]))
            }
            Op::Opaque => self.applies(a, Op::Opaque).map(|_| a),
            Op::Not => Some(self.applies(a, Op::Not)?[0]),
            _ if self.ty(a) == Scalar::Float => None,
            _ if self.ty(a) == Scalar::Bool => self.simplify_logic(op, a, operands[1]),
            _ => self.simplify_integer(op, a, operands[1]),
        }
    }

    fn simplify_select(&mut self, [condition, yes, no]: [Val; 3]) -> Option<Val> {
        if let Some(truth) = self.value(condition) {
            return Some(if truth == 1 { yes } else { no });
        }
        if yes == no {
            return Some(yes);
        }
        if let Some([inverse, ..]) = self.applies(condition, Op::Not) {
            return Some(self.select(inverse, no, yes));
        }
        let decided = |val: Val, side: usize| {
            self.applies(val, Op::Select).filter(|inner| inner[0] == condition).map(|inner| inner[side])
        };
        if let (inner_yes @ Some(_), inner_no) | (inner_yes, inner_no @ Some(_)) =
            (decided(yes, 1), decided(no, 2))
        {
            return Some(self.select(condition, inner_yes.unwrap_or(yes), inner_no.unwrap_or(no)));
        }
        if self.ty(yes) == Scalar::Bool {
            let inverse = self.not(condition);
            let (yes, no) = (self.and(condition, yes), self.and(inverse, no));
            return Some(self.or(yes, no));
        }
        // Drivers rewrite `a < b ? a : b` as their own `min`, which mishandles NaN.
        let compared = self.applies(condition, Op::Less).or(self.applies(condition, Op::LessEqual));
        if self.ty(yes) == Scalar::Float
            && compared.is_some_and(|[a, b, _]| [a, b] == [yes, no] || [b, a] == [yes, no])
        {
            let hide = |graph: &mut Self, val: Val| {
                graph.intern_apply(Op::Opaque, [val; 3], Range::full(Scalar::Float))
            };
            let arms = if self.bits(yes).is_some() { [yes, hide(self, no)] } else { [hide(self, yes), no] };
            return Some(self.select(condition, arms[0], arms[1]));
        }
        // Choosing between stored floats before decoding keeps their bits and decodes once.
        let ([yes, ..], [no, ..]) = (self.applies(yes, Op::FromBits)?, self.applies(no, Op::FromBits)?);
        let bits = self.select(condition, yes, no);
        Some(self.primitive(Op::FromBits, &[bits]))
    }

    fn simplify_convert(&mut self, val: Val, to: Scalar) -> Option<Val> {
        let from = self.ty(val);
        if from == to {
            return Some(val);
        }
        if from == Scalar::Bool {
            let one = self.constant(to, if to == Scalar::Float { 1f32.to_bits() } else { 1 });
            let zero = self.constant(to, 0);
            return Some(self.select(val, one, zero));
        }
        if to == Scalar::Bool {
            let is_zero = self.with_int(Op::Equal, val, 0);
            return Some(self.not(is_zero));
        }
        let [original, ..] = self.applies(val, Op::Convert(from))?;
        (from.is_integer() && to.is_integer() && self.ty(original) == to).then_some(original)
    }

    fn simplify_logic(&mut self, op: Op, a: Val, b: Val) -> Option<Val> {
        let negates = |x: Val, y: Val| self.applies(x, Op::Not).is_some_and(|[inner, ..]| inner == y);
        let opposite = negates(a, b) || negates(b, a);
        match (op, self.value(b)) {
            (Op::And, Some(1)) | (Op::Or | Op::Xor, Some(0)) => Some(a),
            (Op::And, Some(0)) | (Op::Or, Some(1)) => Some(b),
            (Op::And | Op::Or, _) if a == b => Some(a),
            (Op::And | Op::Or, _) if opposite => Some(self.bool(op == Op::Or)),
            _ => None,
        }
    }

    fn simplify_integer(&mut self, op: Op, a: Val, b: Val) -> Option<Val> {
        let (range_a, range_b) = (self.range(a), self.range(b));
        let is_low_mask = |mask: i64| mask >= 0 && mask & (mask + 1) == 0;
        match (op, self.value(b)) {
            (Op::Abs, _) if range_a.lo >= 0 => Some(a),
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, Some(0)) => Some(a),
            (Op::Mul | Op::Div, Some(1)) => Some(a),
            (Op::And, Some(mask)) if is_low_mask(mask) && range_a.within(Range::new(0, mask)) => Some(a),
            (Op::Rem, _) if range_a.lo >= 0 && range_a.hi < range_b.lo => Some(a),
            (Op::Div, Some(by)) if by > 0 && is_low_mask(by - 1) => {
                Some(self.with_int(Op::Shr, a, by.ilog2().into()))
            }
            (Op::Rem, Some(by)) if is_low_mask(by - 1) => Some(self.with_int(Op::And, a, by - 1)),
            (Op::Min, _) if range_a.hi <= range_b.lo => Some(a),
            (Op::Min, _) if range_b.hi <= range_a.lo => Some(b),
            (Op::Max, _) if range_a.lo >= range_b.hi => Some(a),
            (Op::Max, _) if range_b.lo >= range_a.hi => Some(b),
            _ => None,
        }
    }

    /// Rust's `/` or `%`, with 0 for a zero divisor. GLSL defines neither for a negative operand.
    fn divide(&mut self, op: Op, a: Val, b: Val) -> Val {
        let ty = self.ty(a);
        if self.range(a).lo >= 0 && self.range(b).lo >= 1 {
            return match self.exact_split(a, b) {
                Some((quotient, _)) if op == Op::Div => quotient,
                Some((_, remainder)) => remainder,
                None => self.primitive(op, &[a, b]),
            };
        }
        let [top, bottom] = [a, b].map(|val| {
            let magnitude = self.primitive(Op::Abs, &[val]);
            self.convert(magnitude, Scalar::Uint)
        });
        let bottom = self.with_int(Op::Max, bottom, 1);
        let magnitude = self.primitive(op, &[top, bottom]);
        let magnitude = self.convert(magnitude, ty);
        let mut is_negative = self.with_int(Op::Less, a, 0);
        if op == Op::Div {
            let flips = self.with_int(Op::Less, b, 0);
            is_negative = self.primitive(Op::Xor, &[is_negative, flips]);
        }
        let negated = self.primitive(Op::Neg, &[magnitude]);
        let signed = self.select(is_negative, negated, magnitude);
        let (by_zero, zero) = (self.with_int(Op::Equal, b, 0), self.constant(ty, 0));
        self.select(by_zero, zero, signed)
    }
}
