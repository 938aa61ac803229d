//! Finds the label sets that a selector matches, without trying each.

use std::{hash::Hash, ops::Range};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Labels, Selector, Term, labels::Controller};
use crate::syntax::selector::Operator;

/// Trying this many is quicker than looking them up.
const FEW_GROUPS: usize = 6;

/// The items that share a part and a set of labels.
pub struct Group<'a, P> {
    pub part: P,
    pub labels: &'a Labels,
    /// Positions in the sequence that the look-up was built from, in order.
    pub members: SmallVec<[usize; 2]>,
}

/// Labelled items, divided into parts such as namespaces.
pub struct LabelIndex<'a, P> {
    /// Sorted by part, so that a part is a range of each list below.
    groups: Vec<Group<'a, P>>,
    parts: FxHashMap<P, Range<usize>>,
    by_key: FxHashMap<&'a str, Vec<u32>>,
    /// `None` stands for an unknown value.
    by_label: FxHashMap<(&'a str, Option<&'a str>), Vec<u32>>,
    open: Vec<u32>,
    /// The lists above also hold the groups of the parts that have few.
    spans_parts: bool,
}

impl<'a, P: Copy + Ord + Hash> LabelIndex<'a, P> {
    pub fn new(items: impl IntoIterator<Item = (P, &'a Labels)>) -> LabelIndex<'a, P> {
        Self::build(items, true)
    }

    /// Quicker to make where most parts are small, but a look-up in all parts at once tries every group.
    pub fn by_part(items: impl IntoIterator<Item = (P, &'a Labels)>) -> LabelIndex<'a, P> {
        Self::build(items, false)
    }

    fn build(items: impl IntoIterator<Item = (P, &'a Labels)>, spans_parts: bool) -> LabelIndex<'a, P> {
        let mut groups: Vec<Group<'a, P>> = Vec::new();
        let items = items.into_iter();
        let mut seen = FxHashMap::with_capacity_and_hasher(items.size_hint().0, Default::default());
        for (member, (part, labels)) in items.enumerate() {
            let at = *seen.entry((part, labels)).or_insert_with(|| {
                groups.push(Group { part, labels, members: SmallVec::new() });
                groups.len() - 1
            });
            groups[at].members.push(member);
        }
        groups.sort_by_key(|group| group.part);
        let (mut by_key, mut by_label) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        let (mut open, mut parts) = (Vec::new(), FxHashMap::default());
        let mut start = 0;
        for same in groups.chunk_by(|a, b| a.part == b.part) {
            parts.insert(same[0].part, start..start + same.len());
            start += same.len();
        }
        let is_looked_up =
            |same: &[Group<'a, P>]| std::iter::repeat_n(same.len() > FEW_GROUPS || spans_parts, same.len());
        let wanted = groups.chunk_by(|a, b| a.part == b.part).flat_map(is_looked_up);
        for ((group, at), _) in groups.iter().zip(0..).zip(wanted).filter(|&(_, is_wanted)| is_wanted) {
            if group.labels.is_open {
                open.push(at);
                continue;
            }
            for (key, value) in group.labels.iter() {
                by_key.entry(key).or_default().push(at);
                by_label.entry((key, value)).or_default().push(at);
            }
        }
        LabelIndex { groups, parts, by_key, by_label, open, spans_parts }
    }

    /// The groups of one part, or of all.
    pub fn groups(&self, part: Option<P>) -> &[Group<'a, P>] {
        &self.groups[self.range(part)]
    }

    /// The groups of one part, or of all, that the selector may match. The flag says that it surely does.
    pub fn select<'s>(
        &'s self,
        part: Option<P>,
        selector: &'s Selector,
    ) -> impl Iterator<Item = (&'s Group<'a, P>, bool)> {
        let found = self.candidates(part, &selector.terms);
        found.filter_map(|group| match selector.matches(group.labels) {
            Some(false) => None,
            answer => Some((group, answer.is_some())),
        })
    }

    /// Every group for which all of `terms` may hold, and some others.
    pub fn candidates<'s>(&'s self, part: Option<P>, terms: &'s [Term]) -> impl Iterator<Item = &'s Group<'a, P>> {
        let range = self.range(part);
        let within = {
            let range = range.clone();
            move |list: &'s [u32]| {
                let bound = |end: usize| list.partition_point(|&at| (at as usize) < end);
                &list[bound(range.start)..bound(range.end)]
            }
        };
        let usable = terms.iter().filter(|term| matches!(term.operator, Operator::In | Operator::Exists));
        let is_listed = range.len() > FEW_GROUPS && (part.is_some() || self.spans_parts);
        let rarest = usable
            .filter(|term| is_listed && !Controller::adds(&term.key))
            .min_by_key(|term| self.lists(term).map(|list| within(list).len()).sum::<usize>());
        let listed = rarest.into_iter().flat_map(|term| self.lists(term).chain([&self.open[..]])).flat_map(within);
        let all = if rarest.is_some() { 0..0 } else { range };
        listed.map(|&at| at as usize).chain(all).map(|at| &self.groups[at])
    }

    /// Disjoint lists that hold every closed group that an `In` or `Exists` term may hold for.
    fn lists<'s>(&'s self, term: &'s Term) -> impl Iterator<Item = &'s [u32]> {
        let by_label: &'s FxHashMap<(&'s str, Option<&'s str>), Vec<u32>> = &self.by_label;
        let is_by_value = term.operator == Operator::In;
        let values = term.values().iter().map(|value| Some(value.as_str())).chain(is_by_value.then_some(None));
        let with_key = self.by_key.get(term.key.as_str()).filter(|_| !is_by_value);
        values.filter_map(move |value| by_label.get(&(term.key.as_str(), value))).chain(with_key).map(Vec::as_slice)
    }

    fn range(&self, part: Option<P>) -> Range<usize> {
        let Some(part) = part else { return 0..self.groups.len() };
        self.parts.get(&part).cloned().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, option, prelude::*, sample::select};

    use super::*;
    use crate::{index::Name, testing::seeded};

    const KEYS: &[&str] = &["app", "tier", "job-name"];
    const VALUES: &[&str] = &["a", "b", "c"];

    fn labels() -> impl Strategy<Value = Labels> {
        let entries = vec((select(KEYS), option::weighted(0.9, select(VALUES))), 0..4);
        let controller = select(vec![Controller::None, Controller::Job(Some("a".into()))]);
        (entries, controller, prop::bool::weighted(0.1)).prop_map(|(entries, controller, is_open)| {
            let mut labels =
                entries.into_iter().fold(Labels::default(), |labels, (key, value)| labels.with(key, value));
            labels.is_open = is_open;
            labels.controlled_by(controller)
        })
    }

    fn term() -> impl Strategy<Value = Term> {
        let operator = select(Operator::NAMES).prop_map(|name| Operator::parse(name).unwrap());
        (select(KEYS), operator, vec(select(VALUES).prop_map(Name::from), 1..3)).prop_map(|(key, operator, values)| {
            Term::new(key, operator, if operator.takes_values() { values } else { Vec::new() })
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_look_up_finds_what_trying_each_finds(
            items in vec((0..3_u8, labels()), 0..30),
            terms in vec(term(), 0..3),
            part in option::of(0..3_u8),
            spans_parts: bool,
        ) {
            let selector = Selector { terms: terms.into(), ..Selector::default() };
            let index = LabelIndex::build(items.iter().map(|(part, labels)| (*part, labels)), spans_parts);
            let groups = index.select(part, &selector);
            let mut found: Vec<_> =
                groups.flat_map(|(group, is_sure)| group.members.iter().map(move |&at| (at, is_sure))).collect();
            found.sort_unstable();
            let in_part = items.iter().enumerate().filter(|(_, item)| part.is_none_or(|part| part == item.0));
            let answers = in_part.map(|(at, item)| (at, selector.matches(&item.1)));
            let expected: Vec<_> = answers.filter(|it| it.1 != Some(false)).map(|it| (it.0, it.1.is_some())).collect();
            prop_assert_eq!(found, expected);
        }
    }
}
