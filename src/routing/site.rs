//! The rules for one host and port, and which of them takes a request.

use smallvec::SmallVec;

use super::{
    outcome::Outcome,
    request::Request,
    rule::{Action, Origin, Rule, Step, Tie},
};
use crate::index::{Identity, Name};

#[derive(Default)]
pub struct Site<'a> {
    /// The listener or server that takes the host.
    pub listener: Option<Step>,
    /// In the order that they are tried. The last takes every request.
    pub rules: Vec<Rule<'a>>,
    /// Why a rule goes before a later one, to follow "the winner".
    pub order: &'static str,
    /// What is written for this host, and has no say here.
    pub passed_over: Vec<PassedOver<'a>>,
    /// What holds for every request to it.
    pub notes: Vec<Step>,
    /// Why none of its answers is sure.
    pub doubt: Option<Step>,
}

pub struct PassedOver<'a> {
    pub origin: Origin<'a>,
    pub why: Step,
    /// It is attached, but to a listener that loses the host to another.
    pub is_hidden: bool,
}

/// The rules that may take a request, and what they make of it.
pub struct Verdict<'s, 'a> {
    /// Never empty. The first that has no doubt is the likely one.
    pub rules: SmallVec<[&'s Rule<'a>; 2]>,
    /// `None` if it cannot be told.
    pub outcome: Option<Outcome<'a>>,
}

impl<'a> Site<'a> {
    pub fn answering(action: Action<'a>, why: String) -> Site<'a> {
        Site { rules: vec![Rule::rest(action)], notes: vec![Step::new(why)], ..Site::default() }
    }

    pub fn judge(&self, request: &Request, path: &str) -> Verdict<'_, 'a> {
        self.judge_among(self.rules.iter().filter(|rule| rule.path.takes(path)), request, path)
    }

    /// `takers` are those of its rules whose path matches, in their order.
    pub fn judge_among<'s>(
        &'s self,
        takers: impl Iterator<Item = &'s Rule<'a>>,
        request: &Request,
        path: &str,
    ) -> Verdict<'s, 'a> {
        let owner = |rule: &Rule<'_>| rule.tie.map(|tie| tie.owner.place);
        let rank = |rule: &Rule<'_>| rule.tie.map(|tie| tie.rank);
        let (mut rules, mut tie) = (SmallVec::<[&Rule<'a>; 2]>::new(), None);
        for rule in takers {
            if tie.is_some_and(|tie: Option<usize>| tie.is_none() || tie != rank(rule)) {
                break;
            }
            // The rules of one object follow each other.
            let is_behind_own =
                || rules.iter().rfind(|it| it.doubt.is_none()).is_some_and(|it| owner(it) == owner(rule));
            if rule.unmet(request).is_none() && !is_behind_own() {
                rules.push(rule);
                tie = tie.or(rule.doubt.is_none().then_some(rank(rule)));
            }
        }
        let mut outcomes = rules.iter().map(|rule| rule.action.outcome(path));
        let first = outcomes.next().flatten().filter(|_| self.doubt.is_none());
        let outcome = first.filter(|first| outcomes.all(|it| it.is_some_and(|it| it.difference(first).is_none())));
        Verdict { rules, outcome }
    }

    /// Why a verdict has no outcome.
    pub fn doubts(&self, verdict: &Verdict<'_, 'a>) -> Vec<Step> {
        let mut doubts: Vec<Step> = self.doubt.iter().cloned().collect();
        for rule in &verdict.rules {
            doubts.extend(rule.doubt.clone());
            if let Action::Unknown(why) = &rule.action {
                doubts.push(Step { text: why.clone(), place: rule.origin.map(|origin| origin.place) });
            }
        }
        let mut rivals = verdict.rules.iter().filter(|rule| rule.doubt.is_none()).filter_map(|rule| rule.tie);
        if let Some((first, second)) = rivals.next().zip(rivals.next()) {
            let (one, other) = (first.owner.label(), second.owner.label());
            doubts.push(Step::at(second.owner.place, format!("{one} and {other} rank alike, so the older one wins")));
        }
        doubts.dedup();
        doubts
    }
}

impl<'s, 'a> Verdict<'s, 'a> {
    /// The rule that takes the request, unless one with a doubt does.
    pub fn rule(&self) -> Option<&'s Rule<'a>> {
        self.rules.iter().find(|rule| rule.doubt.is_none()).copied()
    }
}

/// The rules that one path or match of an object gives.
pub struct Claim<'a, R> {
    pub rank: R,
    pub owner: &'a Identity,
    pub created: Option<&'a Name>,
    pub rules: Vec<Rule<'a>>,
}

/// Sorts by rank, the greatest first, and then by age. Where a rank is shared and an age is not known, the rules tie.
pub fn ranked<'a, R: Ord>(mut claims: Vec<Claim<'a, R>>, rules: &mut Vec<Rule<'a>>) {
    let seniority = |it: &Claim<'a, R>| (it.created, it.owner.namespace(), it.owner.name());
    claims.sort_by(|a, b| b.rank.cmp(&a.rank).then_with(|| seniority(a).cmp(&seniority(b))));
    for group in claims.chunk_by_mut(|a, b| a.rank == b.rank) {
        let rank = group.iter().any(|claim| claim.created.is_none()).then_some(rules.len());
        for claim in group {
            let tie = rank.map(|rank| Tie { rank, owner: claim.owner });
            rules.extend(claim.rules.drain(..).map(|rule| Rule { tie, ..rule }));
        }
    }
}
