//! The formats of `kubevet route` and `kubevet routes`.

pub mod answer;
pub mod differences;
pub mod listing;

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    disclosure::{named_value, remark},
    engine::Analysis,
    index::PortRef,
    report::text::{portable, printable},
    routing::{Outcome, Request, Rule, Share, Step, Target},
    source::Place,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// One JSON document, for scripts
    Json,
    /// Tables, for a pull request
    Markdown,
}

/// A line that the user wrote.
#[derive(Clone, Serialize)]
struct Line {
    file: String,
    line: usize,
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", printable(&self.file), self.line)
    }
}

/// A sentence, with the line that it is about.
#[derive(Clone, Serialize)]
struct Remark {
    message: String,
    #[serde(flatten)]
    at: Option<Line>,
}

impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&printable(&self.message))?;
        self.at.iter().try_for_each(|at| write!(f, " ({at})"))
    }
}

/// The user's lines for some places, which may lie in built text.
struct Lines(FxHashMap<Place, Line>);

impl Lines {
    fn of(analysis: &Analysis, places: impl IntoIterator<Item = Place>) -> Lines {
        let mut pairs: Vec<(Place, Place)> = places.into_iter().map(|place| (place, place)).collect();
        analysis.relocate(pairs.iter_mut().map(|(_, moved)| moved));
        let sources = analysis.sources();
        let line = |Place { file, span }| Line {
            file: portable(&sources.path(file)),
            line: sources.get(file).position(span.start).line,
        };
        Lines(pairs.into_iter().map(|(place, moved)| (place, line(moved))).collect())
    }

    fn at(&self, place: Place) -> Option<Line> {
        self.0.get(&place).cloned()
    }

    fn remark(&self, step: &Step) -> Remark {
        Remark { message: remark(&step.text).into(), at: step.place.and_then(|place| self.at(place)) }
    }
}

/// What a rule matches, such as `prefix /api, header x-version: 2`.
fn matching(rule: &Rule<'_>) -> String {
    let of_condition = |(part, name, value): (&str, &str, String)| match name {
        "" => format!(", {part} {value}"),
        _ => format!(", {part} {name}: {}", named_value(name, &value)),
    };
    rule.conditions.iter().map(|it| of_condition(it.parts())).fold(rule.path.to_string(), |all, it| all + &it)
}

/// With the values hidden that may be credentials.
fn disclosed(request: &Request) -> Request {
    let mut request = request.clone();
    for (name, value) in request.headers.iter_mut().chain(&mut request.parameters) {
        *value = named_value(name, value).into();
    }
    request
}

fn request_line(request: &Request) -> String {
    let request = disclosed(request);
    let headers: Vec<String> = request.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    if headers.is_empty() { request.to_string() } else { format!("{request} with {}", headers.join(", ")) }
}

fn request_json(request: &Request) -> Value {
    let request = disclosed(request);
    let headers: Vec<String> = request.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    json!({"method": request.method, "url": request.url(), "headers": headers})
}

fn share_json(share: &Share<'_>) -> Option<Value> {
    let Target::Service(service, port) = &share.target else { return None };
    let port = port.as_ref().map(|port| match port {
        PortRef::Number(number) => json!(number),
        PortRef::Name(name) => json!(name.as_str()),
    });
    Some(json!({"service": service.as_str(), "port": port, "weight": share.weight}))
}

/// `status`, `backends`, `path` and `location`, which are all empty for what cannot be told.
fn outcome_json(outcome: Option<&Outcome<'_>>) -> Value {
    let (shares, path, location) = match outcome {
        Some(Outcome::Forwarded { shares, path }) => (&shares[..], Some(remark(path)), None),
        Some(Outcome::Redirected { location, .. }) => (&[][..], None, Some(remark(location))),
        _ => (&[][..], None, None),
    };
    let backends: Vec<Value> = shares.iter().filter_map(share_json).collect();
    json!({"status": outcome.and_then(Outcome::status), "backends": backends, "path": path, "location": location})
}

fn outcome_text(outcome: Option<&Outcome<'_>>) -> String {
    outcome.map_or("cannot tell".into(), |outcome| remark(&outcome.to_string()).into())
}
