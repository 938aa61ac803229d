//! The values that templates work on. Their types are Go's, since templates ask for them and fail on them.

use std::{
    cell::{Cell, Ref, RefCell},
    collections::BTreeMap,
    mem,
    rc::Rc,
};

use smol_str::SmolStr;

use super::{
    budget::Budget,
    fault::Outcome,
    reads::{Question, Read},
    text::Text,
    trace::{Trace, Traits},
};

#[derive(Clone, Default)]
pub struct Value {
    pub data: Data,
    pub trace: Trace,
}

#[derive(Clone, Default)]
pub enum Data {
    /// What a pipeline makes of `Nil`. Unlike that, it has every field, and passes for an empty map.
    #[default]
    Absent,
    Nil,
    Bool(bool),
    Int(i64),
    Int64(i64),
    Float(f64),
    Str(SmolStr),
    /// A string of several lines that knows where each piece came from.
    Traced(Rc<Text>),
    List(Rc<Items>),
    Map(Map),
    Object(Rc<dyn Object>),
    /// It could be anything. Conditions take it for this truth.
    Unknown(bool),
}

/// A value with methods.
pub trait Object {
    /// `None` if it has no such field or method.
    fn member(&self, name: &str, args: &[Value]) -> Option<Outcome<Value>>;
    /// What it is printed and gone through as.
    fn plain(&self) -> Value;
}

pub struct Items(pub Vec<Value>);

/// Templates change a map in place, and all its holders see that.
#[derive(Clone)]
pub struct Map(Rc<Entries>);

thread_local!(static MAPS_MADE: Cell<u64> = const { Cell::new(0) });

struct Entries {
    id: u64,
    all: RefCell<BTreeMap<SmolStr, Value>>,
    /// A missing key gives an empty string.
    holds_strings: bool,
}

