//! Output, with the place and the values behind each piece of it.

use std::{ops::Range, sync::Arc};

use super::{
    openings::Opening,
    trace::{Trace, Traits},
};
use crate::source::{Place, Span};

#[derive(Clone, Debug)]
pub enum Sort {
    /// It stands at its place just so, but for an indent.
    Literal,
    Computed,
    /// Nothing was written, where other values or another cluster may write these lines, indented by `shift` more.
    Hole {
        openings: Arc<[Opening]>,
        shift: u32,
    },
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub span: Span,
    pub sort: Sort,
    /// `None` until an action in a file has written it.
    pub place: Option<Place>,
    /// The outermost action that wrote it, if that is not `place`.
    pub call: Option<Place>,
    pub trace: Trace,
}

impl Mark {
    /// The span and the place of its part between two offsets.
    fn cut_to(&self, from: u32, to: u32) -> (Span, Option<Place>) {
        let (span, mut place) = (Span { start: self.span.start.max(from), end: self.span.end.min(to) }, self.place);
        if let (Sort::Literal, Some(Place { span: written, .. })) = (&self.sort, &mut place) {
            written.end = written.end.saturating_sub(self.span.end - span.end).max(written.start);
            written.start = (written.start + (span.start - self.span.start)).min(written.end);
        }
        (span, place)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: String,
    /// In order. None overlaps another.
    pub marks: Vec<Mark>,
}

impl Text {
    pub fn push(&mut self, text: &str, sort: Sort, place: Option<Place>, trace: Trace) {
        let start = self.text.len();
        self.text.push_str(text);
        self.marks.push(Mark { span: Span::new(start, self.text.len()), sort, place, call: None, trace });
    }

    /// Adds a part of another text, which the action at `writer` writes.
    pub fn append(&mut self, other: &Text, part: Range<usize>, writer: Option<Place>) {
        let (from, to, start) = (part.start as u32, part.end as u32, self.text.len() as u32);
        self.text.push_str(&other.text[part]);
        self.marks.extend(other.marks_in(Span { start: from, end: to }).map(|mark| {
            let (span, place) = mark.cut_to(from, to);
            Mark {
                span: Span { start: span.start - from + start, end: span.end - from + start },
                call: place.and(writer).or(mark.call),
                place: place.or(writer),
                ..mark.clone()
            }
        }));
    }

    pub fn without_start(mut self, length: usize) -> Text {
        let from = length as u32;
        self.text.drain(..length);
        self.marks.retain_mut(|mark| {
            let is_kept = mark.span.start >= from || mark.span.end > from;
            if is_kept {
                let (span, place) = mark.cut_to(from, u32::MAX);
                (mark.span, mark.place) = (Span { start: span.start - from, end: span.end - from }, place);
            }
            is_kept
        });
        self
    }

    /// What was written since it had this length and this many marks.
    pub(super) fn tail(&self, length: usize, marks: usize) -> Text {
        let back = |span: Span| Span { start: span.start - length as u32, end: span.end - length as u32 };
        let marks = self.marks[marks..].iter().map(|mark| Mark { span: back(mark.span), ..mark.clone() });
        Text { text: self.text[length..].into(), marks: marks.collect() }
    }

    /// Adds all of another text, with its places as they are.
    pub(super) fn extend(&mut self, other: &Text) {
        let start = self.text.len() as u32;
        let on = |span: Span| Span { start: span.start + start, end: span.end + start };
        self.text.push_str(&other.text);
        self.marks.extend(other.marks.iter().map(|mark| Mark { span: on(mark.span), ..mark.clone() }));
    }

    /// The marks that overlap a span, and the empty ones in it or at its ends.
    pub fn marks_in(&self, span: Span) -> impl Iterator<Item = &Mark> + Clone {
        let later = &self.marks[self.marks.partition_point(|mark| mark.span.end < span.start)..];
        let near = later.iter().take_while(move |mark| mark.span.start <= span.end);
        near.filter(move |mark| mark.span.is_empty() || mark.span.start < span.end && span.start < mark.span.end)
    }

    /// Those of what was written in a span, holes aside.
    pub fn traits_in(&self, span: Span) -> Traits {
        let written = self.marks_in(span).filter(|mark| !matches!(mark.sort, Sort::Hole { .. }));
        written.fold(Traits::NONE, |traits, mark| traits | mark.trace.traits)
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// With `pad` before each line, and `lead` before all.
    pub fn indented(&self, lead: &str, pad: &str) -> Text {
        let text = [lead, pad, &self.text.replace('\n', &["\n", pad].concat())].concat();
        let mut breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).peekable();
        let mut added = lead.len() + pad.len();
        let mut moved = |offset: u32| {
            while breaks.next_if(|&at| at < offset as usize).is_some() {
                added += pad.len();
            }
            offset + added as u32
        };
        let mut marks = self.marks.clone();
        for mark in &mut marks {
            mark.span = Span { start: moved(mark.span.start), end: moved(mark.span.end) };
            if let Sort::Hole { shift, .. } = &mut mark.sort {
                *shift = shift.saturating_add(pad.len() as u32);
            }
        }
        Text { text, marks }
    }

    /// With other text in the place of some spans, which are in order. Its marks stay on what they were on.
    pub fn replaced(&self, text: String, lengths: impl Iterator<Item = (Span, usize)>) -> Text {
        let (mut lengths, mut shift) = (lengths.peekable(), 0_i64);
        let mut moved = |offset: u32| {
            while let Some((old, new)) = lengths.next_if(|(old, _)| old.end <= offset) {
                shift += new as i64 - i64::from(old.end - old.start);
            }
            (i64::from(lengths.peek().map_or(offset, |(old, _)| old.start.min(offset))) + shift) as u32
        };
        let mark =
            |it: &Mark| Mark { span: Span { start: moved(it.span.start), end: moved(it.span.end) }, ..it.clone() };
        Text { text, marks: self.marks.iter().map(mark).collect() }
    }

    /// `unwanted` never stands in a template's own text.
    pub fn remove_all(&mut self, unwanted: &str) {
        if memchr::memmem::find(self.text.as_bytes(), unwanted.as_bytes()).is_some() {
            let found = self.text.match_indices(unwanted).map(|(at, _)| (Span::new(at, at + unwanted.len()), 0));
            *self = self.replaced(self.text.replace(unwanted, ""), found);
        }
    }
}
