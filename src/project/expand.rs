//! Turns a unit into the texts that the server would get. This is the only place that runs the tools.

use std::{io, path::Path, sync::Arc};

use smallvec::SmallVec;

use super::{
    Files, Purpose, Rendering, SourceMap, Treatment, Unit,
    helm::{self, Chart},
    kustomize::{self, Assembly, Overlay, Usage},
    placeholder::{self, Syntax},
    variables,
};
use crate::{
    config::{Render, Settings},
    diagnostic::{Finding, Gap, GapKind, Rule, Severity},
    source::{FileId, Place, Source},
    yaml,
};

const UNSAVED: &str = "it has changes that are not saved";
const TURNED_OFF: &str = "rendering is turned off";

#[derive(Default)]
pub struct Expansion {
    pub texts: SmallVec<[(Text, Arc<Source>); 1]>,
    pub build: Build,
    /// What the tool would refuse.
    pub findings: Vec<Finding>,
    /// The tool's own refusal, which is left out if one of the errors in `texts` says it better.
    pub refusal: Option<Box<Refusal>>,
    pub gaps: Vec<Gap>,
    /// The files that are judged through the overlay or chart.
    pub covered: Vec<FileId>,
}

#[derive(Clone)]
pub struct Text {
    /// The file that places in the text refer to.
    pub file: FileId,
    /// The user's file, if `file` is its copy with the variables filled in. Else the same.
    pub written: FileId,
    pub treatment: Treatment,
    /// The way back to the user's lines, for a text that the user did not write.
    pub map: Option<Arc<SourceMap>>,
}

/// What came of running a unit's tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Build {
    #[default]
    NotNeeded,
    Done,
    /// The texts are the unit's own files instead.
    Failed,
    /// A chart needs values, and has other sets of them.
    LeftToOtherValues,
}

pub struct Refusal {
    pub finding: Finding,
    /// Takes the refusal, and an error in one of the texts.
    pub is_explained_by: fn(&Finding, &Finding) -> bool,
}

pub fn expand(unit: &Unit, files: &Files, settings: &Settings) -> Expansion {
    let mut expander = Expander { unit, files, settings, expansion: Expansion::default() };
    match unit {
        Unit::File { file, purpose, .. } => expander.add_file(*file, treatment_for(*purpose)),
        Unit::Overlay(overlay) => expander.overlay(overlay),
        Unit::Chart { chart, variant } => expander.chart(chart, *variant),
    }
    expander.expansion
}

fn treatment_for(purpose: Purpose) -> Treatment {
    match purpose {
        Purpose::Manifest => Treatment::Whole,
        Purpose::Doubtful => Treatment::Doubtful,
        Purpose::ServerSidePatch => Treatment::ServerSidePatch,
        Purpose::Fragment => Treatment::Fragment,
        Purpose::Template => Treatment::Template,
    }
}

/// Why a tool gave no output.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The files have a finding for it, or the user asked for it.
    Known,
    /// It is not to be had here, which `--render always` does not accept.
    Unable,
    Hung,
}

struct Expander<'a> {
    unit: &'a Unit,
    files: &'a Files,
    settings: &'a Settings,
    expansion: Expansion,
}

