//! Index arithmetic that avoids divisions and lets the lanes of a texel share their fetches.
//!
//! An element's position is always its flat index. Two things make that cheap. An index joined
//! from coordinates splits back into them with no division. And an index is understood as a sum,
//! so `4 * x + 1` is known to be lane 1 of texel `x`.

use super::{Graph, Range, Val};
use crate::layout::MAX_LANES;
use crate::scalar::{Op, Scalar};

const LANES: i64 = MAX_LANES as i64;

/// How far below a value sums are followed. Index expressions are shallow; users' data is not.
const MAX_DEPTH: usize = 8;

/// What the shader's text may rely on about a size whose value is a uniform.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SizeFacts {
    /// The size modulo the number of lanes.
    pub remainder: Option<i64>,
    /// The base-2 logarithm, for a power of two.
    pub log2: Option<Val>,
}

/// `constant` plus each value times its coefficient.
#[derive(Clone, Debug, Default, PartialEq)]
struct Sum {
    terms: Vec<(Val, i64)>,
    constant: i64,
}

impl Sum {
    fn add(&mut self, val: Val, coefficient: i64) {
        match self.terms.binary_search_by_key(&val, |term| term.0) {
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(coefficient),
            Err(at) => self.terms.insert(at, (val, coefficient)),
        }
        self.terms.retain(|term| term.1 != 0);
    }

    /// The quotient, rounded down, and remainder, if the remainder is a constant.
    fn divided(&self, by: i64) -> Option<(Self, i64)> {
        let terms = (self.terms.iter())
            .map(|&(val, coefficient)| (coefficient % by == 0).then_some((val, coefficient / by)))
            .collect::<Option<_>>()?;
        Some((Self { terms, constant: self.constant.div_euclid(by) }, self.constant.rem_euclid(by)))
    }
}

impl Graph {
    pub fn declare_size(&mut self, size: Val, facts: SizeFacts) {
        self.sizes.insert(size, facts);
    }

    /// The index `outer * size + inner`, for `0 <= inner < size`, in an array of `len` elements.
    pub fn join(&mut self, outer: Val, size: Val, inner: Val, len: Val) -> Val {
        if self.value(size) == Some(1) {
            return outer;
        }
        let bound = Range::new(0, self.range(len).hi.max(2) - 1);
        match self.rejoin(outer, size, inner) {
            Some(index) => self.assume(index, bound),
            None => self.bounded(Op::Join, &[outer, size, inner], bound),
        }
    }

    /// Undoes a division: `(a / size + d) * size + (a % size + e)` is `a + d * size + e`.
    fn rejoin(&mut self, outer: Val, size: Val, inner: Val) -> Option<Val> {
        let (outer, inner) = (self.sum(outer), self.sum(inner));
        let [(remainder, 1)] = inner.terms[..] else { return None };
        let whole = match self.applies(remainder, Op::Rem) {
            Some([whole, by, _]) if by == size => whole,
            _ => {
                let [whole, mask, _] = self.applies(remainder, Op::And)?;
                (self.value(mask)? + 1 == self.value(size)?).then_some(whole)?
            }
        };
        let quotient = self.primitive(Op::Div, &[whole, size]);
        let mut rest = outer.terms.contains(&(quotient, 1)).then_some(outer)?;
        rest.add(quotient, -1);
        let rest = self.total(&rest);
        let step = self.primitive(Op::Mul, &[rest, size]);
        let index = self.primitive(Op::Add, &[whole, step]);
        Some(self.with_int(Op::Add, index, inner.constant))
    }

    /// The quotient and remainder of an index that is in its array wherever the result matters.
    pub fn split(&mut self, index: Val, size: Val) -> (Val, Val) {
        self.split_cheaply(index, size, true).unwrap_or_else(|| self.split_slowly(index, size))
    }

    /// A cheap quotient and remainder of any non-negative `index` by a positive `size`.
    pub(super) fn exact_split(&mut self, index: Val, size: Val) -> Option<(Val, Val)> {
        if self.ty(index) != Scalar::Int {
            return None;
        }
        self.split_cheaply(index, size, false)
            .or_else(|| self.sizes.contains_key(&size).then(|| self.split_slowly(index, size)))
    }

    fn split_cheaply(&mut self, index: Val, size: Val, is_address: bool) -> Option<(Val, Val)> {
        if self.value(size) == Some(1) {
            return Some((index, self.int(0)));
        }
        if let Some([outer, joined, inner]) = self.applies(index, Op::Join)
            && joined == size
        {
            return Some((outer, inner));
        }
        if let Some(by) = self.value(size) {
            let (quotient, remainder) = self.divide_sum(index, by, is_address)?;
            return Some((quotient, self.int(remainder)));
        }
        // Whole texels divide by a whole number of texels, and the lanes share the division.
        self.sizes.get(&size).filter(|facts| facts.remainder == Some(0))?;
        let (lanes, (texel, lane)) = [LANES, 2]
            .into_iter()
            .find_map(|lanes| Some((lanes, self.divide_sum(index, lanes, is_address)?)))?;
        let texels = self.whole_parts(size, lanes);
        let (outer, inner) = self.split_slowly(texel, texels);
        let inner = self.with_int(Op::Mul, inner, lanes);
        Some((outer, self.with_int(Op::Add, inner, lane)))
    }

