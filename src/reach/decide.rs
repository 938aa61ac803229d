//! What the policies make of the traffic between two ends.

use std::net::Ipv4Addr;

use super::{
    AddressRange, Addresses, Bounds, Network, Ports,
    network::Guard,
    policies::{Party, Policy, Rule, Tier},
    sums::SumGuard,
};
use crate::{
    index::{Workload, admin::Action},
    model::networking::Direction,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Pod(usize),
    /// Addresses that no rule of the other end tells apart.
    Outside(AddressRange),
}

/// One pod's half of a connection.
#[derive(Clone, Copy)]
pub(super) struct Half {
    pub pod: usize,
    pub direction: Direction,
    pub other: End,
}

impl Half {
    pub fn of(from: End, to: End, direction: Direction) -> Option<Half> {
        match (direction, from, to) {
            (Direction::Egress, End::Pod(pod), other) | (Direction::Ingress, other, End::Pod(pod)) => {
                Some(Half { pod, direction, other })
            }
            _ => None,
        }
    }
}

/// What happened to some ports.
#[derive(Clone, Copy)]
pub(super) enum Step<'n, 'a> {
    Plugin(&'n Policy<'a>),
    Rule {
        policy: &'n Policy<'a>,
        rule: &'n Rule<'a>,
        is_sure: bool,
    },
    /// NetworkPolicies may select the pod, and no rule of theirs matches.
    Isolated,
    /// No policy decides.
    Open,
}

/// Each port is in every set that some value of the unknowns would put it in.
struct Flow {
    pending: Ports,
    allowed: Ports,
    denied: Ports,
}

