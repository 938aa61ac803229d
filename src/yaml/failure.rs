//! Says in plain words why libyaml gave up, and what to write instead.

use std::ops::Range;

use super::{SyntaxError, libyaml::Failure};
use crate::source::Span;

const INDENT: &str = "check the indentation of this line and of the one above it";
const QUOTE: &str = "put the value in quotes";
const SPACES: &str = "indent with spaces";

pub(super) fn explain(failure: &Failure, text: &str, part: Range<usize>) -> SyntaxError {
    let last = part.start + text[part.clone()].trim_end().len();
    let character_at = |offset: usize| {
        let start = (part.start..=(part.start + offset).min(part.end)).rfind(|&at| text.is_char_boundary(at));
        match start.and_then(|start| Some((start, text[start..part.end].chars().next()?))) {
            Some((start, character)) => Span::new(start, start + character.len_utf8()),
            None => Span::new(last, last),
        }
    };
    let here = character_at(failure.offset);
    let (context, opened) = failure.context.as_ref().map_or(("", here), |(what, at)| (what, character_at(*at)));
    let (problem, found) = (failure.problem.as_str(), &text[here.range()]);
    let says = |words: &str| problem.contains(words);
    let (span, message, help) = if says("tab character") || found == "\t" {
        (here, "YAML does not allow a tab here".to_owned(), Some(SPACES))
    } else if says("control characters") {
        (here, format!("YAML does not allow the control character {}", found.escape_unicode()), None)
    } else if says("cannot start any token") {
        (here, format!("an unquoted value cannot start with `{found}`"), Some(QUOTE))
    } else if says("mapping values are not allowed") {
        (
            here,
            "a key cannot start here".to_owned(),
            Some("fix this line's indentation, or quote a value that holds `: `"),
        )
    } else if says("sequence entries are not allowed") {
        (here, "a list item cannot start here".to_owned(), Some("start it on a line of its own, or quote the value"))
    } else if says("could not find expected ':'") {
        (
            opened,
            "this line is neither `key: value` nor a list item".to_owned(),
            Some("add `: ` after the key, or indent the line"),
        )
    } else if says("did not find expected key") || says("expected '-' indicator") {
        let help = if text[..here.start as usize].trim_end_matches(' ').ends_with('\n') { INDENT } else { QUOTE };
        (here, "this does not continue the map or list that it stands in".to_owned(), Some(help))
    } else if says("expected ',' or") {
        let closer = if says("]") { ']' } else { '}' };
        let error = SyntaxError::new(here, format!("a `,` or the closing `{closer}` is missing"));
        return SyntaxError { opened: (opened != here).then_some(opened), ..error };
    } else if context.contains("quoted scalar") && (says("end of stream") || says("document indicator")) {
        (opened, "this quote is never closed".to_owned(), None)
    } else if context.contains("quoted scalar") {
        (
            here,
            "this is not a valid escape in double quotes".to_owned(),
            Some("use single quotes, or double the backslash"),
        )
    } else if context.contains("an alias") || context.contains("an anchor") {
        (opened, format!("an unquoted `{}` must be followed by an anchor's name", &text[opened.range()]), Some(QUOTE))
    } else if says("<document start>") || context.contains("directive") {
        (character_at(0), "kubectl does not take a `%` directive".to_owned(), Some("remove the line"))
    } else if says("expected node content") {
        (here, "a value is missing here".to_owned(), None)
    } else {
        (here, format!("this is not valid YAML: {problem}"), None)
    };
    SyntaxError { help, ..SyntaxError::new(span, message) }
}
