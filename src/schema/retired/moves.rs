//! Moves an object to another API version without changing what it does.

use serde_json::{Value, json};

use crate::{
    diagnostic::Edit,
    schema::{Absence, Field, Object},
    yaml::{Kind, edit},
};

/// What the object would do differently in the newer API, in a way that no edit can undo.
pub fn change_of_meaning(object: &Object<'_>) -> Option<&'static str> {
    let spec = object.field().get("spec");
    match object.kind {
        "PodDisruptionBudget" if object.api_version.starts_with("policy/v1b") => {
            let selector = spec.get("selector");
            let has_terms = |name| selector.get(name).node().is_some_and(|it| it.is_collection() && !it.is_empty());
            let is_written = selector.written().is_some_and(|node| !node.is_null());
            (is_written && !has_terms("matchLabels") && !has_terms("matchExpressions"))
                .then_some("an empty `selector` selects every pod, where here it selects none")
        }
        "PriorityLevelConfiguration" if object.api_version.ends_with("/v1beta3") => {
            (spec.get("limited").get("nominalConcurrencyShares").int() == Some(0))
                .then_some("`nominalConcurrencyShares: 0` means none, where here it means 30")
        }
        _ => None,
    }
}

/// Writes the new API version, and each default of the old one that the new one does not share.
pub fn edits(object: &Object<'_>, api_version: &str) -> Option<Vec<Edit>> {
    let mut edits = vec![edit::set_string(object.root.get("apiVersion")?, api_version)?];
    // In a patch, a default would override the object that is patched.
    if let Some(defaults) = lost_defaults(object).filter(|_| object.absence != Absence::Patch) {
        spell_out(object.field().get("spec"), &defaults, &mut edits)?;
    }
    Some(edits)
}

/// Those of the `spec`.
fn lost_defaults(object: &Object<'_>) -> Option<Value> {
    const NO_LIMIT: i32 = i32::MAX;
    Some(match (object.api_version, object.kind) {
        ("extensions/v1beta1", "Deployment") => {
            let mut defaults = json!({"progressDeadlineSeconds": NO_LIMIT, "revisionHistoryLimit": NO_LIMIT});
            if object.field().get("spec").get("strategy").get("type").str() != Some("Recreate") {
                defaults["strategy"] = json!({"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}});
            }
            defaults
        }
        ("apps/v1beta1", "Deployment") => json!({"revisionHistoryLimit": 2}),
        ("extensions/v1beta1", "DaemonSet") | ("apps/v1beta1", "StatefulSet") => {
            json!({"updateStrategy": {"type": "OnDelete"}})
        }
        ("batch/v2alpha1", "CronJob") => {
            json!({"failedJobsHistoryLimit": NO_LIMIT, "successfulJobsHistoryLimit": NO_LIMIT})
        }
        _ => return None,
    })
}

/// Adds what a map lacks of `defaults`. `None` if that cannot be known, or cannot be written.
fn spell_out(map: Field<'_>, defaults: &Value, edits: &mut Vec<Edit>) -> Option<()> {
    let node = map.node().filter(|node| node.kind() == Kind::Map)?;
    let mut added = Vec::new();
    for (key, default) in defaults.as_object()? {
        match node.get(key) {
            None if map.get(key).is_absent() => added.push((key.as_str(), edit::inline(node, default))),
            None => return None,
            Some(null) if null.is_null() => edits.push(edit::set_json(null, &edit::inline(node, default))?),
            Some(_) if default.is_object() => spell_out(map.get(key), default, edits)?,
            Some(_) => {}
        }
    }
    if !added.is_empty() {
        edits.push(edit::add_entries(node, &added)?);
    }
    Some(())
}
