//! The rule that came nearest to allowing what is denied, and what it lacks.

use super::{
    Network, Outcome, Ports, Reason,
    decide::{End, Half},
    policies::{Namespaces, Party, Pods, Policy, Rule},
    reasons::rule_title,
    spelled,
};
use crate::{
    diagnostic::Quoted,
    index::{Label, Labels, Selector},
};

/// Distances: a rule for the right peer on other ports is nearer than any for another peer.
const OTHER_PORTS: usize = 10;
const OTHER_NAMESPACE: usize = 11;
const OTHER_LABELS: usize = 12;
const WHOLE_OTHER_NAMESPACE: usize = 13;
const OTHER_SORT: usize = 40;
/// In a rule with more peers, the one that is meant is shown alone.
const FEW_PARTIES: usize = 4;

impl<'a> Network<'a, '_> {
    pub(super) fn near_miss<'n>(
        &self,
        policies: impl Iterator<Item = &'n Policy<'a>>,
        half: Half,
        ports: &Ports,
    ) -> Option<Reason>
    where
        'a: 'n,
    {
        let rules = policies.flat_map(|policy| policy.rules.iter().map(move |rule| (policy, rule)));
        let parties = rules.flat_map(|(policy, rule)| rule.parties.iter().map(move |party| (policy, rule, party)));
        let misses = parties.filter_map(|(policy, rule, (party, place))| {
            let offered = rule.ports(self.destination(half));
            let (distance, miss) = match self.miss(party, half.other) {
                Some((distance, miss)) if offered.possible.overlaps(ports) => (distance, miss),
                Some((distance, miss)) => (distance + OTHER_PORTS, format!("{miss}; it is also for other ports")),
                None => (OTHER_PORTS, self.other_ports(rule, half, &offered.possible)?),
            };
            let shows_rule = distance == OTHER_PORTS || rule.parties.len() <= FEW_PARTIES;
            Some((distance, policy, rule, miss, if shows_rule { rule.place } else { *place }))
        });
        let (_, policy, rule, miss, place) = misses.min_by_key(|miss| miss.0)?;
        let text = format!("the nearest is {}: {miss}", rule_title(policy, rule));
        Some(Reason { outcome: Outcome::Aside, text, place: Some(place) })
    }

    fn other_ports(&self, rule: &Rule<'_>, half: Half, offered: &Ports) -> Option<String> {
        if !offered.is_empty() {
            return Some(format!("it matches the peer, but only on {}", spelled(offered)));
        }
        let &(protocol, name) = rule.named_ports.first()?;
        let protocol = protocol.map_or(String::new(), |protocol| format!("{} ", protocol.name()));
        let owner = if self.destination(half).is_some() { "the destination" } else { "an address" };
        Some(format!("it matches the peer, but {owner} has no {protocol}port named {}", Quoted(name)))
    }

    /// How far a party is from covering `end`, and why it does not.
    fn miss(&self, party: &Party<'_>, end: End) -> Option<(usize, String)> {
        if self.covers(party, end) != Some(false) {
            return None;
        }
        Some(match (party, end) {
            (Party::Pods(pods), End::Pod(pod)) => self.other_pods(*pods, pod),
            (Party::Block { .. }, End::Outside(range)) => (OTHER_LABELS, format!("its ipBlock leaves out {range}")),
            (_, End::Pod(_)) => (OTHER_SORT, "it is for addresses, not pods".into()),
            (_, End::Outside(_)) => (OTHER_SORT, "it is for pods, not addresses".into()),
        })
    }

    fn other_pods(&self, pods: Pods<'_>, pod: usize) -> (usize, String) {
        let peer = &self.peers[self.peer_of(pod)];
        let namespace = match pods.namespaces {
            Namespaces::Own(Some(own)) if self.is_in(pod, pods.namespaces) == Some(false) => {
                Some(format!("with no namespaceSelector it covers only namespace {}", Quoted(own)))
            }
            Namespaces::Selected(selector) => lack(
                selector,
                self.namespace_labels(pod),
                "namespaces",
                &format!("namespace {}", Quoted(peer.namespace)),
            ),
            _ => None,
        };
        let labels = pods.labels.and_then(|selector| lack(selector, &self.workload(pod).labels, "pods", &peer.id));
        let far = if pods.labels.is_none_or(Selector::selects_all) { WHOLE_OTHER_NAMESPACE } else { OTHER_NAMESPACE };
        let distance = namespace.as_ref().map_or(0, |_| far) + labels.as_ref().map_or(0, |_| OTHER_LABELS);
        (distance, namespace.into_iter().chain(labels).collect::<Vec<_>>().join("; "))
    }
}

fn lack(selector: &Selector, labels: &Labels, wanted: &str, owner: &str) -> Option<String> {
    let term = selector.terms.iter().find(|term| term.holds(labels) == Some(false))?;
    let has = match labels.get(&term.key) {
        Label::Is(value) => Quoted(&format!("{}={value}", term.key)).to_string(),
        Label::Absent => format!("no label {}", Quoted(&term.key)),
        _ => format!("a label {} that does not fit", Quoted(&term.key)),
    };
    Some(format!("it wants {wanted} with {}, and {owner} has {has}", Quoted(&term.to_string())))
}
