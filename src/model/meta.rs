//! Metadata and label selectors.

use crate::{schema::Field, syntax::selector::Operator};

/// The `metadata` of an object or of a template.
#[derive(Clone, Copy)]
pub struct Meta<'a>(pub Field<'a>);

impl<'a> Meta<'a> {
    pub fn of(owner: Field<'a>) -> Meta<'a> {
        Meta(owner.get("metadata"))
    }

    pub fn name(self) -> Field<'a> {
        self.0.get("name")
    }

    pub fn namespace(self) -> Field<'a> {
        self.0.get("namespace")
    }

    pub fn labels(self) -> Field<'a> {
        self.0.get("labels")
    }

    pub fn annotation(self, key: &'a str) -> Field<'a> {
        self.0.get("annotations").entry(key)
    }
}

/// A selector with `matchLabels` and `matchExpressions`.
#[derive(Clone, Copy)]
pub struct LabelSelector<'a>(pub Field<'a>);

impl LabelSelector<'_> {
    /// Has no term, and so selects everything.
    pub fn is_empty(self) -> Option<bool> {
        Some(self.0.get("matchLabels").len()? + self.0.get("matchExpressions").len()? == 0)
    }

    /// Whether it selects a map of labels. `None` if that rests on something opaque, or on an invalid term.
    pub fn matches(self, labels: Field<'_>) -> Option<bool> {
        let label_fails = self.0.get("matchLabels").any(|wanted| {
            let found = labels.entry(wanted.key()?);
            Some(found.is_absent() || found.str()? != wanted.str()?)
        });
        let term_fails = self.0.get("matchExpressions").any(|term| {
            let operator = Operator::parse(term.get("operator").str()?)?;
            let found = labels.entry(term.get("key").str()?);
            let has_label = (!found.is_opaque()).then(|| found.is_present())?;
            let is_listed = has_label
                && operator.takes_values()
                && term.get("values").any(|value| Some(value.str()? == found.str()?))?;
            Some(!operator.holds(has_label, is_listed))
        });
        if label_fails == Some(true) || term_fails == Some(true) {
            Some(false)
        } else {
            label_fails.and(term_fails).map(|_| true)
        }
    }
}
