//! Fixes for a name of which only the text and the place are kept.

use crate::{
    diagnostic::{Edit, Quoted, Safety},
    index::{Name, Placed},
    schema::Report,
    source::Span,
    yaml::{Kind, scalar},
};

/// Asks whether `meant` was meant, and offers to write it.
pub fn suggest(report: Report<'_, '_>, written: &Placed<Name>, meant: &str) {
    offer(report.help(format!("did you mean {}?", Quoted(meant))), written, meant);
}

/// The tree is gone, but the length of the place tells a bare value from a quoted one, and both from any other.
pub fn offer(report: Report<'_, '_>, written: &Placed<Name>, meant: &str) {
    let Span { start, end } = written.place.span;
    let is_simple = |text: &str| {
        text.starts_with(|it: char| it.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._@".contains(&byte))
    };
    let span = match written.place.span.range().len().checked_sub(written.value.len()) {
        Some(0) if scalar::resolve(meant.as_bytes()) == Kind::Str => Some(Span { start, end }),
        Some(2) => Some(Span { start: start + 1, end: end - 1 }),
        _ => None,
    };
    let edit = span.filter(|_| is_simple(meant)).map(|span| vec![Edit { span, text: meant.into() }]);
    report.fix(Safety::Unsafe, format!("Write `{meant}`"), edit);
}
