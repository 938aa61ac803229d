//! The policies of Cilium, Calico and other plugins: their tiers, their order and their rules.

use super::{ADMIN_TIER, BASELINE_TIER, DEFAULT_TIER, Draft, Lowering, Order, PLAIN_ORDER, UNREAD_TIER, blank};
use crate::{
    index::{
        Maybe, PluginPolicy,
        admin::Action,
        plugin::{Plugin, PluginPeer, PluginRule, Side},
    },
    model::networking::Direction,
    reach::{
        Ports,
        policies::{Narrowing, Origin, Party, Policy, Rule},
        sets::{PodSet, Pods},
    },
};

/// The tiers that Calico and its operator make, each with whether it ends in a denial.
const BUILT_IN_TIERS: [(Order<'_>, bool); 7] = [
    (DEFAULT_TIER, true),
    (ADMIN_TIER, false),
    (BASELINE_TIER, false),
    ((ADMIN_TIER.0, "adminnetworkpolicy"), false),
    ((BASELINE_TIER.0, "baselineadminnetworkpolicy"), false),
    ((100.0, "allow-tigera"), true),
    ((100.0, "calico-system"), true),
];

impl<'a> Lowering<'a, '_> {
    pub(super) fn add_plugin(&mut self, written: &'a PluginPolicy) {
        for side in &written.sides {
            let Some(endpoints) = &side.subject else {
                self.node_policies[side.direction as usize] = Some(&written.id);
                let on_host = PodSet { on_host: Some(true), ..Pods::ALL.into() };
                self.add_unread(written, side, on_host, "the policies of nodes are not read");
                continue;
            };
            let pods = Pods::of(endpoints, written.id.namespace());
            match (written.plugin, self.tier(written)) {
                (Plugin::Cilium, _) => self.add_unordered(written, side, pods),
                (Plugin::Calico, Some(tier)) => self.add_ordered(written, side, pods, tier),
                (Plugin::Calico, None) => {
                    self.add_unread(written, side, pods.into(), "its tier, or the order of that, is not known");
                }
                (Plugin::Other, _) => self.add_unread(written, side, pods.into(), "its rules are not read"),
            }
        }
    }

    fn add_unread(&mut self, written: &'a PluginPolicy, side: &'a Side, pods: PodSet<'a>, why: &'static str) {
        let subject = (self.set(pods), side.subject.as_ref().map_or(side.place, |it| it.pods.place));
        let policy = Policy {
            is_in_force: false,
            isolates: None,
            rules: vec![Rule::unseen(None, side.place)],
            ..blank(&written.id, Origin::Unread(why), side.direction, subject)
        };
        self.drafts.push(Draft { policy, tier: UNREAD_TIER, order: None });
    }

    /// Its place, and whether it ends in a denial.
    fn tier(&self, written: &'a PluginPolicy) -> Option<(Order<'a>, Option<bool>)> {
        let name = written.tier.or("default")?;
        let tier = self.facts.tiers.iter().find(|tier| tier.id.name() == Some(name) && name != "default");
        let Some(tier) = tier else {
            return BUILT_IN_TIERS.into_iter().find(|it| it.0.1 == name).map(|(order, denies)| (order, Some(denies)));
        };
        Some(((number(tier.order)?, name), tier.denies))
    }

    fn piece(&mut self, written: &'a PluginPolicy, side: &'a Side, pods: PodSet<'a>) -> Policy<'a> {
        let tier = written.tier.or("default").filter(|&name| name != "default");
        let origin = Origin::Plugin { side, is_cluster_wide: written.is_cluster_wide, tier };
        let subject = (self.off_host(pods), side.subject.as_ref().map_or(side.place, |it| it.pods.place));
        Policy { is_in_force: side.is_in_force, ..blank(&written.id, origin, side.direction, subject) }
    }

    /// Any deny rule beats every rule that allows.
    fn add_unordered(&mut self, written: &'a PluginPolicy, side: &'a Side, pods: Pods<'a>) {
        for (action, order, isolates) in
            [(Action::Deny, f64::NEG_INFINITY, Some(false)), (Action::Allow, PLAIN_ORDER, side.isolates)]
        {
            let chosen = side.rules.iter().filter(|rule| rule.action == Some(action));
            let mut rules: Vec<_> = chosen.flat_map(|rule| self.rules(written, side.direction, rule)).collect();
            rules.extend(side.rules.is_open.then(|| Rule::unseen(Some(action), side.place)));
            if !rules.is_empty() || isolates != Some(false) {
                let policy = Policy { isolates, rules, ..self.piece(written, side, pods.into()) };
                self.drafts.push(Draft { policy, tier: DEFAULT_TIER, order: Some(((order, ""), "", 0)) });
            }
        }
    }

    /// A rule that is for only some of the policy's pods becomes a piece of its own, with those as its subject.
    fn add_ordered(
        &mut self,
        written: &'a PluginPolicy,
        side: &'a Side,
        pods: Pods<'a>,
        tier: (Order<'a>, Option<bool>),
    ) {
        let mut pieces = vec![Policy { isolates: tier.1, ..self.piece(written, side, pods.into()) }];
        pieces[0].rules.extend(side.rules.is_open.then(|| Rule::unseen(None, side.place)));
        for rule in side.rules.iter() {
            let narrowed = rule.own.as_ref().map(|own| self.narrowed(pods, own, written));
            let next = self.piece(written, side, narrowed.unwrap_or(pods.into()));
            pieces.extend(pieces.last().is_some_and(|last| last.subject != next.subject).then_some(next));
            let rules = self.rules(written, side.direction, rule);
            pieces.last_mut().into_iter().zip([rules]).for_each(|(last, rules)| last.rules.extend(rules));
        }
        let namespace = if written.is_cluster_wide { Some("") } else { written.id.namespace() };
        let order = number(written.order).zip(written.id.name()).zip(namespace);
        for (policy, piece) in pieces.into_iter().zip(0..) {
            let order = order.map(|(order, namespace)| (order, namespace, piece));
            self.drafts.push(Draft { policy, tier: tier.0, order });
        }
    }

    /// One rule, but for one whose ports are those of the Services that it leads to.
    fn rules(&mut self, written: &'a PluginPolicy, direction: Direction, rule: &'a PluginRule) -> Vec<Rule<'a>> {
        let mut narrowing = Narrowing::of(&rule.not_ports);
        if !rule.is_sure {
            narrowing.numbered.add(Ports::all(), false);
        }
        let is_narrowed = !narrowing.named.is_empty() || !narrowing.numbered.possible.is_empty();
        let mut lowered = Rule {
            list: Some(rule.list),
            narrowing: is_narrowed.then(|| narrowing.into()),
            requests: &rule.requests,
            lookups: Some(&rule.lookups).filter(|lookups| !lookups.is_surely_empty()),
            ..Rule::new(rule.number, rule.action, Vec::new(), rule.place).on(&rule.ports)
        };
        for peer in rule.peers.iter() {
            if let (PluginPeer::Matching(found), Direction::Egress) = (&peer.value, direction)
                && let Some(service) = &found.service
            {
                return self.per_service(lowered, service, written, peer.place);
            }
            self.add_peer(&peer.value, written, &mut |party| lowered.parties.push((party, peer.place)));
        }
        lowered.parties.extend(rule.peers.is_open.then_some((Party::Unknown, rule.place)));
        vec![lowered]
    }
}

/// Without an order, a policy or a tier comes last.
fn number(order: Maybe<f64>) -> Option<f64> {
    if order == Maybe::Unset { Some(f64::INFINITY) } else { order.get().copied() }
}
