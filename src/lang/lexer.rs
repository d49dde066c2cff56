//! Source text to tokens.

use super::ast::Number;
use super::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(Number),
    Symbol(&'static str),
    End,
}

/// Longer symbols come first, so that the first match is the longest.
const SYMBOLS: [&str; 45] = [
    "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "++", "--", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "+", "-", "*", "/", "%", "<", ">", "=", "!", "~", "&", "|", "^", "?", ":", ";",
    ",", ".", "(", ")", "[", "]", "{", "}",
];

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_char)
}

/// The tokens of `source`, ending with [`Token::End`].
pub(super) fn tokenize(source: &str, text: usize) -> Result<Vec<(Token<'_>, Span)>, Diagnostic> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    let mut start = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let span = |len: usize| Span { text, start, end: start + len };
        if let Some(len) = blank_length(rest, first) {
            start += len;
            continue;
        }
        if rest.starts_with("/*") {
            return Err(span(2).fault("this comment is never closed", "end it with `*/`"));
        }
        let (token, len) = if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
        {
            let len = number_length(rest);
            (Token::Number(number(&rest[..len], span(len))?), len)
        } else if is_word_char(first) {
            let len = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
            (Token::Word(&rest[..len]), len)
        } else if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
            (Token::Symbol(symbol), symbol.len())
        } else {
            let hint = match first {
                '#' => "kernels have no preprocessor; use `const` values and functions",
                _ => "outside comments, kernels are written in ASCII, with GLSL's operators",
            };
            let message = format!("unexpected character `{}`", first.escape_debug());
            return Err(span(first.len_utf8()).fault(message, hint));
        };
        tokens.push((token, span(len)));
        start += len;
    }
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    tokens.push((Token::End, Span { text, start: end, end }));
    Ok(tokens)
}

/// The length of the white space, comment or line continuation that `rest` starts with.
fn blank_length(rest: &str, first: char) -> Option<usize> {
    if first.is_whitespace() || first == '\u{feff}' || rest.starts_with("\\\n") || rest.starts_with("\\\r") {
        Some(first.len_utf8())
    } else if rest.starts_with("//") {
        Some(rest.find(['\n', '\r']).unwrap_or(rest.len()))
    } else {
        Some(rest.strip_prefix("/*")?.find("*/")? + 4)
    }
}

fn number_length(rest: &str) -> usize {
    let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    let mut previous = ' ';
    rest.find(|c: char| {
        let is_exponent_sign = matches!((previous, c), ('e' | 'E', '+' | '-')) && !is_hex;
        previous = c;
        !(is_word_char(c) || c == '.' || is_exponent_sign)
    })
    .unwrap_or(rest.len())
}

fn number(spelling: &str, span: Span) -> Result<Number, Diagnostic> {
    let malformed = || {
        let hint = "write numbers like `2`, `2u`, `0xff`, `2.5` or `1e-3`; a leading 0 means octal";
        span.fault(format!("`{spelling}` is not a number"), hint)
    };
    let lower = spelling.to_ascii_lowercase();
    let hex = lower.strip_prefix("0x");
    if hex.is_none() && lower.contains(['.', 'e', 'f']) {
        let value: f32 = lower.strip_suffix('f').unwrap_or(&lower).parse().map_err(|_| malformed())?;
        return Ok(Number::Float(value));
    }
    let digits = hex.unwrap_or(&lower);
    let (digits, has_suffix) = digits.strip_suffix('u').map_or((digits, false), |digits| (digits, true));
    let radix = match hex {
        Some(_) => 16,
        None if digits.starts_with('0') => 8,
        None => 10,
    };
    let value = u32::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => {
            span.fault(format!("`{spelling}` does not fit 32 bits"), "add `.0` to make it a float")
        }
        _ => malformed(),
    })?;
    // As in GLSL, a hexadecimal or octal literal is a bit pattern, and may be a negative `int`.
    let is_unsigned = has_suffix || (radix == 10 && value > i32::MAX as u32);
    Ok(if is_unsigned { Number::Uint(value) } else { Number::Int(value) })
}
