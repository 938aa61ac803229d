//! From the matches, filters and backends of an HTTPRoute to rules.

use std::sync::Arc;

use crate::{
    index::{Destination, Filter, HttpMatch, HttpRule, Maybe, PathEdit, Route},
    routing::{
        backends::Backends,
        expression::{Case, Expression},
        outcome::{Share, Target},
        request::Door,
        rule::{Action, Condition, Origin, Part, PathMatch, Rule, Step, Wanted},
        site::Claim,
        template::{Piece, Template},
    },
};

/// The kind of path, its length, a method, and the counts of headers and parameters.
pub type Rank = (Level, usize, bool, usize, usize);

/// The standard leaves the rank of a regex open, so it may come first, and surely comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Last,
    Prefix,
    Exact,
    Perhaps,
}

pub struct Context<'c, 'a> {
    pub route: &'a Route,
    pub door: Door,
    /// Of the request.
    pub host: &'c str,
    /// What the route and the listener have in common.
    pub shown: &'a str,
    pub backends: &'c Backends<'a>,
    pub doubt: Option<Step>,
}

impl<'a> Context<'_, 'a> {
    pub fn add_claims(&self, claims: &mut Vec<Claim<'a, Rank>>) {
        let route = self.route;
        let mut claim = |rank, mut rule: Rule<'a>| {
            rule.doubt = rule.doubt.or_else(|| self.doubt.clone());
            claims.push(Claim { rank, owner: &route.id, created: route.created.as_ref(), rules: vec![rule] });
        };
        let (first, whole) = ((Level::Perhaps, 0, false, 0, 0), Origin::implied(&route.id, route.id.place));
        let Some(rules) = &route.rules else {
            let why = format!("{} may take it, and gRPC is not followed", route.id.label());
            let rule = Rule::new(Some(whole), self.shown, PathMatch::ANY, Action::Unknown(why.clone()));
            let conditions = vec![Condition { part: Part::Method, wanted: Wanted::Text("POST") }];
            return claim(first, Rule { conditions, ..rule.doubted(Step::at(whole.place, why)) });
        };
        if rules.is_open || rules.iter().any(|rule| rule.matches.is_open) {
            claim(first, Rule::unreadable(whole, self.shown));
        }
        for (rule, entry) in rules.iter().flat_map(|rule| rule.matches.iter().map(move |entry| (rule, entry))) {
            let origin = Origin { id: &route.id, place: entry.place, positions: Some((rule.position, entry.position)) };
            let Some((kind, path)) = &entry.path else {
                claim(first, Rule::unreadable(origin, self.shown));
                continue;
            };
            let (conditions, doubt) = conditions(entry);
            let rank = |level, length| {
                (level, length, entry.method != Maybe::Unset, entry.headers.len(), entry.parameters.len())
            };
            let lowered = |path: PathMatch<'a>| Rule {
                conditions: conditions.clone(),
                doubt: doubt.map(|text| Step::at(entry.place, text)),
                steps: rule.filters.iter().map(|it| Step::at(it.place, describe(&it.value))).collect(),
                ..Rule::new(Some(origin), self.shown, path.clone(), self.action(rule, &path))
            };
            match kind.as_str() {
                "Exact" => claim(rank(Level::Exact, 0), lowered(PathMatch::Exact(path))),
                "PathPrefix" => {
                    claim(rank(Level::Prefix, path.trim_end_matches('/').len()), lowered(PathMatch::prefix(path)));
                }
                _ => {
                    let regex =
                        |source: &str| Some(PathMatch::Regex(Arc::new(Expression::new(source, Case::Sensitive)?)));
                    let why = "how a RegularExpression matches and ranks depends on the implementation";
                    claim(first, lowered(regex(path).unwrap_or(PathMatch::ANY)).doubted(Step::at(entry.place, why)));
                    if let Some(whole) = regex(path).and(regex(&format!("^(?:{path})$"))) {
                        claim(rank(Level::Last, 0), lowered(whole));
                    }
                }
            }
        }
    }

    fn action(&self, rule: &'a HttpRule, matched: &PathMatch<'a>) -> Action<'a> {
        self.try_action(rule, matched).unwrap_or_else(Action::Unknown)
    }

    fn try_action(&self, rule: &'a HttpRule, matched: &PathMatch<'a>) -> Result<Action<'a>, String> {
        if rule.filters.is_open || rule.backends.is_open {
            return Err("a placeholder hides a filter or a backend of the rule".into());
        }
        let mut path = Template::unchanged();
        for filter in rule.filters.iter() {
            match &filter.value {
                Filter::Extension(name) => {
                    return Err(format!("what the filter {name} does depends on the implementation"));
                }
                Filter::Redirect { status, scheme, host, port, path } => {
                    let mut door = match scheme.as_deref() {
                        Some("https") => Door::HTTPS,
                        Some(_) => Door::HTTP,
                        None => self.door,
                    };
                    door.port = port.unwrap_or(door.port);
                    let start = Piece::Text(door.url(host.as_deref().unwrap_or(self.host)));
                    let location = Template::of([start].into_iter().chain(edited(path.as_ref(), matched)?));
                    return Ok(Action::Redirect { status: *status, location });
                }
                Filter::Rewrite { path: edit, .. } => path = Template::of(edited(edit.as_ref(), matched)?),
                Filter::Aside(_) => {}
            }
        }
        let shares = rule.backends.iter().filter(|it| it.weight > 0).map(|it| self.share(it));
        Ok(Action::Forward { shares: shares.collect::<Result<_, _>>()?, path, if_empty: None })
    }

    fn share(&self, destination: &Destination) -> Result<Share<'a>, String> {
        let share = self.backends.share(destination, &self.route.id, 500);
        let flaw = match (&destination.other_kind, self.backends.is_granted(&self.route.id, destination)) {
            _ if destination.is_filtered => {
                return Err("what a backend's own filter does depends on the implementation".into());
            }
            (Some(kind), _) if self.backends.may_be_backend(kind) => {
                return Err(format!("where the {kind} {} leads depends on the implementation", destination.name));
            }
            (Some(kind), _) => format!("a {kind} is no kind of backend"),
            (None, None) => return Err(format!("the scope holds no ReferenceGrant for {}", share.target)),
            (None, Some(false)) => format!("no ReferenceGrant allows the reference to {}", destination.name),
            (None, Some(true)) => return Ok(share),
        };
        Ok(Share { target: Target::Status(500), flaw: Some(flaw), service: None, ..share })
    }
}

