//! Go's regular expressions, rewritten for the `regex` crate.
//!
//! The two differ in many small ways: Go's `\d \w \s \b` are ASCII, a `{` that starts no count is literal, and inside a
//! class `[`, `&&` and a stray `-` are ordinary. So a pattern is parsed as Go does, and written out with no shorthand.

use std::cell::RefCell;
use std::fmt::Write;
use std::sync::{Arc, OnceLock};

pub use regex::Regex;
use regex::RegexBuilder;
use rustc_hash::FxHashMap;

const MAX_REPEAT: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Go refuses the pattern, for this reason.
    Syntax(&'static str),
    /// Go may take it, but we cannot run it.
    Unsupported,
}

/// A pattern that is compiled when it is first used.
#[derive(Debug)]
pub struct LazyPattern {
    source: Box<str>,
    compiled: OnceLock<Result<Regex, Flaw>>,
}

impl LazyPattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    /// Shares the compiled form with recent uses of the same text: schemas repeat their patterns many times over.
    pub fn cached(source: &str) -> Arc<Self> {
        const KEPT: usize = 256;
        thread_local!(static CACHE: RefCell<FxHashMap<Box<str>, Arc<LazyPattern>>> = RefCell::default());
        CACHE.with_borrow_mut(|cache| {
            if cache.len() > KEPT {
                cache.clear();
            }
            cache.entry(source.into()).or_insert_with(|| Arc::new(Self::new(source))).clone()
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn regex(&self) -> Result<&Regex, Flaw> {
        let compile = || {
            let translated = translate(&self.source).map_err(Flaw::Syntax)?;
            RegexBuilder::new(&translated).size_limit(64 << 20).build().map_err(|_| Flaw::Unsupported)
        };
        self.compiled.get_or_init(compile).as_ref().map_err(|flaw| *flaw)
    }

    pub fn syntax_error(&self) -> Option<&'static str> {
        syntax_error(&self.source)
    }
}

/// Why Go would refuse the pattern. Far cheaper than compiling it.
pub fn syntax_error(source: &str) -> Option<&'static str> {
    translate(source).err()
}

type Step<T = ()> = Result<T, &'static str>;

fn translate(source: &str) -> Step<String> {
    let out = String::with_capacity(source.len() * 2);
    let mut translator = Translator { rest: source, out, atom: None, groups: Vec::new(), heaviest: 1 };
    while let Some(letter) = translator.next() {
        translator.piece(letter)?;
    }
    if translator.groups.is_empty() { Ok(translator.out) } else { Err("a `(` is never closed") }
}

struct Translator<'s> {
    rest: &'s str,
    out: String,
    /// How many times over the counts inside the last atom multiply. `None` where nothing can be repeated.
    atom: Option<u32>,
    /// The `heaviest` of each enclosing group.
    groups: Vec<u32>,
    heaviest: u32,
}

