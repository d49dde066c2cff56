//! Which textures of its inputs a part of a pass can read.

use std::collections::{BinaryHeap, VecDeque};

use super::Lowered;
use crate::ir::{Intervals, Kind, Range};

/// The most stretches of loop trips that are told apart for one part of a pass.
const MAX_STRETCHES: usize = 256;

/// A fetch from an input that has several textures. Numbers are positions among the intervals.
struct Read {
    input: usize,
    row: usize,
    /// Whether each loop around the fetch goes on.
    guards: Vec<usize>,
}

/// Some of an input's textures, from the first to the last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    pub input: usize,
    pub first: usize,
    pub last: usize,
}

pub(crate) struct Reach {
    intervals: Intervals,
    reads: Vec<Read>,
    /// Each loop's limit, if any read depends on its trips.
    limits: Vec<Option<usize>>,
    /// The inputs that are one texture, and are read.
    pub whole_inputs: usize,
}

/// A part of a pass.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub words: &'a [u32],
    /// The columns and rows of its blocks, within their page.
    pub blocks: [Range; 2],
    /// The texture of an input that holds a row, or the nearest.
    pub texture_of: &'a dyn Fn(usize, i64) -> usize,
}

impl Reach {
    pub fn new(lowered: &Lowered) -> Self {
        let graph = &lowered.graph;
        let mut fetches = lowered.windowed.clone();
        let mut seen = rustc_hash::FxHashSet::default();
        fetches.retain(|fetch| {
            lowered.live.binary_search(&fetch.texel).is_ok()
                && seen.insert(fetch.input * graph.len() + fetch.row.index())
        });
        let heads = graph.loops.iter().flat_map(|each| [each.limit, each.proceed]);
        let intervals = Intervals::new(graph, fetches.iter().map(|fetch| fetch.row).chain(heads));
        let reads: Vec<Read> = (fetches.iter())
            .map(|fetch| {
                let around = std::iter::successors(graph.node(fetch.row).scope, |&id| graph.loops[id].parent);
                let guards = around.map(|id| intervals.position(graph.loops[id].proceed)).collect();
                Read { input: fetch.input, row: intervals.position(fetch.row), guards }
            })
            .collect();
        let limits = (graph.loops.iter().enumerate())
            .map(|(id, each)| intervals.uses_trip(id).then(|| intervals.position(each.limit)))
            .collect();
        let mut is_whole = vec![false; lowered.samplers.len()];
        for &val in &lowered.live {
            if let Kind::Fetch { sampler, .. } = graph.node(val).kind {
                is_whole[sampler] = reads.iter().all(|read| read.input != lowered.samplers[sampler].input);
            }
        }
        Self { intervals, reads, limits, whole_inputs: is_whole.iter().filter(|&&is_whole| is_whole).count() }
    }

    /// Every texture that the part may need, in order and each once.
    pub fn runs(&self, part: Part) -> Vec<Run> {
        let mut trips = vec![Range::new(0, 0); self.limits.len()];
        if self.limits.iter().any(Option::is_some) {
            let ranges = self.intervals.evaluate(part.words, part.blocks, &trips);
            for (trips, limit) in trips.iter_mut().zip(&self.limits) {
                trips.hi = limit.map_or(0, |limit| (ranges[limit].hi - 1).max(0));
            }
        }
        // A border that wraps, or a loop that ends early, seems to read everything until the
        // loop's trips are taken a stretch at a time.
        let (mut stretches, mut runs) = (VecDeque::from([trips]), BinaryHeap::new());
        for looked_at in 0.. {
            let Some(trips) = stretches.pop_front() else { break };
            let found = self.runs_during(part, &trips);
            match (looked_at < MAX_STRETCHES).then(|| self.loop_to_halve(part, &trips, &found)).flatten() {
                Some(id) => stretches.extend(trips[id].halves().map(|half| replaced(&trips, id, half))),
                None => runs.extend(found),
            }
        }
        // A heap sorts with far less code than a slice does.
        let mut runs = runs.into_sorted_vec();
        runs.dedup_by(|next, run| {
            let overlaps = next.input == run.input && next.first <= run.last;
            run.last = if overlaps { run.last.max(next.last) } else { run.last };
            overlaps
        });
        runs
    }

    fn runs_during(&self, part: Part, trips: &[Range]) -> Vec<Run> {
        let ranges = self.intervals.evaluate(part.words, part.blocks, trips);
        let made = self.reads.iter().filter(|read| read.guards.iter().all(|&guard| ranges[guard].hi == 1));
        made.map(|&Read { input, row, .. }| {
            let [first, last] = [ranges[row].lo, ranges[row].hi].map(|row| (part.texture_of)(input, row));
            Run { input, first, last }
        })
        .collect()
    }

    /// The loop whose trips widen some read the most, if by more than one texture.
    fn loop_to_halve(&self, part: Part, trips: &[Range], found: &[Run]) -> Option<usize> {
        let widest = |runs: &[Run]| runs.iter().map(|run| run.last - run.first).max().unwrap_or(0);
        let candidates = (0..trips.len()).filter(|&id| widest(found) > 1 && trips[id].lo < trips[id].hi);
        let in_one_trip = |id: usize| {
            let first_trip = replaced(trips, id, Range::new(trips[id].lo, trips[id].lo));
            (widest(&self.runs_during(part, &first_trip)), id)
        };
        candidates.map(in_one_trip).min().filter(|&(narrowed, _)| narrowed < widest(found)).map(|(_, id)| id)
    }
}

fn replaced(trips: &[Range], id: usize, range: Range) -> Vec<Range> {
    let mut trips = trips.to_vec();
    trips[id] = range;
    trips
}
