//! Checks a decoded value against its schema: everything but the rules in CEL.

use std::hash::{Hash, Hasher};

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHasher};
use serde_json::Value as Json;

use super::{
    fault::{Fault, Repair},
    schema::{Constraint, Others, Schema, Types},
};
use crate::{
    cel::{Data, ListKind, Value},
    diagnostic::{Quoted, Rule, Severity, alternatives, nearest},
    schema::{Shape, values},
    syntax::name::Form,
};

/// How a value fares against one branch of `anyOf`, `oneOf` or `not`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Yes,
    Unknown,
    No,
}

pub struct Validator<'a, 'f> {
    arena: &'a Bump,
    faults: &'f mut Vec<Fault<'a>>,
    /// Set while a branch is only being tried, when nothing is reported.
    trial: Option<Fit>,
    /// Set under a schema that decoding did not go by, such as a `then`.
    is_in_branch: bool,
}

impl<'a, 'f> Validator<'a, 'f> {
    pub fn new(arena: &'a Bump, faults: &'f mut Vec<Fault<'a>>) -> Self {
        Self { arena, faults, trial: None, is_in_branch: false }
    }

    fn fault(&mut self, describe: impl FnOnce() -> Fault<'a>) {
        match &mut self.trial {
            Some(fit) => *fit = Fit::No,
            None => self.faults.push(describe()),
        }
    }

    fn undecided(&mut self) {
        self.trial = self.trial.map(|fit| fit.max(Fit::Unknown));
    }

    fn not_checked(&mut self, value: Value<'a>, schema: &Schema, why: &str) {
        self.undecided();
        let fault = Fault::new(Rule::NotChecked, value.origin, format!("{{}} was not checked against {why}"));
        self.faults.push(fault.declared(schema.place, "declared here"));
    }

    fn try_branch(&mut self, value: Value<'a>, branch: &'a Schema) -> Fit {
        let outer = self.trial.replace(Fit::Yes);
        self.validate(value, branch);
        std::mem::replace(&mut self.trial, outer).unwrap_or(Fit::Unknown)
    }

    /// Checks against a further schema that holds for the value.
    fn apply_branch(&mut self, value: Value<'a>, branch: &'a Schema) {
        let outer = std::mem::replace(&mut self.is_in_branch, true);
        self.validate(value, branch);
        self.is_in_branch = outer;
    }

    pub fn validate(&mut self, value: Value<'a>, schema: &'a Schema) {
        if value.data.complete().is_err() {
            self.undecided();
        }
        let found = Types::of(value.data);
        if value.data.gap().is_some() {
            return;
        }
        if !(schema.types.admit(found) || found == Types::NULL && schema.is_nullable) {
            if !escapes_type_check(value, schema) {
                return self.fault(|| wrong_type(value, schema.types, schema));
            }
            if self.trial.is_none() {
                self.faults.push(Fault {
                    severity: Severity::Warning,
                    repair: None,
                    ..wrong_type(value, schema.types, schema)
                });
            }
        }
        for constraint in &schema.constraints {
            if found != Types::NULL || matches!(constraint, Constraint::Enum(_)) {
                self.constraint(value, constraint, schema);
            }
        }
        match (value.data, schema.format) {
            (Data::String(text), Some(format)) if !format.accepts(text) => self.fault(|| {
                Fault::new(Rule::InvalidValue, value.origin, format!("{} is not {}", Quoted(text), format.description))
            }),
            (Data::List(items, _), _) => {
                if let Some(item_schema) = &schema.items {
                    items.iter().for_each(|item| self.validate(*item, item_schema));
                }
                self.unique(items, schema);
            }
            (Data::Map(..), _) => self.fields(value, schema),
            _ => {}
        }
    }

