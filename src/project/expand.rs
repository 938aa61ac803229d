//! Turns a unit into the texts that the server would get. This is the only place that runs the tools.

use std::{io, path::Path, sync::Arc};

use smallvec::SmallVec;

use super::{
    Files, Purpose, Rendering, SourceMap, Treatment, Unit,
    helm::{self, Chart},
    kustomize::{Aim, Built, Overlay, Reach, Standing, Usage},
    overlay_map::{OverlayMap, findings_out_of_charts},
    variables,
};
use crate::{
    config::{Render, Settings},
    diagnostic::{Finding, Gap, GapKind, Rule, Severity},
    source::{FileId, Place, Source},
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
    /// The entries of an overlay that are meant to match objects.
    pub aims: Vec<Aim>,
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
    /// The texts are a chart's own files instead, or as much of an overlay as could be built.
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

    fn add_output(&mut self, source: Source, remark: &str, treatment: Treatment, map: SourceMap) {
        let filled = variables::fill(&source.text, &self.settings.variables);
        let source = Arc::new(filled.map_or(source, |(text, _)| Source::new(text)));
        let file = self.files.add_derived(self.unit.path(), remark, source.clone());
        self.expansion.texts.push((Text { file, written: file, treatment, map: Some(map.into()) }, source));
    }

    /// Adds a tool's output, or notes why there is none. Returns the tool's complaint, if it had one.
    fn take(&mut self, rendering: Rendering, remark: &str, treatment: Treatment, map: SourceMap) -> Option<Finding> {
        match rendering {
            Rendering::Done(source) => {
                self.add_output(source, remark, treatment, map);
                self.expansion.build = Build::Done;
            }
            Rendering::Failed(finding) => return Some(*finding),
            Rendering::Unavailable(reason) => self.not_rendered(reason, Cause::Unable),
            Rendering::Hung(reason) => self.not_rendered(reason, Cause::Hung),
        }
        None
    }

    fn overlay(&mut self, overlay: &Arc<Overlay>) {
        let files = self.files;
        let Built { texts, mut findings, gaps, is_open, aims, charts, read, lossy } = overlay.build(files);
        let is_faulty = findings.iter().any(|finding| finding.severity == Severity::Error);
        let is_whole = !is_open && texts.iter().all(|printed| printed.standing == Standing::Whole);
        self.expansion.build = if is_whole && !is_faulty { Build::Done } else { Build::Failed };
        if overlay.is_component() {
            self.not_rendered("it is a component that no kustomization uses", Cause::Known);
        } else if is_faulty && !is_whole {
            self.expansion.gaps.push(Gap::new(GapKind::Invalid, files.shown(&overlay.folder), "the build fails"));
        }
        self.expansion.gaps.extend(gaps.into_iter().map(|gap| Gap {
            line: Some(files.sources.get(gap.place.file).line_of(gap.place.span.start)),
            is_fatal: gap.is_hung || self.settings.render == Render::Always,
            is_hiding: gap.reach != Reach::Nothing,
            ..Gap::new(GapKind::NotChecked, files.sources.path(gap.place.file).to_path_buf(), gap.reason)
        }));
        findings_out_of_charts(&mut findings, &charts, files);
        (self.expansion.findings, self.expansion.aims) = (findings, aims);

        // A file that the build did not get to, or that is a template, is left to be checked on its own.
        let inputs = overlay.inputs().filter(|(_, usage)| *usage != Usage::Data).map(|(path, it)| (files.id(path), it));
        let covered = inputs.filter(|(file, usage)| *usage == Usage::Kustomization || read.binary_search(file).is_ok());
        self.expansion.covered = covered.map(|(file, _)| file).collect();
        for printed in texts {
            let (remark, treatment) = match printed.standing {
                Standing::Whole => ("rendered", Treatment::Built),
                Standing::Incomplete => ("rendered in part", Treatment::BuiltInPart),
                Standing::Patch => ("rendered patches", Treatment::Patch),
            };
            let map = OverlayMap { overlay: overlay.clone(), objects: printed.map, charts: charts.clone() };
            self.add_output(Source::new(printed.text), remark, treatment, SourceMap::Overlay(map));
        }
        for file in lossy {
            if self.expansion.covered.contains(&file) {
                self.add_file(file, Treatment::Input);
            }
        }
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
