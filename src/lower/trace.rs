//! Runs a kernel's code symbolically, adding what it computes to a graph.
//!
//! The lanes of a texel run in lockstep under a mask, so that they can share loops and fetches.
//! Every call is inlined, which lets ranges and constants flow through helpers.

use rustc_hash::FxHashSet;

use super::lanes::Lanes;
use super::looping::{LoopHead, LoopLimit};
use crate::ir::{Graph, Val};
use crate::lang::{Access, Callee, Diagnostic, Function, Position, Reg, Stmt, Value, library_function};
use crate::scalar::Scalar;

/// Clearing this many registers counts as one statement of a [`Budget`].
pub(super) const REGISTERS_PER_STATEMENT: usize = 8;

/// Why tracing stopped.
#[derive(Debug)]
pub(super) enum Stop {
    /// The code grew past its budget.
    TooLarge,
    TooManyTrips,
    Fault(Diagnostic),
}

pub(super) type Traced<T> = Result<T, Stop>;

/// Supplies whatever a kernel takes from outside.
pub(super) trait Host {
    fn literal(&mut self, g: &mut Graph, index: usize) -> Val;
    fn argument(&mut self, g: &mut Graph, param: usize, component: usize, ty: Scalar) -> Lanes;
    fn position(&mut self, g: &mut Graph, position: Position) -> Lanes;
    fn read(&mut self, g: &mut Graph, param: usize, access: Access<Lanes>) -> Traced<Vec<Lanes>>;
    fn combine(&mut self, g: &mut Graph, param: usize, args: &[Lanes]) -> Traced<Vec<Lanes>>;
    fn limit_loop(&mut self, g: &mut Graph, head: &LoopHead) -> Traced<LoopLimit>;
}

/// How much a trace may do.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// Statements that it may run.
    pub statements: usize,
    /// The size that the graph may reach.
    pub nodes: usize,
}

impl Budget {
    /// For code whose size a study has already accepted.
    pub const UNLIMITED: Self = Self { statements: usize::MAX, nodes: usize::MAX };
}

pub(super) struct Tracer<'t> {
    pub g: &'t mut Graph,
    /// Absent for library functions, which take nothing from outside.
    pub host: Option<&'t mut dyn Host>,
    pub lanes: usize,
    pub budget: Budget,
    pub statements_run: usize,
    /// Loops found too large to unroll.
    pub rolled: FxHashSet<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub value: Lanes,
    /// The mask under which it was defined. An assignment under the same mask needs no selection.
    pub scope: Lanes,
}

/// The state of one inlined call.
pub(super) struct Frame {
    pub registers: Vec<Register>,
    /// The lanes that reach the present statement.
    pub active: Lanes,
    /// The lanes waiting for the innermost loop's next trip.
    pub continued: Lanes,
    pub returned: Lanes,
}

/// Calls a library function on one lane.
pub(super) fn call_library(g: &mut Graph, name: &str, args: &[Val]) -> Val {
    let args: Vec<Lanes> = args.iter().map(|&arg| Lanes::splat(1, arg)).collect();
    let results = Tracer::new(g, None, 1, Budget::UNLIMITED).run(&library_function(name), &args);
    results.expect("library functions have no loops and no budget")[0][0]
}

impl<'t> Tracer<'t> {
    pub fn new(g: &'t mut Graph, host: Option<&'t mut dyn Host>, lanes: usize, budget: Budget) -> Self {
        Self { g, host, lanes, budget, statements_run: 0, rolled: FxHashSet::default() }
    }

    pub fn run(&mut self, function: &Function, args: &[Lanes]) -> Traced<Vec<Lanes>> {
        let all = self.mask(true);
        self.call(function, args, &all)
    }

    pub fn mask(&mut self, value: bool) -> Lanes {
        Lanes::splat(self.lanes, self.g.bool(value))
    }

    pub fn with_host<T>(&mut self, ask: impl FnOnce(&mut dyn Host, &mut Graph) -> T) -> T {
        ask(self.host.as_deref_mut().expect("only a kernel has arguments and loops"), self.g)
    }

    fn call(&mut self, function: &Function, args: &[Lanes], active: &Lanes) -> Traced<Vec<Lanes>> {
        let mut frame = self.new_frame(function, args, active);
        self.block(&function.body, &mut frame)?;
        Ok(frame.values(&function.results))
    }

    #[inline(never)]
    fn new_frame(&mut self, function: &Function, args: &[Lanes], &active: &Lanes) -> Frame {
        let zeros = [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float].map(|ty| self.g.constant(ty, 0));
        let mut registers: Vec<Register> = (function.registers.iter())
            .map(|&ty| Register { value: Lanes::splat(self.lanes, zeros[ty as usize]), scope: active })
            .collect();
        for (&param, &arg) in function.params.iter().zip(args) {
            registers[param].value = arg;
        }
        self.statements_run += registers.len() / REGISTERS_PER_STATEMENT;
        let none = self.mask(false);
        Frame { registers, active, continued: none, returned: none }
    }

    pub fn block(&mut self, statements: &[Stmt], frame: &mut Frame) -> Traced<()> {
        for stmt in statements {
            if frame.active.is_never(self.g) {
                break;
            }
            self.statements_run += 1;
            if self.statements_run > self.budget.statements || self.g.len() > self.budget.nodes {
                return Err(Stop::TooLarge);
            }
            self.statement(stmt, frame)?;
        }
        Ok(())
    }

