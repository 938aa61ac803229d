//! Finds the value of an old custom resource that each value of the new one takes the place of.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{fault::Fault, schema::Schema};
use crate::{
    cel::{Data, ListKind, Origin, Value},
    diagnostic::{Quoted, Rule},
    schema::values,
};

/// Each item or entry of `new`, with its schema and its counterpart. Only a list with keys has counterparts for its items.
pub fn children<'a>(
    new: Value<'a>,
    old: Option<Value<'a>>,
    schema: &'a Schema,
) -> Vec<(Value<'a>, Option<Value<'a>>, &'a Schema)> {
    // What an old value may hide could be the counterpart of anything.
    let hidden = old.filter(|it| it.data.complete().is_err()).map(|_| values::OPAQUE);
    let set = |it: &Value<'a>| !matches!(it.data, Data::Null);
    if let (Data::List(items, _), Some(inner)) = (new.data, &schema.items) {
        let key = |item: &Value<'a>| {
            let parts = schema.list_keys.iter().map(|key| item.get(key).unwrap_or(Data::Null.into()));
            parts
                .map(|part| part.data.gap().is_none().then(|| values::to_json(part).to_string()))
                .collect::<Option<Vec<_>>>()
        };
        let earlier = old.filter(|_| schema.list_kind == ListKind::Keyed).map_or(&[][..], Value::items);
        let earlier: FxHashMap<_, _> = earlier.iter().rev().map(|item| (key(item), *item)).collect();
        let counterpart = |item: &Value<'a>| match key(item) {
            _ if earlier.is_empty() => hidden,
            None => Some(values::OPAQUE),
            key => earlier.get(&key).copied().or(earlier.get(&None).map(|_| values::OPAQUE)).or(hidden),
        };
        return items.iter().map(|item| (*item, counterpart(item), &**inner)).collect();
    }
    let earlier = old.map_or(&[][..], Value::entries).iter().filter_map(|(key, value)| Some((key.as_str()?, *value)));
    let earlier: FxHashMap<_, _> = earlier.collect();
    let entry = |(key, value): &(Value<'a>, Value<'a>)| {
        let name = key.as_str()?;
        Some((*value, earlier.get(name).copied().or(hidden).filter(set), schema.under(name)?))
    };
    new.entries().iter().filter_map(entry).collect()
}

/// Whether the update may leave the value as it is. A placeholder gets the benefit of the doubt.
pub fn is_kept(new: Value<'_>, old: Option<Value<'_>>) -> bool {
    old.is_some_and(|old| new.data.equals(old.data, &mut 0) != Ok(false))
}

/// Adds the places of all values that the update leaves as they are. The server does not hold their faults against it.
pub fn add_kept<'a>(new: Value<'a>, old: Option<Value<'a>>, schema: &'a Schema, places: &mut FxHashSet<usize>) {
    fn add_all(value: Value<'_>, places: &mut FxHashSet<usize>) {
        places.extend(value.origin.place().filter(|_| !value.origin.is_key()));
        value.items().iter().chain(value.entries().iter().map(|(_, it)| it)).for_each(|it| add_all(*it, places));
    }
    if is_kept(new, old) {
        add_all(new, places);
    } else if old.is_some() {
        children(new, old, schema).into_iter().for_each(|(new, old, inner)| add_kept(new, old, inner, places));
    }
}

/// The origins of an old value are places in another object, so no finding may take them up.
pub fn without_origins<'a>(arena: &'a Bump, value: Value<'a>) -> Value<'a> {
    let bare = |value: &Value<'a>| without_origins(arena, *value);
    Value::from(match value.data {
        Data::List(items, kind) => Data::List(arena.alloc_slice_fill_iter(items.iter().map(bare)), kind),
        Data::Map(all, kind) => {
            Data::Map(arena.alloc_slice_fill_iter(all.iter().map(|(a, b)| (bare(a), bare(b)))), kind)
        }
        Data::Optional(inner) => Data::Optional(inner.map(|it| &*arena.alloc(bare(it)))),
        other => other,
    })
}

/// For the fault of a rule that reads `oldSelf`. It moves to the field that has changed, unless the rule points to one.
pub fn as_transition<'a>(fault: Fault<'a>, mut old: Value<'a>, mut new: Value<'a>) -> Fault<'a> {
    let (is_pointed, mut name) = (fault.origin != new.origin, None);
    let holds_it = |value: Value<'a>| !is_pointed || holds(value, fault.origin);
    loop {
        let entries = new.entries().iter().filter_map(|(key, it)| Some((key.as_str(), old.get(key.as_str()?)?, *it)));
        let is_aligned = old.items().len() == new.items().len();
        let items = old.items().iter().zip(new.items()).filter(|_| is_aligned).map(|(old, new)| (name, *old, *new));
        match entries.chain(items).find(|(_, old, new)| !is_kept(*new, Some(*old)) && holds_it(*new)) {
            Some(inner) => (name, old, new) = inner,
            None => break,
        }
    }
    let subject = name.map_or("it".into(), |name| Quoted(name).to_string());
    let was = match old.data {
        Data::String(text) => Some(Quoted(text).to_string()),
        Data::Int(_) | Data::Double(_) | Data::Bool(_) => Some(Quoted(&values::to_json(old).to_string()).to_string()),
        _ => None,
    };
    let origin = if is_pointed { fault.origin } else { new.origin };
    Fault {
        rule: Rule::TransitionRule,
        origin,
        earlier: Some((old.origin, was.map(|was| format!("{subject} was {was}")))),
        ..fault
            .help("keep the old value, or recreate the object: give it a new name, or delete it before this is applied")
    }
}

fn holds(value: Value<'_>, origin: Origin) -> bool {
    let mut inner = value.items().iter().chain(value.entries().iter().map(|(_, it)| it));
    value.origin == origin || inner.any(|it| holds(*it, origin))
}
