//! Writes values as YAML that kubectl reads as Kustomize means them.

use std::fmt::Write;

use super::{
    Data, Entry, Resolved, Shape, Style, Tag, Value,
    scalar::{needs_escape, spell_float, style_for},
};
use crate::{
    diagnostic::{Finding, Rule},
    project::kustomize::Outcome,
};

const MAX_BYTES: usize = 256 << 20;

/// Appends a map as one document. What Kustomize could not write is a fault, and is printed as unknown.
pub fn print(root: &Value, out: &mut String, faults: &mut Vec<Finding>) -> Outcome<()> {
    Printer { out, faults }.collection(root, 0, Style::Block)
}

struct Printer<'a> {
    out: &'a mut String,
    faults: &'a mut Vec<Finding>,
}

impl Printer<'_> {
    /// Starts where the cursor is, which is at `indent`.
    fn collection(&mut self, value: &Value, indent: usize, around: Style) -> Outcome<()> {
        if self.out.len() > MAX_BYTES {
            return Err(Finding::new(Rule::LimitExceeded, value.place, "the build is larger than 256 MiB").into());
        }
        let within = value.style_within(around);
        for (index, entry) in value.entries().iter().enumerate() {
            pad(self.out, if index == 0 { 0 } else { indent });
            self.faults.extend(entry.check_key().err().map(|fault| *fault));
            key(self.out, &entry.key, indent);
            if has_children(&entry.value) {
                let inner = if entry.value.shape() == Shape::Map { indent + 2 } else { indent };
                self.out.push('\n');
                pad(self.out, inner);
                self.collection(&entry.value, inner, within)?;
            } else {
                self.out.push(' ');
                self.leaf(&entry.value, indent + 2, within);
            }
        }
        for (index, item) in value.items().iter().enumerate() {
            pad(self.out, if index == 0 { 0 } else { indent });
            self.out.push_str("- ");
            if has_children(item) {
                self.collection(item, indent + 2, within)?;
            } else {
                self.leaf(item, indent + 2, within);
            }
        }
        Ok(())
    }

    fn leaf(&mut self, value: &Value, indent: usize, around: Style) {
        let out = &mut *self.out;
        match &value.data {
            Data::List(_) => out.push_str("[]"),
            Data::Map(_) => out.push_str("{}"),
            Data::Scalar(..) => match value.resolve(around) {
                Ok(Resolved::Str(text)) => string(out, &text, style_for(&text), indent),
                Ok(Resolved::Null) => out.push_str("null"),
                Ok(Resolved::Bool(truth)) => out.push_str(if truth { "true" } else { "false" }),
                Ok(Resolved::Int(number)) => _ = write!(out, "{number}"),
                Ok(Resolved::Float(number)) => out.push_str(&spell_float(number)),
                Err(fault) => {
                    out.push_str(Value::unknown(value.place).text());
                    self.faults.push(*fault);
                }
            },
        }
        out.push('\n');
    }
}

fn has_children(value: &Value) -> bool {
    !value.entries().is_empty() || !value.items().is_empty()
}

fn pad(out: &mut String, width: usize) {
    const SPACES: &str = "                                ";
    (0..width / SPACES.len()).for_each(|_| out.push_str(SPACES));
    out.push_str(&SPACES[..width % SPACES.len()]);
}

fn key(out: &mut String, text: &str, indent: usize) {
    /// YAML wants a `?` before a key of more than 1,024 characters, and an escape takes up to six.
    const LONGEST: usize = 1024 / 6;
    let style = Some(style_for(text)).filter(|style| *style != Style::Block).unwrap_or(Style::DoubleQuoted);
    let is_long = text.len() > if style == Style::Plain { 1000 } else { LONGEST };
    out.push_str(if is_long { "? " } else { "" });
    string(out, text, style, indent);
    if is_long {
        out.push('\n');
        pad(out, indent);
    }
    out.push(':');
}

/// A string as it is printed in a map at the left margin.
pub fn spelled(text: &str) -> (Style, String) {
    let (style, mut out) = (style_for(text), String::new());
    string(&mut out, text, style, 2);
    (style, out)
}

pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    string(&mut out, text, Style::DoubleQuoted, 0);
    out
}

