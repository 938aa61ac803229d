//! Rules that can never decide anything, since an earlier rule with another action matches all that they do.
//!
//! Only what the rules say counts, not which pods happen to exist.

use rustc_hash::FxHashMap;

use super::{
    Network,
    namespaces::admits,
    policies::{Origin, Party, Policy, Rule},
    reasons::rule_title,
    sets::{Namespaces, Pods, SetId},
};
use crate::{
    index::{Identity, Labels, Selector, Term, admin::Action},
    source::Place,
    syntax::{domain, selector::Operator},
};

/// How many earlier rules one is compared with. It keeps a long list of rules linear.
const SEARCH_LIMIT: usize = 256;

/// A rule, for a finding.
pub struct Written<'a> {
    pub id: &'a Identity,
    pub place: Place,
    /// Such as `spec.ingress[0]`.
    pub path: String,
    pub title: String,
    pub action: Option<Action>,
}

impl<'a> Written<'a> {
    pub(super) fn of(policy: &Policy<'a>, rule: &Rule<'_>) -> Written<'a> {
        let spec = if let Origin::Plugin { side, .. } = policy.origin { side.path.as_str() } else { "spec" };
        let list = rule.list.unwrap_or(policy.direction.rules_field());
        let path = format!("{spec}.{list}[{}]", rule.number.saturating_sub(1));
        Written { id: policy.id, place: rule.place, path, title: rule_title(policy, rule), action: rule.action }
    }
}

impl<'a> Network<'a, '_> {
    /// Each hidden rule, and the one that hides it.
    pub fn hidden_rules(&self) -> Vec<[Written<'a>; 2]> {
        let mut found = Vec::new();
        for tier in self.model.policies.chunk_by(|a, b| a.tier == b.tier) {
            // By action, and by the namespace that their policy keeps to.
            let mut earlier = FxHashMap::<(Action, Option<&str>), Vec<(&Policy<'a>, &Rule<'a>)>>::default();
            for policy in tier.iter().filter(|policy| policy.is_in_force && policy.rank.is_some()) {
                let home = match self.model.sets[policy.subject as usize].pods.namespaces {
                    Namespaces::Own(name) => name,
                    _ => None,
                };
                // One rule as it is written may be lowered into several.
                for parts in policy.rules.chunk_by(|a, b| a.place == b.place) {
                    let Some(action) = parts[0].action.filter(|_| parts[0].number > 0) else { continue };
                    let others = [Action::Allow, Action::Deny, Action::Pass].into_iter().filter(|&it| it != action);
                    let keys = others.flat_map(|it| [Some((it, None)), home.map(|_| (it, home))]).flatten();
                    let mut candidates =
                        keys.filter_map(|key| earlier.get(&key)).flat_map(|it| it.iter().take(SEARCH_LIMIT));
                    let hider = candidates
                        .find(|(first, rule)| {
                            (first.rank < policy.rank || std::ptr::eq(*first, policy))
                                && self.includes(first.subject, policy.subject)
                                && parts.iter().all(|part| self.hides(rule, part))
                        })
                        .copied();
                    found.extend(hider.map(|(first, rule)| [Written::of(policy, &parts[0]), Written::of(first, rule)]));
                    if hider.is_none() {
                        earlier.entry((action, home)).or_default().extend(parts.iter().map(|rule| (policy, rule)));
                    }
                }
            }
        }
        found
    }

    fn hides(&self, first: &Rule<'_>, later: &Rule<'_>) -> bool {
        let has_ports = || {
            let is_named = |port| first.named_ports.contains(port) && port.0.is_some();
            first.narrowing.is_none()
                && later.numbered_ports.possible.minus(&first.numbered_ports.sure).is_empty()
                && (first.is_for_all_ports() || later.named_ports.iter().all(is_named))
        };
        let is_idle =
            later.parties.is_empty() || later.numbered_ports.possible.is_empty() && later.named_ports.is_empty();
        let is_covered =
            |(party, _): &(Party<'_>, _)| first.parties.iter().take(SEARCH_LIMIT).any(|it| self.takes_in(&it.0, party));
        !is_idle && first.requests.is_empty() && has_ports() && later.parties.iter().all(is_covered)
    }

    fn takes_in(&self, wide: &Party<'_>, narrow: &Party<'_>) -> bool {
        match (wide, narrow) {
            (Party::Anyone, _) => true,
            (Party::Pods(wide), Party::Pods(narrow)) => self.includes(*wide, *narrow),
            (Party::Addresses { addresses: wide, is_sure: true, .. }, Party::Addresses { addresses: narrow, .. }) => {
                narrow.minus(wide).is_empty()
            }
            (Party::Addresses { addresses, is_sure: true, .. }, Party::Names { .. }) => addresses.hold_all_ipv4(),
            (Party::Names { pattern: wide, .. }, Party::Names { pattern: narrow, .. }) => domain::matches(wide, narrow),
            (Party::Hosts { hosts: wide, .. }, Party::Hosts { hosts: narrow, .. }) => {
                wide.iter().zip(narrow).all(|(wide, narrow)| *wide == Some(true) || *narrow == Some(false))
            }
            _ => false,
        }
    }

    fn includes(&self, wide: SetId, narrow: SetId) -> bool {
        let [wide, narrow] = [wide, narrow].map(|set| &self.model.sets[set as usize]);
        let is_within = wide.within.as_ref().is_none_or(|outer| {
            outer.hold_all_ipv4() || narrow.within.as_ref().is_some_and(|inner| inner.minus(outer).is_empty())
        });
        wide.is_sure
            && (wide.also.is_empty() || wide.also == narrow.also)
            && is_within
            && wide.on_host.is_none_or(|_| wide.on_host == narrow.on_host)
            && includes(wide.pods, narrow.pods)
    }
}

fn includes(wide: Pods<'_>, narrow: Pods<'_>) -> bool {
    let has_spaces = match (wide.namespaces, narrow.namespaces) {
        (Namespaces::All, _) => true,
        (Namespaces::Own(wide), Namespaces::Own(narrow)) => wide.is_some() && wide == narrow,
        (Namespaces::Own(_), _) => false,
        (Namespaces::Selected(wide), Namespaces::Selected(narrow)) => follows(wide, Some(narrow)),
        (Namespaces::Selected(wide), Namespaces::All | Namespaces::Own(None)) => wide.selects_all(),
        (wide, Namespaces::Own(Some(name))) => {
            let mut labels = Labels::of_namespace(name);
            labels.is_open = true;
            admits(wide, &labels) == Some(true)
        }
    };
    let mut conditions = wide.conditions.into_iter().zip(narrow.conditions);
    has_spaces
        && wide.labels.is_none_or(|wide| follows(wide, narrow.labels))
        && conditions.all(|(wide, narrow)| wide.is_none_or(|it| it.is_known() && wide == narrow))
}

/// Whether `wide` matches whatever `narrow` does.
fn follows(wide: &Selector, narrow: Option<&Selector>) -> bool {
    let implies = |known: &Term, term: &Term| {
        let holds = |value: &str| term.holds(&Labels::default().with(&term.key, Some(value))) == Some(true);
        known == term
            || known.key == term.key && known.operator == Operator::In && known.values().iter().all(|it| holds(it))
    };
    let known = narrow.map_or(&[][..], |narrow| &narrow.terms);
    !wide.is_open && wide.terms.iter().all(|term| known.iter().take(SEARCH_LIMIT).any(|known| implies(known, term)))
}