impl Expander<'_> {
    fn add_file(&mut self, written: FileId, treatment: Treatment) {
        let source = match self.files.sources.read(written) {
            Ok(source) => source,
            Err(error) => return self.not_read(written, &error),
        };
        let is_filled_later = matches!(treatment, Treatment::Input | Treatment::Template);
        let text = Text { file: written, written, treatment, map: None };
        match variables::fill(&source.text, &self.settings.variables).filter(|_| !is_filled_later) {
            None => self.expansion.texts.push((text, source)),
            Some((filled, substitutions)) => {
                self.files.sources.keep(written, source);
                let filled = Arc::new(Source::new(filled));
                let file = self.files.add_derived(&self.files.path(written), "filled in", filled.clone());
                let map = Some(Arc::new(SourceMap::Filled { written, substitutions }));
                self.expansion.texts.push((Text { file, map, ..text }, filled));
            }
        }
    }

    fn add_path(&mut self, path: &Path, treatment: Treatment) {
        self.add_file(self.files.id(path), treatment);
    }

    fn not_read(&mut self, file: FileId, error: &io::Error) {
        let path = self.files.sources.path(file).to_path_buf();
        if error.kind() != io::ErrorKind::FileTooLarge {
            return self.expansion.gaps.push(Gap::unreadable(path, error));
        }
        let message = format!("this file was not checked: {error}");
        let finding = Finding::new(Rule::LimitExceeded, Place { file, ..Place::default() }, message);
        self.expansion.findings.push(finding.with_help("split it, or add it to `exclude` in the config"));
        self.expansion.gaps.push(Gap::new(GapKind::Invalid, path, error.to_string()));
    }

    fn not_rendered(&mut self, reason: impl Into<String>, cause: Cause) {
        let is_fatal = cause == Cause::Hung || cause == Cause::Unable && self.settings.render == Render::Always;
        let gap = Gap::new(GapKind::NotRendered, self.files.shown(self.unit.path()), reason);
        self.expansion.gaps.push(Gap { is_fatal, ..gap });
        self.expansion.build = Build::Failed;
    }

    /// Adds a tool's output, or notes why there is none. Returns the tool's complaint, if it had one.
    fn take(&mut self, rendering: Rendering, remark: &str, treatment: Treatment, map: SourceMap) -> Option<Finding> {
        match rendering {
            Rendering::Done(source) => {
                let filled = variables::fill(&source.text, &self.settings.variables);
                let source = Arc::new(filled.map_or(source, |(text, _)| Source::new(text)));
                let file = self.files.add_derived(self.unit.path(), remark, source.clone());
                self.expansion.texts.push((Text { file, written: file, treatment, map: Some(map.into()) }, source));
                self.expansion.build = Build::Done;
            }
            Rendering::Failed(finding) => return Some(*finding),
            Rendering::Unavailable(reason) => self.not_rendered(reason, Cause::Unable),
            Rendering::Hung(reason) => self.not_rendered(reason, Cause::Hung),
        }
        None
    }

    fn overlay(&mut self, overlay: &Arc<Overlay>) {
        let (files, settings) = (self.files, self.settings);
        let sources = || overlay.inputs.iter().filter(|(_, usage)| matches!(usage, Usage::Resource | Usage::Patch));
        let covered = overlay.inputs.iter().filter(|(_, usage)| **usage != Usage::Data);
        self.expansion.covered = covered.map(|(path, _)| files.id(path)).collect();
        self.expansion.findings = overlay.kustomizations.values().flat_map(|it| it.faults.iter().cloned()).collect();
        let mut complaint = None;
        if settings.render == Render::Never {
            self.not_rendered(TURNED_OFF, Cause::Known);
        } else if overlay.top().is_component {
            self.not_rendered("it is a component that no kustomization uses", Cause::Known);
        } else if let Some(obstacle) = overlay.obstacle() {
            self.not_rendered(obstacle, Cause::Unable);
        } else if !self.expansion.findings.is_empty() {
            self.not_rendered("a kustomization has an error", Cause::Known);
        } else if !overlay.is_as_on_disk() || files.has_unsaved(|path| overlay.inputs.contains_key(path)) {
            self.not_rendered(UNSAVED, Cause::Known);
        } else {
            let rendering = kustomize::build(overlay, files, settings.render_timeout);
            complaint = self.take(rendering, "rendered", Treatment::Built, SourceMap::Overlay(overlay.clone()));
        }
        if self.expansion.build == Build::Done {
            return sources().for_each(|(path, _)| self.add_path(path, Treatment::Input));
        }

        let mut amendments = Assembly::with(overlay, files, kustomize::amendments);
        for (path, usage) in sources() {
            let treat = if *usage == Usage::Patch { Treatment::Patch } else { Treatment::Resource };
            self.add_path(path, treat(Arc::new(amendments.remove(&files.id(path)).unwrap_or_default())));
        }
        for kustomization in overlay.kustomizations.values() {
            let file = kustomization.file;
            let text = Text { file, written: file, treatment: Treatment::Fragment, map: None };
            files.sources.keep(file, kustomization.source.clone());
            let bodies = kustomization.inline_patches.iter().filter(|body| body.is_in_place);
            self.expansion.texts.extend(bodies.map(|body| (text.clone(), body.source.clone())));
        }
        let Some(finding) = complaint else { return };
        if self.expansion.texts.iter().any(|(_, source)| is_yaml_only_once_filled_in(&source.text)) {
            let reason = "Kustomize cannot read its files until their placeholders are filled in";
            return self.not_rendered(reason, Cause::Unable);
        }
        self.not_rendered("the build fails", Cause::Known);
        let is_explained_by = |refusal: &Finding, error: &Finding| match error.rule {
            Rule::SyntaxError | Rule::LimitExceeded => true,
            Rule::WrongType | Rule::RequiredField | Rule::NotAManifest | Rule::UnknownField => {
                kustomize::may_follow_from_a_fault(refusal)
            }
            _ => false,
        };
        self.expansion.refusal = Some(Box::new(Refusal { finding, is_explained_by }));
    }

    fn chart(&mut self, chart: &Arc<Chart>, variant: usize) {
        let (files, settings, values) = (self.files, self.settings, &chart.variants[variant]);
        let mut complaint = None;
        if settings.render == Render::Never {
            self.not_rendered(TURNED_OFF, Cause::Known);
        } else if let Some(obstacle) = &chart.obstacle {
            self.not_rendered(obstacle, Cause::Unable);
        } else if files.has_unsaved(|path| chart.uses(path)) {
            self.not_rendered(UNSAVED, Cause::Known);
        } else {
            let treatment = if values.is_empty() { Treatment::RenderedWithDefaults } else { Treatment::Rendered };
            let map = SourceMap::Chart { chart: chart.clone(), variant };
            let rendering = helm::render(chart, values, files, settings);
            complaint = self.take(rendering, &chart.remark(values, files), treatment, map);
        }
        if let Some((_, output)) = self.expansion.texts.first() {
            let templates = helm::rendered_templates(chart, &output.text, files);
            return self.expansion.covered = templates.iter().map(|path| files.id(path)).collect();
        }

        let needs_values = complaint.as_ref().is_some_and(|finding| finding.severity == Severity::Note);
        if needs_values && chart.variants.len() > 1 {
            return self.expansion.build = Build::LeftToOtherValues;
        }
        // The first variant stands in for all, unless it is this one that fails.
        if variant == 0 || complaint.is_some() {
            chart.templates.iter().for_each(|path| self.add_path(path, Treatment::Template));
        }
        let Some(finding) = complaint else { return };
        match needs_values {
            true => self.not_rendered("it fails with its default values", Cause::Unable),
            false => self.not_rendered("rendering fails", Cause::Known),
        }
        let is_explained_by = |refusal: &Finding, error: &Finding| {
            error.rule == Rule::SyntaxError && error.place.file == refusal.place.file
        };
        self.expansion.refusal = Some(Box::new(Refusal { finding, is_explained_by }));
    }
}

fn is_yaml_only_once_filled_in(text: &str) -> bool {
    yaml::split(text)
        .iter()
        .any(|part| placeholder::is_in(&text[part.span.range()], Syntax::Any) && yaml::parse(text, part).is_err())
}
