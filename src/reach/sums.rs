//! NetworkPolicies that select the same pods, added up once so that a pair of peers need not go through every rule.
//!
//! Their rules only allow, so neither their order nor their policy bears on a verdict. Reasons still come from the
//! rules as they are written.

use std::{net::IpAddr, sync::OnceLock};

use rustc_hash::FxHashMap;

use super::{
    AddressRange, Addresses, Bounds, Network, Ports,
    decide::{End, Half},
    network::Guard,
    policies::{Party, Pods, PodsKey, Policy, Rule, Tier, add_named},
};
use crate::{
    index::{Name, Protocol, Workload},
    model::networking::Direction,
};

#[derive(Default)]
pub(super) struct Sums {
    all: Vec<Sum>,
    /// For each pod and direction. `None` where no sum applies. Empty if there are no sums, like `memberships`.
    briefs: Vec<[Option<Brief>; 2]>,
    /// For each pod, the sets of pods that it may be in, each with whether it surely is.
    memberships: Vec<Vec<(usize, bool)>>,
}

/// A pod's guards, with sums in place of some.
#[derive(Clone, Default)]
struct Brief {
    guards: Vec<Guard>,
    sums: Vec<SumGuard>,
}

/// A sum that may apply to a pod.
#[derive(Clone, Copy)]
pub(super) struct SumGuard {
    sum: usize,
    pub is_sure: bool,
}

#[derive(Default)]
struct Sum {
    anyone: Grant,
    /// By the number of a set of pods.
    pods: FxHashMap<usize, Grant>,
    /// No two have the same grant.
    blocks: Vec<(Addresses, Grant)>,
    /// All addresses, cut where a block starts or ends. A piece's grant is added up when it is first asked for.
    pieces: Vec<(AddressRange, OnceLock<Grant>)>,
    /// Of the blocks that may hold the addresses of pods.
    over_pods: Grant,
}

/// The ports that some rules allow.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Grant {
    numbered: Bounds,
    /// Each with whether it is surely allowed.
    named: Vec<(Option<Protocol>, Name, bool)>,
}

impl Grant {
    fn of(rule: &Rule<'_>) -> Grant {
        let named = rule.named_ports.iter().map(|&(protocol, name)| (protocol, name.into(), true)).collect();
        Grant { numbered: rule.numbered_ports.clone(), named }
    }

    fn absorb(&mut self, other: &Grant, is_sure: bool) {
        self.numbered.absorb(&other.numbered, is_sure);
        for (protocol, name, was_sure) in &other.named {
            let entry = (*protocol, name.clone(), *was_sure && is_sure);
            self.named.extend((!self.named.contains(&entry)).then_some(entry));
        }
    }

    /// Names mean what the destination says, and nothing at an address.
    fn add_to(&self, ports: &mut Bounds, destination: Option<&Workload>, is_sure: bool) {
        ports.absorb(&self.numbered, is_sure);
        let Some(pod) = destination else { return };
        for (protocol, name, was_sure) in &self.named {
            let mut named = Bounds::default();
            add_named(&mut named, pod, *protocol, name);
            ports.absorb(&named, *was_sure && is_sure);
        }
    }
}

impl Sum {
    fn at(&self, address: IpAddr) -> &Grant {
        let piece = self.pieces.partition_point(|(range, _)| range.last < address);
        self.pieces[piece].1.get_or_init(|| {
            let mut sum = Grant::default();
            self.blocks.iter().filter(|block| block.0.contains(address)).for_each(|block| sum.absorb(&block.1, true));
            sum
        })
    }
}

/// Numbers the sets of pods that sums name. A set is what any of some selectors match.
#[derive(Default)]
struct Sets<'a> {
    selectors: Vec<Pods<'a>>,
    selector_numbers: FxHashMap<PodsKey<'a>, usize>,
    numbers: FxHashMap<Vec<usize>, usize>,
}

