//! The tree that a build edits. Every key and value keeps the place that set it, and a copy shares all its children.

mod link;
mod print;
mod read;
mod scalar;

use std::sync::Arc;

pub use link::Link;
pub use print::{print, print_as_written, quoted, spelled};
pub use read::{Dialect, Document, read, read_embedded};
pub use scalar::{Resolved, Tag, is_string_for_kubectl};
use smol_str::SmolStr;

use super::{Outcome, fault};
use crate::{
    diagnostic::{Finding, Rule},
    project::placeholder,
    source::Place,
};

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    /// Kustomize keeps a field's quotes when it sets a new value, which can turn a number into a string.
    pub style: Style,
    /// Of a scalar's text. For a map or list, of its key, or else of the first thing inside it.
    pub place: Place,
    /// It was copied out of a Secret, so no message may show it.
    pub is_secret: bool,
    pub link: Link,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// A `|` scalar, or an indented collection.
    Block,
    /// A `>` scalar.
    Folded,
    /// `[…]` or `{…}`.
    Flow,
}

#[derive(Clone, Debug)]
pub enum Data {
    Scalar(SmolStr, Tag),
    List(Arc<Children<Value>>),
    /// Sorted by key.
    Map(Arc<Children<Entry>>),
}

#[derive(Clone, Debug)]
pub struct Children<T> {
    pub all: Vec<T>,
    /// The last patch that added, replaced or removed one of them.
    pub changed_at: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: SmolStr,
    pub key_place: Place,
    pub flaw: Option<KeyFlaw>,
    pub value: Value,
}

/// Kustomize reads such a key, and fails only if it is still there when the object is written out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyFlaw {
    NotAString,
    /// The entry has the first value, and the place of the last key.
    Repeated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    List,
    Map,
}

impl Shape {
    pub fn noun(self) -> &'static str {
        match self {
            Shape::Scalar => "a single value",
            Shape::List => "a list",
            Shape::Map => "a map",
        }
    }
}

impl Entry {
    /// Kustomize writes a new key without quotes.
    pub fn new(key: impl Into<SmolStr>, key_place: Place, value: Value) -> Entry {
        let key = key.into();
        Entry { flaw: (Tag::of_plain(&key) != Tag::Str).then_some(KeyFlaw::NotAString), key, key_place, value }
    }

    pub fn check_key(&self) -> Outcome<()> {
        match self.flaw {
            None => Ok(()),
            Some(KeyFlaw::NotAString) => {
                Err(fault(self.key_place, "Kustomize takes this key for a number or the like, and needs a string")
                    .with_help("quote the key; in a generator, a label or an annotation, start it with a letter")
                    .into())
            }
            Some(KeyFlaw::Repeated) => Err(fault(self.key_place, "Kustomize refuses a key that is set twice")
                .with_related(self.value.place, "it is set here first")
                .with_help("keep one")
                .into()),
        }
    }
}

impl Value {
    fn new(data: Data, place: Place) -> Value {
        Value { data, style: Style::Plain, place, is_secret: false, link: Link::default() }
    }

    pub fn scalar(text: impl Into<SmolStr>, tag: Tag, place: Place) -> Value {
        Value::new(Data::Scalar(text.into(), tag), place)
    }

    /// In quotes, if kubectl would otherwise take it for something else.
    pub fn string(text: impl Into<SmolStr>, place: Place) -> Value {
        let text = text.into();
        let style = if text.is_empty() || is_string_for_kubectl(&text) { Style::Plain } else { Style::DoubleQuoted };
        Value { style, ..Value::scalar(text, Tag::Str, place) }
    }

    /// Stands for a value that lies in a gap. Checks pass over it as over any placeholder.
    pub fn unknown(place: Place) -> Value {
        Value::string(placeholder::UNKNOWN, place)
    }

    pub fn list(all: Vec<Value>, place: Place) -> Value {
        Value::new(Data::List(Arc::new(Children { all, changed_at: None })), place)
    }

    /// The keys must differ.
    pub fn map(mut all: Vec<Entry>, place: Place) -> Value {
        all.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        Value::new(Data::Map(Arc::new(Children { all, changed_at: None })), place)
    }

    pub fn empty(shape: Shape, place: Place) -> Value {
        match shape {
            Shape::Scalar => Value::scalar("", Tag::Unset, place),
            Shape::List => Value::list(Vec::new(), place),
            Shape::Map => Value::map(Vec::new(), place),
        }
    }

    pub fn shape(&self) -> Shape {
        match self.data {
            Data::Scalar(..) => Shape::Scalar,
            Data::List(_) => Shape::List,
            Data::Map(_) => Shape::Map,
        }
    }