/// Those that can be told, and why others cannot.
fn conditions(entry: &HttpMatch) -> (Vec<Condition<'_>>, Option<&'static str>) {
    let method = entry.method.get().map(|it| Condition { part: Part::Method, wanted: Wanted::Text(it) });
    let mut conditions: Vec<_> = method.into_iter().collect();
    let is_open = entry.method == Maybe::Unknown || entry.headers.is_open || entry.parameters.is_open;
    let mut doubt = is_open.then_some("a placeholder hides a part of the match");
    let headers = entry.headers.iter().map(|it| (Part::Header(it.name.to_ascii_lowercase()), it));
    for (part, wanted) in headers.chain(entry.parameters.iter().map(|it| (Part::Parameter(&it.name), it))) {
        // Of two entries with one name, only the first counts.
        if conditions.iter().any(|earlier| earlier.part == part) {
            continue;
        }
        // Any implementation needs the regex to match at least a part of the value.
        let wanted = match wanted.is_regex {
            false => Some(Wanted::Text(&wanted.value)),
            true => {
                doubt = Some("how a RegularExpression matches depends on the implementation");
                Expression::new(&wanted.value, Case::Ignored).map(|it| Wanted::Regex(Arc::new(it)))
            }
        };
        conditions.extend(wanted.map(|wanted| Condition { part, wanted }));
    }
    (conditions, doubt)
}

fn edited(edit: Option<&PathEdit>, matched: &PathMatch<'_>) -> Result<Vec<Piece>, String> {
    Ok(match (edit, matched) {
        (None, _) => vec![Piece::Rest(0)],
        (Some(PathEdit::Whole(path)), _) => vec![Piece::Text(path.to_string())],
        (Some(PathEdit::Prefix(new)), PathMatch::Segments(old)) => {
            vec![Piece::Text(new.trim_end_matches('/').into()), Piece::Rest(old.len())]
        }
        (Some(PathEdit::Prefix(_)), _) => return Err("ReplacePrefixMatch needs a match of type PathPrefix".into()),
    })
}

fn describe(filter: &Filter) -> String {
    match filter {
        Filter::Redirect { .. } => "RequestRedirect".into(),
        Filter::Rewrite { host: Some(host), .. } => format!("URLRewrite, with the host {host}"),
        Filter::Rewrite { .. } => "URLRewrite".into(),
        Filter::Aside(kind) => kind.to_string(),
        Filter::Extension(name) => name.clone(),
    }
}
