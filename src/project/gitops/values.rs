//! The values of a release, as a tree that is written out for its chart.

use smol_str::SmolStr;

use super::{key::Key, reading::lay_over};
use crate::{
    diagnostic::{Finding, Rule},
    project::{
        helm::INTEGER,
        kustomize::tree::{Entry, Resolved, Shape, Style, Tag, Value, quoted},
        placeholder::{self, Syntax},
    },
    source::{Place, Span},
};

/// Helm's limits for the path of `--set`.
const DEEPEST: usize = 30;
const LARGEST_INDEX: usize = 65_536;
/// No scalar of a file has this style, so it can mark the integers of `--set`.
const SET: Style = Style::Flow;

#[derive(Clone)]
pub struct Values {
    pub tree: Value,
    /// Some come from what we cannot read, so any may be set.
    pub is_open: bool,
    /// They fail the release.
    pub faults: Vec<Finding>,
}

enum Step {
    Key(SmolStr),
    Index(usize),
}

impl Values {
    pub fn new(place: Place) -> Values {
        Values { tree: Value::empty(Shape::Map, place), is_open: false, faults: Vec::new() }
    }

    pub fn add(&mut self, upper: &Value) {
        match upper.shape() {
            Shape::Map => lay_over(&mut self.tree, upper),
            _ if placeholder::is_in(upper.text(), Syntax::Any) => self.is_open = true,
            _ => self.faults.push(Finding::new(Rule::RenderFailed, upper.place, "Helm's values must be a map")),
        }
    }

    pub fn add_documents(&mut self, read: Result<Vec<Value>, Box<Finding>>) {
        match read {
            Ok(documents) => documents.iter().for_each(|document| self.add(document)),
            Err(fault) => self.faults.push(*fault),
        }
    }

    pub fn add_to(&self, key: &mut Key) {
        key.add((self.is_open, self.faults.iter().map(|fault| (fault.place, &fault.message)).collect::<Vec<_>>()));
        self.faults.iter().for_each(|fault| key.add_place(fault.place));
        key.add_value(&self.tree);
    }

    /// As `--set` does, for a path such as `a.b[0].c`, which stands at `place`.
    pub fn set(&mut self, path: &str, place: Place, value: Value) {
        let Some(steps) = steps(path).filter(|_| !placeholder::is_in(path, Syntax::Any)) else {
            return self.is_open = true;
        };
        let mut holder = &mut self.tree;
        let null = || Value::scalar("null", Tag::Null, place);
        for step in steps {
            let shape = if matches!(step, Step::Key(_)) { Shape::Map } else { Shape::List };
            if holder.shape() != shape {
                *holder = Value::empty(shape, place);
            }
            let inner = match step {
                Step::Key(key) => {
                    if holder.get(&key).is_none() {
                        holder.insert(Entry::new(key.clone(), place, null()));
                    }
                    holder.get_mut(&key)
                }
                Step::Index(at) => holder.items_mut().map(|items| {
                    items.resize_with(items.len().max(at + 1), null);
                    &mut items[at]
                }),
            };
            let Some(inner) = inner else { return };
            holder = inner;
        }
        *holder = value;
    }

    /// The text, and the place of each key and value in it. With `hides`, a placeholder or a secret is unknown.
    pub fn write(&self, hides: bool) -> (String, Vec<(Span, Place)>) {
        let mut writer = Writer { text: String::new(), places: Vec::new(), hides };
        for entry in self.tree.entries() {
            writer.entry(entry);
            writer.text.push('\n');
        }
        (writer.text, writer.places)
    }
}

/// What `--set` makes of a value's text.
pub fn typed(text: &str, place: Place) -> Value {
    let list = text.strip_prefix('{').and_then(|it| it.strip_suffix('}')).filter(|it| !it.starts_with('{'));
    if let Some(items) = list {
        return Value::list(items.split(',').map(|item| typed_scalar(item, place)).collect(), place);
    }
    typed_scalar(text, place)
}

fn typed_scalar(text: &str, place: Place) -> Value {
    let lowered = text.to_ascii_lowercase();
    match (&*lowered, text.parse::<i64>().ok().filter(|_| text == "0" || !text.starts_with('0'))) {
        ("true" | "false", _) => Value::scalar(lowered, Tag::Bool, place),
        ("null", _) => Value::scalar(lowered, Tag::Null, place),
        (_, Some(number)) => Value { style: SET, ..Value::scalar(number.to_string(), Tag::Int, place) },
        _ => Value::string(text, place),
    }
}

fn steps(path: &str) -> Option<Vec<Step>> {
    const DOT: &str = "\u{0}";
    let mut all = Vec::new();
    for part in path.replace("\\.", DOT).split('.') {
        let mut pieces = part.split('[');
        all.push(Step::Key(pieces.next().filter(|key| !key.is_empty())?.replace(DOT, ".").into()));
        for index in pieces {
            all.push(Step::Index(index.strip_suffix(']')?.parse().ok().filter(|at| *at <= LARGEST_INDEX)?));
        }
    }
    (all.len() <= DEEPEST).then_some(all)
}

struct Writer {
    text: String,
    places: Vec<(Span, Place)>,
    hides: bool,
}

impl Writer {
    fn put(&mut self, text: &str, place: Place) {
        self.places.push((Span::new(self.text.len(), self.text.len() + text.len()), place));
        self.text.push_str(text);
    }

    fn entry(&mut self, entry: &Entry) {
        self.put(&quoted(&entry.key), entry.key_place);
        self.text.push_str(": ");
        self.value(&entry.value);
    }

    fn value(&mut self, value: &Value) {
        let [open, close] = match value.shape() {
            Shape::Scalar => return self.put(&self.scalar(value), value.place),
            Shape::List => ["[", "]"],
            Shape::Map => ["{", "}"],
        };
        self.put(open, value.place);
        for entry in value.entries() {
            self.entry(entry);
            self.text.push_str(",\n ");
        }
        for item in value.items() {
            self.value(item);
            self.text.push_str(",\n ");
        }
        self.text.push_str(close);
    }

    fn scalar(&self, value: &Value) -> String {
        let is_unknown = value.is_secret || placeholder::is_in(value.text(), Syntax::NoActions);
        match value.resolve(Style::Block) {
            _ if self.hides && is_unknown => quoted(Value::unknown(value.place).text()),
            Ok(Resolved::Str(text)) => quoted(&text),
            Ok(Resolved::Int(number)) if value.style == SET => format!("{INTEGER} {number}"),
            Ok(Resolved::Int(_) | Resolved::Float(_)) => value.spelling().into(),
            Ok(Resolved::Bool(truth)) => truth.to_string(),
            Ok(Resolved::Null) | Err(_) => "null".into(),
        }
    }
}
