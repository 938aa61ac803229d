//! Draws a few lines of a file, with places in them underlined.

use std::fmt::{self, Write};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::text::{is_unprintable, portable, printable};
use crate::{
    diagnostic::is_plain_ascii,
    disclosure::{Disclosed, Focus, Gate, HIDDEN, Text},
    source::{Place, Position, Sources, Span},
};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// A place that is further from the first gets a snippet of its own.
const NEARBY_LINES: usize = 6;
/// A longer line is cut around the place.
const LINE_BYTES: u32 = 160;

/// A place, and what to write under it.
type Label<'a> = (Place, Option<&'a str>);

pub struct Snippets<'a> {
    pub gate: Gate<'a>,
    handler: GraphicalReportHandler,
}

impl<'a> Snippets<'a> {
    pub fn new(sources: &'a Sources, colour: bool) -> Snippets<'a> {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).without_syntax_highlighting();
        Snippets { gate: Gate::new(sources), handler }
    }

    /// The place of a finding and its related places.
    pub(super) fn draw_finding(&self, finding: &Disclosed<'_>) -> String {
        let related = finding.related.iter().map(|(place, text)| (*place, Some(&**text)));
        // Many findings share one expression of a policy, so it is named rather than drawn each time.
        let is_named = |label: &Label<'_>| finding.is_from_policy && label.1.is_some();
        let (named, drawn): (Vec<_>, Vec<_>) = [(finding.place, None)].into_iter().chain(related).partition(is_named);
        named.into_iter().fold(self.draw(finding, drawn), |mut drawing, (place, text)| {
            let Position { line, column } = self.gate.text(place.file).position(place.span.start);
            let (path, text) = (portable(&self.gate.path(place.file)), printable(text.unwrap_or_default()));
            let _ = writeln!(drawing, "   see: {}:{line}:{column}: {text}", printable(&path));
            drawing
        })
    }

    /// One of a finding's places alone.
    pub fn draw_place(&self, finding: &Disclosed<'_>, place: Place) -> String {
        self.draw(finding, vec![(place, None)])
    }

    /// One snippet for the first label and those near it, then others for the rest.
    fn draw(&self, finding: &Disclosed<'_>, mut left: Vec<Label<'_>>) -> String {
        let mut drawing = String::with_capacity(1024);
        while !left.is_empty() {
            let excerpt = self.excerpt(finding, &mut left);
            let mut drawn = String::with_capacity(1024);
            // Writing to a string fails only if an excerpt cannot be read, and ours always can.
            let _ = self.handler.render_report(&mut drawn, &excerpt);
            // The first line is for a message, which our reports write themselves.
            drawn.lines().skip(1).for_each(|line| drawing.extend([line.trim_end(), "\n"]));
        }
        drawing
    }

