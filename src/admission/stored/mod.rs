//! A built-in object as admission policies see it: decoded, defaulted and written out again by the server.

mod defaults;
mod kinds;
mod pods;
mod quantity;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use bumpalo::{Bump, collections::Vec as ArenaVec};

use crate::{
    cel::{Data, Entry, ListKind, MapKind, Origin, Unseen, Value},
    schema::{Field, KindDef, Object, Shape, TypeId, behaviour, values},
    version::Version,
};

const ASSIGNED: Data<'static> = Data::Unknown(Unseen::Assigned);
const EMPTY_MAP: Data<'static> = Data::Map(&[], MapKind::Map);

pub fn builtin<'a>(arena: &'a Bump, object: &'a Object<'a>, kind: &'static KindDef, version: Version) -> Value<'a> {
    let reader = Reader { arena, version };
    let mut root = reader.fields(object.field(), kind.type_id);
    // A create starts with an empty status.
    root.remove("status");
    reader.complete(&mut root, kind.type_id);
    root.set("apiVersion", Data::String(kind.api_version));
    root.set("kind", Data::String(kind.kind));
    root.edit("metadata", |metadata| created(metadata, kind.is_namespaced(), kinds::has_generation(kind.kind)));
    kinds::prepare(&mut root, kind.kind);
    root.into_value()
}

/// A custom resource, of which the server decodes only the metadata.
pub fn custom<'a>(
    arena: &'a Bump,
    object: &'a Object<'a>,
    decoded: Value<'a>,
    is_namespaced: bool,
    version: Version,
) -> Value<'a> {
    let mut root = Fields::of(arena, decoded);
    if let Some(type_id) =
        TypeId::named("meta.ObjectMeta").next().filter(|_| object.field().get("metadata").is_present())
    {
        root.put("metadata", Reader { arena, version }.value(object.field().get("metadata"), Shape::Struct(type_id)));
    }
    root.edit("metadata", |metadata| created(metadata, is_namespaced, true));
    root.into_value()
}

fn created(metadata: &mut Fields<'_>, is_namespaced: bool, has_generation: bool) {
    for name in ["resourceVersion", "selfLink", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        metadata.remove(name);
    }
    for name in ["uid", "creationTimestamp", "managedFields"] {
        metadata.set(name, ASSIGNED);
    }
    metadata.default("name", ASSIGNED);
    if is_namespaced {
        metadata.default("namespace", Data::String("default"));
    } else {
        metadata.remove("namespace");
    }
    if has_generation {
        metadata.set("generation", Data::Int(1));
    }
}

/// What the server does with the values of one type.
struct Plan {
    /// From `zero_values.txt`.
    marks: Vec<(u8, &'static str)>,
    constants: &'static [(&'static str, defaults::Constant)],
    computed: Option<fn(&mut Fields<'_>)>,
}

impl Plan {
    fn of(type_id: TypeId) -> &'static Plan {
        static PLANS: [OnceLock<Plan>; TypeId::COUNT] = [const { OnceLock::new() }; TypeId::COUNT];
        PLANS[type_id.index()].get_or_init(|| {
            let name = type_id.definition().name;
            let mut lines = crate::catalog::embedded!("src/admission/stored/zero_values.txt").lines();
            let marked = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')).unwrap_or_default();
            let marks = marked.split_whitespace().map(|word| (word.as_bytes()[0], &word[1..])).collect();
            Plan { marks, constants: defaults::constants(name), computed: defaults::computed(name) }
        })
    }

    fn leaves_out(&self, name: &str, value: Value<'_>, shape: Shape) -> bool {
        let mark = || self.marks.iter().find(|(_, marked)| *marked == name).map(|(mark, _)| *mark);
        match (value.data, shape) {
            (_, Shape::Any) => false,
            (Data::String(""), _) => mark() != Some(b'='),
            (Data::Int(0) | Data::Bool(false), _) => mark() == Some(b'-'),
            (Data::List([], _), _) | (Data::Map([], _), Shape::Map(_)) => mark() != Some(b'?'),
            _ => false,
        }
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    arena: &'a Bump,
    version: Version,
}

