//! Whole functions: helpers, top-level constants, and a kernel's body with its outputs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::stmt::Flow;
use super::{Checked, Checker, Frame, Functions, Overload, Returns, Role, Variable, declared_twice};
use crate::lang::ast::{self, ExprKind, StmtKind, Word};
use crate::lang::library::LIBRARY;
use crate::lang::{
    Callee, Function, Outputs, Param, Position, Reads, Reg, Signature, Source, Span, Stmt, Usage, Value,
};
use crate::scalar::{Op, Scalar, Type};

/// The most functions of one name. Every call of it tries them all.
const MAX_OVERLOADS: usize = 100;

/// Checks a kernel, given the parsed form of each of its texts.
pub(in crate::lang) fn kernel<'a>(
    source: &Source,
    signature: &'a Signature,
    texts: &'a [Vec<ast::Stmt<'a>>],
) -> Checked<(Function, Usage)> {
    let mut checker = Checker::new(&signature.params, &LIBRARY, source.is_internal);
    let (helpers, bodies) = texts.split_at(source.functions.len());
    for items in helpers {
        checker.top_level(items, false)?;
    }
    let outputs = &signature.outputs;
    let body = checker.body(&bodies[0], helpers.len(), outputs)?;
    let main = match bodies.get(1) {
        Some(edge) => {
            let edge = checker.body(edge, helpers.len() + 1, outputs)?;
            checker.edge_or_body(edge, body)?
        }
        None => body,
    };
    Ok((main, checker.usage))
}

/// Adds one file of built-in functions to `library`.
pub(in crate::lang) fn library(
    items: &[ast::Stmt],
    is_componentwise: bool,
    library: &mut Functions,
) -> Checked<()> {
    let none = Functions::default();
    let mut checker = Checker::new(&[], &none, true);
    checker.functions = std::mem::take(library);
    checker.top_level(items, is_componentwise)?;
    *library = checker.functions;
    Ok(())
}

impl<'a> Checker<'a> {
    fn new(params: &'a [Param], library: &'a Functions, is_internal: bool) -> Self {
        let usage = Usage { reads: vec![Reads::default(); params.len()], ..Usage::default() };
        let (functions, constants, frame) = Default::default();
        let param_by_name = params.iter().enumerate().map(|(index, param)| (&*param.name, index)).collect();
        Self { params, param_by_name, library, functions, constants, is_internal, usage, frame }
    }

    /// Runs `check` on a new function, which sees no variable of the present one.
    fn new_function(&mut self, check: impl FnOnce(&mut Self) -> Checked<()>) -> Checked<Function> {
        let fresh = Frame { scopes: vec![FxHashMap::default()], ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, fresh);
        check(self)?;
        Ok(std::mem::replace(&mut self.frame, outer).function)
    }

