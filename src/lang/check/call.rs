//! Calls of helpers, built-ins and constructors.

use super::convert::converts_implicitly;
use super::{Checked, Checker, Operand, Overload};
use crate::element::ElementType;
use crate::lang::ast::{Expr, Number, Word};
use crate::lang::diagnostic::closest;
use crate::lang::{Callee, Diagnostic, ParamKind, Position, Span, Stmt, Value};
use crate::scalar::{Op, Scalar, Type};
use crate::shape::MAX_RANK;

/// The deepest nesting of blocks and calls together.
const MAX_CALL_DEPTH: usize = 200;

/// The primitives that the library is written on.
const INTRINSICS: [(&str, Op); 17] = [
    ("_abs", Op::Abs),
    ("_floor", Op::Floor),
    ("_round_even", Op::RoundEven),
    ("_sqrt", Op::Sqrt),
    ("_inversesqrt", Op::InverseSqrt),
    ("_exp2", Op::Exp2),
    ("_log2", Op::Log2),
    ("_isnan", Op::IsNan),
    ("_opaque", Op::Opaque),
    ("_bits", Op::FloatBits),
    ("_from_bits", Op::FromBits),
    ("_whole", Op::Whole),
    ("_halves", Op::Halves),
    ("_truncate", Op::Convert(Scalar::Uint)),
    ("_div", Op::Div),
    ("_min", Op::Min),
    ("_max", Op::Max),
];

impl<'a> Checker<'a> {
    /// Gives `None` for a `void` function.
    pub(super) fn call(
        &mut self,
        name: Word<'a>,
        exprs: &'a [Expr<'a>],
        span: Span,
    ) -> Checked<Option<Operand>> {
        if let Some(array) = self.array(name.text) {
            return self.read_neighbour(array, exprs, span).map(Some);
        }
        let mut args = Vec::new();
        for arg in exprs {
            args.push(self.expr(arg)?);
        }
        self.call_with(name, exprs, args, span)
    }

    /// The rest of a call, once its arguments are checked. Nested calls do not stack this up.
    fn call_with(
        &mut self,
        name: Word<'a>,
        exprs: &'a [Expr<'a>],
        mut args: Vec<Operand>,
        span: Span,
    ) -> Checked<Option<Operand>> {
        if let Some(result) = self.special_form(name.text, &mut args, span)? {
            return Ok(Some(result));
        }
        let overloads = self.overloads(name.text).ok_or_else(|| self.unknown_function(name))?;
        let overload =
            resolve(&overloads, &args).ok_or_else(|| no_overload(name, &overloads, &args))?.clone();
        let mut results = self.invoke(&overload, args, span)?.into_iter();
        let value = overload.result.and_then(|_| results.next());
        let written = exprs.iter().zip(&overload.params).filter(|(_, param)| param.is_out);
        for ((expr, _), result) in written.zip(results) {
            let place = self.place(expr)?;
            self.write(&place, result)?;
        }
        Ok(value)
    }

    /// The calls that are not of a function: constructors, `coord`, combiners and intrinsics.
    fn special_form(&mut self, name: &str, args: &mut Vec<Operand>, span: Span) -> Checked<Option<Operand>> {
        if let Some(ty) = Type::named(name) {
            return self.construct(ty, std::mem::take(args), span).map(Some);
        }
        if self.functions.contains_key(name) {
            return Ok(None);
        }
        if let Some(param) = self.param(name)
            && let ParamKind::Combiner(ty) = self.params[param].kind
        {
            let element = ElementType::holding(ty);
            let results = self.registers(Type::new(element.component.stored(), ty.width));
            let args = args.iter().flat_map(|arg| arg.regs.clone()).collect();
            self.emit(Stmt::Call { callee: Callee::Combiner(param), args, results: results.clone() });
            return self.unstore(results, element, span).map(Some);
        }
        match (name, &mut args[..]) {
            ("coord", args) => return self.coord(args, span).map(Some),
            // A small whole exponent is printed in place, which leaves only its multiplications.
            ("pow", [_, exponent]) => {
                if let Some(Number::Float(value)) = self.convert(exponent.clone(), Scalar::Float)?.literal
                    && value.fract() == 0.0
                    && value.abs() < 32.0
                {
                    *exponent = self.single(Scalar::Float, Value::Const(value.to_bits()), exponent.span);
                }
            }
            _ => {}
        }
        let intrinsic = INTRINSICS.iter().find(|entry| self.is_internal && entry.0 == name);
        Ok(intrinsic.map(|&(_, op)| self.componentwise(op, &args.iter().collect::<Vec<_>>(), span)))
    }

    fn coord(&mut self, args: &[Operand], span: Span) -> Checked<Operand> {
        let axis = match args {
            [Operand { literal: Some(Number::Int(axis)), .. }] if (*axis as usize) < MAX_RANK => {
                *axis as usize
            }
            _ => {
                return Err(
                    span.fault("`coord` takes the number of an axis", "write `coord(0)` for the first")
                );
            }
        };
        if self.usage.highest_axis.is_none_or(|(highest, _)| highest < axis) {
            self.usage.highest_axis = Some((axis, span));
        }
        Ok(self.position(Position::Axis(axis), span))
    }

    /// The kernel's own functions of this name, then the built-ins.
    pub(super) fn overloads(&self, name: &str) -> Option<Vec<Overload>> {
        let built_in = self.library.get(name).filter(|_| self.is_internal || !name.starts_with('_'));
        let all: Vec<Overload> =
            self.functions.get(name).into_iter().chain(built_in).flatten().cloned().collect();
        (!all.is_empty()).then_some(all)
    }

    /// Calls a library function on the checker's own behalf. No helper of the user's can replace it.
    pub(super) fn builtin(&mut self, name: &str, args: Vec<Operand>, span: Span) -> Checked<Operand> {
        let overloads = self.library.get(name).unwrap_or_else(|| &self.functions[name]);
        let overload =
            resolve(overloads, &args).expect("the library has every overload that the checker asks for");
        Ok(self.invoke(&overload.clone(), args, span)?.remove(0))
    }

    /// Gives the function's value, if any, and then its `out` parameters.
    pub(super) fn invoke(
        &mut self,
        overload: &Overload,
        args: Vec<Operand>,
        span: Span,
    ) -> Checked<Vec<Operand>> {
        let depth = self.frame.nesting + 1 + overload.function.depth;
        if depth > MAX_CALL_DEPTH {
            let message =
                format!("calls and blocks are nested too deeply; the limit is {MAX_CALL_DEPTH} levels");
            return Err(span.fault(message, "flatten the chain of functions"));
        }
        self.frame.function.depth = self.frame.function.depth.max(depth);
        self.nest_loops(overload.function.loop_depth, span)?;

        let mut inputs = Vec::new();
        for (arg, param) in args.into_iter().zip(&overload.params).filter(|(_, param)| param.is_in) {
            inputs.push(self.convert(arg, param.ty.scalar)?);
        }
        let written = overload.params.iter().filter(|param| param.is_out).map(|param| param.ty);
        let types: Vec<Type> = overload.result.into_iter().chain(written).collect();
        let mut outputs: Vec<Operand> =
            types.iter().map(|ty| Operand::new(ty.scalar, Vec::new(), span)).collect();
        let widest = inputs.iter().map(|input| input.regs.len()).max().unwrap_or(1);
        for k in 0..if overload.is_componentwise { widest } else { 1 } {
            let args = match overload.is_componentwise {
                true => inputs.iter().map(|input| input.component(k)).collect(),
                false => inputs.iter().flat_map(|input| input.regs.clone()).collect(),
            };
            let mut results = Vec::new();
            for (output, &ty) in outputs.iter_mut().zip(&types) {
                let regs = self.registers(ty);
                output.regs.extend(&regs);
                results.extend(regs);
            }
            self.emit(Stmt::Call { callee: Callee::Function(overload.function.clone()), args, results });
        }
        Ok(outputs)
    }

    fn unknown_function(&self, name: Word) -> Diagnostic {
        let known = self.functions.keys().chain(self.library.keys().filter(|name| !name.starts_with('_')));
        let hint = match closest(name.text, known.map(String::as_str)) {
            _ if self.variable(name.text).is_some() || self.param(name.text).is_some() => {
                "this is a value; only an array argument has neighbours".to_owned()
            }
            Some(other) => format!("did you mean `{other}`?"),
            None => "the built-ins have GLSL's names; define a helper before its first use".to_owned(),
        };
        name.span.fault(format!("unknown function `{}`", name.text), hint)
    }
}

