//! Faults in source text, and how they are shown.

use std::borrow::Cow;

use super::MAX_SOURCE_BYTES;
use crate::error::{Error, Result, SourceError};

/// Characters of a long line that are shown on each side of a fault.
const CONTEXT_CHARS: usize = 60;

/// A range of bytes in one of a kernel's texts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Span {
    pub text: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.start), ..self }
    }

    /// Kept out of line, since the front end has hundreds of these and none is on a quick path.
    #[cold]
    #[inline(never)]
    pub fn fault(self, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Fault { span: self, message: message.into(), hint: hint.into() }))
    }
}

/// One pointer, since every step of the front end passes it along.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic(pub Box<Fault>);

#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
    pub hint: String,
}

/// Source as the user gave it, with the name of the method that took it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Text {
    pub part: &'static str,
    pub content: Cow<'static, str>,
}

impl Text {
    pub fn new(part: &'static str, content: &str) -> Self {
        Self { part, content: content.to_owned().into() }
    }

    pub fn check_length(&self) -> Result<()> {
        let (part, bytes) = (self.part, self.content.len());
        if bytes > MAX_SOURCE_BYTES {
            let problem = format!("the {part} is {bytes} bytes long; the limit is {MAX_SOURCE_BYTES}");
            return Err(Error::Limit(problem));
        }
        Ok(())
    }

    pub fn error(&self, diagnostic: Diagnostic) -> Error {
        let Fault { span, message, hint } = *diagnostic.0;
        let (before, rest) = self.content.split_at(span.start);
        let line = 1 + before.replace("\r\n", "\n").matches(['\n', '\r']).count();
        let left: Vec<char> = before.rsplit(['\n', '\r']).next().unwrap_or("").chars().collect();
        let right = rest.split(['\n', '\r']).next().unwrap_or("");
        let marked = right[..right.len().min(span.end - span.start)].chars().count();

        let mut shown: String = left[left.len().saturating_sub(CONTEXT_CHARS)..].iter().collect();
        if left.len() > CONTEXT_CHARS {
            shown.insert_str(0, "...");
        }
        // Tabs are copied so that the carets line up at any tab width.
        let indent: String = shown.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        let carets = "^".repeat(marked.clamp(1, CONTEXT_CHARS));
        shown.extend(right.chars().take(2 * CONTEXT_CHARS));
        if right.chars().count() > 2 * CONTEXT_CHARS {
            shown.push_str("...");
        }
        let excerpt = format!("  | {shown}\n  | {indent}{carets}");
        let (part, column) = (self.part, left.len() + 1);
        Error::Source(Box::new(SourceError { message, hint, part, line, column, excerpt }))
    }
}

/// The known name that `name` most looks like a slip for.
pub(super) fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let tolerance = (name.len() / 3).min(2);
    known
        .filter(|other| other.len().abs_diff(name.len()) <= tolerance && name.len() <= 64)
        .map(|other| (edit_distance(name, other), other))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, other)| other)
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let replaced = diagonal + usize::from(!x.eq_ignore_ascii_case(&y));
            diagonal = row[j + 1];
            row[j + 1] = replaced.min(row[j] + 1).min(diagonal + 1);
        }
    }
    row[b.len()]
}