/// A loop can nest values deeper than the stack could follow. What lies that deep is leaked.
fn drop_nested<T>(inner: T) {
    thread_local!(static DEPTH: Cell<u16> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth > 500 {
        return mem::forget(inner);
    }
    DEPTH.set(depth + 1);
    drop(inner);
    DEPTH.set(depth);
}

impl Drop for Items {
    fn drop(&mut self) {
        drop_nested(mem::take(&mut self.0));
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        drop_nested(self.all.take());
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::new(BTreeMap::new(), false)
    }
}

impl Map {
    fn new(all: BTreeMap<SmolStr, Value>, holds_strings: bool) -> Map {
        Map(Rc::new(Entries { id: MAPS_MADE.replace(Map::next_id() + 1), all: RefCell::new(all), holds_strings }))
    }

    /// A later map has a higher one.
    pub(super) fn id(&self) -> u64 {
        self.0.id
    }

    pub(super) fn next_id() -> u64 {
        MAPS_MADE.get()
    }

    fn ask(&self, question: Question<'_>) -> Ref<'_, BTreeMap<SmolStr, Value>> {
        Read::new(self.id(), question).note();
        self.0.all.borrow()
    }

    /// The reads that get another answer if a key is set, or else removed.
    pub(super) fn upset_by(&self, key: &str, is_set: bool) -> [Read; 3] {
        let may_flip = self.0.all.borrow().len() <= usize::from(!is_set);
        let last = if may_flip { Question::IsEmpty } else { Question::All };
        [Question::Key(key), Question::All, last].map(|question| Read::new(self.id(), question))
    }

    pub fn has(&self, key: &str) -> bool {
        self.ask(Question::Key(key)).contains_key(key)
    }

    pub fn of_strings(entries: impl IntoIterator<Item = (SmolStr, Value)>) -> Map {
        Map::new(entries.into_iter().collect(), true)
    }

    pub fn holds_strings(&self) -> bool {
        self.0.holds_strings
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.ask(Question::Key(key)).get(key).cloned()
    }

    /// No map may be changed while this is held.
    pub fn view(&self) -> Ref<'_, BTreeMap<SmolStr, Value>> {
        self.ask(Question::All)
    }

    pub fn entries(&self) -> Vec<(SmolStr, Value)> {
        self.view().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Sets or removes a key, and returns what it had.
    pub fn put(&self, key: SmolStr, value: Option<Value>) -> Option<Value> {
        match value {
            Some(value) => self.0.all.borrow_mut().insert(key, value),
            None => self.0.all.borrow_mut().remove(&key),
        }
    }
}

impl<K: Into<SmolStr>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Map {
        let mut all = BTreeMap::new();
        all.extend(entries.into_iter().map(|(key, value)| (key.into(), value)));
        Map::new(all, false)
    }
}

impl<T: Into<Data>> From<T> for Value {
    fn from(data: T) -> Value {
        Value { data: data.into(), trace: Trace::NONE }
    }
}

impl From<bool> for Data {
    fn from(truth: bool) -> Data {
        Data::Bool(truth)
    }
}

impl From<&str> for Data {
    fn from(text: &str) -> Data {
        Data::Str(text.into())
    }
}

impl From<String> for Data {
    fn from(text: String) -> Data {
        Data::Str(text.into())
    }
}

impl From<Vec<Value>> for Data {
    fn from(items: Vec<Value>) -> Data {
        Data::List(Rc::new(Items(items)))
    }
}

impl From<Map> for Data {
    fn from(map: Map) -> Data {
        Data::Map(map)
    }
}

impl From<Text> for Data {
    fn from(text: Text) -> Data {
        Data::Traced(Rc::new(text))
    }
}

impl Value {
    pub fn unknown(truth: bool) -> Value {
        Value::from(Data::Unknown(truth)).with(Traits::UNKNOWN)
    }

    pub fn with(mut self, traits: Traits) -> Value {
        self.trace.traits |= traits;
        self
    }

    pub fn traced(self, trace: Trace) -> Value {
        Value { trace, ..self }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::Str(text) => Some(text),
            Data::Traced(text) => Some(&text.text),
            _ => None,
        }
    }

    /// Empty for what is no string.
    pub fn str(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        if let Data::List(items) = &self.data { Some(&items.0) } else { None }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Data::Int(number) | Data::Int64(number) = self.data { Some(number) } else { None }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.data, Data::Nil | Data::Absent)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    /// Whether nothing could tell the two apart, not even a change to one of them.
    pub fn is(&self, other: &Value) -> bool {
        let is_same = match (&self.data, &other.data) {
            (Data::Absent, Data::Absent) | (Data::Nil, Data::Nil) => true,
            (Data::Bool(a), Data::Bool(b)) | (Data::Unknown(a), Data::Unknown(b)) => a == b,
            (Data::Int(a), Data::Int(b)) | (Data::Int64(a), Data::Int64(b)) => a == b,
            (Data::Float(a), Data::Float(b)) => a.to_bits() == b.to_bits(),
            (Data::Str(a), Data::Str(b)) => a == b,
            (Data::Traced(a), Data::Traced(b)) => Rc::ptr_eq(a, b),
            (Data::List(a), Data::List(b)) => Rc::ptr_eq(a, b),
            (Data::Map(a), Data::Map(b)) => Rc::ptr_eq(&a.0, &b.0),
            (Data::Object(a), Data::Object(b)) => Rc::ptr_eq(a, b),
            _ => false,
        };
        is_same && self.trace == other.trace
    }

    pub fn is_true(&self) -> bool {
        match &self.data {
            Data::Absent | Data::Nil => false,
            Data::Bool(truth) | Data::Unknown(truth) => *truth,
            Data::Int(number) | Data::Int64(number) => *number != 0,
            Data::Float(number) => *number != 0.0,
            Data::Str(_) | Data::Traced(_) => !self.str().is_empty(),
            Data::List(items) => !items.0.is_empty(),
            Data::Map(map) => !map.ask(Question::IsEmpty).is_empty(),
            Data::Object(object) => object.plain().is_true(),
        }
    }

    /// Go's names of its type, and of its kind.
    pub fn go_names(&self) -> (&'static str, &'static str) {
        match &self.data {
            Data::Absent | Data::Nil | Data::Unknown(_) => ("<nil>", "invalid"),
            Data::Bool(_) => ("bool", "bool"),
            Data::Int(_) => ("int", "int"),
            Data::Int64(_) => ("int64", "int64"),
            Data::Float(_) => ("float64", "float64"),
            Data::Str(_) | Data::Traced(_) => ("string", "string"),
            Data::List(_) => ("[]interface {}", "slice"),
            Data::Map(map) if map.holds_strings() => ("map[string]string", "map"),
            Data::Map(_) => ("map[string]interface {}", "map"),
            Data::Object(object) => object.plain().go_names(),
        }
    }

    /// For messages.
    pub fn noun(&self) -> &'static str {
        match &self.data {
            Data::Absent | Data::Nil | Data::Unknown(_) => "a value that is not set",
            Data::Bool(_) => "a boolean",
            Data::Int(_) => "an `int`",
            Data::Int64(_) => "an `int64`",
            Data::Float(_) => "a number (`float64`)",
            Data::Str(_) | Data::Traced(_) => "a string",
            Data::List(_) => "a list",
            Data::Map(_) => "a map",
            Data::Object(_) => "an object",
        }
    }

    pub fn deep_copy(&self, budget: &mut Budget, depth: usize) -> Outcome<Value> {
        budget.descend(depth)?;
        let mut copy = |value: &Value| value.deep_copy(budget, depth + 1);
        let data = match &self.data {
            Data::List(items) => items.0.iter().map(copy).collect::<Outcome<Vec<_>>>()?.into(),
            Data::Map(map) => {
                let mut all = map.view().clone();
                all.values_mut().try_for_each(|value| copy(value).map(|new| *value = new))?;
                Data::Map(Map::new(all, map.holds_strings()))
            }
            other => other.clone(),
        };
        Ok(Value { data, trace: self.trace })
    }

    pub fn deep_equals(&self, other: &Value, budget: &mut Budget, depth: usize) -> Outcome<bool> {
        budget.descend(depth)?;
        let mut all = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
            for (a, b) in pairs {
                if !a.deep_equals(b, budget, depth + 1)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        match (&self.data, &other.data) {
            (Data::Bool(a), Data::Bool(b)) => Ok(a == b),
            (Data::Int(a), Data::Int(b)) | (Data::Int64(a), Data::Int64(b)) => Ok(a == b),
            (Data::Float(a), Data::Float(b)) => Ok(a == b),
            (Data::List(a), Data::List(b)) if a.0.len() == b.0.len() => all(&mut a.0.iter().zip(&b.0)),
            (Data::Map(a), Data::Map(b)) if a.view().keys().eq(b.view().keys()) => {
                all(&mut a.view().values().zip(b.view().values()))
            }
            _ => Ok(self.is_nil() && other.is_nil() || self.as_str().is_some() && self.as_str() == other.as_str()),
        }
    }
}
