//! The differences between two sites, class by class.

use rustc_hash::FxHashSet;

use super::{classes::TextClass, partition::Partition, requests::Askers, rewrites::refinements};
use crate::{
    routing::{
        outcome::{Aspect, Outcome, unsure_port},
        request::{Door, Request},
        rule::{Action, Key, Origin, Rule, Step},
        site::{Site, Verdict},
    },
    source::Place,
};

/// Rules with conditions on one path are tried in pairs, each against all the others.
const MOST_STEPS: usize = 20_000_000;

/// What one entry point does with a request.
pub struct Side<'a> {
    /// `None` if it cannot be told.
    pub outcome: Option<Outcome<'a>>,
    pub origin: Option<Origin<'a>>,
}

pub struct Difference<'a> {
    pub request: Request,
    pub sides: [Side<'a>; 2],
    /// `None` if it cannot be told whether they differ.
    pub aspect: Option<Aspect>,
    /// For each side, what explains it, or why it cannot be told.
    pub notes: [Vec<Step>; 2],
    pub(super) way: Way,
}

/// Requests that differ for one reason share this.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Way {
    /// The rules that take it, and whether only a capital sets it apart.
    Rules([Option<Key>; 2], Option<Aspect>, bool),
    /// One side does not listen there, or not for that host.
    Unheard(usize, Door, Option<String>),
    Doubt(String, Option<Place>),
}

/// The search through the requests to one host and door.
pub struct Search<'s, 'a> {
    pub sites: [&'s Site<'a>; 2],
    /// The position of the first of them in the partition, which is `None` if it would be too large.
    pub first: usize,
    pub partition: Option<&'s Partition<'s, 'a>>,
    pub seen: FxHashSet<Way>,
    pub found: Vec<Difference<'a>>,
}

impl<'s, 'a> Search<'s, 'a> {
    /// `None` if there are too many.
    pub fn all_classes(&mut self, door: Door, host: &str) -> Option<()> {
        let (partition, mut steps) = (self.partition?, 0);
        for class in &partition.classes.all {
            let rules = self.contenders(class)?;
            steps += rules[0].len() * rules[1].len() * (rules[0].len() + rules[1].len());
            (steps < MOST_STEPS).then_some(())?;
            self.class(&Request::get(door, host, &partition.classes.shortest(class)), &rules, class)?;
        }
        Some(())
    }

    fn contenders(&self, class: &TextClass) -> Option<[Vec<&'s Rule<'a>>; 2]> {
        self.partition.map(|partition| [0, 1].map(|side| partition.contenders(class, self.first + side)))
    }

    /// Whether other rules would take a request if its path had no capitals.
    fn is_moved_by_case(&self, request: &Request, origins: [Option<Key>; 2]) -> bool {
        let small = request.path.to_ascii_lowercase();
        let class = self.partition.filter(|_| small != request.path).and_then(|it| it.classes.class_of(&small));
        class
            .and_then(|class| self.contenders(class))
            .is_some_and(|rules| keys(&self.judge(request, &rules)) != origins)
    }

    fn class(&mut self, plain: &Request, rules: &[Vec<&'s Rule<'a>>; 2], class: &TextClass) -> Option<()> {
        let askers = Askers::new(rules.iter().flatten().copied());
        let pairs = rules[0].iter().rev().flat_map(|left| rules[1].iter().rev().map(move |right| [*left, *right]));
        for pair in pairs {
            for request in askers.requests(plain, &pair)? {
                let verdicts = self.judge(&request, rules);
                let is_about = |side: usize| verdicts[side].rules.iter().any(|it| std::ptr::eq(*it, pair[side]));
                if !is_about(0) || !is_about(1) || self.record(&request, &verdicts) || agree(pair.map(|it| &it.action))
                {
                    continue;
                }
                // The shortest path agrees, and others of its class need not.
                let differs = |path: &String| {
                    let [left, right] = pair.map(|rule| rule.action.outcome(path));
                    left.zip(right).is_some_and(|(left, right)| left.difference(&right).is_some())
                };
                let is_provable = |rule: &Rule<'a>| rule.action.template().is_none_or(|it| refinements(it).is_some());
                if let Some(path) = self.partition?.classes.covering(class).into_iter().find(differs) {
                    let request = Request { path, ..request };
                    self.record(&request, &self.judge(&request, rules));
                } else if let Some(side) = pair.iter().position(|rule| !is_provable(rule)) {
                    let text =
                        "the two rewrites agree on each path that was tried, which is no proof for this regex".into();
                    self.give_up(request, side, Step { text, place: pair[side].origin.map(|origin| origin.place) });
                }
            }
        }
        Some(())
    }

