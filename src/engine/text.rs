//! Checks one text, a file or a renderer's output, and keeps only the findings and the facts.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::{document::Reader, extensions::Extensions, parallel, report::Report, sniff};
use crate::{
    config::Settings,
    diagnostic::Finding,
    project::{
        Files,
        kustomize::Amendments,
        variables::{self, Substitution},
    },
    source::{FileId, Source},
    yaml,
};

/// A longer text is shared among the cores.
const LARGE_TEXT_BYTES: usize = 128 << 10;
const DOCUMENTS_IN_A_BATCH: usize = 16;

/// What a text is for.
#[derive(Clone, Debug)]
pub enum Treatment {
    /// Applied as it stands.
    Whole,
    /// The same, but its name does not suggest a manifest, so only what clearly is one counts.
    Doubtful,
    /// A server-side-apply patch.
    Apply,
    /// Judged in what is rendered from it. Only what rendering loses is checked here.
    Input,
    /// A resource of an overlay that was not rendered.
    Resource(Arc<Amendments>),
    /// A patch of an overlay that was not rendered; with no amendments, one that is inline or unused.
    Patch(Option<Arc<Amendments>>),
    /// A template of a chart that was not rendered.
    Template,
    BuiltByKustomize,
    /// With the default values alone, what is absent or empty may be given when the chart is deployed.
    RenderedByHelm {
        has_values: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// Only where the CRDs are.
    #[default]
    Definitions,
    /// Also the facts that can change a finding in another file.
    Context,
    /// The facts of every object.
    Facts,
    Full,
}

#[derive(Clone)]
pub struct Text {
    /// The file that the places are in: `written`, or its copy with the variables filled in.
    pub file: FileId,
    pub written: FileId,
    pub substitutions: Option<Arc<[Substitution]>>,
    pub treatment: Treatment,
    /// Each with the index of its first document. One that has custom resources covers no other document.
    pub reports: SmallVec<[(usize, Arc<Report>); 1]>,
    pub has_suppressions: bool,
    /// It may hold objects. This is the same at every depth.
    pub has_header: bool,
    /// Of a large text that has custom resources, to which the run comes back once it knows the CRDs.
    cut: Option<Arc<Cut>>,
}

/// A text, and its documents.
pub struct Cut {
    pub source: Arc<Source>,
    pub parts: Vec<yaml::Part>,
}

impl Cut {
    fn new(source: Arc<Source>) -> Cut {
        Cut { parts: yaml::split(&source.text), source }
    }
}

impl Text {
    /// `None` if the file has gone.
    pub fn documents(&self, files: &Files) -> Option<Arc<Cut>> {
        self.cut.clone().or_else(|| Some(Arc::new(Cut::new(files.sources.read(self.file).ok()?))))
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        self.reports.iter().map(|(_, report)| &**report)
    }

    /// Whether it holds a manifest, or text that was meant as one.
    pub fn is_manifest(&self) -> bool {
        let is_doubtful = matches!(self.treatment, Treatment::Doubtful);
        self.reports().any(|report| report.has_manifest)
            && !(is_doubtful && self.reports().any(|it| !it.strays.is_empty()))
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_manifest = self.is_manifest();
        self.reports().filter(move |_| is_manifest).flat_map(|report| report.findings.iter().chain(&report.strays))
    }

    /// Moves what [`Self::findings`] gives to `all`.
    pub fn move_findings(&mut self, all: &mut Vec<Finding>) {
        if self.findings().next().is_none() {
            return;
        }
        for (_, report) in &mut self.reports {
            match Arc::get_mut(report) {
                Some(report) if all.is_empty() => *all = std::mem::take(&mut report.findings),
                Some(report) => all.append(&mut report.findings),
                None => all.extend_from_slice(&report.findings),
            }
            all.extend_from_slice(&report.strays);
        }
    }

    /// Whether a document of it could not be read.
    pub fn is_broken(&self) -> bool {
        self.is_manifest() && self.reports().any(|report| report.has_syntax_error)
    }
}

#[derive(Clone, Copy)]
pub struct Checker<'r> {
    pub settings: &'r Settings,
    pub files: &'r Files,
    pub extensions: &'r Extensions,
    /// Connections will be worked out from the facts.
    pub wants_network: bool,
}