impl<'a> Reader<'a> {
    fn value(self, field: Field<'a>, shape: Shape) -> Value<'a> {
        let Some(node) = field.node() else { return values::read(self.arena, field) };
        match shape {
            _ if node.is_null() => self.zero(shape, values::origin(node)),
            Shape::Struct(type_id) => {
                let mut fields = self.fields(field, type_id);
                self.complete(&mut fields, type_id);
                fields.into_value()
            }
            Shape::List(inner) | Shape::Map(inner) => {
                values::read_with(self.arena, field, |item| self.value(item, *inner))
            }
            Shape::Either(for_map, _) if node.kind() == crate::yaml::Kind::Map => self.value(field, *for_map),
            Shape::Quantity => quantity::canonical(self.arena, node, field.parent().name()).at(values::origin(node)),
            _ => values::read(self.arena, field),
        }
    }

    fn zero(self, shape: Shape, origin: Origin) -> Value<'a> {
        let data = match shape {
            Shape::Str | Shape::Bytes => Data::String(""),
            Shape::Bool => Data::Bool(false),
            Shape::Int32 | Shape::Int64 | Shape::IntOrStr => Data::Int(0),
            Shape::Quantity => Data::String("0"),
            Shape::Struct(type_id) => {
                let mut fields = Fields::of(self.arena, EMPTY_MAP.at(origin));
                self.complete(&mut fields, type_id);
                return fields.into_value();
            }
            _ => Data::Null,
        };
        data.at(origin)
    }

    /// The fields that are written, less those that the server leaves out.
    fn fields(self, field: Field<'a>, type_id: TypeId) -> Fields<'a> {
        let plan = Plan::of(type_id);
        let capacity = field.node().map_or(0, |node| node.len()) + plan.constants.len() + 2;
        let origin = field.written().map_or(Origin::NONE, values::origin);
        let mut fields = Fields {
            arena: self.arena,
            entries: ArenaVec::with_capacity_in(capacity, self.arena),
            origin,
            is_open: field.may_have_more(),
        };
        for (name, inner) in field.entries().filter(|(_, inner)| !inner.node().is_some_and(|node| node.is_null())) {
            let Some(definition) = inner.written().and_then(|node| type_id.field_of(node, self.version)) else {
                continue;
            };
            let value = self.value(inner, definition.shape);
            if !plan.leaves_out(name, value, definition.shape) {
                fields.entries.push(values::entry(name, value));
            }
        }
        fields
    }

    fn complete(self, fields: &mut Fields<'a>, type_id: TypeId) {
        let plan = Plan::of(type_id);
        if fields.is_open {
            return;
        }
        for (name, constant) in plan.constants {
            if fields.get(name).is_none() && type_id.field(name, self.version).is_some() {
                fields.set(name, constant.data());
            }
        }
        for &(mark, name) in plan.marks.iter().filter(|(mark, _)| matches!(mark, b'+' | b'?')) {
            if let Some(definition) = fields.get(name).is_none().then(|| type_id.field(name, self.version)).flatten() {
                fields.put(
                    name,
                    self.zero(if mark == b'+' { definition.shape } else { Shape::Any }, fields.origin.key()),
                );
            }
        }
        if type_id.definition().name == "core.PodSpec" && !behaviour::IMAGE_VOLUMES.holds_in(self.version) {
            pods::drop_image_volumes(fields);
        }
        if let Some(compute) = plan.computed {
            compute(fields);
        }
    }
}

/// A map that is being given its defaults.
struct Fields<'a> {
    arena: &'a Bump,
    entries: ArenaVec<'a, Entry<'a>>,
    origin: Origin,
    /// It may have more entries than it shows, so no default is certain.
    is_open: bool,
}

impl<'a> Fields<'a> {
    fn of(arena: &'a Bump, map: Value<'a>) -> Self {
        let known = map.entries().iter().copied().filter(|(key, _)| key.data.gap().is_none());
        Self {
            arena,
            entries: ArenaVec::from_iter_in(known, arena),
            origin: map.origin,
            is_open: map.data.complete().is_err(),
        }
    }