impl<'a> Sets<'a> {
    fn selector(&mut self, pods: Pods<'a>) -> usize {
        *self.selector_numbers.entry(pods.key()).or_insert_with(|| {
            self.selectors.push(pods);
            self.selectors.len() - 1
        })
    }

    fn number(&mut self, mut selectors: Vec<usize>) -> usize {
        selectors.sort_unstable();
        let next = self.numbers.len();
        *self.numbers.entry(selectors).or_insert(next)
    }
}

impl<'a> Network<'a, '_> {
    /// `subjects` holds each policy's pods, sorted. Policies that name fewer than `fewest_parties` between them are left.
    pub(super) fn find_sums(&self, subjects: &[Vec<(usize, bool)>], fewest_parties: usize) -> Sums {
        let mut bundles = FxHashMap::<_, Vec<usize>>::default();
        for (at, policy) in self.policies.iter().enumerate().filter(|(_, policy)| policy.tier == Tier::Network) {
            bundles.entry((policy.direction as usize, &subjects[at])).or_default().push(at);
        }
        let weight = |&at: &usize| self.policies[at].rules.iter().map(|rule| rule.parties.len()).sum::<usize>().max(1);
        bundles
            .retain(|(_, pods), bundle| !pods.is_empty() && bundle.iter().map(weight).sum::<usize>() >= fewest_parties);
        if bundles.is_empty() {
            return Sums::default();
        }
        let pod_count = self.scope.index.workloads.len();
        let (mut all, mut briefs) = (Vec::new(), vec![[None::<Brief>, None]; pod_count]);
        let (mut sets, mut is_summed) = (Sets::default(), vec![false; self.policies.len()]);
        for ((direction, pods), bundle) in bundles {
            for &(pod, is_sure) in pods {
                briefs[pod][direction].get_or_insert_default().sums.push(SumGuard { sum: all.len(), is_sure });
            }
            bundle.iter().for_each(|&at| is_summed[at] = true);
            all.push(self.add_up(bundle.iter().map(|&at| &self.policies[at]), &mut sets));
        }
        for (pod, sides) in briefs.iter_mut().enumerate() {
            for (brief, direction) in sides.iter_mut().zip(Direction::BOTH) {
                let others = self.guards(pod, direction).iter().filter(|guard| !is_summed[guard.policy as usize]);
                brief.iter_mut().for_each(|brief| brief.guards.extend(others.clone()));
            }
        }
        Sums { all, briefs, memberships: self.memberships(&sets) }
    }

    fn add_up<'p>(&self, policies: impl Iterator<Item = &'p Policy<'a>>, sets: &mut Sets<'a>) -> Sum
    where
        'a: 'p,
    {
        let mut sum = Sum::default();
        let mut by_selector = FxHashMap::<usize, Grant>::default();
        let mut by_block = FxHashMap::<&Addresses, Grant>::default();
        for rule in policies.flat_map(|policy| &policy.rules) {
            let grant = Grant::of(rule);
            for (party, _) in &rule.parties {
                match party {
                    Party::Pods(pods) => by_selector.entry(sets.selector(*pods)).or_default().absorb(&grant, true),
                    Party::Block { addresses, is_sure } => {
                        by_block.entry(addresses).or_default().absorb(&grant, *is_sure)
                    }
                    Party::Anyone => sum.anyone.absorb(&grant, true),
                    // Only admin policies have the last three.
                    Party::Unknown | Party::Networks(_) | Party::Nodes | Party::Domains => {
                        sum.anyone.absorb(&grant, false)
                    }
                }
            }
        }
        sum.pods.extend(by_grant(by_selector).map(|(grant, selectors)| (sets.number(selectors), grant)));
        let joined = |blocks: Vec<&Addresses>| blocks.into_iter().flat_map(Addresses::ranges).collect();
        sum.blocks.extend(by_grant(by_block).map(|(grant, blocks)| (joined(blocks), grant)));
        for (_, grant) in sum.blocks.iter().filter(|block| block.0.overlaps(&self.pod_addresses)) {
            sum.over_pods.absorb(grant, true);
        }
        let pieces = Addresses::all().cut(sum.blocks.iter().map(|block| &block.0));
        Sum { pieces: pieces.into_iter().map(|piece| (piece, OnceLock::new())).collect(), ..sum }
    }

    fn memberships(&self, sets: &Sets<'a>) -> Vec<Vec<(usize, bool)>> {
        let selections: Vec<_> = sets.selectors.iter().map(|&pods| self.select(pods)).collect();
        let mut memberships = vec![Vec::<(usize, bool)>::new(); self.scope.index.workloads.len()];
        for (selectors, &set) in &sets.numbers {
            for &(pod, is_sure) in selectors.iter().flat_map(|&selector| &selections[selector]) {
                match memberships[pod].last_mut() {
                    Some(last) if last.0 == set => last.1 |= is_sure,
                    _ => memberships[pod].push((set, is_sure)),
                }
            }
        }
        memberships
    }

    /// Guards and sums that give the same verdicts as all of a pod's guards.
    pub(super) fn brief(&self, pod: usize, direction: Direction) -> (&[Guard], &[SumGuard]) {
        match self.sums.briefs.get(pod).and_then(|sides| sides[direction as usize].as_ref()) {
            Some(brief) => (&brief.guards, &brief.sums),
            None => (self.guards(pod, direction), &[]),
        }
    }

    /// The ports that a sum allows between the ends of `half`.
    pub(super) fn granted(&self, guard: SumGuard, half: Half) -> Bounds {
        let (sum, destination, mut ports) = (&self.sums.all[guard.sum], self.destination(half), Bounds::default());
        sum.anyone.add_to(&mut ports, destination, true);
        match half.other {
            End::Outside(range) => sum.at(range.first).add_to(&mut ports, destination, true),
            End::Pod(other) => {
                for (set, is_sure) in &self.sums.memberships[other] {
                    sum.pods.get(set).iter().for_each(|grant| grant.add_to(&mut ports, destination, *is_sure));
                }
            }
        }
        ports
    }

    /// The ports of a sum's blocks that may hold both the other end of `half` and the addresses of pods.
    pub(super) fn granted_over_pods(&self, guard: SumGuard, half: Half) -> Ports {
        let (sum, mut ports) = (&self.sums.all[guard.sum], Bounds::default());
        let mut add = |grant: &Grant| grant.add_to(&mut ports, self.destination(half), false);
        match half.other {
            End::Outside(range) if range.addresses().overlaps(&self.pod_addresses) => add(sum.at(range.first)),
            End::Outside(_) => {}
            End::Pod(pod) => match &*self.workload(pod).addresses {
                [] => add(&sum.over_pods),
                known => known.iter().for_each(|&address| add(sum.at(address))),
            },
        }
        ports.possible
    }

    /// All addresses, in pieces that each get one verdict from the pods.
    pub(super) fn verdict_pieces(&self, pods: &[usize], direction: Direction) -> Vec<AddressRange> {
        let blocks = |&pod: &usize| {
            let (guards, sums) = self.brief(pod, direction);
            let parties = guards.iter().flat_map(|guard| &self.policy(guard).rules).flat_map(|rule| &rule.parties);
            let summed = sums.iter().flat_map(|guard| &self.sums.all[guard.sum].blocks).map(|block| &block.0);
            parties.filter_map(|(party, _)| party.addresses()).chain(summed)
        };
        Addresses::all().cut(pods.iter().flat_map(blocks))
    }
}

/// Gathers the parties that are granted the same.
fn by_grant<P>(grants: FxHashMap<P, Grant>) -> impl Iterator<Item = (Grant, Vec<P>)> {
    let mut parties = FxHashMap::<Grant, Vec<P>>::default();
    grants.into_iter().for_each(|(party, grant)| parties.entry(grant).or_default().push(party));
    parties.into_iter()
}