fn string(out: &mut String, text: &str, style: Style, indent: usize) {
    match style {
        Style::Plain | Style::Flow => out.push_str(text),
        Style::SingleQuoted => out.extend(["'", &text.replace('\'', "''"), "'"]),
        Style::DoubleQuoted => {
            out.push('"');
            for character in text.chars() {
                match character {
                    '"' | '\\' | '\n' | '\r' | '\t' => out.extend(character.escape_default()),
                    _ if needs_escape(character) => _ = write!(out, "\\u{:04X}", u32::from(character)),
                    _ => out.push(character),
                }
            }
            out.push('"');
        }
        Style::Block | Style::Folded => {
            let body = text.strip_suffix('\n');
            out.push_str(body.map_or("|-", |body| if body.ends_with('\n') { "|+" } else { "|" }));
            for line in body.unwrap_or(text).split('\n') {
                out.push('\n');
                pad(out, if line.is_empty() { 0 } else { indent });
                out.push_str(line);
            }
        }
    }
}

/// Writes YAML that was read from a string back, in its own order and with its own quotes and brackets.
pub fn print_as_written(value: &Value, indent: usize, around: Style, out: &mut String) {
    let within = if has_children(value) { value.style_within(around) } else { Style::Flow };
    let is_block = |child: &Value| has_children(child) && child.style_within(within) != Style::Flow;
    if let Data::Scalar(text, tag) = &value.data {
        let needed = if *tag == Tag::Str || Tag::of_plain(text) == Tag::Str { style_for(text) } else { Style::Plain };
        let style = match (value.style, needed) {
            (Style::Plain, Style::DoubleQuoted) if Tag::of_plain(text) == Tag::Str && !text.contains(needs_escape) => {
                Style::Plain
            }
            (_, Style::Block) if around == Style::Flow => Style::DoubleQuoted,
            (Style::Plain, Style::Plain) if around == Style::Flow && text.contains([',', '[', ']', '{', '}', ':']) => {
                Style::SingleQuoted
            }
            (Style::SingleQuoted | Style::Block | Style::Folded, _) if text.contains(needs_escape) => needed,
            (Style::Plain | Style::Flow, _) => needed,
            (own, _) => own,
        };
        return string(out, text, style, indent.max(2));
    }
    let mut entries: Vec<&Entry> = value.entries().iter().collect();
    entries.sort_by_key(|entry| entry.key_place);
    let brackets = if value.shape() == Shape::Map { ["{", "}"] } else { ["[", "]"] };
    let [open, close] = if within == Style::Flow { brackets } else { ["", ""] };
    out.push_str(open);
    let keyed = entries.into_iter().map(|entry| (Some(entry), &entry.value));
    for (index, (entry, child)) in keyed.chain(value.items().iter().map(|item| (None, item))).enumerate() {
        if index > 0 {
            out.push_str(if within == Style::Flow { ", " } else { "\n" });
            pad(out, if within == Style::Flow { 0 } else { indent });
        }
        let inner = if entry.is_some() && child.shape() == Shape::List { indent } else { indent + 2 };
        match entry {
            Some(entry) if entry.flaw.is_some() => out.extend([&entry.key, ":"]),
            Some(entry) => key(out, &entry.key, indent),
            None if within == Style::Flow => {}
            None => out.push_str("- "),
        }
        if entry.is_some() && is_block(child) {
            out.push('\n');
            pad(out, inner);
        } else if entry.is_some() && !(child.is_null() && child.spelling().is_empty()) {
            out.push(' ');
        }
        print_as_written(child, inner, within, out);
    }
    out.push_str(close);
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::{source::Place, yaml};

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn every_string_is_read_back_as_it_is(text in "([-?:#'\"\\\\{\\[&*!|>%@`,.<=~ \t\r\n01enoxy\u{85}\u{a0}\u{2028}é]|---){0,6}") {
            let (place, value) = (Place::default(), Value::string(text.as_str(), Place::default()));
            let list = Value::list(vec![value.clone(), value], place);
            let root = Value::map(vec![Entry { key: text.as_str().into(), key_place: place, flaw: None, value: list }], place);
            let mut out = String::new();
            print(&root, &mut out, &mut Vec::new()).unwrap();
            let read = yaml::documents(&out).map(|document| document.unwrap().root().to_json()).collect::<Vec<_>>();
            prop_assert_eq!(read, [serde_json::json!({ &text: [&text, &text] })], "{}", out);
        }
    }
}