    fn into_value(mut self) -> Value<'a> {
        self.entries.extend(self.is_open.then_some((values::OPAQUE, values::OPAQUE)));
        Data::Map(self.entries.into_bump_slice(), MapKind::Map).at(self.origin)
    }

    fn get(&self, name: &str) -> Option<Value<'a>> {
        self.entries.iter().find(|(key, _)| key.as_str() == Some(name)).map(|entry| entry.1)
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    fn remove(&mut self, name: &str) -> Option<Value<'a>> {
        let index = self.entries.iter().position(|(key, _)| key.as_str() == Some(name))?;
        Some(self.entries.remove(index).1)
    }

    fn put(&mut self, name: &'a str, value: Value<'a>) {
        self.remove(name);
        self.entries.push(values::entry(name, value));
    }

    fn set(&mut self, name: &'a str, data: Data<'a>) {
        self.put(name, data.at(self.origin.key()));
    }

    fn lacks(&self, name: &str) -> bool {
        !self.is_open && self.get(name).is_none()
    }

    fn default(&mut self, name: &'a str, data: Data<'a>) {
        if self.lacks(name) {
            self.set(name, data);
        }
    }

    /// Gives a field that is not set the value of another, if that is set.
    fn inherit(&mut self, name: &'a str, from: Option<Value<'a>>) {
        if let Some(value) = from.filter(|_| self.lacks(name)) {
            self.put(name, value);
        }
    }

    /// A default that applies only if `other` has one of these values. If `other` is unknown, so is the result.
    fn default_if(&mut self, other: &str, is_one_of: &[&str], name: &'a str, data: Data<'a>) {
        match self.get(other).map(|value| value.data) {
            Some(Data::String(text)) if is_one_of.contains(&text) => self.default(name, data),
            Some(unknown @ Data::Unknown(_)) => self.default(name, unknown),
            _ => {}
        }
    }

    /// Changes the map under `name`, which is made if it is not there.
    fn edit(&mut self, name: &'a str, change: impl FnOnce(&mut Fields<'a>)) {
        self.default(name, EMPTY_MAP);
        if let Some(map @ Value { data: Data::Map(..), .. }) = self.get(name) {
            let mut inner = Fields::of(self.arena, map);
            change(&mut inner);
            self.put(name, inner.into_value());
        }
    }

    /// Changes each map in the list under `name`.
    fn edit_items(&mut self, name: &'a str, mut change: impl FnMut(&mut Fields<'a>)) {
        let Some(list @ Value { data: Data::List(..), .. }) = self.get(name) else { return };
        let changed = list.items().iter().map(|&item| {
            let mut inner = Fields::of(self.arena, item);
            change(&mut inner);
            if item.data.gap().is_some() { item } else { inner.into_value() }
        });
        let changed = values::list(self.arena, changed).at(list.origin);
        self.put(name, changed);
    }

    fn retain_items(&mut self, name: &'a str, keep: impl Fn(&Value<'a>) -> bool) {
        let Some(list @ Value { data: Data::List(..), .. }) = self.get(name) else { return };
        match values::list(self.arena, list.items().iter().copied().filter(keep)) {
            Data::List([], _) => _ = self.remove(name),
            kept => self.put(name, kept.at(list.origin)),
        }
    }

    fn append(&mut self, name: &'a str, item: Data<'a>) {
        self.default(name, Data::List(&[], ListKind::Ordered));
        if let Some(list @ Value { data: Data::List(..), .. }) = self.get(name) {
            let items = list.items().iter().copied().chain([item.at(self.origin.key())]);
            self.put(name, values::list(self.arena, items).at(list.origin));
        }
    }

    fn map(&self, entries: &[(&'a str, Data<'a>)]) -> Data<'a> {
        values::map(self.arena, entries.iter().map(|(name, data)| values::entry(name, data.at(self.origin.key()))))
    }

    fn list(&self, items: &[Data<'a>]) -> Data<'a> {
        values::list(self.arena, items.iter().map(|item| item.at(self.origin.key())))
    }
}
