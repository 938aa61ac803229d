//! Volumes. The sources that pods and PersistentVolumes share are checked by their types.

pub mod cloud;
pub mod files;
pub mod network;

use super::{resources, values};
use crate::{
    diagnostic::Rule,
    rules::{Check, checks, meta, on},
    schema::{Context, Field, behaviour},
    syntax::name::Form,
    version::Version,
};

pub const CHECKS: &[Check] = &[
    on("core.Volume", volume),
    on("core.EmptyDirVolumeSource", empty_dir),
    on("core.HostPathVolumeSource", host_path),
    on("core.LocalVolumeSource", path_on_node),
    on("core.PersistentVolumeClaimVolumeSource", |source, cx| values::all_required(source, &["claimName"], cx)),
    on("core.EphemeralVolumeSource", ephemeral),
    on("core.ImageVolumeSource", image),
    on("core.GitRepoVolumeSource", git_repo),
    on("core.CSIVolumeSource", inline_csi),
    on("core.CSIPersistentVolumeSource", persistent_csi),
];

const HOST_PATH_TYPES: &[&str] =
    &["Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"];

/// The sources of a pod's volume: all its fields but the name.
pub fn sources(volume: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    volume.entries().filter(|(key, _)| *key != "name").map(move |(key, _)| volume.get(key)).filter(|it| it.is_present())
}

/// Older servers drop an `image` volume whole, and its mounts with it.
pub fn is_dropped(volume: Field<'_>, version: Version) -> bool {
    !behaviour::IMAGE_VOLUMES.holds_in(version) && volume.get("image").is_present()
}

fn volume(volume: Field<'_>, cx: &mut Context<'_>) {
    if is_dropped(volume, cx.version) {
        return;
    }
    checks::required_name(volume.get("name"), Form::DnsLabel, cx);
    let mut sources = sources(volume);
    if let Some((first, second)) = sources.next().zip(sources.next()) {
        checks::conflict(second, first, cx);
    }
}

fn empty_dir(source: Field<'_>, cx: &mut Context<'_>) {
    resources::not_negative(source.get("sizeLimit"), cx);
    resources::millibytes(source.get("sizeLimit"), cx);
}

fn path_on_node(source: Field<'_>, cx: &mut Context<'_>) {
    checks::required(source.get("path"), cx);
    values::path_without_parent(source.get("path"), cx);
}

fn host_path(source: Field<'_>, cx: &mut Context<'_>) {
    path_on_node(source, cx);
    checks::one_of_or_empty(source.get("type"), HOST_PATH_TYPES, cx);
}

fn ephemeral(source: Field<'_>, cx: &mut Context<'_>) {
    let template = source.get("volumeClaimTemplate");
    if !values::present(template, cx) {
        return;
    }
    values::present(template.get("spec"), cx);
    for (key, field) in template.get("metadata").entries() {
        match key {
            "labels" => checks::labels(field, cx),
            "annotations" => meta::annotations(field, cx),
            _ if field.is_set() => checks::forbidden(field, "here: only labels and annotations are", cx),
            _ => {}
        }
    }
}

fn image(source: Field<'_>, cx: &mut Context<'_>) {
    // Older servers leave it to another tool to fill in a template.
    if source.object().kind == "Pod" || behaviour::IMAGE_REFERENCE_IN_TEMPLATES.holds_in(cx.version) {
        checks::required(source.get("reference"), cx);
    }
    checks::one_of_or_empty(source.get("pullPolicy"), &["Always", "IfNotPresent", "Never"], cx);
}

fn git_repo(source: Field<'_>, cx: &mut Context<'_>) {
    checks::required(source.get("repository"), cx);
    values::path_inside(source.get("directory"), cx);
}

/// The name of a CSI driver, which must be there.
fn driver_name(name: Field<'_>, cx: &mut Context<'_>) {
    if checks::required(name, cx) {
        checks::max_bytes(name, 63, cx);
        values::name_in_any_case(name, Form::Subdomain, cx);
    }
}

fn inline_csi(source: Field<'_>, cx: &mut Context<'_>) {
    driver_name(source.get("driver"), cx);
    if source.get("nodePublishSecretRef").is_present() {
        checks::required_name(source.get("nodePublishSecretRef").get("name"), Form::Subdomain, cx);
    }
}

fn persistent_csi(source: Field<'_>, cx: &mut Context<'_>) {
    driver_name(source.get("driver"), cx);
    checks::required(source.get("volumeHandle"), cx);
    let form = if behaviour::DOTS_IN_CSI_SECRETS.holds_in(cx.version) { Form::Subdomain } else { Form::DnsLabel };
    let uses =
        ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef", "nodeExpandSecretRef"];
    for secret in uses.map(|name| source.get(name)).into_iter().filter(|secret| secret.is_present()) {
        checks::required_name(secret.get("name"), form, cx);
        checks::required_name(secret.get("namespace"), Form::DnsLabel, cx);
    }
}

/// Checks a present reference to a Secret. A PersistentVolume has no namespace to lend it, so there it needs its own.
fn secret_reference(reference: Field<'_>, cx: &mut Context<'_>) {
    if reference.is_present() {
        checks::required(reference.get("name"), cx);
        if reference.object().kind == "PersistentVolume" && reference.get("namespace").is_unset() {
            checks::missing(Rule::RequiredField, reference.get("namespace"), cx);
        }
    }
}
