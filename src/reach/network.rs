//! A scope's pods, and the policies that apply to each.

use std::{borrow::Cow, collections::BTreeMap, sync::OnceLock};

use rayon::prelude::*;

use super::{
    Addresses,
    candidates::Candidates,
    peers::{self, Peer},
    policies::{self, Namespaces, Pods, Policy, Tier},
    sums::Sums,
    twins::LastOutside,
};
use crate::{
    index::{Index, Label, LabelIndex, Labels, NAMESPACE_NAME_LABEL, Selector, Workload},
    model::networking::Direction,
    scope::{Basis, Indexed},
    syntax::selector::Operator,
};

/// Policies that name fewer peers between them are as quick to ask one by one as to add up.
const FEWEST_PARTIES_IN_A_SUM: usize = 16;

/// A pod is a position in the index's workloads, and a peer a position in `peers`.
pub struct Network<'a, 'i> {
    pub scope: &'a Indexed<'i>,
    pub peers: Vec<Peer<'a>>,
    pub(super) policies: Vec<Policy<'a>>,
    /// The ranges that pods may have their addresses in.
    pub(super) pod_addresses: Addresses,
    pub(super) candidates: OnceLock<Candidates>,
    pub(super) twins: OnceLock<Vec<u32>>,
    pub(super) last_outside: [LastOutside; 2],
    pub(super) sums: Sums,
    pods: Vec<Pod>,
    /// Sorted. `None` holds the pods whose namespace is unknown.
    namespaces: Vec<(Option<&'a str>, Cow<'a, Labels>)>,
    by_labels: &'a LabelIndex<'a, Option<&'a str>>,
}

#[derive(Clone, Default)]
struct Pod {
    /// `None` if another pod of the peer stands for this one.
    peer: Option<usize>,
    namespace: usize,
    /// By direction, in the order of the policies.
    guards: [Vec<Guard>; 2],
}

/// A policy that may apply to a pod.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Guard {
    pub policy: u32,
    pub tier: Tier,
    pub is_sure: bool,
}

impl<'a, 'i> Network<'a, 'i> {
    pub fn new(scope: &'a Indexed<'i>) -> Network<'a, 'i> {
        Network::with_sums_from(FEWEST_PARTIES_IN_A_SUM, scope)
    }

