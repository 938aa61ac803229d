//! The peers that a source has any chance of reaching, so that not every pair is tried.

use rustc_hash::FxHashMap;

use super::{
    Network,
    decide::holds_every_pod,
    policies::{Namespaces, Party, Pods, PodsKey, Rule, Tier},
};
use crate::{
    index::{Selector, admin::Action},
    model::networking::Direction,
};

/// A set is the peers that one pair of selectors may match. Rules with equal selectors share it.
pub(super) struct Candidates {
    sets: Vec<Vec<u32>>,
    /// For each source, the sets that its egress is limited to.
    targets: Vec<Option<Vec<u32>>>,
    /// For each source, the sets that it is in.
    memberships: Vec<Vec<u32>>,
    /// For each set, the destinations that may admit it. One more list holds those that may admit anyone.
    admitted_by: Vec<Vec<u32>>,
    everyone: Vec<u32>,
}

impl<'a> Network<'a, '_> {
    /// Every peer that `source` may reach, some that it cannot, and some twice. The lists are found from whichever
    /// side of the policies leaves fewer.
    pub(super) fn candidates(&self, source: usize) -> impl Iterator<Item = &[u32]> + Clone {
        let Candidates { sets, targets, memberships, admitted_by, everyone } =
            self.candidates.get_or_init(|| self.find_candidates());
        let size =
            |chosen: &[u32], lists: &[Vec<u32>]| chosen.iter().map(|&at| lists[at as usize].len()).sum::<usize>();
        let (chosen, lists) = match &targets[source] {
            Some(targets) if size(targets, sets) < size(&memberships[source], admitted_by) => (targets, sets),
            _ => (&memberships[source], admitted_by),
        };
        // Many sets that overlap would name each peer many times.
        let is_long = size(chosen, lists) > everyone.len();
        let chosen = if is_long { &[] } else { &chosen[..] };
        chosen.iter().map(|&at| &lists[at as usize][..]).chain(is_long.then_some(&everyone[..]))
    }

    /// On one thread: rayon's workers wait for this, and one that stole their work here would wait for itself.
    fn find_candidates(&self) -> Candidates {
        let (mut numbers, mut selections) = (FxHashMap::<PodsKey<'_>, u32>::default(), Vec::new());
        let mut limits = |direction| -> Vec<Option<Vec<u32>>> {
            let mut number = |pods: Pods<'a>| {
                *numbers.entry(pods.key()).or_insert_with(|| {
                    selections.push(pods);
                    selections.len() as u32 - 1
                })
            };
            let of_peer = |pods: &[usize]| {
                let mut sets = Vec::new();
                pods.iter().try_for_each(|&pod| self.limits(pod, direction, |pods| sets.push(number(pods))))?;
                sets.sort_unstable();
                sets.dedup();
                Some(sets)
            };
            self.peers.iter().map(|peer| &peer.pods[..]).map(of_peer).collect()
        };
        let (sources, targets) = (limits(Direction::Ingress), limits(Direction::Egress));
        let peers = |&pods: &Pods<'_>| self.select(pods).into_iter().map(|(pod, _)| self.peer_of(pod) as u32).collect();
        let sets: Vec<Vec<u32>> = selections.iter().map(peers).collect();

        let anyone = sets.len() as u32;
        let mut admitted_by = vec![Vec::new(); sets.len() + 1];
        for (limits, destination) in sources.iter().zip(0..) {
            limits.as_deref().unwrap_or(&[anyone]).iter().for_each(|&set| admitted_by[set as usize].push(destination));
        }
        let mut memberships = vec![vec![anyone]; self.peers.len()];
        for (members, set) in sets.iter().zip(0..).filter(|&(_, set)| !admitted_by[set as usize].is_empty()) {
            members.iter().for_each(|&peer| memberships[peer as usize].push(set));
        }
        Candidates { sets, targets, memberships, admitted_by, everyone: (0..self.peers.len() as u32).collect() }
    }

    /// Names the only pods that a pod may talk with in one direction. `None` if it is not limited.
    fn limits(&self, pod: usize, direction: Direction, mut name: impl FnMut(Pods<'a>)) -> Option<()> {
        let guards = self.guards(pod, direction);
        let is_isolated = guards.iter().any(|guard| guard.is_sure && guard.tier == Tier::Network);
        if guards.first()?.tier == Tier::Plugin || !(is_isolated || self.has_catch_all(pod, direction)) {
            return None;
        }
        let may_open = |rule: &&Rule<'_>| match rule.action {
            Some(Action::Deny) => false,
            Some(Action::Pass) => !is_isolated,
            Some(Action::Allow) | None => true,
        };
        for (party, _) in self.rules(pod, direction).filter(may_open).flat_map(|rule| &rule.parties) {
            match party {
                Party::Pods(pods) => name(*pods),
                Party::Anyone | Party::Unknown => return None,
                Party::Networks(addresses) if holds_every_pod(addresses) => return None,
                Party::Networks(_) | Party::Block { .. } | Party::Nodes | Party::Domains => {}
            }
        }
        Some(())
    }

    /// Whether an admin policy denies every pod that no other rule matches.
    fn has_catch_all(&self, pod: usize, direction: Direction) -> bool {
        let is_everyone = |party: &Party<'_>| match party {
            Party::Pods(Pods { namespaces: Namespaces::Selected(spaces), labels }) => {
                spaces.selects_all() && labels.is_none_or(Selector::selects_all)
            }
            Party::Networks(addresses) => holds_every_pod(addresses),
            _ => false,
        };
        let sure = self.guards(pod, direction).iter().filter(|guard| guard.is_sure);
        sure.flat_map(|guard| &self.policy(guard).rules).any(|rule| {
            rule.action == Some(Action::Deny)
                && rule.numbered_ports.sure.is_all()
                && rule.parties.iter().any(|(party, _)| is_everyone(party))
        })
    }

    /// Whether, for some pod of the peer, traffic in this direction is allowed unless a rule says otherwise.
    pub fn is_open(&self, peer: usize, direction: Direction) -> bool {
        self.peers[peer].pods.iter().any(|&pod| {
            let may_isolate =
                self.guards(pod, direction).iter().any(|it| matches!(it.tier, Tier::Plugin | Tier::Network));
            !may_isolate && !self.has_catch_all(pod, direction)
        })
    }
}
