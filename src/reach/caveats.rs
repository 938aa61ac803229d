//! What an answer rests on that the manifests do not settle.

use super::{
    Network, Ports,
    decide::{End, Half},
    policies::{OverPods, Party, Rule},
};
use crate::{index::admin::Action, model::networking::Direction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    HostNetwork,
    BlockOverPods,
    NetworksOverPods,
    Nodes,
    SomePods,
    AsNode,
    Requests,
    AddressOfName,
}

impl Caveat {
    pub const ALL: [Caveat; 8] = [
        Self::HostNetwork,
        Self::BlockOverPods,
        Self::NetworksOverPods,
        Self::Nodes,
        Self::SomePods,
        Self::AsNode,
        Self::Requests,
        Self::AddressOfName,
    ];

    pub fn id(self) -> &'static str {
        [
            "host-network",
            "ipblock-over-pods",
            "networks-over-pods",
            "nodes",
            "some-pods",
            "as-node",
            "layer-7",
            "address-of-name",
        ][self as usize]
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
            Self::AsNode => {
                "depends on where the pods run: a host-network pod counts as a node other than its peer's own"
            }
            Self::Requests => {
                "the port is open, but a rule lets only some requests through: `kubevet reach` shows which"
            }
            Self::AddressOfName => {
                "depends on the name's address: it is taken to be public, or private for a name such as `nas.lan`"
            }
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

impl<'a> Network<'a, '_> {
    pub fn is_on_host_network(&self, peer: usize) -> bool {
        self.peers[peer].pods.iter().any(|&pod| self.workload(pod).host_network == Some(true))
    }

    /// What is assumed of a pod on the host's network.
    pub fn host_caveat(&self) -> Caveat {
        if self.model.plugin.is_some() { Caveat::AsNode } else { Caveat::HostNetwork }
    }

    /// `allowed` are the ports among `asked` that are surely allowed.
    pub(super) fn caveats(&self, from: End, to: End, asked: &Ports, allowed: &Ports) -> Caveats {
        let halves = || Direction::BOTH.into_iter().filter_map(|direction| Half::of(from, to, direction));
        let is_on_host = halves().any(|half| self.workload(half.pod).host_network != Some(false));
        let is_guarded = || halves().any(|half| !self.guards(half.pod, half.direction).is_empty());
        let mut caveats = Caveats::default().with(self.host_caveat(), is_on_host && is_guarded());
        for half in halves() {
            let guards = self.brief(half.pod, half.direction);
            let (mut over_pods, mut has_requests) = (Ports::default(), false);
            guards
                .iter()
                .filter_map(|guard| guard.sum)
                .for_each(|sum| over_pods.add(&self.granted_over_pods(sum, half)));
            let guards = if let End::Name(_) = half.other { self.guards(half.pod, half.direction) } else { guards };
            for rule in self.unsummed(guards) {
                has_requests |= !rule.requests.is_empty();
                for caveat in rule.parties.iter().filter_map(|(party, _)| self.doubt(party, half.other)) {
                    let ports = &rule.ports(self.destination(half)).possible;
                    match caveat {
                        Caveat::BlockOverPods => over_pods.add(ports),
                        _ => caveats = caveats.with(caveat, ports.overlaps(asked)),
                    }
                }
            }
            caveats = caveats.with(Caveat::Requests, has_requests && !self.filters(half, allowed).is_empty());
            let over_pods = over_pods.intersection(asked);
            let matters = match half.other {
                // Between pods, an ipBlock could only let through what this pod's own policies now stop.
                End::Pod(_) => {
                    let stopped = over_pods.minus(allowed);
                    !stopped.is_empty() && self.verdict(half, &stopped).sure != stopped
                }
                _ => !over_pods.is_empty(),
            };
            caveats = caveats.with(Caveat::BlockOverPods, matters);
        }
        caveats
    }

    /// The rules that let only some requests through on a port among `allowed`, where no other lets all.
    pub(super) fn filters(&self, half: Half, allowed: &Ports) -> Vec<&Rule<'a>> {
        let allowing = || self.rules(half.pod, half.direction).filter(|rule| rule.action == Some(Action::Allow));
        let hits = |rule: &&Rule<'_>, ports: &Ports| !rule.requests.is_empty() && self.hit(rule, half, ports).is_some();
        let mut filters: Vec<_> = allowing().filter(|rule| hits(rule, allowed)).collect();
        if !filters.is_empty() {
            let mut filtered = allowed.clone();
            let plain = allowing().filter(|rule| rule.requests.is_empty());
            plain.filter_map(|rule| self.hit(rule, half, allowed)).for_each(|hit| filtered.remove(&hit.sure));
            filters.retain(|rule| hits(rule, &filtered));
        }
        filters
    }

    fn doubt(&self, party: &Party<'_>, other: End) -> Option<Caveat> {
        let (addresses, caveat) = match (party, other) {
            (Party::Nodes(_), End::Outside(_) | End::Unnamed(_)) => return Some(Caveat::Nodes),
            (Party::Nodes(_), End::Pod(pod)) => return self.workload(pod).host_network?.then_some(Caveat::Nodes),
            (Party::Addresses { addresses, .. }, End::Name(_)) => {
                let is_telling = addresses.hold_public().zip(addresses.hold_private()).is_none_or(|(a, b)| a != b);
                let is_assumed = addresses.hold_public().is_some() && is_telling;
                return is_assumed.then_some(Caveat::AddressOfName);
            }
            (Party::Addresses { addresses, over_pods: OverPods::Block, .. }, _) => (addresses, Caveat::BlockOverPods),
            (Party::Addresses { addresses, over_pods: OverPods::Networks, .. }, _) if !addresses.hold_all_ipv4() => {
                (addresses, Caveat::NetworksOverPods)
            }
            _ => return None,
        };
        let may_hold_pods = match other {
            End::Pod(pod) => match &*self.workload(pod).addresses {
                [] => addresses.overlaps(&self.pod_addresses),
                known => known.iter().any(|&ip| addresses.contains(ip)),
            },
            End::Outside(range) | End::Unnamed(range) => {
                addresses.contains(range.first) && range.addresses().overlaps(&self.pod_addresses)
            }
            End::Name(_) | End::Host(_) => false,
        };
        may_hold_pods.then_some(caveat)
    }
}
