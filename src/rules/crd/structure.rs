//! A CRD's schema must be structural: every field has a type, and `anyOf` and its kin only restrict values.
//!
//! Large CRDs have thousands of schemas, so each is read in one pass over its keywords.

use super::{
    cost::{Repeats, Total},
    expressions, extensions,
};
use crate::{
    diagnostic::{Quoted, Rule, Severity},
    rules::checks,
    schema::{Context, Field, custom},
    syntax::pattern,
    yaml::{Kind, Node},
};

const TYPES: &[&str] = &["object", "array", "string", "integer", "number", "boolean"];

/// Where a schema stands.
#[derive(Clone, Copy)]
pub struct Position<'p> {
    pub is_root: bool,
    /// Under the `metadata`, `kind` or `apiVersion` of a resource.
    pub is_in_metadata: bool,
    pub forbids_defaults: bool,
    /// Inside a list whose items cannot be matched with those of an older object.
    pub is_in_unkeyed_list: bool,
    /// Under `additionalProperties`, where the server does not look at defaults.
    pub is_in_map: bool,
    pub repeats: Repeats,
    pub total: &'p Total,
}

pub fn root(schema: Field<'_>, has_status: bool, cx: &mut Context<'_>) {
    if schema.get("nullable").bool() == Some(true) {
        checks::forbidden(schema.get("nullable"), "at the root of a schema", cx);
    }
    checks::forbidden(schema.get("additionalProperties"), "at the root of a schema", cx);
    for name in ["allOf", "anyOf", "oneOf", "not", "default", "minProperties", "maxProperties", "x-kubernetes-map-type"]
    {
        if has_status {
            checks::forbidden(schema.get(name), "at the root of a schema with a `status` subresource", cx);
        }
    }
    for name in ["x-kubernetes-embedded-resource", "x-kubernetes-int-or-string"] {
        if has_status && schema.get(name).is_set() {
            checks::forbidden(schema.get(name), "at the root of a schema with a `status` subresource", cx);
        }
    }
    root_metadata(schema.get("properties").entry("metadata"), cx);
    let total = &Total::default();
    let position = Position {
        is_root: true,
        is_in_metadata: false,
        forbids_defaults: false,
        is_in_unkeyed_list: false,
        is_in_map: false,
        repeats: Repeats::ONCE,
        total,
    };
    visit(schema, position, cx);
    total.check(schema, cx);
}

fn root_metadata(metadata: Field<'_>, cx: &mut Context<'_>) {
    let keywords = metadata
        .entries()
        .filter(|(name, value)| !matches!(*name, "type" | "default" | "properties") && value.is_set());
    let properties = metadata.get("properties").entries().filter(|(name, _)| !matches!(*name, "name" | "generateName"));
    let is_read = |name: &str| !matches!(name, "example" | "externalDocs" | "$schema");
    for (name, field) in keywords.filter(|(name, _)| is_read(name)).chain(properties) {
        cx.report_key(Rule::InvalidSchema, field, format!("the schema of `metadata` cannot have {}", Quoted(name)))
            .help("the server has its own schema for metadata; only `name` and `generateName` can be restricted");
    }
}

/// The schema that a path of keys leads to.
pub fn follow<'a>(schema: Node<'a>, steps: &[String]) -> Option<Node<'a>> {
    steps.iter().try_fold(schema, |schema, step| match schema.get("properties").filter(|map| !map.is_empty()) {
        Some(properties) => properties.get(step),
        None => schema.get("additionalProperties").filter(|inner| inner.kind() == Kind::Map),
    })
}

