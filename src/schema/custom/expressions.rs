//! Runs a schema's `x-kubernetes-validations`.

use base64::Engine;
use bumpalo::{Bump, collections::Vec as ArenaVec};

use super::{
    fault::Fault,
    schema::{OLD_SELF, Others, Schema, Types, Validation, path_steps},
    update,
};
use crate::{
    cel::{Data, Evaluator, Halt, MapKind, Origin, Stop, Unseen, Value},
    diagnostic::{Quoted, Rule},
    schema::values::OPAQUE,
    syntax::duration,
};

/// Adds the faults of every rule, unless those already found would make rules fail for the same mistake.
pub fn check<'a>(arena: &'a Bump, value: Value<'a>, schema: &'a Schema, faults: &mut Vec<Fault<'a>>) {
    check_update(arena, (None, value), schema, Unchanged::Judged, faults);
}

/// What becomes of a value that an update leaves as it is, under the rules that do not read `oldSelf`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unchanged {
    Judged,
    Spared,
}

/// The same for a value that takes the place of an old one.
pub fn check_update<'a>(
    arena: &'a Bump,
    (old, new): (Option<Value<'a>>, Value<'a>),
    schema: &'a Schema,
    unchanged: Unchanged,
    faults: &mut Vec<Fault<'a>>,
) {
    use Rule::{RequiredField, TooLarge, UnknownField, UnsupportedValue, WrongType};
    let blocks = |fault: &Fault<'_>| {
        matches!(fault.rule, WrongType | UnknownField | RequiredField | UnsupportedValue | TooLarge)
    };
    if schema.has_rules && !faults.iter().any(blocks) {
        let has_errors = faults.iter().any(Fault::is_error);
        let (old, new) = (old.map(|old| typed(arena, old, schema)), typed(arena, new, schema));
        Runner { arena, evaluator: Evaluator::new(arena, &[]), has_errors, unchanged, faults }
            .visit(new, old, false, schema);
    }
}

/// The value as a rule sees it: formats become types, and an object has no null fields.
fn typed<'a>(arena: &'a Bump, value: Value<'a>, schema: &'a Schema) -> Value<'a> {
    let data = match (value.data, &schema.items) {
        (Data::Int(number), _) if schema.types == Types::NUMBER => Data::Double(number as f64),
        (Data::String(text), _) if schema.types == Types::STRING => {
            let converted = match schema.format.map(|format| format.name) {
                Some("duration") => duration::parse_loosely(text).map(Data::Duration),
                Some("datetime") => text.parse().ok().map(Data::Timestamp),
                Some("date") => format!("{text}T00:00:00Z").parse().ok().map(Data::Timestamp),
                Some("byte") => {
                    let bytes = base64::engine::general_purpose::STANDARD.decode(text);
                    bytes.ok().map(|bytes| Data::Bytes(arena.alloc_slice_copy(&bytes)))
                }
                _ => Some(value.data),
            };
            converted.unwrap_or(OPAQUE.data)
        }
        (Data::List(items, _), Some(inner)) => Data::List(
            arena.alloc_slice_fill_iter(items.iter().map(|item| typed(arena, *item, inner))),
            schema.list_kind,
        ),
        (Data::Map(entries, _), _) => {
            let kind = if matches!(schema.others, Others::Checked(_)) { MapKind::Map } else { MapKind::Object };
            let set = entries.iter().filter(|(_, value)| kind == MapKind::Map || !matches!(value.data, Data::Null));
            let converted = set.map(|&(key, value)| {
                (
                    key,
                    key.as_str().and_then(|name| schema.under(name)).map_or(value, |inner| typed(arena, value, inner)),
                )
            });
            Data::Map(ArenaVec::from_iter_in(converted, arena).into_bump_slice(), kind)
        }
        (data, _) => data,
    };
    data.at(value.origin)
}

struct Runner<'a, 'f> {
    arena: &'a Bump,
    evaluator: Evaluator<'a>,
    has_errors: bool,
    unchanged: Unchanged,
    faults: &'f mut Vec<Fault<'a>>,
}

