//! A whole rule or selector, as its file has it.

use serde::Serialize;

use crate::{
    disclosure::Focus,
    report::{
        snippet::Snippets,
        text::{portable, printable},
    },
    source::{Place, Sources, Span},
};

const MOST_LINES: usize = 24;
const LINE_BYTES: usize = 160;

#[derive(Serialize)]
pub(super) struct Excerpt {
    pub file: String,
    /// Of the first of `lines`.
    pub line: usize,
    pub lines: Vec<String>,
}

impl Excerpt {
    /// The line of the place, and those indented under it.
    pub fn at(place: Place, sources: &Sources, snippets: &Snippets<'_>) -> Excerpt {
        let (source, focus) = (snippets.gate.text(place.file), Focus::on([place.span]));
        let is_only = |line, marks| source.is_only(source.line(line), marks);
        let indent = |line| source.indentation(source.line(line));
        let own = source.position(place.span.start).line;
        // An item may start above its first key.
        let first = if own > 1 && is_only(own - 1, &["{", "-"]) { own - 1 } else { own };
        let is_below = |&line: &usize| indent(line) > indent(first) || is_only(line, &[""]);
        let mut last = (first + 1..=source.line_count()).take_while(is_below).take(MOST_LINES).last().unwrap_or(first);
        while last > first && is_only(last, &[""]) {
            last -= 1;
        }
        let shown = |number: usize| {
            let line = source.line(number).range();
            let is_far = number == own && place.span.start as usize > line.start + LINE_BYTES;
            let start = if is_far { place.span.start as usize } else { line.start + indent(number).min(indent(first)) };
            let end = source.floor(line.end.min(start + LINE_BYTES) as u32) as usize;
            let text = source.shown(Span::new(start, end), &focus);
            let cut = |is_cut| if is_cut { "…" } else { "" };
            format!("{}{}{}", cut(is_far), printable(&text.replace('\t', "  ")), cut(end < line.end))
        };
        let lines = (first..=last).map(|number| if number - first < MOST_LINES { shown(number) } else { "…".into() });
        Excerpt { file: portable(&sources.path(place.file)), line: first, lines: lines.collect() }
    }
}
