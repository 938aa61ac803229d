//! The rules in a CRD must compile against their schema.

use bumpalo::{Bump, collections::Vec as ArenaVec};

use super::{
    cost,
    structure::{self, Position},
};
use crate::{
    cel::{
        self, Program, TypeChecker,
        types::{DURATION, TIMESTAMP, Type},
    },
    diagnostic::{Quoted, Rule},
    rules::checks,
    schema::{
        Context, Field,
        custom::{self, OLD_SELF, RULE_SCOPE},
        expression,
    },
    yaml::{Kind, Node},
};

const REASONS: &[&str] = &["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
const METADATA: Type<'static> = Type::Object(&[("name", Type::String), ("generateName", Type::String)]);

pub fn check(schema: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    let (rules, arena) = (schema.get("x-kubernetes-validations"), Bump::new());
    let Some(node) = schema.node().filter(|_| rules.is_set()) else { return };
    let own = if schema.is_known() { type_of(node, position.is_root, &arena) } else { Some(Type::Free) };
    let Some(own) = own else {
        cx.report(Rule::InvalidSchema, rules, "a schema with no `type` cannot have rules");
        return;
    };
    let extent = schema.is_known().then(|| cost::extent(node, position.is_root, cx.version));
    let repeats = position.repeats.count(node);
    for entry in rules.items() {
        texts(entry, cx);
        if let Some(path) = entry.get("fieldPath").text().filter(|_| schema.is_known())
            && custom::path_steps(path).and_then(|steps| structure::follow(node, &steps)).is_none()
        {
            cx.report(
                Rule::InvalidValue,
                entry.get("fieldPath"),
                format!("{} leads to no field of the schema", Quoted(path)),
            )
            .help("write a path from the rule's own schema, such as `.replicas`");
        }
        let optional = entry.get("optionalOldSelf");
        let old = if optional.is_set() { Type::Optional(arena.alloc(own)) } else { own };
        let mut checker = TypeChecker::new(&arena, cx.version, arena.alloc([own, old]));
        let mut judge = |field: Field<'_>, wanted, times: u64| {
            let program = Program::parse(field.text()?, &RULE_SCOPE)
                .map_err(|error| expression::report(field, &error, cx))
                .ok()?;
            checker.check(&program, wanted).map_err(|error| expression::report(field, &error, cx)).ok()?;
            if let Some(extent) = &extent {
                position.total.add(field, cel::estimate(&program, &checker, extent).saturating_mul(times), cx);
            }
            Some(program)
        };
        // The server prices a message once, however often its rule runs.
        judge(entry.get("messageExpression"), Type::String, 1);
        match judge(entry.get("rule"), Type::Bool, repeats).map(|program| program.reads(OLD_SELF)) {
            Some(true) if position.is_in_unkeyed_list => {
                cx.report(
                    Rule::InvalidExpression,
                    entry.get("rule"),
                    "`oldSelf` is not known inside a list that has no keys",
                )
                .help("move the rule up, or give the list `x-kubernetes-list-type: map`");
            }
            Some(false) => checks::forbidden(optional, "in a rule that does not use `oldSelf`", cx),
            _ => {}
        }
    }
}

fn texts(entry: Field<'_>, cx: &mut Context<'_>) {
    let (rule, message) = (entry.get("rule"), entry.get("message"));
    checks::required(rule, cx);
    checks::one_of(entry.get("reason"), REASONS, cx);
    one_line_message(message, cx);
    if rule.str().is_some_and(has_breaks) && message.is_unset() {
        cx.report(Rule::RequiredField, message, "a rule of several lines needs a `message`");
    }
}

fn has_breaks(text: &str) -> bool {
    text.trim().contains(['\n', '\r'])
}

pub fn one_line_message(message: Field<'_>, cx: &mut Context<'_>) {
    if message.text().is_some_and(|text| has_breaks(text) || text.trim().is_empty()) {
        cx.report(Rule::InvalidValue, message, "`message` must be one line of text");
    }
}

/// `None` for a value that rules cannot see.
fn type_of<'t>(schema: Node<'t>, is_root: bool, arena: &'t Bump) -> Option<Type<'t>> {
    let is_on = |name| schema.get(name).and_then(Node::as_bool) == Some(true);
    let inner = |schema| type_of(schema, false, arena).map(|found| &*arena.alloc(found));
    if is_on("x-kubernetes-int-or-string") {
        return Some(Type::Dyn);
    }
    Some(match schema.get_str("type")? {
        "boolean" => Type::Bool,
        "integer" => Type::Int,
        "number" => Type::Double,
        "string" => match schema.get_str("format") {
            Some("byte") => Type::Bytes,
            Some("duration") => DURATION,
            Some("date" | "date-time") => TIMESTAMP,
            _ => Type::String,
        },
        "array" => Type::List(inner(schema.get("items")?)?),
        _ => match schema.get("additionalProperties").filter(|values| values.kind() == Kind::Map) {
            Some(values) => Type::Map(&Type::String, inner(values)?),
            None => {
                let mut fields = ArenaVec::new_in(arena);
                let properties = schema.get("properties").into_iter().flat_map(Node::children);
                fields.extend(properties.filter_map(|property| Some((property.key(), *inner(property)?))));
                if is_root || is_on("x-kubernetes-embedded-resource") {
                    // The server's own metadata gives way only to one that declares at least as much.
                    let is_full = |found: &Type<'_>| matches!(found, Type::Object(declared) if declared.len() > 2);
                    fields.retain(|(name, found)| *name != "metadata" || is_full(found));
                    fields.extend([("apiVersion", Type::String), ("kind", Type::String), ("metadata", METADATA)]);
                }
                Type::Object(fields.into_bump_slice())
            }
        },
    })
}
