//! The kernel language's front end: source text in, checked scalar [`Code`] out.
//!
//! No name or text of the user's survives past this layer, so none can disturb generated GLSL.

mod ast;
mod check;
mod code;
mod diagnostic;
mod lexer;
mod library;
mod parser;

pub(crate) use code::*;
pub(crate) use diagnostic::{Diagnostic, Span, Text};
pub(crate) use library::library_function;

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::panic::Location;

use crate::error::{Error, Result};

/// The longest source text, in bytes.
pub(crate) const MAX_SOURCE_BYTES: usize = 1 << 18;

/// The deepest nesting of brackets, blocks and prefix operators within one function.
const MAX_NESTING: usize = 100;

/// The texts of one kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Source {
    /// Helper functions and constants.
    pub functions: Vec<Text>,
    pub body: Text,
    /// A second body for the outer ring of cells, and the ring's width.
    pub edge: Option<(usize, Text)>,
    /// Whether this is the crate's own text. That may use private functions, and its float
    /// literals are printed in place.
    pub is_internal: bool,
    /// In the crate's own text, placeholders and what each stands for.
    pub substitutions: Vec<(&'static str, &'static str)>,
    /// For the crate's own text, where it was bound.
    pub origin: Option<&'static Location<'static>>,
}

/// Every call looks its kernel up. The crate's own long texts are told apart by where they are bound.
impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.origin {
            Some(origin) => (origin.line(), self.body.content.len(), &self.substitutions).hash(state),
            None => (&self.functions, &self.body, &self.edge).hash(state),
        }
    }
}

/// Text that lives as long as the program is the crate's own.
impl From<&'static str> for Source {
    #[track_caller]
    fn from(body: &'static str) -> Self {
        Self::internal(body, &[])
    }
}

impl Source {
    /// A user's expression or body, on its own.
    pub fn user(body: &str) -> Self {
        let body = Text::new("source", body);
        Self {
            functions: Vec::new(),
            body,
            edge: None,
            is_internal: false,
            substitutions: Vec::new(),
            origin: None,
        }
    }

    #[track_caller]
    pub fn internal(
        body: impl Into<Cow<'static, str>>,
        substitutions: &[(&'static str, &'static str)],
    ) -> Self {
        let (body, substitutions) = (Text { part: "source", content: body.into() }, substitutions.to_vec());
        Self {
            functions: Vec::new(),
            body,
            edge: None,
            is_internal: true,
            substitutions,
            origin: Some(Location::caller()),
        }
    }

    /// What a profile calls one of the crate's own kernels: the algorithm whose file binds it.
    pub fn algorithm(&self) -> &'static str {
        let file = self.origin.map_or("", Location::file);
        file.rsplit(['/', '\\']).next().unwrap_or(file).trim_end_matches(".rs")
    }

    /// Every text, in the order that [`Span::text`] counts them.
    fn texts(&self) -> impl Iterator<Item = &Text> {
        self.functions.iter().chain([&self.body]).chain(self.edge.iter().map(|(_, text)| text))
    }

    /// The error that shows `diagnostic` in the user's own text.
    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        self.texts().nth(diagnostic.0.span.text).unwrap_or(&self.body).error(diagnostic)
    }
}

/// Parses and checks a kernel.
pub(crate) fn compile(mut source: Source, signature: Signature) -> Result<Code> {
    check_names(&signature)?;
    for (placeholder, meaning) in &source.substitutions {
        source.body.content = source.body.content.replace(placeholder, meaning).into();
    }
    let parsed = (source.texts().enumerate())
        .map(|(index, text)| {
            text.check_length()?;
            parser::parse(&text.content, index).map_err(|diagnostic| text.error(diagnostic))
        })
        .collect::<Result<Vec<_>>>()?;
    let checked = check::kernel(&source, &signature, &parsed);
    let (main, usage) = checked.map_err(|diagnostic| source.error(diagnostic))?;
    Ok(Code { source, signature, main, usage })
}

/// Checks that a kernel could refer to each of its arguments and outputs.
pub(crate) fn check_names(signature: &Signature) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    let outputs = signature.outputs.named().iter().map(|(name, _)| name.as_str());
    for name in signature.params.iter().map(|param| &*param.name).chain(outputs) {
        if !lexer::is_identifier(name) {
            let problem = "is not a name; use ASCII letters, digits and `_`, with no digit first";
            return Err(Error::argument(name, problem));
        }
        if parser::is_reserved(name) {
            return Err(Error::argument(name, "is a word of the kernel language; pick another name"));
        }
        if !seen.insert(name) {
            return Err(Error::argument(name, "is given twice"));
        }
    }
    Ok(())
}
