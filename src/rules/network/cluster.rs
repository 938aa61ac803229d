//! ServiceCIDR, IPAddress, Namespace and Binding.

use super::address::{self, Era};
use crate::{
    model::meta::Meta,
    rules::{Check, checks, meta, on},
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("networking.ServiceCIDR", service_cidr),
    on("networking.IPAddress", ip_address),
    on("core.NamespaceSpec", namespace),
    on("core.Binding", binding),
];

fn service_cidr(object: Field<'_>, cx: &mut Context<'_>) {
    let cidrs = object.get("spec").get("cidrs");
    checks::required(cidrs, cx);
    address::one_of_each_family(
        cidrs,
        |item, cx| address::cidr(item, Era::Strict, cx).map(|range| range.net.addr()),
        cx,
    );
}

fn ip_address(object: Field<'_>, cx: &mut Context<'_>) {
    let (meta, parent) = (Meta::of(object), object.get("spec").get("parentRef"));
    if meta.name().is_set() {
        address::ip(meta.name(), Era::Strict, cx);
    }
    if meta.0.get("generateName").is_set() {
        checks::forbidden(meta.0.get("generateName"), "on an IPAddress, whose name is its address", cx);
    }
    if parent.is_absent() {
        checks::required(parent, cx);
        return;
    }
    checks::name_or_empty(parent.get("group"), Form::Subdomain, cx);
    checks::required_name(parent.get("resource"), Form::PathSegment, cx);
    checks::required_name(parent.get("name"), Form::PathSegment, cx);
    checks::name(parent.get("namespace"), Form::PathSegment, cx);
}

fn namespace(spec: Field<'_>, cx: &mut Context<'_>) {
    spec.get("finalizers").items().for_each(|item| meta::finalizer(item, true, cx));
}

fn binding(binding: Field<'_>, cx: &mut Context<'_>) {
    // The server takes a Binding's namespace from the URL and does not check its form, but it must fit in one.
    let namespace = Meta::of(binding).namespace();
    let fits = |text: &str| {
        !text.ends_with(['-', '.']) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    if namespace.text().is_some_and(|text| !fits(text)) {
        checks::name(namespace, Form::DnsLabel, cx);
    }
    let target = binding.get("target");
    checks::required(target.get("name"), cx);
    checks::one_of_or_empty(target.get("kind"), &["Node"], cx);
}
