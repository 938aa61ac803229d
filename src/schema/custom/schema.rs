//! A custom resource's schema, ready to check objects against.

use std::sync::{Arc, OnceLock};

use serde_json::Value as Json;

use crate::{
    cel::{CompileError, Data, ListKind, Names, Program},
    source::Place,
    syntax::{pattern::LazyPattern, string_format::StringFormat},
};

/// The JSON types that a value may have, one bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    const NAMES: [(&str, &str); 7] = [
        ("object", "a map"),
        ("array", "a list"),
        ("string", "a string"),
        ("integer", "a whole number"),
        ("number", "a number"),
        ("boolean", "true or false"),
        ("null", "null"),
    ];
    pub const ANY: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    pub const ARRAY: Self = Self(2);
    pub const STRING: Self = Self(4);
    pub const INTEGER: Self = Self(8);
    pub const NUMBER: Self = Self(16);
    pub const BOOLEAN: Self = Self(32);
    pub const NULL: Self = Self(64);

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|(known, _)| *known == name).map(|bit| Self(1 << bit))
    }

    pub fn of(data: Data<'_>) -> Self {
        match data {
            Data::Map(..) => Self::OBJECT,
            Data::List(..) => Self::ARRAY,
            Data::Int(_) => Self::INTEGER,
            Data::Double(_) => Self::NUMBER,
            Data::Bool(_) => Self::BOOLEAN,
            Data::Null => Self::NULL,
            _ => Self::STRING,
        }
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether this is the one type, null aside.
    pub fn is_only(self, other: Self) -> bool {
        self.or(Self::NULL) == other.or(Self::NULL)
    }

    pub fn admit(self, found: Self) -> bool {
        self == Self::ANY || self.has(found) || found == Self::INTEGER && self.has(Self::NUMBER)
    }

    /// Such as "a string or a whole number".
    pub fn describe(self) -> String {
        let named = Self::NAMES.iter().enumerate().filter(|(bit, _)| self.has(Self(1 << bit)));
        named.map(|(_, (_, words))| *words).collect::<Vec<_>>().join(" or ")
    }
}

/// What becomes of the keys of a map that are not among its properties, and match none of its patterns.
#[derive(Default)]
pub enum Others {
    #[default]
    Kept,
    Refused,
    Checked(Box<Schema>),
}

#[derive(Default)]
pub struct Schema {
    /// Its key in the CRD or schema file.
    pub place: Place,
    pub types: Types,
    pub is_nullable: bool,
    /// An object with its own `apiVersion`, `kind` and `metadata`.
    pub is_resource: bool,
    /// A server-side apply replaces the map whole.
    pub is_atomic_map: bool,
    /// Whether this schema or any below it has rules.
    pub has_rules: bool,
    /// Sorted by name.
    pub properties: Vec<(Box<str>, Schema)>,
    /// Each holds for every key that its pattern matches, be it among the properties or not.
    pub patterns: Vec<(Arc<LazyPattern>, Schema)>,
    pub others: Others,
    pub items: Option<Box<Schema>>,
    pub list_kind: ListKind,
    pub list_keys: Vec<Box<str>>,
    pub format: Option<&'static StringFormat>,
    pub default: Option<Box<Json>>,
    pub constraints: Vec<Constraint>,
    pub rules: Vec<Validation>,
}

pub enum Constraint {
    Required(Vec<Box<str>>),
    Enum(Vec<Json>),
    Pattern(Arc<LazyPattern>),
    /// Of a string, list or map, as `Types` says.
    MinSize(Types, usize),
    MaxSize(Types, usize),
    Minimum {
        bound: f64,
        is_exclusive: bool,
    },
    Maximum {
        bound: f64,
        is_exclusive: bool,
    },
    MultipleOf(f64),
    /// A number must fit in this.
    Fits(NumberFormat),
    /// The named bound does not fit in the field's format, so the server refuses every number.
    UnfitBound(&'static str, NumberFormat),
    AllOf(Vec<Schema>),
    AnyOf(Vec<Schema>),
    OneOf(Vec<Schema>),
    Not(Box<Schema>),
    /// `if`, `then` and `else`.
    If(Box<[Schema; 3]>),
    /// A keyword of JSON Schema that no CRD can have.
    Unsupported(&'static str),
}

/// How the server holds the numbers of a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NumberFormat {
    Int32,
    Int64,
    Float,
}

impl NumberFormat {
    pub fn holds(self, number: f64) -> bool {
        let is_whole_below = |limit: f64| number.fract() == 0.0 && (-limit..limit).contains(&number);
        match self {
            Self::Int32 => is_whole_below(-f64::from(i32::MIN)),
            Self::Int64 => is_whole_below(-(i64::MIN as f64)),
            Self::Float => (number as f32).is_finite(),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Int32 => "a whole number from -2147483648 to 2147483647",
            Self::Int64 => "a whole number of 64 bits",
            Self::Float => "a number from -3.4e38 to 3.4e38",
        }
    }
}

/// An entry of `x-kubernetes-validations`.
pub struct Validation {
    pub rule: Expression,
    pub message: Option<Box<str>>,
    pub message_expression: Option<Expression>,
    pub field_path: Option<Box<str>>,
    pub has_optional_old_self: bool,
}

/// An expression that is parsed when it is first needed.
pub struct Expression {
    pub text: Box<str>,
    pub place: Place,
    program: OnceLock<Result<Program, CompileError>>,
}

pub const RULE_SCOPE: Names<'static> = Names { inputs: &["self", "oldSelf"], variables: None };
pub const OLD_SELF: usize = 1;

impl Expression {
    pub fn new(text: &str, place: Place) -> Self {
        Self { text: text.into(), place, program: OnceLock::new() }
    }

    pub fn program(&self) -> Result<&Program, &CompileError> {
        self.program.get_or_init(|| Program::parse(&self.text, &RULE_SCOPE)).as_ref()
    }
}

impl Schema {
    pub fn property(&self, name: &str) -> Option<&Schema> {
        let found = self.properties.binary_search_by(|(known, _)| (**known).cmp(name));
        found.ok().map(|index| &self.properties[index].1)
    }

    /// The schemas of the patterns that match a key.
    pub fn matching(&self, key: &str) -> impl Iterator<Item = &Schema> {
        let matching =
            self.patterns.iter().filter(move |(pattern, _)| pattern.regex().is_ok_and(|it| it.is_match(key)));
        matching.map(|(_, schema)| schema)
    }

    /// The schema of the value under a key; of several, the first.
    pub fn under(&self, key: &str) -> Option<&Schema> {
        let other = if let Others::Checked(schema) = &self.others { Some(&**schema) } else { None };
        self.property(key).or_else(|| self.matching(key).next()).or(other)
    }
}

/// The keys in a path such as `.spec['a.b']`, or `None` if it is not such a path.
pub fn path_steps(mut path: &str) -> Option<Vec<String>> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        if let Some(rest) = path.strip_prefix("['") {
            let key;
            (key, path) = rest.split_once("']")?;
            steps.push(key.replace("\\'", "'").replace("\\\\", "\\"));
        } else {
            let (rest, key) = (path.strip_prefix('.')?, |rest: &str| rest.find(['.', '[', ']']).unwrap_or(rest.len()));
            let name;
            (name, path) = rest.split_at(key(rest));
            steps.push(Some(name).filter(|name| !name.is_empty())?.to_owned());
        }
    }
    Some(steps)
}
