//! What an answer rests on that the manifests do not settle.

use super::{
    Network, Ports,
    decide::{End, Half, holds_every_pod},
    policies::Party,
};
use crate::model::networking::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    HostNetwork,
    BlockOverPods,
    NetworksOverPods,
    Nodes,
    SomePods,
}

impl Caveat {
    pub const ALL: [Caveat; 5] =
        [Self::HostNetwork, Self::BlockOverPods, Self::NetworksOverPods, Self::Nodes, Self::SomePods];

    pub fn id(self) -> &'static str {
        ["host-network", "ipblock-over-pods", "networks-over-pods", "nodes", "some-pods"][self as usize]
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::HostNetwork => {
                "depends on the network plugin: a host-network pod counts here as any other, but most plugins treat it as its node"
            }
            Self::BlockOverPods => {
                "depends on the network plugin: an ipBlock that may hold pod addresses matches no pod here, but some plugins match pods by it"
            }
            Self::NetworksOverPods => {
                "depends on the pods' addresses: a `networks` range matches no pod here, but in a cluster it matches the pods inside it"
            }
            Self::Nodes => "depends on the nodes' addresses: a `nodes` rule is left out here, and applies to those",
            Self::SomePods => "the pods of one workload differ, and this holds only for some of them",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caveats(u8);

impl Caveats {
    pub fn with(self, caveat: Caveat, applies: bool) -> Caveats {
        Caveats(self.0 | u8::from(applies) << caveat as u8)
    }

    pub fn and(self, other: Caveats) -> Caveats {
        Caveats(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Caveat> {
        Caveat::ALL.into_iter().filter(move |&caveat| self.0 & 1 << caveat as u8 != 0)
    }
}

impl Network<'_, '_> {
    pub fn is_on_host_network(&self, peer: usize) -> bool {
        self.peers[peer].pods.iter().any(|&pod| self.workload(pod).host_network == Some(true))
    }

    /// `allowed` are the ports among `asked` that are surely allowed.
    pub(super) fn caveats(&self, from: End, to: End, asked: &Ports, allowed: &Ports) -> Caveats {
        let halves = || Direction::BOTH.into_iter().filter_map(|direction| Half::of(from, to, direction));
        let is_on_host = halves().any(|half| self.workload(half.pod).host_network != Some(false));
        let is_guarded = || halves().any(|half| !self.guards(half.pod, half.direction).is_empty());
        let mut caveats = Caveats::default().with(Caveat::HostNetwork, is_on_host && is_guarded());
        for half in halves() {
            let (guards, sums) = self.brief(half.pod, half.direction);
            let mut over_pods = Ports::default();
            sums.iter().for_each(|&sum| over_pods.add(&self.granted_over_pods(sum, half)));
            for rule in guards.iter().flat_map(|guard| &self.policy(guard).rules) {
                for caveat in rule.parties.iter().filter_map(|(party, _)| self.doubt(party, half.other)) {
                    let ports = &rule.ports(self.destination(half)).possible;
                    match caveat {
                        Caveat::BlockOverPods => over_pods.add(ports),
                        _ => caveats = caveats.with(caveat, ports.overlaps(asked)),
                    }
                }
            }
            let over_pods = over_pods.intersection(asked);
            let matters = match half.other {
                End::Outside(_) => !over_pods.is_empty(),
                // Between pods, an ipBlock could only let through what this pod's own policies now stop.
                End::Pod(_) => {
                    let stopped = over_pods.minus(allowed);
                    !stopped.is_empty() && self.verdict(half, &stopped).sure != stopped
                }
            };
            caveats = caveats.with(Caveat::BlockOverPods, matters);
        }
        caveats
    }

    fn doubt(&self, party: &Party<'_>, other: End) -> Option<Caveat> {
        let caveat = match (party, other) {
            (Party::Nodes, End::Outside(_)) => return Some(Caveat::Nodes),
            (Party::Nodes, End::Pod(pod)) => return self.workload(pod).host_network?.then_some(Caveat::Nodes),
            (Party::Block { .. }, _) => Caveat::BlockOverPods,
            (Party::Networks(addresses), _) if !holds_every_pod(addresses) => Caveat::NetworksOverPods,
            _ => return None,
        };
        let addresses = party.addresses()?;
        let may_hold_pods = match other {
            End::Pod(pod) => match &*self.workload(pod).addresses {
                [] => addresses.overlaps(&self.pod_addresses),
                known => known.iter().any(|&ip| addresses.contains(ip)),
            },
            End::Outside(range) => addresses.contains(range.first) && range.addresses().overlaps(&self.pod_addresses),
        };
        may_hold_pods.then_some(caveat)
    }
}
