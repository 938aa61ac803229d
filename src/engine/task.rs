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
};
use crate::{
    config::Render,
    diagnostic::{Finding, Rule, Severity},
    index::Fact,
    project::{
        Files, Rendering,
        helm::{self, Chart},
        kustomize::{self, Assembly, Overlay, Usage},
        variables,
    },
    source::{FileId, Place, Source},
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

pub struct Fetched {
    file: FileId,
    source: io::Result<Arc<Source>>,
}

impl Fetched {
    fn from(path: &Path, files: &Files) -> Fetched {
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

    pub fn all_findings(&self) -> Vec<Finding> {
        self.findings.iter().chain(self.texts.iter().flat_map(Text::findings)).cloned().collect()
    }

    fn has_error(&self, is_it: impl Fn(&Finding) -> bool) -> bool {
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
        matches!(self, Task::File(..)).then(|| Fetched::from(self.path(), files))
    }

    pub fn run(&self, checker: &Checker<'_>, depth: Depth, fetched: Option<Fetched>) -> Done {
        let mut work = Work { checker, depth, done: Done { depth, ..Done::default() } };
        match self {
            Task::File(path, treatment) => {
                work.check(path, fetched.unwrap_or_else(|| Fetched::from(path, checker.files)), treatment.clone())
            }
            Task::Overlay(overlay) => work.overlay(overlay),
            Task::Chart(chart, variant) => work.chart(chart, *variant),
        }
        work.done
    }
}

const UNSAVED: &str = "it has changes that are not saved";
const TURNED_OFF: &str = "rendering is turned off";

struct Work<'a> {
    checker: &'a Checker<'a>,
    depth: Depth,
    done: Done,
}

impl Work<'_> {
    fn file(&mut self, path: &Path, treatment: Treatment) {
        self.check(path, Fetched::from(path, self.checker.files), treatment);
    }

    fn check(&mut self, path: &Path, Fetched { file, source }: Fetched, treatment: Treatment) {
        match source {
            Ok(source) => self.done.texts.push(self.checker.file(file, source, treatment, self.depth)),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                let message = format!("this file was not checked: {error}");
                let finding = Finding::new(Rule::LimitExceeded, Place { file, ..Place::default() }, message);
                self.done.findings.push(finding.with_help("split it, or add it to `exclude` in the config"));
            }
            Err(error) => self.done.unreadable.push((path.into(), describe(&error))),
        }
    }

    /// `is_unable` is false where the files, or the user, are the reason.
    fn not_rendered(&mut self, reason: impl Into<String>, is_unable: bool) {
        let is_fatal = is_unable && self.checker.settings.render == Render::Always;
        self.done.not_rendered = Some(NotRendered { reason: reason.into(), is_fatal });
    }

    /// Checks a renderer's output, or notes why there is none. Returns the renderer's complaint, if it had one.
    fn take(&mut self, rendering: Rendering, origin: Origin) -> Option<Finding> {
        let (files, settings) = (self.checker.files, self.checker.settings);
        match rendering {
            Rendering::Done(source) => {
                let source =
                    Arc::new(variables::fill(&source.text, &settings.variables).map_or(source, |it| Source::new(it.0)));
                let (folder, remark, treatment) = match &origin {
                    Origin::Overlay(overlay) => (&overlay.folder, "rendered".into(), Treatment::BuiltByKustomize),
                    Origin::Chart(chart, variant) => {
                        let treatment = Treatment::RenderedByHelm { has_values: *variant > 0 };
                        (&chart.folder, chart.remark(&chart.variants[*variant], files), treatment)
                    }
                };
                let file = files.add_derived(folder, &remark, source.clone());
                self.done.texts.push(self.checker.text(file, &source, treatment, self.depth));
                self.done.rendered = Some((file, origin));
            }
            Rendering::Failed(finding) => return Some(*finding),
            Rendering::Unavailable(reason) => self.not_rendered(reason, true),
            Rendering::Hung(reason) => self.done.not_rendered = Some(NotRendered { reason, is_fatal: true }),
        }
        None
    }

    fn overlay(&mut self, overlay: &Arc<Overlay>) {
        let (files, settings) = (self.checker.files, self.checker.settings);
        let sources = || overlay.inputs.iter().filter(|(_, usage)| matches!(usage, Usage::Resource | Usage::Patch));
        let covered = overlay.inputs.iter().filter(|(_, usage)| **usage != Usage::Data);
        self.done.covered = covered.map(|(path, _)| files.id(path)).collect();
        self.done.findings = overlay.kustomizations.values().flat_map(|it| it.faults.iter().cloned()).collect();
        let mut failure = None;
        if settings.render == Render::Never {
            self.not_rendered(TURNED_OFF, false);
        } else if overlay.top().is_component {
            self.not_rendered("it is a component that no kustomization uses", false);
        } else if let Some(obstacle) = overlay.obstacle() {
            self.not_rendered(obstacle, true);
        } else if !self.done.findings.is_empty() {
            self.not_rendered("a kustomization has an error", false);
        } else if !overlay.is_as_on_disk() || files.has_unsaved(|path| overlay.inputs.contains_key(path)) {
            self.not_rendered(UNSAVED, false);
        } else {
            failure =
                self.take(kustomize::build(overlay, files, settings.render_timeout), Origin::Overlay(overlay.clone()));
        }

        if self.done.rendered.is_some() {
            sources().for_each(|(path, _)| self.file(path, Treatment::Input));
            // Kustomize has read them, and its parser takes some text that kubectl's does not.
            self.done.texts.iter_mut().skip(1).for_each(|text| text.reports.retain(|(_, it)| !it.has_syntax_error));
            return;
        }
        let mut amendments = Assembly::with(overlay, files, kustomize::amendments);
        for (path, usage) in sources() {
            let amendments = Arc::new(amendments.remove(&files.id(path)).unwrap_or_default());
            let is_patch = *usage == Usage::Patch;
            self.file(
                path,
                if is_patch { Treatment::Patch(Some(amendments)) } else { Treatment::Resource(amendments) },
            );
        }
        for kustomization in overlay.kustomizations.values() {
            for body in kustomization.inline_patches.iter().filter(|body| body.is_in_place) {
                self.done.texts.push(self.checker.text(
                    kustomization.file,
                    &body.source,
                    Treatment::Patch(None),
                    self.depth,
                ));
            }
        }
        let Some(failure) = failure else { return };
        if self.done.reports().any(|report| report.is_template) {
            return self.not_rendered("Kustomize cannot read its files until their placeholders are filled in", true);
        }
        self.not_rendered("the build fails", false);
        let is_malformed = |it: &Finding| {
            matches!(it.rule, Rule::WrongType | Rule::RequiredField | Rule::NotAManifest | Rule::UnknownField)
        };
        let is_explained = self.done.texts.iter().any(Text::is_broken)
            || kustomize::may_follow_from_a_fault(&failure) && self.done.has_error(is_malformed);
        self.done.findings.extend((!is_explained).then_some(failure));
    }

    fn chart(&mut self, chart: &Arc<Chart>, variant: usize) {
        let (files, settings) = (self.checker.files, self.checker.settings);
        let mut failure = None;
        if settings.render == Render::Never {
            self.not_rendered(TURNED_OFF, false);
        } else if let Some(obstacle) = &chart.obstacle {
            self.not_rendered(obstacle, true);
        } else if files.has_unsaved(|path| chart.uses(path)) {
            self.not_rendered(UNSAVED, false);
        } else {
            failure = self.take(
                helm::render(chart, &chart.variants[variant], files, settings),
                Origin::Chart(chart.clone(), variant),
            );
        }

        if let Some((file, _)) = self.done.rendered {
            let templates = helm::rendered_templates(chart, &files.sources.get(file).text, files);
            return self.done.covered = templates.iter().map(|path| files.id(path)).collect();
        }
        let needs_values = failure.as_ref().is_some_and(|failure| failure.severity == Severity::Note);
        if needs_values && chart.variants.len() > 1 {
            return;
        }
        // The first variant stands in for all, unless it is this one that fails.
        if variant == 0 || failure.is_some() {
            chart.templates.iter().for_each(|path| self.file(path, Treatment::Template));
        }
        let Some(failure) = failure else { return };
        self.not_rendered(
            if needs_values { "it fails with its default values" } else { "rendering fails" },
            needs_values,
        );
        let is_explained =
            self.done.has_error(|it| it.rule == Rule::SyntaxError && it.place.file == failure.place.file);
        self.done.findings.extend((!is_explained).then_some(failure));
    }
}

/// Without the number that the system gives the error.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    format!("cannot be read: {}", text.split(" (os error").next().unwrap_or(&text).to_lowercase())
}
