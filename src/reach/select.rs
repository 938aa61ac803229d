//! Finds the pods of a set.

use super::{
    Network,
    namespaces::{accounts, admits, is_among, meets},
    sets::{Members, Namespaces, PodSet, Pods, SetId, all_hold},
};
use crate::{
    index::{NAMESPACE_NAME_LABEL, Selector, plugin::Traits},
    syntax::selector::Operator,
};

impl Network<'_, '_> {
    /// Worked out on one thread, since rayon's workers may wait for it.
    pub(super) fn members(&self, set: SetId) -> &Members {
        self.members[set as usize].get_or_init(|| {
            let set = &self.model.sets[set as usize];
            let mut list = self.select(set.pods);
            list.retain_mut(|(pod, is_sure)| {
                let answer = self.fits_the_rest(*pod, set);
                *is_sure &= answer.is_some();
                answer != Some(false)
            });
            Members::new(list, self.workloads.len())
        })
    }

    fn fits_the_rest(&self, pod: usize, set: &PodSet<'_>) -> Option<bool> {
        let workload = self.workload(pod);
        let on_host = set.on_host.map(|wanted| workload.host_network.map(|is| is == wanted));
        let within = set.within.as_ref().map(|addresses| match workload.addresses.first() {
            Some(&address) => Some(addresses.contains(address)),
            None => addresses.hold_private(),
        });
        let also = set.also.iter().map(|&pods| is_among(self.traits(pod), pods));
        all_hold(on_host.into_iter().chain(within).chain(also).chain([set.is_sure.then_some(true)]))
    }

    pub(super) fn traits(&self, pod: usize) -> Traits<'_> {
        let accounts = self.accounts.get_or_init(|| accounts(&self.scope.index, &self.workloads));
        Traits([&self.workload(pod).labels, self.namespace_labels(pod), &accounts[pod]])
    }

    /// The pods that may be among `pods`, each with whether it surely is.
    pub(super) fn select(&self, pods: Pods<'_>) -> Vec<(usize, bool)> {
        /// Past this many namespaces, one look-up by label in the whole scope is cheaper.
        const FEW: usize = 8;
        let everything = Selector::default();
        let selector = pods.labels.unwrap_or(&everything);
        let admitted = |&at: &usize| admits(pods.namespaces, &self.namespaces[at].1) != Some(false);
        let spaces: Vec<usize> = match self.named_by(pods.namespaces) {
            Some(named) => named.into_iter().filter(admitted).collect(),
            None => (0..self.namespaces.len())
                .filter(admitted)
                .take(if selector.terms.is_empty() { usize::MAX } else { FEW + 1 })
                .collect(),
        };
        let is_wide = spaces.len() > FEW && !selector.terms.is_empty();
        let parts = if is_wide { vec![None] } else { spaces.iter().map(|&at| Some(self.namespaces[at].0)).collect() };
        let mut found = Vec::new();
        for (group, is_sure) in parts.into_iter().flat_map(|part| self.by_labels.select(part, selector)) {
            let is_in = admits(pods.namespaces, self.namespace_labels(group.members[0]));
            for &pod in group.members.iter().filter(|&&pod| is_in != Some(false) && self.pods[pod].peer.is_some()) {
                let answer =
                    if pods.conditions == [None; 2] { is_in } else { all_hold([is_in, meets(self.traits(pod), pods)]) };
                found.extend((answer != Some(false)).then_some((pod, is_sure && answer.is_some())));
            }
        }
        for guest in self.scope.index.workloads.len()..self.workloads.len() {
            let answer = is_among(self.traits(guest), pods);
            found.extend(
                (answer != Some(false) && self.pods[guest].peer.is_some()).then_some((guest, answer.is_some())),
            );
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
}
