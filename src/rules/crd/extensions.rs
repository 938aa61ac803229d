//! The `x-kubernetes-` keywords of a schema, but for its rules.

use super::structure::{Position, must_have_type};
use crate::{
    diagnostic::{Quoted, Rule},
    rules::checks,
    schema::{Context, Field},
};

pub fn check(schema: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    let preserves = schema.get("x-kubernetes-preserve-unknown-fields");
    let (embedded, int_or_string) =
        (schema.get("x-kubernetes-embedded-resource"), schema.get("x-kubernetes-int-or-string"));
    if preserves.bool() == Some(false) {
        cx.report(Rule::InvalidSchema, preserves, format!("`{}` cannot be false", preserves.name())).help("remove it");
    }
    if let Some(other) = [preserves, embedded].into_iter().find(|other| other.is_set() && int_or_string.is_set()) {
        checks::conflict(other, int_or_string, cx);
    } else if embedded.is_set() && position.is_in_metadata {
        checks::forbidden(embedded, "inside metadata", cx);
    } else if embedded.is_set() && must_have_type(schema, "object", "an embedded resource", cx) {
        checks::forbidden(schema.get("additionalProperties"), "in an embedded resource", cx);
        if preserves.is_absent() && schema.get("properties").is_unset() {
            let message = format!("an embedded resource needs `properties` or `{}`", preserves.name());
            cx.report(Rule::InvalidSchema, embedded, message);
        }
    }
    if checks::one_of(schema.get("x-kubernetes-map-type"), &["granular", "atomic"], cx).is_some() {
        must_have_type(schema, "object", "a schema with a map type", cx);
    }
    list_type(schema, cx);
}

fn list_type(schema: Field<'_>, cx: &mut Context<'_>) {
    let (field, keys, items) =
        (schema.get("x-kubernetes-list-type"), schema.get("x-kubernetes-list-map-keys"), schema.get("items"));
    let kind = checks::one_of(field, &["atomic", "set", "map"], cx);
    if keys.is_set() && (field.is_absent() || kind.is_some_and(|kind| kind != "map")) {
        checks::forbidden(keys, "unless `x-kubernetes-list-type` is `map`", cx);
    }
    let Some(kind) = kind.filter(|_| must_have_type(schema, "array", "a schema with a list type", cx)) else { return };
    if kind == "atomic" || !items.is_present() {
        return;
    }
    if items.get("nullable").is_set() {
        checks::forbidden(items.get("nullable"), &format!("in the items of a {kind}"), cx);
    }
    if kind == "map" {
        if checks::required(keys, cx) && must_have_type(items, "object", "an item of a keyed list", cx) {
            checks::unique_text(keys.items(), "the key", cx);
            keys.items().for_each(|key| list_key(key, items, cx));
        }
        return;
    }
    let (keyword, default) = match items.get("type").str() {
        Some("object") => ("x-kubernetes-map-type", "granular"),
        Some("array") => ("x-kubernetes-list-type", "atomic"),
        _ => return,
    };
    if items.get(keyword).str_or(default).is_some_and(|kind| kind != "atomic") {
        cx.report(Rule::InvalidSchema, items.get(keyword), format!("the items of a set need `{keyword}: atomic`"));
    }
}

fn list_key(key: Field<'_>, items: Field<'_>, cx: &mut Context<'_>) {
    let Some(name) = key.str() else { return };
    let property = items.get("properties").entry(name);
    let is_required = items.get("required").any(|required| required.str().map(|required| required == name));
    let flaw = if property.is_absent() {
        "is not a property of the items"
    } else if matches!(property.get("type").str(), Some("object" | "array")) {
        "is not a scalar"
    } else if property.get("nullable").is_set() {
        "is nullable"
    } else if is_required == Some(false) && property.get("default").is_absent() {
        "is neither required nor has a default"
    } else {
        return;
    };
    cx.report(Rule::InvalidSchema, key, format!("{} cannot be a key of the list: it {flaw}", Quoted(name)));
}
