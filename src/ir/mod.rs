//! A shader's work as a graph of scalar operations, the same for every tier.
//!
//! Every operation is pure and defined for any input, so the graph needs no branches: a condition
//! becomes a selection, equal operations are merged, and each sits in the outermost loop that its
//! operands allow. Every integer carries a range, which folds needless checks away and tells the
//! ES 2.0 printer which values fit a float.

mod build;
mod eval;
mod index;
mod interval;
mod range;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use index::SizeFacts;
pub(crate) use interval::Intervals;
pub(crate) use range::Range;

use crate::scalar::{Op, Scalar};

/// A node of a [`Graph`]. A node's operands always precede it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Val(u32);

impl Val {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A loop's position in [`Graph::loops`]. Inner loops come after the loops around them.
pub(crate) type LoopId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Const(u32),
    /// The pass's word at this index.
    Uniform(usize),
    /// The column (0) or row (1) of the texel being written.
    Coord(usize),
    /// A value that only the running shader knows; used while a kernel is studied on its own.
    Unknown(usize),
    /// Operands past the operation's arity repeat the first.
    Apply(Op, [Val; 3]),
    /// A whole texel. `at` is in texels, or from 0 to 1 if it holds floats.
    Fetch {
        sampler: usize,
        at: [Val; 2],
        layer: Option<Val>,
    },
    /// One channel of a `Fetch`. A channel of RGBA8 is its byte.
    Channel(Val, usize),
    /// How many times the loop's body has run.
    Trip(LoopId),
    /// A loop's carried variable at the start of a trip.
    Carried(LoopId, usize),
    /// The place where a loop runs.
    Loop(LoopId),
    /// A carried variable after the `Loop` node.
    After(Val, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub kind: Kind,
    pub ty: Scalar,
    pub range: Range,
    /// The innermost loop on which the value depends.
    pub scope: Option<LoopId>,
}

/// A variable that passes from one trip of a loop to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Carried {
    pub first: Val,
    pub current: Val,
    pub next: Val,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub parent: Option<LoopId>,
    /// The most trips: a constant or a uniform.
    pub limit: Val,
    /// Tested before each trip.
    pub proceed: Val,
    pub carried: Vec<Carried>,
}