impl<'a> Runner<'a, '_> {
    /// `is_spared`: the update leaves a value around this one as it is.
    fn visit(&mut self, value: Value<'a>, old: Option<Value<'a>>, is_spared: bool, schema: &'a Schema) {
        if !schema.has_rules || matches!(value.data, Data::Null | Data::Unknown(_)) {
            return;
        }
        let is_spared = is_spared || self.unchanged == Unchanged::Spared && update::is_kept(value, old);
        for validation in &schema.rules {
            let is_transition = validation.rule.program().is_ok_and(|program| program.reads(OLD_SELF));
            let earlier = match old {
                _ if self.evaluator.is_spent() || is_spared && !is_transition => continue,
                Some(old) if old.data.gap().is_some() || !validation.has_optional_old_self => old,
                None if is_transition && !validation.has_optional_old_self => continue,
                _ => Data::Optional(old.map(|old| &*self.arena.alloc(old))).into(),
            };
            let inputs = self
                .arena
                .alloc([value, if is_transition { update::without_origins(self.arena, earlier) } else { earlier }]);
            let fault = self.run(validation, inputs).map(|fault| match old.filter(|_| is_transition) {
                Some(old) if fault.rule == Rule::ValidationRule => update::as_transition(fault, old, value),
                _ => fault,
            });
            self.faults.extend(fault.map(|fault| fault.declared(validation.rule.place, "the rule")));
        }
        if old.is_some() {
            return update::children(value, old, schema)
                .into_iter()
                .for_each(|(new, old, inner)| self.visit(new, old, is_spared, inner));
        }
        if let Some(inner) = &schema.items {
            value.items().iter().for_each(|item| self.visit(*item, None, is_spared, inner));
        }
        for (key, value) in value.entries() {
            if let Some(inner) = key.as_str().and_then(|name| schema.under(name)) {
                self.visit(*value, None, is_spared, inner);
            }
        }
    }

    fn run(&mut self, validation: &'a Validation, inputs: &'a [Value<'a>]) -> Option<Fault<'a>> {
        let here = inputs[0].origin;
        let not_checked = |why: &dyn std::fmt::Display| {
            Fault::new(Rule::NotChecked, here, format!("{{}} was not checked against one of its rules: {why}"))
        };
        let program = match validation.rule.program() {
            Ok(program) => program,
            Err(error) => return Some(not_checked(&error.message)),
        };
        let (origin, message) = match self.evaluator.test(program, inputs) {
            Ok((true, _)) | Err(Stop { halt: Halt::Unknown(Unseen::Placeholder), .. }) => return None,
            Err(Stop { halt: Halt::Unknown(gap), .. }) => return Some(not_checked(&gap)),
            Err(Stop { halt: Halt::Failed(_) | Halt::NoSuchKey(_), .. }) if self.has_errors => return None,
            Ok((false, origin)) => {
                (pointed_at(validation, inputs[0]).unwrap_or(origin), self.message(validation, inputs))
            }
            Err(Stop { halt, origin }) => (origin, format!("{} cannot be evaluated: {halt}", title(validation))),
        };
        Some(Fault::new(Rule::ValidationRule, origin.or(here), message))
    }

    fn message(&mut self, validation: &'a Validation, inputs: &'a [Value<'a>]) -> String {
        let program = validation.message_expression.as_ref().and_then(|expression| expression.program().ok());
        let computed = program.and_then(|program| self.evaluator.message(program, inputs));
        computed
            .or(validation.message.as_deref())
            .map_or_else(|| format!("{{}} breaks {}", title(validation)), String::from)
    }
}

/// Names a rule by its message, or else by its text, unless that holds a pattern.
fn title(validation: &Validation) -> String {
    match &validation.message {
        Some(message) => format!("the rule \"{message}\""),
        None if validation.rule.text.contains("matches(") => "a rule of its schema".into(),
        None => format!("the rule {}", Quoted(validation.rule.text.trim())),
    }
}

/// The field that a rule's `fieldPath` names, or the nearest above it that is written.
fn pointed_at(validation: &Validation, mut value: Value<'_>) -> Option<Origin> {
    for step in path_steps(validation.field_path.as_deref()?)? {
        match value.get(&step) {
            Some(inner) => value = inner,
            None => return Some(value.origin.key()),
        }
    }
    Some(value.origin)
}