impl Translator<'_> {
    fn next(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn literal(&mut self, letter: char) {
        if letter.is_ascii_alphanumeric() {
            self.out.push(letter);
        } else if letter.is_ascii_punctuation() && !matches!(letter, '<' | '>') {
            self.out.extend(['\\', letter]);
        } else {
            let _ = write!(self.out, "\\x{{{:x}}}", u32::from(letter));
        }
    }

    fn piece(&mut self, letter: char) -> Step {
        let before = self.atom.replace(1);
        match letter {
            '*' | '+' | '?' => return self.repeat(letter.encode_utf8(&mut [0; 4]), 1, before),
            '{' => match self.count() {
                Some((low, high)) if low.max(high.unwrap_or(0)) > MAX_REPEAT || high.is_some_and(|high| high < low) => {
                    return Err("a count is above 1000, or its ends are the wrong way round");
                }
                Some((low, Some(high))) => return self.repeat(&format!("{{{low},{high}}}"), high, before),
                Some((low, None)) => return self.repeat(&format!("{{{low},}}"), low, before),
                None => self.literal('{'),
            },
            '(' => return self.open(),
            ')' => {
                self.atom = Some(self.heaviest);
                self.heaviest = self.heaviest.max(self.groups.pop().ok_or("a `)` closes nothing")?);
                self.out.push(')');
            }
            '|' => {
                self.atom = None;
                self.out.push('|');
            }
            '^' | '$' | '.' => self.out.push(letter),
            '[' => return self.class(),
            '\\' => return self.escape(),
            _ => self.literal(letter),
        }
        Ok(())
    }

    /// Reads `n}`, `n,}` or `n,m}` after a `{`.
    fn count(&mut self) -> Option<(u32, Option<u32>)> {
        let end = self.rest.find(|letter: char| !letter.is_ascii_digit() && letter != ',')?;
        let (inside, after) = (&self.rest[..end], self.rest[end..].strip_prefix('}')?);
        let number = |text: &str| {
            let is_number = text == "0" || !text.is_empty() && !text.starts_with('0') && !text.contains(',');
            is_number.then(|| text.parse().unwrap_or(u32::MAX))
        };
        let (low, high) = inside.split_once(',').unwrap_or((inside, inside));
        let count = (number(low)?, if high.is_empty() { None } else { Some(number(high)?) });
        self.rest = after;
        Some(count)
    }

    fn repeat(&mut self, written: &str, times: u32, atom: Option<u32>) -> Step {
        let weight = atom.ok_or("a repetition has nothing before it, or follows another")? * times.max(1);
        if weight > MAX_REPEAT {
            return Err("nested counts come to more than 1000");
        }
        (self.atom, self.heaviest) = (None, self.heaviest.max(weight));
        self.out += written;
        if self.eat("?") {
            self.out.push('?');
        }
        Ok(())
    }

    fn open(&mut self) -> Step {
        self.atom = None;
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err("Go has no look-ahead or look-behind");
        }
        let mut opener = String::from("(");
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let (name, rest) =
                self.rest.split_once('>').filter(|(name, _)| is_name(name)).ok_or("a group has a bad name")?;
            let named = format!("(?<{name}>");
            // The crate takes no name twice, nor one that starts with a digit.
            if !name.starts_with(char::is_numeric) && self.out.len() < 4096 && !self.out.contains(&named) {
                opener = named;
            }
            self.rest = rest;
        } else if self.eat("?") {
            let flags;
            (flags, self.rest) = self.rest.split_at(self.rest.bytes().take_while(|b| b"imsU-".contains(b)).count());
            let is_well_formed = flags.matches('-').count() < 2 && !flags.ends_with('-');
            if is_well_formed && self.eat(")") {
                self.out.extend(["(?", flags, ")"].into_iter().filter(|_| !flags.is_empty()));
                return Ok(());
            }
            if !(is_well_formed && self.eat(":")) {
                return Err("Go does not have this kind of `(?` group");
            }
            opener = format!("(?{flags}:");
        }
        self.groups.push(std::mem::replace(&mut self.heaviest, 1));
        self.out.push_str(&opener);
        Ok(())
    }

    fn escape(&mut self) -> Step {
        if self.eat("Q") {
            let quoted;
            (quoted, self.rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|letter| self.literal(letter));
        } else if let Some(anchor) = ["A", "z", "b", "B"].into_iter().find(|anchor| self.eat(anchor)) {
            self.out.extend(["(?-u:\\", anchor, ")"]);
        } else if !self.named_class()? {
            let letter = self.escaped_letter()?;
            self.literal(letter);
        }
        Ok(())
    }

    /// Reads `d`, `pL` or the like after a backslash, if one is there.
    fn named_class(&mut self) -> Step<bool> {
        let Some(letter) = self.rest.chars().next().filter(|letter| "dDwWsSpP".contains(*letter)) else {
            return Ok(false);
        };
        self.next();
        let mut is_negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            's' => r"\t\n\f\r\x20".to_owned(),
            _ => {
                let parts = if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(1) };
                let name;
                (name, self.rest) = parts.ok_or("a `\\p` class is not complete")?;
                is_negated ^= name.starts_with('^');
                format!("\\p{{{}}}", name.trim_start_matches('^'))
            }
        };
        self.out.extend([if is_negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    fn escaped_letter(&mut self) -> Step<char> {
        const UNKNOWN: &str = "it has an escape that Go does not have";
        let start = self.rest;
        let code = match self.next().ok_or("it ends with a backslash")? {
            'a' => Some(7),
            'f' => Some(12),
            'n' => Some(10),
            'r' => Some(13),
            't' => Some(9),
            'v' => Some(11),
            first @ '0'..='9' => {
                let digits;
                (digits, self.rest) =
                    start.split_at(start.bytes().take(3).take_while(|b| (b'0'..=b'7').contains(b)).count());
                if first != '0' && digits.len() < 2 {
                    return Err("Go has no back-references");
                }
                u32::from_str_radix(digits, 8).ok()
            }
            'x' => {
                let parts = if self.eat("{") { self.rest.split_once('}') } else { self.rest.split_at_checked(2) };
                let digits;
                (digits, self.rest) = parts.ok_or(UNKNOWN)?;
                u32::from_str_radix(digits, 16).ok()
            }
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
        };
        // A surrogate matches nothing, and neither does the noncharacter that stands in for it.
        code.filter(|code| *code <= 0x10_ffff).map(|code| char::from_u32(code).unwrap_or('\u{fffe}')).ok_or(UNKNOWN)
    }

    fn class(&mut self) -> Step {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.eat("]") {
            if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
                let known = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
                known
                    .split(' ')
                    .find(|known| *known == name.trim_start_matches('^'))
                    .ok_or("a `[:class:]` is unknown")?;
                self.out.extend(["[:", name, ":]"]);
                self.rest = rest;
                continue;
            }
            let start = self.rest;
            if self.eat("\\") && self.named_class()? {
                continue;
            }
            self.rest = start;
            let low = self.class_letter()?;
            self.literal(low);
            if !self.rest.starts_with("-]") && self.eat("-") {
                let high = Some(self.class_letter()?).filter(|high| *high >= low).ok_or("a range runs backwards")?;
                self.out.push('-');
                self.literal(high);
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn class_letter(&mut self) -> Step<char> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escaped_letter(),
            letter => Ok(letter),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn patterns_mean_what_they_mean_in_go() {
        let cases = [
            (r"^\d+$", "42", "٤٢"),
            (r"^[\w-.]+$", "a-b.c", "é"),
            (r"^\w{1,253}$", "abc", ""),
            (r"^{x}a{,2}$", "{x}a{,2}", "aa"),
            (r"^[a&&b[]$", "&", "c"),
            (r"^[]a]$", "]", "b"),
            (r"^[^\W_]$", "a", "_"),
            (r"\bé", "aé", " é"),
            (r"^\Q.*\E\/\<$", ".*/<", "a/<"),
            (r"(?i)^(?P<n>a|b)\101\x41$", "Baa", "c"),
            (r"^[[:alpha:]\p{Greek}]\PL$", "λ1", "λa"),
            ("^a$", "a", "a\n"),
        ];
        for (pattern, hit, miss) in cases {
            let pattern = LazyPattern::new(pattern);
            let regex = pattern.regex().unwrap();
            assert!(regex.is_match(hit) && !regex.is_match(miss), "{pattern:?}");
        }
    }

    #[test]
    fn what_go_refuses_is_refused() {
        for pattern in [
            "(?!a)",
            r"(a)\1",
            "a**",
            "*a",
            "(a",
            "a)",
            "[a",
            "[z-a]",
            "a{1001}",
            "(a{100}){11}",
            r"\Z",
            r"\u00e9",
            "(?x)a",
        ] {
            assert!(syntax_error(pattern).is_some(), "{pattern}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn what_is_accepted_compiles(pattern in r"[-a1,dwb&~é<\\\[\]^$(){}|*+?.:]{0,9}") {
            prop_assert_ne!(LazyPattern::new(&pattern).regex().err(), Some(Flaw::Unsupported));
        }
    }
}