    /// Nested code recurses through here, and [`Lanes`] are large. So each case is a function of its
    /// own, never inlined, which keeps its temporaries off the stack of the others.
    fn statement(&mut self, stmt: &Stmt, frame: &mut Frame) -> Traced<()> {
        match stmt {
            Stmt::Define(reg, value) => self.define(*reg, *value, frame),
            Stmt::Assign { to, from } => self.assign(*to, *from, frame),
            Stmt::Read { to, param, access } => return self.read(to, *param, access, frame),
            Stmt::Call { callee, args, results } => return self.invoke(callee, args, results, frame),
            Stmt::When(condition, body) => return self.when(*condition, body, frame),
            Stmt::For(for_loop) => return self.for_loop(for_loop, frame),
            Stmt::Break | Stmt::Continue | Stmt::Return => self.leave(stmt, frame),
        }
        Ok(())
    }

    #[inline(never)]
    fn define(&mut self, reg: Reg, value: Value, frame: &mut Frame) {
        let value = self.value(value, reg, frame);
        frame.define(&[reg], &[value]);
    }

    #[inline(never)]
    fn assign(&mut self, to: Reg, from: Reg, frame: &mut Frame) {
        let (new, old) = (frame.registers[from].value, frame.registers[to]);
        frame.registers[to].value =
            if old.scope == frame.active { new } else { frame.active.select(self.g, new, old.value) };
    }

    #[inline(never)]
    fn read(&mut self, to: &[Reg], param: usize, access: &Access, frame: &mut Frame) -> Traced<()> {
        let access = match access {
            Access::InPlace => Access::InPlace,
            Access::Neighbour(offsets) => Access::Neighbour(frame.values(offsets)),
            Access::Flat(index) => Access::Flat(frame.registers[*index].value),
            Access::Coordinates(coordinates) => Access::Coordinates(frame.values(coordinates)),
        };
        let values = self.with_host(|host, g| host.read(g, param, access))?;
        frame.define(to, &values);
        Ok(())
    }

    fn invoke(&mut self, callee: &Callee, args: &[Reg], results: &[Reg], frame: &mut Frame) -> Traced<()> {
        let args = frame.values(args);
        let values = match callee {
            // Functions have no side effects, so the mask matters only to end loops early.
            Callee::Function(function) if function.loop_depth > 0 => {
                self.call(function, &args, &frame.active)
            }
            Callee::Function(function) => self.run(function, &args),
            Callee::Combiner(param) => self.with_host(|host, g| host.combine(g, *param, &args)),
        };
        frame.define(results, &values?);
        Ok(())
    }

    #[inline(never)]
    fn leave(&mut self, how: &Stmt, frame: &mut Frame) {
        match how {
            Stmt::Continue => frame.continued = frame.continued.or(self.g, frame.active),
            Stmt::Return => frame.returned = frame.returned.or(self.g, frame.active),
            _ => {}
        }
        frame.active = self.mask(false);
    }

    #[inline(never)]
    fn when(&mut self, condition: Reg, body: &[Stmt], frame: &mut Frame) -> Traced<()> {
        let branch = Branch::enter(self.g, condition, frame);
        self.block(body, frame)?;
        branch.rejoin(self.g, frame);
        Ok(())
    }

    fn value(&mut self, value: Value, reg: Reg, frame: &Frame) -> Lanes {
        let ty = self.g.ty(frame.registers[reg].value[0]);
        let same_in_every_lane = match value {
            Value::Const(bits) => self.g.constant(ty, bits),
            Value::Literal(index) => self.with_host(|host, g| host.literal(g, index)),
            Value::Argument { param, component } => {
                return self.with_host(|host, g| host.argument(g, param, component, ty));
            }
            Value::Position(position) => return self.with_host(|host, g| host.position(g, position)),
            Value::Copy(from) => return frame.registers[from].value,
            Value::Apply(op, operands) => {
                return Lanes::from_fn(self.lanes, |lane| {
                    self.g.apply(op, &operands.map(|reg| frame.registers[reg].value[lane])[..op.arity()])
                });
            }
        };
        Lanes::splat(self.lanes, same_in_every_lane)
    }
}

/// The masks at the start of conditional code.
struct Branch {
    condition: Lanes,
    before: Lanes,
    entering: Lanes,
}

impl Branch {
    fn enter(g: &mut Graph, condition: Reg, frame: &mut Frame) -> Self {
        let (condition, before) = (frame.registers[condition].value, frame.active);
        frame.active = before.and(g, condition);
        Self { condition, before, entering: frame.active }
    }

    fn rejoin(&self, g: &mut Graph, frame: &mut Frame) {
        frame.active = match frame.active == self.entering {
            true => self.before,
            false => self.before.and_not(g, self.condition).or(g, frame.active),
        };
    }
}

impl Frame {
    pub fn values(&self, regs: &[Reg]) -> Vec<Lanes> {
        regs.iter().map(|&reg| self.registers[reg].value).collect()
    }

    /// Replaces values, whichever lanes are active.
    pub fn set(&mut self, regs: &[Reg], values: Vec<Lanes>) {
        for (&reg, value) in regs.iter().zip(values) {
            self.registers[reg].value = value;
        }
    }

    pub fn define(&mut self, regs: &[Reg], values: &[Lanes]) {
        for (&reg, &value) in regs.iter().zip(values) {
            self.registers[reg] = Register { value, scope: self.active };
        }
    }
}
