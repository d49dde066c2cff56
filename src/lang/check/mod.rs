//! Resolves names and types, and takes vectors apart into scalar registers.

mod array;
mod call;
mod convert;
mod expr;
mod function;
mod looping;
mod operator;
mod place;
mod stmt;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use function::{kernel, library};

use super::ast::{Number, ParamType, Word};
use super::diagnostic::closest;
use super::{Diagnostic, Function, Param, Reg, Span, Stmt, Usage, Value};
use crate::element::ElementType;
use crate::scalar::{Op, Scalar, Type};

type Checked<T> = Result<T, Diagnostic>;

/// One definition of a function name.
#[derive(Clone)]
pub(super) struct Overload {
    params: Vec<ParamType>,
    result: Option<Type>,
    /// Whether a call on vectors applies this scalar function to each component.
    is_componentwise: bool,
    pub function: Arc<Function>,
}

pub(super) type Functions = FxHashMap<String, Vec<Overload>>;

/// The value of an expression.
#[derive(Clone, Debug)]
struct Operand {
    scalar: Scalar,
    regs: Vec<Reg>,
    /// The number, if the expression is a literal. Literals convert more freely.
    literal: Option<Number>,
    span: Span,
}

impl Operand {
    fn new(scalar: Scalar, regs: Vec<Reg>, span: Span) -> Self {
        Self { scalar, regs, literal: None, span }
    }

    fn ty(&self) -> Type {
        Type::new(self.scalar, self.regs.len())
    }

    /// Component `k`. A scalar stands for every component.
    fn component(&self, k: usize) -> Reg {
        self.regs[k.min(self.regs.len() - 1)]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Mutable,
    Const,
    Counter,
    Output(ElementType),
}

#[derive(Clone)]
struct Variable {
    scalar: Scalar,
    regs: Vec<Reg>,
    role: Role,
}

/// What `return` does in the function being checked.
#[derive(Clone, Default)]
enum Returns {
    #[default]
    Nothing,
    /// It gives a value of this type.
    Value(Type, Vec<Reg>),
    /// It gives an element, which is converted to its stored form.
    Element(ElementType, Vec<Reg>),
    Anything,
}

/// The function being checked.
#[derive(Default)]
struct Frame<'a> {
    function: Function,
    scopes: Vec<FxHashMap<&'a str, Variable>>,
    returns: Returns,
    /// Every register assigned so far, in order, so that a loop can tell which it changes.
    assigned: Vec<Reg>,
    open_loops: usize,
    nesting: usize,
}

struct Checker<'a> {
    params: &'a [Param],
    param_by_name: FxHashMap<&'a str, usize>,
    library: &'a Functions,
    functions: Functions,
    /// Top-level constants, each a function with no parameters.
    constants: FxHashMap<&'a str, Overload>,
    is_internal: bool,
    usage: Usage,
    frame: Frame<'a>,
}

impl<'a> Checker<'a> {
    #[inline(never)]
    fn emit(&mut self, stmt: Stmt) {
        self.frame.function.body.push(stmt);
    }

    fn register(&mut self, scalar: Scalar) -> Reg {
        self.frame.function.registers.push(scalar);
        self.frame.function.registers.len() - 1
    }

    fn registers(&mut self, ty: Type) -> Vec<Reg> {
        (0..ty.width).map(|_| self.register(ty.scalar)).collect()
    }

    fn scalar_of(&self, reg: Reg) -> Scalar {
        self.frame.function.registers[reg]
    }

    #[inline(never)]
    fn define(&mut self, scalar: Scalar, value: Value) -> Reg {
        let reg = self.register(scalar);
        self.emit(Stmt::Define(reg, value));
        reg
    }

    /// New registers with the present values of `regs`.
    fn copy(&mut self, regs: &[Reg]) -> Vec<Reg> {
        regs.iter().map(|&reg| self.define(self.scalar_of(reg), Value::Copy(reg))).collect()
    }

    fn assign(&mut self, to: &[Reg], from: &[Reg]) {
        for (&to, &from) in to.iter().zip(from) {
            self.frame.assigned.push(to);
            self.emit(Stmt::Assign { to, from });
        }
    }

    #[inline(never)]
    fn apply(&mut self, op: Op, operands: &[Reg]) -> Reg {
        let scalar = op.result(|k| self.scalar_of(operands[k]));
        self.define(scalar, Value::Apply(op, [0, 1, 2].map(|k| operands[k.min(operands.len() - 1)])))
    }

    /// Applies `op` to each component. The operands are scalars or vectors of one width.
    fn componentwise(&mut self, op: Op, operands: &[&Operand], span: Span) -> Operand {
        let width = operands.iter().map(|operand| operand.regs.len()).max().unwrap_or(1);
        let regs: Vec<Reg> = (0..width)
            .map(|k| self.apply(op, &operands.iter().map(|operand| operand.component(k)).collect::<Vec<_>>()))
            .collect();
        Operand::new(self.scalar_of(regs[0]), regs, span)
    }

    /// Runs `check` in a scope of its own, and gives the statements that it made.
    fn block<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<(T, Vec<Stmt>)> {
        let outer = std::mem::take(&mut self.frame.function.body);
        self.frame.scopes.push(FxHashMap::default());
        self.frame.nesting += 1;
        self.frame.function.depth = self.frame.function.depth.max(self.frame.nesting);
        let result = check(self)?;
        self.frame.nesting -= 1;
        self.frame.scopes.pop();
        Ok((result, std::mem::replace(&mut self.frame.function.body, outer)))
    }

    /// Runs `check`, whose statements take effect only where `condition` holds.
    fn when<T>(&mut self, condition: Reg, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (result, body) = self.block(check)?;
        self.emit(Stmt::When(condition, body));
        Ok(result)
    }

    fn declare(&mut self, name: Word<'a>, variable: Variable) -> Checked<()> {
        let scope = self.frame.scopes.last_mut().expect("a function has a scope");
        match scope.insert(name.text, variable) {
            Some(_) => Err(declared_twice(name)),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn variable(&self, name: &str) -> Option<&Variable> {
        self.frame.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    /// The parameter called `name`, unless a variable hides it.
    fn param(&self, name: &str) -> Option<usize> {
        let index = *self.param_by_name.get(name)?;
        (self.variable(name).is_none() && !self.constants.contains_key(name)).then_some(index)
    }

    fn unknown_name(&self, name: &str, span: Span) -> Diagnostic {
        let arguments = || self.params.iter().map(|param| &*param.name);
        let variables = self.frame.scopes.iter().flat_map(|scope| scope.keys().copied());
        let known = arguments().chain(variables).chain(self.constants.keys().copied());
        let hint = match closest(name, known) {
            Some(other) => format!("did you mean `{other}`?"),
            None if self.overloads(name).is_some() => {
                format!("`{name}` is a function; call it as `{name}(...)`")
            }
            None if self.params.is_empty() => "declare it, or pass it with `.arg(name, value)`".to_owned(),
            None => format!(
                "the arguments here are `{}`; `expr` and `Kernel` take more by name",
                arguments().collect::<Vec<_>>().join("`, `")
            ),
        };
        span.fault(format!("unknown name `{name}`"), hint)
    }
}

fn declared_twice(name: Word) -> Diagnostic {
    name.span.fault(format!("`{}` is declared twice", name.text), "rename one of them")
}
