//! AdminNetworkPolicy, its baseline, and ClusterNetworkPolicy, which succeeds both.

use ipnet::IpNet;

use super::{Identity, List, Name, Placed, PolicyPort, Ports, Protocol, Selector, port_number};
use crate::{
    model::networking::Direction,
    schema::Field,
    source::Place,
    syntax::{address::Cidr, domain},
};

#[derive(Clone, Debug)]
pub struct AdminPolicy {
    pub id: Identity,
    /// Whether it comes after NetworkPolicies, and not before.
    pub is_baseline: Option<bool>,
    /// A BaselineAdminNetworkPolicy has none.
    pub priority: Option<i64>,
    pub subject: Pods,
    /// By direction.
    pub rules: [List<AdminRule>; 2],
}

#[derive(Clone, Debug)]
pub struct Pods {
    pub namespaces: Selector,
    pub pods: Selector,
}

#[derive(Clone, Debug)]
pub struct AdminRule {
    pub name: Option<Name>,
    pub action: Option<Action>,
    pub peers: List<Placed<AdminPeer>>,
    /// Every port, if it is surely empty.
    pub ports: List<PolicyPort>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Allow,
    Deny,
    /// Skips the rest of the tier.
    Pass,
}

#[derive(Clone, Debug)]
pub enum AdminPeer {
    Pods(Pods),
    Networks(List<IpNet>),
    Nodes(Selector),
    /// Patterns of DNS names.
    Domains(List<Name>),
}

impl AdminPolicy {
    /// Called for every kind of the group `policy.networking.k8s.io`.
    pub(super) fn read(root: Field<'_>, id: &Identity) -> Option<AdminPolicy> {
        let spec = root.get("spec");
        let is_baseline = match (id.kind.as_str(), spec.get("tier").str()) {
            ("AdminNetworkPolicy", _) | ("ClusterNetworkPolicy", Some("Admin")) => Some(false),
            ("BaselineAdminNetworkPolicy", _) | ("ClusterNetworkPolicy", Some("Baseline")) => Some(true),
            ("ClusterNetworkPolicy", _) => None,
            _ => return None,
        };
        let unknown = || Selector { is_open: true, place: spec.get("subject").place(), ..Selector::default() };
        let rules = |direction: Direction| {
            List::read(spec.get(direction.rules_field()), |rule| Some(AdminRule::read(rule, direction)))
        };
        Some(AdminPolicy {
            id: id.clone(),
            is_baseline,
            priority: spec.get("priority").int(),
            subject: Pods::read(spec.get("subject")).unwrap_or_else(|| Pods { namespaces: unknown(), pods: unknown() }),
            rules: Direction::BOTH.map(rules),
        })
    }
}

impl Pods {
    fn read(owner: Field<'_>) -> Option<Pods> {
        let (namespaces, pods) = (owner.get("namespaces"), owner.get("pods"));
        if namespaces.is_present() {
            // Early drafts of the API had other fields here, which must not read as the empty selector.
            let is_foreign = namespaces.entries().any(|(key, _)| !matches!(key, "matchLabels" | "matchExpressions"));
            return (!is_foreign).then(|| Pods { namespaces: Selector::of(namespaces), pods: Selector::default() });
        }
        (pods.is_present() && !pods.get("namespaces").is_present()).then(|| Pods {
            namespaces: Selector::of(pods.get("namespaceSelector")),
            pods: Selector::of(pods.get("podSelector")),
        })
    }
}

impl AdminRule {
    fn read(rule: Field<'_>, direction: Direction) -> AdminRule {
        let action = match rule.get("action").str() {
            Some("Allow" | "Accept") => Some(Action::Allow),
            Some("Deny") => Some(Action::Deny),
            Some("Pass") => Some(Action::Pass),
            _ => None,
        };
        let entries = if rule.get("ports").is_present() { rule.get("ports") } else { rule.get("protocols") };
        let is_open = entries.is_partial() || entries.is_absent() && rule.get("ports").is_opaque();
        let placed_peer = |field: Field<'_>| Some(Placed { value: peer(field)?, place: field.place() });
        AdminRule {
            name: Name::of(rule.get("name")),
            action,
            peers: List::read(rule.get(direction.peers_field()), placed_peer),
            ports: List::new(entries.items().flat_map(ports).collect(), is_open),
            place: rule.place(),
        }
    }
}

fn peer(peer: Field<'_>) -> Option<AdminPeer> {
    let has = |name| peer.get(name).is_present();
    if has("networks") {
        Some(AdminPeer::Networks(List::read(peer.get("networks"), |net| Some(Cidr::parse(net.str()?).ok()?.net))))
    } else if has("nodes") {
        Some(AdminPeer::Nodes(Selector::of(peer.get("nodes"))))
    } else if has("domainNames") {
        let pattern = |name: Field<'_>| Some(domain::of_any_depth(name.text()?).as_str().into());
        Some(AdminPeer::Domains(List::read(peer.get("domainNames"), pattern)))
    } else {
        Pods::read(peer).map(AdminPeer::Pods)
    }
}

/// One entry of `ports` or of `protocols`. A named port has whatever protocol its container gives it.
fn ports(entry: Field<'_>) -> Vec<PolicyPort> {
    let port = |protocol, ports: Option<Ports>| PolicyPort {
        protocol,
        ports: ports.unwrap_or(Ports::Unknown),
        place: entry.place(),
    };
    let span = |first, last| Some(Ports::Range(port_number(first)?, port_number(last)?));
    let single = |number| span(number, number);
    let Some((key, value)) = entry.entries().find(|(_, value)| !value.node().is_some_and(|node| node.is_null())) else {
        return vec![port(None, None)];
    };
    let destination = value.get("destinationPort");
    let (number, range) = (destination.get("number"), destination.get("range"));
    vec![match key {
        "namedPort" | "destinationNamedPort" => {
            return Protocol::ALL.map(|protocol| port(Some(protocol), Name::of(value).map(Ports::Named))).into();
        }
        "portNumber" => port(Protocol::of(value), single(value.get("port"))),
        "portRange" => port(Protocol::of(value), span(value.get("start"), value.get("end"))),
        "tcp" | "udp" | "sctp" if value.is_unset() => port(Protocol::parse(key), Some(Ports::All)),
        _ => port(Protocol::parse(key), single(number).or_else(|| span(range.get("start"), range.get("end")))),
    }]
}
