//! Reads typed fields out of a map, and collects what is wrong with them.

use std::{cell::RefCell, ops::Deref};

use smol_str::SmolStr;

use crate::{
    diagnostic::{Finding, Quoted, nearest},
    project::kustomize::{
        fault,
        tree::{Resolved, Shape, Style, Tag, Value},
    },
    source::Place,
};

/// A string and where it is written. An empty one is not set.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: SmolStr,
    pub place: Place,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Text {
    pub fn to_value(&self) -> Value {
        Value::string(self.text.clone(), self.place)
    }

    pub fn to_quoted_value(&self) -> Value {
        Value { style: Style::SingleQuoted, ..self.to_value() }
    }

    pub fn or<'a>(&'a self, other: &'a Text) -> &'a Text {
        if self.is_empty() { other } else { self }
    }

    /// Where an entry may be either a path or the text of a file: whether it is the text.
    pub fn is_inline(&self) -> bool {
        self.is_empty() || self.contains('\n') || self.contains(": ") || self.starts_with('{') && self.contains(':')
    }
}

pub type Pairs = Vec<(Text, Text)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// An unknown field is a fault, and so is a number where a string belongs.
    Strict,
    /// How Kustomize reads the settings of a plugin, or a file of replacements.
    Lenient,
}

pub struct Decoder {
    manner: Manner,
    faults: RefCell<Vec<Finding>>,
}

/// A map whose fields are asked for by name, in any letter case. A faulty field reads as absent.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub decoder: &'a Decoder,
    map: Option<&'a Value>,
    pub place: Place,
}

impl Decoder {
    pub fn new(manner: Manner) -> Decoder {
        Decoder { manner, faults: RefCell::default() }
    }

    pub fn into_faults(self) -> Vec<Finding> {
        self.faults.into_inner()
    }

    /// Whether nothing has been wrong so far.
    pub fn is_content(&self) -> bool {
        self.faults.borrow().is_empty()
    }

    pub fn report(&self, finding: Finding) {
        self.faults.borrow_mut().push(finding);
    }

    fn shaped<'a>(&self, value: &'a Value, shape: Shape) -> Option<&'a Value> {
        value.expect(shape).map_err(|fault| self.report(*fault)).ok().filter(|()| !value.is_null()).map(|()| value)
    }

    pub fn fields<'a>(&'a self, value: &'a Value) -> Fields<'a> {
        Fields { decoder: self, map: self.shaped(value, Shape::Map), place: value.place }
    }

    fn text(&self, value: &Value) -> Text {
        let place = value.place;
        match self.shaped(value, Shape::Scalar).map(|value| value.resolve(Style::Block)) {
            Some(Ok(Resolved::Str(text))) => Text { text: text.into(), place },
            Some(_) => {
                if self.manner == Manner::Strict {
                    let found = if value.tag() == Some(Tag::Bool) { "a boolean" } else { "a number" };
                    let finding = fault(place, format!("Kustomize needs a string here, but this is {found}"));
                    self.report(finding.with_help("put it in quotes"));
                }
                Text { text: value.to_json(Style::Block).map(|it| it.to_string()).unwrap_or_default().into(), place }
            }
            None => Text { place, ..Text::default() },
        }
    }
}

impl<'a> Fields<'a> {
    /// Reports each field that is not among the `known`, which spaces separate. `what` is the map's name in a message.
    pub fn only(self, what: &str, known: &'static str) -> Fields<'a> {
        let entries = self.map.filter(|_| self.decoder.manner == Manner::Strict).map_or(&[][..], Value::entries);
        for entry in entries.iter().filter(|entry| !known.split(' ').any(|key| key.eq_ignore_ascii_case(&entry.key))) {
            let help = match nearest(&entry.key, known.split(' ')) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "remove it, or check its indentation".into(),
            };
            self.decoder
                .report(fault(entry.key_place, format!("{what} has no field {}", Quoted(&entry.key))).with_help(help));
        }
        self
    }

    pub fn is_present(self) -> bool {
        self.map.is_some()
    }

    /// `None` for null too.
    pub fn get(self, key: &str) -> Option<&'a Value> {
        let mut spellings = self.map?.entries().iter().rev().filter(|entry| entry.key.eq_ignore_ascii_case(key));
        spellings.find(|entry| !entry.value.is_null()).map(|entry| &entry.value)
    }

    pub fn map(self, key: &str) -> Fields<'a> {
        self.get(key).map_or(Fields { map: None, ..self }, |value| self.decoder.fields(value))
    }

    pub fn text(self, key: &str) -> Text {
        self.get(key).map_or(Text { place: self.place, ..Text::default() }, |value| self.decoder.text(value))
    }

    fn items(self, key: &str) -> &'a [Value] {
        self.get(key).and_then(|value| self.decoder.shaped(value, Shape::List)).map_or(&[], Value::items)
    }

    pub fn texts(self, key: &str) -> Vec<Text> {
        self.items(key).iter().map(|item| self.decoder.text(item)).collect()
    }

    pub fn each<T>(self, key: &str, read: impl FnMut(Fields<'a>) -> T) -> Vec<T> {
        self.items(key).iter().map(|item| self.decoder.fields(item)).map(read).collect()
    }

    pub fn pairs(self, key: &str) -> Pairs {
        let entries = self.map(key).map.map_or(&[][..], Value::entries).iter();
        entries.map(|it| (Text { text: it.key.clone(), place: it.key_place }, self.decoder.text(&it.value))).collect()
    }

    fn scalar<T>(self, key: &str, noun: &str, read: impl FnOnce(Resolved<'_>) -> Option<T>) -> Option<T> {
        let value = self.get(key)?;
        let read = value.tag().and_then(|_| read(value.resolve(Style::Block).ok()?));
        if read.is_none() {
            self.decoder.report(fault(value.place, format!("Kustomize needs {noun} for `{key}`")));
        }
        read
    }

    pub fn flag(self, key: &str) -> bool {
        let truth = |it: Resolved<'_>| if let Resolved::Bool(truth) = it { Some(truth) } else { None };
        self.scalar(key, "`true` or `false`", truth).unwrap_or_default()
    }

    pub fn integer(self, key: &str) -> i64 {
        let number = |it: Resolved<'_>| if let Resolved::Int(number) = it { number.try_into().ok() } else { None };
        self.scalar(key, "a whole number", number).unwrap_or_default()
    }
}
