//! Lowers each dialect of policy into the one model. Nothing else in `reach` gives a dialect a meaning.
//!
//! The order is Calico's, which has a place for all: its own tiers lie around those of the admin policies and the default
//! one, which holds the NetworkPolicies. Cilium's deny rules come first in that tier, and its others count as NetworkPolicies.

mod admin;
mod kubernetes;
mod peers;
mod plugin;

use std::{cell::OnceCell, cmp::Ordering};

use rustc_hash::FxHashMap;

use super::{
    namespaces::Spaces,
    policies::{Model, Origin, Policy},
    sets::{PodSet, Pods, SetId},
};
use crate::{
    index::{Fact, Facts, Identity, Service, plugin::Plugin},
    model::networking::Direction,
    source::Place,
};

/// A place in an order: by number, and then by name.
type Order<'a> = (f64, &'a str);

const UNREAD_TIER: Order<'_> = (f64::NEG_INFINITY, "");
const ADMIN_TIER: Order<'_> = (1e3, "kube-admin");
const DEFAULT_TIER: Order<'_> = (1e6, "default");
const BASELINE_TIER: Order<'_> = (1e7, "kube-baseline");
/// Of NetworkPolicies, in the default tier.
const PLAIN_ORDER: f64 = 1000.0;

/// A policy that has not been given its tier and rank yet.
struct Draft<'a> {
    policy: Policy<'a>,
    tier: Order<'a>,
    /// With the namespace, and a number that orders the pieces of one policy.
    order: Option<(Order<'a>, &'a str, usize)>,
}

struct Lowering<'a, 'f> {
    facts: &'f Facts<'a>,
    spaces: &'f Spaces<'a>,
    plugin: Option<Plugin>,
    /// Some pods come from a dump, and may have any address.
    knows_addresses: bool,
    drafts: Vec<Draft<'a>>,
    sets: Vec<PodSet<'a>>,
    set_ids: FxHashMap<PodSet<'a>, SetId>,
    services: OnceCell<FxHashMap<Option<&'a str>, Vec<&'a Service>>>,
    node_policies: [Option<&'a Identity>; 2],
}

/// `added` holds policies that count as if they were among the facts.
pub fn lower<'a>(facts: &Facts<'a>, spaces: &Spaces<'a>, added: &'a [Fact]) -> Model<'a> {
    let (mut plain, mut of_plugins) = (facts.policies.clone(), facts.plugin_policies.clone());
    for fact in added {
        match fact {
            Fact::Policy(policy) => plain.push(policy),
            Fact::PluginPolicy(policy) => of_plugins.push(policy),
            _ => {}
        }
    }
    let first = of_plugins.first().map(|policy| policy.plugin).filter(|&plugin| plugin != Plugin::Other);
    let plugin = first.filter(|&first| of_plugins.iter().all(|policy| policy.plugin == first));
    let knows_addresses = facts.workloads.iter().any(|pod| !pod.addresses.is_empty());
    let (drafts, sets, set_ids, services, node_policies) = Default::default();
    let mut lowering =
        Lowering { facts, spaces, plugin, knows_addresses, drafts, sets, set_ids, services, node_policies };
    // Names order NetworkPolicies only against Calico's of the same number.
    let is_by_name = of_plugins.iter().any(|policy| policy.order.get() == Some(&PLAIN_ORDER));
    of_plugins.into_iter().for_each(|policy| lowering.add_plugin(policy));
    facts.admin_policies.iter().for_each(|policy| lowering.add_admin(policy));
    plain.into_iter().for_each(|policy| lowering.add_plain(policy, is_by_name));
    Model { policies: ranked(lowering.drafts), sets: lowering.sets, plugin, node_policies: lowering.node_policies }
}

impl<'a> Lowering<'a, '_> {
    fn set(&mut self, set: impl Into<PodSet<'a>>) -> SetId {
        *self.set_ids.entry(set.into()).or_insert_with_key(|set| {
            self.sets.push(set.clone());
            self.sets.len() as SetId - 1
        })
    }

    /// To Cilium and Calico, a pod on the host's network is no pod but its node.
    fn off_host(&mut self, set: impl Into<PodSet<'a>>) -> SetId {
        self.set(PodSet { on_host: Some(false), ..set.into() })
    }

    /// For the kinds that Kubernetes defines and some plugin enforces.
    fn as_enforced(&mut self, pods: Pods<'a>) -> SetId {
        if self.plugin.is_some() { self.off_host(pods) } else { self.set(pods) }
    }
}

fn compare(a: Order<'_>, b: Order<'_>) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(b.1))
}

/// Neighbours whose rules all have one action share a rank, since their order has no bearing.
fn ranked(mut drafts: Vec<Draft<'_>>) -> Vec<Policy<'_>> {
    let by_tier =
        |a: &Draft<'_>, b: &Draft<'_>| a.policy.direction.cmp(&b.policy.direction).then(compare(a.tier, b.tier));
    let by_order = |a: &Draft<'_>, b: &Draft<'_>| match (a.order, b.order) {
        (Some(a), Some(b)) => compare(a.0, b.0).then((a.1, a.2).cmp(&(b.1, b.2))),
        (a, b) => a.is_some().cmp(&b.is_some()),
    };
    drafts.sort_by(|a, b| by_tier(a, b).then_with(|| by_order(a, b)));
    for (members, tier) in drafts.chunk_by_mut(|a, b| by_tier(a, b).is_eq()).zip(0..) {
        let (mut rank, mut last_action) = (0, None);
        for equals in members.chunk_by_mut(|a, b| by_order(a, b).is_eq()) {
            let first = equals[0].policy.only_action();
            let action = first.filter(|_| equals.iter().all(|draft| draft.policy.only_action() == first));
            rank += u32::from(action.is_none() || action != last_action);
            last_action = action;
            for Draft { policy, order, .. } in equals {
                (policy.tier, policy.rank) = (tier, order.map(|_| rank));
            }
        }
    }
    drafts.into_iter().map(|draft| draft.policy).collect()
}

/// In force, with no rules, and isolating nothing.
fn blank<'a>(
    id: &'a Identity,
    origin: Origin<'a>,
    direction: Direction,
    (subject, place): (SetId, Place),
) -> Policy<'a> {
    let (tier, rank, rules) = Default::default();
    Policy { id, origin, tier, rank, direction, subject, is_in_force: true, isolates: Some(false), rules, place }
}
