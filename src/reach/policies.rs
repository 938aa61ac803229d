//! The one form that every kind of policy is lowered into.
//!
//! Tiers are asked in order, and the policies of a tier by rank. The first rule that matches allows, denies, or passes
//! on to the next tier. What no rule matches is denied if a policy of the tier isolates the pod, and else goes on.

use std::borrow::Cow;

use super::{
    Addresses, Bounds, Ports,
    sets::{PodSet, SetId},
};
use crate::{
    index::{
        self, Identity, List, Name, PolicyPort, Protocol, Workload,
        admin::Action,
        plugin::{Plugin, Side},
    },
    model::networking::Direction,
    source::Place,
};

pub struct Model<'a> {
    /// Sorted by direction, tier and rank.
    pub policies: Vec<Policy<'a>>,
    pub sets: Vec<PodSet<'a>>,
    /// The plugin that enforces the policies, where its own kinds give it away.
    pub plugin: Option<Plugin>,
    /// By direction: a policy that may guard the nodes themselves.
    pub node_policies: [Option<&'a Identity>; 2],
}

/// What a policy says about one direction.
pub struct Policy<'a> {
    pub id: &'a Identity,
    pub origin: Origin<'a>,
    pub tier: u32,
    /// Policies of one rank may be asked in any order, and one of an unknown rank at any time.
    pub rank: Option<u32>,
    pub direction: Direction,
    pub subject: SetId,
    /// False if it may leave even the pods that it selects alone.
    pub is_in_force: bool,
    pub isolates: Option<bool>,
    pub rules: Vec<Rule<'a>>,
    /// Of the subject.
    pub place: Place,
}

/// Where a policy comes from. It bears on the words about it, never on a verdict.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Plain,
    Admin,
    Plugin {
        side: &'a Side,
        is_cluster_wide: bool,
        /// Unless it is the default one.
        tier: Option<&'a str>,
    },
    /// With the reason.
    Unread(&'static str),
}

#[derive(Clone)]
pub struct Rule<'a> {
    /// The field that holds it, where that is not the direction's own.
    pub list: Option<&'static str>,
    /// From 1, or 0 for the stand-in for rules that cannot be seen.
    pub number: usize,
    pub name: Option<&'a str>,
    pub action: Option<Action>,
    pub parties: Vec<(Party<'a>, Place)>,
    pub numbered_ports: Bounds,
    pub named_ports: Vec<(Option<Protocol>, &'a str)>,
    pub narrowing: Option<Box<Narrowing<'a>>>,
    /// The only requests that it lets through.
    pub requests: &'a [String],
    /// The DNS names whose look-ups it watches.
    pub lookups: Option<&'a List<Name>>,
    pub place: Place,
}

/// What is taken from a rule's ports once their names are resolved.
#[derive(Clone)]
pub struct Narrowing<'a> {
    pub numbered: Bounds,
    pub named: Vec<(Option<Protocol>, &'a str)>,
}

/// The hosts that are in the cluster but are no pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Host {
    ApiServer,
    /// The node that the pod at the other end runs on.
    OwnNode,
    OtherNodes,
}

/// For each of [`Host::ALL`], whether it is covered.
pub type Hosts = [Option<bool>; 3];

impl Host {
    pub const ALL: [Host; 3] = [Host::ApiServer, Host::OwnNode, Host::OtherNodes];

    pub fn name(self) -> &'static str {
        ["kube-apiserver", "host", "nodes"][self as usize]
    }
}

/// Whom a rule is about.
#[derive(Clone)]
pub enum Party<'a> {
    Anyone,
    Pods(SetId),
    /// It is unsure if it may be smaller.
    Addresses {
        addresses: Addresses,
        is_sure: bool,
        hosts: Hosts,
        over_pods: OverPods,
    },
    Hosts {
        hosts: Hosts,
        /// They are asked for by name, and so are listed as peers.
        is_named: bool,
    },
    /// The `nodes` of an admin policy, which also match the nodes' addresses.
    Nodes(Hosts),
    Names {
        pattern: &'a str,
        /// It matches only the names whose look-ups some rule of the pod watches.
        needs_lookup: bool,
    },
    Unknown,
}

/// What a range does to the pods whose addresses lie in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OverPods {
    /// Nothing: if it matches any, another party of the rule says so.
    Settled,
    /// An `ipBlock` is taken to match none.
    Block,
    /// `networks` are taken to match all if they hold all of IPv4, and else none.
    Networks,
}

