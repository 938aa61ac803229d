//! References of a Gateway API route whose `group` and `kind` name nothing that a controller knows.

use crate::{
    diagnostic::{Quoted, Rule, Safety, nearest},
    index::GATEWAY_GROUP,
    schema::{Context, Field, KindDef, Object},
};

pub fn check(object: &Object<'_>, cx: &mut Context<'_>) {
    if object.group() != GATEWAY_GROUP || !object.kind.ends_with("Route") {
        return;
    }
    let spec = object.field().get("spec");
    for backend in spec.get("rules").items().flat_map(|rule| rule.get("backendRefs").items()) {
        backend_kind(backend, cx);
    }
    for parent in spec.get("parentRefs").items() {
        parent_kind(parent, cx);
    }
}

/// Controllers add kinds of backend in groups of their own, so only the built-in groups are judged.
fn backend_kind(backend: Field<'_>, cx: &mut Context<'_>) -> Option<()> {
    let (group_field, kind_field) = (backend.get("group"), backend.get("kind"));
    let (group, kind) = (group_field.str_or("")?, kind_field.str_or("Service")?);
    let is_core = matches!(group, "" | "core");
    if is_core && kind == "Service" || group.contains('.') && group != GATEWAY_GROUP {
        return None;
    }
    let message = format!(
        "no controller takes kind {} of group {} as a backend, so these requests fail",
        Quoted(kind),
        Quoted(group)
    );
    if kind == "Service" {
        let help = "a Service is in the core group: write `group: \"\"`";
        cx.report(Rule::MissingBackend, group_field, message).help(help).fix_value(Safety::Unsafe, "");
    } else if nearest(kind, ["Service"]).is_some() {
        let report = cx.report(Rule::MissingBackend, kind_field, message);
        report.help("did you mean `Service`?").fix_value(Safety::Unsafe, "Service");
    } else if !KindDef::named(kind).is_empty() {
        cx.report(Rule::MissingBackend, kind_field, message).help("send them to a Service");
    } else if is_core {
        cx.report(Rule::MissingBackend, kind_field, message).help("add the `group` that this kind is in");
    }
    Some(())
}

fn parent_kind(parent: Field<'_>, cx: &mut Context<'_>) -> Option<()> {
    let (group, kind_field) = (parent.get("group"), parent.get("kind"));
    let kind = kind_field.str_or("Gateway")?;
    let message =
        |group| format!("there is no kind {} in group {}, so the route does not attach", Quoted(kind), Quoted(group));
    match (group.str().or(group.is_absent().then_some(GATEWAY_GROUP))?, kind) {
        (GATEWAY_GROUP, "Gateway" | "ListenerSet") => {}
        (GATEWAY_GROUP, _) => {
            let meant = nearest(kind, ["Gateway", "ListenerSet"]).filter(|_| !kind.starts_with('X'))?;
            let report = cx.report(Rule::MissingParent, kind_field, message(GATEWAY_GROUP));
            report.help(format!("did you mean `{meant}`?")).fix_value(Safety::Unsafe, meant);
        }
        (other, "Gateway") if other.is_empty() || nearest(other.split('/').next()?, [GATEWAY_GROUP]).is_some() => {
            let report = cx.report(Rule::MissingParent, group, message(other));
            report.help(format!("write `{GATEWAY_GROUP}`")).fix_value(Safety::Unsafe, GATEWAY_GROUP);
        }
        _ => {}
    }
    Some(())
}
