//! The grammar of expressions.

use super::{Parsed, Parser, is_reserved};
use crate::lang::ast::{Expr, ExprKind, Number};
use crate::lang::lexer::Token;
use crate::scalar::Type;

/// Binary operators, loosest first.
const PRECEDENCE: [&[&str]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.binary(0).and_then(|left| self.choice_or_assignment(left))
    }

    fn choice_or_assignment(&mut self, left: Expr<'a>) -> Parsed<Expr<'a>> {
        let start = left.span;
        let kind = if self.eat("?") {
            let yes = self.nested(Self::expression)?;
            self.expect(":", "a conditional is written `condition ? a : b`")?;
            ExprKind::Conditional(Box::new([left, yes, self.nested(Self::expression)?]))
        } else if ASSIGNMENTS.contains(&self.current().text) {
            let operator = self.advance();
            ExprKind::Assign(operator, Box::new([left, self.nested(Self::expression)?]))
        } else {
            return Ok(left);
        };
        Ok(Expr { kind, span: self.since(start) })
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Expr<'a>> {
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some(level) = PRECEDENCE.iter().position(|ops| ops.contains(&self.current().text))
            && level >= loosest
        {
            let operator = self.advance();
            rest.push((operator, self.nested(|parser| parser.binary(level + 1))?));
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr { span: self.since(first.span), kind: ExprKind::Chain(Box::new(first), rest) })
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        let Token::Symbol(symbol @ ("+" | "-" | "!" | "~" | "++" | "--")) = self.peek(0) else {
            return self.postfix();
        };
        let operator = self.advance();
        // A decimal too large for an `int` is a `uint`, which must not wrap round unasked.
        if let ("-", Token::Number(Number::Uint(size))) = (symbol, self.peek(0))
            && !self.current().text.ends_with(['u', 'U'])
        {
            let span = operator.span.to(self.advance().span);
            return match size {
                0x8000_0000 => Ok(Expr { kind: ExprKind::Number(Number::Int(size)), span }),
                _ => Err(span.fault("this number does not fit an `int`", "add `.0` to make it a float")),
            };
        }
        let target = Box::new(self.nested(Self::unary)?);
        let kind = match symbol {
            "++" | "--" => ExprKind::Step { operator, target, is_postfix: false },
            _ => ExprKind::Unary(operator, target),
        };
        Ok(Expr { kind, span: self.since(operator.span) })
    }

    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);
        let parsed = self.primary().and_then(|operand| self.suffixes(operand));
        self.deepest = self.deepest.max(deepest_outside);
        parsed
    }

    fn suffixes(&mut self, mut expr: Expr<'a>) -> Parsed<Expr<'a>> {
        while let Token::Symbol(symbol @ ("." | "[" | "++" | "--")) = self.peek(0) {
            // A suffix wraps what is already read, and so pushes all of that a level down.
            self.reach(self.deepest + 1)?;
            let (start, operator) = (expr.span, self.advance());
            let kind = match symbol {
                "." => {
                    let name = self.name()?;
                    match self.eat("(") {
                        true => ExprKind::Method(Box::new(expr), name, self.arguments()?),
                        false => ExprKind::Swizzle(Box::new(expr), name),
                    }
                }
                "[" => {
                    let index = self.nested(Self::expression)?;
                    self.expect(
                        "]",
                        "`[]` takes one index, of a vector's component; read an array with `x.at(r, c)`",
                    )?;
                    ExprKind::Index(Box::new([expr, index]))
                }
                _ => ExprKind::Step { operator, target: Box::new(expr), is_postfix: true },
            };
            expr = Expr { kind, span: self.since(start) };
        }
        Ok(expr)
    }

    fn primary(&mut self) -> Parsed<Expr<'a>> {
        let word = self.current();
        let kind = match self.peek(0) {
            Token::Number(number) => ExprKind::Number(number),
            Token::Word(truth @ ("true" | "false")) => ExprKind::Bool(truth == "true"),
            Token::Word(name)
                if self.peek(1) == Token::Symbol("(")
                    && (Type::named(name).is_some() || !is_reserved(name)) =>
            {
                self.next += 2;
                let kind = ExprKind::Call(word, self.arguments()?);
                return Ok(Expr { kind, span: self.since(word.span) });
            }
            Token::Word(name) if !is_reserved(name) => ExprKind::Name(name),
            Token::Symbol("(") => {
                self.advance();
                let inner = self.nested(Self::expression)?;
                self.expect(")", "every `(` needs its `)`")?;
                return Ok(Expr { span: self.since(word.span), ..inner });
            }
            _ => {
                let hint = match word.text {
                    "*" => "for a power, write `pow(x, y)`",
                    name if Type::named(name).is_some() => "convert with a constructor, as in `float(i)`",
                    _ => "a number, a name, a call or `(` must come here",
                };
                return Err(self.unexpected("a value", hint));
            }
        };
        self.advance();
        Ok(Expr { kind, span: word.span })
    }

    /// What follows the `(` of a call.
    fn arguments(&mut self) -> Parsed<Vec<Expr<'a>>> {
        if self.eat(")") {
            return Ok(Vec::new());
        }
        let arguments = self.nested(Self::expressions)?;
        self.expect(")", "separate arguments with `,` and end the call with `)`")?;
        Ok(arguments)
    }

    pub(super) fn expressions(&mut self) -> Parsed<Vec<Expr<'a>>> {
        let mut list = vec![self.expression()?];
        while self.eat(",") {
            list.push(self.expression()?);
        }
        Ok(list)
    }
}
