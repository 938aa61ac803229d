//! Moves findings from rendered and filled-in text to the lines that the user wrote.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    parallel,
    task::{Done, Origin},
    text::{Checker, Depth, Treatment},
};
use crate::{
    diagnostic::{Finding, Related, Rule},
    project::{
        helm::{Chart, Tracer},
        kustomize::{self, Assembly, Overlay, Trace, Usage},
        variables::{self, Substitution},
    },
    source::{FileId, Place},
    yaml,
};

/// A finding, and the job or scope that it came from.
struct Found {
    finding: Finding,
    group: usize,
    /// Another overlay may report the same mistake in other words, such as with its own prefix on a name.
    is_from_overlay: bool,
}

pub struct Relocator<'r> {
    checker: Checker<'r>,
    rendered: FxHashMap<FileId, &'r Origin>,
    filled: FxHashMap<FileId, (FileId, &'r [Substitution])>,
}

impl<'r> Relocator<'r> {
    pub fn new(checker: Checker<'r>, done: &'r [Option<Arc<Done>>]) -> Relocator<'r> {
        let all = done.iter().flatten();
        let texts = all.clone().flat_map(|done| &done.texts);
        Relocator {
            checker,
            rendered: all.filter_map(|done| done.rendered.as_ref()).map(|(file, origin)| (*file, origin)).collect(),
            filled: texts
                .filter_map(|text| Some((text.file, (text.written, text.substitutions.as_deref()?))))
                .collect(),
        }
    }

    /// Joins the findings of each job and each scope, which may come in several lists.
    pub fn gather(&self, groups: Vec<Vec<Vec<Finding>>>) -> Vec<Finding> {
        if self.rendered.is_empty() && self.filled.is_empty() {
            let mut all = Vec::with_capacity(groups.iter().flatten().map(Vec::len).sum());
            groups.into_iter().flatten().for_each(|findings| all.extend(findings));
            return all;
        }
        let numbered = groups.into_iter().enumerate().flat_map(|(group, lists)| {
            lists.into_iter().flatten().map(move |finding| Found { finding, group, is_from_overlay: false })
        });
        once_for_all_overlays(self.relocate(numbered.collect()))
    }

    /// Drops the findings that rest on what only a deployment can tell. The order stays.
    fn relocate(&self, found: Vec<Found>) -> Vec<Found> {
        let mut slots: Vec<Option<Found>> = found.into_iter().map(Some).collect();
        let mut by_file: FxHashMap<FileId, Vec<&mut Option<Found>>> = FxHashMap::default();
        for slot in &mut slots {
            let file = slot.as_ref().map(|it| it.finding.place.file).filter(|file| self.rendered.contains_key(file));
            if let Some(file) = file {
                by_file.entry(file).or_default().push(slot);
            }
        }
        // What is related is moved first, so that the rendered lines which a finding gains stay as they are.
        let mut moved = Vec::new();
        for found in by_file.values_mut().flatten().filter_map(|slot| slot.as_mut()) {
            moved.push(&mut found.finding.related);
        }
        self.move_places(moved.into_iter().flatten().map(|related| &mut related.place).collect());
        let (groups, jobs) = (by_file.into_iter().collect::<Vec<_>>(), self.checker.settings.jobs);
        let was_rendered: Vec<Vec<Found>> = parallel::map(groups, true, jobs, |(file, slots)| {
            let found = slots.into_iter().filter_map(Option::take).collect();
            match self.rendered[&file] {
                Origin::Overlay(overlay) => self.out_of_overlay(file, overlay, found),
                Origin::Chart(chart, variant) => self.out_of_chart(chart, *variant, found),
            }
        });
        let mut found: Vec<Found> = slots.into_iter().flatten().collect();
        found.iter_mut().for_each(|found| self.out_of_filled_text(&mut found.finding));
        self.move_places(found.iter_mut().flat_map(|it| &mut it.finding.related).map(|it| &mut it.place).collect());
        found.extend(was_rendered.into_iter().flatten());
        found.sort_by_key(|found| found.group);
        found
    }

    pub fn move_places(&self, places: Vec<&mut Place>) {
        let mut by_file: FxHashMap<FileId, Vec<&mut Place>> = FxHashMap::default();
        for place in places {
            if let Some(&(file, substitutions)) = self.filled.get(&place.file) {
                *place = Place { file, span: variables::written_span(place.span, substitutions) };
            } else if self.rendered.contains_key(&place.file) {
                by_file.entry(place.file).or_default().push(place);
            }
        }
        for (file, places) in by_file {
            match self.rendered[&file] {
                Origin::Overlay(overlay) => {
                    let traces = self.traces(file, overlay, places.iter().map(|place| (**place, None)));
                    for (place, trace) in places.into_iter().zip(traces) {
                        *place = trace.map_or(*place, |it| it.original.filter(|_| it.is_exact).unwrap_or(it.place));
                    }
                }
                Origin::Chart(chart, variant) => {
                    let mut tracer = Tracer::new(chart, &chart.variants[*variant], self.checker.files);
                    places.into_iter().for_each(|place| *place = tracer.trace(*place).place);
                }
            }
        }
    }

    fn out_of_filled_text(&self, finding: &mut Finding) {
        let Some(&(file, substitutions)) = self.filled.get(&finding.place.file) else { return };
        let config = self.checker.settings.file.as_ref().map(|config| self.checker.files.id(&config.path));
        let used = variables::within(finding.place.span, substitutions).iter().zip(config.into_iter().cycle());
        let places = used.map(|(substitution, file)| Place { file, span: substitution.variable });
        finding.related.extend(places.map(|place| Related { place, message: "the variable's value".into() }));
        finding.place = Place { file, span: variables::written_span(finding.place.span, substitutions) };
        finding.fix.take_if(|fix| fix.edits.iter().any(|edit| !variables::within(edit.span, substitutions).is_empty()));
        for edit in finding.fix.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.span = variables::written_span(edit.span, substitutions);
        }
    }

    fn traces<'f>(
        &self,
        file: FileId,
        overlay: &Overlay,
        places: impl Iterator<Item = (Place, Option<&'f str>)>,
    ) -> Vec<Option<Trace>> {
        let source = self.checker.files.sources.get(file);
        let parts = yaml::split(&source.text);
        let mut documents = FxHashMap::default();
        Assembly::with(overlay, self.checker.files, |assembly| {
            let trace = |(place, field): (Place, Option<&str>)| {
                let index = parts.partition_point(|part| part.span.start <= place.span.start).checked_sub(1)?;
                let document = documents.entry(index).or_insert_with(|| yaml::parse(&source.text, &parts[index]).ok());
                kustomize::trace(assembly, document.as_ref()?.root(), place.span, field)
            };
            places.map(trace).collect()
        })
    }

    fn out_of_overlay(&self, file: FileId, overlay: &Overlay, mut found: Vec<Found>) -> Vec<Found> {
        let traces = self.traces(file, overlay, found.iter().map(|it| (it.finding.place, it.finding.field.as_deref())));
        let mut alone: FxHashMap<FileId, Vec<Finding>> = FxHashMap::default();
        for (found, trace) in found.iter_mut().zip(traces) {
            let finding = &mut found.finding;
            let rendered = Related { place: finding.place, message: "it is built into this".into() };
            (found.is_from_overlay, finding.fix) = (true, None);
            let Some(trace) = trace else {
                finding.place = Place { file: overlay.top().file, ..Place::default() };
                finding.related.push(rendered);
                continue;
            };
            // If the file has the fault on its own, that finding is the same for every overlay, and can have a fix.
            let mut on_its_own = |place: Place| {
                let findings = alone.entry(place.file).or_insert_with(|| self.check_alone(place.file, overlay));
                findings
                    .iter()
                    .find(|it| it.place == place && it.id() == finding.id() && last_step(it) == last_step(finding))
                    .cloned()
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
            let is_new =
                |(place, _): &(Place, &str)| finding.related.iter().all(|related| related.place.file != place.file);
            let other_side =
                other_side.filter(is_new).map(|(place, message)| Related { place, message: message.into() });
            finding.related.extend(other_side.into_iter().chain((!trace.is_exact).then_some(rendered)));
        }
        found
    }

    fn check_alone(&self, file: FileId, overlay: &Overlay) -> Vec<Finding> {
        let treatment = match overlay.inputs.get(&self.checker.files.path(file)) {
            Some(Usage::Resource) => Treatment::Whole,
            Some(Usage::Patch) => Treatment::Patch(None),
            _ => return Vec::new(),
        };
        self.checker
            .text(file, &self.checker.files.sources.get(file), treatment, Depth::Full)
            .findings()
            .cloned()
            .collect()
    }

    fn out_of_chart(&self, chart: &Chart, variant: usize, mut found: Vec<Found>) -> Vec<Found> {
        let mut tracer = Tracer::new(chart, &chart.variants[variant], self.checker.files);
        found.retain_mut(|Found { finding, .. }| {
            let traced = tracer.trace(finding.place);
            (finding.place, finding.fix) = (traced.place, None);
            finding.related.extend(traced.related);
            let is_about_the_api = matches!(finding.rule, Rule::RemovedApi | Rule::DeprecatedApi | Rule::UnknownApi);
            let is_about_the_key = finding.rule == Rule::UnknownField;
            !(variant == 0 && traced.lacks_a_value && !is_about_the_key || is_about_the_api && traced.asks_the_cluster)
        });
        found
    }
}

/// The name of the field that a finding is about, which stays the same wherever a patch moves its list item.
fn last_step(finding: &Finding) -> &str {
    let field = finding.field.as_deref().unwrap_or_default();
    field.rsplit('.').next().and_then(|step| step.split('[').next()).unwrap_or_default()
}

/// A fault in a base is found through each overlay.
fn once_for_all_overlays(found: Vec<Found>) -> Vec<Finding> {
    let mut first_group = FxHashMap::default();
    let is_first = |found: &Found| {
        let finding = &found.finding;
        let key = || (finding.place, finding.id(), last_step(finding).to_owned());
        !found.is_from_overlay || *first_group.entry(key()).or_insert(found.group) == found.group
    };
    found.into_iter().filter(is_first).map(|found| found.finding).collect()
}
