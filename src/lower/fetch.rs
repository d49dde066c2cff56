//! From flat indices to the texels that hold them, on whichever page.

use super::lanes::Lanes;
use super::{Lowering, texel, word};
use crate::ir::{Graph, Val};
use crate::layout::{Format, MAX_LANES};
use crate::pass::{Pass, Word};
use crate::scalar::{Op, Scalar};
use crate::tier::Tier;

/// One texture that a shader reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampler {
    pub input: usize,
    pub window: usize,
    pub format: Format,
    pub is_layered: bool,
}

impl Sampler {
    pub(super) fn all_of(pass: &Pass) -> Vec<Self> {
        let of_input = |(input, each): (usize, &crate::pass::Input)| {
            let (format, is_layered) = (each.packing.format, each.layer_shift.is_some());
            (0..each.windows.map_or(1, |windows| windows.count)).map(move |window| Self {
                input,
                window,
                format,
                is_layered,
            })
        };
        pass.inputs.iter().enumerate().flat_map(of_input).collect()
    }
}

/// A fetch from an input that has several textures, and the row of the whole array that it wants.
#[derive(Clone, Copy)]
pub(super) struct WindowedFetch {
    pub input: usize,
    pub row: Val,
    pub texel: Val,
}

impl Lowering<'_> {
    /// The stored form of each component of the elements at `index` of an input.
    pub fn fetch(&mut self, g: &mut Graph, input: usize, index: Lanes) -> Vec<Lanes> {
        let (packing, pitch) = (self.pass.inputs[input].packing, self.pass.inputs[input].pitch);
        let pitch_is_whole_texels = self.pass.sizes[usize::from(pitch)].remainder == 0;
        let pitch = self.size(pitch);
        let joined_rows: Option<Vec<[Val; 3]>> =
            index.iter().map(|&index| g.applies(index, Op::Join).filter(|parts| parts[1] == pitch)).collect();
        let shared = match joined_rows {
            _ if packing.lanes() == 1 => None,
            Some(parts) if parts.iter().all(|part| part[0] == parts[0][0]) => {
                let columns = Lanes::from_fn(parts.len(), |lane| parts[lane][2]);
                unaligned(g, columns, packing.lanes(), |g, column| {
                    self.element(g, input, parts[0][0], column)
                })
            }
            None if pitch_is_whole_texels => {
                unaligned(g, index, packing.lanes(), |g, index| self.element_at(g, input, index))
            }
            _ => None,
        };
        Lanes::transpose(
            &shared.unwrap_or_else(|| index.iter().map(|&index| self.element_at(g, input, index)).collect()),
        )
    }

    fn element_at(&mut self, g: &mut Graph, input: usize, index: Val) -> Vec<Val> {
        let (row, column) = g.split(index, self.size(self.pass.inputs[input].pitch));
        self.element(g, input, row, column)
    }

    fn element(&mut self, g: &mut Graph, input: usize, row: Val, column: Val) -> Vec<Val> {
        let packing = self.pass.inputs[input].packing;
        let (lanes, width) = (g.int(packing.lanes() as i64), packing.element.width);
        let (first_texel, lane) = g.split(column, lanes);
        let first_texel = g.with_int(Op::Mul, first_texel, packing.span() as i64);
        let mut slots = Vec::new();
        for part in 0..packing.span() {
            let x = g.with_int(Op::Add, first_texel, part as i64);
            let channels = self.channels(g, input, x, row);
            slots.extend(texel::slots(g, packing, channels));
        }
        (0..width)
            .map(|component| {
                let options: Vec<Val> = slots.iter().copied().skip(component).step_by(width).collect();
                let slot = g.choose(lane, &options);
                texel::stored_form(g, packing.element.component, slot)
            })
            .collect()
    }

    /// The texel at a column and a row of the whole array, from the last window that starts in time.
    fn channels(&mut self, g: &mut Graph, index: usize, x: Val, row: Val) -> [Val; 4] {
        let input = self.pass.inputs[index];
        let (mut first_row, mut is_before) = (g.int(0), Vec::new());
        for (window, windows) in
            input.windows.iter().flat_map(|windows| (0..windows.count).map(move |k| (k, windows)))
        {
            let start =
                Word::Count { index: windows.first_rows + window as u32, least: 0, most: windows.most_rows };
            let start = word(g, start, Scalar::Int);
            let before = if window == 0 { g.bool(false) } else { g.apply(Op::Less, &[row, start]) };
            first_row = g.select(before, first_row, start);
            is_before.push(before);
        }
        let y = g.apply(Op::Sub, &[row, first_row]);
        let mut at = [(0, x), (1, y)].map(|(axis, at)| self.sampling_coordinate(g, index, axis, at));
        let layer = input.layer_shift.map(|shift| {
            let (shift, one) = (word(g, shift, Scalar::Int), g.int(1));
            let (layer, rows) = (g.apply(Op::Shr, &[at[1], shift]), g.apply(Op::Shl, &[one, shift]));
            let mask = g.with_int(Op::Sub, rows, 1);
            at[1] = g.apply(Op::And, &[at[1], mask]);
            layer
        });
        let sampler = self.samplers.iter().take_while(|sampler| sampler.input != index).count();
        let texel = texel::fetch(g, input.packing.format, sampler, at, layer);
        self.windowed.extend(input.windows.map(|_| WindowedFetch { input: index, row, texel }));
        let first = g.channels(texel);
        is_before.into_iter().enumerate().skip(1).fold(first, |earlier, (window, is_before)| {
            let texel = texel::fetch(g, input.packing.format, sampler + window, at, layer);
            let later = g.channels(texel);
            [0, 1, 2, 3].map(|channel| g.select(is_before, earlier[channel], later[channel]))
        })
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
fn unaligned(
    g: &mut Graph,
    at: Lanes,
    per_texel: usize,
    mut read: impl FnMut(&mut Graph, Val) -> Vec<Val>,
) -> Option<Vec<Vec<Val>>> {
    if at.is_uniform() || g.has_fixed_remainder(at[0], per_texel) {
        return None;
    }
    let nearby = 0..2 * MAX_LANES as i64;
    let distances: Vec<i64> = at
        .iter()
        .map(|&lane| g.distance(at[0], lane).filter(|d| nearby.contains(d)))
        .collect::<Option<_>>()?;
    let texel = g.with_int(Op::Shr, at[0], per_texel.ilog2().into());
    let aligned = g.with_int(Op::Mul, texel, per_texel as i64);
    let shift = g.with_int(Op::And, at[0], per_texel as i64 - 1);
    let lane = |distance: i64| {
        let candidates: Vec<Vec<Val>> = (0..per_texel as i64)
            .map(|shift| {
                let at = g.with_int(Op::Add, aligned, distance + shift);
                read(g, at)
            })
            .collect();
        Lanes::transpose(&candidates).iter().map(|options| g.choose(shift, options)).collect()
    };
    Some(distances.into_iter().map(lane).collect())
}
