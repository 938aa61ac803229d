//! Draws a few lines of a file, with places in them underlined.

use std::{
    fmt::{self, Write},
    sync::{Arc, Mutex, PoisonError},
};

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};
use rustc_hash::FxHashMap;

use super::{
    secrets::{self, HIDDEN, Secrets},
    text::{is_unprintable, portable, printable},
};
use crate::{
    diagnostic::{Finding, is_plain_ascii},
    source::{FileId, Place, Position, Sources, Span},
};

const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 1;
/// A place that is further from the first gets a snippet of its own.
const NEARBY_LINES: usize = 6;
/// A longer line is cut around the place.
const LINE_BYTES: u32 = 160;

/// A place, and what to write under it.
pub type Label<'a> = (Place, Option<&'a str>);

pub struct Snippets<'a> {
    sources: &'a Sources,
    handler: GraphicalReportHandler,
    secrets: Mutex<FxHashMap<FileId, Arc<Secrets>>>,
}

impl<'a> Snippets<'a> {
    pub fn new(sources: &'a Sources, colour: bool) -> Snippets<'a> {
        let theme = if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).without_syntax_highlighting();
        Snippets { sources, handler, secrets: Mutex::default() }
    }

    pub(super) fn secrets(&self, file: FileId) -> Arc<Secrets> {
        let mut known = self.secrets.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(file).or_insert_with(|| Arc::new(Secrets::new(self.sources.get(file)))).clone()
    }

    /// A text of a finding, without what it quotes of a secret.
    pub fn scrub(&self, finding: &Finding, text: &str) -> String {
        self.secrets(finding.place.file).scrub(finding, text)
    }

    /// The place of a finding and its related places, which are labelled with `texts`.
    pub(super) fn draw_finding<'t>(&self, finding: &Finding, texts: impl Iterator<Item = &'t str>) -> String {
        let related = finding.related.iter().zip(texts).map(|(other, text)| (other.place, Some(text)));
        let feeds_secret = |&(place, _): &Label<'_>| {
            secrets::is_about_data(finding)
                && place.file != finding.place.file
                && self.secrets(place.file).within(place.span).is_empty()
        };
        // Many findings share one expression of a policy, so it is named rather than drawn each time.
        let is_named = |label: &Label<'_>| finding.policy.is_some() && label.1.is_some() || feeds_secret(label);
        let (named, drawn): (Vec<_>, Vec<_>) = [(finding.place, None)].into_iter().chain(related).partition(is_named);
        named.into_iter().fold(self.draw(&drawn), |mut drawing, (place, text)| {
            let Position { line, column } = self.sources.get(place.file).position(place.span.start);
            let (path, text) = (portable(&self.sources.path(place.file)), printable(text.unwrap_or_default()));
            let _ = writeln!(drawing, "   see: {}:{line}:{column}: {text}", printable(&path));
            drawing
        })
    }

    /// One snippet for the first label and those near it, then others for the rest.
    pub fn draw(&self, labels: &[Label<'_>]) -> String {
        let mut drawing = String::with_capacity(1024);
        let mut left = labels.to_vec();
        while !left.is_empty() {
            let excerpt = self.excerpt(&mut left);
            let mut drawn = String::with_capacity(1024);
            // Writing to a string fails only if an excerpt cannot be read, and ours always can.
            let _ = self.handler.render_report(&mut drawn, &excerpt);
            // The first line is for a message, which our reports write themselves.
            drawn.lines().skip(1).for_each(|line| drawing.extend([line.trim_end(), "\n"]));
        }
        drawing
    }

    /// Takes the labels that it shows out of `left`, the first among them.
    fn excerpt(&self, left: &mut Vec<Label<'_>>) -> Excerpt {
        let file = left[0].0.file;
        let secrets = self.secrets(file);
        let source = &secrets.source;
        // The file may have changed since it was checked.
        let offset = |at: u32| floor_boundary(&source.text, at);
        let first = left[0];
        let position = source.position(offset(first.0.span.start));
        let line_of =
            |place: Place| if place == first.0 { position.line } else { source.line_of(offset(place.span.start)) };
        let is_near = |place: Place| place.file == file && line_of(place).abs_diff(position.line) <= NEARBY_LINES;
        let near = left.iter().map(|label| label.0).filter(|&place| is_near(place)).map(line_of);
        let (top, bottom) = near.fold((position.line, position.line), |(a, b), line| (a.min(line), b.max(line)));
        let is_blank = |line: &&Span| line.range().len() < 200 && matches!(source.slice(**line).trim(), "" | "---");
        let highest = top.saturating_sub(LINES_BEFORE).max(1);
        let lines: Vec<Span> = source.lines_from(highest).take(bottom + LINES_AFTER + 1 - highest).collect();
        let (above, below) = (&lines[..top - highest], &lines[bottom + 1 - highest..]);
        let top = top - above.iter().rev().take_while(|line| !is_blank(line)).count();
        let bottom = bottom + below.iter().take_while(|line| !is_blank(line)).count();

        let name = printable(&portable(&self.sources.path(file))).into_owned();
        let mut excerpt = Excerpt { name, position, top, text: String::with_capacity(512), labels: Vec::new() };
        for (number, &line) in (top..=bottom).zip(&lines[top - highest..]) {
            let is_here =
                |place: Place| place.file == file && offset(place.span.start) >= line.start && line_of(place) == number;
            let start_of = |place: Place| offset(place.span.start).clamp(line.start, line.end);
            let focus = left.iter().find(|label| is_here(label.0)).map_or(line.start, |label| start_of(label.0));
            let shown = window(&source.text, line, focus);
            let here =
                left.extract_if(.., |label| is_here(label.0) && (shown.start..=shown.end).contains(&start_of(label.0)));
            let here: Vec<_> = here.collect();
            let offsets = excerpt.push_line(&secrets, line, shown);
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
fn window(text: &str, line: Span, focus: u32) -> Span {
    let is_early = line.end - line.start <= LINE_BYTES || focus - line.start < LINE_BYTES / 2;
    let start = if is_early { line.start } else { floor_boundary(text, focus - LINE_BYTES / 4) };
    Span { start, end: floor_boundary(text, line.end.min(start + LINE_BYTES)) }
}

fn floor_boundary(text: &str, offset: u32) -> u32 {
    (0..=offset.min(text.len() as u32)).rev().find(|&at| text.is_char_boundary(at as usize)).unwrap_or(0)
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
    fn push_line(&mut self, secrets: &Secrets, line: Span, shown: Span) -> Vec<usize> {
        let mut offsets = Vec::with_capacity(shown.range().len() + 1);
        self.text.extend((shown.start > line.start).then_some('…'));
        for (piece, is_secret) in secrets.pieces(shown) {
            if is_secret {
                offsets.extend(piece.range().map(|_| self.text.len()));
                self.text.push_str(HIDDEN);
                continue;
            }
            let written = secrets.source.slice(piece);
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
