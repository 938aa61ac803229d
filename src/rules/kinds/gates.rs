//! An error that a cluster with other feature gates would not give names the gate.

use crate::{
    diagnostic::{Finding, Severity},
    schema::{Context, Field, behaviour::Behaviour},
    version::Version,
};

const MENTION: &str = "the feature gate";

/// Adds to the error at `field` that a gate, which is off in the checked version, would allow the value.
#[cold]
pub fn would_allow(field: Field<'_>, behaviour: Behaviour, cx: &mut Context<'_>) {
    let Some(gate) = behaviour.gate.filter(|_| !behaviour.holds_in(cx.version)) else { return };
    let (place, path) = (field.place(), Some(field.path()));
    if let Some(finding) = cx.findings_mut().iter_mut().rfind(|it| it.place == place && it.field == path) {
        finding.message += &format!(" (it needs {})", switched_off(gate, behaviour.since));
    }
}

/// Runs checks that the server makes only with a gate on.
pub fn under(behaviour: Behaviour, cx: &mut Context<'_>, check: impl FnOnce(&mut Context<'_>)) {
    let (version, first) = (cx.version, cx.findings().len());
    if behaviour.holds_in(version) {
        check(cx);
        cx.findings_mut()[first..].iter_mut().for_each(|finding| name_if_optional(finding, behaviour, version));
    }
}

/// Names the gate that an error is given under, as long as a cluster may turn it off.
pub fn name_if_optional(finding: &mut Finding, behaviour: Behaviour, version: Version) {
    let is_unnamed = finding.severity == Severity::Error && !finding.message.contains(MENTION);
    if let Some(gate) = behaviour.optional_gate(version).filter(|_| is_unnamed) {
        finding.message += &format!(" (under {MENTION} `{gate}`)");
    }
}

/// Follows "it needs".
pub fn switched_off(gate: &str, on_from: Version) -> String {
    if on_from <= Version::NEWEST {
        format!("{MENTION} `{gate}`, which is on by default from Kubernetes {on_from}")
    } else {
        format!("{MENTION} `{gate}`, which no Kubernetes up to {} has on by default", Version::NEWEST)
    }
}
