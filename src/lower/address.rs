//! From coordinates to flat indices to texels.

use super::lanes::Lanes;
use super::trace::call_library;
use super::{Lowering, texel, word};
use crate::ir::{Graph, Range, Val};
use crate::layout::MAX_LANES;
use crate::pass::{BorderRule, Dims, SizeId, Word};
use crate::scalar::{Op, Scalar};
use crate::tier::Tier;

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

    /// The stored form of each component of the elements at `index` of an input.
    pub fn fetch(&self, g: &mut Graph, input: usize, index: Lanes) -> Vec<Lanes> {
        let (packing, pitch) = (self.pass.inputs[input].packing, self.pass.inputs[input].pitch);
        let pitch_is_whole_texels = self.pass.sizes[usize::from(pitch)].remainder == 0;
        let pitch = self.size(pitch);
        let joined_rows: Option<Vec<[Val; 3]>> =
            index.iter().map(|&index| g.applies(index, Op::Join).filter(|parts| parts[1] == pitch)).collect();
        let element_at = |g: &mut Graph, index: Val| {
            let (row, column) = g.split(index, pitch);
            self.element(g, input, row, column)
        };
        let shared = match joined_rows {
            _ if packing.lanes() == 1 => None,
            Some(parts) if parts.iter().all(|part| part[0] == parts[0][0]) => {
                let columns = Lanes::from_fn(parts.len(), |lane| parts[lane][2]);
                window(g, columns, |g, column| self.element(g, input, parts[0][0], column))
            }
            None if pitch_is_whole_texels => window(g, index, element_at),
            _ => None,
        };
        Lanes::transpose(&shared.unwrap_or_else(|| index.iter().map(|&index| element_at(g, index)).collect()))
    }

    fn element(&self, g: &mut Graph, input: usize, row: Val, column: Val) -> Vec<Val> {
        let packing = self.pass.inputs[input].packing;
        let (lanes, width) = (g.int(packing.lanes() as i64), packing.element.width);
        let (first_texel, lane) = g.split(column, lanes);
        let first_texel = g.with_int(Op::Mul, first_texel, packing.span() as i64);
        let mut slots = Vec::new();
        for part in 0..packing.span() {
            let x = g.with_int(Op::Add, first_texel, part as i64);
            let at = [(0, x), (1, row)].map(|(axis, at)| self.sampling_coordinate(g, input, axis, at));
            slots.extend(texel::fetch_slots(g, packing, input, at));
        }
        (0..width)
            .map(|component| {
                let options: Vec<Val> = slots.iter().copied().skip(component).step_by(width).collect();
                let slot = g.choose(lane, &options);
                texel::stored_form(g, packing.element.component, slot)
            })
            .collect()
    }

    /// A column or row as the tier's fetch takes it. No fetch may leave the texture, though
    /// padding lanes and masked reads ask for anything.
    fn sampling_coordinate(&self, g: &mut Graph, input: usize, axis: usize, at: Val) -> Val {
        let input = &self.pass.inputs[input];
        let bound = Word::Uniform(input.bounds + axis as u32);
        if self.tier == Tier::Es2 {
            let (at, half, scale) =
                (g.convert(at, Scalar::Float), g.float(0.5), word(g, bound, Scalar::Float));
            let centre = g.apply(Op::Add, &[at, half]);
            return g.apply(Op::Mul, &[centre, scale]);
        }
        if g.value(at) == Some(0) || (at == self.texel[axis] && input.covers_target[axis]) {
            return at;
        }
        let (at, last) = (g.convert(at, Scalar::Uint), word(g, bound, Scalar::Uint));
        let inside = g.apply(Op::Min, &[at, last]);
        g.convert(inside, Scalar::Int)
    }
}

/// Reads lanes that lie close together at an unknown offset within their texels. Each lane picks
/// from the few aligned elements that it could be, so that all share two fetches or so.
fn window(g: &mut Graph, at: Lanes, read: impl Fn(&mut Graph, Val) -> Vec<Val>) -> Option<Vec<Vec<Val>>> {
    if at.is_uniform() || g.has_fixed_remainder(at[0], MAX_LANES) {
        return None;
    }
    let nearby = 0..2 * MAX_LANES as i64;
    let distances: Vec<i64> = at
        .iter()
        .map(|&lane| g.distance(at[0], lane).filter(|d| nearby.contains(d)))
        .collect::<Option<_>>()?;
    let texel = g.with_int(Op::Shr, at[0], MAX_LANES.ilog2().into());
    let aligned = g.with_int(Op::Mul, texel, MAX_LANES as i64);
    let shift = g.with_int(Op::And, at[0], MAX_LANES as i64 - 1);
    let lane = |distance: i64| {
        let candidates: Vec<Vec<Val>> = (0..MAX_LANES as i64)
            .map(|shift| {
                let at = g.with_int(Op::Add, aligned, distance + shift);
                read(g, at)
            })
            .collect();
        Lanes::transpose(&candidates).iter().map(|options| g.choose(shift, options)).collect()
    };
    Some(distances.into_iter().map(lane).collect())
}
