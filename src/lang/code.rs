//! A checked kernel: typed statements on scalar registers. Vectors are already taken apart.

use std::{borrow::Cow, ops::Range, sync::Arc};

use super::{Source, Span};
use crate::element::ElementType;
use crate::scalar::{Op, Scalar, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Param {
    pub name: Cow<'static, str>,
    pub kind: ParamKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ParamKind {
    Array(ElementType),
    Value(Type),
    /// Another kernel, which takes two values of this type and gives one.
    Combiner(Type),
}

impl ParamKind {
    /// The element that the parameter gives.
    pub fn element(self) -> ElementType {
        match self {
            Self::Array(element) => element,
            Self::Value(ty) | Self::Combiner(ty) => ElementType::holding(ty),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Outputs {
    /// The body returns one element.
    Returned(ElementType),
    /// The body returns something. This checks a kernel whose result type is not yet chosen.
    Undecided,
    /// The body assigns each by name.
    Named(Vec<(String, ElementType)>),
}

impl Outputs {
    pub fn named(&self) -> &[(String, ElementType)] {
        match self {
            Self::Named(outputs) => outputs,
            _ => &[],
        }
    }

    pub fn elements(&self) -> impl Iterator<Item = ElementType> {
        let returned = if let Self::Returned(element) = self { Some(*element) } else { None };
        returned.into_iter().chain(self.named().iter().map(|(_, element)| *element))
    }
}

/// What a kernel takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub params: Vec<Param>,
    pub outputs: Outputs,
}

#[derive(Debug)]
pub(crate) struct Code {
    pub source: Source,
    pub signature: Signature,
    /// Its results are the stored form of each component of each output.
    pub main: Function,
    pub usage: Usage,
}

/// What the checker saw a kernel use.
#[derive(Debug, Default)]
pub(crate) struct Usage {
    /// The float literals, which are passed as uniforms.
    pub literals: Vec<f32>,
    /// The head of each loop.
    pub loops: Vec<Span>,
    /// How each parameter is read, if it is an array.
    pub reads: Vec<Reads>,
    /// A use of `i`, `row`, `col` or `coord`.
    pub position: Option<Span>,
    /// The highest axis given to `coord`.
    pub highest_axis: Option<(usize, Span)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    pub in_place: bool,
    pub as_neighbour: bool,
    pub by_index: bool,
    /// Each rank that some read requires of the array.
    pub ranks: Vec<(usize, Span)>,
}

/// A scalar variable or temporary of one function. It starts as zero.
pub(crate) type Reg = usize;

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub registers: Vec<Scalar>,
    pub params: Vec<Reg>,
    pub results: Vec<Reg>,
    pub body: Vec<Stmt>,
    /// The deepest nesting of loops, through calls too.
    pub loop_depth: usize,
    /// The deepest nesting of statements and calls.
    pub depth: usize,
}

#[derive(Debug)]
pub(crate) enum Stmt {
    /// Gives a new variable or a temporary its first value.
    Define(Reg, Value),
    /// Changes a variable, for those elements whose execution reaches this statement.
    Assign {
        to: Reg,
        from: Reg,
    },
    /// Reads the stored form of each component of an array's element.
    Read {
        to: Vec<Reg>,
        param: usize,
        access: Access,
    },
    Call {
        callee: Callee,
        args: Vec<Reg>,
        results: Vec<Reg>,
    },
    When(Reg, Vec<Stmt>),
    For(Box<For>),
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Const(u32),
    /// An entry of [`Usage::literals`].
    Literal(usize),
    /// A component of a parameter that is a value.
    Argument {
        param: usize,
        component: usize,
    },
    Position(Position),
    Copy(Reg),
    Apply(Op, [Reg; 3]),
}

/// A fact about the element being computed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Position {
    Flat,
    Axis(usize),
    /// The coordinate this many axes before the last; 0 if there is no such axis.
    AxisFromEnd(usize),
    /// Whether the element is in the ring that the edge body covers.
    OnEdge,
}

/// Which element of an array is read. `T` is an index.
#[derive(Clone, Debug)]
pub(crate) enum Access<T = Reg> {
    InPlace,
    Neighbour(Vec<T>),
    Flat(T),
    Coordinates(Vec<T>),
}

#[derive(Debug)]
pub(crate) enum Callee {
    Function(Arc<Function>),
    /// The kernel passed as this parameter.
    Combiner(usize),
}

/// `for (counter = start; counter < bound; counter += step)`, or its mirror image.
#[derive(Debug)]
pub(crate) struct For {
    /// An entry of [`Usage::loops`].
    pub site: usize,
    pub counter: Reg,
    pub start: Reg,
    pub bound: Reg,
    pub step: Reg,
    /// `Add` or `Sub`.
    pub step_op: Op,
    pub is_descending: bool,
    pub includes_bound: bool,
    /// The variables from outside the loop that it changes.
    pub changed: Vec<Reg>,
    /// The counter, and the registers of the body.
    pub locals: Range<Reg>,
    /// Whether the body can `break` or `return`.
    pub can_leave: bool,
    pub body: Vec<Stmt>,
}
