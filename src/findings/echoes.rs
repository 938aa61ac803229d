//! One mistake can break several rules on one line. Only the finding that names it stays.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::{Place, Span},
};

pub fn drop_echoes(findings: &mut Vec<Finding>) {
    join_emptied_variables(findings);
    join_invalid_names(findings);
}

/// A variable that nothing defines is emptied. Where the server refuses the result, that is one error, and of the variable.
fn join_emptied_variables(findings: &mut Vec<Finding>) {
    let uses: BTreeSet<Place> =
        findings.iter().filter(|it| it.rule == Rule::UndefinedVariable).map(|it| it.place).collect();
    let mut fatal = FxHashSet::default();
    findings.retain(|it| {
        let first = uses.range(Place { span: Span { end: 0, ..it.place.span }, ..it.place }..).next();
        let Some(cause) = first.filter(|used| used.file == it.place.file && it.place.span.contains(used.span)) else {
            return true;
        };
        let is_refusal = it.severity == Severity::Error && it.policy.is_none() && it.field.is_some();
        fatal.extend(is_refusal.then_some(*cause));
        !is_refusal && it.rule != Rule::DuplicateObject
    });
    for finding in findings.iter_mut().filter(|it| it.rule == Rule::UndefinedVariable && fatal.contains(&it.place)) {
        finding.severity = Severity::Error;
    }
}

/// The `namespace` of an overlay goes into each object, names its Namespace, and is what an AppProject judges.
fn join_invalid_names(findings: &mut Vec<Finding>) {
    let is_namespace = |it: &Finding| it.rule == Rule::InvalidName && it.field_name() == "namespace";
    let value = |it: &Finding| it.message.split('`').nth(1).unwrap_or_default().to_owned();
    let invalid: FxHashMap<Place, String> =
        findings.iter().filter(|it| is_namespace(it)).map(|it| (it.place, value(it))).collect();
    findings.retain(|it| match it.rule {
        Rule::InvalidName => is_namespace(it) || invalid.get(&it.place).is_none_or(|known| *known != value(it)),
        Rule::ForbiddenByProject => !invalid.contains_key(&it.place),
        _ => true,
    });
}
