//! Builds the tree of a JSON value that [`super::split`] has found valid.

use super::{Document, Kind, Style, SyntaxError, builder::Builder, scalar};
use crate::source::Span;

pub(super) fn read(text: &str, span: Span) -> Result<Document<'_>, SyntaxError> {
    let bytes = &text.as_bytes()[..span.end as usize];
    let mut builder = Builder::new(text, span.range().len());
    let mut at = span.start as usize;
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b' ' | b'\n' | b'\r' | b'\t' | b',' | b':' => {}
            b'{' => builder.open(Kind::Map, Style::Flow, start)?,
            b'[' => builder.open(Kind::List, Style::Flow, start)?,
            b'}' | b']' => builder.close(at),
            b'"' => {
                let mut has_escape = false;
                while let Some(next) = memchr::memchr2(b'"', b'\\', &bytes[at..]) {
                    at += next + 1;
                    if bytes[at - 1] == b'"' {
                        break;
                    }
                    (has_escape, at) = (true, at + 1);
                }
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
    Ok(Document { is_json: true, ..builder.finish(at) })
}
