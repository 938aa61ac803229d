//! The requests that the config says must reach a Service, or get a status.

use crate::{
    diagnostic::{Finding, Quoted, Rule, alternatives, nearest},
    routing::{Answer, Backends, Entries, Objects, Outcome, Request, Target},
    scope::{Basis, Indexed},
    source::{FileId, Place},
    yaml::{Kind, Node, Style},
};

const KEYS: [&str; 8] = ["url", "expect", "method", "headers", "path", "location", "via", "scope"];
const EXAMPLE: &str = "write it like `{url: https://shop.example.com/api/v1, expect: shop/api}`";

#[derive(Clone, Debug)]
enum Wanted {
    /// Each as `namespace/name`, perhaps with `:port`.
    Services(Vec<String>),
    Status(u16),
}

#[derive(Clone, Debug)]
pub struct RouteExpectation {
    request: Request,
    wanted: Wanted,
    /// The forwarded path, or the location of a redirect.
    target: Option<String>,
    via: Option<String>,
    scope: Option<String>,
    place: Place,
}

pub fn is_one(entry: Node<'_>) -> bool {
    entry.kind() == Kind::Map && entry.get("url").is_some()
}

pub fn parse(file: FileId, entry: Node<'_>) -> Result<RouteExpectation, Box<Finding>> {
    let wrong = |span, message: String, help: &str| {
        Box::new(Finding::new(Rule::Expectation, Place { file, span }, message).with_help(help))
    };
    for field in entry.children() {
        let (key, span) = (field.key(), field.key_span().unwrap_or_default());
        if !KEYS.contains(&key) {
            let help = nearest(key, KEYS)
                .map_or(format!("write {}", alternatives(&KEYS)), |near| format!("did you mean `{near}`?"));
            return Err(wrong(span, format!("{} is not a key of an expectation with a `url`", Quoted(key)), &help));
        }
        let is_flat = |kind| field.kind() == kind && field.children().all(|it| !it.is_collection());
        match key {
            "headers" if !is_flat(Kind::Map) => {
                return Err(wrong(span, "`headers` must be a map".into(), "write `{X-Version: 2}`"));
            }
            "headers" => {}
            "expect" if is_flat(Kind::List) && !field.is_empty() => {}
            _ if field.is_collection() || field.is_null() => {
                return Err(wrong(span, format!("`{key}` must be a single value"), EXAMPLE));
            }
            _ => {}
        }
    }
    let text = |key| entry.get(key).map(|node| node.text().to_owned());
    let expect = entry
        .get("expect")
        .ok_or_else(|| wrong(entry.highlight(), "the expectation has no `expect`".into(), EXAMPLE))?;
    let names: Vec<&str> =
        if expect.is_collection() { expect.children().map(Node::text).collect() } else { vec![expect.text()] };
    let wanted = match names[0].parse() {
        Ok(status @ 100..=599) if names.len() == 1 => Wanted::Status(status),
        _ if names.iter().all(|name| name.contains('/')) => {
            Wanted::Services(names.iter().map(|&name| name.into()).collect())
        }
        _ => {
            let help = "write a Service as `namespace/name`, a list of them, or a status";
            return Err(wrong(
                expect.highlight(),
                format!("{} cannot be expected of a request", Quoted(&names.join(", "))),
                help,
            ));
        }
    };
    let (own, other) = if matches!(wanted, Wanted::Status(_)) { ("location", "path") } else { ("path", "location") };
    if let Some(field) = entry.get(other) {
        let help = "`path` goes with a Service, and `location` with a status";
        return Err(wrong(field.highlight(), format!("`{other}` does not go with this `expect`"), help));
    }
    let headers =
        entry.get("headers").into_iter().flat_map(Node::children).map(|it| format!("{}: {}", it.key(), it.text()));
    let request = Request::parse(
        &text("url").unwrap_or_default(),
        text("method").as_deref().unwrap_or("GET"),
        &headers.collect::<Vec<_>>(),
    );
    let request =
        request.map_err(|(message, help)| wrong(entry.get("url").unwrap_or(entry).highlight(), message, help))?;
    let place = Place { file, span: if entry.style() == Style::Flow { entry.span() } else { entry.highlight() } };
    Ok(RouteExpectation { request, wanted, target: text(own), via: text("via"), scope: text("scope"), place })
}

