//! The peers that a source has any chance of reaching, so that not every pair is tried.

use rustc_hash::FxHashMap;

use super::{
    Network, Ports,
    network::Guard,
    policies::{OverPods, Party, Rule},
    sets::{Pods, SetId},
};
use crate::{index::admin::Action, model::networking::Direction};

/// The only pods that a peer may talk with in one direction.
#[derive(Clone, Default)]
struct Limit {
    sets: Vec<SetId>,
    /// On these ports it may talk with any.
    wide: Ports,
}

pub(super) struct Candidates {
    /// For each source.
    egress: Vec<Limit>,
    /// For each set that limits a source, its peers.
    peers: Vec<Vec<u32>>,
    /// For each source, the sets that it is in and that limit a destination.
    memberships: Vec<Vec<SetId>>,
    /// For each set, the destinations that may admit it.
    admitted_by: Vec<Vec<u32>>,
    /// The destinations that may admit anyone, by the ports on which they do.
    open: Vec<(Ports, Vec<u32>)>,
    everyone: Vec<u32>,
}

impl Network<'_, '_> {
    /// Every peer that `source` may reach, some that it cannot, and some twice. The lists are found from whichever
    /// side of the policies leaves fewer.
    pub(super) fn candidates(&self, source: usize) -> Vec<&[u32]> {
        let Candidates { egress, peers, memberships, admitted_by, open, everyone } =
            self.candidates.get_or_init(|| self.find_candidates());
        let Limit { sets, wide } = &egress[source];
        let named = sets.iter().map(|&set| &peers[set as usize][..]);
        let admitting = memberships[source].iter().map(|&set| &admitted_by[set as usize][..]);
        let by_egress = match wide.is_empty() {
            true => named.collect(),
            false => {
                let meeting = open.iter().filter(|group| group.0.overlaps(wide)).map(|group| &group.1[..]);
                named.chain(admitting.clone()).chain(meeting).collect()
            }
        };
        let by_ingress = admitting.chain(open.iter().map(|group| &group.1[..]));
        let size = |lists: &Vec<&[u32]>| lists.iter().map(|list| list.len()).sum::<usize>();
        let by_ingress = (open.len() < size(&by_egress)).then(|| by_ingress.collect());
        // Many sets that overlap would name each peer many times.
        [Some(by_egress), by_ingress, Some(vec![&everyone[..]])]
            .into_iter()
            .flatten()
            .min_by_key(size)
            .unwrap_or_default()
    }

    /// On one thread: rayon's workers wait for this, and one that stole their work here would wait for itself.
    fn find_candidates(&self) -> Candidates {
        let limits = |direction| -> Vec<Limit> {
            let of_peer = |pods: &[usize]| {
                let mut limit = Limit::default();
                pods.iter().for_each(|&pod| self.add_limit(pod, direction, &mut limit));
                limit.sets.sort_unstable();
                limit.sets.dedup();
                limit
            };
            self.peers.iter().map(|peer| of_peer(&peer.pods)).collect()
        };
        let (ingress, egress) = (limits(Direction::Ingress), limits(Direction::Egress));
        let peers_of = |set: SetId| self.members(set).list.iter().map(|member| self.peer_of(member.0) as u32);
        let (mut peers, mut admitted_by) = (vec![Vec::new(); self.members.len()], vec![Vec::new(); self.members.len()]);
        for &set in egress.iter().flat_map(|limit| &limit.sets) {
            if peers[set as usize].is_empty() {
                peers[set as usize].extend(peers_of(set));
            }
        }
        let mut open = FxHashMap::<Ports, Vec<u32>>::default();
        for (Limit { sets, wide }, destination) in ingress.into_iter().zip(0..) {
            sets.iter().for_each(|&set| admitted_by[set as usize].push(destination));
            if !wide.is_empty() {
                open.entry(wide).or_default().push(destination);
            }
        }
        let mut memberships = vec![Vec::new(); self.peers.len()];
        for (_, set) in admitted_by.iter().zip(0..).filter(|(destinations, _)| !destinations.is_empty()) {
            peers_of(set).for_each(|peer| memberships[peer as usize].push(set));
        }
        let (open, everyone) = (open.into_iter().collect(), (0..self.peers.len() as u32).collect());
        Candidates { egress, peers, memberships, admitted_by, open, everyone }
    }

