//! What can be known about a kernel before it runs: its cost, its loops and how far it reads.
//!
//! The kernel is traced alone, with unknown data. A first trace finds the scalars that decide its
//! loops and offsets; the profile then comes from a trace with their values.

use std::cell::RefCell;
use std::rc::Rc;

use super::lanes::Lanes;
use super::looping::{LoopHead, LoopLimit, MAX_TRIPS};
use super::texel::stored_range;
use super::trace::{Budget, Host, Stop, Traced, Tracer};
use crate::element::ElementType;
use crate::error::{Error, Result};
use crate::ir::{Graph, Kind, Range, Val};
use crate::lang::{Access, Code, Position};
use crate::scalar::{Constant, Scalar};
use crate::shape::{MAX_LEN, MAX_RANK};

/// The largest kernel, once its helpers and built-ins are written out in place.
const BUDGET: Budget = Budget { statements: 1 << 21, nodes: 1 << 16 };

/// Profiles kept for one kernel.
const KEPT_PROFILES: usize = 16;

/// What a scalar or a literal decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Influence {
    #[default]
    None,
    /// A loop's trips or a neighbour's offset, by exact integer arithmetic.
    Bounds,
    /// A loop's trips, by float arithmetic. The value is printed in place, so that the GPU's
    /// rounding cannot disagree with the profile.
    Pinned,
}

/// Facts about one element's work, for given scalars.
#[derive(Debug, Default)]
pub(crate) struct Profile {
    /// Scalar operations.
    pub cost: u64,
    /// Statements traced, even those that come to nothing.
    pub statements: u64,
    /// Array elements read.
    pub reads: u64,
    /// Loop trips in all.
    pub trips: u64,
    /// For each loop, the most trips and the counter's greatest magnitude.
    pub loops: Vec<(u32, u32)>,
    /// The greatest neighbour offset along each axis, counted from the last.
    pub reach: [usize; MAX_RANK],
}

/// A kernel and what is known about it.
#[derive(Debug)]
pub(crate) struct Study {
    pub code: Rc<Code>,
    /// For each parameter, and then each literal.
    influence: Vec<Influence>,
    has_float_offsets: bool,
    profiles: RefCell<Vec<(Vec<Constant>, Rc<Profile>)>>,
}

impl Study {
    pub fn new(code: Code) -> Result<Self> {
        let influence = vec![Influence::None; code.signature.params.len() + code.usage.literals.len()];
        let mut study =
            Self { code: Rc::new(code), influence, has_float_offsets: false, profiles: RefCell::default() };
        let (graph, Observer { loop_heads, offsets, .. }, _) = study.trace(None)?;
        let uses_floats = float_dependence(&graph, loop_heads.iter().flatten().chain(&offsets).copied());
        let any_uses_floats = |vals: &[Val]| vals.iter().any(|val| uses_floats[val.index()]);
        let (pinned, exact): (Vec<_>, Vec<_>) =
            loop_heads.into_iter().partition(|head| any_uses_floats(head));
        let mut decided = vec![(pinned.concat(), Influence::Pinned), (exact.concat(), Influence::Bounds)];
        study.has_float_offsets = any_uses_floats(&offsets);
        if !study.has_float_offsets {
            decided.push((offsets, Influence::Bounds));
        }
        for (roots, influence) in decided {
            for val in graph.live(roots) {
                if let Kind::Uniform(slot) = graph.node(val).kind {
                    study.influence[slot / 4] = study.influence[slot / 4].max(influence);
                }
            }
        }
        // With no scalar to wait for, a loop that cannot end is reported now.
        if study.deciding_params().next().is_none() {
            study.profile(&|_| None)?;
        }
        Ok(study)
    }

    pub fn pins_param(&self, param: usize) -> bool {
        self.influence[param] == Influence::Pinned
    }

    pub fn pins_literal(&self, literal: usize) -> bool {
        self.pins_param(self.code.signature.params.len() + literal)
    }

    fn deciding_params(&self) -> impl Iterator<Item = usize> {
        (0..self.code.signature.params.len()).filter(|&param| self.influence[param] != Influence::None)
    }