    pub fn tag(&self) -> Option<Tag> {
        if let Data::Scalar(_, tag) = self.data { Some(tag) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.tag() == Some(Tag::Null)
    }

    /// Null, or a map or list without children.
    pub fn is_vacant(&self) -> bool {
        self.is_null() || self.shape() != Shape::Scalar && self.items().is_empty() && self.entries().is_empty()
    }

    /// A scalar as it is spelled. Empty for a map or list.
    pub fn spelling(&self) -> &str {
        if let Data::Scalar(text, _) = &self.data { text } else { "" }
    }

    /// The same, but empty for null too.
    pub fn text(&self) -> &str {
        if self.is_null() { "" } else { self.spelling() }
    }

    pub fn items(&self) -> &[Value] {
        if let Data::List(list) = &self.data { &list.all } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Data::Map(map) = &self.data { &map.all } else { &[] }
    }

    pub fn items_mut(&mut self) -> Option<&mut Vec<Value>> {
        if let Data::List(list) = &mut self.data { Some(&mut Arc::make_mut(list).all) } else { None }
    }

    /// The caller keeps them sorted.
    pub fn entries_mut(&mut self) -> Option<&mut Vec<Entry>> {
        if let Data::Map(map) = &mut self.data { Some(&mut Arc::make_mut(map).all) } else { None }
    }

    fn position(&self, key: &str) -> Option<usize> {
        const SEARCHED_IN_TURN: usize = 16;
        match self.entries() {
            few if few.len() <= SEARCHED_IN_TURN => few.iter().position(|entry| entry.key == key),
            many => many.binary_search_by(|entry| entry.key.as_str().cmp(key)).ok(),
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.position(key).map(|at| &self.entries()[at])
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entry(key).map(|entry| &entry.value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        let at = self.position(key)?;
        Some(&mut self.entries_mut()?[at].value)
    }

    /// The value at a path with dots, unless it is null.
    pub fn at(&self, path: &str) -> Option<&Value> {
        path.split('.').try_fold(self, Value::get).filter(|value| !value.is_null())
    }

    /// Empty if the key is absent or null.
    pub fn text_of(&self, key: &str) -> &str {
        self.get(key).map_or("", Value::text)
    }

    /// Replaces the whole entry, or adds it. Does nothing to what is no map.
    pub fn insert(&mut self, entry: Entry) {
        let Some(entries) = self.entries_mut() else { return };
        match entries.binary_search_by(|it| it.key.cmp(&entry.key)) {
            Ok(at) => entries[at] = entry,
            Err(at) => entries.insert(at, entry),
        }
    }

    /// Sets a field. One that is there keeps its key and its quotes.
    pub fn set(&mut self, key: &str, key_place: Place, value: Value) {
        match self.get_mut(key) {
            Some(old) => *old = old.replaced_by(value),
            None => self.insert(Entry::new(key, key_place, value)),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Entry> {
        let at = self.position(key)?;
        Some(self.entries_mut()?.remove(at))
    }

    /// `new` in this value's quotes. To repeat a value is not to set it, so then it keeps its place.
    pub fn replaced_by(&self, new: Value) -> Value {
        let is_repeated = self.tag().is_some() && self.tag() == new.tag() && self.spelling() == new.spelling();
        Value {
            style: self.style,
            place: if is_repeated { self.place } else { new.place },
            link: self.link.changed(),
            ..new
        }
    }

    /// This scalar with other text, whose type is left to its spelling.
    pub fn respelled(&self, text: impl Into<SmolStr>) -> Value {
        Value { data: Data::Scalar(text.into(), Tag::Unset), link: self.link.changed(), ..*self }
    }

    pub fn changed_at(&self) -> Option<Place> {
        match &self.data {
            Data::Scalar(..) => None,
            Data::List(list) => list.changed_at,
            Data::Map(map) => map.changed_at,
        }
    }

    pub fn note_change(&mut self, place: Place) {
        match &mut self.data {
            Data::Scalar(..) => {}
            Data::List(list) => Arc::make_mut(list).changed_at = Some(place),
            Data::Map(map) => Arc::make_mut(map).changed_at = Some(place),
        }
    }

    /// Each child with its key, which is empty in a list.
    pub fn children(&self) -> impl Iterator<Item = (&str, &Value)> {
        let entries = self.entries().iter().map(|entry| (entry.key.as_str(), &entry.value));
        entries.chain(self.items().iter().map(|item| ("", item)))
    }

    /// A copy with the children that `change` returns. `None` if it returns none, so that nothing is copied in vain.
    pub fn with_children(&self, mut change: impl FnMut(&str, &Value) -> Outcome<Edited>) -> Outcome<Edited> {
        let mut copy: Edited = None;
        for (index, (key, child)) in self.children().enumerate() {
            let Some(new) = change(key, child)? else { continue };
            match &mut copy.get_or_insert_with(|| self.clone()).data {
                Data::Map(map) => Arc::make_mut(map).all[index].value = new,
                Data::List(list) => Arc::make_mut(list).all[index] = new,
                Data::Scalar(..) => {}
            }
        }
        Ok(copy)
    }

    pub fn expect(&self, shape: Shape) -> Outcome<()> {
        if self.shape() == shape || self.is_null() {
            return Ok(());
        }
        Err(fault(self.place, format!("Kustomize needs {} here, but this is {}", shape.noun(), self.shape().noun()))
            .into())
    }

    /// A value that is copied into itself again and again would double each time.
    pub fn check_copy(&self, depth: usize, place: Place) -> Outcome<()> {
        const MAX_BYTES: usize = 4 << 20;
        const MAX_DEPTH: usize = 200;
        fn fits(value: &Value, depth: usize, room: &mut usize) -> bool {
            *room = room.saturating_sub(value.spelling().len() + 16);
            *room > 0 && depth < MAX_DEPTH && value.children().all(|(_, child)| fits(child, depth + 1, room))
        }
        if fits(self, depth, &mut { MAX_BYTES }) {
            return Ok(());
        }
        let message = "this sets a value that is larger than 4 MiB, or nested more than 200 levels deep";
        Err(Finding::new(Rule::LimitExceeded, place, message).into())
    }
}

/// The new value, or `None` if the old one stays.
pub type Edited = Option<Value>;
