//! The way from what an overlay builds back to the lines that the user wrote.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    AsWritten, Files, Treatment,
    gitops::Trail,
    kustomize::{self, Overlay, RenderedChart, Trace, Usage},
};
use crate::{
    diagnostic::{Finding, Quoted, Related, Severity},
    source::{FileId, Place},
};

#[derive(Clone, Default)]
pub struct OverlayMap {
    pub overlays: Vec<Arc<Overlay>>,
    /// Where a finding goes that has no line of the user's.
    pub start: Place,
    pub objects: kustomize::SourceMap,
    pub charts: Vec<RenderedChart>,
    /// For what Flux or Argo CD deploys.
    pub trail: Option<Arc<Trail>>,
}

impl OverlayMap {
    /// The places all lie in the built text.
    fn traces(&self, places: &[(Place, Option<&str>)], files: &Files) -> Vec<Option<Trace>> {
        let Some((first, _)) = places.first() else { return Vec::new() };
        self.objects
            .trace(&files.sources.get(first.file).text, places.iter().map(|(place, field)| (place.span, *field)))
    }

    pub fn move_places(&self, mut places: Vec<&mut Place>, files: &Files) {
        let traces = self.traces(&places.iter().map(|place| (**place, None)).collect::<Vec<_>>(), files);
        for (place, trace) in places.iter_mut().zip(traces) {
            **place = trace.map_or(**place, |trace| trace.own);
        }
        out_of_charts(places.iter_mut().map(|place| &mut **place).collect(), &self.charts, files);
        for (place, trail) in places.into_iter().zip(self.trail.iter().cycle()) {
            *place = trail.place(*place, files);
        }
    }

    pub fn move_findings(
        &self,
        mut findings: Vec<Finding>,
        files: &Files,
        as_written: AsWritten<'_>,
    ) -> Vec<Option<Finding>> {
        let traces = self.traces(&findings.iter().map(|it| (it.place, it.field.as_deref())).collect::<Vec<_>>(), files);
        let mut alone: FxHashMap<FileId, Vec<Finding>> = FxHashMap::default();
        let check_alone = |file| match self.overlays.iter().find_map(|it| it.usage_of(&files.path(file))) {
            Some(Usage::Resource) => as_written(file, Treatment::Whole),
            Some(Usage::Patch) => as_written(file, Treatment::Fragment),
            _ => Vec::new(),
        };
        for (finding, trace) in findings.iter_mut().zip(traces) {
            finding.fix = None;
            let Some(trace) = trace else {
                finding.related.push(Related { place: finding.place, message: "it is built into this".into() });
                finding.place = self.start;
                continue;
            };
            // If the file has the fault on its own, that finding is the same for every overlay, and can have a fix.
            let own = alone.entry(trace.own.file).or_insert_with(|| check_alone(trace.own.file));
            let is_same = |it: &&Finding| it.id() == finding.id() && it.field_name() == finding.field_name();
            match own.iter().filter(|it| it.place == trace.own).find(is_same) {
                Some(own) if trace.own == trace.resource && own.severity == finding.severity => *finding = own.clone(),
                Some(own) => place_by(finding, Trace { place: trace.own, ..trace }).fix.clone_from(&own.fix),
                // The resource is valid as written, so something that the build set is the other half of the fault.
                None if finding.severity == Severity::Error => {
                    place_by(finding, Trace { patch: trace.patch.or(trace.neighbour), ..trace });
                }
                None => _ = place_by(finding, trace),
            }
        }
        self.move_out_of_tools(findings, files)
    }

    /// The line of the user's for a place in any file that the build has read.
    pub fn own_place(&self, place: Place, files: &Files) -> Place {
        let place = self.trail.as_ref().map_or(place, |trail| trail.place(place, files));
        let entry = || self.overlays.iter().find_map(|overlay| overlay.entry_for(&files.path(place.file), files));
        if files.is_derived(place.file) { entry().unwrap_or(self.start) } else { place }
    }

    /// Takes findings out of rendered charts, filled-in variables and what was fetched.
    pub fn move_out_of_tools(&self, mut findings: Vec<Finding>, files: &Files) -> Vec<Option<Finding>> {
        findings_out_of_charts(&mut findings, &self.charts, files);
        let moved = |mut finding: Finding| {
            self.trail.iter().for_each(|trail| trail.move_finding(&mut finding, files));
            if files.is_fetched(finding.place.file) {
                let own = finding.related.iter().position(|related| !files.is_derived(related.place.file));
                let own = own.map(|at| finding.related.remove(at).place);
                let place = own.unwrap_or_else(|| self.own_place(finding.place, files));
                let fetched = std::mem::replace(&mut finding.place, place);
                // What is only unwise in another's files is not the user's to mend.
                let is_news = finding.severity == Severity::Error;
                return is_news.then(|| {
                    Finding { fix: None, ..finding }.with_related(fetched, "it is in this, which was fetched")
                });
            }
            Some(finding)
        };
        findings.into_iter().map(moved).collect()
    }
}

fn place_by(finding: &mut Finding, trace: Trace) -> &mut Finding {
    (finding.place, finding.object) = (trace.place, Some(trace.label));
    let other_side = match trace.patch {
        _ if trace.place != trace.resource => Some((trace.resource, "the resource that this changes")),
        patch => patch.map(|place| (place, "this patch changes it")),
    };
    let is_new = |(place, _): &(Place, &str)| finding.related.iter().all(|it| it.place.file != place.file);
    finding
        .related
        .extend(other_side.filter(is_new).map(|(place, message)| Related { place, message: message.into() }));
    if let Some(secret) = trace.secret {
        let subject = "a value from a Secret";
        let is_shown = |text: &str| text.contains(&*Quoted(&secret).to_string()) || text.contains(&secret);
        finding.message = finding.message.replace(&Quoted(&secret).to_string(), subject);
        if is_shown(&finding.message) || finding.message.contains('`') {
            finding.message = format!("{subject} does not fit this field");
        }
        finding.help = None;
    }
    finding
}

/// The objects of `helmCharts` have their places in Helm's output.
fn out_of_charts(mut places: Vec<&mut Place>, charts: &[RenderedChart], files: &Files) {
    for rendered in charts {
        for place in places.iter_mut().filter(|place| place.file == rendered.file) {
            **place = rendered.map.tracer(files).place(place.span);
        }
    }
}

fn findings_out_of_charts(findings: &mut [Finding], charts: &[RenderedChart], files: &Files) {
    let related = findings.iter_mut().flat_map(|finding| &mut finding.related);
    out_of_charts(related.map(|related| &mut related.place).collect(), charts, files);
    for rendered in charts {
        for finding in findings.iter_mut().filter(|finding| finding.place.file == rendered.file) {
            rendered.map.tracer(files).move_finding(finding);
            finding.related.push(Related { place: rendered.entry, message: "the chart is rendered for this".into() });
        }
    }
}
