//! Volumes whose files Kubernetes writes: ConfigMaps, Secrets, the pod's own fields, tokens and certificates.

use crate::{
    diagnostic::Rule,
    rules::{Check, checks, kinds::values, on},
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("core.SecretVolumeSource", |source, cx| named_source(source, "secretName", cx)),
    on("core.ConfigMapVolumeSource", |source, cx| named_source(source, "name", cx)),
    on("core.SecretProjection", |source, cx| values::all_required(source, &["name"], cx)),
    on("core.ConfigMapProjection", |source, cx| values::all_required(source, &["name"], cx)),
    on("core.DownwardAPIVolumeSource", |source, cx| mode(source.get("defaultMode"), cx)),
    on("core.KeyToPath", key_to_path),
    on("core.DownwardAPIVolumeFile", pod_field_to_path),
    on("core.ProjectedVolumeSource", projected),
    on("core.ServiceAccountTokenProjection", token),
    on("core.ClusterTrustBundleProjection", trust_bundle),
    on("core.PodCertificateProjection", certificate),
];

const PROJECTIONS: &[&str] =
    &["secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate"];
const CERTIFICATE_PATHS: [&str; 3] = ["credentialBundlePath", "keyPath", "certificateChainPath"];
const KEY_TYPES: &[&str] = &["RSA3072", "RSA4096", "ECDSAP256", "ECDSAP384", "ECDSAP521", "ED25519"];

fn named_source<'a>(source: Field<'a>, name: &'a str, cx: &mut Context<'_>) {
    checks::required(source.get(name), cx);
    mode(source.get("defaultMode"), cx);
}

fn mode(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(bits) = field.int().filter(|bits| !(0..=0o777).contains(bits)) else { return };
    let help = match i64::from_str_radix(&bits.to_string(), 8) {
        Ok(meant @ 0..=0o777) => format!("this is read as decimal; for octal write `0{bits}`, or {meant} in JSON"),
        _ => "write a mode from `0000` to `0777`".into(),
    };
    cx.report(Rule::OutOfRange, field, format!("{bits} is not a file mode")).help(help);
}

/// The place of a file in its volume, which must be there.
fn file_path(path: Field<'_>, cx: &mut Context<'_>) {
    let text = checks::required_text(path, cx);
    values::path_inside(path, cx);
    if text.is_some_and(|text| text.starts_with("..")) {
        values::flawed(Rule::InvalidPath, path, "starts with `..`, which Kubernetes keeps for its own files", cx);
    }
}

fn key_to_path(item: Field<'_>, cx: &mut Context<'_>) {
    checks::required(item.get("key"), cx);
    file_path(item.get("path"), cx);
    mode(item.get("mode"), cx);
}

fn pod_field_to_path(item: Field<'_>, cx: &mut Context<'_>) {
    checks::exactly_one(item, &["fieldRef", "resourceFieldRef"], cx);
    file_path(item.get("path"), cx);
    mode(item.get("mode"), cx);
}

fn projected(volume: Field<'_>, cx: &mut Context<'_>) {
    mode(volume.get("defaultMode"), cx);
    let has_certificates = behaviour::CERTIFICATE_PROJECTIONS.holds_in(cx.version);
    let sources = volume.get("sources").items();
    for source in sources.clone() {
        checks::at_most_one(source, if has_certificates { PROJECTIONS } else { &PROJECTIONS[..4] }, cx);
    }
    // The server leaves a token's path out of this comparison.
    let paths = sources.flat_map(|source| {
        let items = PROJECTIONS[..3].iter().flat_map(move |name| source.get(name).get("items").items());
        let certificates = CERTIFICATE_PATHS.map(|name| source.get("podCertificate").get(name));
        let certificates = certificates.into_iter().chain([source.get("clusterTrustBundle").get("path")]);
        items.map(|item| item.get("path")).chain(certificates.filter(move |_| has_certificates))
    });
    checks::unique_text(paths, "the path", cx);
}

fn token(source: Field<'_>, cx: &mut Context<'_>) {
    checks::in_range(source.get("expirationSeconds"), 600..=1 << 32, cx);
    file_path(source.get("path"), cx);
}

fn trust_bundle(source: Field<'_>, cx: &mut Context<'_>) {
    file_path(source.get("path"), cx);
    let Some(chosen) = checks::exactly_one(source, &["name", "signerName"], cx) else { return };
    if chosen.name() == "signerName" {
        return signer(chosen, cx);
    }
    checks::forbidden(source.get("labelSelector"), "beside `name`", cx);
    // The name of a signer's bundle starts with the signer and a colon.
    let own_part = checks::required_text(chosen, cx).and_then(|name| name.rsplit(':').next());
    if let Some(Err(flaw)) = own_part.map(|name| Form::Subdomain.check(name)) {
        values::flawed(Rule::InvalidName, chosen, flaw, cx).help(Form::Subdomain.help());
    }
}

fn certificate(source: Field<'_>, cx: &mut Context<'_>) {
    signer(source.get("signerName"), cx);
    values::required_one_of(source.get("keyType"), KEY_TYPES, cx);
    checks::in_range(source.get("maxExpirationSeconds"), 3600..=91 * 24 * 3600, cx);
    let paths = CERTIFICATE_PATHS.map(|name| source.get(name));
    if paths.iter().all(|path| path.is_unset()) {
        values::needed(paths[0], "unless `keyPath` or `certificateChainPath` is set", cx);
    }
    paths.into_iter().filter(|path| path.is_set()).for_each(|path| file_path(path, cx));
}

pub fn signer(name: Field<'_>, cx: &mut Context<'_>) {
    let is_signer = |(domain, path): (&str, &str)| {
        values::is_domain_of(domain, 2) && path.split('.').all(|part| Form::Subdomain.accepts(part))
    };
    if checks::required_text(name, cx).is_some_and(|text| !text.split_once('/').is_some_and(is_signer)) {
        values::flawed(Rule::InvalidName, name, "is not a domain, a `/` and a name", cx)
            .help("write it like `example.com/mesh`");
    }
}
