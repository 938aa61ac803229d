//! The shortest selector that tells a workload from the others of its namespace.

use super::{
    Network,
    sets::{Namespaces, Pods},
};
use crate::{
    index::{Label, Selector, Term},
    syntax::selector::Operator,
};

/// Keys that say what a workload is, best first.
const NAMING_KEYS: [&str; 6] =
    ["app.kubernetes.io/name", "app", "k8s-app", "name", "app.kubernetes.io/component", "app.kubernetes.io/instance"];
/// Parts of the keys whose values change with a release.
const PASSING_WORDS: [&str; 8] = ["version", "chart", "hash", "revision", "generation", "uid", "commit", "checksum"];

impl Network<'_, '_> {
    /// It matches every pod of the peer, and as few others as labels allow. That of a guest is all its labels.
    pub(super) fn selector(&self, pod: usize) -> Selector {
        let (own, peer) = (self.workload(pod), &self.peers[self.peer_of(pod)]);
        let is_shared = |term: &Term| peer.pods.iter().all(|&pod| term.holds(&self.workload(pod).labels) == Some(true));
        let equals = |(key, value): (&str, Option<&str>)| Some(Term::new(key, Operator::In, vec![value?.into()]));
        let mut offered: Vec<Term> = own.labels.iter().filter_map(equals).filter(is_shared).collect();
        if self.is_guest(pod) {
            return Selector { terms: offered.into(), ..Selector::default() };
        }
        let is_passing = |key: &str| PASSING_WORDS.iter().any(|word| key.contains(word));
        offered.sort_by_key(|term| NAMING_KEYS.iter().position(|&key| key == term.key.as_str()).unwrap_or(usize::MAX));
        let neighbours = self.select(Pods::new(Namespaces::Own(own.id.namespace()), None)).into_iter().map(|it| it.0);
        let mut rivals: Vec<_> =
            neighbours.filter(|other| !peer.pods.contains(other)).map(|it| &self.workload(it).labels).collect();
        // Where a rival has all of its labels and more, only the lack of one tells them apart.
        let is_superset =
            |labels| offered.iter().all(|term| is_passing(&term.key) || term.holds(labels) != Some(false));
        let extra = rivals.iter().filter(|labels| is_superset(labels)).flat_map(|labels| labels.iter());
        let lacking = extra.filter(|(key, _)| own.labels.get(key) == Label::Absent);
        let lacking: Vec<Term> = lacking.map(|(key, _)| Term::new(key, Operator::DoesNotExist, Vec::new())).collect();
        let (passing, lasting): (Vec<Term>, Vec<Term>) = offered.into_iter().partition(|term| is_passing(&term.key));
        // Even a workload that is alone is named, or the policy would cover those that join it.
        let naming = lasting.iter().filter(|term| NAMING_KEYS.contains(&term.key.as_str()));
        let stays =
            |term: &Term, rivals: &[_]| rivals.iter().filter(|&&labels| term.holds(labels) != Some(false)).count();
        let mut terms = Vec::from_iter(naming.min_by_key(|term| stays(term, &rivals)).or(lasting.first()).cloned());
        for choices in [lasting, lacking.into_iter().filter(is_shared).collect(), passing] {
            loop {
                rivals.retain(|labels| terms.iter().all(|term| term.holds(labels) != Some(false)));
                let best = choices.iter().min_by_key(|term| stays(term, &rivals));
                let Some(best) = best.filter(|term| stays(term, &rivals) < rivals.len()) else { break };
                terms.push(best.clone());
            }
        }
        Selector { terms: terms.into(), ..Selector::default() }
    }
}
