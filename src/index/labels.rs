//! Labels, and the selectors that match them.

use std::{fmt, slice};

use super::Name;
use crate::{schema::Field, source::Place, syntax::selector::Operator};

/// The label that holds a namespace's name.
pub const NAMESPACE_NAME_LABEL: &str = "kubernetes.io/metadata.name";

const FEW_LABELS: usize = 16;
const STATEFUL_POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
const JOB_NAMES: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];

/// The controller that adds labels of its own to the pods of a template.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Controller {
    #[default]
    None,
    Deployment,
    DaemonSet,
    Rollout,
    /// These hold the workload's name, if it is known.
    StatefulSet(Option<Name>),
    Job(Option<Name>),
    CronJob(Option<Name>),
}

impl Controller {
    fn label(&self, key: &str) -> Label<'_> {
        let is_job_label = || {
            JOB_NAMES.contains(&key)
                || matches!(key, "controller-uid" | "batch.kubernetes.io/controller-uid")
                || key == "batch.kubernetes.io/job-completion-index"
        };
        match (self, key) {
            (Self::StatefulSet(Some(name)), STATEFUL_POD_NAME) => Label::Numbered(name),
            (Self::Job(Some(name)), _) if JOB_NAMES.contains(&key) => Label::Is(name),
            (Self::CronJob(Some(name)), _) if JOB_NAMES.contains(&key) => Label::Numbered(name),
            (Self::Job(_) | Self::CronJob(_), _) if is_job_label() => Label::Present,
            (Self::Deployment, "pod-template-hash")
            | (Self::Rollout, "rollouts-pod-template-hash")
            | (Self::DaemonSet, "controller-revision-hash" | "pod-template-generation")
            | (Self::StatefulSet(_), STATEFUL_POD_NAME | "controller-revision-hash" | "apps.kubernetes.io/pod-index") => {
                Label::Present
            }
            _ => Label::Absent,
        }
    }

    /// Whether some controller adds this label.
    pub(super) fn adds(key: &str) -> bool {
        let all = [Self::Deployment, Self::DaemonSet, Self::Rollout, Self::StatefulSet(None), Self::Job(None)];
        all.iter().any(|controller| controller.label(key) != Label::Absent)
    }
}

/// What is known about one label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label<'a> {
    Absent,
    Is(&'a str),
    /// This text, a dash and a number that differs between pods.
    Numbered(&'a str),
    /// With an unknown value.
    Present,
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Labels {
    /// Sorted by key. A value is `None` if it is unknown.
    entries: Box<[(Name, Option<Name>)]>,
    /// There may be more labels.
    pub is_open: bool,
    controller: Controller,
}

impl Labels {
    pub fn of(map: Field<'_>) -> Labels {
        let mut entries = Vec::with_capacity(map.node().map_or(0, |node| node.len()));
        entries.extend(map.entries().map(|(key, value)| (Name::from(key), value.str().map(Name::from))));
        entries.sort_unstable();
        Labels { entries: entries.into(), is_open: map.is_partial(), controller: Controller::None }
    }

    /// The labels of a namespace that has no Namespace object.
    pub fn of_namespace(name: &str) -> Labels {
        Labels::default().with(NAMESPACE_NAME_LABEL, Some(name))
    }

    /// Adds or replaces a label. `None` is an unknown value.
    pub fn with(self, key: &str, value: Option<&str>) -> Labels {
        let mut entries = self.entries.into_vec();
        entries.retain(|(other, _)| other.as_str() != key);
        entries.insert(entries.partition_point(|(other, _)| other.as_str() < key), (key.into(), value.map(Name::from)));
        Labels { entries: entries.into(), ..self }
    }

    pub(super) fn controlled_by(self, controller: Controller) -> Labels {
        Labels { controller, ..self }
    }

    /// Counts the labels that a controller adds.
    pub fn get(&self, key: &str) -> Label<'_> {
        // Among a few, most keys are ruled out by their length alone.
        let found = match self.entries.len() {
            ..=FEW_LABELS => self.entries.iter().position(|(other, _)| other.as_str() == key),
            _ => self.entries.binary_search_by(|(other, _)| other.as_str().cmp(key)).ok(),
        };
        match found {
            Some(at) => self.entries[at].1.as_deref().map_or(Label::Present, Label::Is),
            None => match self.controller.label(key) {
                Label::Absent if self.is_open => Label::Unknown,
                label => label,
            },
        }
    }

    /// The written labels, by key. A value is `None` if it is unknown.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.entries.iter().map(|(key, value)| (key.as_str(), value.as_deref()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Values {
    One(Name),
    /// Sorted.
    Many(Box<[Name]>),
}

/// One condition of a selector. An entry of `matchLabels` is `In` with one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub key: Name,
    pub operator: Operator,
    values: Values,
}

impl Term {
    pub fn new(key: &str, operator: Operator, mut values: Vec<Name>) -> Term {
        values.sort_unstable();
        values.dedup();
        let values = if let [value] = &values[..] { Values::One(value.clone()) } else { Values::Many(values.into()) };
        Term { key: key.into(), operator, values }
    }

