//! Between coordinates and flat indices.

use super::Lowering;
use super::trace::call_library;
use crate::ir::{Graph, Range, Val};
use crate::pass::{BorderRule, Dims, SizeId};
use crate::scalar::{Op, Scalar};

impl Lowering<'_> {
    pub fn size(&self, id: SizeId) -> Val {
        self.sizes[usize::from(id)]
    }

    /// The coordinates of a flat index.
    pub fn unravel(&mut self, g: &mut Graph, index: Val, dims: &Dims) -> Vec<Val> {
        let Some((axis, line)) = dims.line else {
            return self.digits(g, index, dims.axes());
        };
        let (outer, inner) = g.split(index, self.size(line));
        let (leading, trailing) = dims.axes().split_at(axis.into());
        [self.digits(g, outer, leading), self.digits(g, inner, trailing)].concat()
    }

    fn digits(&mut self, g: &mut Graph, mut rest: Val, sizes: &[SizeId]) -> Vec<Val> {
        let mut digits = vec![rest; sizes.len()];
        for (axis, &size) in sizes.iter().enumerate().rev() {
            let (size, is_leading) =
                (self.size(size), sizes[..axis].iter().all(|&size| g.value(self.size(size)) == Some(1)));
            (rest, digits[axis]) =
                if is_leading && g.value(size) != Some(1) { (g.int(0), rest) } else { g.split(rest, size) };
            self.inside.insert((digits[axis], size));
        }
        digits
    }

    /// The flat index of some coordinates.
    pub fn ravel(&self, g: &mut Graph, place: &[Val], dims: &Dims) -> Val {
        let len = self.size(dims.len);
        let Some((axis, line)) = dims.line else {
            return self.number(g, place, dims.axes(), len);
        };
        let (axis, line) = (usize::from(axis), self.size(line));
        let outer = self.number(g, &place[..axis], &dims.axes()[..axis], len);
        let inner = self.number(g, &place[axis..], &dims.axes()[axis..], line);
        g.join(outer, line, inner, len)
    }

    fn number(&self, g: &mut Graph, digits: &[Val], sizes: &[SizeId], len: Val) -> Val {
        let mut number = digits.first().copied().unwrap_or_else(|| g.int(0));
        for axis in 1..digits.len() {
            // The last join is kept even after a zero, since a fetch can take it apart for free.
            number = match g.value(number) == Some(0) && axis + 1 < digits.len() {
                true => digits[axis],
                false => g.join(number, self.size(sizes[axis]), digits[axis], len),
            };
        }
        number
    }

    /// The coordinate that `at + offset` reads under `rule`, and whether the fill replaces it.
    pub fn resolve(&self, g: &mut Graph, rule: BorderRule, at: Val, offset: Val, size: SizeId) -> (Val, Val) {
        let (size, never) = (self.size(size), g.bool(false));
        let is_inside =
            g.value(offset) == Some(0) || (g.value(at) == Some(0) && self.inside.contains(&(offset, size)));
        let (border, from_unsigned) = match rule {
            BorderRule::Wrap if !is_inside => ("_border_wrap", "_unsigned_offset_repeating"),
            BorderRule::Reflect if !is_inside => ("_border_reflect", "_unsigned_offset_repeating"),
            BorderRule::Mirror if !is_inside => ("_border_mirror", "_unsigned_offset_mirrored"),
            BorderRule::Clamp | BorderRule::Fill if !is_inside => ("_border_clamp", "_unsigned_offset"),
            _ => {
                let offset = g.convert(offset, Scalar::Int);
                return (g.apply(Op::Add, &[at, offset]), never);
            }
        };
        let offset = match g.ty(offset) {
            Scalar::Uint => call_library(g, from_unsigned, &[offset, size]),
            _ => offset,
        };
        let coordinate = call_library(g, border, &[at, offset, size]);
        let coordinate = g.assume(coordinate, Range::new(0, g.range(size).hi - 1));
        match rule {
            BorderRule::Fill => (coordinate, call_library(g, "_border_misses", &[at, offset, size])),
            _ => (coordinate, never),
        }
    }
}
