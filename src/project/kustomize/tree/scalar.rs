//! The type of a scalar, which for Kustomize follows from its tag, its quotes and its spelling in YAML 1.2.

use std::borrow::Cow;

use super::{Data, Edited, Link, Style, Value};
use crate::yaml::scalar::{looks_like_no_string, timestamp};
use crate::{
    project::kustomize::{Outcome, fault},
    yaml::{self, Kind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// The spelling decides when the object is written out.
    Unset,
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    Str,
}

#[derive(Debug, PartialEq)]
pub enum Resolved<'a> {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(Cow<'a, str>),
}

impl Tag {
    pub fn of_plain(text: &str) -> Tag {
        Tag::from_kubectl(yaml::scalar::resolve(text.as_bytes()), text)
    }

    /// `kind` is what kubectl's YAML 1.1 makes of the unquoted `text`.
    pub(super) fn from_kubectl(kind: Kind, text: &str) -> Tag {
        match kind {
            Kind::Null => Tag::Null,
            Kind::Bool if text.len() >= "true".len() => Tag::Bool,
            Kind::Int | Kind::Float if whole_number(text).is_some() => Tag::Int,
            Kind::Int | Kind::Float => Tag::Float,
            _ if timestamp(text).is_some() => Tag::Timestamp,
            _ => Tag::Str,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Tag::Null => "null",
            Tag::Bool => "a boolean",
            Tag::Int => "a whole number",
            Tag::Float => "a number",
            Tag::Timestamp => "a date",
            Tag::Unset | Tag::Str => "a string",
        }
    }
}

pub fn is_string_for_kubectl(text: &str) -> bool {
    yaml::scalar::resolve(text.as_bytes()) == Kind::Str
}

fn whole_number(text: &str) -> Option<i128> {
    let small = yaml::scalar::small_decimal(text.as_bytes()).map(i128::from);
    small.or_else(|| yaml::scalar::whole_number(&text.replace('_', "")))
}

/// The shortest spelling, with an exponent from a million on, as Go writes it into YAML.
pub(super) fn spell_float(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

/// Kustomize writes a `>` scalar out and reads it again, which adds or loses a line break beside an indented line.
fn refolded(text: &str) -> Option<String> {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let is_quoted_instead = text.ends_with(' ')
        || text.contains(" \n")
        || text.contains(|it| needs_escape(it) && !matches!(it, '\n' | '\t') || it > '\u{ffff}');
    if is_quoted_instead {
        return None;
    }
    let adds_breaks = !is_indented(text.trim_start_matches('\n'));
    let (mut new, mut rest) = (String::new(), text);
    while let Some((line, after)) = rest.split_once('\n') {
        rest = after.trim_start_matches('\n');
        let (breaks, is_flush) = (1 + after.len() - rest.len(), !line.is_empty() && !is_indented(line));
        let is_added = is_flush && adds_breaks && (!rest.is_empty() || breaks > 1);
        let is_taken = is_flush && !rest.is_empty() && !is_indented(rest);
        match breaks + usize::from(is_added) - usize::from(is_taken) {
            0 => new.extend([line, " "]),
            count => new.extend([line, &"\n".repeat(count)]),
        }
    }
    Some(new + rest)
}

impl Value {
    /// What Kustomize writes for a scalar. `around` is [`Style::Flow`] anywhere inside `[…]` or `{…}`.
    pub fn resolve(&self, around: Style) -> Outcome<Resolved<'_>> {
        let (text, tag) = (self.spelling(), self.tag().unwrap_or(Tag::Null));
        if tag == Tag::Str {
            let is_folded = self.style == Style::Folded && around != Style::Flow;
            return Ok(Resolved::Str(is_folded.then(|| refolded(text)).flatten().map_or(text.into(), Cow::Owned)));
        }
        let spelled = Tag::of_plain(text);
        let is_quoted = !matches!(self.style, Style::Plain | Style::Flow) || text.is_empty() && around == Style::Flow;
        if tag != Tag::Unset && tag != spelled && (tag, spelled) != (Tag::Float, Tag::Int) {
            let message = format!("this value replaces {}, and Kustomize cannot read it as one", tag.noun());
            return Err(fault(self.place, message).with_help("give the field a first value of the same type").into());
        }
        Ok(match spelled {
            _ if is_quoted && (tag == Tag::Unset || tag == spelled) => Resolved::Str(text.into()),
            Tag::Null => Resolved::Null,
            Tag::Bool => Resolved::Bool(text.eq_ignore_ascii_case("true")),
            Tag::Int => Resolved::Int(whole_number(text).unwrap_or_default()),
            Tag::Float => match yaml::scalar::float(text).filter(|number| number.is_finite()) {
                Some(number) if number.fract() == 0.0 && number.abs() < 1e19 => Resolved::Int(number as i128),
                Some(number) => Resolved::Float(number),
                None => return Err(fault(self.place, "this is not a number that JSON can hold").into()),
            },
            Tag::Timestamp => Resolved::Str(timestamp(text).unwrap_or_default().into()),
            Tag::Unset | Tag::Str => Resolved::Str(text.into()),
        })
    }

    pub fn style_within(&self, around: Style) -> Style {
        if around == Style::Flow { around } else { self.style }
    }

    pub fn to_json(&self, around: Style) -> Outcome<serde_json::Value> {
        let within = self.style_within(around);
        Ok(match &self.data {
            Data::List(list) => list.all.iter().map(|item| item.to_json(within)).collect::<Outcome<_>>()?,
            Data::Map(map) => {
                let entries = map.all.iter().map(|entry| Ok((entry.key.as_str(), entry.value.to_json(within)?)));
                entries.collect::<Outcome<_>>()?
            }
            Data::Scalar(..) => match self.resolve(around)? {
                Resolved::Null => serde_json::Value::Null,
                Resolved::Bool(truth) => truth.into(),
                Resolved::Int(number) => i64::try_from(number).map_or_else(|_| (number as f64).into(), Into::into),
                Resolved::Float(number) => number.into(),
                Resolved::Str(text) => text.into(),
            },
        })
    }

    /// The value after a trip through JSON, which fixes each type and forgets needless quotes.
    pub fn through_json(&self, around: Style) -> Outcome<Edited> {
        if self.tag().is_none() {
            self.entries().iter().try_for_each(super::Entry::check_key)?;
            let new = self.with_children(|_, child| child.through_json(self.style_within(around)))?;
            let new = new.or_else(|| (self.style == Style::Flow).then(|| self.clone()));
            return Ok(new.map(|new| Value { style: Style::Block, ..new }));
        }
        let (text, tag): (Cow<'_, str>, Tag) = match self.resolve(around)? {
            Resolved::Null => ("null".into(), Tag::Null),
            Resolved::Bool(truth) => (if truth { "true" } else { "false" }.into(), Tag::Bool),
            Resolved::Int(number) if number.abs() < 1_000_000 => (number.to_string().into(), Tag::Int),
            Resolved::Int(number) => (spell_float(number as f64).into(), Tag::Float),
            Resolved::Float(number) => (spell_float(number).into(), Tag::Float),
            Resolved::Str(text) => (text, Tag::Str),
        };
        let style = if tag == Tag::Str { style_for(&text) } else { Style::Plain };
        let is_same =
            style == self.style && Some(tag) == self.tag() && text == self.spelling() && self.link == Link::default();
        Ok((!is_same).then(|| Value { data: Data::Scalar(text.into(), tag), style, link: Link::default(), ..*self }))
    }
}

