//! Turns the flaws of a trial into warnings that name the values to set.

use std::sync::Arc;

use super::{Tour, judge::OUTPUT, stand_in::Setting, trial::Trial};
use crate::{
    diagnostic::{
        Finding, Severity,
        branch::{CONDITION, IN_A_BRANCH, INSTRUCTION},
    },
    project::helm::{session::Session, source_map::Tracer},
    source::Source,
};

impl Tour<'_> {
    /// `demanded` are the values that the chart wants before it renders at all.
    pub(super) fn report(&mut self, session: &Session, trial: &Trial, settings: &[Setting], demanded: &[Setting]) {
        let names: Vec<String> = settings.iter().map(|it| it.name()).collect();
        let flags: Vec<String> = settings.iter().chain(demanded).map(Setting::to_string).collect();
        let (chart, origins) = (session.root.package.description.place, &session.machine.origins);
        for (flaw, place, document) in
            trial.flaws.iter().filter(|it| !self.files.is_derived(it.1.file) && it.1 != chart)
        {
            if !self.known.insert((*place, flaw.rule)) {
                continue;
            }
            let mut finding = flaw.clone();
            if let Some(output) = document {
                let remark = format!("rendered in branch {}", self.known.len());
                let file =
                    self.files.add_derived(self.release.folder, &remark, Arc::new(Source::new(output.text.clone())));
                let places = [&mut finding.place].into_iter().chain(finding.related.iter_mut().map(|it| &mut it.place));
                places.filter(|place| place.file == OUTPUT).for_each(|place| place.file = file);
                finding = Tracer { output, origins, chart, files: self.files }.move_all(finding, file);
            }
            let (advice, flags) = (finding.help.map(|help| help + "; ").unwrap_or_default(), flags.join(" "));
            self.findings.push(Finding {
                severity: Severity::Warning,
                instance: Some(IN_A_BRANCH.into()),
                message: format!(
                    "{}{CONDITION}{} {} set",
                    finding.message,
                    names.join(" and "),
                    if names.len() == 1 { "is" } else { "are" }
                ),
                help: Some(format!("{advice}{INSTRUCTION}{flags}")),
                ..finding
            });
        }
    }
}
