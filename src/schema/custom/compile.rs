//! Reads a schema from a CRD, or from a JSON-schema file.

use super::{
    linked::{Linked, pointed_at},
    schema::{Constraint, Expression, NumberFormat, Others, Schema, Types, Validation},
};
use crate::{
    cel::ListKind,
    diagnostic::{Finding, Quoted, Rule},
    schema::behaviour,
    source::{FileId, Place},
    syntax::{
        pattern::{self, LazyPattern},
        string_format::StringFormat,
    },
    version::Version,
    yaml::{Kind, Node},
};

/// References are expanded in place, which could otherwise go on for ever.
const MAX_SCHEMAS: usize = 500_000;
const MAX_REFERENCE_DEPTH: usize = 200;
const UNSUPPORTED: [&str; 7] = [
    "propertyNames",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "contains",
    "prefixItems",
    "unevaluatedProperties",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// A field that is not declared is refused.
    Crd,
    /// A field that is not declared is refused only under `additionalProperties: false`.
    JsonSchema,
}

pub struct Compiler<'l> {
    /// The file that is being read, which a reference changes for a while.
    file: FileId,
    linked: Option<&'l Linked<'l>>,
    version: Version,
    dialect: Dialect,
    /// The schemas that are being read, outermost first.
    open: Vec<(FileId, u32)>,
    count: usize,
    /// What could not be read. The schema is made lenient there.
    pub flaws: Vec<Finding>,
}

impl<'l> Compiler<'l> {
    pub fn new(file: FileId, version: Version, dialect: Dialect) -> Self {
        Self { file, linked: None, version, dialect, open: Vec::new(), count: 0, flaws: Vec::new() }
    }

    /// Lets references lead into other files.
    pub fn with_files(self, linked: &'l Linked<'l>) -> Self {
        Self { linked: Some(linked), ..self }
    }

    /// The schema of a whole object. Of its metadata, a schema may only restrict the name.
    pub fn root(&mut self, node: Node<'_>) -> Schema {
        let mut schema = Schema { is_resource: true, ..self.schema(node) };
        if let Some((_, metadata)) = schema.properties.iter_mut().find(|(name, _)| &**name == "metadata") {
            metadata.properties.retain(|(name, _)| matches!(&**name, "name" | "generateName"));
            metadata.constraints.clear();
            metadata.others = Others::Kept;
        }
        schema
    }

    pub fn schema(&mut self, node: Node<'_>) -> Schema {
        self.read(node, self.dialect)
    }

    fn place(&self, node: Node<'_>) -> Place {
        Place { file: self.file, span: node.highlight() }
    }

    pub fn flaw(&mut self, node: Node<'_>, message: String) {
        self.flaws.push(Finding::new(Rule::InvalidSchema, self.place(node), message));
    }

    fn read(&mut self, node: Node<'_>, dialect: Dialect) -> Schema {
        let mut schema = Schema { place: self.place(node), ..Schema::default() };
        if node.kind() != Kind::Map {
            if !matches!(node.kind(), Kind::Null | Kind::Bool) {
                self.flaw(node, format!("the schema of {} is not a map", Quoted(node.key())));
            }
            if node.as_bool() == Some(false) && self.dialect == Dialect::JsonSchema {
                schema.constraints.push(Constraint::Not(Box::new(Schema { place: schema.place, ..Schema::default() })));
            }
            return schema;
        }
        self.count += 1;
        self.open.push((self.file, node.id()));
        match node.get_str("$ref") {
            Some(reference) => self.follow(node, reference, dialect, &mut schema),
            None => self.fill(node, dialect, &mut schema),
        }
        self.open.pop();
        schema
    }

