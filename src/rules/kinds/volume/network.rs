//! Volumes on network file systems and storage networks.

use super::secret_reference;
use crate::{
    diagnostic::{Quoted, Rule},
    rules::{
        Check, checks,
        kinds::values::{self, all_required},
        on,
    },
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("core.NFSVolumeSource", nfs),
    on("core.ISCSIVolumeSource", iscsi),
    on("core.ISCSIPersistentVolumeSource", iscsi),
    on("core.FCVolumeSource", fibre_channel),
    on("core.CephFSVolumeSource", |source, cx| all_required(source, &["monitors"], cx)),
    on("core.CephFSPersistentVolumeSource", |source, cx| all_required(source, &["monitors"], cx)),
    on("core.RBDVolumeSource", |source, cx| all_required(source, &["monitors", "image"], cx)),
    on("core.RBDPersistentVolumeSource", |source, cx| all_required(source, &["monitors", "image"], cx)),
    on("core.GlusterfsVolumeSource", gluster),
    on("core.GlusterfsPersistentVolumeSource", persistent_gluster),
    on("core.QuobyteVolumeSource", quobyte),
    on("core.StorageOSVolumeSource", storage_os),
    on("core.StorageOSPersistentVolumeSource", storage_os),
];

fn nfs(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["server", "path"], cx);
    if source.get("path").text().is_some_and(|path| !path.starts_with('/')) {
        values::flawed(Rule::InvalidPath, source.get("path"), "does not start with `/`", cx);
    }
}

fn iscsi(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["targetPortal", "iqn"], cx);
    checks::in_range(source.get("lun"), 0..=255, cx);
    let (initiator, portal, secret) =
        (source.get("initiatorName"), source.get("targetPortal"), source.get("secretRef"));
    for name in [source.get("iqn"), initiator] {
        if name.str().is_some_and(|text| !is_iscsi_name(text)) {
            values::flawed(Rule::InvalidName, name, "is not an iSCSI name", cx)
                .help("write it like `iqn.2024-03.com.example:disk`, or `eui.` and 16 digits, or `naa.` and 32");
        }
    }
    if secret.is_absent() && (source.get("chapAuthDiscovery").is_set() || source.get("chapAuthSession").is_set()) {
        values::needed(secret, "for CHAP", cx);
    }
    let is_persistent = source.object().kind == "PersistentVolume";
    if is_persistent && secret.is_present() {
        checks::required(secret.get("name"), cx);
    }
    let volume = if is_persistent { source.root().get("metadata") } else { source.parent() };
    let length = volume.get("name").str().zip(portal.str()).map(|(name, portal)| name.len() + 1 + portal.len());
    if initiator.is_present() && length > Some(64) {
        cx.report(
            Rule::TooLarge,
            portal,
            "with `initiatorName`, the volume's name and its portal must fit in 63 characters",
        );
    }
}

fn is_iscsi_name(name: &str) -> bool {
    let is_id =
        |rest: &str, length: usize| rest.len() == length + 1 && rest.bytes().skip(1).all(|b| b.is_ascii_alphanumeric());
    let is_dated = |rest: &str| {
        let (date, rest) = rest.strip_prefix('.')?.split_once('.')?;
        let (authority, target) = rest.split_once(':')?;
        let has_date = date.len() == 7
            && date.bytes().zip(b"0000-00").all(|(b, &like)| b == like || like == b'0' && b.is_ascii_digit());
        let has_authority =
            !authority.is_empty() && authority.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b));
        Some(
            has_date
                && has_authority
                && !target.is_empty()
                && !target.contains(|c: char| ",;*&$|".contains(c) || c.is_ascii_whitespace()),
        )
    };
    match name.split_at_checked(3) {
        Some(("iqn", rest)) => is_dated(rest) == Some(true),
        Some(("eui", rest)) => is_id(rest, 16),
        Some(("naa", rest)) => is_id(rest, 32),
        _ => false,
    }
}

fn fibre_channel(source: Field<'_>, cx: &mut Context<'_>) {
    let (targets, lun) = (source.get("targetWWNs"), source.get("lun"));
    values::one_is_set(targets, source.get("wwids"), cx);
    if targets.is_set() && values::present(lun, cx) {
        checks::in_range(lun, 0..=255, cx);
    }
}

fn gluster(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["endpoints", "path"], cx);
}

fn persistent_gluster(source: Field<'_>, cx: &mut Context<'_>) {
    gluster(source, cx);
    checks::name(source.get("endpointsNamespace"), Form::DnsLabel, cx);
}

fn quobyte(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["registry", "volume"], cx);
    checks::max_bytes(source.get("tenant"), 64, cx);
    let has_port = |server: &&str| {
        server
            .rsplit_once(':')
            .is_some_and(|(host, _)| !host.contains(':') || host.starts_with('[') && host.ends_with(']'))
    };
    let registry = source.get("registry");
    if let Some(server) = registry.text().and_then(|list| list.split(',').find(|server| !has_port(server))) {
        cx.report(Rule::InvalidValue, registry, format!("{} is not a host and a port", Quoted(server)));
    }
}

fn storage_os(source: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(source.get("volumeName"), Form::DnsLabel, cx);
    checks::name_or_empty(source.get("volumeNamespace"), Form::DnsLabel, cx);
    secret_reference(source.get("secretRef"), cx);
}
