//! The rules of a plugin's policy, in the form that Cilium's and Calico's share.

use ipnet::IpNet;

use super::endpoints::{Condition, Endpoints};
use crate::{
    index::{List, Maybe, Name, Placed, PolicyPort, Ports, Protocol, Selector, admin::Action},
    model::networking::Direction,
    schema::Field,
    source::Place,
    syntax::address::{Address, Cidr},
};

/// What a policy says about some pods in one direction.
#[derive(Clone, Debug)]
pub struct Side {
    pub direction: Direction,
    /// `None` for a policy of the nodes.
    pub subject: Option<Endpoints>,
    /// False if it may have no effect, as when the plugin refuses it.
    pub is_in_force: bool,
    /// Whether what no rule matches is denied.
    pub isolates: Option<bool>,
    pub rules: List<PluginRule>,
    /// `spec`, or such as `specs[1]`.
    pub path: Name,
    /// Of the key that holds the rules.
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct PluginRule {
    /// The field that holds it, and its number there from 1.
    pub list: &'static str,
    pub number: usize,
    pub action: Option<Action>,
    pub peers: List<Placed<PluginPeer>>,
    /// What the pod that the policy selects must be too.
    pub own: Option<Box<Match>>,
    /// With none, it matches no port.
    pub ports: List<PolicyPort>,
    pub not_ports: List<PolicyPort>,
    /// False if it also asks for something that is not modelled, such as a source port.
    pub is_sure: bool,
    /// The only requests that it lets through, such as `HTTP GET /health`.
    pub requests: Vec<String>,
    /// The patterns of its DNS rules.
    pub lookups: List<Name>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum PluginPeer {
    Anyone,
    Pods(Endpoints),
    /// Addresses outside the cluster.
    Outside {
        ranges: Ranges,
        except: List<IpNet>,
    },
    Entity(Entity),
    /// Nodes with some labels.
    SomeNodes,
    Service(ServiceRef),
    /// A pattern of DNS names.
    Names(Name),
    Matching(Box<Match>),
}

#[derive(Clone, Debug)]
pub enum Ranges {
    Written(IpNet),
    Group(Name),
    Groups(Selector),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entity {
    Cluster,
    ApiServer,
    OwnNode,
    OtherNodes,
}

#[derive(Clone, Debug)]
pub struct ServiceRef {
    pub namespace: Maybe<Name>,
    /// Unset if it is found by `labels`.
    pub name: Maybe<Name>,
    pub labels: Selector,
}

/// One end of a Calico rule. All of its parts must hold.
#[derive(Clone, Debug)]
pub struct Match {
    /// Of pods and of sets of addresses.
    pub selector: Option<Endpoints>,
    pub not_selector: Option<Condition>,
    /// Any address, if it is surely empty.
    pub nets: List<IpNet>,
    pub not_nets: List<IpNet>,
    pub service: Option<ServiceRef>,
}

impl Side {
    pub(super) fn unread(direction: Direction, subject: Option<Endpoints>, spec: Field<'_>) -> Side {
        let rules = List::new(Vec::new(), true);
        Side { direction, subject, is_in_force: false, isolates: None, rules, path: "spec".into(), place: spec.place() }
    }
}

impl PluginRule {
    /// For every port, and no peer.
    pub(super) fn new(rule: Field<'_>, list: &'static str, number: usize, action: Option<Action>) -> PluginRule {
        PluginRule {
            list,
            number,
            action,
            peers: List::default(),
            own: None,
            ports: List::new(on_each(&Protocol::ALL, Ports::All, rule).collect(), false),
            not_ports: List::default(),
            is_sure: true,
            requests: Vec::new(),
            lookups: List::default(),
            place: rule.place(),
        }
    }
}

pub(super) fn on_each(protocols: &[Protocol], ports: Ports, field: Field<'_>) -> impl Iterator<Item = PolicyPort> {
    let place = field.place();
    protocols.iter().map(move |&protocol| PolicyPort { protocol: Some(protocol), ports: ports.clone(), place })
}

pub(super) fn order(spec: Field<'_>) -> Maybe<f64> {
    let written = spec.get("order");
    let number = written.node().and_then(|node| node.as_i64().map(|whole| whole as f64).or(node.as_f64()));
    number.map_or(if written.is_absent() { Maybe::Unset } else { Maybe::Unknown }, Maybe::Set)
}

/// A CIDR, or one address.
pub(super) fn net(field: Field<'_>) -> Option<IpNet> {
    let text = field.str()?;
    Cidr::parse(text).map(|cidr| cidr.net).ok().or_else(|| Some(Address::parse(text)?.ip.into()))
}

/// Such as `HTTP GET /health`.
pub(super) fn request<'a>(protocol: &'a str, parts: impl IntoIterator<Item = &'a str>) -> String {
    parts.into_iter().fold(protocol.to_owned(), |text, part| format!("{text} {part:.80}"))
}
