//! NetworkPolicies, and the namespaces that they select.

use ipnet::IpNet;

use super::{Identity, Labels, List, NAMESPACE_NAME_LABEL, Name, Placed, PortRef, Protocol, Selector, port_number};
use crate::{
    model::{
        meta::Meta,
        networking::{Direction, PolicySpec},
    },
    schema::Field,
    source::Place,
    syntax::address::Cidr,
};

#[derive(Clone, Debug)]
pub struct Namespace {
    pub id: Identity,
    /// With the label that holds its name.
    pub labels: Labels,
    pub labels_place: Place,
}

impl Namespace {
    pub(super) fn read(root: Field<'_>, id: Identity) -> Namespace {
        let written = Meta::of(root).labels();
        Namespace {
            labels: Labels::of(written).with(NAMESPACE_NAME_LABEL, id.name()),
            labels_place: written.place(),
            id,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Policy {
    pub id: Identity,
    pub pod_selector: Selector,
    sides: [Side; 2],
}

/// What a policy says about one direction.
#[derive(Clone, Debug)]
pub struct Side {
    /// Whether the policy isolates its pods in this direction. If not, the rules have no effect.
    pub governs: Option<bool>,
    pub rules: List<PolicyRule>,
    /// Of the `ingress` or `egress` key, or else of `policyTypes` or `spec`.
    pub place: Place,
}

/// A rule with no peers allows every peer, and one with no ports every port: ask [`List::is_surely_empty`].
#[derive(Clone, Debug)]
pub struct PolicyRule {
    pub peers: List<Peer>,
    pub ports: List<PolicyPort>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Peer {
    pub target: Target,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// Has at least one selector. With no `namespaces`, it means the policy's own namespace.
    Pods {
        namespaces: Option<Selector>,
        pods: Option<Selector>,
    },
    Block {
        cidr: Placed<IpNet>,
        except: List<Placed<IpNet>>,
    },
    /// An `ipBlock` whose range is opaque or invalid.
    UnknownBlock,
    /// Opaque or invalid.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct PolicyPort {
    /// `None` if it is opaque or invalid.
    pub protocol: Option<Protocol>,
    pub ports: Ports,
    /// Of `port`, if that is written.
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ports {
    All,
    /// Both ends count, and are equal for a single port.
    Range(u16, u16),
    Named(Name),
    /// Opaque or invalid.
    Unknown,
}

impl Policy {
    pub(super) fn read(root: Field<'_>, id: Identity) -> Policy {
        let spec = PolicySpec(root.get("spec"));
        let side = |direction: Direction| {
            let rules = spec.rules(direction);
            let anchor = if rules.written().is_some() { rules } else { spec.0.get("policyTypes") };
            Side {
                governs: spec.governs(direction),
                rules: List::read(rules, |rule| Some(PolicyRule::read(rule, direction))),
                place: anchor.key_place(),
            }
        };
        Policy { id, pod_selector: Selector::of(spec.0.get("podSelector")), sides: Direction::BOTH.map(side) }
    }

    pub fn side(&self, direction: Direction) -> &Side {
        &self.sides[direction as usize]
    }
}

impl PolicyRule {
    fn read(rule: Field<'_>, direction: Direction) -> PolicyRule {
        let peer =
            |peer: Field<'_>| Some(Peer { target: target(peer).unwrap_or(Target::Unknown), place: peer.place() });
        let port = |port: Field<'_>| {
            let ports = ports(port).unwrap_or(Ports::Unknown);
            Some(PolicyPort { protocol: Protocol::of(port), ports, place: port.get("port").place() })
        };
        PolicyRule {
            peers: List::read(rule.get(direction.peers_field()), peer),
            ports: List::read(rule.get("ports"), port),
            place: rule.place(),
        }
    }
}

fn target(peer: Field<'_>) -> Option<Target> {
    let (block, namespaces, pods) = (peer.get("ipBlock"), peer.get("namespaceSelector"), peer.get("podSelector"));
    let net = |field: Field<'_>| Some(Placed { value: Cidr::parse(field.str()?).ok()?.net, place: field.place() });
    let selector = |field: Field<'_>| (!field.is_absent()).then(|| Selector::of(field));
    match (block.is_absent(), namespaces.is_absent() && pods.is_absent()) {
        (false, true) => {
            Some(net(block.get("cidr")).map_or(Target::UnknownBlock, |cidr| Target::Block {
                cidr,
                except: List::read(block.get("except"), net),
            }))
        }
        (true, false) => Some(Target::Pods { namespaces: selector(namespaces), pods: selector(pods) }),
        _ => None,
    }
}

fn ports(entry: Field<'_>) -> Option<Ports> {
    let (port, end) = (entry.get("port"), entry.get("endPort"));
    if port.is_absent() {
        return end.is_absent().then_some(Ports::All);
    }
    match PortRef::of(port)? {
        PortRef::Name(name) => Some(Ports::Named(name)),
        PortRef::Number(first) if end.is_absent() => Some(Ports::Range(first, first)),
        PortRef::Number(first) => port_number(end).filter(|&last| last >= first).map(|last| Ports::Range(first, last)),
    }
}
