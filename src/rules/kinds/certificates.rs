//! CertificateSigningRequest.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{values, volume::files::signer};
use crate::{
    diagnostic::Rule,
    rules::{Check, checks, on},
    schema::{Context, Field},
};

pub const CHECKS: &[Check] = &[on("certificates.CertificateSigningRequest", signing_request)];

const USAGES: &[&str] = &[
    "digital signature",
    "key encipherment",
    "client auth",
    "server auth",
    "any",
    "cert sign",
    "code signing",
    "content commitment",
    "crl sign",
    "data encipherment",
    "decipher only",
    "email protection",
    "encipher only",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "key agreement",
    "microsoft sgc",
    "netscape sgc",
    "ocsp signing",
    "s/mime",
    "signing",
    "timestamping",
];
const SHORTEST_LIFE_IN_SECONDS: i64 = 600;

fn signing_request(object: Field<'_>, cx: &mut Context<'_>) {
    let spec = object.get("spec");
    if !values::present(spec, cx) {
        return;
    }
    let (request, name, usages) = (spec.get("request"), spec.get("signerName"), spec.get("usages"));
    let decoded =
        checks::required_text(request, cx).and_then(|text| STANDARD.decode(text.replace(['\r', '\n'], "")).ok());
    if decoded.is_some_and(|pem| !String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE REQUEST-----")) {
        cx.report_key(Rule::InvalidValue, request, "`request` does not hold a certificate request in PEM")
            .help("encode the whole file in base64, with its `BEGIN CERTIFICATE REQUEST` line");
    }
    signer(name, cx);
    if name.str() == Some("kubernetes.io/legacy-unknown") {
        values::flawed(Rule::InvalidValue, name, "is kept for requests of the old API", cx)
            .help("name a signer, such as `kubernetes.io/kube-apiserver-client`");
    }
    checks::required(usages, cx);
    usages.items().for_each(|usage| _ = checks::one_of(usage, USAGES, cx));
    checks::unique_text(usages.items(), "the usage", cx);
    checks::at_least(spec.get("expirationSeconds"), SHORTEST_LIFE_IN_SECONDS, cx);
}
