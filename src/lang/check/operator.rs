//! Unary and binary operators.

use super::{Checked, Checker, Operand};
use crate::lang::ast::{Expr, Number, Word};
use crate::lang::{Diagnostic, Span};
use crate::scalar::{Op, Scalar, Type};

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, operator: Word, operand: &'a Expr<'a>, span: Span) -> Checked<Operand> {
        let operand = self.expr(operand)?;
        let op = match (operator.text, operand.scalar, operand.literal) {
            ("-", _, Some(Number::Int(bits))) => {
                return Ok(self.number(Number::Int(bits.wrapping_neg()), span));
            }
            ("-", _, Some(Number::Float(value))) => return Ok(self.number(Number::Float(-value), span)),
            ("!", Scalar::Bool, _) | ("~", Scalar::Int | Scalar::Uint, _) => Op::Not,
            ("!" | "~", ..) | (_, Scalar::Bool, _) => return Err(unsuited(operator, operand.ty())),
            ("-", ..) => Op::Neg,
            _ => return Ok(operand),
        };
        Ok(self.componentwise(op, &[&operand], span))
    }

    pub(super) fn chain(
        &mut self,
        first: &'a Expr<'a>,
        rest: &'a [(Word<'a>, Expr<'a>)],
    ) -> Checked<Operand> {
        let mut left = self.expr(first)?;
        for (operator, right) in rest {
            left = if matches!(operator.text, "&&" | "||" | "^^") {
                self.logical(*operator, left, right)?
            } else {
                let right = self.expr(right)?;
                self.binary(*operator, left, right)?
            };
        }
        Ok(left)
    }

    fn logical(&mut self, operator: Word, left: Operand, right: &'a Expr<'a>) -> Checked<Operand> {
        let span = left.span.to(right.span);
        let left = self.coerce(left, Type::BOOL)?.regs[0];
        let (op, right) = match operator.text {
            "&&" => (Op::And, self.when(left, |checker| checker.condition(right))?),
            "||" => {
                let fails = self.apply(Op::Not, &[left]);
                (Op::Or, self.when(fails, |checker| checker.condition(right))?)
            }
            _ => (Op::Xor, self.condition(right)?),
        };
        Ok(Operand::new(Scalar::Bool, vec![self.apply(op, &[left, right])], span))
    }

    pub(super) fn binary(&mut self, operator: Word, left: Operand, right: Operand) -> Checked<Operand> {
        let span = left.span.to(right.span);
        let widths = [left.regs.len(), right.regs.len()];
        let is_equality = matches!(operator.text, "==" | "!=");
        if widths[0] != widths[1] && (is_equality || !widths.contains(&1)) {
            let message = format!("`{}` cannot join a {} and a {}", operator.text, left.ty(), right.ty());
            return Err(operator.span.fault(message, "give both sides the same number of components"));
        }
        if matches!(operator.text, "<<" | ">>") {
            return self.shift(operator, &left, right, span);
        }
        let (left, right) = self.unify(left, right, operator.text, operator.span)?;
        let (scalar, is_vector) = (left.scalar, widths != [1, 1]);
        let op = match operator.text {
            _ if is_equality => return Ok(self.equality(operator, &left, &right, span)),
            _ if scalar == Scalar::Bool => return Err(unsuited(operator, left.ty())),
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" if scalar == Scalar::Float => return self.builtin("_divide", vec![left, right], span),
            "/" => Op::Div,
            "<" | ">" if !is_vector => Op::Less,
            "<=" | ">=" if !is_vector => Op::LessEqual,
            "%" if scalar.is_integer() => Op::Rem,
            "&" if scalar.is_integer() => Op::And,
            "|" if scalar.is_integer() => Op::Or,
            "^" if scalar.is_integer() => Op::Xor,
            _ => return Err(unsuited(operator, Type::new(scalar, widths[0].max(widths[1])))),
        };
        let operands = if operator.text.starts_with('>') { [&right, &left] } else { [&left, &right] };
        Ok(self.componentwise(op, &operands, span))
    }

    fn shift(&mut self, operator: Word, value: &Operand, count: Operand, span: Span) -> Checked<Operand> {
        if let Some(side) = [value, &count].into_iter().find(|side| !side.scalar.is_integer()) {
            return Err(unsuited(operator, side.ty()));
        }
        let count = self.convert(count, Scalar::Int)?;
        let op = if operator.text == "<<" { Op::Shl } else { Op::Shr };
        Ok(self.componentwise(op, &[value, &count], span))
    }

    fn equality(&mut self, operator: Word, left: &Operand, right: &Operand, span: Span) -> Operand {
        let each = self.componentwise(Op::Equal, &[left, right], span).regs;
        let mut result = each[1..].iter().fold(each[0], |all, &next| self.apply(Op::And, &[all, next]));
        if operator.text == "!=" {
            result = self.apply(Op::Not, &[result]);
        }
        Operand::new(Scalar::Bool, vec![result], span)
    }
}

fn unsuited(operator: Word, ty: Type) -> Diagnostic {
    let hint = match (operator.text, ty.scalar) {
        ("&" | "|" | "^" | "~", Scalar::Bool) => "conditions are joined with `&&`, `||`, `^^` and `!`",
        ("<" | ">" | "<=" | ">=", _) if ty.width > 1 => {
            "compare vectors with `lessThan`, `greaterThan` and the like"
        }
        ("<" | ">" | "<=" | ">=", _) => "write `a < b && b < c` rather than `a < b < c`",
        (_, Scalar::Bool) => "convert it with `float(...)` or `int(...)`",
        ("%", _) => "for floats, use `mod(x, y)`",
        ("^", _) => "`^` is exclusive or; for a power, use `pow(x, y)`",
        ("!", _) => "compare it instead, as in `x == 0`",
        _ => "bit operations need integers; convert with `int(...)` or `floatBitsToUint(...)`",
    };
    operator.span.fault(format!("`{}` does not work on a {ty}", operator.text), hint)
}
