//! The sets of pods that policies speak of. Equal ones are kept, and worked out, once.

use std::hash::{Hash, Hasher};

use super::Addresses;
use crate::index::{
    Selector, Term,
    plugin::{Condition, Endpoints},
};

/// A position in the model's sets.
pub type SetId = u32;

#[derive(Clone, Copy)]
pub struct Pods<'a> {
    pub namespaces: Namespaces<'a>,
    pub labels: Option<&'a Selector>,
    /// What must hold too, and what must not.
    pub conditions: [Option<&'a Condition>; 2],
}

#[derive(Clone, Copy)]
pub enum Namespaces<'a> {
    All,
    /// The policy's own, which may be unknown.
    Own(Option<&'a str>),
    Selected(&'a Selector),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PodSet<'a> {
    pub pods: Pods<'a>,
    /// More that they must be among.
    pub also: Vec<Pods<'a>>,
    /// Where their addresses must lie.
    pub within: Option<Addresses>,
    /// Whether they must be on the host's network, or must not.
    pub on_host: Option<bool>,
    /// False if it may be smaller.
    pub is_sure: bool,
}

/// [`Pods`] without the places: the own namespace, each selector's terms with whether it is open, and the conditions.
type Key<'a> = (Option<Option<&'a str>>, [(&'a [Term], bool); 2], [Option<&'a Condition>; 2]);

impl<'a> Pods<'a> {
    pub const ALL: Pods<'static> = Pods::new(Namespaces::All, None);

    pub const fn new(namespaces: Namespaces<'a>, labels: Option<&'a Selector>) -> Pods<'a> {
        Pods { namespaces, labels, conditions: [None; 2] }
    }

    pub fn of(endpoints: &'a Endpoints, own: Option<&'a str>) -> Pods<'a> {
        let namespaces = endpoints.namespaces.as_ref().map_or(Namespaces::Own(own), Namespaces::Selected);
        Pods { namespaces, labels: Some(&endpoints.pods), conditions: [endpoints.rest.as_ref(), None] }
    }

    fn key(self) -> Key<'a> {
        let terms = |selector: Option<&'a Selector>| selector.map_or((&[][..], false), |it| (&it.terms, it.is_open));
        let (own, spaces) = match self.namespaces {
            Namespaces::All => (None, None),
            Namespaces::Own(name) => (Some(name), None),
            Namespaces::Selected(selector) => (None, Some(selector)),
        };
        (own, [spaces, self.labels].map(terms), self.conditions)
    }
}

impl PartialEq for Pods<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Pods<'_> {}

impl Hash for Pods<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<'a> From<Pods<'a>> for PodSet<'a> {
    fn from(pods: Pods<'a>) -> PodSet<'a> {
        PodSet { pods, also: Vec::new(), within: None, on_host: None, is_sure: true }
    }
}

/// The pods that may be in a set.
pub struct Members {
    /// Sorted, each with whether it surely is.
    pub list: Vec<(usize, bool)>,
    /// The same for every pod, where the set is large enough to pay for that. Else it is empty.
    answers: Vec<Option<bool>>,
}

impl Members {
    pub fn new(mut list: Vec<(usize, bool)>, pod_count: usize) -> Members {
        list.sort_unstable();
        let mut answers = Vec::new();
        if list.len() > 8 && list.len() * 128 >= pod_count {
            answers = vec![Some(false); pod_count];
            list.iter().for_each(|&(pod, is_sure)| answers[pod] = is_sure.then_some(true));
        }
        Members { list, answers }
    }

    pub fn has(&self, pod: usize) -> Option<bool> {
        self.answers.get(pod).copied().unwrap_or_else(|| {
            let found = self.list.binary_search_by_key(&pod, |member| member.0);
            found.map_or(Some(false), |at| self.list[at].1.then_some(true))
        })
    }
}

/// Whether all hold. `None` stands for unknown.
pub fn all_hold(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    any_holds(answers.into_iter().map(|answer| answer.map(|holds| !holds))).map(|fails| !fails)
}

pub fn any_holds(answers: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut sum = Some(false);
    for answer in answers {
        match answer {
            Some(true) => return Some(true),
            Some(false) => {}
            None => sum = None,
        }
    }
    sum
}
