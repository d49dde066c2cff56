//! Tracing loops. Short constant ones are unrolled, so that their offsets become constants.

use super::lanes::Lanes;
use super::trace::{Frame, REGISTERS_PER_STATEMENT, Traced, Tracer};
use crate::ir::{Graph, Range, Val};
use crate::lang::For;
use crate::scalar::{Op, Scalar};

/// The most trips that one element's loops may make in all.
pub(super) const MAX_TRIPS: i64 = 1 << 24;

/// The most trips that are unrolled, and the same for a loop that could have stopped early.
const MAX_UNROLLED_TRIPS: [i64; 2] = [64, 4];
/// What one unrolled loop may add. Larger shaders cost more to compile than they save.
const UNROLL_WEIGHT: usize = 3000;
/// Code that folds away adds no weight, but still takes time to trace.
const UNROLL_STATEMENTS: usize = 1 << 16;
/// Nothing is unrolled into a graph larger than this.
const MAX_UNROLLED_GRAPH: usize = 30_000;
/// Nor once a kernel has run this many statements.
const MAX_UNROLLED_STATEMENTS: usize = 1 << 19;

/// What the values in a loop's head show about it.
pub(super) struct LoopHead {
    pub site: usize,
    /// The start, the bound and the step.
    pub values: [Lanes; 3],
    /// The most trips and the counter's range, if the loop is sure to end within the limit.
    pub extent: Option<(i64, Range)>,
    /// Whether every lane makes exactly that many trips.
    pub is_constant: bool,
}

pub(super) struct LoopLimit {
    pub trips: Val,
    pub counter: Range,
    pub may_unroll: bool,
}

