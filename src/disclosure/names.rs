//! What a name says about the value that it stands for.

use crate::diagnostic::nearest;

/// Each marks a credential wherever it stands in a name, as in `PGPASSWORD`.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "apikey", "accesskey",
    "privatekey", "connectionstring", "authorization",
];
/// Each marks a credential only as a whole word.
const WORDS: &[&str] = &["pass", "pwd", "pw", "creds", "dsn", "salt", "psk", "bearer"];
/// A name that ends in one of these says where a credential is or how it is used, and does not hold it.
#[rustfmt::skip]
const REFERENCES: &[&str] = &[
    "audience", "class", "dir", "enabled", "file", "group", "kind", "length", "method", "mode", "name", "names",
    "namespace", "optional", "path", "policy", "port", "provider", "ref", "refs", "replicas", "seconds", "selector",
    "store", "ttl", "type", "version",
];
/// A name that starts with one of these is a switch, or names an object.
const SWITCHES: &[&str] = &["automount", "create", "enable", "existing", "use"];
/// What may stand before `key` in a name that is about a label or an entry of a map.
const PLAIN_KEYS: &[&str] = &["topology", "label", "map", "merge", "partition", "routing", "cache", "sort"];

/// The fields of a Secret, and the words that the keys of its data are most often made of.
#[rustfmt::skip]
const FAMILIAR: &[&str] = &[
    "access", "admin", "annotations", "api", "auth", "behavior", "ca", "cert", "client", "config", "crt", "data",
    "database", "db", "dockercfg", "dockerconfigjson", "env", "envs", "files", "from", "generator", "host", "id",
    "immutable", "json", "key", "kind", "labels", "literals", "metadata", "name", "namespace", "op", "options",
    "password", "patch", "patches", "path", "port", "private", "properties", "resources", "root", "secret", "spec",
    "string", "target", "tls", "token", "type", "url", "user", "username", "value", "version", "yaml",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Naming {
    Plain,
    /// Such as `auth`, which as often names a service or a section of settings.
    Doubtful,
    Credential,
}

pub(super) fn naming(name: &str) -> Naming {
    if !has_a_telling_part(name) {
        return Naming::Plain;
    }
    // The domain of an annotation says who reads it.
    let name = name.rsplit('/').next().unwrap_or(name);
    let words: Vec<String> = words(name).map(|word| word.trim_end_matches(char::is_numeric).to_lowercase()).collect();
    let is_among = |word: Option<&String>, list: &[&str]| word.is_some_and(|word| list.contains(&&**word));
    let joined = words.concat();
    if is_among(words.last(), REFERENCES) || is_among(words.first(), SWITCHES) || joined.contains("pullsecret") {
        return Naming::Plain;
    }
    let is_key = matches!(&words[..], [.., before, last] if last == "key" && !PLAIN_KEYS.contains(&&**before));
    if is_key
        || STEMS.iter().any(|stem| joined.contains(stem))
        || words.iter().any(|word| WORDS.contains(&&**word) || is_near(word, "password"))
    {
        Naming::Credential
    } else if words.last().is_some_and(|word| word == "auth") {
        Naming::Doubtful
    } else {
        Naming::Plain
    }
}

/// Rules out most names in one pass.
fn has_a_telling_part(name: &str) -> bool {
    let mut last = [0; 3];
    name.bytes().any(|byte| {
        last = [last[1], last[2], byte | 0x20];
        matches!(&last, b"pas" | b"ssw" | b"sec" | b"tok" | b"cre" | b"key" | b"aut" | b"dsn" | b"sal" | b"psk")
            || matches!(&last, b"bea" | b"ect" | [_, b'p', b'w'])
    })
}

pub(super) fn is_reference(name: &str) -> bool {
    words(name).last().is_some_and(|last| REFERENCES.iter().any(|word| word.eq_ignore_ascii_case(last)))
}

/// The parts of `camelCase`, `SNAKE_CASE` and the like.
fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_ascii_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let starts_word = |&at: &usize| {
                let ends_capitals = at > 1 && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || ends_capitals)
            };
            let word;
            (word, rest) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

fn is_spelled_as_a_key(key: &str) -> bool {
    (1..=63).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte))
}

/// Whether a key reads as a name that someone chose, and not as a piece of a password or of base64.
pub fn is_made_of_words(key: &str) -> bool {
    let is_word = |word: &str| match word.bytes().filter(u8::is_ascii_digit).count() {
        0 => word.len() <= 4 || word.len() <= 16 && word.bytes().any(|byte| b"aeiouy".contains(&(byte | 0x20))),
        digits => word.len() <= 4 && digits <= 2,
    };
    let humps = key.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    is_spelled_as_a_key(key) && humps.count() * 4 < key.len() && words(key).all(is_word)
}

/// The stricter test, for a key that could be any line of a Secret's text.
pub(super) fn is_familiar(key: &str) -> bool {
    let is_known = |word: &str| FAMILIAR.iter().any(|known| known.eq_ignore_ascii_case(word));
    is_spelled_as_a_key(key) && words(key).next().is_some() && words(key).all(is_known)
}

/// Whether `written` is `word`, or a slip away from it.
pub(super) fn is_near(written: &str, word: &str) -> bool {
    let slips = if word.len() < 8 { 1 } else { 2 };
    let is_foreign = |byte: &u8| !word.bytes().any(|own| own.eq_ignore_ascii_case(byte));
    written == word
        || written.len().abs_diff(word.len()) <= slips
            && written.bytes().filter(is_foreign).count() <= slips
            && nearest(written, [word]).is_some()
}

/// Also when a slip has misspelt the kind, or joined the next line to it.
pub(super) fn means_secret(kind: &str) -> bool {
    is_near(kind.split(|character: char| !character.is_alphanumeric()).next().unwrap_or(kind), "Secret")
}
