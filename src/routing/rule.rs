//! One rule, whatever dialect it was written in.

use std::{fmt, sync::Arc};

use super::{
    expression::{Case, Expression},
    outcome::{Outcome, Share, Target, split},
    request::Request,
    template::Template,
};
use crate::{index::Identity, source::Place};

#[derive(Clone, Debug, PartialEq)]
pub enum PathMatch<'a> {
    Exact(&'a str),
    /// Whole segments. It has no slash at its end, so that the root is empty.
    Segments(&'a str),
    /// Any path that starts with it, also in the middle of a segment.
    Start(String, Case),
    Regex(Arc<Expression>),
}

impl<'a> PathMatch<'a> {
    pub const ANY: PathMatch<'static> = PathMatch::Segments("");

    pub fn prefix(path: &'a str) -> PathMatch<'a> {
        PathMatch::Segments(path.trim_end_matches('/'))
    }

    pub fn takes(&self, path: &str) -> bool {
        match self {
            Self::Exact(own) => *own == path,
            Self::Segments(own) => path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
            Self::Start(own, Case::Sensitive) => path.starts_with(own),
            Self::Start(own, Case::Ignored) => path.get(..own.len()).is_some_and(|it| it.eq_ignore_ascii_case(own)),
            Self::Regex(expression) => expression.is_match(path),
        }
    }
}

impl fmt::Display for PathMatch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(path) => write!(f, "exact {path}"),
            Self::Segments("") => f.write_str("prefix /"),
            Self::Segments(path) => write!(f, "prefix {path}"),
            Self::Start(path, Case::Sensitive) => write!(f, "prefix {path}"),
            Self::Start(path, Case::Ignored) => write!(f, "regex ^{path}"),
            Self::Regex(expression) => write!(f, "regex {}", expression.source),
        }
    }
}

/// A part of a request beside its host and path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part<'a> {
    Method,
    /// In lower case.
    Header(String),
    Parameter(&'a str),
    Cookie(&'a str),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wanted<'a> {
    Text(&'a str),
    Regex(Arc<Expression>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition<'a> {
    pub part: Part<'a>,
    pub wanted: Wanted<'a>,
}

impl Condition<'_> {
    pub fn holds(&self, request: &Request) -> bool {
        let value = match &self.part {
            Part::Method => Some(request.method.as_str()),
            Part::Header(name) => request.header(name),
            Part::Parameter(name) => request.parameter(name),
            Part::Cookie(name) => request.cookie(name),
        };
        value.is_some_and(|value| self.takes(value))
    }

    pub fn takes(&self, value: &str) -> bool {
        match &self.wanted {
            Wanted::Text(text) => *text == value,
            Wanted::Regex(expression) => expression.is_match(value),
        }
    }

    /// What it looks at, the name of that, and the value that it wants. A report may have to hide the value.
    pub fn parts(&self) -> (&'static str, &str, String) {
        let value = match &self.wanted {
            Wanted::Text(text) => (*text).to_owned(),
            Wanted::Regex(expression) => format!("~{}", expression.source),
        };
        match &self.part {
            Part::Method => ("method", "", value),
            Part::Header(name) => ("header", name, value),
            Part::Parameter(name) => ("query", name, value),
            Part::Cookie(name) => ("cookie", name, value),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Action<'a> {
    /// An empty path is forwarded as `/`, unless `if_empty` gives a status for it.
    Forward {
        shares: Vec<Share<'a>>,
        path: Template,
        if_empty: Option<u16>,
    },
    Redirect {
        status: u16,
        location: Template,
    },
    Status(u16),
    Refuse,
    /// With the reason.
    Unknown(String),
}

impl<'a> Action<'a> {
    pub fn forward(shares: Vec<Share<'a>>) -> Action<'a> {
        Action::Forward { shares, path: Template::unchanged(), if_empty: None }
    }

    /// `None` if it is unknown.
    pub fn outcome(&self, path: &str) -> Option<Outcome<'a>> {
        self.outcome_of(path, path)
    }

    /// The same where the entry point has normalised the path that was sent.
    pub fn outcome_of(&self, sent: &str, matched: &str) -> Option<Outcome<'a>> {
        Some(match self {
            Self::Forward { shares, path: template, if_empty } => {
                let path = template.fill(sent, matched);
                match (failure(shares), if_empty) {
                    (_, Some(status)) if path.is_empty() => Outcome::Status(*status),
                    (Some(status), _) => Outcome::Status(status),
                    _ if path.is_empty() => Outcome::Forwarded { shares: shares.clone(), path: "/".into() },
                    _ => Outcome::Forwarded { shares: shares.clone(), path },
                }
            }
            Self::Redirect { status, location } => {
                Outcome::Redirected { status: *status, location: location.fill(sent, matched) }
            }
            Self::Status(status) => Outcome::Status(*status),
            Self::Refuse => Outcome::Refused,
            Self::Unknown(_) => return None,
        })
    }

    /// What it makes of the path, if that shows in its outcome.
    pub fn template(&self) -> Option<&Template> {
        match self {
            Self::Forward { path: template, .. } | Self::Redirect { location: template, .. } => Some(template),
            Self::Status(_) | Self::Refuse | Self::Unknown(_) => None,
        }
    }

    pub fn shares(&self) -> &[Share<'a>] {
        if let Self::Forward { shares, .. } = self { shares } else { &[] }
    }
}

/// The status, if none of the backends can be used.
fn failure(shares: &[Share<'_>]) -> Option<u16> {
    let status = |share: &Share<'_>| if let Target::Status(status) = share.target { Some(status) } else { None };
    shares.iter().try_fold(500, |_, share| status(share))
}

impl fmt::Display for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forward { shares, path, .. } => match failure(shares) {
                Some(status) => status.fmt(f),
                None if *path == Template::unchanged() => f.write_str(&split(shares)),
                None => write!(f, "{} as {}", split(shares), path.outline()),
            },
            Self::Redirect { status, location } => write!(f, "{status} to {}", location.outline()),
            Self::Status(status) => status.fmt(f),
            Self::Refuse => f.write_str("no listener"),
            Self::Unknown(_) => f.write_str("cannot tell"),
        }
    }
}

/// Where a rule is written.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    pub id: &'a Identity,
    pub place: Place,
    /// In `spec.rules`, and in that rule's paths or matches. `None` for a rule that follows from others.
    pub positions: Option<(u32, Option<u32>)>,
}

pub type Key = (Place, Place, Option<(u32, Option<u32>)>);

impl<'a> Origin<'a> {
    pub fn implied(id: &'a Identity, place: Place) -> Origin<'a> {
        Origin { id, place, positions: None }
    }

    /// Tells it from every other rule, also from one that an alias gives the same place.
    pub fn key(self) -> Key {
        (self.id.place, self.place, self.positions)
    }

    pub fn field(self) -> String {
        match self.positions {
            Some((rule, Some(at))) if self.id.kind.as_str() == "Ingress" => {
                format!("spec.rules[{rule}].http.paths[{at}].path")
            }
            Some((rule, Some(at))) => format!("spec.rules[{rule}].matches[{at}]"),
            Some((rule, None)) => format!("spec.rules[{rule}]"),
            None => "spec".into(),
        }
    }
}

/// Something on a request's way, with where it is written.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub text: String,
    pub place: Option<Place>,
}

impl Step {
    pub fn at(place: Place, text: impl Into<String>) -> Step {
        Step { text: text.into(), place: Some(place) }
    }

    pub fn new(text: impl Into<String>) -> Step {
        Step { text: text.into(), place: None }
    }
}

/// Rules of one rank from different objects are tried by age, which a repository does not show.
#[derive(Clone, Copy, Debug)]
pub struct Tie<'a> {
    pub rank: usize,
    pub owner: &'a Identity,
}

