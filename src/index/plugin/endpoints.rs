//! Selectors that also look at a pod's namespace and service account.

use crate::{
    index::{Label, Labels, NAMESPACE_NAME_LABEL, Name, Selector, Term},
    source::Place,
    syntax::{calico::Part, selector::Operator},
};

/// What label selectors can say is kept in them, so that pods are looked up and near misses found as for any policy.
#[derive(Clone, Debug)]
pub struct Endpoints {
    /// `None` is the policy's own namespace.
    pub namespaces: Option<Selector>,
    /// Its place is that of the whole.
    pub pods: Selector,
    pub rest: Option<Condition>,
}

/// Whose labels a condition reads. A namespace and an account have their name under [`NAMESPACE_NAME_LABEL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Pod,
    Namespace,
    Account,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Label(Owner, Term),
    Text(Owner, Name, Part, Name),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Unknown,
}

/// The labels of a pod, of its namespace and of its account.
#[derive(Clone, Copy)]
pub struct Traits<'a>(pub [&'a Labels; 3]);

impl Endpoints {
    /// `is_local` keeps it to the policy's own namespace.
    pub(super) fn new(conditions: Vec<Condition>, is_local: bool, place: Place) -> Endpoints {
        let (mut pods, mut namespaces, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        let (mut pending, mut is_open) = (conditions, false);
        pending.reverse();
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::All(inner) => pending.extend(inner.into_iter().rev()),
                Condition::Label(Owner::Pod, term) => pods.push(term),
                Condition::Label(Owner::Namespace, term) if !is_local => namespaces.push(term),
                Condition::Unknown => is_open = true,
                other => rest.push(other),
            }
        }
        Endpoints {
            namespaces: (!is_local).then(|| Selector { terms: namespaces.into(), is_open: false, place }),
            pods: Selector { terms: pods.into(), is_open, place },
            rest: (!rest.is_empty()).then_some(Condition::All(rest)),
        }
    }
}

impl Condition {
    pub(super) fn constant(holds: bool) -> Condition {
        if holds { Condition::All(Vec::new()) } else { Condition::Any(Vec::new()) }
    }

    pub(super) fn has_name(owner: Owner) -> Condition {
        Condition::Label(owner, Term::new(NAMESPACE_NAME_LABEL, Operator::Exists, Vec::new()))
    }

    pub(super) fn negated(self) -> Condition {
        let Condition::Label(owner, term) = self else { return Condition::Not(self.into()) };
        let opposite = match term.operator {
            Operator::In => Operator::NotIn,
            Operator::NotIn => Operator::In,
            Operator::Exists => Operator::DoesNotExist,
            Operator::DoesNotExist => Operator::Exists,
        };
        Condition::Label(owner, Term::new(&term.key, opposite, term.values().to_vec()))
    }

    pub fn is_known(&self) -> bool {
        match self {
            Condition::Label(..) | Condition::Text(..) => true,
            Condition::Not(inner) => inner.is_known(),
            Condition::All(inner) | Condition::Any(inner) => inner.iter().all(Condition::is_known),
            Condition::Unknown => false,
        }
    }

    /// `None` if it is unknown.
    pub fn holds(&self, traits: Traits<'_>) -> Option<bool> {
        let until = |conditions: &[Condition], decisive: bool| {
            let mut answer = Some(!decisive);
            for condition in conditions {
                match condition.holds(traits) {
                    Some(holds) if holds == decisive => return Some(decisive),
                    Some(_) => {}
                    None => answer = None,
                }
            }
            answer
        };
        match self {
            Condition::Label(owner, term) => term.holds(traits.0[*owner as usize]),
            Condition::Text(owner, key, part, text) => match (traits.0[*owner as usize].get(key), part) {
                (Label::Absent, _) => Some(false),
                (Label::Is(value), Part::Anywhere) => Some(value.contains(text.as_str())),
                (Label::Is(value), Part::Start) => Some(value.starts_with(text.as_str())),
                (Label::Is(value), Part::End) => Some(value.ends_with(text.as_str())),
                _ => None,
            },
            Condition::Not(inner) => inner.holds(traits).map(|holds| !holds),
            Condition::All(all) => until(all, false),
            Condition::Any(any) => until(any, true),
            Condition::Unknown => None,
        }
    }
}
