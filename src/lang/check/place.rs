//! Assignment, and the places that can be assigned to.

use super::expr::swizzle;
use super::{Checked, Checker, Operand, Role};
use crate::lang::ast::{Expr, ExprKind, Number, Word};
use crate::lang::{Reg, Span};
use crate::scalar::{Op, Scalar, Type};

/// Some components of a variable.
pub(super) struct Place {
    scalar: Scalar,
    regs: Vec<Reg>,
    /// For `v[k]`: whether each of `regs` is the one meant.
    picks: Option<Vec<Reg>>,
    role: Role,
    span: Span,
}

impl<'a> Checker<'a> {
    pub(super) fn assignment(
        &mut self,
        operator: Word,
        [target, value]: &'a [Expr<'a>; 2],
    ) -> Checked<Operand> {
        let place = self.place(target)?;
        let mut value = self.expr(value)?;
        if operator.text != "=" {
            let current = self.load(&place);
            value =
                self.binary(Word { text: operator.text.trim_end_matches('='), ..operator }, current, value)?;
        }
        self.write(&place, value)
    }

    pub(super) fn step(
        &mut self,
        operator: Word,
        target: &'a Expr<'a>,
        is_postfix: bool,
    ) -> Checked<Operand> {
        let place = self.place(target)?;
        let before = self.load(&place);
        let one = self.number(Number::Int(1), operator.span);
        let after = self.binary(Word { text: &operator.text[..1], ..operator }, before.clone(), one)?;
        let after = self.write(&place, after)?;
        Ok(if is_postfix { before } else { after })
    }

    pub(super) fn place(&mut self, expr: &'a Expr<'a>) -> Checked<Place> {
        let span = expr.span;
        let refuse = |hint: &str| Err(span.fault("this cannot be assigned to", hint));
        let (inner, part) = match &expr.kind {
            ExprKind::Name(name) => {
                let Some(variable) = self.variable(name).cloned() else {
                    self.expr(expr)?;
                    return refuse("arguments and constants are read-only; copy it into a variable first");
                };
                return match variable.role {
                    Role::Const => refuse("it is declared `const`"),
                    Role::Counter => refuse("only a loop's head may move its counter; `break` to stop early"),
                    role => {
                        Ok(Place { scalar: variable.scalar, regs: variable.regs, picks: None, role, span })
                    }
                };
            }
            ExprKind::Swizzle(inner, letters) => (&**inner, Ok(*letters)),
            ExprKind::Index(parts) => (&parts[0], Err(&parts[1])),
            _ => return refuse("only variables and outputs can; to compare, write `==`"),
        };
        let whole = self.place(inner)?;
        if whole.picks.is_some() {
            return refuse("it is already one component");
        }
        match part {
            Ok(letters) => {
                let regs = swizzle(&whole.regs, letters)?;
                if (1..regs.len()).any(|k| regs[..k].contains(&regs[k])) {
                    return refuse("name each component at most once");
                }
                Ok(Place { regs, span, ..whole })
            }
            Err(index) => {
                Ok(Place { picks: Some(self.component_index(&whole.regs, index, span)?), span, ..whole })
            }
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Operand {
        let mut regs = self.copy(&place.regs);
        if let Some(picks) = &place.picks {
            regs = vec![self.pick(&regs, picks)];
        }
        Operand::new(place.scalar, regs, place.span)
    }

    /// Assigns `value`, and gives it as converted.
    pub(super) fn write(&mut self, place: &Place, mut value: Operand) -> Checked<Operand> {
        if let Role::Output(element) = place.role
            && place.scalar == Scalar::Int
        {
            value = self.saturate(value, element.component)?;
        }
        let width = if place.picks.is_some() { 1 } else { place.regs.len() };
        let value = self.coerce(value, Type::new(place.scalar, width))?;
        let regs = match &place.picks {
            Some(picks) => (picks.iter().zip(&place.regs))
                .map(|(&is_picked, &old)| self.apply(Op::Select, &[is_picked, value.regs[0], old]))
                .collect(),
            None => value.regs.clone(),
        };
        self.assign(&place.regs, &regs);
        Ok(Operand { literal: None, ..value })
    }
}
