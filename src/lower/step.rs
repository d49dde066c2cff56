//! One step of a pass: gives its kernel arguments, a position and array reads.

use super::lanes::Lanes;
use super::looping::{LoopHead, LoopLimit};
use super::texel::stored_range;
use super::trace::{Budget, Host, Stop, Traced, Tracer};
use super::{Lowering, word};
use crate::error::Result;
use crate::ir::{Graph, Range, Val};
use crate::lang::{Access, Outputs, Position};
use crate::pass::{Arg, ArrayArg, BorderRule, Origin, Step};
use crate::scalar::{Op, Scalar};

impl<'a> Lowering<'a> {
    /// The stored form of the results of step `id` at these flat indices.
    pub fn step(&mut self, g: &mut Graph, id: usize, index: Lanes) -> Result<Vec<Lanes>> {
        self.traced_step(g, id, index).map_err(|stop| stop.into_error(&self.pass.steps[id].code.0))
    }

    fn traced_step(&mut self, g: &mut Graph, id: usize, index: Lanes) -> Traced<Vec<Lanes>> {
        let key = (id, index, g.open_loop);
        if !self.computed.contains_key(&key) {
            // A reader that discards the result may ask for any index, so what the step takes for
            // granted about its own position does not hold outside it.
            let inside = std::mem::take(&mut self.inside);
            let results = self.trace(g, &self.pass.steps[id], index, &[])?;
            self.inside = inside;
            self.computed.insert(key, results);
        }
        Ok(self.computed[&key].clone())
    }

    fn trace(
        &mut self,
        g: &mut Graph,
        step: &'a Step,
        index: Lanes,
        operands: &[Lanes],
    ) -> Traced<Vec<Lanes>> {
        let mut host = StepHost { lowering: self, step, index, operands, in_place: Vec::new() };
        // These come first so that a chain of steps recurses from here, not from deep in a body.
        for (param, reads) in step.code.0.usage.reads.iter().enumerate() {
            let values = if reads.in_place { host.read_in_place(g, param)? } else { Vec::new() };
            host.in_place.push(values);
        }
        let results =
            Tracer::new(g, Some(&mut host), index.len(), Budget::UNLIMITED).run(&step.code.0.main, &[])?;
        Ok(within_stored_ranges(g, &step.code.0.signature.outputs, &results))
    }

    fn load(&mut self, g: &mut Graph, array: &ArrayArg, index: Lanes) -> Traced<Vec<Lanes>> {
        match array.origin {
            Origin::Input(input) => Ok(self.fetch(g, input, index)),
            Origin::Step(id) => self.traced_step(g, id, index),
        }
    }
}

/// A result that was returned from inside a loop has lost its range, which encoding relies on.
fn within_stored_ranges(g: &mut Graph, outputs: &Outputs, results: &[Lanes]) -> Vec<Lanes> {
    let ranges = outputs.elements().flat_map(|element| vec![stored_range(element.component); element.width]);
    results.iter().zip(ranges).map(|(lanes, range)| lanes.map(|val| g.assume(val, range))).collect()
}

struct StepHost<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
    step: &'a Step,
    index: Lanes,
    /// For a combiner, the components of its two operands, which are its only parameters.
    operands: &'l [Lanes],
    in_place: Vec<Vec<Lanes>>,
}

