//! The way from a place in a deployed object back to the value or the variable that the user wrote.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{
    diagnostic::{Finding, Related, Rule},
    project::{Files, helm::SET_HERE, kustomize::RenderedChart},
    source::{FileId, Place, Span},
};

#[derive(Default)]
pub struct Trail {
    pub charts: Vec<RenderedChart>,
    pub values: Vec<ValuesMap>,
    /// By the place of the string that was filled in.
    pub fills: FxHashMap<Place, Fill>,
    /// Flux has filled in variables, those of the config among them.
    pub has_substituted: bool,
    /// Else, the first use of each variable.
    pub unfilled: BTreeMap<SmolStr, Place>,
    /// The files and folders that these steps, and those before them, have read.
    pub inputs: Vec<PathBuf>,
    /// That of the object which declares this deployment.
    pub earlier: Option<Arc<Trail>>,
}

/// The values of a release are written out for its chart. This has the place of each key and value in that text.
pub struct ValuesMap {
    pub file: FileId,
    /// In order.
    pub places: Vec<(Span, Place)>,
}

#[derive(Clone, Copy)]
pub struct Fill {
    /// Of the value of a variable or a parameter.
    pub setting: Place,
    pub role: Part,
}

/// What a variable has made of the string that reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Any fault in it is likely the variable's.
    Decisive,
    /// The same, and it is no string any more.
    Retyping,
    Minor,
}

impl ValuesMap {
    pub fn place(&self, place: Place) -> Place {
        let at = self.places.partition_point(|(span, _)| span.start <= place.span.start);
        self.places.get(at.saturating_sub(1)).filter(|_| place.file == self.file).map_or(place, |found| found.1)
    }
}

impl Trail {
    pub fn after(earlier: &Arc<Trail>) -> Trail {
        Trail { inputs: earlier.inputs.clone(), earlier: Some(earlier.clone()), ..Trail::default() }
    }

    fn steps(&self) -> impl Iterator<Item = &Trail> {
        std::iter::successors(Some(self), |step| step.earlier.as_deref())
    }

    pub fn place(&self, place: Place, files: &Files) -> Place {
        self.steps().fold(place, |place, step| {
            let chart = step.charts.iter().find(|chart| chart.file == place.file);
            let place = chart.map_or(place, |chart| chart.map.tracer(files).place(place.span));
            step.values.iter().fold(place, |place, values| values.place(place))
        })
    }

    /// For a finding about one of the objects that were deployed.
    pub fn move_finding(&self, finding: &mut Finding, files: &Files) {
        self.move_by_steps(finding, 1, files);
    }

    /// For a finding about what such an object asks to be deployed in turn.
    pub fn move_declared(&self, finding: &mut Finding, files: &Files) {
        self.move_by_steps(finding, 0, files);
    }

    /// A chart's own values are to blame only after the first `own_steps`. Within those, the chart's own check has the
    /// same finding on the template.
    fn move_by_steps(&self, finding: &mut Finding, own_steps: usize, files: &Files) {
        for (count, step) in self.steps().enumerate() {
            let file = finding.place.file;
            if let Some(chart) = step.charts.iter().find(|chart| chart.file == file) {
                *finding = chart.map.tracer(files).move_all(finding.clone(), file);
                let is_own_value = |it: &Related| it.message == SET_HERE && !files.is_derived(it.place.file);
                finding
                    .related
                    .iter()
                    .position(is_own_value)
                    .filter(|_| count >= own_steps)
                    .into_iter()
                    .for_each(|at| blame(finding, at));
            }
            step.values.iter().for_each(|values| blame_value(finding, values));
            step.fills.get(&finding.place).into_iter().for_each(|fill| blame_setting(finding, *fill));
        }
    }
}

/// Moves a finding from a template to one of its related places.
fn blame(finding: &mut Finding, related: usize) {
    let used = Related { place: finding.place, message: "the chart uses it here".into() };
    finding.place = std::mem::replace(&mut finding.related[related], used).place;
}

fn blame_value(finding: &mut Finding, values: &ValuesMap) {
    let given = finding.related.iter().position(|it| it.place.file == values.file);
    given.filter(|_| finding.place.file != values.file).into_iter().for_each(|at| blame(finding, at));
    finding.place = values.place(finding.place);
    finding.related.iter_mut().for_each(|related| related.place = values.place(related.place));
}

fn blame_setting(finding: &mut Finding, Fill { setting, role }: Fill) {
    let wants_a_string = finding.rule == Rule::WrongType && finding.help.as_ref().is_some_and(|it| it.contains("quot"));
    if role == Part::Retyping && wants_a_string {
        let help =
            "Flux drops these quotes before it fills the variable in: put quotes into its value, as in `'\"80\"'`";
        finding.help = Some(help.into());
    }
    finding.fix = None;
    if role == Part::Minor || role == Part::Retyping && wants_a_string {
        finding.related.push(Related { place: setting, message: "this is filled in".into() });
    } else {
        let used = std::mem::replace(&mut finding.place, setting);
        finding.related.push(Related { place: used, message: "it is filled in here".into() });
    }
}
