//! The one way in which a rule reports a finding.

use rustc_hash::FxHashSet;

use super::{Field, retired::moves};
use crate::{
    diagnostic::{Edit, Finding, Fix, Related, Rule, Safety, Severity},
    source::Place,
    version::Version,
    yaml,
};

pub struct Context<'f> {
    pub version: Version,
    findings: &'f mut Vec<Finding>,
    /// Values that already have an error. A second would be the same mistake again.
    faulty: FxHashSet<(Place, String)>,
}

/// What a finding is about.
pub enum Subject<'a> {
    Field(Field<'a>),
    /// A field whose tree is gone, as the rules across objects know it.
    Recorded {
        object: String,
        place: Place,
        path: String,
    },
}

impl<'a> From<Field<'a>> for Subject<'a> {
    fn from(field: Field<'a>) -> Subject<'a> {
        Subject::Field(field)
    }
}

impl From<Field<'_>> for Place {
    fn from(field: Field<'_>) -> Place {
        field.place()
    }
}

impl<'f> Context<'f> {
    pub fn new(version: Version, findings: &'f mut Vec<Finding>) -> Context<'f> {
        Context { version, findings, faulty: FxHashSet::default() }
    }

    /// A field is not reported if it is opaque, or is a value that already has an error.
    #[cold]
    pub fn report<'a>(
        &mut self,
        rule: Rule,
        subject: impl Into<Subject<'a>>,
        message: impl Into<String>,
    ) -> Report<'_, 'a> {
        match subject.into() {
            Subject::Field(field) if field.is_opaque() => Report { finding: None, field: Some(field) },
            Subject::Field(field) => self.add(Finding::new(rule, field.place(), message), field),
            Subject::Recorded { object, place, path } => {
                self.findings.push(Finding {
                    object: Some(object),
                    field: Some(path),
                    ..Finding::new(rule, place, message)
                });
                Report { finding: self.findings.last_mut(), field: None }
            }
        }
    }

    /// Reports the key of an entry, whatever its value.
    #[cold]
    pub fn report_key<'a>(&mut self, rule: Rule, field: Field<'a>, message: impl Into<String>) -> Report<'_, 'a> {
        self.add(Finding::new(rule, field.key_place(), message), field)
    }

    /// Adds a finding that is not about one field.
    pub fn push(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Adds what another context has collected.
    pub fn extend(&mut self, mut findings: Vec<Finding>) {
        if self.findings.is_empty() { *self.findings = findings } else { self.findings.append(&mut findings) }
    }

    /// The findings so far, which may include those of earlier objects.
    pub fn findings(&self) -> &[Finding] {
        self.findings
    }

    pub fn findings_mut(&mut self) -> &mut [Finding] {
        self.findings
    }

    fn add<'a>(&mut self, finding: Finding, field: Field<'a>) -> Report<'_, 'a> {
        let key = (finding.place, field.path());
        let is_one_value = !field.node().is_some_and(yaml::Node::is_collection);
        if is_one_value && self.faulty.contains(&key) {
            return Report { finding: None, field: Some(field) };
        }
        let path = Some(key.1.clone()).filter(|path| !path.is_empty());
        if is_one_value && finding.severity == Severity::Error {
            self.faulty.insert(key);
        }
        self.findings.push(Finding { object: Some(field.object().label()), field: path, ..finding });
        Report { finding: self.findings.last_mut(), field: Some(field) }
    }
}

/// Adds to a finding that has just been reported.
pub struct Report<'r, 'a> {
    finding: Option<&'r mut Finding>,
    /// Only a field, which still has its tree, can be fixed.
    field: Option<Field<'a>>,
}

impl Report<'_, '_> {
    /// Changes the finding, unless it was dropped.
    pub fn with(mut self, change: impl FnOnce(&mut Finding)) -> Self {
        self.finding.as_deref_mut().map(change);
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.with(|finding| finding.help = Some(help.into()))
    }

    /// Points to the other side of the mistake.
    pub fn label(self, other: impl Into<Place>, message: impl Into<String>) -> Self {
        self.with(|finding| finding.related.push(Related { place: other.into(), message: message.into() }))
    }

    pub fn severity(self, severity: Severity) -> Self {
        self.with(|finding| finding.severity = severity)
    }

    /// Offers a fix, if the edits for it could be made.
    pub fn fix(self, safety: Safety, title: impl Into<String>, edits: Option<Vec<Edit>>) -> Self {
        self.with(|finding| finding.fix = edits.map(|edits| Fix { title: title.into(), safety, edits }))
    }

    /// Offers to make the reported value this string.
    pub fn fix_value(self, safety: Safety, value: &str) -> Self {
        let Some(field) = self.field else { return self };
        // The object's own API version decides what its other fields mean, so it is never changed alone.
        if field.name() == "apiVersion" && field.path() == "apiVersion" {
            return self.fix_api_version(safety, value);
        }
        let edit = field.written().and_then(|node| yaml::edit::set_string(node, value));
        self.fix(safety, format!("Write `{value}`"), edit.map(|edit| vec![edit]))
    }

    fn fix_api_version(self, safety: Safety, api_version: &str) -> Self {
        let Some(field) = self.field else { return self };
        let object = field.object();
        if let Some(change) = moves::change_of_meaning(object) {
            return self.help(format!("move to `{api_version}` by hand: there {change}"));
        }
        let edits = moves::edits(object, api_version);
        let more = if edits.as_ref().is_some_and(|it| it.len() > 1) { " and the old API's defaults" } else { "" };
        self.fix(safety, format!("Write `{api_version}`{more}"), edits)
    }

    /// Offers to add the reported field, which is absent, with `json` as its value.
    pub fn fix_by_adding(self, safety: Safety, json: &str) -> Self {
        let Some(field) = self.field else { return self };
        let name = field.name();
        let edit = match field.written() {
            Some(null) => yaml::edit::set_json(null, json),
            None => field
                .parent()
                .node()
                .filter(|_| field.parent().entry(name).path() == field.path())
                .and_then(|map| yaml::edit::add_entry(map, name, json)),
        };
        self.fix(safety, format!("Add `{name}: {}`", json.trim_matches('"')), edit.map(|edit| vec![edit]))
    }
}
