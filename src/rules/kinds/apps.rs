//! The workloads that keep pods running, and the budgets that guard them.

use super::{
    gates, pod,
    values::{self, Portion},
};
use crate::{
    diagnostic::{Quoted, Rule},
    model::{
        meta::{LabelSelector, Meta},
        workload::PodTemplate,
    },
    rules::{Check, checks, on},
    schema::{Context, Field, behaviour},
    syntax::{name::Form, selector::Operator},
};

pub const CHECKS: &[Check] = &[
    on("apps.Deployment", deployment),
    on("apps.StatefulSet", stateful_set),
    on("apps.DaemonSet", daemon_set),
    on("apps.ReplicaSet", |object, cx| _ = selected_workload(object, cx)),
    on("core.ReplicationController", replication_controller),
    on("policy.PodDisruptionBudgetSpec", disruption_budget),
];

const DEFAULT_PROGRESS_DEADLINE: i64 = 600;

/// What all these workloads share. Returns the `spec`.
fn workload<'a>(object: Field<'a>, cx: &mut Context<'_>) -> Option<Field<'a>> {
    let spec = Some(object.get("spec")).filter(|&spec| values::present(spec, cx))?;
    checks::at_least(spec.get("minReadySeconds"), 0, cx);
    if object.object().kind != "DaemonSet" {
        checks::at_least(spec.get("replicas"), 0, cx);
    }
    if pod::has_pod_spec(spec.get("template"), cx) {
        let pod = spec.get("template").get("spec");
        let (policy, kind) = (pod.get("restartPolicy"), object.object().kind);
        if let Some(text @ ("Never" | "OnFailure")) = policy.str() {
            cx.report(
                Rule::RestartPolicy,
                policy,
                format!("the pods of a {kind} always restart, so `{text}` is not allowed"),
            )
            .help("remove `restartPolicy`, or use a Job for work that ends");
        }
        checks::forbidden(pod.get("activeDeadlineSeconds"), "in pods that are kept running", cx);
    }
    Some(spec)
}

fn selected_workload<'a>(object: Field<'a>, cx: &mut Context<'_>) -> Option<Field<'a>> {
    let spec = workload(object, cx)?;
    let selector = spec.get("selector");
    if selector.is_absent() || LabelSelector(selector).is_empty() == Some(true) {
        let message = format!("a {} needs a `selector` that names the labels of its pods", object.object().kind);
        cx.report(Rule::RequiredField, selector, message)
            .help("repeat the template's labels under `selector.matchLabels`");
    } else {
        selects_template(selector, spec.get("template"), cx);
    }
    Some(spec)
}

/// Checks that a label selector matches the pods that a template makes.
pub fn selects_template(selector: Field<'_>, template: Field<'_>, cx: &mut Context<'_>) {
    let labels = PodTemplate(template).meta().labels();
    if template.is_present()
        && LabelSelector(selector).matches(labels) == Some(false)
        && !lacks_label(selector.get("matchLabels"), labels, cx)
        && selector.get("matchExpressions").items().all(is_well_formed)
    {
        cx.report(
            Rule::SelectorMismatch,
            selector.get("matchExpressions"),
            "the pod template does not meet these terms",
        )
        .label(labels, "the template's labels");
    }
}

/// A term that is not has its own finding.
fn is_well_formed(term: Field<'_>) -> bool {
    let list = term.get("values");
    term.get("key").str().is_some_and(|key| Form::Qualified.accepts(key))
        && term.get("operator").str().and_then(Operator::parse).is_some_and(|it| it.takes_values() == list.is_set())
        && list.items().filter_map(Field::str).all(|value| Form::LabelValue.accepts(value))
}

/// Reports the first of the `wanted` labels that the template lacks. True if there is one.
fn lacks_label(wanted: Field<'_>, labels: Field<'_>, cx: &mut Context<'_>) -> bool {
    for (key, entry) in wanted.entries() {
        let own = labels.entry(key);
        let is_invalid = |value: Field<'_>| value.str().is_some_and(|text| !Form::LabelValue.accepts(text));
        if is_invalid(entry) || is_invalid(own) || !Form::Qualified.accepts(key) {
            // That has its own finding.
            return true;
        }
        let (message, note) = match (entry.str(), own.str()) {
            (Some(_), _) if own.is_absent() => (
                format!("the selector wants the label {}, which the pod template lacks", Quoted(key)),
                "the template's labels",
            ),
            (Some(asked), Some(has)) if asked != has => {
                let (key, asked, has) = (Quoted(key), Quoted(asked), Quoted(has));
                (
                    format!("the selector wants {key} to be {asked}, but the pod template has {has}"),
                    "the template's label",
                )
            }
            _ => continue,
        };
        cx.report(Rule::SelectorMismatch, entry, message).label(own, note).help("give both the same label");
        return true;
    }
    false
}

fn replication_controller(object: Field<'_>, cx: &mut Context<'_>) {
    let Some(spec) = workload(object, cx).filter(|spec| spec.get("template").is_present()) else { return };
    let (selector, labels) = (spec.get("selector"), PodTemplate(spec.get("template")).meta().labels());
    if selector.is_unset() && labels.is_unset() {
        values::needed(selector, "unless the template has labels", cx);
    }
    checks::labels(selector, cx);
    lacks_label(selector, labels, cx);
}

