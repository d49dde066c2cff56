//! A program, and its source text.

use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Value {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
}

pub enum Expr {
    Literal(Value),
    Name(String),
    /// A prefix operator, a constructor or a built-in.
    Call(&'static str, Vec<Expr>),
    Binary(&'static str, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
}

pub enum Stmt {
    /// With a type, a declaration.
    Set(Option<&'static str>, String, Expr),
    If(Expr, Block, Block),
    For(String, [Expr; 2], Block),
    Break,
    Continue,
    Return(Expr),
}

pub struct Block(pub Vec<Stmt>);

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Literal(Value::Bool(value)) => write!(f, "{value}"),
            Self::Literal(Value::Int(value)) => write!(f, "({value})"),
            Self::Literal(Value::Uint(value)) => write!(f, "{value}u"),
            Self::Literal(Value::Float(value)) => write!(f, "({value:?})"),
            Self::Name(name) => write!(f, "{name}"),
            Self::Call(name, args) => {
                write!(f, "{name}({})", args.iter().map(Expr::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Binary(operator, sides) => write!(f, "({} {operator} {})", sides[0], sides[1]),
            Self::Conditional(parts) => write!(f, "({} ? {} : {})", parts[0], parts[1], parts[2]),
        }
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|stmt| match stmt {
            Stmt::Set(ty, name, value) => writeln!(f, "{} {name} = {value};", ty.unwrap_or("")),
            Stmt::If(condition, yes, no) => writeln!(f, "if ({condition}) {{\n{yes}}} else {{\n{no}}}"),
            Stmt::For(name, [start, end], body) => {
                writeln!(f, "for (int {name} = {start}; {name} < {end}; {name}++) {{\n{body}}}")
            }
            Stmt::Break => writeln!(f, "break;"),
            Stmt::Continue => writeln!(f, "continue;"),
            Stmt::Return(value) => writeln!(f, "return {value};"),
        })
    }
}
