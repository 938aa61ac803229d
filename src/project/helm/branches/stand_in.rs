//! The values that a branch is tried with.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::{
    project::helm::{session::Session, values},
    template::{Data, Map, Origin, Step, Traits, Value, to_json_tree},
};

/// What a value that has to be set may look like. Lists and maps hold two entries, since one fits any indent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Word,
    Number,
    True,
    Map,
    MapOfMaps,
    ListOfMaps,
    ListOfWords,
    TextOfMap,
    TextOfList,
}

impl Shape {
    /// Those that a user might give for a default, best first. Charts often have `{}` for a list, and `[]` for a map.
    pub fn candidates(default: &Value, first: Shape) -> Vec<Shape> {
        use Shape::{ListOfMaps, ListOfWords, MapOfMaps, Number, TextOfList, TextOfMap, True, Word};
        match default.data {
            Data::Map(_) => vec![Shape::Map, MapOfMaps, ListOfMaps, ListOfWords, Word, TextOfMap, TextOfList],
            Data::List(_) => vec![ListOfMaps, ListOfWords, Shape::Map, MapOfMaps, TextOfList, TextOfMap],
            _ => {
                let all = [Word, Shape::Map, ListOfMaps, ListOfWords, MapOfMaps, Number, True, TextOfMap, TextOfList];
                [first].into_iter().chain(all.into_iter().filter(|shape| *shape != first)).collect()
            }
        }
    }

    fn value(self) -> Value {
        let made_up = |data: Data| Value::from(data).with(Traits::STAND_IN);
        let map = |shape: Shape| Map::from_iter([("one", shape.value()), ("two", shape.value())]);
        made_up(match self {
            Shape::Word => "example".into(),
            Shape::Number => Data::Float(1.0),
            Shape::True => true.into(),
            Shape::Map => map(Shape::Word).into(),
            Shape::MapOfMaps => map(Shape::Map).into(),
            Shape::ListOfMaps => vec![Shape::Map.value(), Shape::Map.value()].into(),
            Shape::ListOfWords => vec![Shape::Word.value(), Shape::Word.value()].into(),
            Shape::TextOfMap => "one: example\ntwo: example".into(),
            Shape::TextOfList => "- one: example\n- two: example".into(),
        })
    }
}

#[derive(Clone)]
pub enum Setting {
    Exact(Vec<Step>, Value),
    /// The first shape is the one in use.
    StandIn(Vec<Step>, Vec<Shape>),
    /// The cluster has this API.
    Api(SmolStr),
}

/// The values that settings have put in place, by holder, key and content. A later trial gets the very same ones, so that
/// the machine can tell that they have not changed.
pub type Placed = FxHashMap<(Origin, SmolStr, String), Value>;

impl Setting {
    pub fn path(&self) -> &[Step] {
        match self {
            Setting::Exact(path, _) | Setting::StandIn(path, _) => path,
            Setting::Api(_) => &[],
        }
    }

    fn value(&self) -> Value {
        match self {
            Setting::Exact(_, value) => value.deep_copy(&mut crate::template::Budget::new(None), 0).unwrap_or_default(),
            Setting::StandIn(_, shapes) => shapes[0].value(),
            Setting::Api(_) => Value::default(),
        }
    }

    /// The same for settings that give the same value.
    fn content(&self) -> String {
        match self {
            Setting::Exact(_, value) => {
                format!("{:?} {} {}", value.trace.traits, value.noun(), to_json_tree(value).unwrap_or_default())
            }
            Setting::StandIn(_, shapes) => format!("{:?}", shapes[0]),
            Setting::Api(_) => String::new(),
        }
    }

    /// The machine can undo it. Nothing is set below a value that is no map.
    pub fn apply(&self, session: &mut Session, placed: &mut Placed) {
        if let Setting::Api(api) = self {
            session.more_apis.borrow_mut().insert(api.clone());
        }
        let (machine, mut holder) = (&mut session.machine, session.values.clone());
        for (count, step) in (1..).zip(self.path()) {
            let is_last = count == self.path().len();
            holder = match (step, holder.as_map()) {
                (Step::Key(key), Some(map)) => match map.get(key).filter(|it| !is_last && !it.is_nil()) {
                    Some(inner) => inner,
                    None => {
                        let content = if is_last { self.content() } else { String::new() };
                        let new = placed.entry((holder.trace.origin, key.clone(), content)).or_insert_with(|| {
                            let new =
                                if is_last { self.value() } else { Value::from(Map::default()).with(Traits::STAND_IN) };
                            let new =
                                values::settle_one(new, holder.trace.origin, step.clone(), &mut machine.origins, false);
                            let traits = if new.is_true() || !is_last { Traits::NONE } else { Traits::UNSET };
                            new.with(traits)
                        });
                        machine.put(map, key.clone(), Some(new.clone()));
                        new.clone()
                    }
                },
                (Step::Index(at), _) => holder.as_list().and_then(|items| items.get(*at).cloned()).unwrap_or_default(),
                _ => return,
            };
        }
    }

    /// Whether it decides the same value, or the same API.
    pub fn replaces(&self, other: &Setting) -> bool {
        match (self, other) {
            (Setting::Api(own), Setting::Api(other)) => own == other,
            _ => self.path() == other.path(),
        }
    }

    pub fn name(&self) -> String {
        let mut name = if let Setting::Api(api) = self { api.to_string() } else { String::new() };
        for step in self.path() {
            let _ = match step {
                Step::Key(key) => write!(name, "{}{}", if name.is_empty() { "" } else { "." }, key.replace('.', "\\.")),
                Step::Index(at) => write!(name, "[{at}]"),
                Step::Top | Step::Loose => Ok(()),
            };
        }
        name
    }
}

/// As a flag of `helm template`.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Setting::Api(api) => write!(f, "--api-versions {api}"),
            _ => write!(
                f,
                "{}'{}={}'",
                crate::diagnostic::branch::FLAG,
                self.name(),
                to_json_tree(&self.value()).unwrap_or_default()
            ),
        }
    }
}
