//! A whole rule or selector, as its file has it.

use serde::Serialize;

use crate::{
    report::{
        secrets::HIDDEN,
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
        let secrets = snippets.secrets(place.file);
        let source = &secrets.source;
        let text = |line| source.slice(source.line(line));
        let indent = |line| text(line).len() - text(line).trim_start_matches([' ', '\t']).len();
        let own = source.position(place.span.start).line;
        // An item may start above its first key.
        let first = if own > 1 && matches!(text(own - 1).trim(), "{" | "-") { own - 1 } else { own };
        let is_below = |&line: &usize| indent(line) > indent(first) || text(line).trim().is_empty();
        let mut last = (first + 1..=source.line_count()).take_while(is_below).take(MOST_LINES).last().unwrap_or(first);
        while last > first && text(last).trim().is_empty() {
            last -= 1;
        }
        let shown = |number: usize| {
            let line = source.line(number).range();
            let is_far = number == own && place.span.start as usize > line.start + LINE_BYTES;
            let start = if is_far { place.span.start as usize } else { line.start + indent(number).min(indent(first)) };
            let end = (0..=line.end.min(start + LINE_BYTES)).rfind(|&at| source.text.is_char_boundary(at)).unwrap_or(0);
            let pieces = secrets.pieces(Span::new(start, end)).into_iter();
            let text: String =
                pieces.map(|(piece, is_secret)| if is_secret { HIDDEN } else { source.slice(piece) }).collect();
            let cut = |is_cut| if is_cut { "…" } else { "" };
            format!("{}{}{}", cut(is_far), printable(&text.replace('\t', "  ")), cut(end < line.end))
        };
        let lines = (first..=last).map(|number| if number - first < MOST_LINES { shown(number) } else { "…".into() });
        Excerpt { file: portable(&sources.path(place.file)), line: first, lines: lines.collect() }
    }
}
