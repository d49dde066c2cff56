//! `for` loops, whose form lets the number of trips be known before they run.

use super::{Checked, Checker, Role, Variable};
use crate::lang::ast::{self, Expr, ExprKind, Number};
use crate::lang::{For, Reg, Span, Stmt, Value};
use crate::scalar::{Op, Scalar};

/// The deepest nesting of loops. Each level nearly doubles the time that llvmpipe takes to compile.
const MAX_LOOP_DEPTH: usize = 12;

impl<'a> Checker<'a> {
    pub(super) fn for_loop(&mut self, head: &'a ast::For<'a>) -> Checked<()> {
        let (name, ty) = (head.counter.text, head.ty);
        if ty.width != 1 || ty.scalar == Scalar::Bool {
            return Err(head.counter.span.fault(format!("a loop cannot count with a {ty}"), "use an `int`"));
        }
        let (comparison, bound) = comparison(&head.condition, name).ok_or_else(|| {
            let hint = format!(
                "write `{name} < end`, or use `<=`, `>` or `>=`; test anything else inside, and `break`"
            );
            head.condition.span.fault("a loop's condition must compare its counter with a bound", hint)
        })?;
        let (step_op, step) = step(&head.step, name).ok_or_else(|| {
            let hint = format!("write `{name}++`, `{name}--`, `{name} += step` or `{name} -= step`");
            head.step.span.fault("a loop must move its counter by a fixed step", hint)
        })?;

        let span = head.counter.span.to(head.step.span);
        self.nest_loops(1, span)?;

        let start = self.loop_value(&head.start, head)?;
        let (first_register, first_stmt) =
            (self.frame.function.registers.len(), self.frame.function.body.len());
        let first_assignment = self.frame.assigned.len();
        let bound = self.loop_value(bound, head)?;
        let step = match step {
            Some(step) => self.loop_value(step, head)?,
            None => {
                let one = self.number(Number::Int(1), head.step.span);
                self.coerce(one, ty)?.regs[0]
            }
        };
        let counter = self.register(ty.scalar);
        let ((), body) = self.block(|checker| {
            checker.declare(
                head.counter,
                Variable { scalar: ty.scalar, regs: vec![counter], role: Role::Counter },
            )?;
            checker.frame.open_loops += 1;
            checker.statement(&head.body)?;
            checker.frame.open_loops -= 1;
            Ok(())
        })?;

        let mut changed = self.frame.assigned.split_off(first_assignment);
        changed.retain(|&reg| reg < first_register);
        changed.sort_unstable();
        changed.dedup();
        self.frame.assigned.extend(&changed);
        if reads_any(&self.frame.function.body[first_stmt..], &changed) {
            return Err(span.fault(
                "the loop changes its own bound or step",
                "keep them fixed, and `break` to stop early",
            ));
        }
        self.usage.loops.push(span);
        self.emit(Stmt::For(Box::new(For {
            site: self.usage.loops.len() - 1,
            is_descending: comparison.starts_with('>'),
            includes_bound: comparison.ends_with('='),
            can_leave: can_leave(&body, true),
            locals: counter..self.frame.function.registers.len(),
            counter,
            start,
            bound,
            step,
            step_op,
            changed,
            body,
        })));
        Ok(())
    }

    /// Notes that `levels` more loops start inside those that are open.
    pub(super) fn nest_loops(&mut self, levels: usize, span: Span) -> Checked<()> {
        let depth = self.frame.open_loops + levels;
        if depth > MAX_LOOP_DEPTH {
            let message = format!("loops are nested too deeply; the limit is {MAX_LOOP_DEPTH} levels");
            return Err(span.fault(message, "join loops into one, and split its counter with `/` and `%`"));
        }
        self.frame.function.loop_depth = self.frame.function.loop_depth.max(depth);
        Ok(())
    }

