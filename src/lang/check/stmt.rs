//! Statements.

use super::{Checked, Checker, Returns, Role, Variable};
use crate::lang::ast::{self, Expr, StmtKind, Word};
use crate::lang::{Span, Stmt, Value};
use crate::scalar::{Op, Scalar, Type};

/// Whether execution can pass the end of a statement.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flow {
    Continues,
    Ends,
}

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, statements: &'a [ast::Stmt<'a>]) -> Checked<Flow> {
        statements.iter().try_fold(Flow::Continues, |flow, stmt| Ok(flow.max(self.statement(stmt)?)))
    }

    pub(super) fn statement(&mut self, stmt: &'a ast::Stmt<'a>) -> Checked<Flow> {
        match &stmt.kind {
            StmtKind::Declare { ty, is_const, variables } => {
                for (name, value) in variables {
                    self.declaration(*name, *ty, *is_const, value.as_ref())?;
                }
            }
            StmtKind::Evaluate(list) => list.iter().try_for_each(|expr| self.effect(expr))?,
            StmtKind::Block(statements) => {
                let (flow, body) = self.block(|checker| checker.statements(statements))?;
                self.frame.function.body.extend(body);
                return Ok(flow);
            }
            StmtKind::If(arms, otherwise) => return self.conditional(arms, otherwise.as_deref()),
            StmtKind::For(for_loop) => self.for_loop(for_loop)?,
            StmtKind::Return(value) => {
                self.return_statement(value.as_ref(), stmt.span)?;
                return Ok(Flow::Ends);
            }
            StmtKind::Break | StmtKind::Continue => {
                if self.frame.open_loops == 0 {
                    return Err(stmt.span.fault("this is outside any loop", "leave a kernel with `return`"));
                }
                self.emit(if matches!(stmt.kind, StmtKind::Break) { Stmt::Break } else { Stmt::Continue });
                return Ok(Flow::Ends);
            }
            StmtKind::Function(helper) if self.frame.nesting == 0 => self.helper(helper, false)?,
            StmtKind::Function(helper) => {
                return Err(helper
                    .name
                    .span
                    .fault("a function is defined inside a block", "move it to the top"));
            }
        }
        Ok(Flow::Continues)
    }

    fn declaration(
        &mut self,
        name: Word<'a>,
        ty: Type,
        is_const: bool,
        value: Option<&'a Expr<'a>>,
    ) -> Checked<()> {
        let regs = match value {
            Some(value) => {
                let value = self.expr(value)?;
                let value = self.coerce(value, ty)?;
                self.copy(&value.regs)
            }
            None => (0..ty.width).map(|_| self.define(ty.scalar, Value::Const(0))).collect(),
        };
        let role = if is_const { Role::Const } else { Role::Mutable };
        self.declare(name, Variable { scalar: ty.scalar, regs, role })
    }

    /// The arms are laid side by side, so a long `else if` chain does not nest.
    fn conditional(
        &mut self,
        arms: &'a [(Expr<'a>, ast::Stmt<'a>)],
        otherwise: Option<&'a ast::Stmt<'a>>,
    ) -> Checked<Flow> {
        let mut undecided = self.define(Scalar::Bool, Value::Const(1));
        let mut flow = Flow::Ends;
        for (condition, body) in arms {
            let holds = self.when(undecided, |checker| checker.condition(condition))?;
            let chosen = self.apply(Op::And, &[undecided, holds]);
            flow = flow.min(self.when(chosen, |checker| checker.statement(body))?);
            let fails = self.apply(Op::Not, &[holds]);
            undecided = self.apply(Op::And, &[undecided, fails]);
        }
        match otherwise {
            Some(body) => Ok(flow.min(self.when(undecided, |checker| checker.statement(body))?)),
            None => Ok(Flow::Continues),
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<&'a Expr<'a>>, span: Span) -> Checked<()> {
        let value = value.map(|value| self.expr(value)).transpose()?;
        match (self.frame.returns.clone(), value) {
            (Returns::Nothing, None) | (Returns::Anything, Some(_)) => {}
            (Returns::Value(ty, results), Some(value)) => {
                let value = self.coerce(value, ty)?;
                self.assign(&results, &value.regs);
            }
            (Returns::Element(element, results), Some(value)) => {
                let stored = self.store(value, element)?;
                self.assign(&results, &stored);
            }
            (Returns::Nothing, Some(value)) => {
                let hint = "a `void` function, and a kernel with named outputs, use a bare `return;`";
                return Err(value.span.fault("no value can be returned here", hint));
            }
            (_, None) => return Err(span.fault("this `return` has no value", "every element needs a result")),
        }
        self.emit(Stmt::Return);
        Ok(())
    }
}
