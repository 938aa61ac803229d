//! An object's fields as CEL values, each of which remembers its node.

use bumpalo::{Bump, collections::Vec as ArenaVec};

use super::{Field, Object};
use crate::{
    cel::{Data, Entry, ListKind, MapKind, Origin, Unseen, Value},
    yaml::{Kind, Node},
};

pub const OPAQUE: Value<'static> = Value { data: Data::Unknown(Unseen::Placeholder), origin: Origin::NONE };

pub fn origin(node: Node<'_>) -> Origin {
    Origin::new(node.id() as usize)
}

/// The field that a value came from; the whole object if it came from none.
pub fn field_of<'a>(object: &'a Object<'a>, origin: Origin) -> Field<'a> {
    origin.place().map_or(object.field(), |id| object.field_at(object.root.with_id(id as u32)))
}

/// Reads a field as it is written, with no schema.
pub fn read<'a>(arena: &'a Bump, field: Field<'a>) -> Value<'a> {
    read_with(arena, field, |item| read(arena, item))
}

/// Reads a field, with `inner` for the items of a list or the values of a map.
pub fn read_with<'a>(arena: &'a Bump, field: Field<'a>, mut inner: impl FnMut(Field<'a>) -> Value<'a>) -> Value<'a> {
    let Some(node) = field.node() else {
        return OPAQUE.data.at(field.written().map_or(Origin::NONE, origin));
    };
    let data = match node.kind() {
        Kind::Null => Data::Null,
        Kind::Bool => Data::Bool(node.as_bool() == Some(true)),
        Kind::Int => node.as_i64().map_or(OPAQUE.data, Data::Int),
        Kind::Float => node.as_f64().map_or(OPAQUE.data, Data::Double),
        Kind::Str => Data::String(node.text()),
        Kind::List => {
            let mut items = ArenaVec::with_capacity_in(node.len(), arena);
            items.extend(field.items().map(inner).chain(field.is_partial().then_some(OPAQUE)));
            Data::List(items.into_bump_slice(), ListKind::Ordered)
        }
        Kind::Map => {
            let mut entries = ArenaVec::with_capacity_in(node.len(), arena);
            entries.extend(field.entries().map(|(key, item)| entry(key, inner(item))));
            entries.extend(field.is_partial().then_some((OPAQUE, OPAQUE)));
            Data::Map(entries.into_bump_slice(), MapKind::Map)
        }
    };
    data.at(origin(node))
}

pub fn entry<'a>(key: &'a str, value: Value<'a>) -> Entry<'a> {
    (Data::String(key).at(value.origin.key()), value)
}

pub fn map<'a>(arena: &'a Bump, entries: impl IntoIterator<Item = Entry<'a>>) -> Data<'a> {
    Data::Map(ArenaVec::from_iter_in(entries, arena).into_bump_slice(), MapKind::Map)
}

pub fn list<'a>(arena: &'a Bump, items: impl IntoIterator<Item = Value<'a>>) -> Data<'a> {
    Data::List(ArenaVec::from_iter_in(items, arena).into_bump_slice(), ListKind::Ordered)
}

/// The map with `key` set to `value`, or with no `value` removed. Anything but a map is left as it is.
pub fn with<'a>(arena: &'a Bump, holder: Value<'a>, key: &'a str, value: Option<Value<'a>>) -> Value<'a> {
    let Data::Map(entries, _) = holder.data else { return holder };
    let others = entries.iter().copied().filter(|(name, _)| name.as_str() != Some(key));
    map(arena, others.chain(value.map(|value| entry(key, value)))).at(holder.origin)
}

/// A value that is written nowhere in the manifest, such as a default. All its parts have the one origin.
pub fn from_json<'a>(arena: &'a Bump, json: &'a serde_json::Value, origin: Origin) -> Value<'a> {
    use serde_json::Value as Json;
    let inner = |json| from_json(arena, json, origin);
    let data = match json {
        Json::Null => Data::Null,
        Json::Bool(flag) => Data::Bool(*flag),
        Json::Number(number) => {
            number.as_i64().map(Data::Int).or(number.as_f64().map(Data::Double)).unwrap_or(Data::Null)
        }
        Json::String(text) => Data::String(text),
        Json::Array(items) => list(arena, items.iter().map(inner)),
        Json::Object(entries) => map(arena, entries.iter().map(|(key, value)| entry(key, inner(value)))),
    };
    data.at(origin)
}

/// What is unknown becomes null.
pub fn to_json(value: Value<'_>) -> serde_json::Value {
    match value.data {
        Data::Bool(flag) => flag.into(),
        Data::Int(number) => number.into(),
        Data::Double(number) => number.into(),
        Data::String(text) => text.into(),
        Data::List(items, _) => items.iter().copied().map(to_json).collect(),
        Data::Map(entries, _) => {
            entries.iter().filter_map(|(key, value)| Some((key.as_str()?, to_json(*value)))).collect()
        }
        _ => serde_json::Value::Null,
    }
}