    fn fields(&mut self, map: Value<'a>, schema: &'a Schema) {
        for (key, value) in map.entries() {
            let Some(name) = key.as_str() else { continue };
            match schema.under(name) {
                Some(_) if schema.is_resource && matches!(value.data, Data::Null) => {}
                Some(first) => {
                    self.validate(*value, first);
                    let further = schema.matching(name).filter(|further| !std::ptr::eq(*further, first));
                    further.for_each(|further| self.apply_branch(*value, further));
                }
                // Outside a branch, decoding has dealt with unknown fields.
                None if matches!(schema.others, Others::Refused) && (self.is_in_branch || self.trial.is_some()) => {
                    self.fault(|| {
                        Fault::new(Rule::UnknownField, key.origin, format!("{} is not a field here", Quoted(name)))
                            .declared(schema.place, "the fields are declared here")
                    });
                }
                None => {}
            }
        }
        if schema.is_resource {
            self.identity(map);
        }
    }

    /// A resource says what it is.
    fn identity(&mut self, resource: Value<'a>) {
        for name in ["apiVersion", "kind"] {
            self.required(resource, name);
            let Some(value) = resource.get(name).filter(|value| value.data.gap().is_none()) else { continue };
            let is_valid = value.as_str().is_some_and(|text| match name {
                "kind" => Form::LetterLabel.accepts(&text.to_lowercase()),
                _ => !text.is_empty() && text.matches('/').count() < 2,
            });
            if !is_valid {
                self.fault(|| {
                    Fault::new(Rule::InvalidValue, value.origin, format!("{} is not valid for `{name}`", shown(value)))
                });
            }
        }
    }

    fn required(&mut self, map: Value<'a>, name: &'a str) {
        if matches!(map.data.complete(), Ok(Data::Map(..))) && map.get(name).is_none() {
            let message = || format!("{} is required", Quoted(name));
            self.fault(|| Fault { missing: Some(name), ..Fault::new(Rule::RequiredField, map.origin, message()) });
        }
    }

    fn constraint(&mut self, value: Value<'a>, constraint: &'a Constraint, schema: &'a Schema) {
        match (constraint, value.data) {
            (Constraint::Required(names), _) => names.iter().for_each(|name| self.required(value, name)),
            (Constraint::Enum(allowed), _) => self.one_of_values(value, allowed),
            (Constraint::Pattern(pattern), Data::String(text)) => match pattern.regex() {
                Ok(regex) if regex.is_match(text) => {}
                Ok(_) => self.fault(|| {
                    Fault::new(
                        Rule::InvalidValue,
                        value.origin,
                        format!("{{}} cannot be {}: that is not the form it takes", Quoted(text)),
                    )
                    .help("write a value that fits the field's `pattern`")
                    .declared(schema.place, "declared here")
                }),
                Err(_) => self.not_checked(value, schema, "its pattern, which cannot be compiled"),
            },
            (Constraint::MinSize(of, limit) | Constraint::MaxSize(of, limit), data) if *of == Types::of(data) => {
                self.size(value, *limit, matches!(constraint, Constraint::MinSize(..)));
            }
            (Constraint::AllOf(branches), _) => branches.iter().for_each(|branch| self.apply_branch(value, branch)),
            (Constraint::AnyOf(branches), _) => self.choice(value, branches, usize::MAX, schema),
            (Constraint::OneOf(branches), _) => self.choice(value, branches, 1, schema),
            (Constraint::Not(branch), _) => match self.try_branch(value, branch) {
                Fit::No => {}
                Fit::Unknown => self.undecided(),
                Fit::Yes => self.fault(|| {
                    Fault::new(Rule::InvalidValue, value.origin, "{} has a form that its schema rules out")
                        .declared(branch.place, "ruled out here")
                }),
            },
            (Constraint::If(branches), _) => match self.try_branch(value, &branches[0]) {
                Fit::Yes => self.apply_branch(value, &branches[1]),
                Fit::No => self.apply_branch(value, &branches[2]),
                Fit::Unknown => self.undecided(),
            },
            (Constraint::Unsupported(keyword), _) => self.not_checked(value, schema, &format!("its `{keyword}`")),
            (Constraint::UnfitBound(bound, format), Data::Int(_) | Data::Double(_)) => self.fault(|| {
                let wanted = format.description();
                let message = format!("the server takes no value for {{}}, since its `{bound}` is not {wanted}");
                Fault::new(Rule::OutOfRange, value.origin, message)
                    .help("leave the field out, or correct its schema")
                    .declared(schema.place, "declared here")
            }),
            (_, Data::Int(number)) => self.number(value, number as f64, constraint),
            (_, Data::Double(number)) => self.number(value, number, constraint),
            _ => {}
        }
    }

