//! How containers use the pod's volumes.

use rustc_hash::FxHashSet;

use super::is_in_pod;
use crate::{
    diagnostic::{Quoted, Rule},
    model::{meta::Meta, workload::PodSpec},
    rules::{
        checks,
        kinds::{values, volume},
    },
    schema::{Context, Field, behaviour},
};

/// Up to this many, searching for each mount's volume is quicker than making a set.
const FEW_VOLUMES: usize = 32;

pub fn check(pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let volumes = pod.0.get("volumes");
    let version = cx.version;
    let is_dropped = |item: &Field<'_>| volume::is_dropped(*item, version);
    let dropped: Vec<&str> = volumes.items().filter(is_dropped).filter_map(|volume| volume.get("name").str()).collect();
    let is_kept =
        |item: &Field<'_>| dropped.is_empty() || !item.get("name").str().is_some_and(|name| dropped.contains(&name));
    checks::unique_text(volumes.items().filter(is_kept).map(|volume| volume.get("name")), "the volume name", cx);
    if is_in_pod(volumes) {
        ephemeral_claims(volumes, cx);
    }
    let has_many = volumes.items().nth(FEW_VOLUMES).is_some();
    let of_many: FxHashSet<&str> =
        volumes.items().take_while(|_| has_many).filter_map(|volume| volume.get("name").text()).collect();
    for container in pod.all_containers() {
        let (mounts, devices) = (container.get("volumeMounts"), container.get("volumeDevices"));
        for mount in mounts.items().filter(is_kept) {
            if !mount.get("name").text().is_some_and(|name| of_many.contains(name)) {
                volume_named(mount.get("name"), volumes, cx);
            }
            mount_paths(mount, cx);
            mount_mode(mount, container, cx);
        }
        for device in devices.items() {
            self::device(device, mounts, volumes, cx);
        }
        checks::unique_text(devices.items().map(|device| device.get("name")), "the volume", cx);
        let paths = mounts.items().filter(is_kept).map(|mount| mount.get("mountPath"));
        checks::unique_text(paths.chain(devices.items().map(|device| device.get("devicePath"))), "the path", cx);
        if behaviour::ENV_FILES.holds_in(cx.version) {
            container.get("env").items().for_each(|variable| env_file(variable, volumes, cx));
        }
    }
}

/// Checks a reference to a volume. Returns the volume, or in a StatefulSet the claim template that makes one.
fn volume_named<'a>(name: Field<'a>, volumes: Field<'a>, cx: &mut Context<'_>) -> Option<Field<'a>> {
    checks::required(name, cx);
    let name_of = |item: Field<'a>| if is_claim_template(item) { Meta::of(item).name() } else { item.get("name") };
    if name.object().kind == "StatefulSet" {
        let templates = name.root().get("spec").get("volumeClaimTemplates");
        return values::refers_to(name, &[templates, volumes], name_of, "volume or claim template", cx);
    }
    values::refers_to(name, &[volumes], |volume| volume.get("name"), "volume", cx)
}

fn is_claim_template(item: Field<'_>) -> bool {
    item.name() == "volumeClaimTemplates"
}

fn mount_paths(mount: Field<'_>, cx: &mut Context<'_>) {
    checks::required(mount.get("mountPath"), cx);
    let (fixed, expanded) = (mount.get("subPath"), mount.get("subPathExpr"));
    values::path_inside(fixed, cx);
    values::path_inside(expanded, cx);
    if fixed.is_set() && expanded.is_set() {
        checks::conflict(expanded, fixed, cx);
    }
}

fn mount_mode(mount: Field<'_>, container: Field<'_>, cx: &mut Context<'_>) {
    let (propagation, recursive) = (mount.get("mountPropagation"), mount.get("recursiveReadOnly"));
    let direction = checks::one_of(propagation, &["None", "HostToContainer", "Bidirectional"], cx);
    if direction == Some("Bidirectional") && container.get("securityContext").get("privileged").is_unset() {
        cx.report(Rule::ForbiddenField, propagation, "only a privileged container can have a `Bidirectional` mount")
            .help("write `HostToContainer`, or set `securityContext.privileged`");
    }
    if let Some("Enabled" | "IfPossible") = checks::one_of(recursive, &["Disabled", "IfPossible", "Enabled"], cx) {
        if mount.get("readOnly").is_unset() {
            checks::forbidden(recursive, "without `readOnly: true`", cx);
        } else if direction.is_some_and(|direction| direction != "None") {
            checks::conflict(recursive, propagation, cx);
        }
    }
}

fn device<'a>(device: Field<'a>, mounts: Field<'a>, volumes: Field<'a>, cx: &mut Context<'_>) {
    let (name, path) = (device.get("name"), device.get("devicePath"));
    checks::required(path, cx);
    values::path_without_parent(path, cx);
    let Some((text, volume)) = name.text().zip(volume_named(name, volumes, cx)) else { return };
    if !is_claim_template(volume)
        && volume.get("persistentVolumeClaim").is_absent()
        && volume.get("ephemeral").is_absent()
    {
        cx.report(Rule::InvalidValue, name, format!("the volume {} cannot be a block device", Quoted(text)))
            .label(volume.get("name"), "this is neither a `persistentVolumeClaim` nor `ephemeral`");
    }
    if let Some(mounted) = mounts.items().map(|mount| mount.get("name")).find(|mounted| mounted.str() == Some(text)) {
        cx.report(Rule::ConflictingFields, name, format!("the volume {} is both a device and a mount", Quoted(text)))
            .label(mounted, "mounted here");
    }
}

fn env_file<'a>(variable: Field<'a>, volumes: Field<'a>, cx: &mut Context<'_>) {
    let name = variable.get("valueFrom").get("fileKeyRef").get("volumeName");
    let Some(volume) = name.text().and_then(|_| volume_named(name, volumes, cx)) else { return };
    // A volume with no source is an `emptyDir`.
    if volume.get("emptyDir").is_absent() && volume::sources(volume).next().is_some() {
        cx.report(Rule::InvalidValue, name, "a variable can only be read from an `emptyDir` volume")
            .label(volume.get("name"), "this is another kind");
    }
}

/// An ephemeral volume makes a claim that is named after the pod and itself.
fn ephemeral_claims(volumes: Field<'_>, cx: &mut Context<'_>) {
    let Some(pod) = Meta::of(volumes.root()).name().text() else { return };
    for name in volumes.items().filter(|volume| volume.get("ephemeral").is_present()).map(|volume| volume.get("name")) {
        let Some(text) = name.text() else { continue };
        if pod.len() + 1 + text.len() > 253 {
            cx.report(
                Rule::InvalidName,
                name,
                "with the pod's name before it, this is too long to name the volume's claim",
            );
        }
        for claim in volumes.items().map(|volume| volume.get("persistentVolumeClaim").get("claimName")) {
            if claim.str().and_then(|claim| claim.strip_prefix(pod)?.strip_prefix('-')) == Some(text) {
                cx.report(Rule::ConflictingFields, claim, "this claim belongs to an ephemeral volume of the same pod")
                    .label(name, "the ephemeral volume");
            }
        }
    }
}
