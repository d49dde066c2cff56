//! The grammar of statements and functions.

use super::{Parsed, Parser};
use crate::lang::ast::{For, Function, ParamType, Stmt, StmtKind, Word};
use crate::lang::lexer::Token;
use crate::scalar::Type;

const LOOP_FORM: &str =
    "write a loop as `for (int k = start; k < end; k++)`, and leave it early with `break`";
const TYPES: &str = "the types are float, int, uint, bool and their vectors, such as vec3 and ivec2";

impl<'a> Parser<'a> {
    pub(super) fn statement(&mut self) -> Parsed<Stmt<'a>> {
        let Word { text, span } = self.current();
        let kind = match text {
            "{" => StmtKind::Block(self.block()?),
            "if" => self.conditional()?,
            "for" => self.for_loop()?,
            "while" | "do" => {
                return Err(span.fault(format!("kernels have no `{text}` loop, as each must end"), LOOP_FORM));
            }
            "switch" => return Err(span.fault("kernels have no `switch`", "use `if` and `else if`")),
            "struct" => return Err(span.fault("kernels have no `struct`", TYPES)),
            "discard" => {
                return Err(span.fault("kernels have no `discard`", "return a value for every element"));
            }
            _ if self.starts_declaration() => self.declaration()?,
            _ => {
                let kind = self.simple_statement()?;
                self.end_statement()?;
                kind
            }
        };
        Ok(Stmt { kind, span: self.since(span) })
    }

    fn simple_statement(&mut self) -> Parsed<StmtKind<'a>> {
        Ok(if self.eat("break") {
            StmtKind::Break
        } else if self.eat("continue") {
            StmtKind::Continue
        } else if self.eat("return") {
            let has_value = !matches!(self.peek(0), Token::Symbol(";") | Token::End);
            StmtKind::Return(has_value.then(|| self.expression()).transpose()?)
        } else if self.peek(0) == Token::Symbol(";") {
            StmtKind::Block(Vec::new())
        } else if self.current().text == "precision" && matches!(self.peek(1), Token::Word(_)) {
            self.advance();
            self.value_type()?;
            StmtKind::Block(Vec::new())
        } else {
            StmtKind::Evaluate(self.expressions()?)
        })
    }

    /// The last statement of a text may leave its `;` out.
    fn end_statement(&mut self) -> Parsed<()> {
        if self.peek(0) == Token::End {
            return Ok(());
        }
        self.expect(";", "an operator, or the `;` that ends a statement, is missing before this")
    }

    /// A declaration, and nothing else but a `precision` statement, starts with two words.
    fn starts_declaration(&self) -> bool {
        match (self.peek(0), self.peek(1)) {
            (Token::Word("return" | "else" | "precision" | "break" | "continue"), _) => false,
            (Token::Word(_), Token::Word(_)) => true,
            _ => false,
        }
    }

    /// Every value has full precision, so a precision qualifier changes nothing.
    fn value_type(&mut self) -> Parsed<Type> {
        let _ = self.eat("highp") || self.eat("mediump") || self.eat("lowp");
        let hint = match self.current().text {
            "uniform" => {
                "declare a uniform with `.uniform::<T>(name)`, or just pass it to `expr` with `.arg`"
            }
            _ => TYPES,
        };
        let ty = Type::named(self.current().text).ok_or_else(|| self.unexpected("a type", hint))?;
        self.advance();
        Ok(ty)
    }

    fn declaration(&mut self) -> Parsed<StmtKind<'a>> {
        if self.eat("void") {
            let name = self.name()?;
            return self.function(None, name);
        }
        let is_const = self.eat("const");
        let ty = self.value_type()?;
        let mut variables = Vec::new();
        loop {
            let name = self.name()?;
            match self.peek(0) {
                Token::Symbol("(") if variables.is_empty() => return self.function(Some(ty), name),
                Token::Symbol("[") => {
                    let hint = "use a vector, or pass an array and read it with `.at`";
                    return Err(self.current().span.fault("kernels have no local arrays", hint));
                }
                _ => variables.push((name, self.eat("=").then(|| self.expression()).transpose()?)),
            }
            if !self.eat(",") {
                self.end_statement()?;
                return Ok(StmtKind::Declare { ty, is_const, variables });
            }
        }
    }

    fn function(&mut self, result: Option<Type>, name: Word<'a>) -> Parsed<StmtKind<'a>> {
        const FORM: &str = "a function is written `float f(float a, int b) { ... }`, before its first use";
        self.expect("(", FORM)?;
        self.eat("void");
        let mut params = Vec::new();
        while !self.eat(")") {
            if !params.is_empty() {
                self.expect(",", FORM)?;
            }
            self.eat("const");
            let direction = ["in", "out", "inout"].into_iter().find(|word| self.eat(word)).unwrap_or("in");
            let ty =
                ParamType { ty: self.value_type()?, is_in: direction != "out", is_out: direction != "in" };
            params.push((self.name()?, ty));
        }
        if self.peek(0) != Token::Symbol("{") {
            return Err(self.unexpected("`{`", FORM));
        }
        Ok(StmtKind::Function(Box::new(Function { name, result, params, body: self.block()? })))
    }

    fn block(&mut self) -> Parsed<Vec<Stmt<'a>>> {
        let open = self.advance().span;
        let mut statements = Vec::new();
        while !self.eat("}") {
            if self.peek(0) == Token::End {
                return Err(open.fault("this `{` is never closed", "every `{` needs its `}`"));
            }
            statements.push(self.nested(Self::statement)?);
        }
        Ok(statements)
    }

    /// The statement that an `if`, `else` or `for` controls. Braces count as the nesting.
    fn controlled(&mut self) -> Parsed<Stmt<'a>> {
        if self.peek(0) == Token::Symbol("{") { self.statement() } else { self.nested(Self::statement) }
    }

    fn conditional(&mut self) -> Parsed<StmtKind<'a>> {
        const FORM: &str = "a condition goes in brackets: `if (x > 0.0) ...`";
        let mut arms = Vec::new();
        while self.eat("if") {
            self.expect("(", FORM)?;
            let condition = self.expression()?;
            self.expect(")", FORM)?;
            arms.push((condition, self.controlled()?));
            if !self.eat("else") {
                return Ok(StmtKind::If(arms, None));
            }
        }
        Ok(StmtKind::If(arms, Some(Box::new(self.controlled()?))))
    }

    fn for_loop(&mut self) -> Parsed<StmtKind<'a>> {
        self.advance();
        self.expect("(", LOOP_FORM)?;
        if !self.starts_declaration() {
            return Err(self.unexpected("the declaration of the loop's counter", LOOP_FORM));
        }
        let (ty, counter) = (self.value_type()?, self.name()?);
        let mut clause_after = |symbol: &str| {
            self.expect(symbol, LOOP_FORM)?;
            self.expression()
        };
        let (start, condition, step) = (clause_after("=")?, clause_after(";")?, clause_after(";")?);
        self.expect(")", LOOP_FORM)?;
        Ok(StmtKind::For(Box::new(For { ty, counter, start, condition, step, body: self.controlled()? })))
    }
}