impl Checker<'_> {
    /// Checks a file of the user's.
    pub fn file(&self, written: FileId, source: Arc<Source>, treatment: Treatment, depth: Depth) -> Text {
        let is_filled_later = matches!(treatment, Treatment::Input | Treatment::Template);
        let check = || match variables::fill(&source.text, &self.settings.variables).filter(|_| !is_filled_later) {
            None => self.text(written, &source, treatment, depth),
            Some((filled, substitutions)) => {
                let filled = Arc::new(Source::new(filled));
                let file = self.files.add_derived(&self.files.path(written), "filled in", filled.clone());
                Text {
                    written,
                    substitutions: Some(substitutions.into()),
                    ..self.text(file, &filled, treatment, depth)
                }
            }
        };
        let is_large = depth == Depth::Full && source.text.len() > LARGE_TEXT_BYTES;
        let (has_suppressions, mut text) = parallel::join(
            is_large,
            self.settings.jobs,
            || {
                // Counting the lines now spares the report from waiting for it.
                let _ = is_large.then(|| source.line_count());
                depth == Depth::Full && super::suppress::may_occur_in(&source.text)
            },
            check,
        );
        text.has_suppressions = has_suppressions;
        if text.has_suppressions || text.findings().next().is_some() {
            self.files.sources.keep(written, source);
        }
        text
    }

    pub fn text(&self, file: FileId, source: &Arc<Source>, treatment: Treatment, depth: Depth) -> Text {
        let reader =
            Reader { checker: *self, file, text: &source.text, treatment: &treatment, depth, masked: OnceLock::new() };
        let cut = Cut::new(source.clone());
        let read = |(batch, parts): (usize, &[yaml::Part])| {
            let mut reports: SmallVec<[(usize, Report); 1]> = SmallVec::new();
            for (index, part) in (batch * DOCUMENTS_IN_A_BATCH..).zip(parts) {
                // These are kept for every file, so spare room in them adds up.
                let room = if reports.is_empty() { parts.len() } else { 1 };
                let report = reader.read(index, part, Report { facts: Vec::with_capacity(room), ..Report::default() });
                match reports.last_mut() {
                    Some((_, last)) if last.custom_kinds.is_empty() && report.custom_kinds.is_empty() => {
                        last.absorb(report)
                    }
                    _ => reports.push((index, report)),
                }
            }
            reports.into_iter().map(|(index, report)| (index, Arc::new(report))).collect::<SmallVec<[_; 1]>>()
        };
        let is_large = source.text.len() > LARGE_TEXT_BYTES;
        let reports = match cut.parts.len() {
            ..=DOCUMENTS_IN_A_BATCH => read((0, &cut.parts)),
            _ => {
                let batches = cut.parts.chunks(DOCUMENTS_IN_A_BATCH).enumerate().collect();
                parallel::map(batches, is_large, self.settings.jobs, read).into_iter().flatten().collect()
            }
        };
        Text {
            file,
            written: file,
            substitutions: None,
            treatment,
            has_suppressions: false,
            has_header: sniff::has_header(&source.text),
            cut: (is_large && reports.iter().any(|(_, report)| !report.custom_kinds.is_empty())).then(|| Arc::new(cut)),
            reports,
        }
    }

    /// Checks those documents again that `is_wanted` picks, now that more CRDs are known.
    pub fn again(&self, text: &mut Text, is_wanted: impl Fn(&Report) -> bool + Sync) {
        let Some(cut) = text.documents(self.files) else { return };
        let Cut { source, parts } = &*cut;
        let (file, treatment) = (text.file, &text.treatment);
        let reader =
            Reader { checker: *self, file, text: &source.text, treatment, depth: Depth::Full, masked: OnceLock::new() };
        let wanted: Vec<_> =
            text.reports.iter_mut().filter(|(index, report)| *index < parts.len() && is_wanted(report)).collect();
        let is_large = wanted.len() > DOCUMENTS_IN_A_BATCH;
        parallel::map(wanted, is_large, self.settings.jobs, |(index, report)| {
            *report = Arc::new(reader.read(*index, &parts[*index], Report::default()));
        });
    }
}
