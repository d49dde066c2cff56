//! Parsed source, before names and types are resolved.

use super::Span;
use crate::scalar::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// The bits of an `int`.
    Int(u32),
    Uint(u32),
    Float(f32),
}

/// A name or an operator, with its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug)]
pub(super) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum ExprKind<'a> {
    Number(Number),
    Bool(bool),
    Name(&'a str),
    Unary(Word<'a>, Box<Expr<'a>>),
    /// Binary operators applied from left to right. A flat list, so that a sum of a thousand
    /// terms needs no deep recursion.
    Chain(Box<Expr<'a>>, Vec<(Word<'a>, Expr<'a>)>),
    Conditional(Box<[Expr<'a>; 3]>),
    /// `=`, or an operator joined with it.
    Assign(Word<'a>, Box<[Expr<'a>; 2]>),
    /// `++` or `--`.
    Step {
        operator: Word<'a>,
        target: Box<Expr<'a>>,
        is_postfix: bool,
    },
    /// A function call, a constructor or a neighbour read.
    Call(Word<'a>, Vec<Expr<'a>>),
    Method(Box<Expr<'a>>, Word<'a>, Vec<Expr<'a>>),
    Swizzle(Box<Expr<'a>>, Word<'a>),
    Index(Box<[Expr<'a>; 2]>),
}

#[derive(Debug)]
pub(super) struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub(super) enum StmtKind<'a> {
    Declare {
        ty: Type,
        is_const: bool,
        variables: Vec<(Word<'a>, Option<Expr<'a>>)>,
    },
    /// Expressions separated by commas.
    Evaluate(Vec<Expr<'a>>),
    Block(Vec<Stmt<'a>>),
    /// `if`, any number of `else if`, and `else`.
    If(Vec<(Expr<'a>, Stmt<'a>)>, Option<Box<Stmt<'a>>>),
    For(Box<For<'a>>),
    Return(Option<Expr<'a>>),
    Break,
    Continue,
    Function(Box<Function<'a>>),
}

#[derive(Debug)]
pub(super) struct For<'a> {
    pub ty: Type,
    pub counter: Word<'a>,
    pub start: Expr<'a>,
    pub condition: Expr<'a>,
    pub step: Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Debug)]
pub(super) struct Function<'a> {
    pub name: Word<'a>,
    pub result: Option<Type>,
    pub params: Vec<(Word<'a>, ParamType)>,
    pub body: Vec<Stmt<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ParamType {
    pub ty: Type,
    pub is_in: bool,
    pub is_out: bool,
}
