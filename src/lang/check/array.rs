//! Reads of array arguments: `x`, `x(dr, dc)`, `x.at(j)` and `x.at(r, c)`.

use super::{Checked, Checker, Operand};
use crate::element::ElementType;
use crate::lang::ast::{Expr, ExprKind, Word};
use crate::lang::{Access, ParamKind, Reg, Span, Stmt};
use crate::scalar::Type;
use crate::shape::MAX_RANK;

impl<'a> Checker<'a> {
    /// The array parameter called `name`.
    pub(super) fn array(&self, name: &str) -> Option<(usize, ElementType)> {
        let param = self.param(name)?;
        match self.params[param].kind {
            ParamKind::Array(element) => Some((param, element)),
            _ => None,
        }
    }

    pub(super) fn read_in_place(
        &mut self,
        param: usize,
        element: ElementType,
        span: Span,
    ) -> Checked<Operand> {
        self.usage.reads[param].in_place = true;
        self.read(param, element, Access::InPlace, span)
    }

    pub(super) fn read_neighbour(
        &mut self,
        (param, element): (usize, ElementType),
        offsets: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Operand> {
        let offsets = self.indices(offsets, span)?;
        self.usage.reads[param].as_neighbour = true;
        self.require_rank(param, offsets.len(), span);
        self.read(param, element, Access::Neighbour(offsets), span)
    }

    pub(super) fn method(
        &mut self,
        receiver: &'a Expr<'a>,
        method: Word,
        args: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Operand> {
        let array = if let ExprKind::Name(name) = receiver.kind { self.array(name) } else { None };
        let Some((param, element)) = array.filter(|_| method.text == "at") else {
            self.expr(receiver)?;
            let hint = "the only method is `at`, on an array argument; call functions as `sqrt(x)`";
            return Err(method.span.fault(format!("there is no method `{}` here", method.text), hint));
        };
        let indices = self.indices(args, span)?;
        self.usage.reads[param].by_index = true;
        if let [flat] = indices[..] {
            return self.read(param, element, Access::Flat(flat), span);
        }
        self.require_rank(param, indices.len(), span);
        self.read(param, element, Access::Coordinates(indices), span)
    }

    fn indices(&mut self, args: &'a [Expr<'a>], span: Span) -> Checked<Vec<Reg>> {
        if !(1..=MAX_RANK).contains(&args.len()) {
            let message = format!("a read takes 1 to {MAX_RANK} indices, not {}", args.len());
            return Err(span.fault(message, "give one for each axis of the array"));
        }
        // Reads nest through here, and `collect` would stack up its adapters in an unoptimised build.
        let mut indices = Vec::new();
        for arg in args {
            indices.push(self.index(arg)?.regs[0]);
        }
        Ok(indices)
    }

    fn require_rank(&mut self, param: usize, rank: usize, span: Span) {
        let ranks = &mut self.usage.reads[param].ranks;
        if ranks.iter().all(|known| known.0 != rank) {
            ranks.push((rank, span));
        }
    }

    fn read(&mut self, param: usize, element: ElementType, access: Access, span: Span) -> Checked<Operand> {
        let to = self.registers(Type::new(element.component.stored(), element.width));
        self.emit(Stmt::Read { to: to.clone(), param, access });
        self.unstore(to, element, span)
    }
}
