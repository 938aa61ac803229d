//! Finds credentials inside a text by their shape, whatever key the text stands under.

use std::ops::Range;

use super::names::{Naming, naming};

/// How the tokens of well-known services begin. The last is `-----BEGIN` in base64.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "glrt-", "xoxa-", "xoxb-", "xoxp-", "xoxs-",
    "xapp-", "AKIA", "ASIA", "AIza", "ya29.", "sk_live_", "sk_test_", "rk_live_", "sk-ant-", "sk-proj-", "hvs.", "npm_",
    "pypi-Ag", "dop_v1_", "dckr_pat_", "hf_", "SG.", "AGE-SECRET-KEY-", "eyJ", "LS0tLS1CRUdJTi",
];
const SHORTEST_TOKEN: usize = 12;
/// The rest of a URL that holds one of these is its credential.
const WEBHOOKS: [&str; 3] = ["hooks.slack.com/", "/api/webhooks/", "webhook.office.com/"];
/// How far a look ahead goes, so that time stays linear.
const LONGEST_URL: usize = 2048;
const LONGEST_PASSWORD: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// A sentence, in which `secret: ` or `password ` starts no value.
    Prose,
    /// A user's value. Nothing says where a credential in it ends, so it takes the rest.
    Value,
}

pub(super) fn holds_credential(value: &str) -> bool {
    credentials(value, Reading::Value).next().is_some()
}

/// In order, and apart from each other.
pub(super) fn credentials(text: &str, reading: Reading) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(is_in_name)?;
            at = start + bytes[start..].iter().take_while(|byte| is_in_name(byte)).count();
            if let Some(found) = at_word(text, start..at, reading).filter(|found| !found.is_empty()) {
                at = found.end;
                return Some(found);
            }
        }
    })
}

/// The credential that a word is, or that it announces.
fn at_word(text: &str, word: Range<usize>, reading: Reading) -> Option<Range<usize>> {
    let (name, rest) = (&text[word.clone()], &text[word.end..]);
    if name.starts_with("--") && name.contains("-BEGIN") {
        return Some(word.start..text.len());
    }
    let has_prefix = |prefix: &&str| prefix.as_bytes()[..2] == name.as_bytes()[..2] && name.starts_with(prefix);
    if name.len() >= SHORTEST_TOKEN && PREFIXES.iter().any(has_prefix) {
        return Some(word.start..word.end + unbroken(rest, usize::MAX).len());
    }
    if let Some(address) = rest.strip_prefix("://") {
        let found = in_url(unbroken(address, LONGEST_URL))?;
        return Some(word.end + 3 + found.start..word.end + 3 + found.end);
    }
    if rest.starts_with(':')
        && let Some((password, host)) = unbroken(rest, LONGEST_PASSWORD).rsplit_once('@')
        && !host.starts_with("sha256")
        && !password.contains("://")
    {
        return Some(word.start..word.end + password.len());
    }
    if reading == Reading::Value && name.starts_with(".Values.") && naming(name) == Naming::Credential {
        return Some(word);
    }
    let value = announced(name, text[..word.start].ends_with(['?', '&']), rest, reading)?;
    let start = text.len() - value.len();
    let first = unbroken(value.trim_start_matches(['"', '\'']), LONGEST_PASSWORD).trim_end_matches(['"', '\'', ',']);
    let end = if reading == Reading::Value { text.len() } else { start + unbroken(value, usize::MAX).len() };
    (!matches!(first, "true" | "false")).then_some(start..end)
}

/// What follows `name` and its `=`, `:` or space, if that is a credential.
fn announced<'t>(name: &str, is_in_query: bool, rest: &'t str, reading: Reading) -> Option<&'t str> {
    let is_variable = || !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_credential = || match naming(name) {
        Naming::Plain => is_in_query && ["key", "sig", "signature", "code"].iter().any(|end| name.ends_with(end)),
        Naming::Doubtful => is_in_query || name.starts_with('-') || is_variable(),
        Naming::Credential => true,
    };
    let sign = rest.trim_start_matches(['"', '\'', '\\']).trim_start();
    match sign.as_bytes() {
        [b'=', b'=', ..] | [b':', b':', ..] | [] => None,
        [b'=', ..] => is_credential().then(|| sign[1..].trim_start()),
        [b':', ..] => (reading == Reading::Value && is_credential()).then(|| sign[1..].trim_start()),
        _ if !rest.starts_with(char::is_whitespace) && !sign.starts_with(',') => None,
        _ if name.starts_with("--") => is_credential().then(|| sign.trim_start_matches([',', ' '])),
        _ if reading == Reading::Prose => None,
        // `secret` and `token` are also everyday words.
        _ if ["secret", "secrets", "token", "tokens"].iter().any(|word| word.eq_ignore_ascii_case(name)) => {
            is_variable().then_some(sign)
        }
        _ => (name == "Basic" || is_credential() && !name.starts_with("self.")).then_some(sign),
    }
}

/// `address` is a URL without its scheme.
fn in_url(address: &str) -> Option<Range<usize>> {
    // A password that was not escaped may hold `/` and `@`.
    let user = address.rsplit_once('@').map(|(user, _)| user);
    let user =
        user.filter(|user| *user != "git" && user.split('/').next().is_some_and(|it| it == *user || it.contains(':')));
    let user = user.or_else(|| address.split('/').next()?.rsplit_once('@').map(|it| it.0).filter(|it| *it != "git"));
    let hook = || WEBHOOKS.iter().find_map(|hook| Some(address.find(hook)? + hook.len()..address.len()));
    user.map(|user| 0..user.len()).or_else(hook)
}

/// The start of a text, up to white space or the end of a quotation.
fn unbroken(text: &str, most: usize) -> &str {
    let is_past = |&(at, character): &(usize, char)| at >= most || character.is_whitespace() || character == '`';
    &text[..text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)]
}
