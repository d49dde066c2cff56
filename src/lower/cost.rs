//! How much work one invocation of a pass does, for keeping submissions short.

use super::Lowered;
use crate::ir::{Kind, LoopId, Val};

/// In operations: a texel written or fetched in order, and one fetched from wherever the data says.
const ORDERED_TEXEL: u64 = 32;
const RANDOM_TEXEL: u64 = 256;
/// A scattered write, which may have to wait for every other.
const SCATTERED_WORD: u64 = 1024;

#[derive(Clone, Copy)]
enum Trips {
    Fixed(u64),
    Word(usize),
}

struct LoopCost {
    parent: Option<LoopId>,
    trips: Trips,
    body: u64,
}

/// An upper estimate in operations, taking every loop to its last trip.
pub(crate) struct Cost {
    outside_loops: u64,
    loops: Vec<LoopCost>,
}

impl Cost {
    pub fn new(lowered: &Lowered, is_scattered: bool) -> Self {
        let graph = &lowered.graph;
        let trips = |limit: Val| match graph.node(limit).kind {
            Kind::Uniform(word) => Trips::Word(word),
            _ => Trips::Fixed(graph.range(limit).hi as u64),
        };
        let loops = graph.loops.iter().map(|each| LoopCost {
            parent: each.parent,
            trips: trips(each.limit),
            body: 0,
        });
        let each_write = if is_scattered { SCATTERED_WORD } else { ORDERED_TEXEL };
        let mut cost =
            Self { outside_loops: each_write * lowered.texels.len() as u64, loops: loops.collect() };
        let mut is_data = vec![false; graph.len()];
        for &val in &lowered.live {
            let node = graph.node(val);
            let uses_data = graph.operands(val).iter().any(|operand| is_data[operand.index()]);
            is_data[val.index()] = uses_data || matches!(node.kind, Kind::Fetch { .. } | Kind::Carried(..));
            *node.scope.map_or(&mut cost.outside_loops, |id| &mut cost.loops[id].body) += match node.kind {
                Kind::Fetch { .. } if uses_data => RANDOM_TEXEL,
                Kind::Fetch { .. } => ORDERED_TEXEL,
                _ => graph.weigh(&node) as u64,
            };
        }
        cost
    }

    /// For a pass with these words.
    pub fn operations(&self, words: &[u32]) -> u64 {
        let runs = |innermost: LoopId| {
            let around = std::iter::successors(Some(innermost), |&id| self.loops[id].parent);
            around.fold(1u64, |runs, id| {
                runs.saturating_mul(match self.loops[id].trips {
                    Trips::Fixed(trips) => trips,
                    Trips::Word(word) => words[word].into(),
                })
            })
        };
        (self.loops.iter().enumerate()).fold(self.outside_loops, |total, (id, each)| {
            total.saturating_add(runs(id).saturating_mul(each.body))
        })
    }
}
