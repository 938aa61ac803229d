//! What the policies make of the traffic between two ends.

use super::{
    AddressRange, Addresses, Bounds, Network, Ports,
    named::holds_name,
    network::Guard,
    policies::{Host, OverPods, Party, Policy, Rule},
    sets::{all_hold, any_holds},
};
use crate::{
    index::{Identity, Workload, admin::Action},
    model::networking::Direction,
    syntax::domain,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Pod(usize),
    /// Addresses that no rule of the other end tells apart.
    Outside(AddressRange),
    /// The same, less those of the DNS names that rules ask for. A listing has lines of their own for these.
    Unnamed(AddressRange),
    Name(u32),
    Host(Host),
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

    /// No plugin stops a node from reaching its own pods.
    pub fn is_always_allowed(self) -> bool {
        self.direction == Direction::Ingress && self.other == End::Host(Host::OwnNode)
    }
}

/// What happened to some ports.
#[derive(Clone, Copy)]
pub(super) enum Step<'n, 'a> {
    Rule {
        policy: &'n Policy<'a>,
        rule: &'n Rule<'a>,
        is_sure: bool,
    },
    /// Policies of this tier may isolate the pod, and no rule of the tier matches.
    Isolated(u32),
    /// No policy decides.
    Open,
}

/// Each port is in every set that some value of the unknowns would put it in.
#[derive(Default)]
struct Flow {
    /// By [`Action`]: allowed, denied, and passed on by the tier at hand.
    results: [Ports; 3],
    /// What reaches the tier at hand.
    pending: Ports,
}