    pub(super) fn with_sums_from(fewest_parties: usize, scope: &'a Indexed<'i>) -> Network<'a, 'i> {
        let index = &scope.index;
        let (policies, (peers, by_labels)) =
            rayon::join(|| policies::compile(index), || (peers::gather(&index.workloads), index.pods()));
        let namespaces = namespaces(index);
        let pod = |workload: &&Workload| Pod {
            namespace: namespaces.partition_point(|(name, _)| *name < workload.id.namespace()),
            ..Pod::default()
        };
        let mut pods: Vec<Pod> = index.workloads.iter().map(pod).collect();
        for (at, peer) in peers.iter().enumerate() {
            peer.pods.iter().for_each(|&pod| pods[pod].peer = Some(at));
        }
        let known = index.workloads.iter().filter(|it| it.host_network == Some(false)).flat_map(|it| &it.addresses);
        let pod_addresses = Addresses::private().ranges().chain(known.map(|&ip| (ip, ip))).collect();
        let (candidates, twins, last_outside, sums) = Default::default();
        let mut network = Network {
            scope,
            peers,
            policies,
            pod_addresses,
            candidates,
            twins,
            last_outside,
            sums,
            pods,
            namespaces,
            by_labels,
        };

        let subjects_of = |policy: &Policy<'_>| {
            let mut subjects = network.select(policy.subject);
            subjects.iter_mut().for_each(|(_, is_sure)| *is_sure &= policy.is_in_force);
            subjects.sort_unstable();
            subjects
        };
        let subjects: Vec<_> = network.policies.par_iter().map(subjects_of).collect();
        for ((policy, at), subjects) in network.policies.iter().zip(0..).zip(&subjects) {
            for &(pod, is_sure) in subjects {
                let guard = Guard { policy: at, tier: policy.tier, is_sure };
                network.pods[pod].guards[policy.direction as usize].push(guard);
            }
        }
        network.sums = network.find_sums(&subjects, fewest_parties);
        network
    }

    pub fn workload(&self, pod: usize) -> &'a Workload {
        self.scope.index.workloads[pod]
    }

    pub(super) fn peer_of(&self, pod: usize) -> usize {
        self.pods[pod].peer.unwrap_or_default()
    }

    pub(super) fn guards(&self, pod: usize, direction: Direction) -> &[Guard] {
        &self.pods[pod].guards[direction as usize]
    }

    pub(super) fn policy(&self, guard: &Guard) -> &Policy<'a> {
        &self.policies[guard.policy as usize]
    }

    pub(super) fn namespace_labels(&self, pod: usize) -> &Labels {
        &self.namespaces[self.pods[pod].namespace].1
    }

    pub(super) fn is_in(&self, pod: usize, namespaces: Namespaces<'_>) -> Option<bool> {
        let (name, labels) = &self.namespaces[self.pods[pod].namespace];
        admits(namespaces, *name, labels)
    }

    pub(super) fn is_among(&self, pod: usize, pods: Pods<'_>) -> Option<bool> {
        let is_in = self.is_in(pod, pods.namespaces);
        match pods.labels.filter(|_| is_in != Some(false)).map(|it| it.matches(&self.workload(pod).labels)) {
            Some(Some(true)) | None => is_in,
            Some(answer) => answer,
        }
    }

    /// The pods that may be among `pods`, each with whether it surely is.
    pub(super) fn select(&self, pods: Pods<'_>) -> Vec<(usize, bool)> {
        /// Past this many namespaces, one look-up by label in the whole scope is cheaper.
        const FEW: usize = 8;
        let everything = Selector::default();
        let selector = pods.labels.unwrap_or(&everything);
        let admitted =
            |&at: &usize| admits(pods.namespaces, self.namespaces[at].0, &self.namespaces[at].1) != Some(false);
        let spaces: Vec<usize> = match self.named_by(pods.namespaces) {
            Some(named) => named.into_iter().filter(admitted).collect(),
            None => (0..self.namespaces.len()).filter(admitted).collect(),
        };
        let is_wide = spaces.len() > FEW && !selector.terms.is_empty();
        let parts = if is_wide { vec![None] } else { spaces.iter().map(|&at| Some(self.namespaces[at].0)).collect() };
        let mut found = Vec::new();
        for (group, is_sure) in parts.into_iter().flat_map(|part| self.by_labels.select(part, selector)) {
            let is_in = self.is_in(group.members[0], pods.namespaces);
            let members = group.members.iter().filter(|&&pod| is_in != Some(false) && self.pods[pod].peer.is_some());
            found.extend(members.map(|&pod| (pod, is_sure && is_in.is_some())));
        }
        found
    }

    /// The only namespaces that can be meant, where they are asked for by name.
    fn named_by(&self, namespaces: Namespaces<'_>) -> Option<Vec<usize>> {
        let find = |name: Option<&str>| self.namespaces.binary_search_by(|(other, _)| other.cmp(&name)).ok();
        let mut named = Vec::from_iter(find(None));
        match namespaces {
            Namespaces::Own(Some(name)) => named.extend(find(Some(name))),
            Namespaces::Selected(selector) => {
                let by_name =
                    selector.terms.iter().find(|it| &*it.key == NAMESPACE_NAME_LABEL && it.operator == Operator::In);
                named.extend(by_name?.values().iter().filter_map(|name| find(Some(name))));
            }
            Namespaces::Own(None) | Namespaces::All => return None,
        }
        Some(named)
    }

    /// What a reader of any answer about this scope should know.
    pub fn warnings(&self) -> Vec<String> {
        let gaps = self.scope.gaps.iter().map(|gap| format!("{gap}, so workloads and policies may be missing"));
        let repeated = self.scope.repeated().map(|id| {
            format!("{} is defined twice and both count: if they are for different clusters, set `scopes`", id.label())
        });
        let unseen = self.scope.deployments.unseen_names().filter(|_| self.scope.basis != Basis::Guessed);
        let unseen =
            unseen.map(|names| format!("workloads and policies may be missing, as not all is known of {names}"));
        gaps.chain(repeated).chain(unseen).collect()
    }

    /// A warning that a comparison cannot see into the policies of network plugins, if the scope has any.
    pub fn unread_policies(&self) -> Option<String> {
        let first = self.scope.index.plugin_policies.first()?.id.label();
        Some(format!(
            "the rules of a network plugin's own policies, such as {first}, are not read, so changes to them do not show"
        ))
    }
}

fn admits(namespaces: Namespaces<'_>, name: Option<&str>, labels: &Labels) -> Option<bool> {
    match namespaces {
        Namespaces::All => Some(true),
        Namespaces::Own(own) => Some(own? == name?),
        Namespaces::Selected(selector) => selector.matches(labels),
    }
}

fn namespaces<'a>(index: &'a Index<'_>) -> Vec<(Option<&'a str>, Cow<'a, Labels>)> {
    let mut written = BTreeMap::<Option<&str>, Cow<'a, Labels>>::new();
    for namespace in &index.namespaces {
        let labels = written.entry(namespace.id.name()).or_insert(Cow::Borrowed(&namespace.labels));
        if **labels != namespace.labels {
            *labels = Cow::Owned(agreed(labels, &namespace.labels));
        }
    }
    // A Namespace whose name is a placeholder may be any that has no object.
    let has_nameless = written.remove(&None).is_some();
    for name in index.workloads.iter().map(|workload| workload.id.namespace()) {
        written.entry(name).or_insert_with(|| {
            let mut labels = Labels::default().with(NAMESPACE_NAME_LABEL, name);
            labels.is_open = has_nameless || name.is_none();
            Cow::Owned(labels)
        });
    }
    written.into_iter().collect()
}

/// The labels of a namespace that is defined twice.
fn agreed(first: &Labels, second: &Labels) -> Labels {
    let shared = first.iter().filter(|&(key, value)| value.is_some_and(|value| second.get(key) == Label::Is(value)));
    let mut labels = shared.fold(Labels::default(), |labels, (key, value)| labels.with(key, value));
    labels.is_open = true;
    labels
}
