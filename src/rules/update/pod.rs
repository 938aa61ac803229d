//! A Pod, of which little but the images can change.

use super::{Pair, Update};
use crate::{
    cel::Value,
    schema::{behaviour, values},
};

const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";

pub fn pod(update: &mut Update<'_>) {
    let spec = update.root.get("spec");
    let is_gated = !spec.get("schedulingGates").old.is_absent();
    let may_change = |it: &Pair<'_>| match it.path.strip_prefix("spec.").unwrap_or_default() {
        "activeDeadlineSeconds" | "tolerations" | "schedulingGates" => true,
        "terminationGracePeriodSeconds" => it.old.int().is_some_and(|it| it < 0) && it.new.int() == Some(1),
        // The cluster fills these in, so a manifest that starts to name one may be naming what is there.
        "nodeName" => it.old.is_absent(),
        "serviceAccountName" if it.old.is_absent() => it.new.text() == Some("default"),
        // Until it is scheduled, the choice of nodes may be narrowed.
        "affinity.nodeAffinity" => is_gated,
        path if path.starts_with("nodeSelector.") => is_gated && it.old.is_absent(),
        path => is_image(path) || keeps_its_account(it, update),
    };
    let change = spec.change_besides(&may_change);
    if let Some(change) = change {
        update.refuse(&change, "little but the images of a Pod can change");
    }
    if is_gated {
        let terms = spec.at("affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms");
        widened(&terms).into_iter().for_each(|it| update.refuse(&it, "the nodes for a gated Pod can only be narrowed"));
    }
    merged_keys(update);
    let deadline = spec.get("activeDeadlineSeconds");
    if deadline.old.int().is_some_and(|old| deadline.new.is_absent() || deadline.new.int().is_some_and(|new| new > old))
    {
        update.refuse(&deadline, "the deadline of a Pod can only be brought forward");
    }
    let (tolerations, gates) = (spec.get("tolerations"), spec.get("schedulingGates"));
    let is_lost = |old: usize| {
        let differs = |new| tolerations.item(Some(old), Some(new)).change_besides(&|it| it.name == "tolerationSeconds");
        let is_written = tolerations.item(Some(old), None).old.is_written();
        is_written && (0..tolerations.new.items().len()).all(|new| differs(new).is_some())
    };
    if let Some(lost) = (0..tolerations.old.items().len()).find(|&it| !tolerations.new.is_open() && is_lost(it)) {
        update.refuse(&tolerations.item(Some(lost), None), "a Pod can gain tolerations, but not lose or change them");
    }
    let is_new = |gate: &Value<'_>| gates.old.items().iter().all(|it| it.data.equals(gate.data, &mut 0) == Ok(false));
    if let Some(added) =
        gates.new.items().iter().position(|it| !gates.old.is_open() && it.data.gap().is_none() && is_new(it))
    {
        update.refuse(&gates.item(None, Some(added)), "a Pod can lose scheduling gates, but not gain them");
    }
    for annotation in update.root.at("metadata.annotations").entries() {
        if annotation.name.starts_with(APP_ARMOR) || annotation.name == "kubernetes.io/config.mirror" {
            update.refuse_change(&annotation, annotation.change());
        }
    }
}

/// Each term must keep what it requires, in order, and may add more.
fn widened<'a>(terms: &Pair<'a>) -> Option<Pair<'a>> {
    let count = terms.old.items().len();
    if count > 0 && terms.new.items().len() != count {
        return terms.change();
    }
    let lists =
        (0..count).flat_map(|at| ["matchExpressions", "matchFields"].map(|it| terms.item(Some(at), Some(at)).get(it)));
    let kept = |list: Pair<'a>| (0..list.old.items().len()).find_map(|at| list.item(Some(at), Some(at)).change());
    lists.filter(|list| !list.new.is_open()).find_map(kept)
}

/// The server adds a term to the selector for each such key, but only to a new Pod. Any later apply takes it out again.
fn merged_keys(update: &mut Update<'_>) {
    let sides = ["podAffinity", "podAntiAffinity"].map(|side| update.root.at("spec.affinity").get(side));
    let lists = [
        ("requiredDuringSchedulingIgnoredDuringExecution", None),
        ("preferredDuringSchedulingIgnoredDuringExecution", Some("podAffinityTerm")),
    ];
    let terms =
        sides.iter().flat_map(|side| lists.map(|(name, inner)| (side.get(name), inner))).flat_map(|(list, inner)| {
            let term = move |at| inner.iter().fold(list.item(Some(at), Some(at)), |item, name| item.get(name));
            (0..).map(term).take_while(|it| it.old.is_written())
        });
    let was_added =
        |term: &Pair<'_>| term.at("labelSelector.matchExpressions").old.items().iter().any(|it| it.origin.is_key());
    let first = terms.into_iter().find(was_added).filter(|_| behaviour::AFFINITY_KEYS_MERGED.holds_in(update.version));
    if let Some(term) = first.filter(|_| update.refusals.is_empty()) {
        update.refuse(&term, "a Pod with label keys in its affinity cannot be applied a second time");
    }
}

/// Such as `containers[0].image`.
fn is_image(path: &str) -> bool {
    path.strip_suffix("].image").and_then(|it| it.split_once('[')).is_some_and(|(list, index)| {
        matches!(list, "containers" | "initContainers") && index.bytes().all(|it| it.is_ascii_digit())
    })
}

/// The server keeps the account under its old name too, and restores the newer field from that if it is removed.
/// A change to the old name alone has no effect.
pub fn keeps_its_account(field: &Pair<'_>, update: &Update<'_>) -> bool {
    let is_of_old_name = || values::field_of(update.new, field.new.origin).name() == "serviceAccount";
    field.path.ends_with("spec.serviceAccount")
        || field.path.ends_with("spec.serviceAccountName")
            && !field.old.is_absent()
            && (field.new.is_absent() || is_of_old_name())
}