    pub fn values(&self) -> &[Name] {
        match &self.values {
            Values::One(value) => slice::from_ref(value),
            Values::Many(values) => values,
        }
    }

    /// The value, if the term asks for just one.
    pub fn wanted(&self) -> Option<&str> {
        match &self.values {
            Values::One(value) if self.operator == Operator::In => Some(value),
            _ => None,
        }
    }

    /// `None` if it is unknown, or differs between the pods of a workload.
    pub fn holds(&self, labels: &Labels) -> Option<bool> {
        let is_numbered = |value: &Name, stem: &str| {
            let number = value.strip_prefix(stem).and_then(|rest| rest.strip_prefix('-'));
            number.is_some_and(|number| number.parse::<u64>().is_ok())
        };
        let (has_label, is_listed) = match labels.get(&self.key) {
            Label::Absent => (false, false),
            Label::Is(found) if self.values().len() == 1 => (true, self.values()[0].as_str() == found),
            Label::Is(found) => (true, self.values().binary_search_by(|value| value.as_str().cmp(found)).is_ok()),
            Label::Numbered(stem) if !self.values().iter().any(|value| is_numbered(value, stem)) => (true, false),
            Label::Present if !self.operator.takes_values() => (true, false),
            Label::Numbered(_) | Label::Present | Label::Unknown => return None,
        };
        Some(self.operator.holds(has_label, is_listed))
    }
}

/// As kubectl's `--selector` takes it.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = || self.values().join(",");
        match (self.operator, self.wanted()) {
            (_, Some(value)) => write!(f, "{}={value}", self.key),
            (Operator::In, _) => write!(f, "{} in ({})", self.key, list()),
            (Operator::NotIn, _) => write!(f, "{} notin ({})", self.key, list()),
            (Operator::Exists, _) => write!(f, "{}", self.key),
            (Operator::DoesNotExist, _) => write!(f, "!{}", self.key),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub terms: Box<[Term]>,
    /// It asks for more than `terms`, so it can only be known not to match.
    pub is_open: bool,
    pub place: Place,
}

impl Selector {
    /// Reads `matchLabels` and `matchExpressions`. An absent selector is empty.
    pub fn of(selector: Field<'_>) -> Selector {
        let expressions = selector.get("matchExpressions");
        let plain = Selector::of_map(selector.get("matchLabels"));
        let (mut terms, mut is_open) = (plain.terms.into_vec(), plain.is_open || expressions.is_partial());
        for expression in expressions.items() {
            let operator = expression.get("operator").str().and_then(Operator::parse);
            let Some((key, operator)) = expression.get("key").text().zip(operator) else {
                is_open = true;
                continue;
            };
            let listed = expression.get("values");
            let values: Vec<Name> = listed.items().filter_map(Field::str).map(Name::from).collect();
            let is_known = listed.len() == Some(values.len());
            is_open |= operator.takes_values() && !is_known;
            terms.push(match operator {
                Operator::In if !is_known => Term::new(key, Operator::Exists, Vec::new()),
                Operator::In | Operator::NotIn => Term::new(key, operator, values),
                Operator::Exists | Operator::DoesNotExist => Term::new(key, operator, Vec::new()),
            });
        }
        Selector { terms: terms.into(), is_open, place: selector.place() }
    }

    /// Reads a plain map of labels, such as a Service's selector.
    pub fn of_map(map: Field<'_>) -> Selector {
        let mut is_open = map.is_partial();
        let mut terms = Vec::with_capacity(map.node().map_or(0, |node| node.len()));
        for (key, value) in map.entries() {
            // `kubectl apply` drops an entry without a value, and `kubectl create` reads it as "".
            if value.node().is_some_and(|node| node.is_null()) {
                is_open = true;
                continue;
            }
            is_open |= value.str().is_none();
            terms.push(match value.str() {
                Some(value) => Term { key: key.into(), operator: Operator::In, values: Values::One(value.into()) },
                None => Term::new(key, Operator::Exists, Vec::new()),
            });
        }
        Selector { terms: terms.into(), is_open, place: map.place() }
    }

    pub fn of_label(key: &str, value: &str) -> Selector {
        Selector { terms: [Term::new(key, Operator::In, vec![value.into()])].into(), ..Selector::default() }
    }

    /// Is known to have no term.
    pub fn selects_all(&self) -> bool {
        self.terms.is_empty() && !self.is_open
    }

    /// `None` if it is unknown, or differs between the pods of a workload.
    pub fn matches(&self, labels: &Labels) -> Option<bool> {
        let mut answer = (!self.is_open).then_some(true);
        for term in &self.terms {
            match term.holds(labels) {
                Some(false) => return Some(false),
                Some(true) => {}
                None => answer = None,
            }
        }
        answer
    }
}

/// As kubectl's `--selector` takes it. Empty for an empty selector.
impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terms.iter().enumerate().try_for_each(|(at, term)| write!(f, "{}{term}", if at == 0 { "" } else { "," }))
    }
}
