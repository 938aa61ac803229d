//! Every kind of policy in one form.

use std::borrow::Cow;

use super::{Addresses, Bounds, Ports};
use crate::{
    index::{
        self, Identity, Index, List, PluginPolicy, PolicyPort, PolicyRule, Protocol, Selector, Target, Term, Workload,
        admin::{Action, AdminPeer, AdminPolicy, AdminRule},
    },
    model::networking::Direction,
    source::Place,
};

/// In the order that they are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Plugin,
    Admin,
    Network,
    Baseline,
}

/// What a policy says about one direction.
pub struct Policy<'a> {
    pub id: &'a Identity,
    pub tier: Tier,
    pub priority: Option<i64>,
    pub direction: Direction,
    pub subject: Pods<'a>,
    /// False if it may leave even the pods that it selects alone.
    pub is_in_force: bool,
    pub rules: Vec<Rule<'a>>,
    /// Of the subject.
    pub place: Place,
}

#[derive(Clone, Copy)]
pub struct Pods<'a> {
    pub namespaces: Namespaces<'a>,
    pub labels: Option<&'a Selector>,
}

#[derive(Clone, Copy)]
pub enum Namespaces<'a> {
    All,
    /// The policy's own, which may be unknown.
    Own(Option<&'a str>),
    Selected(&'a Selector),
}

/// [`Pods`] without the places: the own namespace, and each selector's terms with whether it is open.
pub type PodsKey<'a> = (Option<Option<&'a str>>, [(&'a [Term], bool); 2]);

impl<'a> Pods<'a> {
    /// Equal keys select the same pods.
    pub fn key(self) -> PodsKey<'a> {
        let terms = |selector: Option<&'a Selector>| selector.map_or((&[][..], false), |it| (&it.terms, it.is_open));
        match self.namespaces {
            Namespaces::All => (None, [None, self.labels].map(terms)),
            Namespaces::Own(name) => (Some(name), [None, self.labels].map(terms)),
            Namespaces::Selected(selector) => (None, [Some(selector), self.labels].map(terms)),
        }
    }
}

pub struct Rule<'a> {
    /// From 1, or 0 for the stand-in for rules that cannot be seen.
    pub number: usize,
    pub name: Option<&'a str>,
    pub action: Option<Action>,
    pub parties: Vec<(Party<'a>, Place)>,
    pub numbered_ports: Bounds,
    pub named_ports: Vec<(Option<Protocol>, &'a str)>,
    pub place: Place,
}

/// Whom a rule is about.
pub enum Party<'a> {
    Anyone,
    Pods(Pods<'a>),
    /// An `ipBlock`. It is unsure if it may be smaller.
    Block {
        addresses: Addresses,
        is_sure: bool,
    },
    Networks(Addresses),
    Nodes,
    Domains,
    Unknown,
}

/// Sorted by tier and priority.
pub fn compile<'a>(index: &'a Index<'_>) -> Vec<Policy<'a>> {
    let mut policies = Vec::with_capacity(2 * index.policies.len());
    for direction in Direction::BOTH {
        policies.extend(index.plugin_policies.iter().flat_map(|policy| plugin(policy, direction)));
        policies.extend(index.admin_policies.iter().flat_map(|policy| admin(policy, direction)));
        policies.extend(index.policies.iter().filter_map(|policy| network(policy, direction)));
    }
    policies.sort_by_key(|policy| (policy.tier, policy.priority));
    policies
}

fn plugin(policy: &PluginPolicy, direction: Direction) -> impl Iterator<Item = Policy<'_>> {
    let namespaces = if policy.is_cluster_wide { Namespaces::All } else { Namespaces::Own(policy.id.namespace()) };
    policy.subjects[direction as usize].iter().map(move |selector| Policy {
        id: &policy.id,
        tier: Tier::Plugin,
        priority: None,
        direction,
        subject: Pods { namespaces, labels: Some(selector) },
        is_in_force: false,
        rules: Vec::new(),
        place: selector.place,
    })
}

fn network(policy: &index::Policy, direction: Direction) -> Option<Policy<'_>> {
    let side = policy.side(direction);
    let own = Namespaces::Own(policy.id.namespace());
    (side.governs != Some(false)).then(|| {
        let rules = side.rules.iter().zip(1..).map(|(rule, number)| network_rule(rule, number, own));
        let unseen = side.rules.is_open.then(|| Rule::unseen(Some(Action::Allow), side.place));
        Policy {
            id: &policy.id,
            tier: Tier::Network,
            priority: None,
            direction,
            subject: Pods { namespaces: own, labels: Some(&policy.pod_selector) },
            is_in_force: side.governs.is_some(),
            rules: rules.chain(unseen).collect(),
            place: policy.pod_selector.place,
        }
    })
}

fn network_rule<'a>(rule: &'a PolicyRule, number: usize, own: Namespaces<'a>) -> Rule<'a> {
    let party = |target: &'a Target| match target {
        Target::Pods { namespaces, pods } => Party::Pods(Pods {
            namespaces: namespaces.as_ref().map_or(own, Namespaces::Selected),
            labels: pods.as_ref(),
        }),
        Target::Block { cidr, except } => {
            let addresses = Addresses::of([cidr.value]).minus(&Addresses::of(except.iter().map(|net| net.value)));
            Party::Block { addresses, is_sure: !except.is_open }
        }
        Target::UnknownBlock => Party::Block { addresses: Addresses::all(), is_sure: false },
        Target::Unknown => Party::Unknown,
    };
    let mut parties: Vec<_> = rule.peers.iter().map(|peer| (party(&peer.target), peer.place)).collect();
    parties.extend(rule.peers.is_open.then_some((Party::Unknown, rule.place)));
    parties.extend(rule.peers.is_surely_empty().then_some((Party::Anyone, rule.place)));
    Rule::new(number, Some(Action::Allow), parties, &rule.ports, rule.place)
}