    /// The tiers that have a say, up to the last that lets nothing by unless a rule does. Empty if none is such.
    fn closed_tiers(&self, pod: usize, direction: Direction) -> Vec<&[Guard]> {
        let guards = self.guards(pod, direction);
        let (mut tiers, mut closed) = (Vec::new(), 0);
        for tier in guards.chunk_by(|a, b| self.policy(a).tier == self.policy(b).tier) {
            tiers.push(tier);
            let mut sure = tier.iter().filter(|guard| guard.is_sure).map(|guard| self.policy(guard));
            if sure.any(|policy| {
                policy.isolates == Some(true) || policy.rules.iter().any(|it| self.is_catch_all(it, Action::Deny))
            }) {
                closed = tiers.len();
                let mut rules = tier.iter().flat_map(|guard| &self.policy(guard).rules);
                if rules.all(|rule| matches!(rule.action, Some(Action::Allow | Action::Deny))) {
                    break;
                }
            }
        }
        tiers.truncate(closed);
        tiers
    }

    fn add_limit(&self, pod: usize, direction: Direction, limit: &mut Limit) {
        let tiers = self.closed_tiers(pod, direction);
        if tiers.is_empty() {
            return limit.wide.add(Ports::all());
        }
        for (tier, left) in tiers.iter().zip((0..tiers.len()).rev()) {
            let may_open = |rule: &&Rule<'_>| match rule.action {
                Some(Action::Deny) => false,
                Some(Action::Pass) => left == 0,
                Some(Action::Allow) | None => true,
            };
            for rule in tier.iter().flat_map(|guard| &self.policy(guard).rules).filter(may_open) {
                for (party, _) in &rule.parties {
                    match party {
                        Party::Pods(set) if !self.is_most(*set) => limit.sets.push(*set),
                        Party::Pods(_) | Party::Unknown => self.widen(limit, rule, pod, direction),
                        _ if self.is_everyone(party) => self.widen(limit, rule, pod, direction),
                        _ => {}
                    }
                }
            }
        }
    }

    fn widen(&self, limit: &mut Limit, rule: &Rule<'_>, pod: usize, direction: Direction) {
        match direction {
            Direction::Egress if !rule.named_ports.is_empty() => limit.wide.add(Ports::all()),
            Direction::Egress => limit.wide.add(&rule.numbered_ports.possible),
            Direction::Ingress => limit.wide.add(&rule.ports(Some(self.workload(pod))).possible),
        }
    }

    /// Of such a set, its ports rule out more pairs than its members.
    fn is_most(&self, set: SetId) -> bool {
        self.members(set).list.len() * 2 > self.workloads.len()
    }

    fn is_everyone(&self, party: &Party<'_>) -> bool {
        match party {
            Party::Anyone => true,
            Party::Pods(set) => {
                let set = &self.model.sets[*set as usize];
                let is_anywhere = set.within.as_ref().is_none_or(|addresses| addresses.hold_all_ipv4());
                let has_all_sorts = set.on_host.is_none() || set.on_host == Some(false) && !self.has_host_pods;
                set.pods == Pods::ALL && set.also.is_empty() && set.is_sure && is_anywhere && has_all_sorts
            }
            Party::Addresses { addresses, over_pods: OverPods::Networks, .. } => addresses.hold_all_ipv4(),
            _ => false,
        }
    }

    /// Whether a rule does this to every pod, on every port.
    fn is_catch_all(&self, rule: &Rule<'_>, action: Action) -> bool {
        rule.action == Some(action) && rule.is_for_all_ports() && rule.parties.iter().any(|it| self.is_everyone(&it.0))
    }

    /// Whether, for some pod of the peer, traffic in this direction is allowed unless a rule says otherwise.
    pub fn is_open(&self, peer: usize, direction: Direction) -> bool {
        let may_close = |tier: &[Guard]| {
            let rules = || tier.iter().filter(|guard| guard.is_sure).flat_map(|guard| &self.policy(guard).rules);
            let may_isolate = tier.iter().any(|guard| self.policy(guard).isolates != Some(false));
            (may_isolate || rules().any(|rule| self.is_catch_all(rule, Action::Deny)))
                && !rules().any(|rule| self.is_catch_all(rule, Action::Pass))
        };
        let tiers = |pod| self.guards(pod, direction).chunk_by(|a, b| self.policy(a).tier == self.policy(b).tier);
        self.peers[peer].pods.iter().any(|&pod| !tiers(pod).any(may_close))
    }
}
