//! Expressions: literals, names, conditionals and vector components.

use super::{Checked, Checker, Operand};
use crate::lang::ast::{Expr, ExprKind, Number, Word};
use crate::lang::{ParamKind, Position, Reg, Span, Value};
use crate::scalar::{Op, Scalar, Type};

impl<'a> Checker<'a> {
    /// Checks an expression whose value is not used.
    pub(super) fn effect(&mut self, expr: &'a Expr<'a>) -> Checked<()> {
        match &expr.kind {
            ExprKind::Call(name, args) => self.call(*name, args, expr.span).map(drop),
            _ => self.expr(expr).map(drop),
        }
    }

    pub(super) fn expr(&mut self, expr: &'a Expr<'a>) -> Checked<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Number(number) => Ok(self.number(*number, span)),
            ExprKind::Bool(truth) => Ok(self.single(Scalar::Bool, Value::Const((*truth).into()), span)),
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Conditional(parts) => self.choice(parts, span),
            ExprKind::Assign(operator, sides) => self.assignment(*operator, sides),
            ExprKind::Step { operator, target, is_postfix } => self.step(*operator, target, *is_postfix),
            ExprKind::Call(name, args) => self.call(*name, args, span)?.ok_or_else(|| {
                span.fault(
                    format!("`{}` returns no value", name.text),
                    "call a `void` function as a statement",
                )
            }),
            ExprKind::Method(receiver, method, args) => self.method(receiver, *method, args, span),
            ExprKind::Swizzle(vector, letters) => self.swizzled(vector, *letters, span),
            ExprKind::Index(parts) => self.indexed(parts, span),
        }
    }

    pub(super) fn single(&mut self, scalar: Scalar, value: Value, span: Span) -> Operand {
        Operand::new(scalar, vec![self.define(scalar, value)], span)
    }

    pub(super) fn number(&mut self, number: Number, span: Span) -> Operand {
        let (scalar, value) = match number {
            Number::Int(bits) => (Scalar::Int, Value::Const(bits)),
            Number::Uint(bits) => (Scalar::Uint, Value::Const(bits)),
            Number::Float(value) if self.is_internal => (Scalar::Float, Value::Const(value.to_bits())),
            Number::Float(value) => {
                self.usage.literals.push(value);
                (Scalar::Float, Value::Literal(self.usage.literals.len() - 1))
            }
        };
        Operand { literal: Some(number), ..self.single(scalar, value, span) }
    }

    fn name(&mut self, name: &str, span: Span) -> Checked<Operand> {
        if let Some(variable) = self.variable(name).cloned() {
            return Ok(Operand::new(variable.scalar, self.copy(&variable.regs), span));
        }
        if let Some(constant) = self.constants.get(name).cloned() {
            return Ok(self.invoke(&constant, Vec::new(), span)?.remove(0));
        }
        match self.param(name).map(|param| (param, self.params[param].kind)) {
            Some((param, ParamKind::Array(element))) => return self.read_in_place(param, element, span),
            Some((param, ParamKind::Value(ty))) => {
                let argument = |component| Value::Argument { param, component };
                let regs = (0..ty.width).map(|k| self.define(ty.scalar, argument(k))).collect();
                return Ok(Operand::new(ty.scalar, regs, span));
            }
            _ => {}
        }
        let position = match name {
            "i" => Position::Flat,
            "row" => Position::AxisFromEnd(1),
            "col" => Position::AxisFromEnd(0),
            _ => return Err(self.unknown_name(name, span)),
        };
        Ok(self.position(position, span))
    }

    pub(super) fn position(&mut self, position: Position, span: Span) -> Operand {
        self.usage.position.get_or_insert(span);
        self.single(Scalar::Int, Value::Position(position), span)
    }

    pub(super) fn condition(&mut self, expr: &'a Expr<'a>) -> Checked<Reg> {
        let operand = self.expr(expr)?;
        Ok(self.coerce(operand, Type::BOOL)?.regs[0])
    }

    fn choice(&mut self, [condition, yes, no]: &'a [Expr<'a>; 3], span: Span) -> Checked<Operand> {
        let holds = self.condition(condition)?;
        let fails = self.apply(Op::Not, &[holds]);
        let yes = self.when(holds, |checker| checker.expr(yes))?;
        let no = self.when(fails, |checker| checker.expr(no))?;
        if yes.regs.len() != no.regs.len() {
            let message = format!("the two sides of `:` are a {} and a {}", yes.ty(), no.ty());
            return Err(span.fault(message, "give both the same type"));
        }
        let (yes, no) = self.unify(yes, no, ":", span)?;
        Ok(self.componentwise(Op::Select, &[&Operand::new(Scalar::Bool, vec![holds], span), &yes, &no], span))
    }

    fn swizzled(&mut self, vector: &'a Expr<'a>, letters: Word, span: Span) -> Checked<Operand> {
        let vector = self.expr(vector)?;
        Ok(Operand::new(vector.scalar, swizzle(&vector.regs, letters)?, span))
    }

    fn indexed(&mut self, [vector, index]: &'a [Expr<'a>; 2], span: Span) -> Checked<Operand> {
        let vector = self.expr(vector)?;
        let index = self.component_index(&vector.regs, index, span)?;
        Ok(Operand::new(vector.scalar, vec![self.pick(&vector.regs, &index)], span))
    }

    /// For each component of `vector`, whether `index` picks it. Out of range, it picks the nearest.
    pub(super) fn component_index(
        &mut self,
        vector: &[Reg],
        index: &'a Expr<'a>,
        span: Span,
    ) -> Checked<Vec<Reg>> {
        let width = vector.len() as u32;
        if width == 1 {
            let hint = "`[]` picks a vector's component; read an array's element with `x.at(j)`";
            return Err(span.fault("this is not a vector", hint));
        }
        let index = self.index(index)?;
        if matches!(index.literal, Some(Number::Int(k) | Number::Uint(k)) if k >= width) {
            let message = format!("this vector has only {width} components");
            return Err(index.span.fault(message, "components are counted from 0"));
        }
        let [zero, last] = [0, width - 1].map(|k| self.define(index.scalar, Value::Const(k)));
        let at_least_zero = self.apply(Op::Max, &[index.regs[0], zero]);
        let nearest = self.apply(Op::Min, &[at_least_zero, last]);
        let picks = |k| {
            let k = self.define(index.scalar, Value::Const(k));
            self.apply(Op::Equal, &[nearest, k])
        };
        Ok((0..width).map(picks).collect())
    }

    /// The component of `vector` that [`Self::component_index`] picked.
    pub(super) fn pick(&mut self, vector: &[Reg], picks: &[Reg]) -> Reg {
        (1..vector.len()).fold(vector[0], |found, k| self.apply(Op::Select, &[picks[k], vector[k], found]))
    }

    /// An expression that must be one `int` or `uint`.
    pub(super) fn index(&mut self, expr: &'a Expr<'a>) -> Checked<Operand> {
        let index = self.expr(expr)?;
        if index.regs.len() != 1 || !index.scalar.is_integer() {
            let message = format!("an index must be an integer, not a {}", index.ty());
            return Err(index.span.fault(message, "convert it with `int(...)`"));
        }
        Ok(index)
    }
}

/// The registers that letters such as `.xy` or `.bgr` pick.
pub(super) fn swizzle(vector: &[Reg], letters: Word) -> Checked<Vec<Reg>> {
    let pick = |set: &str| {
        letters.text.chars().map(|c| vector.get(set.find(c)?).copied()).collect::<Option<Vec<_>>>()
    };
    ["xyzw", "rgba", "stpq"].into_iter().find_map(pick).filter(|regs| regs.len() <= 4).ok_or_else(|| {
        let width = vector.len();
        let message = format!("`.{}` does not pick from a value with {width} component(s)", letters.text);
        letters
            .span
            .fault(message, format!("use up to four of `{}`, or of `{}`", &"xyzw"[..width], &"rgba"[..width]))
    })
}
