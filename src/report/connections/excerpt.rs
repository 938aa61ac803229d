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
/// Of a longer rule: the lines at its start, from the peer that matches on, and at its end, where the ports mostly are.
const KEPT_LINES: [usize; 3] = [6, 10, 8];
const LINE_BYTES: usize = 160;

#[derive(Serialize)]
pub(super) struct Excerpt {
    pub file: String,
    /// Of the first of `lines`.
    pub line: usize,
    /// Each with its number, but for one that stands for those left out.
    pub lines: Vec<(Option<usize>, String)>,
    /// The line of the peer that matches, among several.
    pub peer: usize,
}

impl Excerpt {
    /// The line of the place, and those indented under it. `peer` is a place among those that must not be cut.
    pub fn at(place: Place, peer: Option<Place>, sources: &Sources, snippets: &Snippets<'_>) -> Excerpt {
        let peer = peer.filter(|peer| peer.file == place.file && peer.span.start >= place.span.start).map(|it| it.span);
        let (source, focus) = (snippets.gate.text(place.file), Focus::on([place.span]));
        let is_only = |line, marks| source.is_only(source.line(line), marks);
        let indent = |line| source.indentation(source.line(line));
        let own = source.position(place.span.start).line;
        // An item may start above its first key.
        let first = if own > 1 && is_only(own - 1, &["{", "-"]) { own - 1 } else { own };
        let is_below = |&line: &usize| indent(line) > indent(first) || is_only(line, &[""]);
        let peer_line = peer.map(|span| source.position(span.start).line);
        // The end of a rule is looked for only a little past what must be shown.
        let from = peer_line.filter(|line| *line == first || is_below(line)).unwrap_or(first);
        let below = (from + 1..=source.line_count()).take_while(is_below).take(40 * MOST_LINES);
        let (mut last, is_whole) = below.last().map_or((from, true), |last| (last, last < from + 40 * MOST_LINES));
        while last > first && is_only(last, &[""]) {
            last -= 1;
        }
        let piece = |start: usize, line_end: usize| {
            let end = source.floor(line_end.min(start + LINE_BYTES) as u32) as usize;
            let text = source.shown(Span::new(start, end), &focus);
            (printable(&text.replace('\t', "  ")).into_owned() + if end < line_end { "…" } else { "" }, end)
        };
        let shown = |number: usize| {
            let line = source.line(number).range();
            let is_far = number == own && place.span.start as usize > line.start + LINE_BYTES;
            let start = if is_far { place.span.start as usize } else { line.start + indent(number).min(indent(first)) };
            let (text, end) = piece(start, line.end);
            let cut_off = peer.filter(|span| {
                Some(number) == peer_line && span.start as usize + LINE_BYTES / 2 > end && end < line.end
            });
            let rest = cut_off.map_or(String::new(), |span| piece(span.start as usize, line.end).0);
            (Some(number), format!("{}{text}{rest}", if is_far { "…" } else { "" }))
        };
        let [head, middle, tail] = KEPT_LINES;
        let around = if from > first { from - 1 } else { first + head };
        let mut numbers: Vec<usize> = match last - first < MOST_LINES {
            true => (first..=last).collect(),
            false => (first..first + head)
                .chain(around..around + middle)
                .chain((last + 1 - tail..=last).filter(|_| is_whole))
                .collect(),
        };
        numbers.retain(|&number| number <= last);
        numbers.sort_unstable();
        numbers.dedup();
        let mut lines = Vec::new();
        for run in numbers.chunk_by(|a, b| a + 1 == *b) {
            lines.extend(run.iter().map(|&number| shown(number)));
            lines.extend((run.last() != Some(&last)).then(|| (None, "…".to_owned())));
        }
        Excerpt {
            file: portable(&sources.path(place.file)),
            line: first,
            lines,
            peer: if from > first { from } else { 0 },
        }
    }
}
