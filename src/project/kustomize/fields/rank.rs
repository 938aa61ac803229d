//! Where a kind stands in the output of a build.

/// What other objects rest on.
const FIRST: &str = "Namespace ResourceQuota StorageClass CustomResourceDefinition ServiceAccount PodSecurityPolicy Role \
    ClusterRole RoleBinding ClusterRoleBinding ConfigMap Secret Endpoints Service LimitRange PriorityClass \
    PersistentVolume PersistentVolumeClaim Deployment StatefulSet CronJob PodDisruptionBudget";
/// What would stand in the way of other objects while its server is not there.
const LAST: &str = "MutatingWebhookConfiguration ValidatingWebhookConfiguration";

/// The part of the output that a kind is in, and its position there.
type Rank = (u8, usize);

pub fn rank<'a>(kind: &str, first: impl Iterator<Item = &'a str>, last: impl Iterator<Item = &'a str>) -> Rank {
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