fn visit(schema: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    if !schema.is_present() {
        return;
    }
    let findings_before = cx.findings().len();
    let (mut kind, mut has_extensions, mut has_default, mut has_rules) = ("", false, false, false);
    for (name, value) in schema.entries() {
        match name {
            "description" | "required" | "enum" | "format" => {}
            "type" => kind = value.str().unwrap_or_default(),
            "properties" => properties(schema, value, position, cx),
            "items" if is_a(value, Kind::Map) => {
                let is_keyed = schema.get("x-kubernetes-list-type").str_or("").is_none_or(|kind| kind == "map");
                let is_in_unkeyed_list = position.is_in_unkeyed_list || !is_keyed;
                let repeats = position.repeats.within(schema.get("maxItems"));
                visit(value, Position { is_root: false, is_in_unkeyed_list, repeats, ..position }, cx);
            }
            "additionalProperties" => additional_properties(schema, value, position, cx),
            "default" => has_default = schema.get(name).is_present(),
            "x-kubernetes-validations" => has_rules = true,
            _ if name.starts_with("x-") => has_extensions = true,
            _ => keyword(schema, name, value, position.is_root.then_some(schema), cx),
        }
    }
    let is_plain = matches!(kind, "object" | "string" | "integer" | "number" | "boolean");
    if !is_plain || has_extensions || position.is_root {
        declared_type(schema, position, cx);
    }
    if has_extensions {
        extensions::check(schema, position, cx);
    }
    // Rules and defaults are judged by the schema, so it must be sound first.
    if has_rules && cx.findings().len() == findings_before {
        expressions::check(schema, position, cx);
    }
    if has_default && position.forbids_defaults {
        checks::forbidden(schema.get("default"), "in this part of an object's metadata", cx);
    } else if has_default && !position.is_in_metadata && cx.findings().len() == findings_before {
        custom::check_default(schema, cx);
        for finding in cx.findings_mut().iter_mut().skip(findings_before).filter(|_| position.is_in_map) {
            finding.severity = finding.severity.min(Severity::Warning);
        }
    }
}

fn is_a(field: Field<'_>, kind: Kind) -> bool {
    field.node().is_some_and(|node| node.kind() == kind)
}

fn properties(schema: Field<'_>, map: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    let is_resource = position.is_root || schema.get("x-kubernetes-embedded-resource").bool() == Some(true);
    for (name, property) in map.entries() {
        let mut inner = Position { is_root: false, ..position };
        if is_resource && custom::RESOURCE_FIELDS.contains(&name) {
            inner.is_in_metadata = true;
            inner.forbids_defaults |= position.is_root;
            must_have_type(property, if name == "metadata" { "object" } else { "string" }, &format!("`{name}`"), cx);
        }
        visit(property, inner, cx);
    }
}

fn additional_properties(schema: Field<'_>, value: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    let is_schema = is_a(value, Kind::Map);
    if (is_schema || value.bool() == Some(false)) && schema.get("properties").is_set() && !position.is_root {
        checks::conflict(value, schema.get("properties"), cx)
            .help("remove it: the server refuses unknown fields anyway");
    } else if is_schema {
        let forbids_defaults = position.forbids_defaults || position.is_in_metadata;
        let repeats = position.repeats.within(schema.get("maxProperties"));
        visit(value, Position { is_root: false, is_in_map: true, forbids_defaults, repeats, ..position }, cx);
    }
}

pub fn must_have_type(schema: Field<'_>, wanted: &str, subject: &str, cx: &mut Context<'_>) -> bool {
    let kind = schema.get("type");
    let is_wrong = kind.str_or("").is_some_and(|kind| kind != wanted);
    if is_wrong {
        cx.report(Rule::InvalidSchema, kind, format!("{subject} needs `type: {wanted}`"));
    }
    !is_wrong
}

/// The server drops a scalar where a schema belongs, and then misses the schema. Other text may be a placeholder.
fn is_bare_type(node: Node<'_>) -> bool {
    TYPES.contains(&node.text()) || matches!(node.kind(), Kind::Int | Kind::Float | Kind::Bool)
}

fn declared_type(schema: Field<'_>, position: Position<'_>, cx: &mut Context<'_>) {
    let kind = schema.get("type");
    let is_off = |name| schema.get(name).bool_or(false) == Some(false);
    match kind.str_or("") {
        Some("") if is_off("x-kubernetes-int-or-string") && is_off("x-kubernetes-preserve-unknown-fields") => {
            // A reference has been reported, and stands for the type that is missing.
            if schema.get("$ref").is_absent() {
                cx.report(Rule::InvalidSchema, kind, format!("the schema of {} has no `type`", Quoted(schema.name())))
                    .help("give it one, or `x-kubernetes-preserve-unknown-fields: true` for any value");
            }
        }
        None | Some("") => {}
        Some(_) if position.is_root => _ = must_have_type(schema, "object", "the root of a schema", cx),
        Some("null") => {
            cx.report(Rule::InvalidSchema, kind, "`null` is not a type here").help("use `nullable: true`");
        }
        Some("array") if schema.get("items").is_absent() => {
            cx.report(Rule::InvalidSchema, schema.get("items"), "an array needs `items`, the schema of its items");
        }
        Some("array") if schema.get("items").written().is_some_and(is_bare_type) => {
            cx.report_key(Rule::InvalidSchema, schema.get("items"), "`items` takes a schema")
                .help("write it like `items: {type: string}`");
        }
        Some(_) => drop(checks::one_of(kind, TYPES, cx)),
    }
}

