//! A request for each way in which two entry points differ.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    classes::{Domain, is_in_domain},
    partition::Partition,
    rewrites::refinements,
    search::{Difference, Search, Side, Way},
};
use crate::routing::{
    entry::Entry,
    hosts,
    request::{Door, Request},
    rule::{Origin, PathMatch, Rule, Step},
    site::Site,
};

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
        let partition =
            Partition::new(&sites, templates.filter_map(refinements).flatten().collect(), Domain::PathsByCase);
        let mut found = Vec::new();
        for (index, &door) in self.doors.iter().enumerate().filter(|(index, _)| !are_alike[*index]) {
            let pair = [&sites[2 * index], &sites[2 * index + 1]];
            let mut search = Search {
                sites: pair,
                first: 2 * index,
                partition: partition.as_ref(),
                seen: FxHashSet::default(),
                found,
            };
            if search.all_classes(door, self.host).is_none() {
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
