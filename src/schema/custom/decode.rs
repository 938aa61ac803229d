//! What the server does to a custom resource before it validates it: it drops nulls and unknown fields, and fills in
//! defaults.

use bumpalo::{Bump, collections::Vec as ArenaVec};

use super::{
    fault::{Fault, Repair},
    schema::{Others, Schema},
};
use crate::{
    cel::{Data, Entry, ListKind, MapKind, Origin, Value},
    diagnostic::{Quoted, Rule, nearest},
    schema::values::{self, OPAQUE},
};

pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub struct Decoder<'a> {
    pub arena: &'a Bump,
    pub faults: Vec<Fault<'a>>,
    /// The `metadata` of each resource, the outermost last.
    pub metadata: Vec<Origin>,
}

impl<'a> Decoder<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, faults: Vec::new(), metadata: Vec::new() }
    }

    /// In a patch, what a server-side apply would merge may have more entries than it shows.
    pub fn decode(&mut self, value: Value<'a>, schema: &'a Schema, is_patch: bool) -> Value<'a> {
        let data = match (value.data, &schema.items, &schema.default) {
            (Data::Null, _, Some(default)) if !schema.is_nullable => {
                return self.decode(values::from_json(self.arena, default, value.origin.key()), schema, false);
            }
            (Data::Map(entries, _), ..) if schema.types.admit(super::schema::Types::OBJECT) => {
                Data::Map(self.entries(value, entries, schema, is_patch && !schema.is_atomic_map), MapKind::Map)
            }
            (Data::List(items, _), Some(item_schema), _) => {
                let is_merged = is_patch && schema.list_kind != ListKind::Ordered;
                let arena = self.arena;
                let items = items.iter().map(|item| self.decode(*item, item_schema, is_merged));
                values::list(arena, items.chain(is_merged.then_some(OPAQUE)))
            }
            (data, ..) => data,
        };
        data.at(value.origin)
    }

    fn entries(
        &mut self,
        map: Value<'a>,
        entries: &[Entry<'a>],
        schema: &'a Schema,
        is_patch: bool,
    ) -> &'a [Entry<'a>] {
        let mut kept = ArenaVec::with_capacity_in(entries.len(), self.arena);
        for &(key, value) in entries {
            let Some(name) = key.as_str().filter(|name| !(schema.is_resource && RESOURCE_FIELDS.contains(name))) else {
                kept.push((key, value));
                continue;
            };
            match schema.under(name) {
                Some(inner) if matches!(value.data, Data::Null) && !inner.is_nullable && inner.default.is_none() => {}
                Some(inner) => kept.push((key, self.decode(value, inner, is_patch))),
                None if matches!(schema.others, Others::Refused) => kept.extend(self.unknown(map, key, schema)),
                None => kept.push((key, value)),
            }
        }
        if is_patch {
            kept.push((OPAQUE, OPAQUE));
        }
        if kept.iter().all(|(key, _)| key.data.gap().is_none()) {
            for (name, property) in schema.properties.iter().filter(|(_, property)| property.default.is_some()) {
                if let Some(default) = &property.default
                    && kept.iter().all(|(key, _)| key.as_str() != Some(name))
                {
                    let default = values::from_json(self.arena, default, map.origin.key());
                    kept.push(values::entry(name, self.decode(default, property, false)));
                }
            }
        }
        if schema.is_resource {
            self.metadata.extend(map.get("metadata").map(|metadata| metadata.origin));
        }
        kept.into_bump_slice()
    }

    /// Reports an unknown field. If it is a misspelling, the field that was meant must not also count as missing.
    fn unknown(&mut self, map: Value<'a>, key: Value<'a>, schema: &'a Schema) -> Option<Entry<'a>> {
        const LISTED: usize = 8;
        let name = key.as_str()?;
        let implied = RESOURCE_FIELDS.into_iter().filter(|name| schema.is_resource && schema.property(name).is_none());
        let known: Vec<&'a str> = schema.properties.iter().map(|(name, _)| &**name).chain(implied).collect();
        let meant = nearest(name, known.iter().copied().filter(|known| map.get(known).is_none()));
        let fault = Fault::new(Rule::UnknownField, key.origin, format!("{} is not a field here", Quoted(name)));
        self.faults.push(match meant {
            Some(meant) => fault.help(format!("did you mean `{meant}`?")).repair(Some(Repair::Rename(meant))),
            None if (1..=LISTED).contains(&known.len()) => {
                fault.help(format!("remove it, or write {}", crate::diagnostic::alternatives(&known)))
            }
            None => {
                fault.help("remove it, or check its indentation").declared(schema.place, "the fields are declared here")
            }
        });
        meant.map(|meant| values::entry(meant, OPAQUE))
    }
}
