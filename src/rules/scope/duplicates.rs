//! One object that is defined twice.

use rustc_hash::FxHashMap;

use super::{at, for_each, site::describe, world::World};
use crate::{diagnostic::Rule, schema::Context};

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    let mut repeats = Vec::new();
    let sets = world.index.objects.chunk_by(|a, b| world.are_applied_together(a, b));
    for objects in sets.filter(|objects| objects.len() > 1) {
        let mut firsts = FxHashMap::with_capacity_and_hasher(objects.len(), Default::default());
        for &id in objects.iter().filter(|id| id.is_whole) {
            let Some(name) = id.name().zip(id.namespace()) else { continue };
            let first = *firsts.entry((&id.group, &id.kind, name)).or_insert(id);
            repeats.extend((!std::ptr::eq(first, id)).then_some((first, id)));
        }
    }
    for_each(&repeats, cx, |&(first, id), cx| {
        let message = describe(id) + " is defined twice, and the one applied last replaces the other";
        cx.report(Rule::DuplicateObject, at(id, id.place, "metadata.name"), message)
            .label(first.place, "first defined here")
            .help("rename or remove one");
    });
}
