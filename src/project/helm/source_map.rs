//! The way from a chart's output back to the templates and the values.

use super::fault;
use crate::{
    diagnostic::{Finding, Related, Rule},
    project::Files,
    source::{FileId, Place, Span},
    template::{Mark, Origins, Sort, Text, Traits},
    yaml::SyntaxError,
};

/// The words of the related place that leads to a value.
pub const SET_HERE: &str = "the value is set here";
const MOST_VALUES_NAMED: usize = 3;

pub struct ChartMap {
    pub output: Text,
    pub origins: Origins,
    /// For what lies in none of the user's files, such as a packed dependency.
    pub chart: Place,
}

impl ChartMap {
    pub fn tracer<'t>(&'t self, files: &'t Files) -> Tracer<'t> {
        Tracer { output: &self.output, origins: &self.origins, chart: self.chart, files }
    }
}

#[derive(Clone, Copy)]
pub struct Tracer<'t> {
    pub output: &'t Text,
    pub origins: &'t Origins,
    pub chart: Place,
    pub files: &'t Files,
}

impl Tracer<'_> {
    fn marks(&self, span: Span) -> impl Iterator<Item = &Mark> + Clone {
        let span = Span { end: span.end.max(span.start + 1), ..span };
        self.output.marks_in(span).filter(|mark| !matches!(mark.sort, Sort::Hole { .. }) && mark.place.is_some())
    }

    /// Where a piece of output was written, be that in a packed file.
    pub fn written_at(&self, span: Span) -> Option<Place> {
        let marks = self.marks(span);
        let computed = marks.clone().filter(|mark| matches!(mark.sort, Sort::Computed));
        let by_weight = |mark: &&Mark| (mark.span.is_empty(), !mark.trace.traits.has_any(Traits::VALUES));
        let earlier = || self.output.marks.iter().rfind(|mark| mark.span.start <= span.start && mark.place.is_some());
        let mark = computed.min_by_key(by_weight).or_else(|| marks.clone().next()).or_else(earlier)?;
        let place = mark.place?;
        if !matches!(mark.sort, Sort::Literal) {
            return Some(place);
        }
        let [start, end] = [span.start, span.end].map(|offset| self.in_literal(mark, place, offset));
        Some(Place { span: Span { start, end: end.max(start) }, ..place })
    }

    /// Literal text has the same lines as its place, and only their starts may be indented.
    fn in_literal(&self, mark: &Mark, place: Place, offset: u32) -> u32 {
        let source = self.files.sources.get(place.file);
        let (output, offset) =
            (&self.output.text.as_bytes()[mark.span.range()], offset.clamp(mark.span.start, mark.span.end));
        let (before, after) = output.split_at((offset - mark.span.start) as usize);
        let written = source.slice(place.span).as_bytes();
        let mut ends = memchr::memchr_iter(b'\n', written).chain([written.len()]);
        let (lines, to_end) =
            (memchr::memchr_iter(b'\n', before).count(), memchr::memchr(b'\n', after).unwrap_or(after.len()));
        let start = lines.checked_sub(1).and_then(|line| ends.nth(line)).map_or(0, |end| end + 1).min(written.len());
        let at = place.span.start + ends.next().unwrap_or(written.len()).saturating_sub(to_end).max(start) as u32;
        (0..=at).rev().find(|&at| source.text.is_char_boundary(at as usize)).unwrap_or(0)
    }

    pub fn place(&self, span: Span) -> Place {
        self.written_at(span).filter(|place| !self.files.is_derived(place.file)).unwrap_or(self.chart)
    }

    /// Moves a finding's own place, and adds what led to the text there.
    pub fn move_finding(&self, finding: &mut Finding) {
        let (rendered, span) = (finding.place, finding.place.span);
        let mut add = |place, message: &str| finding.related.push(Related { place, message: message.into() });
        let values = self.origins.entries(self.marks(span).map(|mark| mark.trace.origin));
        let is_key = self.output.text.get(span.end as usize..).is_some_and(|rest| rest.starts_with(':'));
        let places = values.iter().filter_map(|(_, entry)| {
            let is_short =
                |it: &Place| !it.span.is_empty() && !self.files.sources.get(it.file).slice(it.span).contains('\n');
            entry.place.filter(|it| !is_key && is_short(it)).or(entry.key_place)
        });
        places.take(MOST_VALUES_NAMED).for_each(|place| add(place, SET_HERE));
        let written = self.written_at(span);
        let call = self.marks(span).find_map(|mark| mark.call).filter(|call| Some(*call) != written);
        let own = [written, call].into_iter().flatten().find(|place| !self.files.is_derived(place.file));
        written.filter(|_| own != written).into_iter().for_each(|place| add(place, "a dependency writes it"));
        call.filter(|_| own == written).into_iter().for_each(|place| add(place, "it is included here"));
        if own.is_none() || self.marks(span).any(|mark| !matches!(mark.sort, Sort::Literal)) {
            add(rendered, "it renders to this");
        }
        // The user cannot change a dependency's template, only the value that went into it.
        let value =
            finding.related.iter().position(|it| it.message == SET_HERE && !self.files.is_derived(it.place.file));
        let own = own.or_else(|| Some(finding.related.remove(value?).place));
        (finding.place, finding.fix) = (own.unwrap_or(self.chart), None);
    }

    /// For a finding that lies in `file`, which holds the output, with its related places.
    pub fn move_all(&self, mut finding: Finding, file: FileId) -> Finding {
        for related in finding.related.iter_mut().filter(|related| related.place.file == file) {
            related.place = self.place(related.place.span);
        }
        self.move_finding(&mut finding);
        finding
    }
}

/// Its places are in `file`, which holds the output.
pub fn invalid_yaml(error: SyntaxError, file: FileId) -> Finding {
    let found = error.into_finding(file);
    if found.rule == Rule::LimitExceeded {
        return found;
    }
    Finding { help: found.help, ..fault(found.place, format!("this renders to invalid YAML: {}", found.message)) }
}
