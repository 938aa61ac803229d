//! The way of one request through one entry point.

use std::collections::BTreeSet;

use super::{
    entry::{Entries, Entry},
    outcome::Outcome,
    request::{Request, normal},
    rule::{Origin, Rule, Step},
    site::Site,
};
use crate::{
    diagnostic::{GapKind, alternatives},
    scope::{Basis, Indexed},
};

pub struct Answer<'e, 'a> {
    pub entry: &'e Entry<'a>,
    pub site: Site<'a>,
    /// `None` if it cannot be told.
    pub outcome: Option<Outcome<'a>>,
    /// The rule that takes the request, or is likely to.
    pub rule: Option<Rule<'a>>,
    /// Where it cannot be told: the reasons, and what it may be.
    pub doubts: Vec<Step>,
    pub possible: Vec<Outcome<'a>>,
    /// The entry point has a rule that is written for the host, on some port.
    is_named: bool,
    /// That, or it has a rule or a route that may take the request.
    pub is_relevant: bool,
    /// The path that was matched.
    path: String,
}

/// A rule for the same host that does not take the request.
pub struct Loser<'s, 'a> {
    pub origin: Origin<'a>,
    /// `None` for a route that has no say at all.
    pub rule: Option<&'s Rule<'a>>,
    pub why: Step,
}

impl<'a> Entry<'a> {
    pub fn answer<'e>(&'e self, request: &Request) -> Answer<'e, 'a> {
        let site = self.site(request.door, &request.host);
        let normalised = normal(&request.path);
        // nginx always normalises a path. Others may or may not, so both ways must agree.
        let path = normalised.as_deref().filter(|_| self.nginx().is_some()).unwrap_or(&request.path).to_owned();
        let verdict = site.judge(request, &path);
        let (mut outcome, rule) = (verdict.outcome.clone(), verdict.rule().cloned());
        let mut doubts = if outcome.is_none() { site.doubts(&verdict) } else { Vec::new() };
        let mut possible: Vec<_> = verdict.rules.iter().filter_map(|rule| rule.action.outcome(&path)).collect();
        match normalised.as_deref() {
            None if self.nginx().is_some() => outcome = Some(Outcome::Status(400)),
            _ if path != request.path => {
                outcome = outcome.and(rule.as_ref().and_then(|rule| rule.action.outcome_of(&request.path, &path)));
            }
            Some(other) if other != path => {
                let other = site.judge(request, other);
                if other.rule().map(std::ptr::from_ref) != verdict.rule().map(std::ptr::from_ref) {
                    doubts.push(Step::new("implementations differ on escapes, repeated slashes and dot segments"));
                    possible.extend(other.outcome);
                    outcome = None;
                }
            }
            _ => {}
        }
        possible.dedup_by(|a, b| a.difference(b).is_none());
        possible.retain(|_| outcome.is_none());
        let is_taken = verdict.rules.iter().any(|rule| rule.origin.is_some());
        drop(verdict);
        let names_host = |rule: &Rule<'_>| rule.origin.is_some() && !rule.host.is_empty() && rule.doubt.is_none();
        let is_named = self.doors().into_iter().any(|door| self.site(door, &request.host).rules.iter().any(names_host));
        let is_relevant = is_named || is_taken || !site.passed_over.is_empty();
        Answer { entry: self, site, outcome, rule, doubts, possible, is_named, is_relevant, path }
    }
}