    fn judge(&self, request: &Request, rules: &[Vec<&'s Rule<'a>>; 2]) -> [Verdict<'s, 'a>; 2] {
        [0, 1].map(|side| self.sites[side].judge_among(rules[side].iter().copied(), request, &request.path))
    }

    pub fn give_up(&mut self, request: Request, about: usize, why: Step) {
        let way = Way::Doubt(why.text.clone(), why.place);
        if self.seen.insert(way.clone()) {
            let sides = self.sites.map(|site| side(&site.judge(&request, &request.path)));
            let notes = [0, 1].map(|side| if side == about { vec![why.clone()] } else { Vec::new() });
            self.found.push(Difference { request, sides, aspect: None, notes, way });
        }
    }

    /// Whether the verdicts differ, or may.
    fn record(&mut self, request: &Request, verdicts: &[Verdict<'s, 'a>; 2]) -> bool {
        let (Some(left), Some(right)) = (&verdicts[0].outcome, &verdicts[1].outcome) else {
            let side = usize::from(verdicts[0].outcome.is_some());
            let why = self.sites[side].doubts(&verdicts[side]).into_iter().next();
            self.give_up(request.clone(), side, why.unwrap_or_else(|| Step::new("several rules may take it")));
            return true;
        };
        let Some(aspect) = left.difference(right) else {
            if let (Outcome::Forwarded { shares, .. }, Outcome::Forwarded { shares: others, .. }) = (left, right)
                && let Some(service) = unsure_port(shares, others)
            {
                let why =
                    format!("Service {service} is not in the scope, so the number of its named port is not known");
                self.give_up(request.clone(), 0, Step::new(why));
            }
            return false;
        };
        let origins = keys(verdicts);
        let is_deaf = |&side: &usize| self.sites[side].rules.len() == 1 && origins[side].is_none();
        let way = match (0..2).find(is_deaf) {
            Some(side) if matches!(verdicts[side].outcome, Some(Outcome::Refused)) => {
                Way::Unheard(side, request.door, None)
            }
            Some(side) => Way::Unheard(side, request.door, Some(request.host.clone())),
            None => Way::Rules(origins, Some(aspect), self.is_moved_by_case(request, origins)),
        };
        if self.seen.insert(way.clone()) {
            let notes = [0, 1].map(|side| {
                let shares = verdicts[side].rule().into_iter().flat_map(|rule| rule.action.shares());
                let flaws = shares.filter_map(|share| Some(Step::at(share.place, share.flaw.as_ref()?)));
                let site = self.sites[side];
                let unheard = site.passed_over.iter().filter(|_| origins[side].is_none()).take(1);
                let unheard =
                    unheard.map(|it| Step { text: format!("{}: {}", it.origin.id.label(), it.why.text), ..it.why });
                site.notes.iter().filter(|_| is_deaf(&side)).cloned().chain(flaws).chain(unheard).collect()
            });
            let (request, sides) = (request.clone(), verdicts.each_ref().map(side));
            self.found.push(Difference { request, sides, aspect: Some(aspect), notes, way });
        }
        true
    }
}

fn keys(verdicts: &[Verdict<'_, '_>; 2]) -> [Option<Key>; 2] {
    verdicts.each_ref().map(|verdict| verdict.rule().and_then(|rule| rule.origin).map(Origin::key))
}

fn side<'a>(verdict: &Verdict<'_, 'a>) -> Side<'a> {
    Side { outcome: verdict.outcome.clone(), origin: verdict.rule().and_then(|rule| rule.origin) }
}

/// Whether two actions that agree on one path of a class plainly do on all.
fn agree(actions: [&Action<'_>; 2]) -> bool {
    let on_empty = actions.map(|action| if let Action::Forward { if_empty, .. } = action { *if_empty } else { None });
    let templates = actions.map(Action::template);
    templates[0] == templates[1]
        && (on_empty[0] == on_empty[1] || templates[0].is_none_or(|it| it.expression.is_none()))
}
