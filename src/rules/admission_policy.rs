//! Admission policies and their bindings as objects. Being checked does not make them apply.

use super::{Check, checks, kinds::webhook, on};
use crate::{
    admission::{Policy, check_conditions},
    cel,
    diagnostic::{Quoted, Rule},
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("admissionregistration.ValidatingAdmissionPolicy", policy),
    on("admissionregistration.ValidatingAdmissionPolicyBinding", binding),
    on("admissionregistration.ValidatingWebhook", |webhook, cx| check_conditions(webhook.get("matchConditions"), cx)),
    on("admissionregistration.MutatingWebhook", |webhook, cx| check_conditions(webhook.get("matchConditions"), cx)),
];

fn policy(object: Field<'_>, cx: &mut Context<'_>) {
    let spec = object.get("spec");
    if !checks::required(spec, cx) {
        return;
    }
    let (constraints, annotations) = (spec.get("matchConstraints"), spec.get("auditAnnotations"));
    if checks::required(constraints, cx) {
        checks::required(constraints.get("resourceRules"), cx);
    }
    match_resources(constraints, cx);
    param_kind(spec.get("paramKind"), cx);
    checks::one_of(spec.get("failurePolicy"), &["Fail", "Ignore"], cx);
    webhook::match_conditions(spec.get("matchConditions"), cx);
    spec.get("variables").items().for_each(|item| variable(item, cx));
    if annotations.is_unset() {
        checks::required(spec.get("validations"), cx);
    }
    spec.get("validations").items().for_each(|item| validation(item, cx));
    checks::max_items(annotations, 20, cx);
    checks::unique_text(annotations.items().map(|annotation| annotation.get("key")), "the key", cx);
    for annotation in annotations.items() {
        checks::required_name(annotation.get("key"), Form::LabelValue, cx);
        checks::required(annotation.get("valueExpression"), cx);
    }
    Policy::read(object, cx);
}

fn match_resources(field: Field<'_>, cx: &mut Context<'_>) {
    checks::one_of(field.get("matchPolicy"), &["Exact", "Equivalent"], cx);
    for rule in field.get("resourceRules").items().chain(field.get("excludeResourceRules").items()) {
        webhook::rule(rule, cx);
        checks::unique_text(rule.get("resourceNames").items(), "the name", cx);
        for name in rule.get("resourceNames").items() {
            checks::name(name, Form::PathSegment, cx);
        }
    }
}

fn param_kind(field: Field<'_>, cx: &mut Context<'_>) {
    if !field.is_present() {
        return;
    }
    let is_api_version = |text: &str| {
        let (group, version) = text.split_once('/').unwrap_or(("", text));
        (group.is_empty() || Form::Subdomain.accepts(group)) && Form::LetterLabel.accepts(version)
    };
    let (api_version, kind) = (field.get("apiVersion"), field.get("kind"));
    if let Some(text) = checks::required_text(api_version, cx).filter(|text| !is_api_version(text)) {
        cx.report(Rule::InvalidValue, api_version, format!("{} is not an API version", Quoted(text)))
            .help("write it like `example.com/v1`, or `v1`");
    }
    if let Some(text) = checks::required_text(kind, cx).filter(|text| !Form::LetterLabel.accepts(&text.to_lowercase()))
    {
        cx.report(Rule::InvalidValue, kind, format!("{} is not a kind", Quoted(text)))
            .help("write it like `ConfigMap`");
    }
}

fn variable(variable: Field<'_>, cx: &mut Context<'_>) {
    let name = variable.get("name");
    if let Some(text) = checks::required_text(name, cx).filter(|text| !cel::is_identifier(text)) {
        cx.report(Rule::InvalidName, name, format!("{} cannot be the name of a variable", Quoted(text)))
            .help("use letters, digits and `_`, and no reserved word");
    }
    checks::required(variable.get("expression"), cx);
}

fn validation(validation: Field<'_>, cx: &mut Context<'_>) {
    checks::required(validation.get("expression"), cx);
    checks::one_of(validation.get("reason"), &["Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized"], cx);
    super::crd::one_line_message(validation.get("message"), cx);
}

fn binding(object: Field<'_>, cx: &mut Context<'_>) {
    let spec = object.get("spec");
    if !checks::required(spec, cx) {
        return;
    }
    let actions = spec.get("validationActions");
    checks::required_name(spec.get("policyName"), Form::Subdomain, cx);
    checks::required(actions, cx);
    checks::unique_text(actions.items(), "the action", cx);
    for action in actions.items() {
        checks::one_of(action, &["Deny", "Warn", "Audit"], cx);
    }
    let action = |name| actions.items().find(|action| action.str() == Some(name));
    if let Some((deny, warn)) = action("Deny").zip(action("Warn")) {
        cx.report(Rule::ConflictingFields, warn, "`Warn` cannot be used together with `Deny`").label(deny, "denies");
    }
    match_resources(spec.get("matchResources"), cx);
    if spec.get("paramRef").is_present() {
        param_ref(spec.get("paramRef"), cx);
    }
}

fn param_ref(field: Field<'_>, cx: &mut Context<'_>) {
    let (name, selector, action) = (field.get("name"), field.get("selector"), field.get("parameterNotFoundAction"));
    if name.is_set() && selector.is_present() {
        checks::conflict(selector, name, cx);
    } else if name.is_unset() && selector.is_absent() {
        cx.report(Rule::RequiredField, field, "`paramRef` needs `name` or `selector`");
    }
    checks::name(name, Form::PathSegment, cx);
    if checks::required(action, cx) {
        checks::one_of(action, &["Allow", "Deny"], cx);
    }
}
