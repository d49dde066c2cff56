//! The crate's one error type.

use std::fmt;

/// The result of every call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The context stays usable after every error but [`Error::ContextLost`].
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No EGL library or no OpenGL ES device was found. The text says what to install.
    #[error("{0}")]
    NoDevice(String),
    /// The device cannot do what was asked, or cannot do it exactly.
    #[error("{0}")]
    Unsupported(String),
    /// Kernel source was rejected.
    #[error("{0}")]
    Source(Box<SourceError>),
    /// A shape, axis or length does not suit the operation.
    #[error("{operation}: {problem}")]
    Shape {
        /// The method that was called.
        operation: &'static str,
        /// What is wrong, with the shapes involved.
        problem: String,
    },
    /// A named argument, output or setting is missing, unknown, repeated or of the wrong type.
    #[error("`{name}` {problem}")]
    Argument {
        /// The name in question.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// An array or kernel was used with a context other than the one that made it.
    #[error("{0} belongs to another context; read it back and upload it to this one")]
    WrongContext(String),
    /// The context was made inside an app's GL context, and that is not current on this thread.
    #[error("the app's GL context is not current on this thread; make it current before calling glarray")]
    NotCurrent,
    /// The input is past one of the crate's or the device's stated limits.
    #[error("{0}")]
    Limit(String),
    /// An array did not fit in memory or under the context's memory limit.
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    /// The GPU was reset. The context and its arrays are gone.
    #[error("the GL context was lost (the GPU was reset); create a new Context")]
    ContextLost,
    /// The driver reported an error or dropped work.
    #[error("the GL driver failed: {0}")]
    Driver(String),
}

/// Prints the message, so that `unwrap` and `fn main() -> Result` show a caret under the source.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    #[cold]
    pub(crate) fn shape(operation: &'static str, problem: impl Into<String>) -> Self {
        Self::Shape { operation, problem: problem.into() }
    }

    #[cold]
    pub(crate) fn argument(name: &str, problem: impl Into<String>) -> Self {
        Self::Argument { name: name.to_owned(), problem: problem.into() }
    }
}

/// A fault in kernel source, with its place in the user's own text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceError {
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub hint: String,
    /// Which text holds the fault: `"source"`, `"body"`, `"functions"`, `"edge"` or `"fragment"`.
    pub part: &'static str,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The line as the user wrote it, with carets under the fault.
    pub excerpt: String,
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, hint, part, line, column, excerpt } = self;
        write!(f, "{message}\n --> {part}, line {line}, column {column}\n{excerpt}\nhint: {hint}")
    }
}