/// The overload that takes `args` with the fewest conversions; the first, on a tie.
fn resolve<'o>(overloads: &'o [Overload], args: &[Operand]) -> Option<&'o Overload> {
    let widest = args.iter().map(|arg| arg.regs.len()).max().unwrap_or(1);
    let cost = |overload: &Overload| {
        (overload.params.len() == args.len()).then_some(())?;
        overload.params.iter().zip(args).try_fold(0, |cost, (param, arg)| {
            let (from, to) = (arg.ty(), param.ty);
            let fits = from.width == to.width || (overload.is_componentwise && from.width == widest);
            let step = match (from.scalar, to.scalar) {
                (from, to) if from == to => 0,
                _ if param.is_out => return None,
                // As in arithmetic, only a literal `int` joins a built-in's `uint` arguments.
                (Scalar::Int, Scalar::Uint) if arg.literal.is_some() || !overload.is_componentwise => 1,
                (Scalar::Int, Scalar::Uint) => return None,
                (from, to) => converts_implicitly(from, to).then_some(2)?,
            };
            fits.then_some(cost + step)
        })
    };
    let (_, best) = overloads
        .iter()
        .filter_map(|overload| Some((cost(overload)?, overload)))
        .min_by_key(|found| found.0)?;
    // Mixed `int` and `uint` must not meet as floats, which would round them.
    let has = |scalar| args.iter().any(|arg| arg.scalar == scalar);
    let is_integer_form =
        |overload: &Overload| overload.params.iter().all(|param| param.ty.scalar.is_integer());
    let rounds = best.is_componentwise
        && has(Scalar::Int)
        && has(Scalar::Uint)
        && !has(Scalar::Float)
        && !is_integer_form(best)
        && overloads.iter().any(is_integer_form);
    (!rounds).then_some(best)
}

fn no_overload(name: Word, overloads: &[Overload], args: &[Operand]) -> Diagnostic {
    let list = |types: Vec<Type>| types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ");
    let forms: Vec<String> = (overloads.iter())
        .map(|overload| format!("({})", list(overload.params.iter().map(|param| param.ty).collect())))
        .collect();
    let message = format!("`{}` cannot take ({})", name.text, list(args.iter().map(Operand::ty).collect()));
    let vectors = if overloads[0].is_componentwise { ", or vectors of one width" } else { "" };
    name.span.fault(message, format!("it takes {}{vectors}", forms.join(" or ")))
}