    /// Takes the labels that it shows out of `left`, the first among them.
    fn excerpt(&self, finding: &Disclosed<'_>, left: &mut Vec<Label<'_>>) -> Excerpt {
        let file = left[0].0.file;
        let (source, focus) = (&*self.gate.text(file), finding.focus(file));
        let offset = |at: u32| source.floor(at);
        let first = left[0];
        let position = source.position(offset(first.0.span.start));
        let line_of =
            |place: Place| if place == first.0 { position.line } else { source.line_of(offset(place.span.start)) };
        let is_near = |place: Place| place.file == file && line_of(place).abs_diff(position.line) <= NEARBY_LINES;
        let near = left.iter().map(|label| label.0).filter(|&place| is_near(place)).map(line_of);
        let (top, bottom) = near.fold((position.line, position.line), |(a, b), line| (a.min(line), b.max(line)));
        let is_blank = |line: &&Span| line.range().len() < 200 && source.is_only(**line, &["", "---"]);
        let highest = top.saturating_sub(LINES_BEFORE).max(1);
        let lines: Vec<Span> = source.lines_from(highest).take(bottom + LINES_AFTER + 1 - highest).collect();
        let (above, below) = (&lines[..top - highest], &lines[bottom + 1 - highest..]);
        let top = top - above.iter().rev().take_while(|line| !is_blank(line)).count();
        let bottom = bottom + below.iter().take_while(|line| !is_blank(line)).count();

        let name = printable(&portable(&self.gate.path(file))).into_owned();
        let mut excerpt = Excerpt { name, position, top, text: String::with_capacity(512), labels: Vec::new() };
        for (number, &line) in (top..=bottom).zip(&lines[top - highest..]) {
            let is_here =
                |place: Place| place.file == file && offset(place.span.start) >= line.start && line_of(place) == number;
            let start_of = |place: Place| offset(place.span.start).clamp(line.start, line.end);
            let centre = left.iter().find(|label| is_here(label.0)).map_or(line.start, |label| start_of(label.0));
            let shown = window(source, line, centre);
            let here =
                left.extract_if(.., |label| is_here(label.0) && (shown.start..=shown.end).contains(&start_of(label.0)));
            let here: Vec<_> = here.collect();
            let offsets = excerpt.push_line(source, &focus, line, shown);
            let moved = |at: u32| offsets[(at.clamp(shown.start, shown.end) - shown.start) as usize];
            for label @ (place, message) in here {
                let (start, end) = (moved(start_of(place)), moved(offset(place.span.end)));
                let (message, span) = (message.map(|text| printable(text).into_owned()), start..end.max(start + 1));
                excerpt.labels.push(if label == first {
                    LabeledSpan::new_primary_with_span(message, span)
                } else {
                    LabeledSpan::new_with_span(message, span)
                });
            }
        }
        excerpt
    }
}

/// The part of a line that is shown.
fn window(text: &Text, line: Span, centre: u32) -> Span {
    let is_early = line.end - line.start <= LINE_BYTES || centre - line.start < LINE_BYTES / 2;
    let start = if is_early { line.start } else { text.floor(centre - LINE_BYTES / 4) };
    Span { start, end: text.floor(line.end.min(start + LINE_BYTES)) }
}

/// The lines to draw, already cut, masked and escaped. miette never sees the file.
#[derive(Debug)]
struct Excerpt {
    name: String,
    position: Position,
    top: usize,
    text: String,
    labels: Vec<LabeledSpan>,
}

impl Excerpt {
    /// Returns where each byte of `shown`, and its end, came to stand.
    fn push_line(&mut self, source: &Text, focus: &Focus, line: Span, shown: Span) -> Vec<usize> {
        let mut offsets = Vec::with_capacity(shown.range().len() + 1);
        self.text.extend((shown.start > line.start).then_some('…'));
        for piece in source.pieces(shown, focus) {
            let Some(written) = piece.text else {
                offsets.extend(piece.span.range().map(|_| self.text.len()));
                self.text.push_str(HIDDEN);
                continue;
            };
            if is_plain_ascii(written) {
                offsets.extend(self.text.len()..self.text.len() + written.len());
                self.text.push_str(written);
                continue;
            }
            for character in written.chars() {
                offsets.extend((0..character.len_utf8()).map(|_| self.text.len()));
                if character != '\t' && is_unprintable(character) {
                    self.text.extend(character.escape_default());
                } else {
                    self.text.push(character);
                }
            }
        }
        offsets.resize(shown.range().len() + 1, self.text.len());
        // The space gives a place at the end of the line something to underline.
        self.text.push_str(if shown.end < line.end { "…\n" } else { " \n" });
        offsets
    }
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // miette asks without context only to learn the position for the header.
        let Position { line, column } =
            if before == 0 { self.position } else { Position { line: self.top, column: 1 } };
        let (bytes, all) = (self.text.as_bytes(), (0..self.text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(self.name.clone(), bytes, all, line - 1, column - 1, 1)))
    }
}

impl Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Excerpt {}
