//! Turns a unit into the texts that the server would get. This is the only place that knows the tools.

use std::{io, path::Path, sync::Arc};

use smallvec::SmallVec;

use super::{
    Files, Purpose, SourceMap, Treatment, Unit,
    helm::{self, Blocked, Chart},
    kustomize::{Aim, Built, Overlay, Reach, Standing, Usage},
    overlay_map::{OverlayMap, findings_out_of_charts},
    variables,
};
use crate::{
    config::{Render, Settings},
    diagnostic::{Finding, Gap, GapKind, Rule, Severity},
    source::{FileId, Place, Source},
};

const TURNED_OFF: &str = "rendering is turned off";

#[derive(Default)]
pub struct Expansion {
    pub texts: SmallVec<[(Text, Arc<Source>); 1]>,
    pub build: Build,
    /// What the tool would refuse.
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The files that are judged through the overlay or chart.
    pub covered: Vec<FileId>,
    /// The templates of a chart that gave no document.
    pub idle: Vec<FileId>,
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
        let is_fatal = cause == Cause::Unable && self.settings.render == Render::Always;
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
        let (files, settings) = (self.files, self.settings);
        match (settings.render != Render::Never).then(|| helm::render(chart, variant, files, settings)) {
            Some(Ok(rendered)) => return self.add_rendered(rendered, chart, variant),
            Some(Err(Blocked::Faults(findings))) => {
                self.expansion.findings = findings;
                self.not_rendered("rendering fails", Cause::Known);
            }
            Some(Err(Blocked::Gap(gap))) => self.not_rendered(gap.reason, Cause::Unable),
            None => self.not_rendered(TURNED_OFF, Cause::Known),
        }
        // The first variant stands in for all.
        if variant == 0 {
            chart.templates.iter().for_each(|path| self.add_path(path, Treatment::Template));
        }
    }

    fn add_rendered(&mut self, rendered: helm::Rendered, chart: &Arc<Chart>, variant: usize) {
        let (files, treatment) = (self.files, Treatment::Rendered(rendered.doubts().into()));
        let helm::Rendered { map, findings, gaps, is_open, mut covered, .. } = rendered;
        self.expansion.build = if is_open { Build::Failed } else { Build::Done };
        if is_open && gaps.is_empty() {
            self.expansion.gaps.push(Gap::new(GapKind::Invalid, files.shown(&chart.folder), "rendering fails"));
        }
        self.expansion.gaps.extend(gaps.into_iter().map(|gap| {
            let place = if files.is_derived(gap.place.file) { chart.place } else { gap.place };
            Gap {
                line: Some(files.sources.get(place.file).line_of(place.span.start)),
                is_fatal: gap.is_hung || self.settings.render == Render::Always,
                is_hiding: is_open,
                ..Gap::new(GapKind::NotChecked, files.sources.path(place.file).to_path_buf(), gap.reason)
            }
        }));
        covered.sort_unstable();
        let templates = chart.templates.iter().map(|path| files.id(path));
        (self.expansion.covered, self.expansion.idle) = templates.partition(|file| covered.binary_search(file).is_ok());
        self.expansion.findings = findings;
        let source = Arc::new(Source::new(map.output.text.clone()));
        let file = files.add_derived(&chart.folder, &chart.remark(variant, files), source.clone());
        let map = Some(Arc::new(SourceMap::Chart { chart: chart.clone(), variant, map }));
        self.expansion.texts.push((Text { file, written: file, treatment, map }, source));
    }
}