    fn top_level(&mut self, items: &'a [ast::Stmt<'a>], is_componentwise: bool) -> Checked<()> {
        for item in items {
            match &item.kind {
                StmtKind::Function(function) => self.helper(function, is_componentwise)?,
                StmtKind::Declare { ty, variables, .. } => {
                    for (name, value) in variables {
                        self.constant(*name, *ty, value.as_ref())?;
                    }
                }
                StmtKind::Block(statements) if statements.is_empty() => {}
                _ => {
                    let message = "only functions and constants may stand here";
                    return Err(item.span.fault(message, "put statements in the kernel's body"));
                }
            }
        }
        Ok(())
    }

    fn constant(&mut self, name: Word<'a>, ty: Type, value: Option<&'a ast::Expr<'a>>) -> Checked<()> {
        let value = value.ok_or_else(|| {
            let hint = "a name outside any function is a constant: `const float k = 2.0;`";
            name.span.fault(format!("`{}` has no value", name.text), hint)
        })?;
        let function = Arc::new(self.new_function(|checker| {
            let value = checker.expr(value)?;
            checker.frame.function.results = checker.coerce(value, ty)?.regs;
            Ok(())
        })?);
        let overload = Overload { params: Vec::new(), result: Some(ty), is_componentwise: false, function };
        self.constants.insert(name.text, overload).map_or(Ok(()), |_| Err(declared_twice(name)))
    }

    pub(super) fn helper(&mut self, helper: &'a ast::Function<'a>, is_componentwise: bool) -> Checked<()> {
        let function = Arc::new(self.new_function(|checker| {
            if let Some(ty) = helper.result {
                let regs = checker.registers(ty);
                checker.frame.function.results.extend(&regs);
                checker.frame.returns = Returns::Value(ty, regs);
            }
            for &(name, param) in &helper.params {
                let regs = checker.registers(param.ty);
                if param.is_in {
                    checker.frame.function.params.extend(&regs);
                }
                if param.is_out {
                    checker.frame.function.results.extend(&regs);
                }
                checker.declare(name, Variable { scalar: param.ty.scalar, regs, role: Role::Mutable })?;
            }
            if checker.statements(&helper.body)? == Flow::Continues && helper.result.is_some() {
                let message = format!("`{}` can end without returning a value", helper.name.text);
                return Err(helper.name.span.fault(message, "end it with a `return`"));
            }
            Ok(())
        })?);
        let params: Vec<_> = helper.params.iter().map(|param| param.1).collect();
        let overloads = self.functions.entry(helper.name.text.to_owned()).or_default();
        if overloads.iter().any(|other| other.params == params) {
            return Err(declared_twice(helper.name));
        }
        if overloads.len() == MAX_OVERLOADS {
            let message =
                format!("`{}` has too many overloads; the limit is {MAX_OVERLOADS}", helper.name.text);
            return Err(helper.name.span.fault(message, "give some of them another name"));
        }
        overloads.push(Overload { params, result: helper.result, is_componentwise, function });
        Ok(())
    }

    /// A function whose results are the stored form of every output.
    fn body(
        &mut self,
        statements: &'a [ast::Stmt<'a>],
        text: usize,
        outputs: &'a Outputs,
    ) -> Checked<Function> {
        let end = statements.last().map_or(Span { text, ..Span::default() }, |last| last.span);
        self.new_function(|checker| match outputs {
            Outputs::Named(_) => checker.assigning_body(statements, outputs, end),
            Outputs::Returned(element) => {
                let regs = checker.registers(Type::new(element.component.stored(), element.width));
                checker.frame.function.results.clone_from(&regs);
                checker.returning_body(statements, Returns::Element(*element, regs), end)
            }
            Outputs::Undecided => checker.returning_body(statements, Returns::Anything, end),
        })
    }

    fn returning_body(
        &mut self,
        statements: &'a [ast::Stmt<'a>],
        returns: Returns,
        end: Span,
    ) -> Checked<()> {
        self.frame.returns = returns;
        // An expression at the end is the result, which makes a bare expression a body.
        if let [rest @ .., ast::Stmt { kind: StmtKind::Evaluate(list), .. }] = statements
            && let [result] = &list[..]
            && !matches!(result.kind, ExprKind::Assign(..) | ExprKind::Step { .. })
        {
            self.statements(rest)?;
            return self.return_statement(Some(result), result.span);
        }
        match self.statements(statements)? {
            Flow::Ends => Ok(()),
            Flow::Continues => Err(end.fault(
                "the kernel can end without a result",
                "give one expression, such as `x * 2.0`, or end every path with `return value;`",
            )),
        }
    }

    /// The body is a function of its own, so that its `return` still reaches the final conversions.
    fn assigning_body(
        &mut self,
        statements: &'a [ast::Stmt<'a>],
        outputs: &'a Outputs,
        end: Span,
    ) -> Checked<()> {
        let inner = self.new_function(|checker| {
            for (name, element) in outputs.named() {
                let (ty, role) = (element.value(), Role::Output(*element));
                let regs = checker.registers(ty);
                checker.frame.function.results.extend(&regs);
                checker
                    .declare(Word { text: name, span: end }, Variable { scalar: ty.scalar, regs, role })?;
            }
            checker.statements(statements)?;
            let assigned: FxHashSet<Reg> = checker.frame.assigned.iter().copied().collect();
            for (name, _) in outputs.named() {
                let regs = &checker.frame.scopes[0][name.as_str()].regs;
                if !regs.iter().any(|reg| assigned.contains(reg)) {
                    let hint = format!("set it with `{name} = value;`");
                    return Err(end.fault(format!("the output `{name}` is never assigned"), hint));
                }
            }
            Ok(())
        })?;
        let mut values = self.call_whole(inner).into_iter();
        for element in outputs.elements() {
            let regs = values.by_ref().take(element.width).collect();
            let stored = self.store(super::Operand::new(element.component.scalar(), regs, end), element)?;
            self.frame.function.results.extend(stored);
        }
        Ok(())
    }

    fn edge_or_body(&mut self, edge: Function, body: Function) -> Checked<Function> {
        self.new_function(|checker| {
            let on_edge = checker.define(Scalar::Bool, Value::Position(Position::OnEdge));
            let inside = checker.apply(Op::Not, &[on_edge]);
            let outer = checker.when(on_edge, |checker| Ok(checker.call_whole(edge)))?;
            let inner = checker.when(inside, |checker| Ok(checker.call_whole(body)))?;
            for (outer, inner) in outer.into_iter().zip(inner) {
                let result = checker.apply(Op::Select, &[on_edge, outer, inner]);
                checker.frame.function.results.push(result);
            }
            Ok(())
        })
    }

    /// Calls a function that has no parameters, and gives its results.
    fn call_whole(&mut self, function: Function) -> Vec<Reg> {
        let results: Vec<Reg> =
            function.results.iter().map(|&reg| self.register(function.registers[reg])).collect();
        let caller = &mut self.frame.function;
        caller.depth = caller.depth.max(self.frame.nesting + 1 + function.depth);
        caller.loop_depth = caller.loop_depth.max(function.loop_depth);
        let callee = Callee::Function(Arc::new(function));
        self.emit(Stmt::Call { callee, args: Vec::new(), results: results.clone() });
        results
    }
}