    /// The profile for the scalars that `argument` gives, by parameter.
    pub fn profile(&self, argument: &dyn Fn(usize) -> Option<Constant>) -> Result<Rc<Profile>> {
        let key: Vec<Constant> = self.deciding_params().filter_map(&argument).collect();
        if let Some((_, profile)) = self.profiles.borrow().iter().find(|known| known.0 == key) {
            return Ok(profile.clone());
        }
        let (graph, Observer { mut profile, gathered, .. }, results) = self.trace(Some(&argument))?;
        // How often the body of each loop runs. A loop's parent comes before it.
        let mut runs: Vec<u64> = Vec::new();
        for each in &graph.loops {
            let entries = each.parent.map_or(1, |parent| runs[parent]);
            let trips = graph.range(each.limit).hi as u64;
            runs.push(entries.saturating_mul(trips));
            profile.trips = profile.trips.saturating_add(entries.saturating_mul(trips + 1));
        }
        if innermost_trips(&graph, &runs) > MAX_TRIPS as u64 {
            return Err(Stop::TooManyTrips.into_error(&self.code));
        }
        for node in graph.live(results.into_iter().chain(gathered)).into_iter().map(|val| graph.node(val)) {
            let runs = node.scope.map_or(1, |scope| runs[scope]);
            match node.kind {
                Kind::Apply(..) => profile.cost += runs,
                Kind::Unknown(_) => profile.reads += runs,
                _ => {}
            }
        }
        let profile = Rc::new(profile);
        let mut profiles = self.profiles.borrow_mut();
        profiles.truncate(KEPT_PROFILES - 1);
        profiles.insert(0, (key, profile.clone()));
        Ok(profile)
    }

    fn trace<'s>(&'s self, argument: Option<Arguments<'s>>) -> Result<(Graph, Observer<'s>, Vec<Val>)> {
        let mut graph = Graph::default();
        let profile = Profile { loops: vec![(0, 0); self.code.usage.loops.len()], ..Profile::default() };
        let (loop_heads, offsets, gathered, float_trips) = Default::default();
        let mut observer =
            Observer { study: self, argument, loop_heads, offsets, gathered, float_trips, profile };
        let mut tracer = Tracer::new(&mut graph, Some(&mut observer), 1, BUDGET);
        let results = tracer.run(&self.code.main, &[]).map_err(|stop| stop.into_error(&self.code))?;
        observer.profile.statements = tracer.statements_run as u64;
        Ok((graph, observer, results.iter().map(|lanes| lanes[0]).collect()))
    }
}

/// For each node that `roots` depend on, whether it is a float or is computed from one.
fn float_dependence(graph: &Graph, roots: impl Iterator<Item = Val>) -> Vec<bool> {
    let mut todo = graph.live(roots);
    let mut users = vec![Vec::new(); graph.len()];
    for &val in &todo {
        graph.operands(val).into_iter().for_each(|operand| users[operand.index()].push(val));
    }
    todo.retain(|&val| graph.ty(val) == Scalar::Float);
    let mut depends = vec![false; graph.len()];
    while let Some(val) = todo.pop() {
        depends[val.index()] = true;
        todo.append(&mut users[val.index()]);
    }
    depends
}

/// The trips of all loops, given how often each body `runs`. A nest counts as its busiest level.
fn innermost_trips(graph: &Graph, runs: &[u64]) -> u64 {
    let (mut total, mut within) = (0u64, vec![0u64; runs.len()]);
    for (id, each) in graph.loops.iter().enumerate().rev() {
        let trips = runs[id].max(within[id]);
        let sum = each.parent.map_or(&mut total, |parent| &mut within[parent]);
        *sum = sum.saturating_add(trips);
    }
    total
}

impl Stop {
    pub(super) fn into_error(self, code: &Code) -> Error {
        match self {
            Self::Fault(diagnostic) => code.source.error(diagnostic),
            Self::TooLarge => Error::Limit(format!(
                "the kernel is too large: with its calls written out it passes the limit of {} operations",
                BUDGET.nodes
            )),
            Self::TooManyTrips => Error::Limit(format!(
                "the kernel's loops make more than {MAX_TRIPS} trips for each element, which is the limit"
            )),
        }
    }
}

type Arguments<'a> = &'a dyn Fn(usize) -> Option<Constant>;

