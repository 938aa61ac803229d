//! ConfigMaps, Secrets, accounts, quotas and CRDs.

use super::{Manner, Pair, Update, pair::Side};
use crate::{cel::Value, diagnostic::Quoted};

/// A ConfigMap or a Secret that is marked `immutable`.
pub fn frozen(update: &mut Update<'_>) {
    let (flag, kind) = (update.root.get("immutable"), update.new.kind);
    if !flag.old.is_true() {
        return;
    }
    update.refuse_change(&flag, flag.change());
    // The server copies `stringData` into `data`, and an apply does not take a key out of there again.
    let copied = update.old.root.get("stringData");
    let stays = |it: &Pair<'_>| it.new.is_absent() && copied.is_some_and(|map| map.get(it.name).is_some());
    for change in ["data", "binaryData"].map(|name| update.root.get(name).change_besides(&stays)).into_iter().flatten()
    {
        update.refuse(&change, format!("this {kind} is marked `immutable`, so its data cannot change"));
    }
}

/// A create takes an entry with no name, but an apply merges the list by name.
pub fn account(update: &mut Update<'_>) {
    let secrets = update.root.get("secrets");
    let mut written = update.new.field().get("secrets").items();
    let nameless = written.position(|it| it.get("name").is_absent() && it.get("name").written().is_none());
    if let Some(at) =
        nameless.filter(|_| update.manner == Manner::Applied && secrets.change().is_some() && !secrets.old.is_absent())
    {
        update.refuse(
            &secrets.item(Some(at), Some(at)),
            "an entry of `secrets` with no name cannot be merged into the account",
        );
        update.advise("give it a name, or remove it");
    }
}

/// The order of the scopes does not count.
pub fn quota(update: &mut Update<'_>) {
    let scopes = update.root.at("spec.scopes");
    let lacks = |side: Side<'_>, item: &Value<'_>| {
        let is_other = |it: &Value<'_>| it.as_str().zip(item.as_str()).is_some_and(|(a, b)| a != b);
        item.as_str().is_some() && !side.is_open() && side.items().iter().all(is_other)
    };
    let added = scopes.new.items().iter().position(|it| lacks(scopes.old, it));
    let removed = scopes.old.items().iter().position(|it| lacks(scopes.new, it));
    update.refuse_change(&scopes, added.or(removed).map(|_| scopes.item(removed, added)));
}

pub fn definition(update: &mut Update<'_>) {
    update.fixed("spec.scope");
    update.fixed("spec.names.kind");
    let versions = update.root.at("spec.versions");
    let is_stored = |at: &usize| versions.item(Some(*at), None).get("storage").old.is_true();
    let Some(stored) = (0..versions.old.items().len()).find(is_stored) else { return };
    let name = versions.item(Some(stored), None).get("name");
    let is_other =
        |it: &Value<'_>| it.get("name").and_then(Value::as_str).is_some_and(|it| Some(it) != name.old.text());
    if let Some(text) = name.old.text().filter(|_| !versions.new.is_open() && versions.new.items().iter().all(is_other))
    {
        update
            .refuse(&name, format!("objects may be stored as {}, so that version cannot be removed yet", Quoted(text)));
        update.advise("keep it with `storage: false`, rewrite the objects, and take it out of `status.storedVersions`");
    }
}
