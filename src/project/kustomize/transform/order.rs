//! The order in which the objects are written out.

use crate::project::kustomize::{
    fields::{rank, usual_rank},
    objects::Object,
    spec::{Order, Text},
};

pub fn sort(objects: &mut [Object], order: &Order) {
    fn texts(kinds: &[Text]) -> impl Iterator<Item = &str> {
        kinds.iter().map(|kind| &**kind)
    }
    if matches!(order, Order::AsListed) {
        return;
    }
    objects.sort_by_cached_key(|Object { id, .. }| {
        let rank = match order {
            Order::ByKind { first, last } => rank(&id.of.kind, texts(first), texts(last)),
            _ => usual_rank(&id.of.kind),
        };
        let is_foreign_namespace = id.of.kind == "Namespace" && !id.of.group.is_empty() && rank.0 != 1;
        let namespace = if id.namespace.is_empty() { "~X" } else { &id.namespace };
        (rank, is_foreign_namespace, id.of.sort_key(), [namespace, "|", &id.name].concat())
    });
}
