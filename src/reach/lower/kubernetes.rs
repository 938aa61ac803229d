//! NetworkPolicy.

use super::{DEFAULT_TIER, Draft, Lowering, PLAIN_ORDER, blank, peers};
use crate::{
    index::{self, PolicyRule, Target, admin::Action, plugin::Plugin},
    model::networking::Direction,
    reach::{
        Addresses,
        policies::{Origin, OverPods, Party, Policy, Rule},
        sets::{Namespaces, Pods},
    },
};

impl<'a> Lowering<'a, '_> {
    pub(super) fn add_plain(&mut self, written: &'a index::Policy, is_by_name: bool) {
        let (id, own) = (&written.id, Namespaces::Own(written.id.namespace()));
        let subject = (self.as_enforced(Pods::new(own, Some(&written.pod_selector))), written.pod_selector.place);
        let names = if is_by_name { id.name().zip(id.namespace()) } else { Some(("", "")) };
        for direction in Direction::BOTH.into_iter().filter(|&it| written.side(it).governs != Some(false)) {
            let side = written.side(direction);
            let rules = side.rules.iter().zip(1..).map(|(rule, number)| self.plain_rule(rule, number, own));
            let unseen = side.rules.is_open.then(|| Rule::unseen(Some(Action::Allow), side.place));
            let policy = Policy {
                is_in_force: side.governs.is_some(),
                isolates: Some(true),
                rules: rules.chain(unseen).collect(),
                ..blank(id, Origin::Plain, direction, subject)
            };
            let order = names.map(|(name, namespace)| ((PLAIN_ORDER, name), namespace, 0));
            self.drafts.push(Draft { policy, tier: DEFAULT_TIER, order });
        }
    }

    fn plain_rule(&mut self, rule: &'a PolicyRule, number: usize, own: Namespaces<'a>) -> Rule<'a> {
        let mut parties = Vec::with_capacity(rule.peers.len());
        for peer in rule.peers.iter() {
            let mut add = |party| parties.push((party, peer.place));
            match &peer.target {
                Target::Pods { namespaces, pods } => {
                    let pods = Pods::new(namespaces.as_ref().map_or(own, Namespaces::Selected), pods.as_ref());
                    add(Party::Pods(self.as_enforced(pods)));
                }
                Target::Block { cidr, except } => {
                    let holes = Addresses::of(except.iter().map(|net| net.value));
                    self.block(Addresses::of([cidr.value]).minus(&holes), !except.is_open, &mut add);
                }
                Target::UnknownBlock => self.block(Addresses::all(), false, &mut add),
                Target::Unknown => add(Party::Unknown),
            }
        }
        parties.extend(rule.peers.is_open.then_some((Party::Unknown, rule.place)));
        parties.extend(rule.peers.is_surely_empty().then_some((Party::Anyone, rule.place)));
        Rule::new(number, Some(Action::Allow), parties, rule.place).on_or_all(&rule.ports)
    }

    /// Whether an `ipBlock` matches pods and nodes is up to the plugin.
    fn block(&mut self, addresses: Addresses, is_sure: bool, add: &mut impl FnMut(Party<'a>)) {
        match self.plugin {
            Some(Plugin::Cilium) => add(peers::outside(addresses, is_sure)),
            Some(_) => self.by_address(addresses, is_sure, add),
            None => add(peers::range(addresses, is_sure, OverPods::Block)),
        }
    }
}
