//! YAML, JSON, base64, digests and URLs.

use std::{borrow::Cow, fmt::Write};

use base64::{Engine, engine::general_purpose::STANDARD};
use sha2::Digest;

use super::{Function, digests, makes, passes, unfit};
use crate::{
    template::{
        fault::{Fault, Outcome},
        format::show,
        json::{self, Manner},
        machine::Machine,
        reading::from_node,
        trace::{Trace, Traits},
        value::{Data, Map, Value},
        yaml::{Layout, to_yaml},
    },
    yaml::{self, Kind, Node},
};

pub static ALL: &[Function] = &[
    passes("toYaml", "a", |it, args| write_yaml(it, &args[0], Layout::Usual)),
    passes("toYamlPretty", "a", |it, args| write_yaml(it, &args[0], Layout::Pretty)),
    digests("toJson", "a", |it, args| write_json(it, &args[0], Manner::Compact)),
    digests("toRawJson", "a", |it, args| write_json(it, &args[0], Manner::Raw)),
    digests("toPrettyJson", "a", |it, args| write_json(it, &args[0], Manner::Pretty)),
    passes("fromYaml", "s", |it, args| read(it, &args[0], Kind::Map, true)),
    passes("fromYamlArray", "s", |it, args| read(it, &args[0], Kind::List, true)),
    passes("fromJson", "s", |it, args| read(it, &args[0], Kind::Map, is_json(&args[0]))),
    passes("mustFromJson", "s", |it, args| match yaml::documents(args[0].str()).next().filter(|_| is_json(&args[0])) {
        Some(Ok(document)) => from_node(document.root(), &mut |_| args[0].trace, &mut it.budget, 0),
        _ => Err(Fault::operand(args[0].trace, " is given a text that is not JSON")),
    }),
    passes("fromJsonArray", "s", |it, args| read(it, &args[0], Kind::List, is_json(&args[0]))),
    makes("b64enc", "s", |_, args| Ok(STANDARD.encode(bytes_of(args[0].str())).into())),
    makes("b64dec", "s", |_, args| {
        let decoded = STANDARD.decode(args[0].str().replace(['\n', '\r'], ""));
        Ok(decoded.map_or_else(|_| "this is not base64".into(), |bytes| text_of_bytes(&bytes)).into())
    }),
    makes("sha1sum", "s", |_, args| Ok(hex(&sha1::Sha1::digest(bytes_of(args[0].str()))))),
    makes("sha256sum", "s", |_, args| Ok(hex(&sha2::Sha256::digest(bytes_of(args[0].str()))))),
    makes("sha512sum", "s", |_, args| Ok(hex(&sha2::Sha512::digest(bytes_of(args[0].str()))))),
    makes("adler32sum", "s", |_, args| Ok(adler2::adler32_slice(&bytes_of(args[0].str())).to_string().into())),
    digests("urlquery", "a*", |it, args| {
        let text = args.iter().map(|arg| show(arg, &mut it.budget)).collect::<Outcome<String>>()?;
        let encoded: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
        Ok(encoded.replace('*', "%2A").replace("%7E", "~").into())
    }),
    digests("html", "a*", |it, args| {
        let text = args.iter().map(|arg| show(arg, &mut it.budget)).collect::<Outcome<String>>()?;
        let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&#34;"), ('\'', "&#39;")];
        Ok(escapes.iter().fold(text, |text, (plain, escaped)| text.replace(*plain, escaped)).into())
    }),
    makes("urlParse", "s", |_, args| parse_url(&args[0])),
    digests("urlJoin", "m", |_, args| Ok(join_url(&args[0]).into())),
];

/// Go's strings hold any bytes. Each that is not UTF-8 is kept as one of the last characters for private use.
const BYTE_BASE: u32 = 0x10_FF00;

pub fn text_of_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().filter_map(|byte| char::from_u32(BYTE_BASE + u32::from(*byte))));
    }
    text
}

fn bytes_of(text: &str) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character).checked_sub(BYTE_BASE) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes.into()
}

fn hex(bytes: &[u8]) -> Value {
    let mut text = String::with_capacity(bytes.len() * 2);
    bytes.iter().for_each(|byte| _ = write!(text, "{byte:02x}"));
    text.into()
}

fn write_yaml(machine: &mut Machine, value: &Value, layout: Layout) -> Outcome<Value> {
    if value.is_unknown() {
        return Ok(value.clone());
    }
    let text = to_yaml(value, layout, &mut machine.budget, &mut machine.origins)?;
    let trace = Trace { traits: text.traits_in(text.whole()) | value.trace.traits, ..value.trace };
    Ok(Value::from(text).traced(trace))
}

