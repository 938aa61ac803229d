//! A pod's verdict on another depends only on which of its rules' sets that one is in, so it is worked out once for each sort.

use std::sync::{Mutex, OnceLock, PoisonError};

use smallvec::SmallVec;

use super::{
    Bounds, Network, Ports,
    decide::{End, Half},
    policies::{OverPods, Party},
    sets::SetId,
};
use crate::model::networking::Direction;

/// A sort has two bits for each.
const MOST_SETS: usize = 64;
/// With more sorts, looking through them costs more than it saves.
const MOST_SORTS: usize = 32;

/// For each pod and direction.
pub(super) struct Memos(Vec<[OnceLock<Memo>; 2]>);

struct Memo {
    /// `None` if there are too many.
    sets: Option<SmallVec<[SetId; 12]>>,
    /// The names of the other pod's ports matter.
    reads_names: bool,
    /// The ports on which an allowed connection with a pod may get a note.
    noted: Ports,
    /// Each with a pod of that sort.
    verdicts: Mutex<Vec<(u128, usize, Bounds)>>,
}

impl Memos {
    pub fn new(pod_count: usize) -> Memos {
        Memos((0..pod_count).map(|_| Default::default()).collect())
    }
}

impl Network<'_, '_> {
    fn memo(&self, pod: usize, direction: Direction) -> &Memo {
        self.memos.0[pod][direction as usize].get_or_init(|| {
            let guards = self.brief(pod, direction);
            let (mut sets, mut reads_names, mut noted) = (SmallVec::new(), false, Ports::default());
            for rule in self.unsummed(guards) {
                let mut is_noted = !rule.requests.is_empty();
                for (party, _) in &rule.parties {
                    match party {
                        Party::Pods(set) if sets.len() <= MOST_SETS && !sets.contains(set) => sets.push(*set),
                        Party::Addresses { over_pods: OverPods::Networks, .. } => is_noted = true,
                        _ => {}
                    }
                }
                let has_names =
                    !rule.named_ports.is_empty() || rule.narrowing.as_ref().is_some_and(|it| !it.named.is_empty());
                reads_names |= has_names && direction == Direction::Egress;
                if is_noted {
                    noted.add(if has_names { Ports::all() } else { &rule.numbered_ports.possible });
                }
            }
            let is_small = sets.len() <= MOST_SETS && guards.iter().all(|guard| guard.sum.is_none());
            Memo { sets: is_small.then_some(sets), reads_names, noted, verdicts: Mutex::default() }
        })
    }

    /// The ports that one pod's half allows with another pod.
    fn remembered(&self, pod: usize, direction: Direction, other: usize) -> Bounds {
        let (memo, half) = (self.memo(pod, direction), Half { pod, direction, other: End::Pod(other) });
        let Some(sets) = &memo.sets else { return self.verdict(half, Ports::all()) };
        let sort =
            sets.iter().fold(0_u128, |sort, &set| sort << 2 | self.members(set).has(other).map_or(2, u128::from));
        let has_same_names = |known: usize| {
            let [a, b] = [known, other].map(|pod| &self.workload(pod).ports);
            a.is_open == b.is_open
                && a.iter()
                    .map(|it| (&it.name, it.number, it.protocol))
                    .eq(b.iter().map(|it| (&it.name, it.number, it.protocol)))
        };
        let mut verdicts = memo.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., verdict)) =
            verdicts.iter().find(|it| it.0 == sort && (!memo.reads_names || has_same_names(it.1)))
        {
            return verdict.clone();
        }
        let verdict = self.verdict(half, Ports::all());
        if verdicts.len() < MOST_SORTS {
            verdicts.push((sort, other, verdict.clone()));
        }
        verdict
    }

    /// As [`Self::allowed`] on all ports.
    pub(super) fn allowed_between(&self, from: usize, to: usize) -> Bounds {
        let egress = self.remembered(from, Direction::Egress, to);
        if egress.possible.is_empty() {
            return egress;
        }
        let ingress = self.remembered(to, Direction::Ingress, from);
        Bounds {
            sure: egress.sure.intersection(&ingress.sure),
            possible: egress.possible.intersection(&ingress.possible),
        }
    }

    /// False only if what is allowed between two pods has no caveat.
    pub(super) fn may_be_noted(&self, from: usize, to: usize, allowed: &Bounds) -> bool {
        let is_noted = |pod, direction| {
            self.workload(pod).host_network != Some(false)
                || self.memo(pod, direction).noted.overlaps(&allowed.possible)
        };
        allowed.sure != allowed.possible || is_noted(from, Direction::Egress) || is_noted(to, Direction::Ingress)
    }
}
