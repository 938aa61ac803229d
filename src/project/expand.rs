//! Turns a unit into the texts that the server would get. This is the only place that knows the tools.

use std::{io, path::Path, sync::Arc};

use smallvec::SmallVec;

use super::{
    Files, Purpose, SourceMap, Treatment, Unit,
    gitops::{Delivery, Output},
    helm::{self, Blocked, Chart},
    kustomize::{Aim, Built, Overlay, Reach, Standing, Usage},
    overlay_map::OverlayMap,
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
        Unit::Delivery(delivery) => expander.delivery(delivery),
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

    /// `is_hiding`: it may add or change objects.
    fn add_gap(&mut self, place: Place, reason: String, is_hung: bool, is_hiding: bool) {
        let sources = &self.files.sources;
        self.expansion.gaps.push(Gap {
            line: Some(sources.get(place.file).line_of(place.span.start)),
            is_fatal: is_hung || self.settings.render == Render::Always,
            is_hiding,
            ..Gap::new(GapKind::NotChecked, sources.path(place.file).to_path_buf(), reason)
        });
    }

    fn overlay(&mut self, overlay: &Arc<Overlay>) {
        let (overlays, start) = (vec![overlay.clone()], Place { file: overlay.file(), ..Place::default() });
        self.add_built(overlay.build(self.files), "", OverlayMap { overlays, start, ..OverlayMap::default() });
        if overlay.is_component() {
            self.expansion.gaps.retain(|gap| gap.kind != GapKind::Invalid);
            self.not_rendered("it is a component that no kustomization uses", Cause::Known);
        }
    }

    fn delivery(&mut self, delivery: &Delivery) {
        let Output { assembly, trail } = delivery.output(self.files);
        let (overlays, start) = (delivery.inputs.overlays.clone(), delivery.declarer.place);
        let map = OverlayMap { overlays, start, trail: Some(trail.clone()), ..OverlayMap::default() };
        self.add_built(assembly.clone().into(), &format!(" {}", delivery.remark), map);
    }

    /// `owner` ends the names of the texts. `map` lacks only what the build gives.
    fn add_built(&mut self, built: Built, owner: &str, map: OverlayMap) {
        let (files, Built { texts, findings, gaps, is_open, aims, charts, read, lossy }) = (self.files, built);
        let is_faulty = findings.iter().any(|finding| finding.severity == Severity::Error);
        let is_whole = !is_open && texts.iter().all(|printed| printed.standing == Standing::Whole);
        self.expansion.build = if is_whole && !is_faulty { Build::Done } else { Build::Failed };
        if is_faulty && !is_whole {
            self.expansion.gaps.push(Gap::new(GapKind::Invalid, files.shown(self.unit.path()), "the build fails"));
        }
        let map = OverlayMap { charts, ..map };
        for gap in gaps {
            self.add_gap(map.own_place(gap.place, files), gap.reason, gap.is_hung, gap.reach != Reach::Nothing);
        }
        self.expansion.findings = map.move_out_of_tools(findings, files).into_iter().flatten().collect();
        self.expansion.aims = aims.into_iter().filter(|aim| !files.is_derived(aim.place.file)).collect();

        // A file that the build did not get to, or that is a template, is left to be checked on its own.
        let inputs =
            map.overlays.iter().flat_map(|overlay| overlay.inputs()).filter(|(_, usage)| *usage != Usage::Data);
        let inputs = inputs.map(|(path, usage)| (files.id(path), usage)).filter(|(file, _)| !files.is_derived(*file));
        let is_written = |file| map.overlays.iter().flat_map(|it| it.kustomizations()).any(|it| it.place.file == file);
        let is_covered = |(file, usage): &(FileId, Usage)| {
            read.binary_search(file).is_ok() || *usage == Usage::Kustomization && is_written(*file)
        };
        self.expansion.covered = inputs.filter(is_covered).map(|(file, _)| file).collect();
        for printed in texts {
            let (remark, treatment) = match printed.standing {
                Standing::Whole => ("rendered", Treatment::Built),
                Standing::Incomplete => ("rendered in part", Treatment::BuiltInPart),
                Standing::Patch => ("rendered patches", Treatment::Patch),
            };
            let is_filled = map.trail.as_ref().is_some_and(|trail| trail.has_substituted);
            let filled = (!is_filled).then(|| variables::fill(&printed.text, &self.settings.variables)).flatten();
            let source = Arc::new(Source::new(filled.map_or(printed.text, |(text, _)| text)));
            let file = files.add_derived(self.unit.path(), &format!("{remark}{owner}"), source.clone());
            let map = SourceMap::Overlay(OverlayMap { objects: printed.map, ..map.clone() });
            self.expansion.texts.push((Text { file, written: file, treatment, map: Some(map.into()) }, source));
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
        for gap in gaps {
            let place = if files.is_derived(gap.place.file) { chart.place } else { gap.place };
            self.add_gap(place, gap.reason, gap.is_hung, is_open);
        }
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
