//! What becomes of a request.

use std::{collections::BTreeMap, fmt, mem::discriminant};

use crate::{
    index::{Name, PortRef, Service},
    source::Place,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// `namespace/name`, and the Service's port.
    Service(Name, Option<PortRef>),
    /// The entry point answers in place of a backend that it cannot use.
    Status(u16),
}

/// A backend with its part of the requests.
#[derive(Clone, Debug)]
pub struct Share<'a> {
    pub target: Target,
    pub weight: u32,
    pub place: Place,
    /// `None` if the scope does not hold it.
    pub service: Option<&'a Service>,
    /// Why it cannot be used.
    pub flaw: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Outcome<'a> {
    Forwarded {
        shares: Vec<Share<'a>>,
        path: String,
    },
    Redirected {
        status: u16,
        location: String,
    },
    Status(u16),
    /// Nothing listens on the port.
    Refused,
}

/// In what two outcomes differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    Backend,
    Status,
    Path,
    Location,
}

impl Aspect {
    pub fn name(self) -> &'static str {
        ["backend", "status", "path", "location"][self as usize]
    }
}

impl Outcome<'_> {
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Redirected { status, .. } | Self::Status(status) => Some(*status),
            Self::Forwarded { .. } | Self::Refused => None,
        }
    }

    /// No rule takes the request.
    pub fn is_unserved(&self) -> bool {
        matches!(self, Self::Refused | Self::Status(404))
    }

    /// The first thing in which it differs from another. Two ways of not serving a request count as one.
    pub fn difference(&self, other: &Outcome<'_>) -> Option<Aspect> {
        match (self, other) {
            (Self::Forwarded { shares, path }, Outcome::Forwarded { shares: others, path: other_path }) => {
                let backend = (!are_alike(shares, others)).then_some(Aspect::Backend);
                backend.or((path != other_path).then_some(Aspect::Path))
            }
            _ if self.is_unserved() && other.is_unserved() => None,
            _ if self.status() != other.status() || self.status().is_none() => Some(Aspect::Status),
            (Self::Redirected { location, .. }, Outcome::Redirected { location: other, .. }) => {
                (canonical(location) != canonical(other)).then_some(Aspect::Location)
            }
            _ => None,
        }
    }
}

/// A Service that is not in the scope, whose port one side gives by name and the other by number.
pub fn unsure_port<'s>(left: &'s [Share<'_>], right: &[Share<'_>]) -> Option<&'s Name> {
    left.iter().filter(|share| share.service.is_none()).find_map(|share| {
        let Target::Service(name, Some(port)) = &share.target else { return None };
        let is_other_form = |it: &Share<'_>| matches!(&it.target, Target::Service(own, Some(other)) if own == name && discriminant(port) != discriminant(other));
        right.iter().any(is_other_form).then_some(name)
    })
}

/// Whether each target gets the same fraction of the requests.
fn are_alike(left: &[Share<'_>], right: &[Share<'_>]) -> bool {
    let total = |shares: &[Share<'_>]| shares.iter().map(|share| i128::from(share.weight)).sum::<i128>();
    let (mut balance, unsure) = (BTreeMap::new(), unsure_port(left, right).is_some());
    let key = |share: &Share<'_>| match &share.target {
        Target::Service(name, _) if unsure && share.service.is_none() => Target::Service(name.clone(), None),
        target => target.clone(),
    };
    for (shares, factor) in [(left, total(right)), (right, -total(left))] {
        shares.iter().for_each(|it| *balance.entry(key(it)).or_insert(0) += i128::from(it.weight) * factor);
    }
    balance.values().all(|&rest| rest == 0)
}

/// A location without its scheme's own port, and with `/` for an empty path.
fn canonical(location: &str) -> (&str, &str, &str) {
    let Some((scheme, rest)) = location.split_once("://") else { return ("", "", location) };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let host = host.strip_suffix(if scheme == "https" { ":443" } else { ":80" }).unwrap_or(host);
    (scheme, host, if path.is_empty() { "/" } else { path })
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Service(name, Some(PortRef::Number(port))) => write!(f, "{name}:{port}"),
            Self::Service(name, Some(PortRef::Name(port))) => write!(f, "{name}:{port}"),
            Self::Service(name, None) => name.fmt(f),
            Self::Status(status) => status.fmt(f),
        }
    }
}

/// Such as `shop/web:80 (90%), shop/next:80 (10%)`.
pub fn split(shares: &[Share<'_>]) -> String {
    let total: f64 = shares.iter().map(|share| f64::from(share.weight)).sum();
    let of_share = |share: &Share<'_>| match shares {
        [_] => share.target.to_string(),
        _ => format!("{} ({}%)", share.target, (f64::from(share.weight) * 1e4 / total).round() / 100.0),
    };
    shares.iter().map(of_share).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forwarded { shares, path } => write!(f, "{} as {path}", split(shares)),
            Self::Redirected { status, location } => write!(f, "{status} to {location}"),
            Self::Status(status) => status.fmt(f),
            Self::Refused => f.write_str("no listener"),
        }
    }
}
