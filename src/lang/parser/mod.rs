//! Tokens to a syntax tree.

mod expr;
mod stmt;

use super::ast::{Stmt, Word};
use super::lexer::{Token, tokenize};
use super::{Diagnostic, MAX_NESTING, Span};
use crate::scalar::Type;

type Parsed<T> = Result<T, Diagnostic>;

const KEYWORDS: [&str; 15] = [
    "if", "else", "for", "return", "break", "continue", "const", "true", "false", "void", "while", "do",
    "switch", "struct", "discard",
];

#[inline(never)]
pub(super) fn is_reserved(word: &str) -> bool {
    KEYWORDS.contains(&word) || Type::named(word).is_some()
}

/// The statements and functions of text number `text`.
pub(super) fn parse(source: &str, text: usize) -> Parsed<Vec<Stmt<'_>>> {
    let mut parser = Parser { source, tokens: tokenize(source, text)?, next: 0, depth: 0, deepest: 0 };
    let mut statements = Vec::new();
    while parser.peek(0) != Token::End {
        if !parser.eat(";") {
            statements.push(parser.statement()?);
        }
    }
    Ok(statements)
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
    /// The deepest level within the operand being read.
    deepest: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.next + ahead).map_or(Token::End, |token| token.0)
    }

    /// The next token's text and place.
    fn current(&self) -> Word<'a> {
        let span = self.tokens[self.next].1;
        Word { text: &self.source[span.start..span.end], span }
    }

    #[inline(never)]
    fn advance(&mut self) -> Word<'a> {
        let word = self.current();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        word
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].1)
    }

    #[inline(never)]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.current().text == text;
        if found {
            self.advance();
        }
        found
    }

    fn unexpected(&self, wanted: &str, hint: &str) -> Diagnostic {
        let Word { text, span } = self.current();
        let found = if text.is_empty() { "the end".to_owned() } else { format!("`{text}`") };
        span.fault(format!("expected {wanted}, found {found}"), hint)
    }

    fn expect(&mut self, symbol: &str, hint: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"), hint)) }
    }

    fn name(&mut self) -> Parsed<Word<'a>> {
        match self.peek(0) {
            Token::Word(word) if !is_reserved(word) => Ok(self.advance()),
            _ => Err(self.unexpected("a name", "a name is letters, digits and `_`, and no keyword")),
        }
    }

    fn reach(&mut self, level: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(level);
        if level > MAX_NESTING {
            let message = format!("the source is nested too deeply; the limit is {MAX_NESTING} levels");
            return Err(self.current().span.fault(message, "put inner parts in variables or functions"));
        }
        Ok(())
    }

    /// Runs `rule` one level deeper. The limit keeps every later recursion off the stack's end.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(self.depth + 1)?;
        self.depth += 1;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }
}