#[derive(Default)]
pub(crate) struct Graph {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Val>,
    sizes: FxHashMap<Val, SizeFacts>,
    pub loops: Vec<Loop>,
    /// Whether integers and bit casts will be emulated, which makes them far larger.
    pub is_emulated: bool,
    /// Roughly how many instructions all the nodes come to.
    pub weight: usize,
    /// The innermost loop being built.
    pub open_loop: Option<LoopId>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, val: Val) -> Node {
        self.nodes[val.index()]
    }

    pub fn ty(&self, val: Val) -> Scalar {
        self.node(val).ty
    }

    pub fn range(&self, val: Val) -> Range {
        self.node(val).range
    }

    /// The bits of a constant.
    pub fn bits(&self, val: Val) -> Option<u32> {
        match self.node(val).kind {
            Kind::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The value of a constant integer or `bool`.
    pub fn value(&self, val: Val) -> Option<i64> {
        self.bits(val).map(|_| self.range(val).lo)
    }

    /// The operands of `val`, if it applies `op`.
    pub fn applies(&self, val: Val, op: Op) -> Option<[Val; 3]> {
        match self.node(val).kind {
            Kind::Apply(applied, operands) if applied == op => Some(operands),
            _ => None,
        }
    }

    fn intern(&mut self, node: Node) -> Val {
        if let Some(&val) = self.known.get(&node) {
            return val;
        }
        let val = Val(self.nodes.len() as u32);
        self.weight += self.weigh(&node);
        self.nodes.push(node);
        self.known.insert(node, val);
        val
    }

    /// Roughly how many instructions a node comes to.
    pub fn weigh(&self, node: &Node) -> usize {
        let is_wide = |val: Val| {
            self.is_emulated && self.ty(val).is_integer() && !self.range(val).within(Range::OF_FLOAT)
        };
        match node.kind {
            Kind::Fetch { .. } => 16,
            Kind::Apply(Op::Div | Op::Rem, [a, ..]) if is_wide(a) => 128,
            Kind::Apply(Op::Div | Op::Rem, _) if node.ty.is_integer() => 16,
            Kind::Apply(Op::FloatBits | Op::FromBits, _) if self.is_emulated => 40,
            Kind::Apply(Op::Mul | Op::And | Op::Or | Op::Xor | Op::Shl | Op::Shr, [a, ..]) if is_wide(a) => {
                40
            }
            Kind::Apply(_, [a, ..]) if is_wide(a) => 6,
            Kind::Apply(..) => 1,
            _ => 0,
        }
    }

    fn scope_of(&self, operands: &[Val]) -> Option<LoopId> {
        operands.iter().map(|&val| self.node(val).scope).max().flatten()
    }

    /// A node with no operands.
    pub fn leaf(&mut self, kind: Kind, ty: Scalar, range: Range) -> Val {
        self.intern(Node { kind, ty, range, scope: None })
    }

    #[inline(never)]
    pub fn constant(&mut self, ty: Scalar, bits: u32) -> Val {
        self.leaf(Kind::Const(bits), ty, Range::of_constant(ty, bits))
    }

    pub fn int(&mut self, value: i64) -> Val {
        self.constant(Scalar::Int, value as u32)
    }

    pub fn float(&mut self, value: f32) -> Val {
        self.constant(Scalar::Float, value.to_bits())
    }

    pub fn bool(&mut self, value: bool) -> Val {
        self.constant(Scalar::Bool, value.into())
    }

    pub fn unknown(&mut self, ty: Scalar, range: Range) -> Val {
        let (kind, scope) = (Kind::Unknown(self.len()), self.open_loop);
        self.intern(Node { kind, ty, range, scope })
    }

    /// A texel whose channels have type `ty` and are within `range`.
    pub fn fetch(
        &mut self,
        sampler: usize,
        at: [Val; 2],
        layer: Option<Val>,
        ty: Scalar,
        range: Range,
    ) -> Val {
        let scope = self.scope_of(&[at[0], at[1], layer.unwrap_or(at[0])]);
        self.intern(Node { kind: Kind::Fetch { sampler, at, layer }, ty, range, scope })
    }

    pub fn channels(&mut self, texel: Val) -> [Val; 4] {
        [0, 1, 2, 3]
            .map(|channel| self.intern(Node { kind: Kind::Channel(texel, channel), ..self.node(texel) }))
    }

    /// Starts a loop of at most `limit` trips. Gives the trip number and the carried variables.
    pub fn open_loop(&mut self, limit: Val, firsts: &[Val]) -> (Val, Vec<Val>) {
        let id = self.loops.len();
        let scope = Some(id);
        let range = Range::new(0, (self.range(limit).hi - 1).max(1));
        let trip = self.intern(Node { kind: Kind::Trip(id), ty: Scalar::Int, range, scope });
        let carried: Vec<Carried> = (firsts.iter().enumerate())
            .map(|(slot, &first)| {
                let (kind, ty) = (Kind::Carried(id, slot), self.ty(first));
                let current = self.intern(Node { kind, ty, range: Range::full(ty), scope });
                Carried { first, current, next: current }
            })
            .collect();
        let currents = carried.iter().map(|variable| variable.current).collect();
        let parent = self.open_loop.replace(id);
        self.loops.push(Loop { parent, limit, proceed: trip, carried });
        (trip, currents)
    }

    /// Ends the innermost open loop. Gives the carried variables' final values.
    pub fn close_loop(&mut self, proceed: Val, nexts: &[Val]) -> Vec<Val> {
        let id = self.open_loop.expect("every close follows an open");
        let scope = self.loops[id].parent;
        self.open_loop = scope;
        self.loops[id].proceed = proceed;
        let (ty, range) = (Scalar::Bool, Range::full(Scalar::Bool));
        let place = self.intern(Node { kind: Kind::Loop(id), ty, range, scope });
        (nexts.iter().enumerate())
            .map(|(slot, &next)| {
                let variable = &mut self.loops[id].carried[slot];
                variable.next = next;
                if next == variable.current {
                    return variable.first;
                }
                let ty = self.ty(next);
                let kind = Kind::After(place, slot);
                self.intern(Node { kind, ty, range: Range::full(ty), scope })
            })
            .collect()
    }

    /// The nodes whose values `val` is computed from.
    pub fn operands(&self, val: Val) -> Vec<Val> {
        match self.node(val).kind {
            Kind::Apply(op, operands) => operands[..op.arity()].to_vec(),
            Kind::Fetch { at, layer, .. } => at.into_iter().chain(layer).collect(),
            Kind::Channel(texel, _) => vec![texel],
            Kind::Loop(id) => vec![self.loops[id].limit, self.loops[id].proceed],
            Kind::Carried(id, slot) => {
                let variable = self.loops[id].carried[slot];
                vec![variable.first, variable.next]
            }
            Kind::After(place, slot) => match self.node(place).kind {
                Kind::Loop(id) => vec![place, self.loops[id].carried[slot].current],
                _ => unreachable!("`After` is only made for a loop"),
            },
            _ => Vec::new(),
        }
    }

    /// Every node that `roots` depend on, in order.
    pub fn live(&self, roots: impl IntoIterator<Item = Val>) -> Vec<Val> {
        reachable(roots.into_iter().collect(), &|val| Some(self.operands(val)))
    }
}

/// The nodes in `todo` and those that they lead to, in order. `onward` gives `None` to leave one out.
pub(crate) fn reachable(mut todo: Vec<Val>, onward: &dyn Fn(Val) -> Option<Vec<Val>>) -> Vec<Val> {
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    while let Some(val) = todo.pop() {
        if let Some(next) = seen.insert(val.index()).then(|| onward(val)).flatten() {
            found.push(val.index());
            todo.extend(next);
        }
    }
    found.sort_unstable();
    found.into_iter().map(|index| Val(index as u32)).collect()
}
