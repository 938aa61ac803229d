//! Claims, volumes and the drivers of a node.

use super::{Pair, Update};
use crate::{
    cel::Value,
    schema::{Field, behaviour},
};

const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

pub fn claim(update: &mut Update<'_>) {
    let (spec, written) = (update.root.get("spec"), update.old.field().get("spec"));
    let next = update.new.field().get("spec");
    let may_change = |it: &Pair<'_>| match &*it.path {
        "spec.resources.requests.storage" | "spec.volumeAttributesClassName" => true,
        // The cluster fills these in, so a manifest that starts to name one may be naming what is there.
        "spec.volumeName" | "spec.storageClassName" => it.old.is_absent(),
        // The server fills in each of these two from the other, so it takes both to remove them.
        "spec.dataSource" | "spec.dataSourceRef" => {
            let has_both = ["dataSource", "dataSourceRef"].iter().all(|name| written.get(name).is_present());
            (it.old.is_absent() || may_lose_its_source(written)) && (it.new.is_absent() || may_lose_its_source(next))
                || it.new.is_absent() && !has_both
        }
        _ => false,
    };
    for field in
        spec.entries().iter().filter(|it| it.name != "dataSourceRef" || spec.get("dataSource").change().is_none())
    {
        update.refuse_change(field, field.change_besides(&may_change));
    }
    let size = spec.at("resources.requests.storage");
    if size.old.quantity().zip(size.new.quantity()).is_some_and(|(old, new)| new < old) {
        update.refuse(&size, "a claim cannot shrink");
    }
    let class = update.root.at("metadata.annotations").get(CLASS_ANNOTATION);
    let has_moved = class.new.is_absent() && spec.get("storageClassName").new.text() == class.old.text();
    update.refuse_change(&class, class.change().filter(|_| !has_moved));
}

/// The server drops a source in another namespace, unless a feature gate is on, and a `dataSource` of a kind that it
/// does not know.
fn may_lose_its_source(spec: Field<'_>) -> bool {
    let (source, reference) = (spec.get("dataSource"), spec.get("dataSourceRef"));
    let is_known = matches!(
        (source.get("apiGroup").str_or(""), source.get("kind").str()),
        (Some(""), Some("PersistentVolumeClaim")) | (Some("snapshot.storage.k8s.io"), Some("VolumeSnapshot"))
    );
    !is_known && (reference.is_absent() || !reference.get("namespace").is_unset())
}

pub fn volume(update: &mut Update<'_>) {
    const FREE: [&str; 7] = [
        "accessModes",
        "capacity",
        "claimRef",
        "mountOptions",
        "persistentVolumeReclaimPolicy",
        "storageClassName",
        "volumeAttributesClassName",
    ];
    let spec = update.root.get("spec");
    let may_change = |it: &Pair<'_>| match &*it.path {
        "spec.nodeAffinity" | "spec.csi.controllerExpandSecretRef" => it.old.is_absent(),
        // The old labels for zones, regions and systems may give way to their successors.
        _ => it.name == "key" && it.old.text().is_some_and(|key| key.contains("beta.kubernetes.io/")),
    };
    let fields = spec.entries().into_iter().filter(|it| !FREE.contains(&it.name));
    if let Some((change, field)) = fields.into_iter().find_map(|it| Some((it.change_besides(&may_change)?, it))) {
        update.refuse_change(&field, Some(change));
    }
    let class = spec.get("volumeAttributesClassName");
    if class.old.is_written() && class.new.is_absent() {
        update.refuse(&class, "a volume that has an attributes class cannot be left without one");
        update.advise("name another class");
    }
}

/// A driver may come or go, but not change.
pub fn drivers_of_node(update: &mut Update<'_>) {
    let may_be_resized = behaviour::NODE_VOLUME_LIMITS_MAY_CHANGE.holds_in(update.version);
    let drivers = update.root.at("spec.drivers");
    for (new, driver) in drivers.new.items().iter().enumerate() {
        let name = |it: &Value<'_>| it.get("name")?.as_str().map(str::to_owned);
        let old = drivers.old.items().iter().position(|it| name(it).is_some() && name(it) == name(driver));
        let pair = drivers.item(old, Some(new));
        update.refuse_change(
            &pair,
            old.and_then(|_| pair.change_besides(&|it| it.name == "allocatable" && may_be_resized)),
        );
    }
}
