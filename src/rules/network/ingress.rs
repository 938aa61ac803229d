//! Ingress and IngressClass.

use crate::{
    diagnostic::{Quoted, Rule, Safety},
    model::{meta::Meta, networking::INGRESS_CLASS_ANNOTATION},
    rules::{Check, checks, meta::service_name_form, on},
    schema::{Context, Field, behaviour},
    syntax::{address::Address, name::Form},
};

pub const CHECKS: &[Check] = &[on("networking.Ingress", ingress), on("networking.IngressClass", class)];

const PATH_TYPES: &[&str] = &["Prefix", "Exact", "ImplementationSpecific"];

fn ingress(ingress: Field<'_>, cx: &mut Context<'_>) {
    let spec = ingress.get("spec");
    let (default_backend, rules) = (spec.get("defaultBackend"), spec.get("rules"));
    if default_backend.is_absent() && rules.is_unset() {
        cx.report(Rule::RequiredField, spec, "an Ingress needs `rules` or a `defaultBackend`");
    }
    if default_backend.is_present() {
        backend(default_backend, cx);
    }
    rules.items().for_each(|item| rule(item, cx));
    for tls in spec.get("tls").items() {
        tls.get("hosts").items().for_each(|item| host(item, cx));
        checks::name_or_empty(tls.get("secretName"), Form::Subdomain, cx);
    }
    let (class, annotation) = (spec.get("ingressClassName"), Meta::of(ingress).annotation(INGRESS_CLASS_ANNOTATION));
    if checks::name(class, Form::Subdomain, cx)
        && let Some((named, annotated)) = class.str().zip(annotation.str())
        && (named != annotated || !behaviour::CLASS_ANNOTATION_MAY_AGREE.holds_in(cx.version))
    {
        let message =
            format!("the class annotation {} conflicts with `ingressClassName` {}", Quoted(annotated), Quoted(named));
        cx.report(Rule::ConflictingFields, annotation, message).label(class, "the class").help("remove the annotation");
    }
}

fn rule(rule: Field<'_>, cx: &mut Context<'_>) {
    let name = rule.get("host");
    match name.text() {
        Some(text) if Address::parse(text).is_some() => {
            cx.report(
                Rule::InvalidHost,
                name,
                format!("{} is an IP address, and `host` takes a DNS name", Quoted(text)),
            )
            .help("leave `host` out to match requests for any host");
        }
        Some(_) => host(name, cx),
        None => {}
    }
    let http = rule.get("http");
    if http.is_present() && checks::required(http.get("paths"), cx) {
        for entry in http.get("paths").items() {
            path(entry, cx);
            backend(entry.get("backend"), cx);
        }
    }
}

fn host(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = field.str() else { return };
    let domain = text.strip_prefix("*.").unwrap_or(text);
    let Err(flaw) = Form::Subdomain.check(domain) else { return checks::max_bytes(field, 253, cx) };
    let help = if text == "*" {
        "name a domain, as in `*.example.com`; a rule with no `host` matches any"
    } else if domain.contains('*') {
        "a wildcard is the whole first label, as in `*.example.com`"
    } else if domain.contains([':', '/']) {
        "write the name alone, with no scheme, port or path"
    } else {
        Form::Subdomain.help()
    };
    cx.report(Rule::InvalidHost, field, format!("{} is not a valid host: it {flaw}", Quoted(text))).help(help);
}

fn path(entry: Field<'_>, cx: &mut Context<'_>) {
    let (path, path_type) = (entry.get("path"), entry.get("pathType"));
    if path_type.is_absent() {
        // This is what the beta API assumed, and so what the controller has done so far.
        checks::missing(Rule::PathType, path_type, cx)
            .help("add `pathType: Prefix`, `Exact` or `ImplementationSpecific`")
            .fix_by_adding(Safety::Unsafe, "\"ImplementationSpecific\"");
    }
    let valid_type = checks::one_of_as(Rule::PathType, path_type, PATH_TYPES, cx);
    let is_literal = matches!(valid_type, Some("Prefix" | "Exact"));
    let Some(text) = path.str_or("") else { return };
    if text.is_empty() && is_literal {
        checks::missing(Rule::InvalidPath, path, cx).help("write `path: /` to match everything");
    } else if !text.is_empty() && !text.starts_with('/') {
        let help = if text.starts_with('^') { "remove the `^`, even from a regex" } else { "put a `/` in front" };
        cx.report(Rule::InvalidPath, path, format!("the path {} does not start with `/`", Quoted(text))).help(help);
    } else if is_literal {
        let inside = ["//", "/./", "/../", "%2f", "%2F"].into_iter().find(|part| text.contains(part));
        if let Some(part) = inside.or(["/..", "/."].into_iter().find(|part| text.ends_with(part))) {
            cx.report(Rule::InvalidPath, path, format!("the path {} has `{part}`", Quoted(text)))
                .label(path_type, "under this type, a path must be in normal form");
        }
    }
}

fn backend(backend: Field<'_>, cx: &mut Context<'_>) {
    let Some(target) = checks::exactly_one(backend, &["service", "resource"], cx) else { return };
    if target.name() == "resource" {
        return reference(target, cx);
    }
    checks::required_name(target.get("name"), service_name_form(cx), cx);
    super::service::leading_digit(target.get("name"), cx);
    let port = target.get("port");
    let (name, number) = (port.get("name"), port.get("number"));
    if name.is_set() && number.is_set() {
        checks::conflict(number, name, cx);
    } else if name.is_unset() && number.is_absent() {
        cx.report(Rule::RequiredField, port, "the backend needs a `port` with a `number` or a `name`");
    } else if number.is_set() || name.is_unset() {
        checks::port_number(number, cx);
    } else {
        checks::name_or_empty(name, Form::PortName, cx);
    }
}

fn reference(reference: Field<'_>, cx: &mut Context<'_>) {
    checks::name(reference.get("apiGroup"), Form::Subdomain, cx);
    checks::required_name(reference.get("kind"), Form::PathSegment, cx);
    checks::required_name(reference.get("name"), Form::PathSegment, cx);
}

fn class(class: Field<'_>, cx: &mut Context<'_>) {
    let (controller, parameters) = (class.get("spec").get("controller"), class.get("spec").get("parameters"));
    if let Some(text) = checks::required_text(controller, cx) {
        let is_path =
            |path: &str| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte));
        if !text
            .split_once('/')
            .is_some_and(|(domain, path)| Form::Subdomain.accepts(domain) && !path.is_empty() && is_path(path))
        {
            cx.report(
                Rule::InvalidName,
                controller,
                format!("the controller {} is not a domain and a path", Quoted(text)),
            )
            .help("write it like `example.com/ingress-controller`");
        }
        checks::max_bytes(controller, 250, cx);
    }
    if !parameters.is_present() {
        return;
    }
    reference(parameters, cx);
    let (scope, namespace) = (parameters.get("scope"), parameters.get("namespace"));
    match checks::one_of(scope, &["Cluster", "Namespace"], cx).or(scope.is_absent().then_some("Cluster")) {
        Some("Namespace") => drop(checks::required_name(namespace, Form::DnsLabel, cx)),
        Some(_) => checks::forbidden(namespace, "unless `scope` is `Namespace`", cx),
        None => {}
    }
}