fn write_json(machine: &mut Machine, value: &Value, manner: Manner) -> Outcome<Value> {
    let mut out = String::new();
    json::write(value, manner, &mut out, &mut machine.budget, 0).map(|()| out.into())
}

fn is_json(text: &Value) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text.str()).is_ok()
}

/// As in Helm, text that cannot be read gives a value that says so.
fn read(machine: &mut Machine, text: &Value, wanted: Kind, may_be_valid: bool) -> Outcome<Value> {
    machine.budget.spend(text.str().len() / 4)?;
    let of_all = text.trace.traits.as_choice();
    let mut trace_of = |node: Node<'_>| match &text.data {
        _ if node.is_collection() && !node.is_empty() => Trace::of(of_all),
        Data::Traced(traced) => {
            let marks = traced.marks_in(node.span());
            marks.fold(Trace::of(of_all & Traits::VALUES), |all, mark| machine.origins.join(all, mark.trace))
        }
        _ => text.trace,
    };
    let empty = || if wanted == Kind::Map { Value::from(Map::default()) } else { Value::from(Vec::new()) };
    match yaml::documents(text.str()).find(|it| !it.as_ref().is_ok_and(|it| it.root().is_null())).transpose() {
        Ok(None) if may_be_valid => Ok(empty().traced(text.trace)),
        Ok(Some(document)) if may_be_valid && document.root().kind() == wanted => {
            from_node(document.root(), &mut trace_of, &mut machine.budget, 0)
        }
        _ if text.trace.traits.has_any(Traits::DOUBTFUL.without(Traits::ASSUMED)) => Ok(Value::unknown(false)),
        _ if wanted == Kind::Map => Ok(Map::from_iter([("Error", "this text is no map".into())]).into()),
        _ => Ok(vec!["this text is no list".into()].into()),
    }
}

fn parse_url(url: &Value) -> Outcome<Value> {
    let cut = |text, sign| str::split_once(text, sign).unwrap_or((text, ""));
    let ((rest, fragment), is_in_scheme) =
        (cut(url.str(), '#'), |it: char| it.is_ascii_alphanumeric() || "+-.".contains(it));
    let (rest, query) = cut(rest, '?');
    let is_scheme =
        |scheme: &str| scheme.starts_with(|it: char| it.is_ascii_alphabetic()) && scheme.chars().all(is_in_scheme);
    let (scheme, rest) = rest.split_once(':').filter(|it| is_scheme(it.0)).unwrap_or(("", rest));
    let (authority, path, opaque) = match rest.strip_prefix("//") {
        Some(rest) => rest.find('/').map_or((rest, "", ""), |at| (&rest[..at], &rest[at..], "")),
        None if !scheme.is_empty() && !rest.starts_with('/') => ("", "", rest),
        None => ("", rest, ""),
    };
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let is_port = |port: &str| port.bytes().all(|digit| digit.is_ascii_digit());
    let port = host.rsplit_once(':').filter(|(_, port)| !port.contains(']'));
    let has_stray_colon = scheme.is_empty() && cut(path, '/').0.contains(':');
    if host.contains(' ') || port.is_some_and(|(_, port)| !is_port(port)) || has_stray_colon {
        return Err(unfit(" is given a text that is no URL"));
    }
    let hostname = port.map_or(host, |it| it.0).trim_matches(['[', ']']);
    let (scheme, path) = (scheme.to_ascii_lowercase(), percent_encoding::percent_decode_str(path).decode_utf8_lossy());
    let names = ["scheme", "host", "hostname", "path", "query", "opaque", "fragment", "userinfo"];
    let parts = [&*scheme, host, hostname, &path, query, opaque, fragment, user];
    Ok(names.into_iter().zip(parts.map(|part| Value::from(part).traced(url.trace))).collect::<Map>().into())
}

fn join_url(parts: &Value) -> String {
    let part = |name: &str| parts.as_map().and_then(|map| map.get(name)).unwrap_or_default();
    let around = |before: &str, name: &str, after: &str| match part(name).str() {
        "" => String::new(),
        text => [before, text, after].concat(),
    };
    let authority = around("", "userinfo", "@") + part("host").str();
    let (path, has_scheme) = (part("path").str().replace(' ', "%20"), part("scheme").is_true());
    let opener = if !authority.is_empty() || has_scheme && !path.is_empty() { "//" } else { "" };
    let joint = if !authority.is_empty() && !path.is_empty() && !path.starts_with('/') { "/" } else { "" };
    let middle = if part("opaque").is_true() {
        part("opaque").str().into()
    } else {
        [opener, &authority, joint, &path].concat()
    };
    [around("", "scheme", ":"), middle, around("?", "query", ""), around("#", "fragment", "")].concat()
}