impl<'a> Network<'a, '_> {
    /// The ports among `asked` that both the egress of `from` and the ingress of `to` allow.
    pub(super) fn allowed(&self, from: End, to: End, asked: &Ports) -> Bounds {
        let decide = |direction, own, asked: &Ports| match Half::of(from, to, direction) {
            Some(half) if !asked.is_empty() => self.verdict(half, asked),
            None if self.node_policy(own, direction).is_some() => {
                Bounds { sure: Ports::default(), possible: asked.clone() }
            }
            _ => Bounds::exact(asked.clone()),
        };
        let egress = decide(Direction::Egress, from, asked);
        let ingress = decide(Direction::Ingress, to, &egress.possible);
        Bounds { sure: egress.sure.intersection(&ingress.sure), possible: ingress.possible }
    }

    /// A policy that may guard an end which is no pod.
    pub(super) fn node_policy(&self, end: End, direction: Direction) -> Option<&'a Identity> {
        self.model.node_policies[direction as usize].filter(|_| matches!(end, End::Host(_)))
    }

    /// The ports among `asked` that one half allows.
    pub(super) fn verdict(&self, half: Half, asked: &Ports) -> Bounds {
        let guards = match half.other {
            _ if half.is_always_allowed() => &[],
            End::Name(_) | End::Host(_) => self.guards(half.pod, half.direction),
            _ => self.brief(half.pod, half.direction),
        };
        self.traced_verdict(guards, half, asked, &mut |_, _| {})
    }

    /// The same from some guards, with each step on the way.
    pub(super) fn traced_verdict<'n>(
        &'n self,
        guards: &[Guard],
        half: Half,
        asked: &Ports,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) -> Bounds {
        let mut flow = Flow { pending: asked.clone(), ..Flow::default() };
        for tier in guards.chunk_by(|a, b| self.policy(a).tier == self.policy(b).tier) {
            if flow.pending.is_empty() {
                break;
            }
            self.ask_tier(tier, half, &mut flow, trace);
        }
        let Flow { results: [mut allowed, denied, _], pending } = flow;
        if !pending.is_empty() {
            trace(Step::Open, &pending);
            allowed.add(&pending);
        }
        Bounds { sure: asked.minus(&denied), possible: allowed }
    }

    fn ask_tier<'n>(
        &'n self,
        guards: &[Guard],
        half: Half,
        flow: &mut Flow,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
    ) {
        // What no rule surely matches, and what no rule of a known rank does.
        let (mut unmatched, mut ranked) = (flow.pending.clone(), std::mem::take(&mut flow.pending));
        let mut touched = Ports::default();
        for equals in guards.chunk_by(|a, b| self.policy(a).rank == self.policy(b).rank) {
            let mut settled = Ports::default();
            for guard in equals {
                let taken = self.ask_policy(guard, half, &ranked, trace, |action, ports| {
                    touched.add(ports);
                    let results = flow.results.iter_mut().zip([Action::Allow, Action::Deny, Action::Pass]);
                    results.filter(|it| action.is_none_or(|own| own == it.1)).for_each(|it| it.0.add(ports));
                });
                if guard.is_sure && !taken.is_empty() {
                    unmatched.remove(&taken);
                    if self.policy(guard).rank.is_some() {
                        settled.add(&taken);
                    }
                }
            }
            ranked.remove(&settled);
            if ranked.is_empty() {
                break;
            }
        }
        let [_, denied, passed] = &mut flow.results;
        let isolates = |guard: &Guard| all_hold([self.policy(guard).isolates, guard.is_sure.then_some(true)]);
        let is_isolated = if unmatched.is_empty() { Some(false) } else { any_holds(guards.iter().map(isolates)) };
        if is_isolated != Some(false) {
            let (tier, untouched) = (self.policy(&guards[0]).tier, unmatched.minus(&touched));
            if !untouched.is_empty() {
                trace(Step::Isolated(tier), &untouched);
            }
            denied.add(&is_isolated.map_or_else(|| self.at_risk(tier, half, &unmatched), |_| unmatched.clone()));
        }
        flow.pending = std::mem::take(passed);
        if is_isolated != Some(true) {
            flow.pending.add(&unmatched);
        }
    }

    /// Tells `decide` what each rule may do to the ports among `asked`, and returns those that one surely matches.
    fn ask_policy<'n>(
        &'n self,
        guard: &Guard,
        half: Half,
        asked: &Ports,
        trace: &mut impl FnMut(Step<'n, 'a>, &Ports),
        mut decide: impl FnMut(Option<Action>, &Ports),
    ) -> Ports {
        if let Some(sum) = guard.sum {
            let (action, Bounds { sure, possible }) = self.granted(sum, half);
            decide(Some(action), &possible.intersection(asked));
            return sure.intersection(asked);
        }
        let (policy, mut taken) = (self.policy(guard), Ports::default());
        for rule in &policy.rules {
            let Some(mut hit) = self.hit(rule, half, asked) else { continue };
            // Rules with one action add up, so each that matches is a reason.
            if hit.possible.overlaps(&taken) && policy.only_action().is_none() {
                hit = Bounds { sure: hit.sure.minus(&taken), possible: hit.possible.minus(&taken) };
            }
            if !hit.possible.is_empty() {
                let is_sure = guard.is_sure && hit.sure == hit.possible && rule.action.is_some();
                trace(Step::Rule { policy, rule, is_sure }, &hit.possible);
                decide(rule.action, &hit.possible);
                taken.add(&hit.sure);
            }
        }
        taken
    }

    /// What policies that may not apply could deny among `asked` by isolating. None can deny what it would itself match.
    fn at_risk(&self, tier: u32, half: Half, asked: &Ports) -> Ports {
        let mut safe = asked.clone();
        let policies = self.guards(half.pod, half.direction).iter().map(|guard| self.policy(guard));
        for policy in policies.filter(|policy| policy.tier == tier && policy.isolates != Some(false)) {
            let mut own = Ports::default();
            policy.rules.iter().filter_map(|rule| self.hit(rule, half, &safe)).for_each(|hit| own.add(&hit.sure));
            safe = own;
            if safe.is_empty() {
                break;
            }
        }
        asked.minus(&safe)
    }

    /// The ports among `asked` that the rule matches, if there may be any.
    pub(super) fn hit(&self, rule: &Rule<'_>, half: Half, asked: &Ports) -> Option<Bounds> {
        let is_covered = any_holds(rule.parties.iter().map(|(party, _)| self.covers(party, half)));
        if is_covered == Some(false) {
            return None;
        }
        let ports = rule.ports(self.destination(half));
        let sure = if is_covered.is_some() { ports.sure.intersection(asked) } else { Ports::default() };
        Some(Bounds { sure, possible: ports.possible.intersection(asked) }).filter(|hit| !hit.possible.is_empty())
    }

    pub(super) fn destination(&self, half: Half) -> Option<&'a Workload> {
        match (half.direction, half.other) {
            (Direction::Ingress, _) => Some(self.workload(half.pod)),
            (Direction::Egress, End::Pod(other)) => Some(self.workload(other)),
            (Direction::Egress, _) => None,
        }
    }

    /// Whether a party covers the other end.
    pub(super) fn covers(&self, party: &Party<'_>, half: Half) -> Option<bool> {
        match (party, half.other) {
            (Party::Pods(set), End::Pod(pod)) => self.members(*set).has(pod),
            (Party::Anyone, _) => Some(true),
            (Party::Unknown, _) => None,
            (Party::Addresses { addresses, over_pods, .. }, End::Pod(_)) => {
                Some(*over_pods == OverPods::Networks && addresses.hold_all_ipv4())
            }
            (Party::Addresses { addresses, is_sure, .. }, End::Outside(range) | End::Unnamed(range)) => {
                all_hold([Some(addresses.contains(range.first)), is_sure.then_some(true)])
            }
            (Party::Addresses { addresses, is_sure, .. }, End::Name(name)) => {
                all_hold([holds_name(addresses, &self.names.text(name)), is_sure.then_some(true)])
            }
            (Party::Addresses { hosts, .. } | Party::Hosts { hosts, .. } | Party::Nodes(hosts), End::Host(host)) => {
                hosts[host as usize]
            }
            (&Party::Names { pattern, needs_lookup }, End::Name(name)) => {
                let name = self.names.text(name);
                let is_match = domain::matches(pattern, &name);
                if is_match && needs_lookup { self.watches(half.pod, Some(&name)) } else { Some(is_match) }
            }
            // The address may be that of such a name.
            (&Party::Names { needs_lookup, .. }, End::Outside(_)) => {
                (needs_lookup && self.watches(half.pod, None) == Some(false)).then_some(false)
            }
            _ => Some(false),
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