    fn one_of_values(&mut self, value: Value<'a>, allowed: &'a [Json]) {
        let is_equal = |json: &'a Json| match (value.data, json) {
            (Data::String(text), _) => json == text,
            // The server finds null in no enum.
            (Data::Null, _) => false,
            (data, _) => data.equals(values::from_json(self.arena, json, value.origin).data, &mut 0) != Ok(false),
        };
        if allowed.iter().any(is_equal) {
            return;
        }
        self.fault(|| {
            const LISTED: usize = 12;
            let fault = Fault::new(Rule::UnsupportedValue, value.origin, format!("{{}} cannot be {}", shown(value)));
            let meant = value.as_str().and_then(|text| nearest(text, allowed.iter().filter_map(Json::as_str)));
            let texts: Vec<_> =
                allowed.iter().map(|json| json.as_str().map_or_else(|| json.to_string(), String::from)).collect();
            let texts: Vec<_> = texts.iter().take(LISTED).map(String::as_str).collect();
            match meant {
                Some(meant) if value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(meant)) => fault
                    .help(format!("letter case matters: write {}", Quoted(meant)))
                    .repair(Some(Repair::Write(meant))),
                Some(meant) if allowed.len() > LISTED => fault.help(format!("did you mean {}?", Quoted(meant))),
                _ if allowed.len() > LISTED => {
                    fault.help(format!("write one of its {} values, such as {}", allowed.len(), alternatives(&texts)))
                }
                _ => fault.help(format!("write {}", alternatives(&texts))),
            }
        });
    }

    fn size(&mut self, value: Value<'a>, limit: usize, is_least: bool) {
        let (size, unit) = match value.data.complete() {
            Ok(Data::String(text)) => (text.chars().count(), "characters"),
            Ok(Data::List(items, _)) => (items.len(), "items"),
            Ok(Data::Map(entries, _)) => (entries.len(), "entries"),
            _ => return,
        };
        let fault = |rule, message: String| Fault::new(rule, value.origin, message);
        match (is_least, size) {
            (true, 0) if limit > 0 => self.fault(|| fault(Rule::RequiredField, "{} cannot be empty".into())),
            (true, _) if size < limit => {
                self.fault(|| fault(Rule::OutOfRange, format!("{{}} needs at least {limit} {unit}, and has {size}")));
            }
            (false, _) if size > limit => {
                self.fault(|| fault(Rule::TooLarge, format!("{{}} has {size} {unit} where at most {limit} fit")));
            }
            _ => {}
        }
    }

    fn number(&mut self, value: Value<'a>, number: f64, constraint: &Constraint) {
        // For a whole number, the server cuts the fraction off the schema's numbers.
        let cut = |bound: f64| if matches!(value.data, Data::Int(_)) { bound.trunc() } else { bound };
        let (relation, bound) = match *constraint {
            Constraint::Minimum { bound, is_exclusive: false } if number < cut(bound) => ("at least", bound),
            Constraint::Minimum { bound, is_exclusive: true } if number <= cut(bound) => ("more than", cut(bound)),
            Constraint::Maximum { bound, is_exclusive: false } if number > cut(bound) => ("at most", bound),
            Constraint::Maximum { bound, is_exclusive: true } if number >= cut(bound) => ("less than", cut(bound)),
            Constraint::MultipleOf(unit) if cut(unit) == 0.0 => {
                ("a fraction, as the server reads a `multipleOf` of", unit)
            }
            Constraint::Fits(format) if !format.holds(number) => {
                let message = || format!("{{}} must be {}", format.description());
                return self.fault(|| Fault::new(Rule::OutOfRange, value.origin, message()));
            }
            Constraint::MultipleOf(unit) if !is_multiple(number, cut(unit)) => ("a multiple of", cut(unit)),
            _ => return,
        };
        self.fault(|| {
            Fault::new(Rule::OutOfRange, value.origin, format!("{{}} is {number}, but must be {relation} {bound}"))
        });
    }

    /// At least one of the branches must fit, and no more than `most`.
    fn choice(&mut self, value: Value<'a>, branches: &'a [Schema], most: usize, schema: &Schema) {
        let (mut certain, mut possible) = (0, 0);
        for branch in branches {
            let fit = self.try_branch(value, branch);
            certain += usize::from(fit == Fit::Yes);
            possible += usize::from(fit != Fit::No);
        }
        if possible == 0 || certain > most {
            self.fault(|| wrong_choice(value, branches, certain, schema));
        } else if certain == 0 || possible > most {
            self.undecided();
        }
    }

    fn unique(&mut self, items: &'a [Value<'a>], schema: &'a Schema) {
        if schema.list_kind == ListKind::Ordered || items.len() < 2 {
            return;
        }
        let arena = self.arena;
        let key_of = |item: Value<'a>| match item.data.complete() {
            Ok(Data::Map(..)) | Err(_) if schema.list_kind == ListKind::Keyed => {
                let unset = if item.data.complete().is_ok() { Data::Null.into() } else { values::OPAQUE };
                values::list(arena, schema.list_keys.iter().map(|key| item.get(key).unwrap_or(unset)))
            }
            _ => item.data,
        };
        let mut seen = FxHashMap::<u64, (Data<'a>, Value<'a>)>::default();
        for &item in items {
            let (key, mut hasher) = (key_of(item), FxHasher::default());
            digest(key, &mut hasher);
            let (earlier_key, earlier) = *seen.entry(hasher.finish()).or_insert((key, item));
            if earlier.origin != item.origin && key.equals(earlier_key, &mut 0) == Ok(true) {
                self.fault(|| duplicate(item, earlier, schema));
            }
        }
    }
}

