//! Pods and pod templates.

pub mod affinity;
mod annotations;
mod budget;
pub mod container;
mod dns;
pub mod env;
mod mounts;
pub mod placement;
pub mod probe;
pub mod security;
pub mod windows;

use super::{
    resources::{self, Vocabulary},
    values::{self, INT32_MAX},
};
use crate::{
    diagnostic::Rule,
    model::workload::{PodSpec, PodTemplate},
    rules::{Check, checks, meta, on},
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("core.Pod", pod),
    on("core.PodTemplate", |object, cx| _ = has_pod_spec(object.get("template"), cx)),
    on("core.PodTemplateSpec", template),
    on("core.PodSpec", spec),
    on("core.PodResourceClaim", resource_claim),
];

pub const PREEMPTION_POLICIES: &[&str] = &["PreemptLowerPriority", "Never"];

/// Reports a template that is missing or has no `spec`, to which the checks on those types never come.
pub fn has_pod_spec(template: Field<'_>, cx: &mut Context<'_>) -> bool {
    values::present(template, cx) && values::present(template.get("spec"), cx)
}

/// Whether the field is in a Pod itself. The server fills in more defaults there than in a template.
fn is_in_pod(field: Field<'_>) -> bool {
    field.object().kind == "Pod"
}

fn pod(object: Field<'_>, cx: &mut Context<'_>) {
    let spec = object.get("spec");
    values::present(spec, cx);
    annotations::check(PodTemplate(object), cx);
    if spec.get("nodeName").is_set() && spec.get("schedulingGates").is_set() {
        checks::conflict(spec.get("nodeName"), spec.get("schedulingGates"), cx);
    }
    for image in PodSpec(spec).all_containers().map(|container| container.get("image")) {
        if image.str().is_some_and(|text| text.trim() != text) {
            values::flawed(Rule::InvalidValue, image, "starts or ends with white space", cx);
        }
    }
}

fn template(template: Field<'_>, cx: &mut Context<'_>) {
    let template = PodTemplate(template);
    checks::labels(template.meta().labels(), cx);
    meta::annotations(template.meta().0.get("annotations"), cx);
    annotations::check(template, cx);
}

fn spec(spec: Field<'_>, cx: &mut Context<'_>) {
    let pod = PodSpec(spec);
    checks::required(pod.containers(), cx);
    checks::unique_text(pod.all_containers().map(|container| container.get("name")), "the container name", cx);
    if spec.get("ephemeralContainers").is_set() {
        checks::forbidden(
            spec.get("ephemeralContainers"),
            "in a manifest: `kubectl debug` adds them to a running pod",
            cx,
        );
    }
    checks::one_of_or_empty(spec.get("restartPolicy"), &["Always", "OnFailure", "Never"], cx);
    checks::in_range(spec.get("activeDeadlineSeconds"), 1..=INT32_MAX, cx);

    let account = spec.get("serviceAccountName");
    checks::name_or_empty(if account.is_unset() { spec.get("serviceAccount") } else { account }, Form::Subdomain, cx);
    checks::name_or_empty(spec.get("nodeName"), Form::Subdomain, cx);
    checks::name_or_empty(spec.get("priorityClassName"), Form::Subdomain, cx);
    checks::name(spec.get("runtimeClassName"), Form::Subdomain, cx);
    checks::one_of(spec.get("preemptionPolicy"), PREEMPTION_POLICIES, cx);
    checks::labels(spec.get("nodeSelector"), cx);
    for gate in spec.get("readinessGates").items() {
        checks::required_name(gate.get("conditionType"), Form::Qualified, cx);
    }
    let gates = spec.get("schedulingGates").items().map(|gate| gate.get("name"));
    for name in gates.clone() {
        checks::required_name(name, Form::Qualified, cx);
    }
    checks::unique_text(gates, "the gate", cx);
    checks::unique_text(spec.get("resourceClaims").items().map(|claim| claim.get("name")), "the claim name", cx);
    if spec.get("overhead").is_present() {
        overhead(spec.get("overhead"), cx);
    }

    budget::check(pod, cx);
    container::in_pod(pod, cx);
    dns::check(spec, cx);
    mounts::check(pod, cx);
    placement::spread(spec, cx);
    security::in_pod(pod, cx);
    windows::in_pod(pod, cx);
}

pub fn overhead(amounts: Field<'_>, cx: &mut Context<'_>) {
    resources::names(amounts, Vocabulary::Container, cx);
    resources::amounts(amounts, cx);
    resources::page_counts(amounts, cx);
    resources::huge_pages_have_company(&[amounts], cx);
}

fn resource_claim(claim: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(claim.get("name"), Form::DnsLabel, cx);
    // Up to 1.30 the two names were one level down.
    let source = if claim.get("source").is_absent() { claim } else { claim.get("source") };
    if let Some(name) = checks::exactly_one(source, &["resourceClaimName", "resourceClaimTemplateName"], cx) {
        checks::name(name, Form::Subdomain, cx);
    }
}
