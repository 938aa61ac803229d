//! AdminNetworkPolicy, its baseline, and ClusterNetworkPolicy.

use super::{ADMIN_TIER, BASELINE_TIER, Draft, Lowering, blank, peers};
use crate::{
    index::admin::{self, AdminPeer, AdminPolicy, AdminRule},
    model::networking::Direction,
    reach::{
        Addresses,
        policies::{Origin, OverPods, Party, Policy, Rule},
        sets::{Namespaces, Pods, SetId},
    },
};

impl<'a> Lowering<'a, '_> {
    /// A policy of an unknown tier may be in force in either.
    pub(super) fn add_admin(&mut self, written: &'a AdminPolicy) {
        let subject = (self.admin_pods(&written.subject), written.subject.namespaces.place);
        let tiers = [(ADMIN_TIER, true), (BASELINE_TIER, false)];
        for (tier, _) in tiers.into_iter().filter(|&(_, not)| written.is_baseline != Some(not)) {
            for (direction, list) in
                Direction::BOTH.into_iter().zip(&written.rules).filter(|it| !it.1.is_surely_empty())
            {
                let unseen = list.is_open.then(|| Rule::unseen(None, written.id.place));
                let rules = list.iter().zip(1..).map(|(rule, number)| self.admin_rule(rule, number));
                let policy = Policy {
                    is_in_force: written.is_baseline.is_some(),
                    rules: unseen.into_iter().chain(rules).collect(),
                    ..blank(&written.id, Origin::Admin, direction, subject)
                };
                let order = written.priority.map(|priority| ((priority as f64, ""), "", 0));
                self.drafts.push(Draft { policy, tier, order });
            }
        }
    }

    fn admin_pods(&mut self, pods: &'a admin::Pods) -> SetId {
        self.as_enforced(Pods::new(Namespaces::Selected(&pods.namespaces), Some(&pods.pods)))
    }

    fn admin_rule(&mut self, rule: &'a AdminRule, number: usize) -> Rule<'a> {
        let (mut parties, mut is_open) = (Vec::new(), rule.peers.is_open);
        for peer in rule.peers.iter() {
            let mut add = |party| parties.push((party, peer.place));
            match &peer.value {
                AdminPeer::Pods(pods) => add(Party::Pods(self.admin_pods(pods))),
                AdminPeer::Networks(nets) => {
                    is_open |= nets.is_open;
                    add(peers::range(Addresses::of(nets.iter().copied()), true, OverPods::Networks));
                }
                AdminPeer::Nodes(selector) => {
                    let is_node = selector.selects_all().then_some(true);
                    add(Party::Nodes([None, is_node, is_node]));
                }
                AdminPeer::Domains(patterns) => {
                    patterns.iter().for_each(|pattern| add(Party::Names { pattern, needs_lookup: false }));
                    if patterns.is_open {
                        add(peers::outside(Addresses::all(), false));
                    }
                }
            }
        }
        parties.extend(is_open.then_some((Party::Unknown, rule.place)));
        Rule {
            name: rule.name.as_deref(),
            ..Rule::new(number, rule.action, parties, rule.place).on_or_all(&rule.ports)
        }
    }
}
