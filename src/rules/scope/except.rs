//! An `except` that another peer opens again.

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use super::{
    at,
    site::{Site, describe},
    world::World,
};
use crate::{
    diagnostic::Rule,
    index::{Maybe, Policy, PolicyPort, PolicyRule, Ports, Target, Term},
    model::networking::Direction,
    schema::Context,
    source::Place,
};

/// How many peers with the same range, for the same pods, are tried.
const TRIED: usize = 32;

/// A peer or a rule that allows a range of addresses.
struct Opening<'a> {
    policy: &'a Policy,
    rule: &'a PolicyRule,
    /// Sorted and disjoint.
    holes: Vec<IpNet>,
    place: Place,
}

/// The site, the first term of the pod selector, and the range, which is `None` for a rule without peers.
type Key<'a> = (Site<'a>, Option<&'a Term>, Option<IpNet>);

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    for direction in Direction::BOTH {
        let mut openings = None;
        for (policy, rule_at, rule) in rules(world, direction) {
            for (peer_at, peer) in rule.peers.iter().enumerate() {
                let Target::Block { cidr, except } = &peer.target else { continue };
                for (hole_at, hole) in except.iter().enumerate().filter(|(_, hole)| cidr.value.contains(&hole.value)) {
                    let openings = openings.get_or_insert_with(|| collect_openings(world, direction));
                    let Some(opening) = find_opening(world, openings, policy, rule, hole.value) else { continue };
                    let (rules, peers) = (direction.rules_field(), direction.peers_field());
                    let field = format!("spec.{rules}[{rule_at}].{peers}[{peer_at}].ipBlock.except[{hole_at}]");
                    let whose = if std::ptr::eq(opening.policy, policy) {
                        "this policy".into()
                    } else {
                        describe(&opening.policy.id)
                    };
                    let message = format!("{} is left out here, but {whose} allows all of it elsewhere", hole.value);
                    cx.report(Rule::ExceptReopened, at(&policy.id, hole.place, field), message)
                        .label(opening.place, "this allows it, on the same ports")
                        .help("`except` is not a deny: leave the range out of the other peer too");
                }
            }
        }
    }
}

fn rules<'a>(world: &World<'a>, direction: Direction) -> impl Iterator<Item = (&'a Policy, usize, &'a PolicyRule)> {
    let governing = world.index.policies.iter().filter(move |policy| policy.side(direction).governs == Some(true));
    governing.flat_map(move |&policy| {
        policy.side(direction).rules.iter().enumerate().map(move |(at, rule)| (policy, at, rule))
    })
}

fn collect_openings<'a>(world: &World<'a>, direction: Direction) -> FxHashMap<Key<'a>, Vec<Opening<'a>>> {
    let mut openings = FxHashMap::<_, Vec<_>>::default();
    for (policy, _, rule) in rules(world, direction) {
        let mut add = |range, holes, place| {
            let key = (world.site(&policy.id), policy.pod_selector.terms.first(), range);
            openings.entry(key).or_default().push(Opening { policy, rule, holes, place });
        };
        if rule.peers.is_surely_empty() {
            add(None, Vec::new(), rule.place);
        }
        for peer in rule.peers.iter() {
            match &peer.target {
                Target::Block { cidr, except } if !except.is_open => {
                    add(Some(cidr.value), IpNet::aggregate(&except.iter().map(|it| it.value).collect()), cidr.place);
                }
                _ => {}
            }
        }
    }
    openings
}

fn find_opening<'o, 'a>(
    world: &World<'a>,
    openings: &'o FxHashMap<Key<'a>, Vec<Opening<'a>>>,
    policy: &'a Policy,
    rule: &PolicyRule,
    hole: IpNet,
) -> Option<&'o Opening<'a>> {
    let (site, terms) = (world.site(&policy.id), &policy.pod_selector.terms);
    let ranges = std::iter::successors(Some(hole), IpNet::supernet).map(Some).chain([None]);
    let keys = ranges.flat_map(|range| terms.iter().map(Some).chain([None]).map(move |term| (site, term, range)));
    keys.filter_map(|key| openings.get(&key)).flat_map(|found| found.iter().take(TRIED)).find(|opening| {
        let other = opening.policy;
        // A folder of policies with no pods beside them is as likely to hold alternatives.
        let has_pods = || world.pods().around(site).next().is_some();
        let is_alternative =
            other.id.name == policy.id.name || !world.are_applied_together(&other.id, &policy.id) && !has_pods();
        let has_same_pods = !other.pod_selector.is_open && other.pod_selector.terms.iter().all(|it| terms.contains(it));
        let next_hole = opening.holes.get(opening.holes.partition_point(|it| it.broadcast() < hole.network()));
        (std::ptr::eq(other, policy) || has_same_pods && !is_alternative && site.space != Maybe::Unknown)
            && next_hole.is_none_or(|it| it.network() > hole.broadcast())
            && covers_ports(opening.rule, rule)
    })
}

fn covers_ports(wide: &PolicyRule, narrow: &PolicyRule) -> bool {
    let covers = |wide: &PolicyPort, narrow: &PolicyPort| {
        wide.protocol.is_some()
            && wide.protocol == narrow.protocol
            && match (&wide.ports, &narrow.ports) {
                (Ports::All, _) => true,
                (Ports::Range(first, last), Ports::Range(from, to)) => first <= from && to <= last,
                (Ports::Named(a), Ports::Named(b)) => a == b,
                _ => false,
            }
    };
    let is_listed = |port| wide.ports.iter().any(|other| covers(other, port));
    wide.ports.is_surely_empty()
        || !narrow.ports.is_empty() && !narrow.ports.is_open && narrow.ports.iter().all(is_listed)
}
