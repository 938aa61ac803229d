//! The forms of names, keys and label values.

use std::fmt;

use crate::diagnostic::Quoted;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// RFC 1123 label: `web-1`.
    DnsLabel,
    /// RFC 1035 label, which starts with a letter.
    LetterLabel,
    /// RFC 1123 subdomain: `web.example`.
    Subdomain,
    /// Anything that can be one segment of a URL's path.
    PathSegment,
    /// The key of a label: `example.com/Name_1`.
    Qualified,
    LabelValue,
    /// An IANA service name: `http-2`.
    PortName,
}

/// What is wrong with a name. It reads on from the name: "`Web` has a capital letter".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Empty,
    TooLong { length: usize, limit: usize },
    Character(char),
    Other(&'static str),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => f.write_str("is empty"),
            Self::TooLong { length, limit } => write!(f, "has {length} characters where at most {limit} fit"),
            Self::Character(capital) if capital.is_ascii_uppercase() => f.write_str("has a capital letter"),
            Self::Character(' ') => f.write_str("has a space"),
            Self::Character(other) => write!(f, "has the character {}", Quoted(other.encode_utf8(&mut [0; 4]))),
            Self::Other(flaw) => f.write_str(flaw),
        }
    }
}

impl Form {
    pub fn accepts(self, text: &str) -> bool {
        self.check(text).is_ok()
    }

    pub fn check(self, text: &str) -> Result<(), Flaw> {
        let has = classes(text);
        match self {
            Self::DnsLabel => word(text, has, 63, IN_LABEL),
            Self::LetterLabel => {
                word(text, has, 63, IN_LABEL)?;
                unless(text.as_bytes()[0].is_ascii_digit(), "starts with a digit")
            }
            Self::Subdomain => {
                word(text, has, 253, IN_LABEL | DOT)?;
                let is_bad_pair = |pair: &[u8]| matches!(pair, b".." | b".-" | b"-.");
                let is_flawed = has & DOT != 0 && text.as_bytes().windows(2).any(is_bad_pair);
                unless(is_flawed, "has a dot that is not between letters or digits")
            }
            Self::PathSegment => {
                characters(text, has, !(SLASH | PERCENT))?;
                unless(matches!(text, "." | ".."), "is only dots")
            }
            Self::Qualified if has & SLASH == 0 => word(text, has, 63, IN_VALUE),
            Self::Qualified => {
                let (prefix, name) = text.split_at(text.bytes().rposition(|byte| byte == b'/').unwrap_or_default());
                let (name, has) = (&name[1..], classes(&name[1..]));
                // Most keys with a prefix have this one.
                if prefix != "app.kubernetes.io" && !Self::Subdomain.accepts(prefix) {
                    unless(prefix.contains('/'), "has more than one `/`")?;
                    return Err(Flaw::Other("needs a lower-case domain before its `/`"));
                }
                unless(name.is_empty(), "has nothing after its `/`")?;
                word(name, has, 63, IN_VALUE)
            }
            Self::LabelValue if text.is_empty() => Ok(()),
            Self::LabelValue => word(text, has, 63, IN_VALUE),
            Self::PortName => {
                word(text, has, 15, IN_LABEL)?;
                unless(text.as_bytes().windows(2).any(|pair| pair == b"--"), "has two dashes in a row")?;
                unless(has & LOWER == 0, "has no letter")
            }
        }
    }

    /// What to write.
    pub fn help(self) -> &'static str {
        match self {
            Self::DnsLabel => "use up to 63 lower-case letters, digits and `-`, with a letter or digit at each end",
            Self::LetterLabel => {
                "use up to 63 lower-case letters, digits and `-`, starting with a letter and not ending in `-`"
            }
            Self::Subdomain => {
                "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end"
            }
            Self::PathSegment => "use a name without `/` and `%`",
            Self::Qualified => {
                "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, \
                 after an optional prefix such as `example.com/`"
            }
            Self::LabelValue => "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
            Self::PortName => {
                "use up to 15 lower-case letters, digits and single `-` between them, with at least one letter"
            }
        }
    }
}

const LOWER: u8 = 1;
const DIGIT_OR_DASH: u8 = 2;
const CAPITAL_OR_UNDERSCORE: u8 = 4;
const DOT: u8 = 8;
const SLASH: u8 = 16;
const PERCENT: u8 = 32;
const OTHER: u8 = 64;
const IN_LABEL: u8 = LOWER | DIGIT_OR_DASH;
const IN_VALUE: u8 = IN_LABEL | CAPITAL_OR_UNDERSCORE | DOT;

static CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = match byte as u8 {
            b'a'..=b'z' => LOWER,
            b'0'..=b'9' | b'-' => DIGIT_OR_DASH,
            b'A'..=b'Z' | b'_' => CAPITAL_OR_UNDERSCORE,
            b'.' => DOT,
            b'/' => SLASH,
            b'%' => PERCENT,
            _ => OTHER,
        };
        byte += 1;
    }
    table
};

/// The classes of all its bytes together.
#[inline]
fn classes(text: &str) -> u8 {
    text.bytes().fold(0, |all, byte| all | CLASSES[usize::from(byte)])
}

/// `has` is the [`classes`] of the text.
#[inline]
fn word(text: &str, has: u8, limit: usize, allowed: u8) -> Result<(), Flaw> {
    let (Some(first), Some(last)) = (text.bytes().next(), text.bytes().next_back()) else { return Err(Flaw::Empty) };
    characters(text, has, allowed)?;
    if text.len() > limit {
        return Err(Flaw::TooLong { length: text.len(), limit });
    }
    unless(!first.is_ascii_alphanumeric(), "does not start with a letter or digit")?;
    unless(!last.is_ascii_alphanumeric(), "does not end with a letter or digit")
}

#[inline]
fn characters(text: &str, has: u8, allowed: u8) -> Result<(), Flaw> {
    if has & !allowed == 0 {
        return Ok(());
    }
    let is_refused = |character: &char| classes(character.encode_utf8(&mut [0; 4])) & !allowed != 0;
    text.chars().find(is_refused).map_or(Ok(()), |character| Err(Flaw::Character(character)))
}

#[inline]
fn unless(is_flawed: bool, flaw: &'static str) -> Result<(), Flaw> {
    if is_flawed { Err(Flaw::Other(flaw)) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::{Form::*, *};

    #[test]
    fn each_form_draws_its_own_line() {
        let long = "a".repeat(64);
        let cases: [(Form, &[&str], &[&str]); 7] = [
            (DnsLabel, &["a", "1web", "a--b", &long[1..]], &["", "Web", "a.b", "-a", "a-", "wéb", &long]),
            (LetterLabel, &["web-1"], &["1web", ""]),
            (Subdomain, &["a.b", "1.2.3.4", &long], &["a..b", "a.-b", "a.", "a_b", &"a".repeat(254)]),
            (PathSegment, &["system:Node é", "..."], &["a/b", "50%", ".", ".."]),
            (Qualified, &["A.b_c-D", "example.com/Name"], &["", "a/b/c", "/a", "a/", "Example.com/a", "_a", &long]),
            (LabelValue, &["", "A_1.x"], &["a b", "a/b", "-", &long]),
            (PortName, &["http", "1a"], &["80", "80-90", "HTTP", "a--b", "http-metrics-port"]),
        ];
        for (form, good, bad) in cases {
            good.iter().for_each(|text| assert_eq!(form.check(text), Ok(()), "{form:?} {text}"));
            bad.iter().for_each(|text| assert!(!form.accepts(text), "{form:?} {text}"));
        }
    }
}