    /// The quotient and remainder by a constant, if the remainder is a constant too.
    fn divide_sum(&mut self, index: Val, by: i64, is_address: bool) -> Option<(Val, i64)> {
        let sum = self.sum(index);
        let (quotient, remainder) = sum.divided(by)?;
        // Sums hold modulo 2^32. One that may wrap keeps only its low bits, and is divided whole.
        let quotient = if is_address || self.span(&sum).within(Range::full(Scalar::Int)) {
            self.total(&quotient)
        } else if (by as u64).is_power_of_two() {
            let multiple = self.total(&Sum { constant: sum.constant - remainder, ..sum });
            self.with_int(Op::Shr, multiple, by.ilog2().into())
        } else {
            return None;
        };
        Some((self.assume(quotient, Range::new(0, self.range(index).hi.max(0) / by)), remainder))
    }

    fn split_slowly(&mut self, index: Val, size: Val) -> (Val, Val) {
        match self.sizes.get(&size).and_then(|facts| facts.log2) {
            Some(log2) => {
                let mask = self.with_int(Op::Sub, size, 1);
                (self.primitive(Op::Shr, &[index, log2]), self.primitive(Op::And, &[index, mask]))
            }
            None => (self.primitive(Op::Div, &[index, size]), self.primitive(Op::Rem, &[index, size])),
        }
    }

    /// `size / lanes`, for a declared size and a power of two up to [`LANES`].
    fn whole_parts(&mut self, size: Val, lanes: i64) -> Val {
        let texels = self.with_int(Op::Shr, size, lanes.ilog2().into());
        if let Some(log2) = self.sizes[&size].log2.filter(|_| self.sizes[&size].remainder == Some(0)) {
            let log2 = self.with_int(Op::Sub, log2, lanes.ilog2().into());
            self.sizes.insert(texels, SizeFacts { remainder: None, log2: Some(log2) });
        }
        texels
    }

    /// Whether `val` modulo `by` is a constant.
    pub fn has_fixed_remainder(&mut self, val: Val, by: usize) -> bool {
        self.sum(val).divided(by as i64).is_some()
    }

    /// `to - from`, if that is a constant.
    pub fn distance(&mut self, from: Val, to: Val) -> Option<i64> {
        let (from, to) = (self.sum(from), self.sum(to));
        (from.terms == to.terms).then(|| to.constant.wrapping_sub(from.constant))
    }

    fn sum(&mut self, val: Val) -> Sum {
        let mut sum = Sum::default();
        self.accumulate(&mut sum, val, 1, MAX_DEPTH);
        sum
    }

    fn accumulate(&mut self, sum: &mut Sum, val: Val, scale: i64, depth: usize) {
        if let Some(value) = self.value(val) {
            sum.constant = sum.constant.wrapping_add(value.wrapping_mul(scale));
            return;
        }
        if let Some(&SizeFacts { remainder: Some(remainder), .. }) = self.sizes.get(&val) {
            let texels = self.whole_parts(val, LANES);
            sum.add(texels, scale.wrapping_mul(LANES));
            sum.constant = sum.constant.wrapping_add(remainder.wrapping_mul(scale));
            return;
        }
        let (super::Kind::Apply(op, [a, b, c]), Some(depth)) = (self.node(val).kind, depth.checked_sub(1))
        else {
            return sum.add(val, scale);
        };
        match op {
            Op::Assume => self.accumulate(sum, a, scale, depth),
            Op::Add | Op::Sub => {
                self.accumulate(sum, a, scale, depth);
                self.accumulate(sum, b, if op == Op::Add { scale } else { scale.wrapping_neg() }, depth);
            }
            Op::Mul | Op::Join => {
                self.accumulate_product(sum, [a, b], scale, depth);
                if op == Op::Join {
                    self.accumulate(sum, c, scale, depth);
                }
            }
            _ => sum.add(val, scale),
        }
    }

    fn accumulate_product(&mut self, sum: &mut Sum, [a, b]: [Val; 2], scale: i64, depth: usize) {
        for (factor, other) in [(b, a), (a, b)] {
            if let Some(value) = self.value(factor) {
                return self.accumulate(sum, other, scale.wrapping_mul(value), depth);
            }
        }
        for (factor, other) in [(b, a), (a, b)] {
            if let Some(&SizeFacts { remainder: Some(remainder), .. }) = self.sizes.get(&factor) {
                let texels = self.whole_parts(factor, LANES);
                let product = self.primitive(Op::Mul, &[other, texels]);
                sum.add(product, scale.wrapping_mul(LANES));
                return self.accumulate(sum, other, scale.wrapping_mul(remainder), depth);
            }
        }
        let product = self.primitive(Op::Mul, &[a, b]);
        sum.add(product, scale);
    }

    /// Every value that the sum could have if nothing wrapped.
    fn span(&self, sum: &Sum) -> Range {
        sum.terms.iter().fold(Range::new(sum.constant, sum.constant), |span, &(val, coefficient)| {
            span.plus(self.range(val).times(Range::new(coefficient, coefficient)))
        })
    }

    /// The sum as a value. The constant comes last, so sums that differ only in it share the rest.
    fn total(&mut self, sum: &Sum) -> Val {
        let mut total = self.int(0);
        for &(val, coefficient) in &sum.terms {
            let term = self.with_int(Op::Mul, val, coefficient);
            total = self.primitive(Op::Add, &[total, term]);
        }
        self.with_int(Op::Add, total, sum.constant)
    }
}