/// The keywords that are judged alike in a structural schema and in a branch. `declared` is the structural schema that
/// must declare whatever a branch names; the server asks that only of the branches at the root.
fn keyword<'a>(schema: Field<'a>, name: &str, value: Field<'a>, declared: Option<Field<'a>>, cx: &mut Context<'_>) {
    let (message, help) = match name {
        "pattern" => match value.str().and_then(pattern::syntax_error) {
            Some(why) => (format!("the pattern is not valid: {why}"), "write it in RE2 syntax, as Go has it"),
            None => return,
        },
        "anyOf" if is_int_or_string(schema, value) => return,
        "allOf" | "anyOf" | "oneOf" => return value.items().for_each(|item| branch(item, declared, cx)),
        "not" => return branch(value, declared, cx),
        "items" if is_a(value, Kind::List) => ("`items` must be one schema, not a list".into(), "remove the `- `"),
        "uniqueItems" if value.is_set() => {
            ("a CRD cannot use `uniqueItems`".into(), "write `x-kubernetes-list-type: set`")
        }
        "id" | "$schema" | "patternProperties" | "definitions" if !value.is_set() => return,
        "id" | "$schema" | "$ref" | "patternProperties" | "definitions" | "dependencies" | "additionalItems" => {
            if value.node().is_none_or(Node::is_null) {
                return;
            }
            (format!("a CRD cannot use `{name}`"), "remove it, and write each schema out in place")
        }
        _ => return,
    };
    cx.report(Rule::InvalidSchema, value, message).help(help);
}

/// `anyOf: [{type: integer}, {type: string}]`, alone or first in an `allOf`, is the one place where a branch has a type.
fn is_int_or_string(owner: Field<'_>, list: Field<'_>) -> bool {
    let is_only = |(item, kind): (Field<'_>, &str)| {
        item.get("type").str() == Some(kind) && item.entries().filter(|(_, value)| value.is_set()).count() == 1
    };
    let is_first = owner.node().and_then(Node::index).is_none_or(|index| index == 0 && owner.name() == "allOf");
    !list.is_known() || is_first && list.len() == Some(2) && list.items().zip(["integer", "string"]).all(is_only)
}

fn branch<'a>(schema: Field<'a>, declared: Option<Field<'a>>, cx: &mut Context<'_>) {
    let descend = |inner: Field<'a>, outside: Option<Field<'a>>, cx: &mut Context<'_>| {
        if outside.is_some_and(Field::is_absent) {
            let message = format!("{} is restricted here, but not declared outside the branch", Quoted(inner.name()));
            cx.report_key(Rule::InvalidSchema, inner, message);
        } else {
            branch(inner, outside, cx);
        }
    };
    for (name, value) in schema.entries() {
        let is_forbidden = match name {
            "default" | "additionalProperties" => schema.get(name).is_present(),
            "type" | "title" | "description" | "nullable" => value.is_set(),
            _ => name.starts_with("x-") && value.is_set(),
        };
        if is_forbidden {
            cx.report(
                Rule::InvalidSchema,
                value,
                format!("`{name}` is not allowed inside `allOf`, `anyOf`, `oneOf` or `not`"),
            )
            .help("move it to the schema outside the branch");
        } else if name == "properties" {
            checks::forbidden(value.entry("metadata"), "inside a branch", cx);
            for (key, property) in value.entries() {
                descend(property, declared.map(|outside| outside.get("properties").entry(key)), cx);
            }
        } else if name == "items" && is_a(value, Kind::Map) {
            descend(value, declared.map(|outside| outside.get("items")), cx);
        } else {
            keyword(schema, name, value, declared, cx);
        }
    }
}
