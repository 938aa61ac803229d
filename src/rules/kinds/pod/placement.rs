//! Tolerations, and the spread of pods over a topology.

use super::affinity;
use crate::{
    diagnostic::Quoted,
    rules::{
        Check, checks,
        kinds::{gates, values},
        on,
    },
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[on("core.Toleration", toleration), on("core.TopologySpreadConstraint", constraint)];

fn toleration(toleration: Field<'_>, cx: &mut Context<'_>) {
    let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|name| toleration.get(name));
    checks::name_or_empty(key, Form::Qualified, cx);
    checks::one_of_or_empty(operator, &["Equal", "Exists"], cx);
    match operator.str_or("Equal") {
        Some("Equal") if key.is_unset() => _ = values::needed(key, "unless `operator` is `Exists`", cx),
        Some("Equal") => _ = checks::name(value, Form::LabelValue, cx),
        Some("Lt" | "Gt") => gates::would_allow(operator, behaviour::TOLERATION_COMPARISONS, cx),
        Some("Exists") if value.is_set() => checks::forbidden(value, "when `operator` is `Exists`", cx),
        _ => {}
    }
    let taint = checks::one_of_or_empty(effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"], cx);
    if effect.is_unset() || taint.is_some_and(|taint| taint != "NoExecute") {
        checks::forbidden(toleration.get("tolerationSeconds"), "unless `effect` is `NoExecute`", cx);
    }
}

fn constraint(constraint: Field<'_>, cx: &mut Context<'_>) {
    values::present(constraint.get("maxSkew"), cx);
    checks::at_least(constraint.get("maxSkew"), 1, cx);
    checks::required(constraint.get("topologyKey"), cx);
    checks::at_least(constraint.get("minDomains"), 1, cx);
    let action = values::required_one_of(constraint.get("whenUnsatisfiable"), &["DoNotSchedule", "ScheduleAnyway"], cx);
    if action == Some("ScheduleAnyway") {
        checks::forbidden(constraint.get("minDomains"), "unless `whenUnsatisfiable` is `DoNotSchedule`", cx);
    }
    for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
        checks::one_of(constraint.get(policy), &["Honor", "Ignore"], cx);
    }

    let (keys, selector) = (constraint.get("matchLabelKeys"), constraint.get("labelSelector"));
    affinity::label_keys(keys, selector, cx);
    if behaviour::SPREAD_KEYS_MERGED.holds_in(cx.version) {
        return gates::under(behaviour::SPREAD_KEYS_MERGED, cx, |cx| affinity::merged_label_keys(keys, selector, cx));
    }
    for key in keys.items() {
        if let Some(other) = key.text().and_then(|text| affinity::mentions(selector, text).next()) {
            affinity::already_selected(key, other, cx);
        }
    }
}

pub fn spread(spec: Field<'_>, cx: &mut Context<'_>) {
    let pairs = spec.get("topologySpreadConstraints").items().filter_map(|constraint| {
        let key = constraint.get("topologyKey");
        Some(((key.text()?, constraint.get("whenUnsatisfiable").text()?), key))
    });
    checks::unique(pairs, |(key, action)| format!("the topology key {} with {}", Quoted(key), Quoted(action)), cx);
}
