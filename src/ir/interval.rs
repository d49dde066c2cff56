//! Bounds on some of a graph's integers, once its uniforms are known and its position is bounded.

use super::eval::evaluate;
use super::{Graph, Kind, LoopId, Node, Range, Val, reachable};
use crate::scalar::{Op, Scalar};

/// The integers and conditions that some values are computed from. Floats and data count as unknown.
#[derive(Default)]
pub(crate) struct Intervals {
    /// Operands are positions in this list.
    nodes: Vec<Node>,
    /// What each is in the graph, in order.
    vals: Vec<Val>,
}

impl Intervals {
    pub fn new(graph: &Graph, roots: impl IntoIterator<Item = Val>) -> Self {
        let followed = |val: Val| match graph.node(val).kind {
            Kind::Apply(_, operands) if operands.iter().all(|&each| graph.ty(each) != Scalar::Float) => {
                Some(operands)
            }
            _ => None,
        };
        let needed =
            reachable(roots.into_iter().collect(), &|val| Some(followed(val).map_or(Vec::new(), Vec::from)));
        let position = |val: Val| needed.partition_point(|&other| other < val);
        let renumbered = |val: Val| {
            let kind = match (graph.node(val).kind, followed(val)) {
                (Kind::Apply(op, _), Some(operands)) => {
                    Kind::Apply(op, operands.map(|each| Val(position(each) as u32)))
                }
                (Kind::Apply(..), None) => Kind::Unknown(0),
                (other, _) => other,
            };
            Node { kind, ..graph.node(val) }
        };
        Self { nodes: needed.iter().copied().map(renumbered).collect(), vals: needed }
    }

    /// Where a root's bounds are in the result of [`Self::evaluate`].
    pub fn position(&self, root: Val) -> usize {
        self.vals.partition_point(|&other| other < root)
    }

    pub fn uses_trip(&self, id: LoopId) -> bool {
        self.nodes.iter().any(|node| node.kind == Kind::Trip(id))
    }

    /// The bounds hold wherever the value matters. They are exact if every input is one value.
    pub fn evaluate(&self, words: &[u32], texel: [Range; 2], trips: &[Range]) -> Vec<Range> {
        let mut ranges: Vec<Range> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let range = match node.kind {
                Kind::Uniform(word) => Some(Range::of_constant(node.ty, words[word])),
                Kind::Coord(axis) => Some(texel[axis]),
                Kind::Trip(id) => Some(trips[id]),
                Kind::Apply(op, operands) => {
                    let from = self.nodes[operands[0].index()].ty;
                    apply(op, from, node.ty, operands.map(|each| ranges[each.index()]))
                }
                _ => None,
            };
            ranges.push(range.map_or(node.range, |range| range.narrowed(node.range)));
        }
        ranges
    }
}

fn apply(op: Op, from: Scalar, to: Scalar, operands: [Range; 3]) -> Option<Range> {
    let [a, b, c] = operands;
    let is_one_value = |range: Range| range.lo == range.hi;
    if op != Op::Select && operands.into_iter().all(is_one_value) {
        return Some(Range::of_constant(to, evaluate(op, from, operands.map(|each| each.lo as u32))?));
    }
    let remainder = |by: i64| {
        let stays_in_one_period = by > 0 && a.lo >= 0 && a.lo / by == a.hi / by;
        stays_in_one_period.then(|| Range::new(a.lo % by, a.hi % by))
    };
    let closer = match op {
        Op::Select if is_one_value(a) => Some(if a.lo == 1 { b } else { c }),
        Op::Not if from == Scalar::Bool => Some(Range::new(1 - a.hi, 1 - a.lo)),
        Op::And if from == Scalar::Bool => Some(Range::new(a.lo & b.lo, a.hi & b.hi)),
        Op::Or if from == Scalar::Bool => Some(Range::new(a.lo | b.lo, a.hi | b.hi)),
        Op::Rem if is_one_value(b) => remainder(b.lo),
        Op::And if is_one_value(b) && b.lo & (b.lo + 1) == 0 => remainder(b.lo + 1),
        Op::Join => Some(a.times(b).plus(c.narrowed(Range::new(0, b.hi - 1)))),
        _ => None,
    };
    closer.or_else(|| Range::unwrapped(op, from, operands)).filter(|range| range.within(Range::full(to)))
}
