//! A request for each way in which two entry points differ.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    classes::{TextClass, is_in_domain},
    partition::Partition,
    requests::Askers,
    rewrites::refinements,
};
use crate::{
    routing::{
        entry::Entry,
        hosts,
        outcome::{Aspect, Outcome},
        request::{Door, Request},
        rule::{Action, Key, Origin, PathMatch, Rule, Step},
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
    way: Way,
}

/// Requests that differ for one reason share this.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Way {
    /// The rules that take it, and whether only a capital sets it apart.
    Rules([Option<Key>; 2], Option<Aspect>, bool),
    /// One side does not listen there, or not for that host.
    Unheard(usize, Door, Option<String>),
    Doubt(String, Option<Place>),
}

#[derive(Default)]
pub struct Comparison<'a> {
    pub differences: Vec<Difference<'a>>,
    pub undecided: Vec<Difference<'a>>,
}

pub fn compare<'a>(entries: [&Entry<'a>; 2]) -> Comparison<'a> {
    let mut doors = [entries[0].doors(), entries[1].doors()].concat();
    doors.sort_unstable();
    doors.dedup();
    let hosts = hosts::samples(entries.iter().flat_map(|entry| entry.hosts()));
    let found: Vec<Vec<Difference<'a>>> =
        hosts.par_iter().map(|host| Host { entries, host, doors: &doors }.compare()).collect();
    let mut seen = FxHashSet::default();
    let all = found.into_iter().flatten().filter(|difference| seen.insert(difference.way.clone()));
    let (differences, undecided) = all.partition(|difference| difference.aspect.is_some());
    Comparison { differences, undecided }
}

struct Host<'c, 'a> {
    entries: [&'c Entry<'a>; 2],
    host: &'c str,
    doors: &'c [Door],
}

/// The search through the requests to one host and door.
struct Search<'s, 'a> {
    sites: [&'s Site<'a>; 2],
    seen: FxHashSet<Way>,
    found: Vec<Difference<'a>>,
}

impl<'a> Host<'_, 'a> {
    fn compare(&self) -> Vec<Difference<'a>> {
        let of_door = |&door: &Door| self.entries.map(|entry| entry.site(door, self.host));
        let sites: Vec<Site<'a>> = self.doors.iter().flat_map(of_door).collect();
        let are_alike: Vec<bool> = sites.chunks(2).map(|pair| are_one(&pair[0], &pair[1])).collect();
        if !are_alike.contains(&false) {
            return Vec::new();
        }
        let rules = || sites.iter().flat_map(|site| &site.rules);
        let mut sources = FxHashSet::default();
        let templates = rules().filter_map(|rule| rule.action.template());
        let templates = templates
            .filter(|it| it.expression.as_ref().is_some_and(|regex| sources.insert((&regex.source, it.outline()))));
        let partition = Partition::new(&sites, templates.filter_map(refinements).flatten().collect());
        let mut found = Vec::new();
        for (index, &door) in self.doors.iter().enumerate().filter(|(index, _)| !are_alike[*index]) {
            let mut search =
                Search { sites: [&sites[2 * index], &sites[2 * index + 1]], seen: FxHashSet::default(), found };
            let mut steps = 0;
            let is_whole = partition.as_ref().is_some_and(|partition| {
                partition.classes.all.iter().all(|class| {
                    let plain = Request::get(door, self.host, &partition.classes.shortest(class));
                    let rules = [0, 1].map(|side| partition.contenders(class, 2 * index + side));
                    steps += rules[0].len() * rules[1].len() * (rules[0].len() + rules[1].len());
                    steps < MOST_STEPS && search.class(&plain, &rules, partition, class).is_some()
                })
            });
            if !is_whole {
                let why = Step::new(format!("the rules of {} are too many or too intricate to compare", self.host));
                search.give_up(Request::get(door, self.host, "/"), 0, why);
            }
            self.odd_paths(door, &mut search);
            found = search.found;
        }
        found
    }

    /// The automata leave out paths that are not in normal form, so those that a rule names are tried one by one.
    fn odd_paths(&self, door: Door, search: &mut Search<'_, 'a>) {
        for rule in search.sites.into_iter().flat_map(|site| &site.rules) {
            let path: &str = match &rule.path {
                PathMatch::Exact(path) | PathMatch::Segments(path) => path,
                PathMatch::Start(path, _) => path,
                PathMatch::Regex(_) => continue,
            };
            if is_in_domain(path) {
                continue;
            }
            let request = Request::get(door, self.host, path);
            let answers = self.entries.map(|entry| entry.answer(&request));
            let aspect = answers[0].outcome.as_ref().zip(answers[1].outcome.as_ref()).map(|(a, b)| a.difference(b));
            let notes = answers.each_ref().map(|answer| answer.doubts.clone());
            let sides = answers.map(|it| Side { outcome: it.outcome, origin: it.rule.and_then(|rule| rule.origin) });
            if aspect != Some(None) {
                let way =
                    Way::Rules(sides.each_ref().map(|side| side.origin.map(Origin::key)), aspect.flatten(), false);
                search.found.push(Difference { request, sides, aspect: aspect.flatten(), notes, way });
            }
        }
    }
}

impl<'s, 'a> Search<'s, 'a> {
    fn class(
        &mut self,
        plain: &Request,
        rules: &[Vec<&'s Rule<'a>>; 2],
        partition: &Partition<'_, 'a>,
        class: &TextClass,
    ) -> Option<()> {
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
                if let Some(path) = partition.classes.covering(class).into_iter().find(differs) {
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

    fn give_up(&mut self, request: Request, about: usize, why: Step) {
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
        let Some(aspect) = left.difference(right) else { return false };
        let origins = verdicts.each_ref().map(|verdict| verdict.rule().and_then(|rule| rule.origin).map(Origin::key));
        let is_deaf = |&side: &usize| self.sites[side].rules.len() == 1 && origins[side].is_none();
        let way = match (0..2).find(is_deaf) {
            Some(side) if matches!(verdicts[side].outcome, Some(Outcome::Refused)) => {
                Way::Unheard(side, request.door, None)
            }
            Some(side) => Way::Unheard(side, request.door, Some(request.host.clone())),
            None => {
                let small = request.path.to_ascii_lowercase();
                let moves = |side: usize| {
                    self.sites[side].judge(request, &small).rule().and_then(|it| it.origin).map(Origin::key)
                        != origins[side]
                };
                Way::Rules(origins, Some(aspect), small != request.path && (moves(0) || moves(1)))
            }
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

/// Whether two sites are made of the very same objects, as when a commit has left their files alone. They then agree
/// even where neither can be told.
fn are_one(left: &Site<'_>, right: &Site<'_>) -> bool {
    let is_same = |(left, right): (&Rule<'_>, &Rule<'_>)| {
        let key =
            |rule: &Rule<'_>| (rule.origin.map(|it| (std::ptr::from_ref(it.id), it.key())), rule.tie.map(|it| it.rank));
        key(left) == key(right)
            && (&left.path, &left.conditions, &left.doubt) == (&right.path, &right.conditions, &right.doubt)
            && (left.action.to_string(), left.action.template()) == (right.action.to_string(), right.action.template())
    };
    left.doubt == right.doubt
        && left.rules.len() == right.rules.len()
        && left.rules.iter().zip(&right.rules).all(is_same)
}