/// Checks the `type` of a strategy. Returns its `rollingUpdate` if that applies.
fn rolling_update<'a>(strategy: Field<'a>, other_type: &str, cx: &mut Context<'_>) -> Option<Field<'a>> {
    let (kind, rolling) = (strategy.get("type"), strategy.get("rollingUpdate"));
    // A DaemonSet ignores a `rollingUpdate` that does not apply.
    if checks::one_of_or_empty(kind, &["RollingUpdate", other_type], cx) == Some(other_type)
        && kind.object().kind != "DaemonSet"
    {
        checks::forbidden(rolling, "unless `type` is `RollingUpdate`", cx);
    }
    if kind.str() == Some("Recreate") && kind.object().kind == "StatefulSet" {
        gates::would_allow(kind, behaviour::STATEFUL_SET_RECREATE, cx);
    }
    (kind.str_or("RollingUpdate")? == "RollingUpdate").then_some(rolling)
}

fn stuck(unavailable: Field<'_>, surge: Field<'_>, cx: &mut Context<'_>) {
    cx.report(
        Rule::ConflictingFields,
        unavailable,
        "with `maxUnavailable` and `maxSurge` both 0, an update could never start",
    )
    .label(surge, "no extra pod may be added")
    .help("raise one of them");
}

/// An annotation that the server turns into a number.
fn numeric_annotation<'a>(object: Field<'a>, key: &'a str, cx: &mut Context<'_>) {
    let annotation = Meta::of(object).annotation(key);
    if annotation.str().is_some_and(|text| text.parse::<i64>().is_err()) {
        values::flawed(Rule::InvalidAnnotation, annotation, "is not a number", cx).help("remove the annotation");
    }
}

fn deployment(object: Field<'_>, cx: &mut Context<'_>) {
    let Some(spec) = selected_workload(object, cx) else { return };
    numeric_annotation(object, "deprecated.deployment.rollback.to", cx);
    values::none_negative(spec, &["revisionHistoryLimit", "progressDeadlineSeconds"], cx);
    let (ready, deadline) = (spec.get("minReadySeconds"), spec.get("progressDeadlineSeconds"));
    if let Some((wait, limit)) = ready.int_or(0).zip(deadline.int_or(DEFAULT_PROGRESS_DEADLINE))
        && limit <= wait
    {
        let message =
            format!("`progressDeadlineSeconds` is {limit}, but must be above `minReadySeconds`, which is {wait}");
        cx.report(Rule::OutOfRange, if deadline.is_absent() { ready } else { deadline }, message);
    }
    if let Some(rolling) = rolling_update(spec.get("strategy"), "Recreate", cx) {
        let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
        let portions = [values::portion_of_all(unavailable, cx), values::portion(surge, cx)];
        if portions.iter().all(|portion| portion.is_some_and(Portion::is_zero)) {
            stuck(unavailable, surge, cx);
        }
    }
}

fn daemon_set(object: Field<'_>, cx: &mut Context<'_>) {
    let Some(spec) = selected_workload(object, cx) else { return };
    numeric_annotation(object, "deprecated.daemonset.template.generation", cx);
    checks::at_least(spec.get("revisionHistoryLimit"), 0, cx);
    let Some(rolling) = rolling_update(spec.get("updateStrategy"), "OnDelete", cx) else { return };
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    let mut is_zero = |field: Field<'_>, by_default| {
        if field.is_absent() { Some(by_default) } else { values::portion_of_all(field, cx).map(Portion::is_zero) }
    };
    match (is_zero(unavailable, false), is_zero(surge, true)) {
        (Some(true), Some(true)) => stuck(unavailable, surge, cx),
        (Some(false), Some(false)) => {
            cx.report(Rule::ConflictingFields, surge, "a DaemonSet can only surge when `maxUnavailable` is 0")
                .help("add `maxUnavailable: 0`; it is 1 by default");
        }
        _ => {}
    }
}

fn stateful_set(object: Field<'_>, cx: &mut Context<'_>) {
    let Some(spec) = selected_workload(object, cx) else { return };
    checks::name_or_empty(spec.get("serviceName"), Form::DnsLabel, cx);
    checks::one_of_or_empty(spec.get("podManagementPolicy"), &["OrderedReady", "Parallel"], cx);
    checks::at_least(spec.get("ordinals").get("start"), 0, cx);
    for policy in spec.get("persistentVolumeClaimRetentionPolicy").items() {
        checks::one_of_or_empty(policy, &["Retain", "Delete"], cx);
    }
    if let Some(rolling) = rolling_update(spec.get("updateStrategy"), "OnDelete", cx) {
        checks::at_least(rolling.get("partition"), 0, cx);
        let unavailable = rolling.get("maxUnavailable");
        if values::portion_of_all(unavailable, cx).is_some_and(Portion::is_zero) {
            cx.report(Rule::OutOfRange, unavailable, "with `maxUnavailable` 0, an update could never start");
        }
    }
    for claim in spec.get("volumeClaimTemplates").items() {
        // It becomes the name of a volume.
        checks::required_name(Meta::of(claim).name(), Form::DnsLabel, cx);
    }
}

fn disruption_budget(spec: Field<'_>, cx: &mut Context<'_>) {
    if let Some(amount) = checks::at_most_one(spec, &["minAvailable", "maxUnavailable"], cx) {
        values::portion_of_all(amount, cx);
    }
    checks::one_of(spec.get("unhealthyPodEvictionPolicy"), &["IfHealthyBudget", "AlwaysAllow"], cx);
}
