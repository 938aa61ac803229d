//! Builds the tree of a JSON value that [`super::split`] has found valid.

use super::{Document, Kind, Style, SyntaxError, builder::Builder, scalar};
use crate::source::Span;

/// The value that the spans make up between them.
pub(super) fn read_spans<'t>(text: &'t str, spans: &[Span]) -> Result<Document<'t>, SyntaxError> {
    let mut builder = Builder::new(text, spans.iter().map(|span| span.range().len()).sum());
    spans.iter().try_for_each(|&span| read_tokens(text, span, &mut builder))?;
    Ok(Document { is_json: true, ..builder.finish(0) })
}

/// Some items of an array, as a list of their own.
pub(super) fn read_items(text: &str, span: Span) -> Result<Document<'_>, SyntaxError> {
    let mut builder = Builder::new(text, span.range().len());
    builder.open(Kind::List, Style::Flow, span.start as usize)?;
    read_tokens(text, span, &mut builder)?;
    builder.close(span.end as usize);
    Ok(Document { is_json: true, ..builder.finish(0) })
}

/// From just inside a string to just past its closing quote, and whether it has an escape.
#[inline(always)]
pub(super) fn string_end(bytes: &[u8], mut at: usize) -> (usize, bool) {
    let mut has_escape = false;
    while let Some(next) = memchr::memchr2(b'"', b'\\', &bytes[at..]) {
        at += next + 1;
        if bytes[at - 1] == b'"' {
            break;
        }
        (has_escape, at) = (true, at + 1);
    }
    (at, has_escape)
}

fn read_tokens(text: &str, span: Span, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
    let bytes = &text.as_bytes()[..span.end as usize];
    let mut at = span.start as usize;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' | b':' => {}
            b',' => builder.has_room(start)?,
            b'{' => builder.open(Kind::Map, Style::Flow, start)?,
            b'[' => builder.open(Kind::List, Style::Flow, start)?,
            b'}' | b']' => builder.close(at),
            b'"' => {
                let has_escape;
                (at, has_escape) = string_end(bytes, at);
                // Half a surrogate pair has no decoding, and stays as it is written.
                let unescaped = has_escape.then(|| serde_json::from_str::<String>(&text[start..at]).ok()).flatten();
                let value = unescaped.map_or(Builder::verbatim(start + 1, at - 1), |value| builder.decoded(&value));
                if bytes[at..].trim_ascii_start().starts_with(b":") {
                    builder.key(value, Span::new(start, at), Kind::Str)?;
                } else {
                    builder.push(value, Span::new(start, at), Kind::Str, Style::DoubleQuoted);
                }
            }
            _ => {
                at +=
                    bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
                let kind = scalar::resolve(&bytes[start..at]);
                builder.push(Builder::verbatim(start, at), Span::new(start, at), kind, Style::Plain);
            }
        }
    }
    Ok(())
}
