//! The annotations of a pod to which the server gives a meaning.

use serde_json::Value;

use super::is_in_pod;
use crate::{
    diagnostic::{Quoted, Rule},
    model::workload::PodTemplate,
    rules::kinds::values,
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const CONTAINER_APPARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
const PROFILE_HELP: &str = "write `runtime/default`, `unconfined` or `localhost/` and a profile";

pub fn check(pod: PodTemplate<'_>, cx: &mut Context<'_>) {
    let spec = pod.spec();
    let container = |name| spec.all_containers().find(|container| container.get("name").str() == Some(name));
    for (key, value) in pod.meta().0.get("annotations").entries() {
        if key == POD_SECCOMP {
            seccomp(value, Some(spec.0), cx);
        } else if let Some(name) = key.strip_prefix(CONTAINER_SECCOMP) {
            seccomp(value, container(name), cx);
        } else if let Some(name) = key.strip_prefix(CONTAINER_APPARMOR) {
            let has = |list: Field<'_>| {
                list.any(|item| Some(item.get("name").str().filter(|own| Form::DnsLabel.accepts(own))? == name))
            };
            if has(spec.containers()) == Some(false) && has(spec.init_containers()) == Some(false) {
                cx.report_key(
                    Rule::UndefinedReference,
                    value,
                    format!("the pod has no container named {}", Quoted(name)),
                );
            }
            app_armor(value, container(name), spec.0, cx);
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            let is_cost = |text: &str| text == "0" || !text.starts_with(['0', '+']) && text.parse::<i32>().is_ok();
            if value.str().is_some_and(|text| !is_cost(text)) {
                values::flawed(Rule::InvalidAnnotation, value, "is not a plain 32-bit number", cx);
            }
        } else if key == "scheduler.alpha.kubernetes.io/tolerations" {
            if value.text().is_some_and(|text| serde_json::from_str::<Option<Vec<Value>>>(text).is_err()) {
                values::flawed(Rule::InvalidAnnotation, value, "is not a JSON list", cx).help("use `spec.tolerations`");
            }
        } else if key == "kubernetes.io/config.mirror" && spec.0.get("nodeName").is_unset() {
            values::needed(spec.0.get("nodeName"), "in a mirror pod", cx).label(value, "this makes it one");
        }
    }
}

/// The `type` and `localhostProfile` that an annotation stands for.
fn profile(text: &str) -> Option<(&'static str, &str)> {
    match text {
        "runtime/default" => Some(("RuntimeDefault", "")),
        "unconfined" => Some(("Unconfined", "")),
        _ => Some(("Localhost", text.strip_prefix("localhost/")?)),
    }
}

fn seccomp(annotation: Field<'_>, owner: Option<Field<'_>>, cx: &mut Context<'_>) {
    let Some(text) = annotation.str() else { return };
    let Some(meant) = profile(if text == "docker/default" { "runtime/default" } else { text }) else {
        values::flawed(Rule::InvalidAnnotation, annotation, "is not a seccomp profile", cx).help(PROFILE_HELP);
        return;
    };
    if meant.1.starts_with('/') || meant.1.split('/').any(|step| step == "..") {
        values::flawed(Rule::InvalidPath, annotation, "leads out of the folder of profiles", cx);
    }
    if let Some(owner) = owner {
        agrees(annotation, meant, owner.get("securityContext").get("seccompProfile"), cx);
    }
}

fn app_armor(annotation: Field<'_>, container: Option<Field<'_>>, spec: Field<'_>, cx: &mut Context<'_>) {
    let Some(text) = annotation.str() else { return };
    let meant = profile(text);
    if meant.is_none() && !text.is_empty() {
        values::flawed(Rule::InvalidAnnotation, annotation, "is not an AppArmor profile", cx).help(PROFILE_HELP);
        return;
    }
    let Some(container) = container.filter(|_| behaviour::APP_ARMOR_FIELDS.holds_in(cx.version)) else { return };
    let mut field = container.get("securityContext").get("appArmorProfile");
    // In a Pod, the server copies a usable annotation to the container's own field.
    let is_usable = meant.is_some_and(|(kind, name)| kind != "Localhost" || !name.is_empty() && name.trim() == name);
    if field.is_absent() && !(is_in_pod(spec) && is_usable) {
        field = spec.get("securityContext").get("appArmorProfile");
    }
    agrees(annotation, meant.unwrap_or_default(), field, cx);
}

fn agrees(annotation: Field<'_>, (kind, name): (&str, &str), field: Field<'_>, cx: &mut Context<'_>) {
    let differs = match field.get("type").str() {
        Some("Localhost") if kind == "Localhost" => field.get("localhostProfile").str().is_some_and(|own| own != name),
        Some(own @ ("Localhost" | "RuntimeDefault" | "Unconfined")) => own != kind,
        _ => false,
    };
    if differs {
        cx.report(
            Rule::ConflictingFields,
            annotation,
            format!("this annotation and `{}` name different profiles", field.name()),
        )
        .label(field, "the other profile")
        .help("remove the annotation");
    }
}
