//! The classes of paths that the rules of some sites tell apart.

use regex_syntax::hir::Hir;
use rustc_hash::FxHashMap;

use super::{
    classes::{Classes, Domain, TextClass, pattern},
    requests::contenders,
};
use crate::routing::{
    expression::Case,
    rule::{PathMatch, Rule},
    site::Site,
};

pub struct Partition<'s, 'a> {
    pub classes: Classes,
    sites: &'s [Site<'a>],
    /// For each pattern of a rule, the positions of the sites and rules that have it.
    users: Vec<Vec<(usize, usize)>>,
}

fn key<'p>(path: &'p PathMatch<'_>) -> (u8, &'p str, Case) {
    match path {
        PathMatch::Exact(text) => (0, text, Case::Sensitive),
        PathMatch::Segments(text) => (1, text, Case::Sensitive),
        PathMatch::Start(text, case) => (2, text, *case),
        PathMatch::Regex(expression) => (3, &expression.source, expression.case),
    }
}

impl<'s, 'a> Partition<'s, 'a> {
    /// `finer` are further patterns to tell paths apart by. `None` if the automaton is too large.
    pub fn new(sites: &'s [Site<'a>], finer: Vec<Hir>, domain: Domain) -> Option<Partition<'s, 'a>> {
        let (mut patterns, mut users, mut numbers) = (Vec::new(), Vec::<Vec<_>>::new(), FxHashMap::default());
        for (site, rules) in sites.iter().map(|site| &site.rules).enumerate() {
            for (at, rule) in rules.iter().enumerate() {
                let number = *numbers.entry(key(&rule.path)).or_insert_with(|| {
                    patterns.push(pattern(&rule.path));
                    users.push(Vec::new());
                    users.len() - 1
                });
                users[number].push((site, at));
            }
        }
        let ignores_case = numbers.keys().any(|(.., case)| *case == Case::Ignored);
        patterns.extend(finer);
        let classes = Classes::of(&patterns, if ignores_case { domain } else { Domain::Paths })?;
        Some(Partition { classes, sites, users })
    }

    /// The rules of a site whose path matches those of a class, in their order.
    pub fn takers(&self, class: &TextClass, site: usize) -> Vec<&'s Rule<'a>> {
        let users = class.patterns.iter().filter_map(|&number| self.users.get(number)).flatten();
        let mut positions: Vec<usize> = users.filter(|(own, _)| *own == site).map(|(_, at)| *at).collect();
        positions.sort_unstable();
        positions.into_iter().map(|at| &self.sites[site].rules[at]).collect()
    }

    /// Those of them that no earlier one hides altogether.
    pub fn contenders(&self, class: &TextClass, site: usize) -> Vec<&'s Rule<'a>> {
        contenders(self.takers(class, site).into_iter())
    }
}