impl Policy<'_> {
    /// The action of all its rules, if they have but one. Their order then has no bearing.
    pub fn only_action(&self) -> Option<Action> {
        let first = self.rules.first().map_or(Some(Action::Allow), |rule| rule.action);
        first.filter(|_| self.rules.iter().all(|rule| rule.action == first))
    }
}

impl<'a> Rule<'a> {
    /// For no port.
    pub fn new(number: usize, action: Option<Action>, parties: Vec<(Party<'a>, Place)>, place: Place) -> Rule<'a> {
        let (numbered_ports, named_ports, requests) = Default::default();
        let (list, name, narrowing, lookups) = (None, None, None, None);
        Rule { list, number, name, action, parties, numbered_ports, named_ports, narrowing, requests, lookups, place }
    }

    pub fn unseen(action: Option<Action>, place: Place) -> Rule<'a> {
        let rule = Rule::new(0, action, vec![(Party::Unknown, place)], place);
        Rule { numbered_ports: Bounds::exact(Ports::all().clone()), ..rule }
    }

    pub fn on(self, ports: &'a List<PolicyPort>) -> Rule<'a> {
        let Narrowing { numbered, named } = Narrowing::of(ports);
        Rule { numbered_ports: numbered, named_ports: named, ..self }
    }

    /// For the kinds in which no ports mean all.
    pub fn on_or_all(self, ports: &'a List<PolicyPort>) -> Rule<'a> {
        let mut rule = self.on(ports);
        if ports.is_surely_empty() {
            rule.numbered_ports.add(Ports::all(), true);
        }
        rule
    }

    /// Names mean what the destination says, and nothing at an address.
    pub fn ports(&self, destination: Option<&Workload>) -> Cow<'_, Bounds> {
        let ports = resolved(&self.numbered_ports, &self.named_ports, destination);
        let Some(narrowing) = &self.narrowing else { return ports };
        let taken = resolved(&narrowing.numbered, &narrowing.named, destination);
        Cow::Owned(Bounds { sure: ports.sure.minus(&taken.possible), possible: ports.possible.minus(&taken.sure) })
    }

    /// Whether it matches every port, whatever the destination.
    pub fn is_for_all_ports(&self) -> bool {
        self.numbered_ports.sure.is_all() && self.narrowing.is_none()
    }
}

impl<'a> Narrowing<'a> {
    pub fn of(ports: &'a List<PolicyPort>) -> Narrowing<'a> {
        let (mut numbered, mut named) = (Bounds::default(), Vec::new());
        if ports.is_open {
            numbered.add(Ports::all(), false);
        }
        for port in ports.iter() {
            let (first, last) = match &port.ports {
                index::Ports::Named(name) => {
                    named.push((port.protocol, name.as_str()));
                    continue;
                }
                index::Ports::Range(first, last) => (*first, *last),
                index::Ports::All | index::Ports::Unknown => (1, u16::MAX),
            };
            let is_sure = port.protocol.is_some() && port.ports != index::Ports::Unknown;
            protocols(port.protocol).for_each(|it| numbered.add(&Ports::range(it.name(), first, last), is_sure));
        }
        Narrowing { numbered, named }
    }
}

fn resolved<'p>(numbered: &'p Bounds, named: &[(Option<Protocol>, &str)], pod: Option<&Workload>) -> Cow<'p, Bounds> {
    let mut ports = Cow::Borrowed(numbered);
    if let Some(pod) = pod {
        named.iter().for_each(|&(protocol, name)| add_named(ports.to_mut(), pod, protocol, name));
    }
    ports
}

/// Adds the ports that a pod declares under a name.
pub fn add_named(ports: &mut Bounds, pod: &Workload, protocol: Option<Protocol>, name: &str) {
    let mut named = pod.ports.iter().filter(|port| port.name.as_deref() == Some(name)).peekable();
    if named.peek().is_none() && pod.ports.is_open {
        protocols(protocol).for_each(|it| ports.add(&Ports::range(it.name(), 1, u16::MAX), false));
    }
    for port in named.filter(|port| protocol.is_none_or(|wanted| wanted == port.protocol)) {
        ports.add(&Ports::range(port.protocol.name(), port.number, port.number), protocol.is_some());
    }
}

fn protocols(written: Option<Protocol>) -> impl Iterator<Item = Protocol> {
    Protocol::ALL.into_iter().filter(move |&protocol| written.is_none_or(|written| written == protocol))
}

impl Party<'_> {
    pub fn addresses(&self) -> Option<&Addresses> {
        if let Party::Addresses { addresses, .. } = self { Some(addresses) } else { None }
    }
}
