//! The disks of clouds and of other vendors, whose drivers were once part of Kubernetes.

use super::secret_reference;
use crate::{
    diagnostic::{Quoted, Rule},
    rules::{
        Check, checks,
        kinds::values::{self, all_required},
        on,
    },
    schema::{Context, Field},
};

pub const CHECKS: &[Check] = &[
    on("core.AWSElasticBlockStoreVolumeSource", |source, cx| partitioned_disk(source, "volumeID", cx)),
    on("core.GCEPersistentDiskVolumeSource", |source, cx| partitioned_disk(source, "pdName", cx)),
    on("core.AzureDiskVolumeSource", azure_disk),
    on("core.AzureFileVolumeSource", azure_file),
    on("core.AzureFilePersistentVolumeSource", persistent_azure_file),
    on("core.CinderVolumeSource", cinder),
    on("core.CinderPersistentVolumeSource", cinder),
    on("core.FlexVolumeSource", flex),
    on("core.FlexPersistentVolumeSource", flex),
    on("core.FlockerVolumeSource", flocker),
    on("core.PhotonPersistentDiskVolumeSource", |source, cx| all_required(source, &["pdID"], cx)),
    on("core.PortworxVolumeSource", |source, cx| all_required(source, &["volumeID"], cx)),
    on("core.ScaleIOVolumeSource", scale_io),
    on("core.ScaleIOPersistentVolumeSource", scale_io),
    on("core.VsphereVirtualDiskVolumeSource", |source, cx| all_required(source, &["volumePath"], cx)),
];

fn partitioned_disk<'a>(source: Field<'a>, id: &'a str, cx: &mut Context<'_>) {
    checks::required(source.get(id), cx);
    checks::in_range(source.get("partition"), 0..=255, cx);
}

fn azure_disk(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["diskName", "diskURI"], cx);
    checks::one_of(source.get("cachingMode"), &["None", "ReadOnly", "ReadWrite"], cx);
    let (kind, uri) = (source.get("kind"), source.get("diskURI"));
    checks::one_of(kind, &["Shared", "Dedicated", "Managed"], cx);
    let start = match kind.str_or("Shared") {
        Some("Managed") => "/subscriptions/",
        Some("Shared" | "Dedicated") => "https://",
        _ => return,
    };
    if uri.text().is_some_and(|text| !text.starts_with(start)) {
        values::flawed(Rule::InvalidValue, uri, format_args!("does not start with `{start}`"), cx)
            .help("a disk of `kind: Managed` has a path from `/subscriptions/`, and any other a URL");
    }
}

fn azure_file(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["secretName", "shareName"], cx);
}

fn persistent_azure_file(source: Field<'_>, cx: &mut Context<'_>) {
    azure_file(source, cx);
    if source.get("secretNamespace").is_present() {
        checks::required(source.get("secretNamespace"), cx);
    }
}

fn cinder(source: Field<'_>, cx: &mut Context<'_>) {
    checks::required(source.get("volumeID"), cx);
    secret_reference(source.get("secretRef"), cx);
}

fn flex(source: Field<'_>, cx: &mut Context<'_>) {
    checks::required(source.get("driver"), cx);
    for (key, option) in source.get("options").entries() {
        let mut labels = key.split('/').next().unwrap_or(key).rsplit('.');
        let mut next_is =
            |words: &[&str]| labels.next().is_some_and(|label| words.iter().any(|it| it.eq_ignore_ascii_case(label)));
        if next_is(&["io"]) && next_is(&["kubernetes", "k8s"]) {
            cx.report_key(
                Rule::InvalidName,
                option,
                format!("the option {} is in a domain that Kubernetes keeps", Quoted(key)),
            );
        }
    }
}

fn flocker(source: Field<'_>, cx: &mut Context<'_>) {
    let name = source.get("datasetName");
    values::one_is_set(name, source.get("datasetUUID"), cx);
    if name.str().is_some_and(|text| text.contains('/')) {
        values::flawed(Rule::InvalidName, name, "has a `/`", cx);
    }
}

fn scale_io(source: Field<'_>, cx: &mut Context<'_>) {
    all_required(source, &["gateway", "system", "volumeName"], cx);
}
