//! The rule that came nearest to allowing what is denied, and what it lacks.

use super::{
    Network, Outcome, Ports, Reason,
    decide::{End, Half},
    namespaces::admits,
    policies::{OverPods, Party, Policy, Rule},
    reasons::rule_title,
    sets::{Namespaces, Pods},
    spelled,
};
use crate::{
    diagnostic::Quoted,
    index::{Label, Labels, Selector, admin::Action},
    syntax::domain,
};

/// Distances: a rule for the right peer on other ports is nearer than any for another peer.
const UNWATCHED_NAME: usize = 5;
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
        let rules = rules.filter(|(_, rule)| rule.action != Some(Action::Deny));
        let parties = rules.flat_map(|(policy, rule)| rule.parties.iter().map(move |party| (policy, rule, party)));
        let misses = parties.filter_map(|(policy, rule, (party, place))| {
            let offered = rule.ports(self.destination(half));
            let (distance, miss) = match self.miss(party, half) {
                Some((distance, miss)) if offered.possible.overlaps(ports) => (distance, miss),
                Some((distance, miss)) => (distance + OTHER_PORTS, format!("{miss}; it is also for other ports")),
                None => (OTHER_PORTS, self.other_ports(rule, half, &offered.possible)?),
            };
            let shows_rule = distance <= OTHER_PORTS || rule.parties.len() <= FEW_PARTIES;
            Some((distance, policy, rule, miss, if shows_rule { rule.place } else { *place }, *place))
        });
        let (_, policy, rule, miss, place, peer) = misses.min_by_key(|miss| miss.0)?;
        let text = format!("the nearest is {}: {miss}", rule_title(policy, rule));
        Some(Reason {
            outcome: Outcome::Aside,
            text,
            place: Some(place),
            peer: (rule.parties.len() > 1).then_some(peer),
        })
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

    /// How far a party is from covering the other end, and why it does not.
    fn miss(&self, party: &Party<'_>, half: Half) -> Option<(usize, String)> {
        if self.covers(party, half) != Some(false) {
            return None;
        }
        Some(match (party, half.other) {
            (Party::Pods(set), End::Pod(pod)) => {
                let set = &self.model.sets[*set as usize];
                match set.on_host.zip(self.workload(pod).host_network) {
                    Some((false, true)) => (OTHER_LABELS, "a selector matches no pod on the host's network".into()),
                    Some((true, false)) => (OTHER_SORT, "it is for nodes, not pods".into()),
                    _ => self.other_pods(set.pods, pod),
                }
            }
            (Party::Addresses { over_pods, .. }, End::Outside(range) | End::Unnamed(range)) => {
                let what = if *over_pods == OverPods::Block { "ipBlock leaves" } else { "ranges leave" };
                (OTHER_LABELS, format!("its {what} out {range}"))
            }
            (Party::Addresses { .. }, End::Name(_)) => {
                (OTHER_SORT - 1, "its ranges hold no address of such a name".into())
            }
            (Party::Names { pattern, .. }, End::Name(name)) => {
                let name = self.names.text(name);
                match domain::matches(pattern, &name) {
                    true => {
                        (UNWATCHED_NAME, "it matches the name, but no DNS rule lets the plugin see it looked up".into())
                    }
                    false => {
                        let is_akin = pattern.rsplit('.').take(2).eq(name.rsplit('.').take(2));
                        (OTHER_LABELS + usize::from(!is_akin), format!("it is for {}", Quoted(pattern)))
                    }
                }
            }
            (Party::Hosts { .. } | Party::Nodes(_), End::Host(_)) => (OTHER_LABELS, "it is for another host".into()),
            (party, end) => {
                let own = match party {
                    Party::Pods(_) => "pods",
                    Party::Names { .. } => "DNS names",
                    Party::Addresses { .. } => "addresses",
                    _ => "the cluster's hosts",
                };
                let other = match end {
                    End::Pod(_) => "pods",
                    End::Outside(_) | End::Unnamed(_) => "addresses",
                    End::Name(_) => "DNS names",
                    End::Host(_) => "the cluster's hosts",
                };
                (OTHER_SORT, format!("it is for {own}, not {other}"))
            }
        })
    }

    fn other_pods(&self, pods: Pods<'_>, pod: usize) -> (usize, String) {
        let peer = &self.peers[self.peer_of(pod)];
        let namespace = match pods.namespaces {
            Namespaces::Own(Some(own)) if admits(pods.namespaces, self.namespace_labels(pod)) == Some(false) => {
                Some(format!("it selects no namespace, so it covers only namespace {}", Quoted(own)))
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
        if namespace.is_none() && labels.is_none() {
            return (OTHER_LABELS, format!("its selector does not match {}", peer.id));
        }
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
