//! Pods that no policy tells apart, of which only one needs to be judged.

use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Connection, Network, policies::Party};
use crate::{
    index::{Protocol, Workload},
    model::networking::Direction,
};

/// With no more destinations than this, judging each is cheaper than finding the twins.
const FEW_DESTINATIONS: usize = if cfg!(test) { 1 } else { 16 };

/// With no more guards than this, a pod's connections with addresses are quick to work out again.
const FEW_GUARDS: usize = if cfg!(test) { 1 } else { 16 };

/// The last pod whose connections with addresses were worked out, and those. Twins tend to follow each other.
pub(super) type LastOutside = Mutex<Option<(usize, Arc<[Connection]>)>>;

/// What one source has been found to get from each sort of destination.
pub(super) struct Judged<'n, T> {
    sorts: Option<&'n [u32]>,
    results: FxHashMap<u32, T>,
}

impl<T: Clone> Judged<'_, T> {
    /// The result for a twin of `destination`, or else that of `judge`.
    pub fn get_or(&mut self, destination: usize, judge: impl FnOnce() -> T) -> T {
        match self.sorts {
            Some(sorts) => self.results.entry(sorts[destination]).or_insert_with(judge).clone(),
            None => judge(),
        }
    }
}

impl Network<'_, '_> {
    /// For one source, which is to be judged against this many destinations.
    pub(super) fn judged<T>(&self, destinations: usize) -> Judged<'_, T> {
        let sorts = (destinations > FEW_DESTINATIONS).then(|| &self.twins.get_or_init(|| self.find_twins())[..]);
        Judged { sorts, results: FxHashMap::default() }
    }

    /// The connections with addresses of a pod that no address can tell from `pod`, or else those of `judge`.
    pub(super) fn outside_of_twin(
        &self,
        pod: usize,
        direction: Direction,
        judge: impl FnOnce() -> Vec<Connection>,
    ) -> Vec<Connection> {
        if self.guards(pod, direction).len() <= FEW_GUARDS {
            return judge();
        }
        let traits =
            |pod| (self.guards(pod, direction), named_ports(self.workload(pod)), self.workload(pod).host_network);
        let last = &self.last_outside[direction as usize];
        if let Some((_, found)) =
            last.lock().ok().and_then(|last| last.clone()).filter(|last| traits(last.0) == traits(pod))
        {
            return found.to_vec();
        }
        let found = judge();
        if let Ok(mut last) = last.lock() {
            *last = Some((pod, found[..].into()));
        }
        found
    }

    /// A number for each pod, which twins share. On one thread, since rayon's workers wait for it.
    fn find_twins(&self) -> Vec<u32> {
        let workloads = &self.workloads;
        let (mut seen, mut selected_by) = (FxHashSet::default(), vec![Vec::new(); workloads.len()]);
        let rules = self.model.policies.iter().filter(|it| it.direction == Direction::Egress).flat_map(|it| &it.rules);
        for (party, _) in rules.flat_map(|rule| &rule.parties) {
            if let &Party::Pods(set) = party
                && seen.insert(set)
            {
                self.members(set).list.iter().for_each(|&(pod, is_sure)| selected_by[pod].push((set, is_sure)));
            }
        }
        let mut sorts = FxHashMap::default();
        let sort = |(pod, selectors): (usize, Vec<(u32, bool)>)| {
            let workload = workloads[pod];
            let ports = named_ports(workload);
            let traits =
                (selectors, self.guards(pod, Direction::Ingress), ports, workload.host_network, &workload.addresses);
            *sorts.entry(traits).or_insert(pod as u32)
        };
        selected_by.into_iter().enumerate().map(sort).collect()
    }
}

/// With whether the pod may have more.
fn named_ports(pod: &Workload) -> (Vec<(&str, u16, Protocol)>, bool) {
    let named = pod.ports.iter().filter_map(|port| Some((port.name.as_deref()?, port.number, port.protocol)));
    (named.collect(), pod.ports.is_open)
}