/// Beside a format of strings, the server lets through a list, or a string of that format, unless it wants a number.
fn escapes_type_check(value: Value<'_>, schema: &Schema) -> bool {
    let is_lax = schema.rules.is_empty() && !schema.types.has(Types::INTEGER.or(Types::NUMBER));
    match (value.data, schema.format) {
        (Data::List(..), Some(_)) => is_lax,
        (Data::String(text), Some(format)) => is_lax && format.accepts(text),
        _ => false,
    }
}

/// Within the rounding that decimal fractions such as 0.1 bring.
fn is_multiple(number: f64, unit: f64) -> bool {
    let times = number / unit;
    let is_exact = number.fract() == 0.0 && unit.fract() == 0.0;
    unit > 0.0 && if is_exact { number % unit == 0.0 } else { (times - times.round()).abs() <= 1e-9 * times.abs() }
}

/// Equal values give equal digests, whatever the order of their keys.
fn digest(data: Data<'_>, hasher: &mut FxHasher) {
    match data {
        Data::String(text) => text.hash(hasher),
        Data::Int(number) => number.hash(hasher),
        Data::Double(number) => number.to_bits().hash(hasher),
        Data::Bool(flag) => (data.type_name(), flag).hash(hasher),
        Data::List(items, _) => items.iter().for_each(|item| digest(item.data, hasher)),
        Data::Map(entries, _) => {
            let mut sorted = entries.to_vec();
            sorted.sort_by_key(|(key, _)| key.as_str());
            sorted.iter().flat_map(|(key, value)| [key, value]).for_each(|part| digest(part.data, hasher));
        }
        _ => {}
    }
    data.type_name().hash(hasher);
}

