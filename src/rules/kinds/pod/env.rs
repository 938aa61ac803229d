//! Environment variables, and the references to a pod's own fields that volumes share with them.

use crate::{
    diagnostic::{Quoted, Rule, alternatives, nearest},
    model::workload,
    rules::{
        Check, checks,
        kinds::{gates, values},
        on,
    },
    schema::{Context, Field, behaviour},
    syntax::{
        name::{Flaw, Form},
        quantity::Quantity,
    },
};

pub const CHECKS: &[Check] = &[
    on("core.EnvVar", variable),
    on("core.EnvFromSource", bulk_source),
    on("core.ConfigMapKeySelector", key_reference),
    on("core.SecretKeySelector", key_reference),
    on("core.FileKeySelector", file_reference),
    on("core.ObjectFieldSelector", field_reference),
    on("core.ResourceFieldSelector", resource_reference),
];

const SOURCES: &[&str] = &["secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"];
const FIELDS_FOR_VARIABLES: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.podIP",
    "status.podIPs",
    "status.hostIPs",
];
const FIELDS_FOR_FILES: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];
const BYTE_DIVISORS: &[&str] = &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

fn variable(variable: Field<'_>, cx: &mut Context<'_>) {
    if checks::required(variable.get("name"), cx) {
        variable_name(variable.get("name"), cx);
    }
    let source = variable.get("valueFrom");
    if !source.is_present() {
        return;
    }
    if variable.get("value").is_set() {
        checks::conflict(source, variable.get("value"), cx);
    } else {
        values::exactly_one_gated(source, SOURCES, behaviour::ENV_FILES, cx);
    }
}

fn variable_name(name: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = name.text() else { return };
    let (flaw, help) = if behaviour::RELAXED_VARIABLE_NAMES.holds_in(cx.version) {
        if text.bytes().fold(true, |is_valid, byte| is_valid & matches!(byte, b' '..=b'<' | b'>'..=b'~')) {
            return;
        }
        let refused = text.chars().find(|c| !matches!(c, ' '..='<' | '>'..='~'));
        (refused.map(Flaw::Character), "use printable ASCII without `=`; the value goes in `value`")
    } else {
        let digit = text.starts_with(|c: char| c.is_ascii_digit()).then_some(Flaw::Other("starts with a digit"));
        let other = values::check_config_key(text).err().filter(|flaw| !matches!(flaw, Flaw::TooLong { .. }));
        (other.or(digit), "use letters, digits, `_`, `-` and `.`, not starting with a digit")
    };
    // What follows `=` may be a password.
    if let Some((before, _)) = text.split_once('=') {
        cx.report(Rule::InvalidName, name, format!("`{}` has a `=` after {}", name.name(), Quoted(before))).help(help);
    } else if let Some(flaw) = flaw {
        values::flawed(Rule::InvalidName, name, flaw, cx).help(help);
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            gates::would_allow(name, behaviour::RELAXED_VARIABLE_NAMES, cx);
        }
    }
}

fn bulk_source(source: Field<'_>, cx: &mut Context<'_>) {
    variable_name(source.get("prefix"), cx);
    let Some(name) = checks::exactly_one(source, &["configMapRef", "secretRef"], cx).map(|it| it.get("name")) else {
        return;
    };
    // The server checks this name as if it were a prefix, so it overlooks a final dash and the character before it.
    let stem =
        name.str().and_then(|text| text.strip_suffix('-')).and_then(|text| text.get(..text.len().checked_sub(1)?));
    if !stem.is_some_and(|stem| Form::Subdomain.accepts(&format!("{stem}a"))) {
        checks::required_name(name, Form::Subdomain, cx);
    }
}

fn key_reference(reference: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(reference.get("name"), Form::Subdomain, cx);
    if let Some(Err(flaw)) = checks::required_text(reference.get("key"), cx).map(values::check_config_key) {
        values::flawed(Rule::InvalidName, reference.get("key"), flaw, cx).help(values::CONFIG_KEY_HELP);
    }
}

fn file_reference(reference: Field<'_>, cx: &mut Context<'_>) {
    values::all_required(reference, &["key", "path"], cx);
    variable_name(reference.get("key"), cx);
    checks::required_name(reference.get("volumeName"), Form::DnsLabel, cx);
    values::path_without_parent(reference.get("path"), cx);
}

fn is_for_variable(reference: Field<'_>) -> bool {
    reference.parent().name() == "valueFrom"
}

fn field_reference(reference: Field<'_>, cx: &mut Context<'_>) {
    checks::one_of_or_empty(reference.get("apiVersion"), &["v1"], cx);
    let field = reference.get("fieldPath");
    let Some(path) = checks::required_text(field, cx) else { return };
    let offered = match is_for_variable(reference) {
        true if path == "spec.host" => return,
        true if behaviour::HOST_IPS_FIELD.holds_in(cx.version) => FIELDS_FOR_VARIABLES,
        true if path == "status.hostIPs" => {
            return values::too_new(field, "`status.hostIPs`", behaviour::HOST_IPS_FIELD, cx);
        }
        true => &FIELDS_FOR_VARIABLES[..FIELDS_FOR_VARIABLES.len() - 1],
        false => FIELDS_FOR_FILES,
    };
    let key = match path.strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        Some(("metadata.labels", key)) => Form::Qualified.check(key),
        Some(("metadata.annotations", key)) => values::check_in_any_case(key, Form::Qualified),
        _ if offered.contains(&path) => return,
        _ => {
            let help = match nearest(path, offered.iter().copied()) {
                Some(meant) => format!("write `{meant}`"),
                None => {
                    format!("write `metadata.labels['KEY']`, `metadata.annotations['KEY']`, {}", alternatives(offered))
                }
            };
            let reader = if is_for_variable(reference) { "a variable" } else { "a volume" };
            cx.report(Rule::UnsupportedValue, field, format!("{} is not a field that {reader} can read", Quoted(path)))
                .help(help);
            return;
        }
    };
    if let Err(flaw) = key {
        cx.report(Rule::InvalidName, field, format!("the key in {} {flaw}", Quoted(path))).help(Form::Qualified.help());
    }
}

fn resource_reference(reference: Field<'_>, cx: &mut Context<'_>) {
    if !is_for_variable(reference) {
        checks::required(reference.get("containerName"), cx);
    }
    let (resource, divisor) = (reference.get("resource"), reference.get("divisor"));
    let Some(name) = checks::required_text(resource, cx) else { return };
    if !name.starts_with("limits.hugepages-") && !name.starts_with("requests.hugepages-") {
        checks::one_of(resource, RESOURCES, cx);
    }
    let allowed = if name.ends_with(".cpu") { &["1m", "1"] } else { BYTE_DIVISORS };
    let Some(amount) = workload::quantity(divisor).filter(|&amount| amount != Quantity::ZERO) else { return };
    // The server compares spellings: `1000` passes as `1k`, but `1024` is not `1Ki`, and `1e3` stays as it is.
    let text = divisor.str().unwrap_or_default().trim();
    let has_exponent = text.contains(['e', 'E']) && text.ends_with(|c: char| c.is_ascii_digit());
    let is_unit = |unit: &&str| {
        Quantity::parse(unit) == Some(amount)
            && (*unit == "1" || !has_exponent && unit.ends_with('i') == text.ends_with('i'))
    };
    if !allowed.iter().any(is_unit) {
        let written = super::resources::written(divisor);
        cx.report(Rule::UnsupportedValue, divisor, format!("{written} is not a unit for {}", Quoted(name)))
            .help(format!("write {}", alternatives(allowed)));
    }
}
