//! Conversions: implicit ones, constructors, and those to and from an element's stored form.

use super::{Checked, Checker, Operand};
use crate::element::{Component, ElementType};
use crate::lang::ast::Number;
use crate::lang::{Reg, Span};
use crate::scalar::{Op, Scalar, Type};

/// Whether an assignment or a call converts `from` to `to` unasked, as desktop GLSL does.
pub(super) fn converts_implicitly(from: Scalar, to: Scalar) -> bool {
    from == to || (from.is_integer() && matches!(to, Scalar::Float | Scalar::Uint))
}

impl Checker<'_> {
    /// Converts each component, as a constructor does.
    pub(super) fn convert(&mut self, operand: Operand, to: Scalar) -> Checked<Operand> {
        let span = operand.span;
        Ok(match (operand.scalar, to, operand.literal) {
            (from, ..) if from == to => operand,
            (_, Scalar::Float, Some(Number::Int(bits))) => {
                self.number(Number::Float(bits as i32 as f32), span)
            }
            (_, Scalar::Float, Some(Number::Uint(value))) => self.number(Number::Float(value as f32), span),
            (Scalar::Float, Scalar::Int, _) => self.builtin("_to_int", vec![operand], span)?,
            (Scalar::Float, Scalar::Uint, _) => self.builtin("_to_uint", vec![operand], span)?,
            _ => self.componentwise(Op::Convert(to), &[&operand], span),
        })
    }

    pub(super) fn coerce(&mut self, operand: Operand, to: Type) -> Checked<Operand> {
        let from = operand.ty();
        if from.width == to.width && converts_implicitly(from.scalar, to.scalar) {
            return self.convert(operand, to.scalar);
        }
        let hint = match from.scalar {
            Scalar::Bool if to == Type::BOOL => "use `any(...)` or `all(...)`".to_owned(),
            _ if to == Type::BOOL => "write a comparison, such as `x != 0`".to_owned(),
            _ if from.width > to.width => format!("pick components, as in `.{}`", &"xyzw"[..to.width]),
            _ => format!("convert it with `{to}(...)`"),
        };
        Err(operand.span.fault(format!("expected {to}, found {from}"), hint))
    }

    /// Gives the two sides of an operator one scalar type.
    pub(super) fn unify(
        &mut self,
        a: Operand,
        b: Operand,
        operator: &str,
        span: Span,
    ) -> Checked<(Operand, Operand)> {
        let adopts = |this: &Operand, other: &Operand| match other.scalar {
            Scalar::Float => this.scalar != Scalar::Bool,
            Scalar::Uint if this.scalar == Scalar::Int => this.literal.is_some(),
            scalar => this.scalar == scalar,
        };
        let scalar = match (adopts(&a, &b), adopts(&b, &a)) {
            (true, _) => b.scalar,
            (_, true) => a.scalar,
            _ => {
                let message = format!("`{operator}` cannot join a {} and a {}", a.ty(), b.ty());
                return Err(
                    span.fault(message, "convert one side with `float(...)`, `int(...)` or `uint(...)`")
                );
            }
        };
        Ok((self.convert(a, scalar)?, self.convert(b, scalar)?))
    }

    pub(super) fn construct(&mut self, ty: Type, args: Vec<Operand>, span: Span) -> Checked<Operand> {
        let given: usize = args.iter().map(|arg| arg.regs.len()).sum();
        let before_last = given - args.last().map_or(0, |arg| arg.regs.len());
        if (given != 1 && given < ty.width) || before_last >= ty.width {
            let message = format!("a {ty} has {} component(s), but {given} are given", ty.width);
            return Err(span.fault(message, "give one value for all, or one for each"));
        }
        let mut regs = Vec::new();
        for arg in args {
            regs.extend(self.convert(arg, ty.scalar)?.regs);
        }
        regs.resize(ty.width, regs[0]);
        Ok(Operand::new(ty.scalar, regs, span))
    }

    /// Rounds and saturates a number to the range of an 8- or 16-bit component.
    pub(super) fn saturate(&mut self, value: Operand, component: Component) -> Checked<Operand> {
        let Some((lo, hi)) = component.narrow_range().filter(|_| value.scalar != Scalar::Bool) else {
            return Ok(value);
        };
        let span = value.span;
        let [lo, hi] = [lo, hi].map(|bound| self.number(Number::Int(bound as u32), span));
        self.builtin("_saturate", vec![value, lo, hi], span)
    }

    /// The stored form of `value` in an array of `element`.
    pub(super) fn store(&mut self, mut value: Operand, element: ElementType) -> Checked<Vec<Reg>> {
        let (span, from) = (value.span, value.ty());
        if element.component.scalar() == Scalar::Int {
            value = self.saturate(value, element.component)?;
        }
        let value = self.coerce(value, element.value()).map_err(|fault| {
            span.fault(format!("the result is a {from}, but the output array holds {element}"), fault.0.hint)
        })?;
        Ok(match element.component {
            Component::F32 => self.componentwise(Op::FloatBits, &[&value], span),
            Component::F16 => self.builtin("_store_half", vec![value], span)?,
            Component::Unorm8 => self.builtin("_store_unorm", vec![value], span)?,
            _ => value,
        }
        .regs)
    }

    /// The value of an element, from its stored form.
    pub(super) fn unstore(&mut self, regs: Vec<Reg>, element: ElementType, span: Span) -> Checked<Operand> {
        let stored = Operand::new(element.component.stored(), regs, span);
        match element.component {
            Component::F32 => Ok(self.componentwise(Op::FromBits, &[&stored], span)),
            Component::F16 => self.builtin("_load_half", vec![stored], span),
            Component::Unorm8 => self.builtin("_load_unorm", vec![stored], span),
            _ => Ok(stored),
        }
    }
}
