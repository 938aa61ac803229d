//! One piece of work, a file or a render, and what came of it.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use smallvec::SmallVec;

use super::{
    report::Report,
    text::{Checker, Depth, Text, Treatment},
    work::Work,
};
use crate::{
    diagnostic::{Finding, Severity},
    index::Fact,
    project::{Files, helm::Chart, kustomize::Overlay},
    source::{FileId, Source},
};

#[derive(Clone)]
pub enum Task<'p> {
    File(&'p Path, Treatment),
    Overlay(Arc<Overlay>),
    /// With the index of a variant.
    Chart(Arc<Chart>, usize),
}

/// What a rendered text came from.
#[derive(Clone)]
pub enum Origin {
    Overlay(Arc<Overlay>),
    Chart(Arc<Chart>, usize),
}

#[derive(Clone, Default)]
pub struct Done {
    pub depth: Depth,
    pub texts: SmallVec<[Text; 1]>,
    /// Those that are about no one text, such as a failed build.
    pub findings: Vec<Finding>,
    pub rendered: Option<(FileId, Origin)>,
    /// The files of an overlay or chart that were judged through it.
    pub covered: Vec<FileId>,
    pub unreadable: Vec<(PathBuf, String)>,
    pub not_rendered: Option<NotRendered>,
}

#[derive(Clone)]
pub struct NotRendered {
    pub reason: String,
    /// The run has no full verdict because of it.
    pub is_fatal: bool,
}

/// A file that has been read ahead of its check.
pub struct Fetched {
    pub file: FileId,
    pub source: io::Result<Arc<Source>>,
}

impl Fetched {
    pub fn new(path: &Path, files: &Files) -> Fetched {
        let (file, source) = files.fetch(path);
        Fetched { file, source }
    }

    pub fn bytes(&self) -> usize {
        self.source.as_ref().map_or(0, |source| source.text.len())
    }
}

impl Done {
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.texts.iter().flat_map(Text::reports)
    }

    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.reports().flat_map(|report| &report.facts)
    }

    /// Leaves the findings in place only where a cache shares the result.
    pub fn take_findings(done: &mut Arc<Done>) -> Vec<Finding> {
        let mut findings = done.findings.clone();
        match Arc::get_mut(done) {
            Some(done) => done.texts.iter_mut().for_each(|text| text.move_findings(&mut findings)),
            None => findings.extend(done.texts.iter().flat_map(Text::findings).cloned()),
        }
        findings
    }

    pub fn has_error(&self, is_it: impl Fn(&Finding) -> bool) -> bool {
        self.texts.iter().flat_map(Text::findings).any(|finding| finding.severity == Severity::Error && is_it(finding))
    }
}

impl Task<'_> {
    /// Equal for tasks that give the same result while their files stay as they are.
    pub fn key(&self, files: &Files) -> (FileId, usize) {
        match self {
            Task::File(path, Treatment::Whole) => (files.id(path), 0),
            Task::File(path, Treatment::Apply) => (files.id(path), 1),
            Task::File(path, Treatment::Input) => (files.id(path), 2),
            Task::File(path, Treatment::Template) => (files.id(path), 3),
            Task::File(path, _) => (files.id(path), 4),
            Task::Overlay(overlay) => (overlay.top().file, 5),
            Task::Chart(chart, variant) => (chart.place.file, 6 + variant),
        }
    }

    pub fn path(&self) -> &Path {
        match self {
            Task::File(path, _) => path,
            Task::Overlay(overlay) => &overlay.folder,
            Task::Chart(chart, _) => &chart.folder,
        }
    }

    /// The text of a task that is one file, for [`Self::run`].
    pub fn fetch(&self, files: &Files) -> Option<Fetched> {
        matches!(self, Task::File(..)).then(|| Fetched::new(self.path(), files))
    }

    pub fn run(&self, checker: &Checker<'_>, depth: Depth, fetched: Option<Fetched>) -> Done {
        let mut work = Work { checker, done: Done { depth, ..Done::default() } };
        match self {
            Task::File(path, treatment) => {
                work.check(path, fetched.unwrap_or_else(|| Fetched::new(path, checker.files)), treatment.clone())
            }
            Task::Overlay(overlay) => work.overlay(overlay),
            Task::Chart(chart, variant) => work.chart(chart, *variant),
        }
        work.done
    }
}

/// Without the number that the system gives the error.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    format!("cannot be read: {}", text.split(" (os error").next().unwrap_or(&text).to_lowercase())
}
