//! Does one task: checks a file, or renders an overlay or chart and falls back on its files.

use std::{io, path::Path, sync::Arc};

use super::{
    task::{Done, Fetched, NotRendered, Origin, describe},
    text::{Checker, Text, Treatment},
};
use crate::{
    config::Render,
    diagnostic::{Finding, Rule, Severity},
    project::{
        Rendering,
        helm::{self, Chart},
        kustomize::{self, Assembly, Overlay, Usage},
        variables,
    },
    source::{Place, Source},
};

const UNSAVED: &str = "it has changes that are not saved";
const TURNED_OFF: &str = "rendering is turned off";

pub struct Work<'a> {
    pub checker: &'a Checker<'a>,
    pub done: Done,
}

impl Work<'_> {
    fn file(&mut self, path: &Path, treatment: Treatment) {
        self.check(path, Fetched::new(path, self.checker.files), treatment);
    }

    pub fn check(&mut self, path: &Path, Fetched { file, source }: Fetched, treatment: Treatment) {
        match source {
            Ok(source) => self.done.texts.push(self.checker.file(file, source, treatment, self.done.depth)),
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
                self.done.texts.push(self.checker.text(file, &source, treatment, self.done.depth));
                self.done.rendered = Some((file, origin));
            }
            Rendering::Failed(finding) => return Some(*finding),
            Rendering::Unavailable(reason) => self.not_rendered(reason, true),
            Rendering::Hung(reason) => self.done.not_rendered = Some(NotRendered { reason, is_fatal: true }),
        }
        None
    }

    pub fn overlay(&mut self, overlay: &Arc<Overlay>) {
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
                    self.done.depth,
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

    pub fn chart(&mut self, chart: &Arc<Chart>, variant: usize) {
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
