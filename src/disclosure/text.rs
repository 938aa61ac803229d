//! A file as reports see it: where its lines are, and what of each may be shown.

use std::{
    ops::Range,
    path::Path,
    sync::{Arc, OnceLock},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    HIDDEN, Verdict,
    message::Secrets,
    outline::{FileRole, Outline, Stretch},
    template,
};
use crate::{
    source::{Position, Source, Span},
    yaml::{self, Part},
};

/// A shorter value of a Secret, such as a port, says nothing by turning up elsewhere.
const SHORTEST_SHARED: usize = 6;
/// No more places of one finding overlap.
const OVERLAPPING: usize = 16;

/// The places of one file that a report is about.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// In order.
    pub(super) spans: SmallVec<[Span; 4]>,
    /// The finding is about a credential, which these places may hold.
    pub(super) is_barred: bool,
}

impl Focus {
    /// Shows the values there, unless they may be credentials.
    pub fn on(spans: impl IntoIterator<Item = Span>) -> Focus {
        let mut spans: SmallVec<_> = spans.into_iter().collect();
        spans.sort_unstable();
        Focus { spans, is_barred: false }
    }

    fn shows(&self, stretch: &Stretch<'_>, line: Span) -> bool {
        // A place of several lines is drawn on its first.
        let is_here = |span: &Span| {
            (line.start..=line.end).contains(&span.start)
                && span.start < stretch.span.end
                && stretch.span.start < span.end.max(span.start + 1)
        };
        let earlier = &self.spans[..self.spans.partition_point(|span| span.start < stretch.span.end)];
        let is_pointed_at = || earlier.iter().rev().take(OVERLAPPING).any(is_here);
        // A build can put a credential into any field.
        let may_be_filled = stretch.entry.outline.role == FileRole::Rendered && !stretch.is_key();
        match stretch.verdict {
            Verdict::Harmless => !(self.is_barred && may_be_filled && is_pointed_at()),
            Verdict::Ordinary => !self.is_barred && is_pointed_at(),
            Verdict::Secret => false,
        }
    }
}

/// A stretch of a line.
#[derive(Clone, Copy, Debug)]
pub struct Piece<'t> {
    pub span: Span,
    /// `None` if it is hidden.
    pub text: Option<&'t str>,
}

type Spans = SmallVec<[Span; 8]>;

struct Document {
    part: Part,
    outline: OnceLock<Outline>,
    secrets: OnceLock<Secrets>,
}

pub struct Text {
    pub(super) source: Arc<Source>,
    role: FileRole,
    /// What is known to feed a Secret, in order and apart.
    sealed: Vec<Span>,
    documents: Vec<Document>,
    built_secrets: OnceLock<FxHashSet<String>>,
}

impl Text {
    pub fn new(path: &Path, source: Arc<Source>) -> Text {
        let document = |part| Document { part, outline: OnceLock::new(), secrets: OnceLock::new() };
        let documents = yaml::split(&source.text).into_iter().map(document).collect();
        Text {
            role: FileRole::of(path, &source.text),
            documents,
            source,
            sealed: Vec::new(),
            built_secrets: OnceLock::new(),
        }
    }

    pub(super) fn with_sealed(self, mut sealed: Vec<Span>) -> Text {
        sealed.dedup_by(|later, earlier| {
            later.start <= earlier.end && {
                earlier.end = earlier.end.max(later.end);
                true
            }
        });
        Text { sealed, ..self }
    }

    pub fn position(&self, offset: u32) -> Position {
        self.source.position(offset)
    }

    pub fn line_of(&self, offset: u32) -> usize {
        self.source.line_of(offset)
    }

    pub fn line_count(&self) -> usize {
        self.source.line_count()
    }

    pub fn line(&self, number: usize) -> Span {
        self.source.line(number)
    }

    pub fn lines_from(&self, number: usize) -> impl Iterator<Item = Span> {
        self.source.lines_from(number)
    }

