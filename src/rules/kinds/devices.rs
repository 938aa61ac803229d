//! Claims for devices, their templates, and device classes.

use super::values;
use crate::{
    cel::{Names, Program},
    diagnostic::{Quoted, Rule},
    rules::{Check, checks, on},
    schema::{Context, Field, expression},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("resource.DeviceClaim", claim),
    on("resource.DeviceRequest", request),
    on("resource.ExactDeviceRequest", amount),
    on("resource.DeviceSubRequest", |request, cx| {
        checks::required_name(request.get("name"), Form::DnsLabel, cx);
        amount(request, cx);
    }),
    on("resource.DeviceSelector", selector),
    on("resource.DeviceClassSpec", |spec, cx| checks::max_items(spec.get("selectors"), MOST_ITEMS, cx)),
    on("resource.DeviceClassConfiguration", |config, cx| _ = values::present(config.get("opaque"), cx)),
    on("resource.DeviceClaimConfiguration", |config, cx| _ = values::present(config.get("opaque"), cx)),
    on("resource.OpaqueDeviceConfiguration", |config, cx| {
        if checks::required(config.get("driver"), cx) {
            values::name_in_any_case(config.get("driver"), Form::Subdomain, cx);
        }
        values::present(config.get("parameters"), cx);
    }),
];

const MOST_ITEMS: usize = 32;
const MOST_ALTERNATIVES: usize = 8;

fn claim(claim: Field<'_>, cx: &mut Context<'_>) {
    let requests = claim.get("requests");
    for list in ["requests", "constraints", "config"] {
        checks::max_items(claim.get(list), MOST_ITEMS, cx);
    }
    checks::unique_text(requests.items().map(|it| it.get("name")), "the request", cx);
    let users = ["constraints", "config"].into_iter().flat_map(|list| claim.get(list).items());
    for used in users.flat_map(|user| user.get("requests").items()).filter(|_| requests.len() <= Some(MOST_ITEMS)) {
        let Some(name) = used.text().and_then(|text| text.split('/').next()) else { continue };
        if requests.any(|request| Some(request.get("name").str_or("")? == name)) == Some(false) {
            cx.report(Rule::UndefinedReference, used, format!("this claim has no request {}", Quoted(name)))
                .label(requests, "its requests");
        }
    }
}

fn request(request: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(request.get("name"), Form::DnsLabel, cx);
    let alternatives = request.get("firstAvailable");
    checks::max_items(alternatives, MOST_ALTERNATIVES, cx);
    checks::unique_text(alternatives.items().map(|it| it.get("name")), "the request", cx);
    // The first versions have the fields of `exactly` on the request itself.
    if !matches!(request.object().api_version, "resource.k8s.io/v1alpha3" | "resource.k8s.io/v1beta1") {
        let exactly = request.get("exactly");
        if exactly.is_present() && alternatives.is_set() {
            checks::conflict(alternatives, exactly, cx);
        } else if exactly.is_absent() && alternatives.is_unset() {
            values::needed(exactly, "in a request without `firstAvailable`", cx);
        }
    } else if alternatives.is_unset() {
        amount(request, cx);
    }
}

fn amount(request: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(request.get("deviceClassName"), Form::Subdomain, cx);
    checks::max_items(request.get("selectors"), MOST_ITEMS, cx);
    let (mode, count) = (request.get("allocationMode"), request.get("count"));
    checks::one_of_or_empty(mode, &["ExactCount", "All"], cx);
    match mode.str_or("ExactCount") {
        Some("All") if count.is_set() => checks::forbidden(count, "with `allocationMode: All`", cx),
        Some("ExactCount") if count.is_set() => _ = checks::at_least(count, 1, cx),
        _ => {}
    }
}

fn selector(selector: Field<'_>, cx: &mut Context<'_>) {
    let source = selector.get("cel").get("expression");
    if values::present(selector.get("cel"), cx)
        && let Some(text) = checks::required_text(source, cx)
        && let Err(error) = Program::parse(text, &Names { inputs: &["device"], variables: None })
        // Devices have functions that policies lack, such as `cel.bind`.
        && !["cel.bind(", ".includes("].iter().any(|call| text.contains(call))
    {
        expression::report(source, &error, cx);
    }
}