impl<'a> StepHost<'_, 'a> {
    fn array(&self, param: usize) -> &'a ArrayArg {
        match &self.step.args[param] {
            Arg::Array(array) => array,
            _ => unreachable!("the checker reads only arrays"),
        }
    }

    /// The coordinates in `array` that broadcast to this lane's element.
    fn place_in(&mut self, g: &mut Graph, array: &ArrayArg, lane: usize) -> Vec<Val> {
        let Some(stretched) = array.stretched else {
            return self.lowering.unravel(g, self.index[lane], &array.dims);
        };
        let own = self.lowering.unravel(g, self.index[lane], &self.step.dims);
        let shared = &own[own.len() - usize::from(array.dims.rank)..];
        shared
            .iter()
            .enumerate()
            .map(|(axis, &at)| if stretched >> axis & 1 == 1 { g.int(0) } else { at })
            .collect()
    }

    fn read_in_place(&mut self, g: &mut Graph, param: usize) -> Traced<Vec<Lanes>> {
        let array = self.array(param);
        let index = match array.stretched {
            None => self.index,
            Some(_) => Lanes::from_fn(self.index.len(), |lane| {
                let place = self.place_in(g, array, lane);
                self.lowering.ravel(g, &place, &array.dims)
            }),
        };
        self.lowering.load(g, array, index)
    }

    /// Whether no neighbour is outside, and no element on the edge, along the step's own `axis`.
    fn is_interior(&self, axis: usize) -> bool {
        self.step.is_aligned && self.lowering.pass.interior >> axis & 1 == 1
    }

    /// The flat index that one lane reads, and whether the element is outside the array.
    fn locate(&mut self, g: &mut Graph, array: &ArrayArg, access: &Access<Lanes>, lane: usize) -> (Val, Val) {
        let (rule, zero) = (self.step.border, g.int(0));
        let (place, offsets) = match access {
            Access::Flat(index) => return self.lowering.resolve(g, rule, zero, index[lane], array.dims.len),
            Access::Neighbour(offsets) => (self.place_in(g, array, lane), offsets),
            Access::Coordinates(coordinates) => (vec![zero; coordinates.len()], coordinates),
            Access::InPlace => unreachable!("reads in place are made beforehand"),
        };
        let mut misses = g.bool(false);
        let mut coordinates = Vec::new();
        for (axis, &size) in array.dims.axes().iter().enumerate() {
            let is_safe = matches!(access, Access::Neighbour(_))
                && array.stretched.is_none_or(|stretched| stretched >> axis & 1 == 0)
                && self.is_interior(axis + usize::from(self.step.dims.rank - array.dims.rank));
            let rule = if is_safe { BorderRule::Unchecked } else { rule };
            let (coordinate, is_outside) =
                self.lowering.resolve(g, rule, place[axis], offsets[axis][lane], size);
            coordinates.push(coordinate);
            misses = g.or(misses, is_outside);
        }
        (self.lowering.ravel(g, &coordinates, &array.dims), misses)
    }

    fn is_on_edge(&mut self, g: &mut Graph, place: &[Val]) -> Val {
        let width = word(g, self.step.edge_width, Scalar::Int);
        let mut on_edge = g.bool(false);
        for (axis, (&at, &size)) in place.iter().zip(self.step.dims.axes()).enumerate() {
            if !self.is_interior(axis) {
                let remaining = g.apply(Op::Sub, &[self.lowering.size(size), at]);
                let (near, far) =
                    (g.apply(Op::Less, &[at, width]), g.apply(Op::LessEqual, &[remaining, width]));
                let either = g.or(near, far);
                on_edge = g.or(on_edge, either);
            }
        }
        on_edge
    }
}

impl Host for StepHost<'_, '_> {
    fn literal(&mut self, g: &mut Graph, index: usize) -> Val {
        word(g, self.step.literals[index], Scalar::Float)
    }

    fn argument(&mut self, g: &mut Graph, param: usize, component: usize, ty: Scalar) -> Lanes {
        let value = match self.step.args.get(param) {
            Some(Arg::Scalar(only)) => word(g, *only, ty),
            Some(Arg::Value(words)) => word(g, words[component], ty),
            Some(Arg::Size(size)) => self.lowering.size(*size),
            _ => return self.operands[param * self.operands.len() / 2 + component],
        };
        Lanes::splat(self.index.len(), value)
    }

    fn position(&mut self, g: &mut Graph, position: Position) -> Lanes {
        self.index.map(|index| {
            let place = self.lowering.unravel(g, index, &self.step.dims);
            match position {
                Position::Flat => index,
                Position::Axis(axis) => place[axis],
                Position::AxisFromEnd(back) => {
                    place.iter().rev().nth(back).copied().unwrap_or_else(|| g.int(0))
                }
                Position::OnEdge => self.is_on_edge(g, &place),
            }
        })
    }

    fn read(&mut self, g: &mut Graph, param: usize, access: Access<Lanes>) -> Traced<Vec<Lanes>> {
        if matches!(access, Access::InPlace) {
            return Ok(self.in_place[param].clone());
        }
        let array = self.array(param);
        let located: Vec<(Val, Val)> =
            (0..self.index.len()).map(|lane| self.locate(g, array, &access, lane)).collect();
        let misses = Lanes::from_fn(located.len(), |lane| located[lane].1);
        let values = self.lowering.load(g, array, Lanes::from_fn(located.len(), |lane| located[lane].0))?;
        let component = self.step.code.0.signature.params[param].kind.element().component;
        let filled = values.into_iter().zip(array.fill).map(|(value, fill)| {
            let fill = word(g, fill, g.ty(value[0]));
            let fill = g.assume(fill, stored_range(component));
            misses.select(g, Lanes::splat(value.len(), fill), value)
        });
        Ok(filled.collect())
    }

    fn combine(&mut self, g: &mut Graph, param: usize, args: &[Lanes]) -> Traced<Vec<Lanes>> {
        match &self.step.args[param] {
            Arg::Combiner(step) => self.lowering.trace(g, step, self.index, args),
            _ => unreachable!("the checker calls only combiners"),
        }
    }

    fn limit_loop(&mut self, g: &mut Graph, head: &LoopHead) -> Result<LoopLimit, Stop> {
        if let (Some((trips, counter)), true) = (head.extent, head.is_constant) {
            return Ok(LoopLimit { trips: g.int(trips), counter, may_unroll: true });
        }
        let bounds = self.step.loops[head.site];
        let magnitude = i64::from(bounds.counter);
        let counter = Range::new(-magnitude, magnitude).narrowed(Range::full(g.ty(head.values[0][0])));
        Ok(LoopLimit { trips: word(g, bounds.trips, Scalar::Int), counter, may_unroll: false })
    }
}