impl<'a> Answer<'_, 'a> {
    /// What could not be read may hold any rule. A release that was not seen is unlikely to add to a host of another,
    /// so it counts only where no rule was found.
    pub fn weigh_gaps(&mut self, scope: &Indexed<'_>) {
        let is_unserved = self.rule.as_ref().is_none_or(|rule| rule.origin.is_none());
        let broken = scope.gaps.iter().find(|gap| matches!(gap.kind, GapKind::Invalid | GapKind::Unreadable));
        if let Some(why) = broken.map(ToString::to_string).or_else(|| unseen(scope).filter(|_| is_unserved)) {
            self.doubts.push(Step::new(why));
            self.possible.extend(self.outcome.take());
        }
    }

    fn has_rule(&self) -> bool {
        self.rule.as_ref().is_some_and(|rule| rule.origin.is_some())
    }

    /// Those that also match come first.
    pub fn losers(&self, request: &Request) -> Vec<Loser<'_, 'a>> {
        let winner = self.rule.as_ref().and_then(|rule| rule.origin).map(Origin::key);
        let mut losers = Vec::new();
        for rule in &self.site.rules {
            let Some(origin) = rule.written().filter(|origin| Some(origin.key()) != winner) else { continue };
            let (order, why) = match (rule.path.takes(&self.path), rule.unmet(request).map(|it| it.parts())) {
                (false, _) => (2, "the path does not match".into()),
                (true, Some(("method", _, wanted))) => (1, format!("it wants the method {wanted}")),
                (true, Some((part, name, _))) => (1, format!("the {part} {name} does not match")),
                (true, None) if self.outcome.is_none() || rule.doubt.is_some() => (0, "it may match too".into()),
                (true, None) => (0, format!("it matches too, but the winner {}", self.site.order)),
            };
            losers.push((order, Loser { origin, rule: Some(rule), why: Step::new(why) }));
        }
        losers.extend(
            self.site.passed_over.iter().map(|it| (1, Loser { origin: it.origin, rule: None, why: it.why.clone() })),
        );
        losers.sort_by_key(|(order, _)| *order);
        let mut seen = rustc_hash::FxHashSet::default();
        losers.into_iter().map(|(_, loser)| loser).filter(|loser| seen.insert(loser.origin.key())).collect()
    }
}

impl<'a> Entries<'a> {
    /// The answers of the entry point that is named, or else of those that have the most to say on the host.
    pub fn answers<'e>(&'e self, request: &Request, via: Option<&str>) -> Vec<Answer<'e, 'a>> {
        if let Some(name) = via {
            return self.named(name).map(|entry| entry.answer(request)).into_iter().collect();
        }
        let mut answers: Vec<_> = self.0.iter().map(|entry| entry.answer(request)).collect();
        let weight = |it: &Answer<'_, 'a>| (it.is_named, it.has_rule(), it.is_relevant);
        let best = answers.iter().map(weight).max();
        answers.retain(|answer| Some(weight(answer)) == best);
        answers.sort_by_key(|answer| answer.outcome.is_none());
        answers
    }

    /// The one answer, if those entry points agree. The failure lists them.
    pub fn answer<'e>(&'e self, request: &Request, via: Option<&str>) -> Result<Option<Answer<'e, 'a>>, String> {
        let answers = self.answers(request, via);
        let agree = |pair: &[Answer<'_, 'a>]| match (&pair[0].outcome, &pair[1].outcome) {
            (Some(one), Some(other)) => one.difference(other).is_none(),
            (None, None) if pair[0].has_rule() => {
                let [one, other] =
                    [0, 1].map(|at| pair[at].rule.as_ref().and_then(|rule| rule.origin).map(Origin::key));
                one == other
            }
            _ => !pair[0].has_rule(),
        };
        if answers.windows(2).all(agree) {
            return Ok(answers.into_iter().next());
        }
        Err(alternatives(&answers.iter().map(|answer| answer.entry.name.as_str()).take(20).collect::<Vec<_>>()))
    }
}

/// One sentence on what of a scope could not be read.
pub fn unseen(scope: &Indexed<'_>) -> Option<String> {
    let releases: BTreeSet<&str> = scope.deployments.unseen.iter().map(|it| it.name.as_str()).collect();
    let more = |count: usize| if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
    match (releases.first().filter(|_| scope.basis != Basis::Guessed), scope.gaps.first()) {
        (Some(first), _) => {
            Some(format!("routes may be missing, as not all is known of {first}{}", more(releases.len())))
        }
        (None, gap) => gap.map(|gap| format!("routes may be missing: {gap}{}", more(scope.gaps.len()))),
    }
}
