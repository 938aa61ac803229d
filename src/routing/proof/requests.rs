//! The requests that stand for all others with one path.
//!
//! Conditions only ever ask for something. So if any request is taken by two given rules, the one that has just what
//! those two ask for is too, and one such request for each pair of rules is enough.

use std::collections::BTreeMap;

use regex_syntax::hir::Hir;

use super::classes::{Classes, Domain, containing};
use crate::routing::{
    request::Request,
    rule::{Condition, Part, Rule, Wanted},
};

const METHODS: [&str; 10] =
    ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS", "TRACE", "CONNECT", "PROPFIND"];
const MOST_REQUESTS: usize = 256;

/// Of rules whose path matches, those that can be reached.
pub fn contenders<'s, 'a>(takers: impl Iterator<Item = &'s Rule<'a>>) -> Vec<&'s Rule<'a>> {
    let mut end = None;
    let is_open = |rule: &&Rule<'a>| {
        let rank = rule.tie.map(|tie| tie.rank);
        let is_open = end.is_none_or(|end: Option<usize>| end.is_some() && end == rank);
        end = end.or((rule.conditions.is_empty() && rule.doubt.is_none()).then_some(rank));
        is_open
    };
    takers.take_while(is_open).collect()
}

/// What a request needs so that some rules can be told from those beside them.
pub struct Askers<'s, 'a> {
    /// Those of all the rules, by what they look at.
    conditions: BTreeMap<&'s Part<'a>, Vec<&'s Condition<'a>>>,
}

impl<'s, 'a> Askers<'s, 'a> {
    pub fn new(rules: impl Iterator<Item = &'s Rule<'a>>) -> Askers<'s, 'a> {
        let mut conditions = BTreeMap::<_, Vec<_>>::new();
        rules.flat_map(|rule| &rule.conditions).for_each(|it| conditions.entry(&it.part).or_default().push(it));
        Askers { conditions }
    }

    /// The least requests that meet the conditions of some rules. `None` if there are too many kinds of them.
    pub fn requests(&self, plain: &Request, rules: &[&Rule<'a>]) -> Option<Vec<Request>> {
        let mut wanted = BTreeMap::<&Part<'a>, Vec<&Condition<'a>>>::new();
        rules.iter().flat_map(|rule| &rule.conditions).for_each(|it| wanted.entry(&it.part).or_default().push(it));
        let is_free =
            |method: &&str| self.conditions.get(&Part::Method).is_none_or(|all| all.iter().all(|it| !it.takes(method)));
        let mut requests = vec![Request { method: METHODS.into_iter().find(is_free)?.into(), ..plain.clone() }];
        for (part, own) in &wanted {
            let values = self.values(part, own)?;
            let with = |request: &Request| {
                values.iter().map(|value| self.with(request.clone(), part, value)).collect::<Vec<_>>()
            };
            requests = requests.iter().flat_map(with).collect();
            if requests.len() > MOST_REQUESTS {
                return None;
            }
        }
        requests.retain(|request| rules.iter().all(|rule| rule.unmet(request).is_none()));
        Some(requests)
    }

    /// One of each class of values that meets some conditions on a part.
    fn values(&self, part: &Part<'a>, own: &[&Condition<'a>]) -> Option<Vec<String>> {
        let literal = own.iter().find_map(|it| if let Wanted::Text(text) = it.wanted { Some(text) } else { None });
        let mut values = match literal {
            Some(text) => vec![text.to_owned()],
            None => {
                let pattern = |it: &&Condition<'a>| match &it.wanted {
                    Wanted::Text(text) => Hir::literal(text.as_bytes()),
                    Wanted::Regex(expression) => containing(expression.hir.clone()),
                };
                let patterns: Vec<Hir> = self.conditions.get(part)?.iter().map(pattern).collect();
                let classes = Classes::of(&patterns, Domain::Values)?;
                classes.all.iter().map(|class| classes.shortest(class)).collect()
            }
        };
        values.retain(|value| own.iter().all(|it| it.takes(value)));
        Some(values)
    }

    fn with(&self, mut request: Request, part: &Part<'a>, value: &str) -> Request {
        match part {
            Part::Method => request.method = value.into(),
            Part::Header(name) => request.headers.push((name.clone(), value.into())),
            Part::Parameter(name) => request.parameters.push(((*name).into(), value.into())),
            Part::Cookie(name) => match request.headers.iter_mut().find(|(own, _)| own == "cookie") {
                // A rule that matches the whole header has had its way.
                Some((_, line)) if line.split(';').any(|pair| pair.trim().starts_with(&format!("{name}="))) => {}
                Some((_, line)) => *line += &format!("; {name}={value}"),
                None => {
                    // Such a rule may miss the cookie beside another.
                    let is_matched_whole = self.conditions.contains_key(&Part::Header("cookie".into()));
                    let other = if is_matched_whole { "; other=1" } else { "" };
                    request.headers.push(("cookie".into(), format!("{name}={value}{other}")));
                }
            },
        }
        request
    }
}