    fn follow(&mut self, node: Node<'_>, reference: &str, dialect: Dialect, schema: &mut Schema) {
        let (address, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let root = match address {
            "" => Some((self.file, node.with_id(0))),
            _ => self.linked.and_then(|linked| linked.follow(self.file, address)),
        };
        let target = root.and_then(|(file, root)| Some((file, pointed_at(root, pointer)?)));
        let has_room = self.count < MAX_SCHEMAS && self.open.len() < MAX_REFERENCE_DEPTH;
        match target.filter(|(file, target)| has_room && !self.open.contains(&(*file, target.id()))) {
            Some((file, target)) => {
                let outer = std::mem::replace(&mut self.file, file);
                *schema = self.read(target, dialect);
                self.file = outer;
            }
            None => schema.constraints.push(Constraint::Unsupported("$ref")),
        }
    }

    fn fill(&mut self, node: Node<'_>, dialect: Dialect, schema: &mut Schema) {
        let flaws_before = self.flaws.len();
        let mut is_open = false;
        if dialect == Dialect::Crd {
            schema.others = Others::Refused;
        }
        for keyword in node.children().filter(|keyword| !keyword.is_null()) {
            is_open |= keyword.key() == "x-kubernetes-preserve-unknown-fields" && keyword.as_bool() != Some(false);
            if self.keyword(node, keyword, dialect, schema).is_none() {
                self.flaw(keyword, format!("`{}` has a value that it cannot have", keyword.key()));
            }
        }
        // A pattern that cannot be compiled may match any key.
        let has_unread_pattern = schema.patterns.iter().any(|(pattern, _)| pattern.regex().is_err());
        if has_unread_pattern {
            schema.others = Others::Kept;
            schema.constraints.push(Constraint::Unsupported("patternProperties"));
        }
        if (is_open || self.flaws.len() > flaws_before) && matches!(schema.others, Others::Refused) {
            schema.others = Others::Kept;
        }
        // The items of a list inherit its openness.
        let mut items = schema.items.as_deref_mut().filter(|_| is_open);
        while let Some(item) = items {
            if matches!(item.others, Others::Refused) {
                item.others = Others::Kept;
            }
            items = item.items.as_deref_mut();
        }
        if node.get("x-kubernetes-int-or-string").and_then(Node::as_bool) == Some(true) {
            schema.types = Types::STRING.or(Types::INTEGER);
        }
        self.settle_format(node, schema);
        let other = if let Others::Checked(other) = &schema.others { Some(&**other) } else { None };
        let mut below =
            schema.properties.iter().map(|(_, property)| property).chain(other).chain(schema.items.as_deref());
        schema.has_rules = !schema.rules.is_empty() || below.any(|child| child.has_rules);
    }

    /// What `format` means depends on `type`, which may come after it.
    fn settle_format(&self, node: Node<'_>, schema: &mut Schema) {
        // With no type beside it, a format of strings makes the server refuse all but strings and lists.
        if schema.format.is_some() && schema.types == Types::ANY && self.dialect == Dialect::Crd {
            (schema.types, schema.is_nullable) = (Types::STRING.or(Types::ARRAY), true);
        }
        if !behaviour::FORMATS_FOLLOW_TYPES.holds_in(self.version) {
            return;
        }
        schema.format = schema.format.filter(|_| schema.types.admit(Types::STRING));
        let format = match node.get_str("format") {
            Some("int32") if schema.types.is_only(Types::INTEGER) => NumberFormat::Int32,
            _ if schema.types.is_only(Types::INTEGER) => NumberFormat::Int64,
            Some("float") if schema.types.is_only(Types::NUMBER) => NumberFormat::Float,
            _ => return,
        };
        let is_unfit = |name: &&str| node.get(name).and_then(Node::as_f64).is_some_and(|bound| !format.holds(bound));
        match ["minimum", "maximum", "multipleOf"].into_iter().find(is_unfit) {
            Some(bound) => schema.constraints.insert(0, Constraint::UnfitBound(bound, format)),
            // Any whole number that kubectl sends has 64 bits.
            None if format == NumberFormat::Int64 => {}
            None => schema.constraints.push(Constraint::Fits(format)),
        }
    }

    /// `None` if the value does not suit the keyword.
    fn keyword(&mut self, owner: Node<'_>, value: Node<'_>, dialect: Dialect, schema: &mut Schema) -> Option<()> {
        match value.key() {
            "description" => {}
            "type" => {
                let names = value.children().chain((!value.is_collection()).then_some(value));
                let mut names = names.filter(|name| name.as_str() != Some(""));
                schema.types = names.try_fold(Types::ANY, |types, name| Some(types.or(Types::named(name.text())?)))?;
                schema.is_nullable |= schema.types.has(Types::NULL);
            }
            "properties" => {
                let properties =
                    children(value, Kind::Map)?.map(|child| (child.key().into(), self.read(child, dialect)));
                schema.properties = properties.collect();
                schema.properties.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            }
            "patternProperties" => {
                let read = |child: Node<'_>| (LazyPattern::cached(child.key()), self.read(child, dialect));
                schema.patterns = children(value, Kind::Map)?.map(read).collect();
            }
            "additionalProperties" => {
                schema.others = match value.as_bool() {
                    Some(false) => Others::Refused,
                    Some(true) => Others::Kept,
                    None => Others::Checked(Box::new(self.read(value, dialect))),
                }
            }
            "items" if value.kind() == Kind::List => schema.constraints.push(Constraint::Unsupported("items")),
            "items" => schema.items = Some(Box::new(self.read(value, dialect))),
            "default" => schema.default = Some(Box::new(value.to_json())),
            "nullable" => schema.is_nullable |= value.as_bool()?,
            "format" => {
                schema.format = StringFormat::named(value.as_str()?).filter(|format| format.since <= self.version.0);
            }
            "uniqueItems" if value.as_bool()? => schema.list_kind = ListKind::Set,
            "x-kubernetes-embedded-resource" => schema.is_resource = value.as_bool()?,
            "x-kubernetes-map-type" => schema.is_atomic_map = value.as_str()? == "atomic",
            "x-kubernetes-list-type" if value.as_str()? == "set" => schema.list_kind = ListKind::Set,
            "x-kubernetes-list-map-keys" => {
                schema.list_keys = strings(value)?;
                if !schema.list_keys.is_empty() {
                    schema.list_kind = ListKind::Keyed;
                }
            }
            "x-kubernetes-validations" => {
                schema.rules = children(value, Kind::List)?.map(|rule| self.validation(rule)).collect::<Option<_>>()?;
            }
            _ => schema.constraints.extend(self.constraint(owner, value)?),
        }
        Some(())
    }

    fn constraint(&mut self, owner: Node<'_>, value: Node<'_>) -> Option<Option<Constraint>> {
        let size = || value.as_i64().map(|size| usize::try_from(size).unwrap_or(0));
        let is_set = |flag| owner.get(flag).and_then(Node::as_bool) == Some(true);
        Some(Some(match value.key() {
            "required" => Constraint::Required(strings(value)?),
            "enum" | "allOf" | "anyOf" | "oneOf" if value.kind() == Kind::List && value.is_empty() => {
                return Some(None);
            }
            "enum" => Constraint::Enum(children(value, Kind::List)?.map(Node::to_json).collect()),
            "const" => Constraint::Enum(vec![value.to_json()]),
            "pattern" => {
                if let Some(why) = pattern::syntax_error(value.as_str()?).filter(|_| self.dialect == Dialect::Crd) {
                    self.flaw(value, format!("the pattern is not valid: {why}"));
                }
                Constraint::Pattern(LazyPattern::cached(value.text()))
            }
            "minLength" => Constraint::MinSize(Types::STRING, size()?),
            "maxLength" => Constraint::MaxSize(Types::STRING, size()?),
            "minItems" => Constraint::MinSize(Types::ARRAY, size()?),
            "maxItems" => Constraint::MaxSize(Types::ARRAY, size()?),
            "minProperties" => Constraint::MinSize(Types::OBJECT, size()?),
            "maxProperties" => Constraint::MaxSize(Types::OBJECT, size()?),
            "minimum" => Constraint::Minimum { bound: value.as_f64()?, is_exclusive: is_set("exclusiveMinimum") },
            "maximum" => Constraint::Maximum { bound: value.as_f64()?, is_exclusive: is_set("exclusiveMaximum") },
            "exclusiveMinimum" | "exclusiveMaximum" if value.kind() == Kind::Bool => return Some(None),
            "exclusiveMinimum" => Constraint::Minimum { bound: value.as_f64()?, is_exclusive: true },
            "exclusiveMaximum" => Constraint::Maximum { bound: value.as_f64()?, is_exclusive: true },
            "multipleOf" => Constraint::MultipleOf(value.as_f64()?),
            "allOf" => Constraint::AllOf(self.branches(value)?),
            "anyOf" => Constraint::AnyOf(self.branches(value)?),
            "oneOf" => Constraint::OneOf(self.branches(value)?),
            "not" => Constraint::Not(Box::new(self.read(value, Dialect::JsonSchema))),
            "if" => {
                let mut branch =
                    |key| owner.get(key).map_or_else(Schema::default, |it| self.read(it, Dialect::JsonSchema));
                Constraint::If(Box::new([branch("if"), branch("then"), branch("else")]))
            }
            other => return Some(UNSUPPORTED.into_iter().find(|known| *known == other).map(Constraint::Unsupported)),
        }))
    }

    /// A branch only restricts values, so it lets every field through.
    fn branches(&mut self, list: Node<'_>) -> Option<Vec<Schema>> {
        Some(children(list, Kind::List)?.map(|branch| self.read(branch, Dialect::JsonSchema)).collect())
    }

    fn validation(&self, node: Node<'_>) -> Option<Validation> {
        let written = |key| node.get(key).filter(|value| value.as_str().is_some_and(|text| !text.trim().is_empty()));
        let expression = |key| written(key).map(|value| Expression::new(value.text(), self.place(value)));
        Some(Validation {
            rule: expression("rule")?,
            message: written("message").map(|value| value.text().trim().into()),
            message_expression: expression("messageExpression"),
            field_path: written("fieldPath").map(|value| value.text().into()),
            has_optional_old_self: node.get("optionalOldSelf").and_then(Node::as_bool) == Some(true),
        })
    }
}

fn children(node: Node<'_>, kind: Kind) -> Option<impl Iterator<Item = Node<'_>>> {
    (node.kind() == kind).then(|| node.children())
}

fn strings(list: Node<'_>) -> Option<Vec<Box<str>>> {
    children(list, Kind::List)?.map(|item| item.as_str().map(Box::from)).collect()
}
