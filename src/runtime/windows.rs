//! Reading an array that has more textures than a shader has units.
//!
//! A shader sees such an input through a few windows, each one of its textures. The target is cut
//! into tiles until the textures that each tile can read fit the units.

use super::plan::Plan;
use super::programs::Shortage;
use crate::ir::Range;
use crate::layout::Rect;
use crate::lower::{Part, Reach, Run};

/// Every fetch looks through each of its input's windows. Above this many texels, it pays to cut a
/// tile that already fits.
const MIN_CUT_TEXELS: usize = 1 << 16;
/// Cuts allowed for each texture. Reads that move steadily through an array need far fewer; reads
/// that jump about would need a draw for every few texels.
const CUTS_PER_TEXTURE: usize = 256;
/// Up to this many windows are exact. More are rounded up where units allow, to share programs.
const MAX_EXACT_WINDOWS: usize = 4;

/// Part of a page of the target, and the textures that it reads.
pub(super) struct Tile {
    pub rect: Rect,
    runs: Vec<Run>,
}

impl Tile {
    fn windows(&self) -> usize {
        self.runs.iter().map(|run| run.last - run.first + 1).sum()
    }

    fn cost(&self) -> usize {
        self.rect.texels() * self.windows()
    }
}

/// Cuts the pages of one region.
pub(super) struct Tiler<'a> {
    reach: &'a Reach,
    units: usize,
    cuts_left: usize,
}

impl<'a> Tiler<'a> {
    pub fn new(reach: &'a Reach, plan: &Plan, target_textures: usize, units: usize) -> Self {
        let textures =
            target_textures + plan.sources.iter().map(|source| source.textures.len()).sum::<usize>();
        Self { reach, units, cuts_left: CUTS_PER_TEXTURE * textures }
    }

    pub fn cut(&mut self, plan: &Plan, rect: Rect) -> Result<Vec<Tile>, Shortage> {
        let whole = self.tile(plan, rect);
        let shortage = Shortage::Pages(whole.windows() + self.reach.whole_inputs);
        let (mut todo, mut done) = (vec![whole], Vec::new());
        while let Some(tile) = todo.pop() {
            let fits = tile.windows() + self.reach.whole_inputs <= self.units;
            if fits && tile.rect.texels() <= MIN_CUT_TEXELS {
                done.push(tile);
                continue;
            }
            let cost = |halves: &[Tile; 2]| halves[0].cost() + halves[1].cost();
            let cuts = tile.rect.halves(plan.pass.block).filter(|_| self.cuts_left > 0);
            match cuts.map(|halves| halves.map(|half| self.tile(plan, half))).min_by_key(cost) {
                Some(halves) if !fits || cost(&halves) < tile.cost() => {
                    self.cuts_left -= 1;
                    todo.extend(halves.into_iter().rev());
                }
                _ if fits => done.push(tile),
                _ => return Err(shortage),
            }
        }
        Ok(done)
    }

    fn tile(&self, plan: &Plan, rect: Rect) -> Tile {
        let [columns, rows] = plan.pass.block;
        let blocks =
            [(rect.x, rect.width, columns), (rect.y, rect.height, rows)].map(|(start, length, block)| {
                Range::new((start / block) as i64, ((start + length - 1) / block) as i64)
            });
        let texture_of = |input: usize, row: i64| {
            let source = &plan.sources[input];
            (row.max(0) as usize / source.textures[0].extent.rows()).min(source.textures.len() - 1)
        };
        Tile { rect, runs: self.reach.runs(Part { words: &plan.words, blocks, texture_of: &texture_of }) }
    }

    /// Points the plan's windows at the tile's textures.
    pub fn open(&self, plan: &mut Plan, tile: &Tile) {
        let mut spare = self.units - self.reach.whole_inputs - tile.windows();
        for (index, (input, source)) in plan.pass.inputs.iter_mut().zip(&mut plan.sources).enumerate() {
            let Some(windows) = &mut input.windows else { continue };
            let runs = tile.runs.iter().filter(|run| run.input == index);
            source.windows = runs.flat_map(|run| run.first..=run.last).collect();
            let needed = source.windows.len();
            let extra = Some(needed.next_power_of_two() - needed)
                .filter(|&extra| needed > MAX_EXACT_WINDOWS && extra <= spare);
            spare -= extra.unwrap_or(0);
            windows.count = (needed + extra.unwrap_or(0)).max(1);
            source.windows.resize(windows.count, source.windows.last().copied().unwrap_or(0));
            for (word, texture) in plan.words[windows.first_rows as usize..].iter_mut().zip(&source.windows) {
                *word = (texture * source.textures[0].extent.rows()) as u32;
            }
        }
    }
}
