//! YAML and JSON files inside a ConfigMap or a Secret, which the server takes as any text.

use std::{borrow::Cow, cell::Cell, fmt};

use rustc_hash::FxHashSet;
use serde::{
    Deserialize,
    de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor},
};

use crate::{
    diagnostic::{Quoted, Rule},
    rules::{Check, on},
    schema::{Context, Field},
    source::Span,
    yaml::{self, Node, Oddity, Style},
};

pub const CHECKS: &[Check] = &[
    on("core.ConfigMap", |object, cx| files(object.get("data"), cx)),
    on("core.Secret", |object, cx| files(object.get("stringData"), cx)),
];

struct Fault {
    /// From 0.
    line: usize,
    /// `None` for a key that is set twice.
    syntax: Option<String>,
    help: &'static str,
}

const REPEATED: &str = "keep one: a program reads only one of them, or refuses the file";

fn files(map: Field<'_>, cx: &mut Context<'_>) {
    for (key, entry) in map.entries() {
        let (Some((_, ending)), Some(text)) = (key.rsplit_once('.'), entry.text()) else { continue };
        let text = text.trim_start_matches('\u{feff}');
        let (language, fault) = match ending {
            "json" => ("JSON", json_fault(text)),
            "yaml" | "yml" => ("YAML", yaml_fault(text)),
            _ => continue,
        };
        let Some(fault) = fault.filter(|fault| !may_be_a_template(text, fault.line)) else { continue };
        let (name, number) = (Quoted(key), fault.line + 1);
        let message = match &fault.syntax {
            Some(what) => format!("{name} is not valid {language} at its line {number}: {what}"),
            None => format!("line {number} of {name} sets a key a second time"),
        };
        let line = entry.node().and_then(|node| line_in_block(node, fault.line));
        cx.report(Rule::EmbeddedFile, entry, message)
            .help(fault.help)
            .with(|finding| finding.place.span = line.unwrap_or(finding.place.span));
    }
}

/// Programs and their start scripts fill many files in before they parse them.
fn may_be_a_template(text: &str, line: usize) -> bool {
    let has_mark = |line: &str| ["{{", "{%", "$", "%", "<", "@", "__", "ENC["].iter().any(|mark| line.contains(mark));
    let is_directive =
        |line: &str| ["{{", "{%", "{#", "<%", "${", "$(", "#@"].iter().any(|it| line.trim_start().starts_with(it));
    text.lines().skip(line.saturating_sub(1)).take(line.min(1) + 1).any(has_mark)
        || text.lines().any(is_directive)
        // Such as a reference to a password manager.
        || !text.trim().contains(['{', '[', '\n'])
}

/// Under `|`, each line of the value is a line of the manifest.
fn line_in_block(node: Node<'_>, line: usize) -> Option<Span> {
    let (start, source) = (node.span().start as usize, node.source());
    let written = source.get(start..).filter(|it| node.style() == Style::Block && it.starts_with('|'))?;
    let line = line.min(node.text().trim_end().lines().count().checked_sub(1)?);
    let (at, _) = written.match_indices('\n').nth(line)?;
    let whole = written[at + 1..].lines().next()?;
    let begin = start + at + 1 + whole.len() - whole.trim_start().len();
    (!whole.trim().is_empty()).then(|| Span::new(begin, begin + whole.trim().len()))
}

fn yaml_fault(text: &str) -> Option<Fault> {
    let line_of = |span: Span| text.bytes().take(span.start as usize).filter(|&byte| byte == b'\n').count();
    yaml::documents(text).find_map(|document| match document {
        Ok(document) => document.oddities.iter().find_map(|oddity| match *oddity {
            // To kubectl `y` and `on` are one key, and to most programs two.
            Oddity::DuplicateKey { first, last } if text.get(first.range()) == text.get(last.range()) => {
                Some(Fault { line: line_of(last), syntax: None, help: REPEATED })
            }
            _ => None,
        }),
        Err(error) => yaml::is_malformed(text).then(|| Fault {
            line: line_of(error.span),
            help: error.help.unwrap_or("correct the file"),
            syntax: Some(error.message),
        }),
    })
}

fn json_fault(text: &str) -> Option<Fault> {
    let is_repeated = Cell::new(false);
    let mut reader = serde_json::Deserializer::from_str(text);
    // One value after another is a log or a stream.
    let error = loop {
        if reader.end().is_ok() {
            return None;
        } else if let Err(error) = NoRepeats(&is_repeated).deserialize(&mut reader) {
            break error;
        }
    };
    let (line, reason) = (error.line().saturating_sub(1), error.to_string());
    if is_repeated.get() {
        return Some(Fault { line, syntax: None, help: REPEATED });
    }
    // Comments show that the program reads a wider JSON. Depth, range and surrogates are limits of this parser.
    let has_comments = text
        .lines()
        .any(|it| ["//", "/*", "#"].iter().any(|mark| it.trim_start().starts_with(mark)) || it.contains(" //"));
    if has_comments || ["recursion", "out of range", "surrogate", "hex escape"].iter().any(|it| reason.contains(it)) {
        return None;
    }
    let what = match reason.split(" at line ").next().unwrap_or_default() {
        _ if error.is_eof() => "it ends before all brackets and quotes are closed",
        "trailing comma" => "a `,` stands before a closing bracket",
        "key must be a string" => "a key lacks its double quotes",
        "invalid escape" => "a backslash starts no escape",
        reason if reason.starts_with("expected `,`") => "a `,` or a closing bracket is missing",
        reason if reason.starts_with("control character") => "a string holds a tab or a line break",
        _ => "something unexpected stands here",
    };
    Some(Fault { line, syntax: Some(what.into()), help: "correct this line, or the end of the one above it" })
}

/// Reads any JSON value and keeps nothing. It stops at a key that an object has twice, and notes that.
#[derive(Clone, Copy)]
struct NoRepeats<'a>(&'a Cell<bool>);

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for NoRepeats<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, _: $type) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for NoRepeats<'_> {
    type Value = ();

    accept!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut keys = FxHashSet::default();
        while let Some(key) = entries.next_key::<Key<'de>>()? {
            // Such keys stand in for comments.
            let is_comment = key.0.is_empty() || key.0.starts_with(['/', '#', '_']);
            if !is_comment && !keys.insert(key) {
                self.0.set(true);
                return Err(A::Error::custom("a repeated key"));
            }
            entries.next_value_seed(self)?;
        }
        Ok(())
    }
}