pub(super) fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Quotes only where they are needed, as Kustomize does: Flux fills variables into this text.
pub(super) fn style_for(text: &str) -> Style {
    let bytes = text.as_bytes();
    let is_simple = bytes.iter().fold(true, |is_simple, byte| is_simple & matches!(byte, b'$'..=b'9' | b';'..=b'~'));
    if !is_simple && text.contains(needs_escape) {
        let fits_a_block = text.contains('\n')
            && !text.starts_with([' ', '\t', '\n'])
            && !text.contains(|it| needs_escape(it) && !matches!(it, '\n' | '\t'));
        return if fits_a_block { Style::Block } else { Style::DoubleQuoted };
    }
    if looks_like_no_string(text) || text == "<<" {
        return Style::DoubleQuoted;
    }
    let starts_badly = match bytes {
        [b'-' | b'?' | b':'] | [b'-' | b'?' | b':', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] => b" !\"#%&'*,>@[]`{|}".contains(first),
        [] => true,
    };
    let goes_on_badly = !is_simple && (text.ends_with([' ', ':']) || text.contains(": ") || text.contains(" #"));
    if starts_badly || goes_on_badly { Style::SingleQuoted } else { Style::Plain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_respelled_as_rfc_3339() {
        assert_eq!(timestamp("2001-1-2").as_deref(), Some("2001-01-02T00:00:00Z"));
        assert_eq!(timestamp("2001-01-02t3:04:05.50+02:00").as_deref(), Some("2001-01-02T03:04:05.5+02:00"));
        for text in ["2001-13-01", "2001-01-02T03:04:05", "2001-01-02 03:04:05Z", "2001-01-02-a"] {
            assert_eq!(timestamp(text), None, "{text}");
        }
    }

    #[test]
    fn large_and_small_numbers_get_an_exponent() {
        assert_eq!([1.5, 999_999.0, 1e6, 0.000_01].map(spell_float), ["1.5", "999999", "1e+06", "1e-05"]);
    }
}
