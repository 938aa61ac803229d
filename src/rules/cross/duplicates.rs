//! One object that is defined twice.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    PARALLEL_FROM, at,
    world::{World, describe},
};
use crate::{
    diagnostic::{Finding, Rule},
    index::Identity,
};

pub fn check(world: &World<'_>, findings: &mut Vec<Finding>) {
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
    let report = |&(first, id): &(&Identity, &Identity)| {
        let message = describe(id) + " is defined twice, and the one applied last replaces the other";
        let finding = at(id, id.place, "metadata.name").finding(Rule::DuplicateObject, message);
        finding.with_related(first.place, "first defined here").with_help("rename or remove one")
    };
    if repeats.len() < PARALLEL_FROM {
        findings.extend(repeats.iter().map(report));
    } else {
        findings.par_extend(repeats.par_iter().with_max_len(256).map(report));
    }
}
