//! The configurations of admission webhooks.

use super::values;
use crate::{
    diagnostic::{Quoted, Rule},
    rules::{Check, checks, on},
    schema::{Context, Field},
    syntax::{name::Form, uri::Uri},
};

pub const CHECKS: &[Check] = &[
    on("admissionregistration.ValidatingWebhookConfiguration", configuration),
    on("admissionregistration.MutatingWebhookConfiguration", configuration),
];

fn configuration(object: Field<'_>, cx: &mut Context<'_>) {
    let webhooks = object.get("webhooks").items();
    webhooks.clone().for_each(|item| webhook(item, cx));
    checks::unique_text(webhooks.map(|webhook| webhook.get("name")), "the webhook name", cx);
}

fn webhook(webhook: Field<'_>, cx: &mut Context<'_>) {
    let name = webhook.get("name");
    if checks::required_name(name, Form::Subdomain, cx) && name.str().is_some_and(|text| text.split('.').count() < 3) {
        values::flawed(Rule::InvalidName, name, "has fewer than three parts", cx)
            .help("write it like `pods.example.com`");
    }
    values::required_one_of(webhook.get("sideEffects"), &["None", "NoneOnDryRun"], cx);
    checks::one_of(webhook.get("failurePolicy"), &["Fail", "Ignore"], cx);
    checks::one_of(webhook.get("matchPolicy"), &["Equivalent", "Exact"], cx);
    if webhook.object().kind == "MutatingWebhookConfiguration" {
        checks::one_of(webhook.get("reinvocationPolicy"), &["Never", "IfNeeded"], cx);
    }
    checks::in_range(webhook.get("timeoutSeconds"), 1..=30, cx);
    review_versions(webhook.get("admissionReviewVersions"), cx);
    client_config(webhook.get("clientConfig"), cx);
    webhook.get("rules").items().for_each(|item| rule(item, cx));
    match_conditions(webhook.get("matchConditions"), cx);
}

/// The versions of a review that a webhook can read.
pub fn review_versions(list: Field<'_>, cx: &mut Context<'_>) {
    checks::unique_text(list.items(), "the version", cx);
    let invalid = list.items().filter(|&version| !checks::name(version, Form::LetterLabel, cx)).count();
    let is_sent = |version: Field<'_>| Some(matches!(version.str()?, "v1" | "v1beta1"));
    if checks::required(list, cx) && invalid == 0 && list.any(is_sent) == Some(false) {
        cx.report(Rule::UnsupportedValue, list, "the server sends none of these versions").help("add `v1`");
    }
}

/// How the server reaches a webhook: by `url` or by `service`.
pub fn client_config(config: Field<'_>, cx: &mut Context<'_>) {
    if !values::present(config, cx) {
        return;
    }
    match checks::exactly_one(config, &["service", "url"], cx) {
        Some(chosen) if chosen.name() == "url" => url(chosen, cx),
        Some(service) => {
            values::all_required(service, &["name", "namespace"], cx);
            checks::port_number(service.get("port"), cx);
            service_path(service.get("path"), cx);
        }
        None => {}
    }
}

fn url(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = field.str() else { return };
    let flaw = match Uri::parse(text) {
        None => "cannot be read",
        Some(url) if !url.scheme.eq_ignore_ascii_case("https") => "does not start with `https://`",
        Some(url) if url.host.is_empty() => "has no host",
        Some(url) if url.user.is_some() => "has a user name",
        Some(url) if url.query.is_some_and(|query| !query.is_empty()) => "has a query",
        Some(url) if url.fragment.is_some_and(|fragment| !fragment.is_empty()) => "has a fragment",
        Some(_) => return,
    };
    // The URL is not shown, since it may hold a password.
    cx.report(Rule::InvalidValue, field, format!("the webhook's URL {flaw}"))
        .help("write it like `https://hook.example.com/validate`");
}

fn service_path(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(path) = field.text().filter(|&path| path != "/") else { return };
    let Some(steps) = path.strip_prefix('/') else {
        values::flawed(Rule::InvalidPath, field, "does not start with `/`", cx);
        return;
    };
    let mut steps = steps.strip_suffix('/').unwrap_or(steps).split('/');
    if let Some(flaw) = steps.find_map(|step| Form::Subdomain.check(step).err()) {
        values::flawed(Rule::InvalidPath, field, format_args!("has a part that {flaw}"), cx)
            .help(Form::Subdomain.help());
    }
}

pub fn rule(rule: Field<'_>, cx: &mut Context<'_>) {
    for list in ["operations", "apiGroups", "apiVersions"].map(|name| rule.get(name)) {
        checks::required(list, cx);
        if let Some(all) = list.items().find(|item| item.str() == Some("*")).filter(|_| list.items().count() > 1) {
            cx.report(Rule::ConflictingFields, all, format!("`*` must be the only item of `{}`", list.name()));
        }
    }
    for operation in rule.get("operations").items() {
        checks::one_of(operation, &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"], cx);
    }
    for item in rule.get("apiVersions").items().chain(rule.get("resources").items()) {
        checks::required(item, cx);
    }
    checks::one_of(rule.get("scope"), &["Cluster", "Namespaced", "*"], cx);
    if checks::required(rule.get("resources"), cx) {
        wildcards(rule.get("resources"), cx);
    }
}

/// The server refuses a resource that a wildcard covers, but it notices only in some orders.
fn wildcards(list: Field<'_>, cx: &mut Context<'_>) {
    let named = list.items().enumerate().filter_map(|(position, item)| Some((position, item.text()?, item)));
    let last_whole = named.clone().filter(|(_, name, _)| !name.contains('/')).last().map(|(position, ..)| position);
    for (position, name, item) in named.clone() {
        let covers =
            |&(at, wildcard, _): &(usize, &str, Field<'_>)| match (wildcard.split_once('/'), name.split_once('/')) {
                (Some(("*", "*")), _) => at != position,
                (Some((parent, "*")), Some((own, _))) => at < position && parent == own,
                (Some(("*", part)), Some((_, own))) => at < position && part == own,
                (None, None) => wildcard == "*" && name != "*" && Some(position) == last_whole,
                _ => false,
            };
        if let Some((_, wildcard, other)) = named.clone().find(covers) {
            cx.report(
                Rule::DuplicateEntry,
                item,
                format!("{} is already covered by {}", Quoted(name), Quoted(wildcard)),
            )
            .label(other, "the wildcard");
        }
    }
}

pub fn match_conditions(list: Field<'_>, cx: &mut Context<'_>) {
    checks::max_items(list, 64, cx);
    checks::unique_text(list.items().map(|condition| condition.get("name")), "the condition name", cx);
    for condition in list.items() {
        checks::required_name(condition.get("name"), Form::Qualified, cx);
        checks::required(condition.get("expression"), cx);
    }
}