impl Tracer<'_> {
    #[inline(never)]
    pub fn for_loop(&mut self, code: &For, frame: &mut Frame) -> Traced<()> {
        let values = [code.start, code.bound, code.step].map(|reg| frame.registers[reg].value);
        let is_constant = values.iter().all(|lanes| lanes.is_uniform() && self.g.bits(lanes[0]).is_some());
        let head = LoopHead { site: code.site, values, extent: extent(self.g, code, values), is_constant };
        let limit = self.with_host(|host, g| host.limit_loop(g, &head))?;

        let (entering, continued, returned) = (frame.active, frame.continued, frame.returned);
        frame.returned = self.mask(false);
        let trips = self.g.value(limit.trips).filter(|_| is_constant && limit.may_unroll);
        if !trips.map_or(Ok(false), |trips| self.try_unrolling(code, trips, frame))? {
            self.rolled_loop(code, &head, &limit, frame)?;
        }
        frame.active = entering.and_not(self.g, frame.returned);
        frame.returned = returned.or(self.g, frame.returned);
        frame.continued = continued;
        Ok(())
    }

    /// Runs the body once. Afterwards the active lanes are those that go on to the next trip.
    fn trip(&mut self, code: &For, counter: Lanes, frame: &mut Frame) -> Traced<()> {
        let entering = frame.active;
        frame.continued = self.mask(false);
        frame.define(&[code.counter], &[counter]);
        self.block(&code.body, frame)?;
        frame.active = if code.can_leave { frame.active.or(self.g, frame.continued) } else { entering };
        Ok(())
    }

    fn try_unrolling(&mut self, code: &For, trips: i64, frame: &mut Frame) -> Traced<bool> {
        let is_too_large = trips > MAX_UNROLLED_TRIPS[usize::from(code.can_leave)]
            || self.g.weight > MAX_UNROLLED_GRAPH
            || self.statements_run > MAX_UNROLLED_STATEMENTS;
        if trips > 1 && (is_too_large || self.rolled.contains(&code.site)) {
            return Ok(false);
        }
        let masks_before = (frame.active, frame.returned);
        let changed_before = frame.values(&code.changed);
        let mut counter = frame.registers[code.start].value;
        let step = frame.registers[code.step].value;
        let (statements_before, weight_before) = (self.statements_run, self.g.weight);
        let trips = trips as usize;
        for done in 1..=trips {
            self.trip(code, counter, frame)?;
            counter = counter.zip(step, |counter, step| self.g.apply(code.step_op, &[counter, step]));
            let will_exceed = |spent: usize, budget: usize| done < trips && spent * trips > budget * done;
            if will_exceed(self.statements_run - statements_before, UNROLL_STATEMENTS)
                || will_exceed(self.g.weight - weight_before, UNROLL_WEIGHT)
            {
                (frame.active, frame.returned) = masks_before;
                frame.set(&code.changed, changed_before);
                self.rolled.insert(code.site);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn rolled_loop(
        &mut self,
        code: &For,
        head: &LoopHead,
        limit: &LoopLimit,
        frame: &mut Frame,
    ) -> Traced<()> {
        let [start, bound, step] = head.values;
        let ty = self.g.ty(start[0]);
        let mut firsts = frame.values(&code.changed);
        firsts.extend([frame.active, frame.returned, start]);
        let (trip, currents) = self.g.open_loop(limit.trips, &flatten(&firsts));
        let mut currents = self.regroup(&currents);
        let [alive, returned, summed] = last_three(&mut currents);
        frame.set(&code.changed, currents);

        // An integer counter is derived from the trip number, which keeps its range known.
        let counter = match ty {
            Scalar::Float => summed,
            _ => start.zip(step, |start, step| {
                let trip = self.g.convert(trip, ty);
                let moved = self.g.apply(Op::Mul, &[trip, step]);
                let counter = self.g.apply(code.step_op, &[start, moved]);
                self.g.assume(counter, limit.counter)
            }),
        };
        let holds = match head.is_constant {
            true => self.mask(true),
            false => counter.zip(bound, |counter, bound| compare(self.g, code, counter, bound)),
        };
        // A lane that is done must stay so, though its counter moves on and may wrap round.
        let alive = if code.can_leave || !holds.is_uniform() { alive } else { frame.active };
        let running = alive.and(self.g, holds);
        let proceed = running.iter().fold(running[0], |any, &lane| self.g.or(any, lane));
        // Whatever decides that the body runs at all need not be tested inside it.
        frame.active = match (running.is_uniform(), holds.is_uniform()) {
            (true, _) => self.mask(true),
            (_, true) => alive,
            _ => running,
        };
        if code.can_leave {
            frame.returned = returned;
        }
        self.trip(code, counter, frame)?;

        let mut nexts = frame.values(&code.changed);
        let summed = summed.zip(step, |counter, step| self.g.apply(code.step_op, &[counter, step]));
        nexts.extend([frame.active, frame.returned, summed]);
        let finals = self.g.close_loop(proceed, &flatten(&nexts));
        let mut finals = self.regroup(&finals);
        let [_, returned, _] = last_three(&mut finals);
        frame.set(&code.changed, finals);
        self.clear_locals(code, frame);
        frame.returned = if frame.returned.is_never(self.g) { frame.returned } else { returned };
        Ok(())
    }

    /// A later trace of the body may skip a branch and still select from its registers, which must
    /// not then hold values that exist only inside this loop.
    fn clear_locals(&mut self, code: &For, frame: &mut Frame) {
        for local in &mut frame.registers[code.locals.clone()] {
            local.value = Lanes::splat(self.lanes, self.g.constant(self.g.ty(local.value[0]), 0));
        }
        self.statements_run += code.locals.len() / REGISTERS_PER_STATEMENT;
    }

    fn regroup(&self, vals: &[Val]) -> Vec<Lanes> {
        vals.chunks(self.lanes).map(|chunk| Lanes::from_fn(self.lanes, |lane| chunk[lane])).collect()
    }
}

fn flatten(values: &[Lanes]) -> Vec<Val> {
    values.iter().flat_map(|lanes| lanes.iter().copied()).collect()
}

fn last_three(values: &mut Vec<Lanes>) -> [Lanes; 3] {
    let last = values.split_off(values.len() - 3);
    [last[0], last[1], last[2]]
}

fn compare(g: &mut Graph, code: &For, counter: Val, bound: Val) -> Val {
    let op = if code.includes_bound { Op::LessEqual } else { Op::Less };
    g.apply(op, &if code.is_descending { [bound, counter] } else { [counter, bound] })
}

/// The most trips, and the range of the counter up to the value that ends the loop.
fn extent(g: &Graph, code: &For, values: [Lanes; 3]) -> Option<(i64, Range)> {
    let ty = g.ty(values[0][0]);
    // Turn the loop round if need be, so that it counts upward.
    let direction = if code.is_descending { -1 } else { 1 };
    let step_sign = if code.step_op == Op::Sub { -direction } else { direction };
    if ty == Scalar::Float {
        let [start, bound, step] =
            values.map(|lanes| g.bits(lanes[0]).filter(|_| lanes.is_uniform()).map(f32::from_bits));
        let (start, bound, step) =
            (start? * direction as f32, bound? * direction as f32, step? * step_sign as f32);
        let counters = std::iter::successors(Some(start), |counter| Some(counter + step));
        let holds = |counter: f32| counter < bound || (code.includes_bound && counter == bound);
        let trips = counters.take(MAX_TRIPS as usize + 1).position(|counter| !holds(counter))?;
        return Some((trips as i64, Range::full(ty)));
    }
    let range = |lanes: Lanes, sign: i64| {
        let range = lanes.iter().map(|&val| g.range(val)).reduce(Range::union)?;
        Some(range.times(Range::new(sign, sign)))
    };
    let (start, bound, step) =
        (range(values[0], direction)?, range(values[1], direction)?, range(values[2], step_sign)?);
    let last = bound.hi - i64::from(!code.includes_bound);
    let (trips, end) = match last < start.lo {
        true => (0, start.hi),
        false if step.lo < 1 => return None,
        false => ((last - start.lo) / step.lo + 1, start.hi.max(last + step.hi)),
    };
    let counter = Range::new(start.lo, end).times(Range::new(direction, direction));
    (trips <= MAX_TRIPS && counter.within(Range::full(ty))).then_some((trips, counter))
}
