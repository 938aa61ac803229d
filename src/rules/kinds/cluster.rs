//! Small kinds that set up a cluster: PriorityClass, RuntimeClass, Lease and APIService.

use super::{pod, values};
use crate::{
    diagnostic::{Quoted, Rule},
    model::meta::Meta,
    rules::{Check, checks, on},
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("scheduling.PriorityClass", priority_class),
    on("node.RuntimeClass", runtime_class),
    on("coordination.LeaseSpec", lease),
    on("apiregistration.APIService", api_service),
];

const HIGHEST_USER_PRIORITY: i64 = 1_000_000_000;
const SYSTEM_PRIORITIES: [(&str, i64); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

fn priority_class(class: Field<'_>, cx: &mut Context<'_>) {
    checks::one_of(class.get("preemptionPolicy"), pod::PREEMPTION_POLICIES, cx);
    let (name, value) = (Meta::of(class).name(), class.get("value"));
    let Some(text) = name.str_or("") else { return };
    if let Some((_, fixed)) = SYSTEM_PRIORITIES.into_iter().find(|(system, _)| *system == text) {
        if value.int_or(0).is_some_and(|own| own != fixed) || class.get("globalDefault").is_set() {
            cx.report(
                Rule::InvalidValue,
                name,
                format!("`{text}` is built in, with the value {fixed} and no `globalDefault`"),
            );
        }
    } else if text.starts_with("system-") {
        values::flawed(Rule::InvalidName, name, "starts with `system-`, which is kept for the built-in classes", cx);
    } else if let Some(own) = value.int().filter(|&own| own > HIGHEST_USER_PRIORITY) {
        cx.report(Rule::OutOfRange, value, format!("`value` is {own}, but must be at most {HIGHEST_USER_PRIORITY}"));
    }
}

fn runtime_class(class: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(class.get("handler"), Form::DnsLabel, cx);
    pod::overhead(class.get("overhead").get("podFixed"), cx);
    checks::labels(class.get("scheduling").get("nodeSelector"), cx);
    let tolerations = class.get("scheduling").get("tolerations").items().filter_map(|toleration| {
        let part = |name| toleration.get(name).str_or("");
        Some(([part("key")?, part("operator")?, part("value")?, part("effect")?], toleration))
    });
    checks::unique(tolerations, |_| "this toleration".into(), cx);
}

fn lease(spec: Field<'_>, cx: &mut Context<'_>) {
    checks::at_least(spec.get("leaseDurationSeconds"), 1, cx);
    checks::at_least(spec.get("leaseTransitions"), 0, cx);
}

fn api_service(object: Field<'_>, cx: &mut Context<'_>) {
    let (spec, name) = (object.get("spec"), Meta::of(object).name());
    if !values::present(spec, cx) {
        return;
    }
    let (group, version) = (spec.get("group"), spec.get("version"));
    checks::name_or_empty(group, Form::Subdomain, cx);
    if checks::required_name(version, Form::LetterLabel, cx)
        && let (Some(own), Some(version), Some(group)) = (name.str_or(""), version.str(), group.str_or(""))
        && own.split_once('.') != Some((version, group))
    {
        cx.report(Rule::InvalidName, name, "an APIService is named after its version and group")
            .help(format!("write {}", Quoted(&format!("{version}.{group}"))));
    }
    for (priority, highest) in [("groupPriorityMinimum", 20_000), ("versionPriority", 1000)] {
        values::present(spec.get(priority), cx);
        checks::in_range(spec.get(priority), 1..=highest, cx);
    }

    let (service, bundle, skips) = (spec.get("service"), spec.get("caBundle"), spec.get("insecureSkipTLSVerify"));
    if service.is_absent() {
        for field in [bundle, skips].into_iter().filter(|field| field.is_set()) {
            checks::forbidden(field, "without a `service`", cx);
        }
        return;
    }
    values::all_required(service, &["name", "namespace"], cx);
    checks::port_number(service.get("port"), cx);
    if bundle.is_set() && skips.is_set() {
        checks::conflict(skips, bundle, cx);
    }
}
