//! The order in which the objects are written out.

use crate::project::kustomize::{
    objects::Object,
    spec::{Order, Text},
};

/// What other objects rest on.
const FIRST: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount PodSecurityPolicy Role \
    ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass \
    PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget";
/// What would stand in the way of other objects while its server is not there.
const LAST: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// The part of the output that a kind is in, and its position there.
type Rank = (u8, usize);

fn rank<'a>(kind: &str, first: impl Iterator<Item = &'a str>, last: impl Iterator<Item = &'a str>) -> Rank {
    let all = first.enumerate().map(|it| (0, it)).chain(last.enumerate().map(|it| (2, it)));
    all.filter(|(_, (_, listed))| *listed == kind).last().map_or((1, 0), |(part, (index, _))| (part, index))
}

pub fn usual_rank(kind: &str) -> Rank {
    static RANKS: std::sync::LazyLock<rustc_hash::FxHashMap<&str, Rank>> = std::sync::LazyLock::new(|| {
        FIRST
            .split(' ')
            .chain(LAST.split(' '))
            .map(|kind| (kind, rank(kind, FIRST.split(' '), LAST.split(' '))))
            .collect()
    });
    RANKS.get(kind).copied().unwrap_or((1, 0))
}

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