/// The host of a kernel that is traced alone.
struct Observer<'a> {
    study: &'a Study,
    /// Absent in the first trace.
    argument: Option<Arguments<'a>>,
    loop_heads: Vec<[Val; 3]>,
    offsets: Vec<Val>,
    /// A value from each read that is not in place. It is made even if only an index depends on it.
    gathered: Vec<Val>,
    /// The trips of float loops, which are found by counting and so must be stopped early.
    float_trips: i64,
    profile: Profile,
}

impl Observer<'_> {
    /// The value at `slot` of [`Study::influence`]: a constant if it decides something.
    fn scalar(&self, g: &mut Graph, slot: usize, component: usize, ty: Scalar, bits: Option<u32>) -> Val {
        match bits.filter(|_| self.study.influence[slot] != Influence::None) {
            Some(bits) => g.constant(ty, bits),
            None => g.leaf(Kind::Uniform(4 * slot + component), ty, Range::full(ty)),
        }
    }
}

fn unknown_element(g: &mut Graph, element: ElementType) -> Vec<Lanes> {
    let ty = element.component.stored();
    let range = stored_range(element.component);
    (0..element.width).map(|_| Lanes::splat(1, g.unknown(ty, range))).collect()
}

impl Host for Observer<'_> {
    fn literal(&mut self, g: &mut Graph, index: usize) -> Val {
        let code = &self.study.code;
        let bits = code.usage.literals[index].to_bits();
        self.scalar(g, code.signature.params.len() + index, 0, Scalar::Float, Some(bits))
    }

    fn argument(&mut self, g: &mut Graph, param: usize, component: usize, ty: Scalar) -> Lanes {
        let value = self.argument.and_then(|argument| argument(param));
        Lanes::splat(1, self.scalar(g, param, component, ty, value.map(|value| value.bits[component])))
    }

    fn position(&mut self, g: &mut Graph, position: Position) -> Lanes {
        let (ty, range) = match position {
            Position::OnEdge => (Scalar::Bool, Range::full(Scalar::Bool)),
            _ => (Scalar::Int, Range::new(0, MAX_LEN as i64 - 1)),
        };
        Lanes::splat(1, g.leaf(Kind::Coord(g.len()), ty, range))
    }

    fn read(&mut self, g: &mut Graph, param: usize, access: Access<Lanes>) -> Traced<Vec<Lanes>> {
        if let Access::Neighbour(offsets) = &access {
            for (reach, offset) in self.profile.reach.iter_mut().zip(offsets.iter().rev()) {
                let is_unknown = self.study.has_float_offsets && g.bits(offset[0]) != Some(0);
                let distance = if is_unknown { MAX_LEN } else { g.range(offset[0]).magnitude() as usize };
                *reach = distance.max(*reach);
                self.offsets.push(offset[0]);
            }
        }
        let element = unknown_element(g, self.study.code.signature.params[param].kind.element());
        if !matches!(access, Access::InPlace) {
            self.gathered.push(element[0][0]);
        }
        Ok(element)
    }

    fn combine(&mut self, g: &mut Graph, param: usize, _: &[Lanes]) -> Traced<Vec<Lanes>> {
        Ok(unknown_element(g, self.study.code.signature.params[param].kind.element()))
    }

    fn limit_loop(&mut self, g: &mut Graph, head: &LoopHead) -> Traced<LoopLimit> {
        self.loop_heads.push(head.values.map(|lanes| lanes[0]));
        let (trips, counter) = match (head.extent, self.argument) {
            (Some(extent), _) => extent,
            (None, None) => (MAX_TRIPS, Range::full(g.ty(head.values[0][0]))),
            (None, Some(_)) => {
                let message = format!("this loop is not sure to end within {MAX_TRIPS} trips");
                let hint = "a loop's start, bound and step must be constants or scalar arguments, and the \
                            step must lead to the bound; to stop on data, `break`";
                return Err(Stop::Fault(self.study.code.usage.loops[head.site].fault(message, hint)));
            }
        };
        if head.is_constant && g.ty(head.values[0][0]) == Scalar::Float {
            self.float_trips += trips;
            if self.float_trips > MAX_TRIPS {
                return Err(Stop::TooManyTrips);
            }
        }
        let known = &mut self.profile.loops[head.site];
        *known = (known.0.max(trips as u32), known.1.max(counter.magnitude() as u32));
        Ok(LoopLimit { trips: g.int(trips), counter, may_unroll: false })
    }
}