    /// The start of the character at an offset, or the end of the text: a file may change after it was checked.
    pub fn floor(&self, offset: u32) -> u32 {
        let text = &self.source.text;
        (0..=offset.min(text.len() as u32)).rev().find(|&at| text.is_char_boundary(at as usize)).unwrap_or(0)
    }

    pub fn indentation(&self, line: Span) -> usize {
        self.source.slice(line).bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether a line holds nothing but one of these marks, such as `---`.
    pub fn is_only(&self, line: Span, marks: &[&'static str]) -> bool {
        marks.contains(&self.source.slice(line).trim())
    }

    /// A span within one line, with all that is hidden replaced.
    pub fn shown(&self, line: Span, focus: &Focus) -> String {
        self.pieces(line, focus).iter().map(|piece| piece.text.unwrap_or(HIDDEN)).collect()
    }

    /// The same in pieces, which cover the span.
    pub fn pieces(&self, line: Span, focus: &Focus) -> SmallVec<[Piece<'_>; 8]> {
        let shown = |span| Piece { span, text: Some(self.source.slice(span)) };
        let (mut pieces, mut at) = (SmallVec::<[Piece<'_>; 8]>::new(), line.start);
        for span in self.hidden(line, focus) {
            if span.start > at || pieces.is_empty() {
                pieces.extend([shown(Span { start: at, end: span.start }), Piece { span, text: None }]);
            } else if let Some(touching) = pieces.last_mut() {
                touching.span.end = span.end;
            }
            at = span.end;
        }
        pieces.push(shown(Span { start: at, end: line.end }));
        pieces
    }

    pub(super) fn hidden(&self, line: Span, focus: &Focus) -> Spans {
        let (mut hidden, mut at) = (Spans::new(), line.start);
        for stretch in self.stretches(line) {
            let span = Span { start: stretch.span.start.max(at), end: stretch.span.end.min(line.end) };
            self.hide_between(Span { start: at, end: span.start }, &mut hidden);
            if !focus.shows(&stretch, line) || stretch.is_key() && self.source.slice(span).contains("{{") {
                self.hide_value(span, span.start == stretch.span.start, &mut hidden);
            }
            at = span.end;
        }
        self.hide_between(Span { start: at, end: line.end }, &mut hidden);
        hidden
    }

    /// The keys and scalars that overlap a span.
    pub(super) fn stretches(&self, span: Span) -> impl Iterator<Item = Stretch<'_>> {
        let all = self.documents(span).flat_map(move |document| self.outline(document).within(&self.source.text, span));
        all.map(|stretch| {
            let next = self.sealed.get(self.sealed.partition_point(|sealed| sealed.end <= stretch.span.start));
            let is_sealed = !stretch.is_key() && next.is_some_and(|sealed| sealed.start < stretch.span.end);
            if is_sealed { Stretch { verdict: Verdict::Secret, ..stretch } } else { stretch }
        })
    }

    /// All that is secret in the document at an offset.
    pub(super) fn secrets_around(&self, offset: u32) -> Option<&Secrets> {
        let document = self.documents(Span { start: offset, end: offset + 1 }).next()?;
        Some(document.secrets.get_or_init(|| Secrets::among(self.stretches(document.part.span))))
    }

    /// For rendered text, the values of its Secrets, as they stand and decoded.
    pub(super) fn built_secrets(&self) -> Option<&FxHashSet<String>> {
        let collect = || {
            let spans = self.documents.iter().map(|document| document.part.span);
            let stretches =
                spans.filter(|&it| self.source.slice(it).contains("kind: Secret")).flat_map(|it| self.stretches(it));
            let values = stretches.filter(|it| it.verdict == Verdict::Secret).map(|it| it.entry.value());
            let decoded = |value: &str| String::from_utf8(STANDARD.decode(value).ok()?).ok();
            let spellings = values.flat_map(|value| decoded(value).into_iter().chain([value.to_owned()]));
            spellings.filter(|value| value.len() >= SHORTEST_SHARED).collect()
        };
        (self.role == FileRole::Rendered).then(|| self.built_secrets.get_or_init(collect))
    }

    fn documents(&self, span: Span) -> impl Iterator<Item = &Document> {
        let later = &self.documents[self.documents.partition_point(|it| it.part.span.end <= span.start)..];
        later.iter().take_while(move |it| it.part.span.start < span.end)
    }

    fn outline<'t>(&self, document: &'t Document) -> &'t Outline {
        document.outline.get_or_init(|| Outline::new(&self.source.text, &document.part, self.role))
    }

    /// Leaves the mark that opens a block scalar, and the code of a template.
    fn hide_value(&self, span: Span, is_at_start: bool, hidden: &mut Spans) {
        let written = self.source.slice(span);
        if is_at_start && matches!(written, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
            return;
        }
        let mut at = 0;
        if self.role != FileRole::NotYaml && written.contains('{') {
            for action in template::actions(written) {
                if written[at..action.start].contains(|it| !"\"' ".contains(it)) {
                    self.hide(span, at..action.start, hidden);
                }
                at = action.end;
                self.hide_literals(span, action, hidden);
            }
        }
        if at == 0 || written[at..].contains(|it| !"\"' ".contains(it)) {
            self.hide(span, at..written.len(), hidden);
        }
    }

    fn hide_literals(&self, span: Span, action: Range<usize>, hidden: &mut Spans) {
        for literal in template::literals(&self.source.slice(span)[action.clone()]) {
            self.hide(span, action.start + literal.start..action.start + literal.end, hidden);
        }
    }

    /// What is neither key nor value: punctuation stays, and comments, anchors and text that is never read do not.
    fn hide_between(&self, span: Span, hidden: &mut Spans) {
        let (written, mut at) = (self.source.slice(span), 0);
        let is_punctuation = |byte| matches!(byte, b' ' | b'\t' | b'-' | b':' | b',' | b'[' | b']' | b'{' | b'}');
        let is_mark = |byte| matches!(byte, b'|' | b'+' | b'?' | b'\'' | b'"');
        while at < written.len() {
            let (byte, rest) = (written.as_bytes()[at], &written[at..]);
            let length = if let Some(action) = rest.starts_with("{{").then(|| template::actions(rest).next()).flatten()
            {
                self.hide_literals(span, at..at + action.end, hidden);
                action.end
            } else if is_punctuation(byte) || is_mark(byte) {
                1
            } else {
                let (kept, length) = match byte {
                    b'#' => (directive_length(rest), rest.len()),
                    b'&' | b'*' => (1, rest.find([' ', ',', ']', '}']).unwrap_or(rest.len())),
                    _ => (if rest.starts_with("...") { 3 } else { 0 }, rest.len()),
                };
                self.hide(span, at + kept..at + length, hidden);
                length
            };
            at += length;
        }
    }

    /// `part` counts from the start of `span`. White space at its ends stays.
    fn hide(&self, span: Span, part: Range<usize>, hidden: &mut Spans) {
        let written = self.source.slice(span).get(part.clone()).unwrap_or_default();
        let start = span.start as usize + part.start + written.len() - written.trim_start().len();
        hidden.extend(Some(Span::new(start, start + written.trim().len())).filter(|span| !span.is_empty()));
    }
}

/// How much of a comment is shown: its `#`, or a directive to kubevet without the reason that follows it.
fn directive_length(comment: &str) -> usize {
    let is_directive = comment[1..].trim_start().starts_with("kubevet:");
    let end = comment.find(']').map_or(comment.len(), |at| at + 1);
    let is_plain = comment[..end].bytes().all(|byte| byte.is_ascii_alphanumeric() || b"# :[],-/.".contains(&byte));
    if is_directive && is_plain && (comment[..end].ends_with(']') || comment.split(' ').count() <= 3) { end } else { 1 }
}
