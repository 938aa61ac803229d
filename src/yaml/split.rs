//! Cuts a text into documents where kubectl does, which is before any YAML parser sees it.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

use super::{SyntaxError, long_list};
use crate::source::Span;

/// A longer List is cut into pieces.
const LONG_LIST_BYTES: usize = 8 << 20;
const PIECE_BYTES: usize = 256 << 10;
/// The most documents and items of long Lists in one text. A few hundred bytes of each are kept to the end of a run.
const MAX_OBJECTS: usize = if cfg!(test) { 30_000 } else { 3_000_000 };

static SEPARATOR: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\n---"));

/// One document's text, or some items of a very long List, which read as a List of their own.
#[derive(Clone, Debug)]
pub struct Part {
    pub span: Span,
    pub(super) syntax: Syntax,
}

#[derive(Clone, Debug)]
pub(super) enum Syntax {
    Yaml,
    /// Known to be valid.
    Json,
    Piece(Box<long_list::Piece>),
    Broken(Box<SyntaxError>),
}

pub fn split(text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut start = 0;
    if text.trim_ascii_start().starts_with('{') {
        start = split_json(text, &mut parts);
    }
    split_yaml(text, start, &mut parts);
    if text.len() > LONG_LIST_BYTES || parts.len() > MAX_OBJECTS { within_limits(text, parts) } else { parts }
}

#[cold]
fn within_limits(text: &str, mut parts: Vec<Part>) -> Vec<Part> {
    let is_long = |part: &Part| part.span.range().len() > LONG_LIST_BYTES;
    if parts.iter().any(is_long) {
        let pieces = |part: Part| {
            is_long(&part).then(|| long_list::cut(text, &part, PIECE_BYTES)).flatten().unwrap_or(vec![part])
        };
        parts = parts.into_iter().flat_map(pieces).collect();
    }
    let objects = parts.iter().map(|part| if let Syntax::Piece(piece) = &part.syntax { piece.count } else { 1 });
    if objects.sum::<usize>() <= MAX_OBJECTS {
        return parts;
    }
    let error = SyntaxError::limit(Span::default(), "this file has more than 3,000,000 documents or items of a List");
    let error = SyntaxError { help: Some("check it in several parts"), ..error };
    vec![Part { span: Span::new(0, text.len()), syntax: Syntax::Broken(Box::new(error)) }]
}

/// Takes the leading JSON values, and returns where YAML takes over: flow YAML also starts with `{`.
fn split_json(text: &str, parts: &mut Vec<Part>) -> usize {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut start = 0;
    while let Some(Ok(_)) = values.next().filter(|_| parts.len() <= MAX_OBJECTS) {
        parts.push(Part { span: Span::new(start, values.byte_offset()), syntax: Syntax::Json });
        start = values.byte_offset();
    }
    if text[start..].trim_ascii().is_empty() { text.len() } else { start }
}

fn split_yaml(text: &str, mut start: usize, parts: &mut Vec<Part>) {
    let bytes = text.as_bytes();
    let first = start;
    let later = SEPARATOR.find_iter(&bytes[first..]).map(|at| first + at + 1);
    for separator in bytes[first..].starts_with(b"---").then_some(first).into_iter().chain(later) {
        if parts.len() > MAX_OBJECTS {
            return;
        }
        let line_end = memchr::memchr(b'\n', &bytes[separator..]).map_or(text.len(), |at| separator + at);
        let line = text[separator..line_end].trim_end();
        let rest = line[3..].trim_start();
        if rest.is_empty() || rest.starts_with('#') {
            if separator > start {
                parts.push(Part { span: Span::new(start, separator), syntax: Syntax::Yaml });
            }
            start = text.len().min(line_end + 1);
        } else {
            let error = SyntaxError {
                help: Some("a line that starts with `---` ends the document: indent it, or keep only the three dashes"),
                ..SyntaxError::new(Span::new(separator, separator + line.len()), "only a comment may follow `---`")
            };
            // The part takes in the text on both sides, which shows whether a manifest was meant.
            let end = SEPARATOR.find(&bytes[line_end..]).map_or(text.len(), |at| line_end + at + 1);
            parts.push(Part { span: Span::new(start, end), syntax: Syntax::Broken(Box::new(error)) });
            start = end;
        }
    }
    if start < text.len() {
        parts.push(Part { span: Span::new(start, text.len()), syntax: Syntax::Yaml });
    }
}
