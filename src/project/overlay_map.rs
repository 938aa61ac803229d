//! The way from what an overlay builds back to the lines that the user wrote.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    AsWritten, Files, Treatment,
    gitops::Trail,
    kustomize::{self, Overlay, RenderedChart, Trace, Usage},
};
use crate::{
    diagnostic::{Finding, Fix, Quoted, Related, Rule, Severity},
    source::{FileId, Place, Span},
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
        let mut is_kept = vec![true; findings.len()];
        for ((finding, trace), is_kept) in findings.iter_mut().zip(traces).zip(&mut is_kept) {
            let (fix, built) = (finding.fix.take(), finding.place);
            let Some(trace) = trace else {
                finding.related.push(Related { place: finding.place, message: "it is built into this".into() });
                finding.place = self.start;
                continue;
            };
            // If the file has the fault on its own, that finding is the same for every overlay, and can have a fix.
            let own = alone.entry(trace.own.file).or_insert_with(|| check_alone(trace.own.file));
            let is_same = |it: &&Finding| it.id() == finding.id() && it.field_name() == finding.field_name();
            // A fault in an embedded file is at a line inside the value.
            let is_there = |it: &&Finding| {
                it.place == trace.own || it.rule == Rule::EmbeddedFile && trace.own.span.contains(it.place.span)
            };
            match own.iter().filter(is_there).find(is_same) {
                Some(own) if trace.own == trace.resource && own.severity == finding.severity => *finding = own.clone(),
                Some(own) => place_by(finding, Trace { place: trace.own, ..trace }).fix.clone_from(&own.fix),
                // The resource is valid as written, so something that the build set is the other half of the fault.
                None if finding.severity == Severity::Error => {
                    place_by(finding, Trace { patch: trace.patch.or(trace.neighbour), ..trace });
                }
                // Common annotations go to every object, so also to those that have no use for them.
                None if finding.rule == Rule::MisplacedAnnotation => *is_kept = false,
                None => {
                    place_by(finding, trace);
                    finding.fix = fix.and_then(|fix| moved_fix(fix, built, finding, files));
                }
            }
        }
        let moved = self.move_out_of_tools(findings, files).into_iter().zip(is_kept);
        moved.map(|(finding, is_kept)| finding.filter(|_| is_kept)).collect()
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

/// A fix that writes the name of another object holds in the user's file too, if the build has changed neither name.
fn moved_fix(mut fix: Fix, built: Place, finding: &Finding, files: &Files) -> Option<Fix> {
    let text = |place: Place| files.sources.get(place.file).text.get(place.span.range()).map(str::to_owned);
    let bare = |text: &str| text.trim_matches(['"', '\'']).to_owned();
    let ([edit], written) = (&mut fix.edits[..], text(finding.place)?) else { return None };
    let is_as_written = matches!(finding.field_name(), "kind" | "key" | "port")
        || text(finding.related.first()?.place).is_some_and(|other| bare(&other) == edit.text);
    let quotes = u32::from(written != bare(&written));
    let replaces_the_value = text(Place { span: edit.span, ..built })? == bare(&written);
    edit.span = Span { start: finding.place.span.start + quotes, end: finding.place.span.end - quotes };
    (is_as_written && replaces_the_value && !files.is_derived(finding.place.file)).then_some(fix)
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