    fn loop_value(&mut self, expr: &'a Expr<'a>, head: &ast::For) -> Checked<Reg> {
        // The counter is not yet declared, so its name would silently mean something else here.
        if !std::ptr::eq(expr, &head.start) && mentions(expr, head.counter.text) {
            return Err(expr
                .span
                .fault("a loop's bound and step cannot use its counter", "use a fixed value"));
        }
        let value = self.expr(expr)?;
        Ok(self.coerce(value, head.ty)?.regs[0])
    }
}

fn is_name(expr: &Expr, name: &str) -> bool {
    matches!(expr.kind, ExprKind::Name(found) if found == name)
}

fn mentions(expr: &Expr, name: &str) -> bool {
    let any = |list: &[Expr]| list.iter().any(|expr| mentions(expr, name));
    match &expr.kind {
        ExprKind::Number(_) | ExprKind::Bool(_) | ExprKind::Name(_) => is_name(expr, name),
        ExprKind::Unary(_, inner) | ExprKind::Swizzle(inner, _) | ExprKind::Step { target: inner, .. } => {
            mentions(inner, name)
        }
        ExprKind::Chain(first, rest) => {
            mentions(first, name) || rest.iter().any(|link| mentions(&link.1, name))
        }
        ExprKind::Conditional(parts) => any(&parts[..]),
        ExprKind::Assign(_, parts) | ExprKind::Index(parts) => any(&parts[..]),
        ExprKind::Call(_, args) | ExprKind::Method(_, _, args) => any(args),
    }
}

/// The comparison, as read with the counter on its left, and the bound.
fn comparison<'e, 'a>(condition: &'e Expr<'a>, counter: &str) -> Option<(&'static str, &'e Expr<'a>)> {
    const MIRRORED: [(&str, &str); 4] = [("<", ">"), (">", "<"), ("<=", ">="), (">=", "<=")];
    let ExprKind::Chain(left, rest) = &condition.kind else { return None };
    let [(operator, right)] = &rest[..] else { return None };
    let (plain, mirrored) = MIRRORED.into_iter().find(|pair| pair.0 == operator.text)?;
    if is_name(left, counter) {
        Some((plain, right))
    } else {
        is_name(right, counter).then_some((mirrored, left))
    }
}

/// Whether the step is added or subtracted, and its size unless that is one.
fn step<'e, 'a>(step: &'e Expr<'a>, counter: &str) -> Option<(Op, Option<&'e Expr<'a>>)> {
    let (operator, target, size) = match &step.kind {
        ExprKind::Step { operator, target, .. } => (operator, &**target, None),
        ExprKind::Assign(operator, sides) => match (&sides[1].kind, operator.text) {
            (ExprKind::Chain(left, rest), "=") if is_name(left, counter) && rest.len() == 1 => {
                (&rest[0].0, &sides[0], Some(&rest[0].1))
            }
            _ => (operator, &sides[0], Some(&sides[1])),
        },
        _ => return None,
    };
    let op = match operator.text {
        "++" | "+=" | "+" => Op::Add,
        "--" | "-=" | "-" => Op::Sub,
        _ => return None,
    };
    is_name(target, counter).then_some((op, size))
}

/// Whether the statements read a variable in the sorted list. Variables are read only by copying.
fn reads_any(statements: &[Stmt], variables: &[Reg]) -> bool {
    statements.iter().any(|stmt| match stmt {
        Stmt::Define(_, Value::Copy(reg)) => variables.binary_search(reg).is_ok(),
        Stmt::When(_, body) => reads_any(body, variables),
        _ => false,
    })
}

fn can_leave(statements: &[Stmt], counts_break: bool) -> bool {
    statements.iter().any(|stmt| match stmt {
        Stmt::Break => counts_break,
        Stmt::Return => true,
        Stmt::When(_, body) => can_leave(body, counts_break),
        Stmt::For(inner) => can_leave(&inner.body, false),
        _ => false,
    })
}