/// A policy of an unknown tier may be in force in either.
fn admin(policy: &AdminPolicy, direction: Direction) -> impl Iterator<Item = Policy<'_>> {
    let written = &policy.rules[direction as usize];
    let tiers = [(Tier::Admin, true), (Tier::Baseline, false)].into_iter();
    let tiers = tiers.filter(|&(_, not)| policy.is_baseline != Some(not) && !written.is_surely_empty());
    tiers.map(move |(tier, _)| {
        let unseen = written.is_open.then(|| Rule::unseen(None, policy.id.place));
        let rules = written.iter().zip(1..).map(|(rule, number)| admin_rule(rule, number));
        Policy {
            id: &policy.id,
            tier,
            priority: policy.priority,
            direction,
            subject: admin_pods(&policy.subject),
            is_in_force: policy.is_baseline.is_some(),
            rules: unseen.into_iter().chain(rules).collect(),
            place: policy.subject.namespaces.place,
        }
    })
}

fn admin_pods(pods: &index::admin::Pods) -> Pods<'_> {
    Pods { namespaces: Namespaces::Selected(&pods.namespaces), labels: Some(&pods.pods) }
}

fn admin_rule(rule: &AdminRule, number: usize) -> Rule<'_> {
    let mut parties = Vec::new();
    let mut is_open = rule.peers.is_open;
    for peer in rule.peers.iter() {
        let party = match &peer.value {
            AdminPeer::Pods(pods) => Party::Pods(admin_pods(pods)),
            AdminPeer::Networks(nets) => {
                is_open |= nets.is_open;
                Party::Networks(Addresses::of(nets.iter().copied()))
            }
            AdminPeer::Nodes => Party::Nodes,
            AdminPeer::Domains => Party::Domains,
        };
        parties.push((party, peer.place));
    }
    parties.extend(is_open.then_some((Party::Unknown, rule.place)));
    Rule { name: rule.name.as_deref(), ..Rule::new(number, rule.action, parties, &rule.ports, rule.place) }
}

impl<'a> Rule<'a> {
    fn new(
        number: usize,
        action: Option<Action>,
        parties: Vec<(Party<'a>, Place)>,
        ports: &'a List<PolicyPort>,
        place: Place,
    ) -> Rule<'a> {
        let (mut numbered_ports, mut named_ports) = (Bounds::default(), Vec::new());
        if ports.is_open || ports.is_empty() {
            numbered_ports.add(Ports::all(), !ports.is_open);
        }
        for port in ports.iter() {
            let (first, last) = match &port.ports {
                index::Ports::Named(name) => {
                    named_ports.push((port.protocol, name.as_str()));
                    continue;
                }
                index::Ports::Range(first, last) => (*first, *last),
                index::Ports::All | index::Ports::Unknown => (1, u16::MAX),
            };
            let is_sure = port.protocol.is_some() && port.ports != index::Ports::Unknown;
            protocols(port.protocol).for_each(|it| numbered_ports.add(&Ports::range(it.name(), first, last), is_sure));
        }
        Rule { number, name: None, action, parties, numbered_ports, named_ports, place }
    }

    fn unseen(action: Option<Action>, place: Place) -> Rule<'a> {
        let (parties, numbered_ports) = (vec![(Party::Unknown, place)], Bounds::exact(Ports::all().clone()));
        Rule { number: 0, name: None, action, parties, numbered_ports, named_ports: Vec::new(), place }
    }

    /// Names mean what the destination says, and nothing at an address.
    pub fn ports(&self, destination: Option<&Workload>) -> Cow<'_, Bounds> {
        let mut ports = Cow::Borrowed(&self.numbered_ports);
        if let Some(pod) = destination {
            self.named_ports.iter().for_each(|&(protocol, name)| add_named(ports.to_mut(), pod, protocol, name));
        }
        ports
    }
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
        match self {
            Party::Block { addresses, .. } | Party::Networks(addresses) => Some(addresses),
            _ => None,
        }
    }
}
