//! The way from a text that a tool made back to the lines that the user wrote.

use std::sync::Arc;

use super::{
    AsWritten, Files,
    helm::{Chart, Tracer},
    overlay_map::OverlayMap,
    variables::{self, Substitution},
};
use crate::{
    config::Settings,
    diagnostic::{Finding, Related, Rule},
    source::{FileId, Place},
};

pub enum SourceMap {
    /// A file with the config's variables filled in.
    Filled {
        written: FileId,
        substitutions: Vec<Substitution>,
    },
    Overlay(OverlayMap),
    Chart {
        chart: Arc<Chart>,
        variant: usize,
    },
}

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
            SourceMap::Overlay(map) => map.move_places(places, files),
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
            SourceMap::Overlay(map) => map.move_findings(findings, files, as_written).into_iter().map(Some).collect(),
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