/// An expectation must hold at each entry point that serves its host, and there must be one.
pub fn check(expectations: &[RouteExpectation], scopes: &[Indexed<'_>]) -> Vec<Finding> {
    let backends: Vec<_> = scopes.iter().map(|scope| Backends::new(&scope.index, scope)).collect();
    let entries: Vec<_> =
        scopes.iter().zip(&backends).map(|(it, own)| Entries::new(&Objects::of(&it.index), own)).collect();
    let has_cluster = scopes.iter().any(|scope| scope.basis == Basis::Deployed);
    let mut findings = Vec::new();
    for expectation in expectations {
        let is_wanted = |scope: &Indexed<'_>| match &expectation.scope {
            Some(name) => scope.answers_to(name),
            None => !has_cluster || matches!(scope.basis, Basis::Deployed | Basis::Declared),
        };
        let mut answers = Vec::new();
        for (scope, entries) in scopes.iter().zip(&entries).filter(|(scope, _)| is_wanted(scope)) {
            let own = entries.answers(&expectation.request, expectation.via.as_deref());
            answers.extend(own.into_iter().map(|answer| (scope, answer)));
        }
        if answers.iter().any(|(_, answer)| answer.is_relevant) {
            answers.retain(|(_, answer)| answer.is_relevant);
        } else {
            answers.truncate(1);
        }
        if answers.is_empty() {
            let choices =
                Entries::choices(entries.iter().flat_map(|it| &it.0), expectation.via.as_deref().unwrap_or_default());
            let (message, help) = match (&expectation.scope, &expectation.via) {
                (Some(name), _) if !scopes.iter().any(is_wanted) => {
                    (format!("there is no scope {}", Quoted(name)), None)
                }
                (_, Some(name)) => (format!("there is no Gateway or class {}", Quoted(name)), Some(choices)),
                _ => ("the manifests hold no Ingress, Gateway or HTTPRoute".into(), None),
            };
            findings.push(Finding { help, ..expectation.finding(message, "no entry point") });
        }
        for (scope, mut answer) in answers {
            answer.weigh_gaps(scope);
            findings.extend(expectation.judge(&answer, (scopes.len() > 1).then_some(scope)));
        }
    }
    findings
}

impl RouteExpectation {
    /// `failure` lets a baseline tell it from the others.
    fn finding(&self, message: String, failure: &str) -> Finding {
        let Request { method, door, host, path, .. } = &self.request;
        let instance = format!("{method} {}{path} {}: {failure}", door.url(host), self.expected());
        Finding { instance: Some(instance.into()), ..Finding::new(Rule::Expectation, self.place, message) }
    }

    fn expected(&self) -> String {
        match (&self.wanted, &self.target) {
            (Wanted::Services(names), None) => names.join(", "),
            (Wanted::Services(names), Some(path)) => format!("{} as {path}", names.join(", ")),
            (Wanted::Status(status), None) => status.to_string(),
            (Wanted::Status(status), Some(location)) => format!("{status} to {location}"),
        }
    }

    fn is_met_by(&self, outcome: &Outcome<'_>) -> bool {
        let names = |name: &str, target: &Target| matches!(target, Target::Service(service, _) if service.as_str() == name || target.to_string() == name);
        match (&self.wanted, outcome) {
            (Wanted::Services(wanted), Outcome::Forwarded { shares, path }) => {
                shares.iter().all(|share| wanted.iter().any(|name| names(name, &share.target)))
                    && wanted.iter().all(|name| shares.iter().any(|share| names(name, &share.target)))
                    && self.target.as_ref().is_none_or(|wanted| wanted == path)
            }
            (Wanted::Status(status), _) => match &self.target {
                Some(location) => {
                    outcome.difference(&Outcome::Redirected { status: *status, location: location.clone() }).is_none()
                }
                None => outcome.status() == Some(*status) || *status == 404 && outcome.is_unserved(),
            },
            (Wanted::Services(_), _) => false,
        }
    }

    fn judge(&self, answer: &Answer<'_, '_>, scope: Option<&Indexed<'_>>) -> Option<Finding> {
        let entry = answer.entry.title();
        let (mut message, failure) = match &answer.outcome {
            Some(outcome) if self.is_met_by(outcome) => return None,
            Some(outcome) => {
                let (found, expected) = (outcome.to_string(), self.expected());
                (format!("through {entry} this request gets {}, not {}", Quoted(&found), Quoted(&expected)), found)
            }
            None => (format!("cannot tell where {entry} sends this request"), "unknown".into()),
        };
        message.extend(scope.map(|scope| format!(" (in scope {})", Quoted(&scope.name))));
        let scope = scope.filter(|it| it.basis != Basis::Guessed).map(|it| format!(" in {}", it.name_in_config));
        let mut finding =
            self.finding(message, &format!("{failure} via {}{}", answer.entry.name, scope.unwrap_or_default()));
        if let Some(origin) = answer.rule.as_ref().and_then(|rule| rule.origin) {
            finding = finding.with_related(origin.place, format!("{} takes it here", origin.id.label()));
        }
        let help = answer.doubts.first().map_or("`kubevet route` with this URL shows its way", |doubt| &doubt.text);
        Some(finding.with_help(help))
    }
}