impl<'a> Network<'a, '_> {
    /// The ports among `asked` that both the egress of `from` and the ingress of `to` allow.
    pub(super) fn allowed(&self, from: End, to: End, asked: &Ports) -> Bounds {
        let decide = |direction, asked: &Ports| match Half::of(from, to, direction) {
            Some(half) if !asked.is_empty() => self.verdict(half, asked),
            _ => Bounds::exact(asked.clone()),
        };
        let egress = decide(Direction::Egress, asked);
        let ingress = decide(Direction::Ingress, &egress.possible);
        Bounds { sure: egress.sure.intersection(&ingress.sure), possible: ingress.possible }
    }

    /// The ports among `asked` that one half allows.
    pub(super) fn verdict(&self, half: Half, asked: &Ports) -> Bounds {
        self.decide(self.brief(half.pod, half.direction), half, asked, &mut |_, _| {})
    }

    /// The same from some guards' rules as they are written, with each step on the way.
    pub(super) fn traced_verdict<'n>(
        &'n self,
        guards: &[Guard],
        half: Half,
        asked: &Ports,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) -> Bounds {
        self.decide((guards, &[]), half, asked, trace)
    }

    fn decide<'n>(
        &'n self,
        (guards, sums): (&[Guard], &[SumGuard]),
        half: Half,
        asked: &Ports,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) -> Bounds {
        let mut flow = Flow { pending: asked.clone(), allowed: Ports::default(), denied: Ports::default() };
        for tier in [Tier::Plugin, Tier::Admin, Tier::Network, Tier::Baseline] {
            let guards = of_tier(guards, tier);
            match tier {
                _ if flow.pending.is_empty() => break,
                _ if guards.is_empty() && (tier != Tier::Network || sums.is_empty()) => {}
                Tier::Plugin => {
                    guards.iter().for_each(|guard| trace(Step::Plugin(self.policy(guard)), asked));
                    return Bounds { sure: Ports::default(), possible: flow.pending };
                }
                Tier::Admin | Tier::Baseline => self.first_match(guards, half, &mut flow, trace),
                Tier::Network => self.any_match((guards, sums), half, &mut flow, trace),
            }
        }
        if !flow.pending.is_empty() {
            trace(Step::Open, &flow.pending);
            flow.allowed.add(&flow.pending);
        }
        Bounds { sure: asked.minus(&flow.denied), possible: flow.allowed }
    }

    /// Policies of one priority may be asked in any order, and one of an unknown priority at any time.
    fn first_match<'n>(
        &'n self,
        guards: &[Guard],
        half: Half,
        flow: &mut Flow,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) {
        let (mut passed, mut unmatched, mut ranked) = (Ports::default(), flow.pending.clone(), flow.pending.clone());
        for equals in guards.chunk_by(|a, b| self.policy(a).priority == self.policy(b).priority) {
            let mut settled = Ports::default();
            for guard in equals {
                let (policy, mut taken) = (self.policy(guard), Ports::default());
                for rule in &policy.rules {
                    let Some(mut hit) = self.hit(rule, half, &ranked) else { continue };
                    if hit.possible.overlaps(&taken) {
                        hit = Bounds { sure: hit.sure.minus(&taken), possible: hit.possible.minus(&taken) };
                    }
                    if hit.possible.is_empty() {
                        continue;
                    }
                    let is_sure = guard.is_sure && hit.sure == hit.possible && rule.action.is_some();
                    trace(Step::Rule { policy, rule, is_sure }, &hit.possible);
                    let results = [
                        (Action::Allow, &mut flow.allowed),
                        (Action::Deny, &mut flow.denied),
                        (Action::Pass, &mut passed),
                    ];
                    for (action, ports) in results {
                        if rule.action.is_none_or(|own| own == action) {
                            ports.add(&hit.possible);
                        }
                    }
                    taken.add(&hit.sure);
                }
                if guard.is_sure {
                    unmatched.remove(&taken);
                    if policy.priority.is_some() {
                        settled.add(&taken);
                    }
                }
            }
            ranked.remove(&settled);
            if ranked.is_empty() {
                break;
            }
        }
        flow.pending = unmatched.union(&passed);
    }

    fn any_match<'n>(
        &'n self,
        (guards, sums): (&[Guard], &[SumGuard]),
        half: Half,
        flow: &mut Flow,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) {
        let mut matched = Bounds::default();
        for &sum in sums {
            let Bounds { sure, possible } = self.granted(sum, half);
            let hit = Bounds { sure: sure.intersection(&flow.pending), possible: possible.intersection(&flow.pending) };
            matched.absorb(&hit, sum.is_sure);
        }
        for guard in guards {
            let policy = self.policy(guard);
            for rule in &policy.rules {
                let Some(hit) = self.hit(rule, half, &flow.pending) else { continue };
                trace(Step::Rule { policy, rule, is_sure: guard.is_sure && hit.sure == hit.possible }, &hit.possible);
                matched.absorb(&hit, guard.is_sure);
            }
        }
        let unmatched = flow.pending.minus(&matched.possible);
        if !unmatched.is_empty() {
            trace(Step::Isolated, &unmatched);
        }
        flow.allowed.add(&matched.possible);
        if sums.iter().any(|sum| sum.is_sure) || guards.iter().any(|guard| guard.is_sure) {
            flow.denied.add(&std::mem::take(&mut flow.pending).minus(&matched.sure));
        } else {
            flow.denied.add(&self.at_risk(half, &flow.pending));
        }
    }

    /// What NetworkPolicies that may not apply could deny among `asked`. None can deny what it would itself allow.
    fn at_risk(&self, half: Half, asked: &Ports) -> Ports {
        let mut safe = asked.clone();
        for guard in of_tier(self.guards(half.pod, half.direction), Tier::Network) {
            let mut own = Ports::default();
            let hits = self.policy(guard).rules.iter().filter_map(|rule| self.hit(rule, half, &safe));
            hits.for_each(|hit| own.add(&hit.sure));
            safe = own;
            if safe.is_empty() {
                break;
            }
        }
        asked.minus(&safe)
    }

    /// The ports among `asked` that the rule matches, if there may be any.
    fn hit(&self, rule: &Rule<'_>, half: Half, asked: &Ports) -> Option<Bounds> {
        let mut is_sure = None;
        for (party, _) in &rule.parties {
            match self.covers(party, half.other) {
                Some(false) => {}
                None => is_sure = Some(false),
                Some(true) => {
                    is_sure = Some(true);
                    break;
                }
            }
        }
        let (is_sure, ports) = (is_sure?, rule.ports(self.destination(half)));
        let sure = if is_sure { ports.sure.intersection(asked) } else { Ports::default() };
        Some(Bounds { sure, possible: ports.possible.intersection(asked) }).filter(|hit| !hit.possible.is_empty())
    }

    pub(super) fn destination(&self, half: Half) -> Option<&'a Workload> {
        match (half.direction, half.other) {
            (Direction::Ingress, _) => Some(self.workload(half.pod)),
            (Direction::Egress, End::Pod(other)) => Some(self.workload(other)),
            (Direction::Egress, End::Outside(_)) => None,
        }
    }

    pub(super) fn covers(&self, party: &Party<'_>, end: End) -> Option<bool> {
        match (party, end) {
            (Party::Anyone, _) => Some(true),
            (Party::Unknown, _) | (Party::Domains, End::Outside(_)) => None,
            (Party::Pods(pods), End::Pod(pod)) => self.is_among(pod, *pods),
            (Party::Networks(addresses), End::Pod(_)) => Some(holds_every_pod(addresses)),
            (Party::Networks(addresses), End::Outside(range)) => Some(addresses.contains(range.first)),
            (Party::Block { addresses, is_sure }, End::Outside(range)) => {
                if addresses.contains(range.first) {
                    is_sure.then_some(true)
                } else {
                    Some(false)
                }
            }
            (Party::Pods(_) | Party::Block { .. } | Party::Nodes | Party::Domains, _) => Some(false),
        }
    }

    /// `addresses` in pieces that no rule of the pods tells apart.
    pub(super) fn pieces(&self, addresses: &Addresses, pods: &[usize], direction: Direction) -> Vec<AddressRange> {
        let parties = pods.iter().flat_map(|&pod| self.rules(pod, direction)).flat_map(|rule| &rule.parties);
        addresses.cut(parties.filter_map(|(party, _)| party.addresses()))
    }

    pub(super) fn rules(&self, pod: usize, direction: Direction) -> impl Iterator<Item = &Rule<'a>> {
        self.guards(pod, direction).iter().flat_map(|guard| &self.policy(guard).rules)
    }
}

/// A pod's guards are sorted by tier.
fn of_tier(guards: &[Guard], tier: Tier) -> &[Guard] {
    &guards[guards.partition_point(|guard| guard.tier < tier)..guards.partition_point(|guard| guard.tier <= tier)]
}

/// The `networks` of an admin policy cover pods too. Without their addresses, only `0.0.0.0/0` is known to.
pub(super) fn holds_every_pod(networks: &Addresses) -> bool {
    networks.ranges().next() == Some((Ipv4Addr::UNSPECIFIED.into(), Ipv4Addr::BROADCAST.into()))
}
