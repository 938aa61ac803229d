//! Reports an expression that does not compile, at its exact place in the file.

use super::{Context, Field};
use crate::{cel::CompileError, diagnostic::Rule, source::Span, yaml::Node};

pub fn report(field: Field<'_>, error: &CompileError, cx: &mut Context<'_>) {
    let span = field.node().and_then(|node| locate(node, error.at));
    cx.report(Rule::InvalidExpression, field, format!("the expression does not compile: {}", error.message))
        .with(|finding| finding.place.span = span.unwrap_or(finding.place.span));
}

/// The word at an offset of a scalar's value. Folding and quoting only add to the text or change its white space, so
/// the other characters are found in the source in order.
fn locate(node: Node<'_>, offset: usize) -> Option<Span> {
    let (span, value) = (node.span(), node.text().trim_end());
    let written = node.source().get(span.range())?;
    let header = if written.starts_with(['|', '>']) {
        written.find('\n')?
    } else {
        usize::from(written.starts_with(['"', '\'']))
    };
    let mut source = written.char_indices().skip_while(|(at, _)| *at < header);
    let wanted = value.char_indices().take_while(|(at, _)| *at <= offset).filter(|(_, letter)| !letter.is_whitespace());
    let (start, letter) = wanted.map(|(_, letter)| source.find(|(_, found)| *found == letter)).last()??;
    let word = written[start..].bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let start = span.start as usize + start;
    Some(Span::new(start, start + word.max(letter.len_utf8())))
}
