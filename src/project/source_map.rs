//! The way from a text that a tool made back to the lines that the user wrote.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Files, Treatment,
    helm::{Chart, Tracer},
    kustomize::{self, Assembly, Overlay, Trace, Usage},
    variables::{self, Substitution},
};
use crate::{
    config::Settings,
    diagnostic::{Finding, Related, Rule},
    source::{FileId, Place},
    yaml,
};

pub enum SourceMap {
    /// A file with the config's variables filled in.
    Filled {
        written: FileId,
        substitutions: Vec<Substitution>,
    },
    Overlay(Arc<Overlay>),
    Chart {
        chart: Arc<Chart>,
        variant: usize,
    },
}

/// Gives the findings that one of the user's files has on its own. Only those can have a fix.
pub type AsWritten<'a> = &'a (dyn Fn(FileId, Treatment) -> Vec<Finding> + Sync);

impl SourceMap {
    /// Several overlays share a base, so each may report the same mistake, with its own prefix on a name.
    pub fn is_shared(&self) -> bool {
        matches!(self, SourceMap::Overlay(_))
    }

    /// `places` all lie in the text that this is the map of.
    pub fn move_places(&self, places: Vec<&mut Place>, files: &Files) {
        match self {
            SourceMap::Filled { written, substitutions } => {
                for place in places {
                    *place = Place { file: *written, span: variables::written_span(place.span, substitutions) };
                }
            }
            SourceMap::Overlay(overlay) => {
                let traces = traces(overlay, places.iter().map(|place| (**place, None)).collect(), files);
                for (place, trace) in places.into_iter().zip(traces) {
                    *place = trace.map_or(*place, |it| it.original.filter(|_| it.is_exact).unwrap_or(it.place));
                }
            }
            SourceMap::Chart { chart, variant } => {
                let mut tracer = Tracer::new(chart, &chart.variants[*variant], files);
                places.into_iter().for_each(|place| *place = tracer.trace(*place).place);
            }
        }
    }

    /// Moves each finding's own place. One that rests on what only a deployment can tell becomes `None`.
    pub fn move_findings(
        &self,
        findings: Vec<Finding>,
        files: &Files,
        settings: &Settings,
        as_written: AsWritten<'_>,
    ) -> Vec<Option<Finding>> {
        match self {
            SourceMap::Filled { written, substitutions } => {
                let config = settings.file.as_ref().map(|config| files.id(&config.path));
                findings.into_iter().map(|it| Some(out_of_filled_text(it, *written, substitutions, config))).collect()
            }
            SourceMap::Overlay(overlay) => {
                out_of_overlay(findings, overlay, files, as_written).into_iter().map(Some).collect()
            }
            SourceMap::Chart { chart, variant } => {
                let mut tracer = Tracer::new(chart, &chart.variants[*variant], files);
                findings.into_iter().map(|finding| out_of_chart(finding, *variant, &mut tracer)).collect()
            }
        }
    }
}

fn out_of_filled_text(
    mut finding: Finding,
    file: FileId,
    substitutions: &[Substitution],
    config: Option<FileId>,
) -> Finding {
    let used = variables::within(finding.place.span, substitutions).iter().zip(config.into_iter().cycle());
    let places = used.map(|(substitution, file)| Place { file, span: substitution.variable });
    finding.related.extend(places.map(|place| Related { place, message: "the variable's value".into() }));
    finding.place = Place { file, span: variables::written_span(finding.place.span, substitutions) };
    finding.fix.take_if(|fix| fix.edits.iter().any(|edit| !variables::within(edit.span, substitutions).is_empty()));
    for edit in finding.fix.iter_mut().flat_map(|fix| &mut fix.edits) {
        edit.span = variables::written_span(edit.span, substitutions);
    }
    finding
}

fn traces(overlay: &Overlay, places: Vec<(Place, Option<&str>)>, files: &Files) -> Vec<Option<Trace>> {
    let Some((first, _)) = places.first() else { return Vec::new() };
    let source = files.sources.get(first.file);
    let parts = yaml::split(&source.text);
    let mut documents = FxHashMap::default();
    Assembly::with(overlay, files, |assembly| {
        let trace = |(place, field): (Place, Option<&str>)| {
            let index = parts.partition_point(|part| part.span.start <= place.span.start).checked_sub(1)?;
            let document = documents.entry(index).or_insert_with(|| yaml::parse(&source.text, &parts[index]).ok());
            kustomize::trace(assembly, document.as_ref()?.root(), place.span, field)
        };
        places.into_iter().map(trace).collect()
    })
}

fn out_of_overlay(
    mut findings: Vec<Finding>,
    overlay: &Overlay,
    files: &Files,
    as_written: AsWritten<'_>,
) -> Vec<Finding> {
    let traces = traces(overlay, findings.iter().map(|it| (it.place, it.field.as_deref())).collect(), files);
    let mut alone: FxHashMap<FileId, Vec<Finding>> = FxHashMap::default();
    let check_alone = |file| match overlay.inputs.get(&files.path(file)) {
        Some(Usage::Resource) => as_written(file, Treatment::Whole),
        Some(Usage::Patch) => as_written(file, Treatment::Fragment),
        _ => Vec::new(),
    };
    for (finding, trace) in findings.iter_mut().zip(traces) {
        let rendered = Related { place: finding.place, message: "it is built into this".into() };
        finding.fix = None;
        let Some(trace) = trace else {
            finding.place = Place { file: overlay.top().file, ..Place::default() };
            finding.related.push(rendered);
            continue;
        };
        // If the file has the fault on its own, that finding is the same for every overlay, and can have a fix.
        let mut on_its_own = |place: Place| {
            let own = alone.entry(place.file).or_insert_with(|| check_alone(place.file));
            let is_same = |it: &&Finding| it.id() == finding.id() && it.field_name() == finding.field_name();
            own.iter().filter(|it| it.place == place).find(is_same).cloned()
        };
        if let Some(original) = trace.original.and_then(&mut on_its_own) {
            *finding = original;
            continue;
        }
        finding.fix = on_its_own(trace.place).and_then(|own| own.fix).filter(|_| trace.is_exact);
        (finding.place, finding.object) = (trace.place, Some(trace.label));
        let other_side = match trace.patch {
            _ if trace.place != trace.resource => Some((trace.resource, "the resource that this changes")),
            patch => patch.map(|place| (place, "this patch changes it")),
        };
        let is_new = |(place, _): &(Place, &str)| finding.related.iter().all(|it| it.place.file != place.file);
        let other_side = other_side.filter(is_new).map(|(place, message)| Related { place, message: message.into() });
        finding.related.extend(other_side.into_iter().chain((!trace.is_exact).then_some(rendered)));
    }
    findings
}

fn out_of_chart(mut finding: Finding, variant: usize, tracer: &mut Tracer<'_>) -> Option<Finding> {
    let traced = tracer.trace(finding.place);
    (finding.place, finding.fix) = (traced.place, None);
    finding.related.extend(traced.related);
    let is_about_the_api = matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi | Rule::UnknownApi);
    let is_about_the_key = finding.rule == Rule::UnknownField;
    let is_left_to_the_deployment =
        variant == 0 && traced.lacks_a_value && !is_about_the_key || is_about_the_api && traced.asks_the_cluster;
    (!is_left_to_the_deployment).then_some(finding)
}
