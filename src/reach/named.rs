//! The peers that rules ask for by name: DNS names, the API server and the nodes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, PoisonError, RwLock},
};

use rustc_hash::FxHashMap;

use super::{
    Addresses, Network, Node, Ports,
    policies::{Host, Model, Party, Rule},
    sets::{all_hold, any_holds},
};
use crate::{index::admin::Action, model::networking::Direction, syntax::domain};

/// Endings of the names that a private network gives out.
const PRIVATE_DOMAINS: [&str; 7] = [".corp", ".home", ".home.arpa", ".internal", ".lan", ".local", ".localdomain"];

/// Numbers DNS names and patterns: first those of the policies, in order, then those that questions bring.
#[derive(Default)]
pub(super) struct Names {
    table: RwLock<Table>,
    /// Whether any rule asks for a name or a host.
    are_used: bool,
}

#[derive(Default)]
struct Table {
    texts: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, u32>,
}

impl Names {
    pub fn of(model: &Model<'_>) -> Names {
        let rules = || model.policies.iter().flat_map(|policy| &policy.rules);
        let is_named = |party: &Party<'_>| matches!(party, Party::Names { .. } | Party::Hosts { is_named: true, .. });
        let names =
            Names { are_used: rules().flat_map(|it| &it.parties).any(|it| is_named(&it.0)), ..Names::default() };
        rules().flat_map(patterns).collect::<BTreeSet<_>>().into_iter().for_each(|text| _ = names.number(text));
        names
    }

    pub fn number(&self, text: &str) -> u32 {
        if let Some(&number) = self.table.read().unwrap_or_else(PoisonError::into_inner).numbers.get(text) {
            return number;
        }
        let Table { texts, numbers } = &mut *self.table.write().unwrap_or_else(PoisonError::into_inner);
        *numbers.entry(text.into()).or_insert_with_key(|text| {
            texts.push(text.clone());
            texts.len() as u32 - 1
        })
    }

    pub fn text(&self, number: u32) -> Arc<str> {
        self.table.read().unwrap_or_else(PoisonError::into_inner).texts[number as usize].clone()
    }
}

/// Those that a rule connects to, and those whose look-ups it watches.
fn patterns<'r>(rule: &'r Rule<'_>) -> impl Iterator<Item = &'r str> {
    let of_party =
        |(party, _): &'r (Party<'_>, _)| if let Party::Names { pattern, .. } = party { Some(*pattern) } else { None };
    rule.parties
        .iter()
        .filter_map(of_party)
        .chain(rule.lookups.into_iter().flat_map(|list| list.iter()).map(|it| it.as_str()))
}

/// Whether a range holds whatever address a name has.
pub(super) fn holds_name(addresses: &Addresses, name: &str) -> Option<bool> {
    let is_private = PRIVATE_DOMAINS.iter().any(|end| name.ends_with(end));
    if is_private { addresses.hold_private() } else { addresses.hold_public() }
}

impl Network<'_, '_> {
    /// Whether the plugin learns the addresses of a name, or of any, when the pod looks it up.
    pub(super) fn watches(&self, pod: usize, name: Option<&str>) -> Option<bool> {
        any_holds(self.guards(pod, Direction::Egress).iter().flat_map(|guard| {
            self.policy(guard).rules.iter().map(move |rule| {
                let Some(list) = rule.lookups else { return (rule.number != 0).then_some(false) };
                let is_listed = list.iter().any(|pattern| name.is_none_or(|name| domain::matches(pattern, name)));
                all_hold([
                    guard.is_sure.then_some(true),
                    if is_listed { Some(true) } else { (!list.is_open).then_some(false) },
                ])
            })
        }))
    }

    /// The names and hosts that a peer's rules ask for, sorted, each with the ports on which they do.
    pub(super) fn named_peers(&self, peer: usize, direction: Direction) -> Vec<(Node, Ports)> {
        if !self.names.are_used {
            return Vec::new();
        }
        let rules = self.peers[peer].pods.iter().flat_map(|&pod| self.rules(pod, direction));
        let rules: Vec<_> = rules.filter(|rule| rule.action != Some(Action::Deny)).collect();
        let watched: Vec<&str> =
            rules.iter().filter_map(|rule| rule.lookups).flat_map(|it| it.iter()).map(|it| it.as_str()).collect();
        let mut found = BTreeMap::<Node, Ports>::new();
        for rule in rules {
            let mut add = |node| found.entry(node).or_default().add(&rule.numbered_ports.possible);
            for (party, _) in &rule.parties {
                match party {
                    Party::Hosts { hosts, is_named: true } => {
                        let named = Host::ALL.into_iter().filter(|&host| hosts[host as usize] == Some(true));
                        named
                            .filter(|&host| (host, direction) != (Host::OwnNode, Direction::Ingress))
                            .for_each(|it| add(Node::Host(it)));
                    }
                    // A DNS rule may let only some of a pattern's names be looked up.
                    Party::Names { pattern, needs_lookup } => {
                        let is_narrower = |name: &&str| *needs_lookup && domain::matches(pattern, name);
                        let names = watched.iter().copied().filter(is_narrower).chain([*pattern]);
                        names.for_each(|name| add(Node::Name(self.names.number(name))));
                    }
                    _ => {}
                }
            }
        }
        found.into_iter().collect()
    }
}