#[derive(Clone, Debug)]
pub struct Rule<'a> {
    /// `None` for what the entry point does by itself.
    pub origin: Option<Origin<'a>>,
    /// The hostname that it is written for, which is empty for all.
    pub host: &'a str,
    pub path: PathMatch<'a>,
    pub conditions: Vec<Condition<'a>>,
    pub action: Action<'a>,
    /// Why it may leave a request that it matches to the later rules.
    pub doubt: Option<Step>,
    pub tie: Option<Tie<'a>>,
    /// Its filters and annotations.
    pub steps: Vec<Step>,
}

impl<'a> Rule<'a> {
    pub fn new(origin: Option<Origin<'a>>, host: &'a str, path: PathMatch<'a>, action: Action<'a>) -> Rule<'a> {
        Rule { origin, host, path, conditions: Vec::new(), action, doubt: None, tie: None, steps: Vec::new() }
    }

    /// What is done with any request that comes this far.
    pub fn rest(action: Action<'a>) -> Rule<'a> {
        Rule::new(None, "", PathMatch::ANY, action)
    }

    pub fn doubted(self, doubt: Step) -> Rule<'a> {
        Rule { doubt: self.doubt.or(Some(doubt)), ..self }
    }

    /// Stands for rules of an object that cannot be read.
    pub fn unreadable(origin: Origin<'a>, host: &'a str) -> Rule<'a> {
        let why = format!("a placeholder hides what {} matches", origin.id.label());
        Rule::new(Some(origin), host, PathMatch::ANY, Action::Unknown(why.clone())).doubted(Step::at(origin.place, why))
    }

    /// Its origin, if the user wrote it as a path or a match.
    pub fn written(&self) -> Option<Origin<'a>> {
        self.origin.filter(|origin| origin.positions.is_some())
    }

    pub fn unmet(&self, request: &Request) -> Option<&Condition<'a>> {
        self.conditions.iter().find(|condition| !condition.holds(request))
    }
}
