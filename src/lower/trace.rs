//! Runs a kernel's code symbolically, adding what it computes to a graph.
//!
//! The lanes of a texel run in lockstep under a mask, so that they can share loops and fetches.
//! Every call is inlined, which lets ranges and constants flow through helpers.

use super::lanes::Lanes;
use super::looping::{LoopHead, LoopLimit};
use crate::ir::{Graph, Val};
use crate::lang::{Access, Callee, Diagnostic, Function, Position, Reg, Stmt, Value, library_function};
use crate::scalar::Scalar;

/// Why tracing stopped.
#[derive(Debug)]
pub(super) enum Stop {
    /// The code grew past its budget.
    TooLarge,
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
    pub rolled: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Register {
    pub value: Lanes,
    /// The mask under which it was defined. An assignment under the same mask needs no selection.
    pub scope: Lanes,
}

/// The state of one inlined call.
#[derive(Clone)]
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
        Self { g, host, lanes, budget, statements_run: 0, rolled: Vec::new() }
    }

    pub fn run(&mut self, function: &Function, args: &[Lanes]) -> Traced<Vec<Lanes>> {
        let all = self.mask(true);
        self.call(function, args, all)
    }

    pub fn mask(&mut self, value: bool) -> Lanes {
        Lanes::splat(self.lanes, self.g.bool(value))
    }

    pub fn with_host<T>(&mut self, ask: impl FnOnce(&mut dyn Host, &mut Graph) -> T) -> T {
        ask(self.host.as_deref_mut().expect("only a kernel has arguments and loops"), self.g)
    }

    fn call(&mut self, function: &Function, args: &[Lanes], active: Lanes) -> Traced<Vec<Lanes>> {
        let zeros = [Scalar::Bool, Scalar::Int, Scalar::Uint, Scalar::Float].map(|ty| self.g.constant(ty, 0));
        let mut registers: Vec<Register> = (function.registers.iter())
            .map(|&ty| Register { value: Lanes::splat(self.lanes, zeros[ty as usize]), scope: active })
            .collect();
        for (&param, &arg) in function.params.iter().zip(args) {
            registers[param].value = arg;
        }
        self.statements_run += registers.len() / 8;
        let none = self.mask(false);
        let mut frame = Frame { registers, active, continued: none, returned: none };
        self.block(&function.body, &mut frame)?;
        Ok(frame.values(&function.results))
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

    fn statement(&mut self, stmt: &Stmt, frame: &mut Frame) -> Traced<()> {
        match stmt {
            Stmt::Define(reg, value) => {
                let value = self.value(*value, *reg, frame);
                frame.define(&[*reg], &[value]);
            }
            Stmt::Assign { to, from } => {
                let (new, old) = (frame.registers[*from].value, frame.registers[*to]);
                frame.registers[*to].value =
                    if old.scope == frame.active { new } else { frame.active.select(self.g, new, old.value) };
            }
            Stmt::Read { to, param, access } => {
                let access = match access {
                    Access::InPlace => Access::InPlace,
                    Access::Neighbour(offsets) => Access::Neighbour(frame.values(offsets)),
                    Access::Flat(index) => Access::Flat(frame.registers[*index].value),
                    Access::Coordinates(coordinates) => Access::Coordinates(frame.values(coordinates)),
                };
                let values = self.with_host(|host, g| host.read(g, *param, access))?;
                frame.define(to, &values);
            }
            Stmt::Call { callee, args, results } => {
                let args = frame.values(args);
                let values = match callee {
                    // Functions have no side effects, so the mask matters only to end loops early.
                    Callee::Function(function) if function.has_loop => {
                        self.call(function, &args, frame.active)?
                    }
                    Callee::Function(function) => self.run(function, &args)?,
                    Callee::Combiner(param) => self.with_host(|host, g| host.combine(g, *param, &args))?,
                };
                frame.define(results, &values);
            }
            Stmt::When(condition, body) => self.when(frame.registers[*condition].value, body, frame)?,
            Stmt::For(for_loop) => self.for_loop(for_loop, frame)?,
            Stmt::Break | Stmt::Continue | Stmt::Return => {
                match stmt {
                    Stmt::Continue => frame.continued = frame.continued.or(self.g, frame.active),
                    Stmt::Return => frame.returned = frame.returned.or(self.g, frame.active),
                    _ => {}
                }
                frame.active = self.mask(false);
            }
        }
        Ok(())
    }

    fn when(&mut self, condition: Lanes, body: &[Stmt], frame: &mut Frame) -> Traced<()> {
        let before = frame.active;
        let entering = before.and(self.g, condition);
        frame.active = entering;
        self.block(body, frame)?;
        frame.active = match frame.active == entering {
            true => before,
            false => before.and_not(self.g, condition).or(self.g, frame.active),
        };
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

impl Frame {
    pub fn values(&self, regs: &[Reg]) -> Vec<Lanes> {
        regs.iter().map(|&reg| self.registers[reg].value).collect()
    }

    pub fn define(&mut self, regs: &[Reg], values: &[Lanes]) {
        for (&reg, &value) in regs.iter().zip(values) {
            self.registers[reg] = Register { value, scope: self.active };
        }
    }
}
