//! ConfigMaps and Secrets. No message here holds a value.

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use serde_json::{Map, Value};

use super::values;
use crate::{
    diagnostic::{Quoted, Rule},
    model::meta::Meta,
    rules::{Check, on},
    schema::{Context, Field},
};

pub const CHECKS: &[Check] = &[on("core.ConfigMap", config_map), on("core.Secret", secret)];

const MAX_BYTES: usize = 1 << 20;
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

fn keys(map: Field<'_>, cx: &mut Context<'_>) {
    for (key, entry) in map.entries() {
        if let Err(flaw) = values::check_config_key(key) {
            // What follows `=` or `:` is likely a value that slipped into the key.
            let shown = key.find(['=', ':', ' ']).map_or(key, |at| &key[..=at]);
            cx.report_key(Rule::InvalidName, entry, format!("the key {} {flaw}", Quoted(shown)))
                .help(values::CONFIG_KEY_HELP);
        }
    }
}

fn decoded_length(encoded: Field<'_>) -> usize {
    encoded.str().map_or(0, |text| text.bytes().filter(|byte| !b"=\r\n".contains(byte)).count() * 3 / 4)
}

/// `plain` replaces the entries of `encoded` that have the same key.
fn size(plain: Field<'_>, encoded: Field<'_>, cx: &mut Context<'_>) {
    let written = |map: Field<'_>| map.items().filter_map(Field::str).map(str::len).sum::<usize>();
    if written(plain) + written(encoded) <= MAX_BYTES {
        return;
    }
    let kept = encoded.entries().filter(|(key, _)| plain.entry(key).is_absent());
    let bytes = written(plain) + kept.map(|(_, entry)| decoded_length(entry)).sum::<usize>();
    if bytes > MAX_BYTES {
        let larger = if written(plain) > written(encoded) { plain } else { encoded };
        let message = format!("the values have {bytes} bytes where a {} holds {MAX_BYTES}", plain.object().kind);
        cx.report(Rule::TooLarge, larger, message).help("split it, or put the data in a volume");
    }
}

fn config_map(object: Field<'_>, cx: &mut Context<'_>) {
    let (text, binary) = (object.get("data"), object.get("binaryData"));
    keys(text, cx);
    keys(binary, cx);
    size(text, binary, cx);
    for (key, entry) in binary.entries().filter(|(key, _)| text.entry(key).is_present()) {
        cx.report_key(
            Rule::DuplicateEntry,
            entry,
            format!("the key {} is in both `data` and `binaryData`", Quoted(key)),
        )
        .label(text.entry(key), "first used here");
    }
}

fn secret(object: Field<'_>, cx: &mut Context<'_>) {
    let (plain, encoded, kind) = (object.get("stringData"), object.get("data"), object.get("type"));
    keys(plain, cx);
    keys(encoded, cx);
    size(plain, encoded, cx);

    let Some(type_name) = kind.text() else { return };
    let entry = |key| if plain.entry(key).is_absent() { encoded.entry(key) } else { plain.entry(key) };
    let mut lacks = |what: &str| {
        cx.report(Rule::SecretType, kind, format!("a Secret of type `{type_name}` needs {what}"));
    };
    match type_name.strip_prefix("kubernetes.io/") {
        Some("tls") => match ["tls.crt", "tls.key"].map(|key| entry(key).is_absent()) {
            [true, true] => lacks("the keys `tls.crt` and `tls.key`"),
            [true, _] => lacks("the key `tls.crt`"),
            [_, true] => lacks("the key `tls.key`"),
            _ => {}
        },
        Some("basic-auth") if entry("username").is_absent() && entry("password").is_absent() => {
            lacks("the key `username` or `password`");
        }
        Some("ssh-auth") if entry("ssh-privatekey").is_unset() => lacks("a value for the key `ssh-privatekey`"),
        Some("service-account-token")
            if Meta::of(object).annotation("kubernetes.io/service-account.name").is_unset() =>
        {
            lacks("the annotation `kubernetes.io/service-account.name`");
        }
        Some(format @ ("dockercfg" | "dockerconfigjson")) => {
            let key = if format == "dockercfg" { ".dockercfg" } else { ".dockerconfigjson" };
            if entry(key).is_absent() {
                lacks(&format!("the key `{key}`"));
            } else if is_json_object(entry(key)) == Some(false) {
                cx.report_key(Rule::SecretType, entry(key), format!("the value of `{key}` is not a JSON object"))
                    .help("make it with `kubectl create secret docker-registry`");
            }
        }
        _ => {}
    }
}

fn is_json_object(entry: Field<'_>) -> Option<bool> {
    let text = entry.str()?;
    let is_encoded = entry.parent().name() == "data";
    let bytes = if is_encoded { BASE64.decode(text.replace(['\r', '\n'], "")).ok()? } else { text.into() };
    Some(serde_json::from_str::<Option<Map<String, Value>>>(&String::from_utf8_lossy(&bytes)).is_ok())
}