fn shown(value: Value<'_>) -> String {
    match value.data {
        Data::String(text) => Quoted(text).to_string(),
        Data::Int(number) => number.to_string(),
        Data::Double(number) => number.to_string(),
        Data::Bool(flag) => flag.to_string(),
        other => Types::of(other).describe(),
    }
}

fn wrong_type<'a>(value: Value<'a>, wanted: Types, schema: &Schema) -> Fault<'a> {
    let message = format!("{{}} takes {}, not {}", wanted.describe(), shown(value));
    let fault = Fault::new(Rule::WrongType, value.origin, message);
    let shapes = [
        (Types::STRING, if schema.format.is_some_and(|it| it.name == "byte") { Shape::Bytes } else { Shape::Str }),
        (Types::INTEGER, Shape::Int64),
        (Types::NUMBER, Shape::Number),
        (Types::BOOLEAN, Shape::Bool),
        (Types::STRING.or(Types::INTEGER), Shape::IntOrStr),
        (Types::ARRAY, Shape::List(&Shape::Any)),
        (Types::OBJECT, Shape::Map(&Shape::Any)),
    ];
    match value.data {
        Data::Null => fault.help("remove it, or fill it in"),
        _ if value.origin.is_key() => fault,
        _ => {
            fault.repair(shapes.into_iter().find(|(types, _)| *types == wanted).map(|(_, shape)| Repair::Retype(shape)))
        }
    }
}

/// Says it in plain words where the branches differ only in type, or in the one field that each requires.
fn wrong_choice<'a>(value: Value<'a>, branches: &[Schema], fitting: usize, schema: &Schema) -> Fault<'a> {
    let types = branches.iter().try_fold(Types::ANY, |all, one| (one.types != Types::ANY).then(|| all.or(one.types)));
    if let Some(types) = types.filter(|types| !types.admit(Types::of(value.data))) {
        return wrong_type(value, types, schema);
    }
    let required = branches.iter().filter_map(|branch| match branch.constraints.as_slice() {
        [Constraint::Required(names)] if names.len() == 1 => Some(&*names[0]),
        _ => None,
    });
    let required: Vec<&str> = required.collect();
    let present = required.iter().filter(|name| value.get(name).is_some()).count();
    let (rule, message) = match present {
        0 if required.len() == branches.len() => {
            (Rule::RequiredField, format!("{{}} needs {}", alternatives(&required)))
        }
        2.. => (Rule::ConflictingFields, format!("{{}} may have only one of {}", alternatives(&required))),
        _ if fitting > 1 => (Rule::InvalidValue, "{} fits more than one of the forms that its schema offers".into()),
        _ => (Rule::InvalidValue, "{} fits none of the forms that its schema allows".into()),
    };
    Fault::new(rule, value.origin, message).declared(schema.place, "declared here")
}

fn duplicate<'a>(item: Value<'a>, earlier: Value<'a>, schema: &Schema) -> Fault<'a> {
    let keys: Vec<_> = schema.list_keys.iter().filter_map(|key| Some((key, item.get(key)?))).collect();
    let named: Vec<_> = keys.iter().map(|(key, value)| format!("the {key} {}", shown(*value))).collect();
    let message = match item.data {
        _ if !named.is_empty() => format!("two items have {}", named.join(" and ")),
        Data::Map(..) | Data::List(..) => "{} repeats an earlier one".into(),
        _ => format!("{} is listed twice", shown(item)),
    };
    let origin = keys.first().map_or(item.origin, |(_, value)| value.origin);
    Fault { other: Some((earlier.origin, "first used here")), ..Fault::new(Rule::DuplicateEntry, origin, message) }
}
