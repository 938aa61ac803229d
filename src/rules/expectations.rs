//! The connections that the config says must be allowed or denied.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::{
    diagnostic::{Finding, Quoted, Rule, alternatives, nearest},
    reach::{Case, Network, Outcome, Pattern, Ports, Problem, Question, Scope, spelled},
    source::{FileId, Place},
    yaml::{Kind, Node, Style},
};

const KEYS: [&str; 5] = ["from", "to", "port", "expect", "scope"];
const EXAMPLE: &str = "write it like `{from: shop/web, to: shop/db, port: 5432, expect: allow}`";

#[derive(Clone, Debug)]
pub struct Expectation {
    /// From and to.
    peers: [(Pattern, Place); 2],
    ports: Option<Ports>,
    allows: bool,
    scope: Option<(String, Place)>,
    place: Place,
}

/// Reads the value of the config's `expectations`.
pub fn parse(file: FileId, list: Node<'_>) -> Result<Vec<Expectation>, Box<Finding>> {
    list.children().map(|entry| parse_entry(file, entry)).collect()
}

fn parse_entry(file: FileId, entry: Node<'_>) -> Result<Expectation, Box<Finding>> {
    let at = |node: Node<'_>| Place { file, span: node.highlight() };
    let wrong =
        |place, message: String, help: &str| Box::new(Finding::new(Rule::Expectation, place, message).with_help(help));
    if entry.kind() != Kind::Map {
        return Err(wrong(at(entry), "an expectation must be a map".into(), EXAMPLE));
    }
    for field in entry.children() {
        let (key, place) = (field.key(), Place { file, span: field.key_span().unwrap_or_default() });
        if !KEYS.contains(&key) {
            let help = nearest(key, KEYS)
                .map_or(format!("write {}", alternatives(&KEYS)), |near| format!("did you mean `{near}`?"));
            return Err(wrong(place, format!("{} is not a key of an expectation", Quoted(key)), &help));
        }
        if field.is_collection() || field.is_null() {
            return Err(wrong(place, format!("`{key}` must be a single value"), EXAMPLE));
        }
    }
    let required =
        |key| entry.get(key).ok_or_else(|| wrong(at(entry), format!("the expectation has no `{key}`"), EXAMPLE));
    let peer = |key| {
        let node = required(key)?;
        Pattern::parse(node.text())
            .map(|peer| (peer, at(node)))
            .map_err(|problem| Box::new(unanswered(problem, at(node))))
    };
    let ports = |node: Node<'_>| {
        Ports::parse(node.text()).map_err(|message| Box::new(Finding::new(Rule::Expectation, at(node), message)))
    };
    let (peers, expect) = ([peer("from")?, peer("to")?], required("expect")?);
    if !matches!(expect.text(), "allow" | "deny") {
        return Err(wrong(
            at(expect),
            format!("{} cannot be expected", Quoted(expect.text())),
            "write `allow` or `deny`",
        ));
    }
    Ok(Expectation {
        peers,
        ports: entry.get("port").map(ports).transpose()?,
        allows: expect.text() == "allow",
        scope: entry.get("scope").map(|node| (node.text().to_owned(), at(node))),
        place: if entry.style() == Style::Flow { Place { file, span: entry.span() } } else { at(entry) },
    })
}

/// An expectation must hold in each scope that has both of its peers, and there must be one.
pub fn check(expectations: &[Expectation], scopes: &[Scope<'_, '_>]) -> Vec<Finding> {
    let networks: Vec<Network<'_, '_>> = scopes.par_iter().map(|&scope| Network::new(scope)).collect();
    expectations.par_iter().filter_map(|expectation| expectation.check(&networks)).collect()
}

fn unanswered(problem: Problem, place: Place) -> Finding {
    Finding { help: problem.help, ..Finding::new(Rule::Expectation, place, problem.message) }
}

impl Expectation {
    fn check(&self, all: &[Network<'_, '_>]) -> Option<Finding> {
        let is_wanted =
            |network: &&Network<'_, '_>| self.scope.as_ref().is_none_or(|(name, _)| name == network.scope.name);
        let networks: Vec<_> = all.iter().filter(is_wanted).collect();
        if let Some((name, place)) = self.scope.as_ref().filter(|_| networks.is_empty()) {
            let names: Vec<&str> = all.iter().map(|network| network.scope.name).take(20).collect();
            let finding = Finding::new(Rule::Expectation, *place, format!("there is no scope {}", Quoted(name)));
            return Some(finding.with_help(format!("write {}", alternatives(&names))));
        }
        let [(from, _), (to, _)] = &self.peers;
        let mut complete = networks.iter().filter(|network| network.has(from) && network.has(to)).peekable();
        if complete.peek().is_none() {
            let (problem, end) = Problem::apart([from, to], &networks);
            return Some(unanswered(problem, end.map_or(self.place, |end| self.peers[end].1)));
        }
        complete.find_map(|network| {
            let mut finding = match network.question(from, to, self.ports.as_ref()) {
                Ok(question) => self.judge(network, &question)?,
                Err(problem) => unanswered(problem, self.place),
            };
            if all.len() > 1 {
                finding.message += &format!(" (in scope {})", Quoted(network.scope.name));
            }
            Some(finding)
        })
    }

    fn judge(&self, network: &Network<'_, '_>, question: &Question<'_>) -> Option<Finding> {
        let (mut broken, mut untold) = (None, None);
        let _ = network.each_case(question, !self.allows, |case| {
            match if self.allows { case.connects } else { case.is_blocked() } {
                Some(true) => {}
                Some(false) => broken = Some(case),
                None => untold = untold.take().or(Some(case)),
            }
            if broken.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let is_broken = broken.is_some();
        match (broken.or(untold), network.scope.gaps.first()) {
            (Some(case), _) => Some(self.counterexample(network, &case, is_broken)),
            (None, Some(gap)) => Some(
                Finding::new(Rule::Expectation, self.place, format!("cannot tell whether this holds: {gap}"))
                    .with_help("correct that, or leave it out with `exclude`"),
            ),
            (None, None) => None,
        }
    }

    fn counterexample(&self, network: &Network<'_, '_>, case: &Case<'_>, is_broken: bool) -> Finding {
        let (from, to) = (network.name(case.from), network.name(case.to));
        let (outcome, ports) = match (is_broken, self.allows) {
            (false, _) => (Outcome::Unknown, case.allowed.unknown()),
            (true, true) => (Outcome::Denied, case.asked.minus(&case.allowed.possible)),
            (true, false) => (Outcome::Allowed, case.allowed.sure.clone()),
        };
        let message = match outcome {
            Outcome::Allowed => format!("{from} can reach {to} on {}, but is expected not to", spelled(&ports)),
            Outcome::Denied if ports.is_empty() => {
                format!("{from} cannot reach {to}, which lacks the Service's target port")
            }
            Outcome::Denied if ports.is_all() => format!("{from} cannot reach {to} on any port, but is expected to"),
            Outcome::Denied => format!("{from} cannot reach {to} on {ports}, but is expected to"),
            _ if ports.is_empty() || ports.is_all() => format!("cannot tell whether {from} can reach {to}"),
            _ => format!("cannot tell whether {from} can reach {to} on {ports}"),
        };
        let mut finding = Finding::new(Rule::Expectation, self.place, message);
        let mut notes = Vec::new();
        // A denial needs only the direction that denies. Ingress comes first, as where most would look.
        let rulings = network.rulings_on(case, &ports).into_iter().rev();
        for ruling in rulings.filter(|ruling| outcome == Outcome::Allowed || ruling.outcome != Outcome::Allowed) {
            for reason in ruling.reasons {
                match reason.place {
                    Some(place) => finding = finding.with_related(place, reason.text),
                    None => notes.push(reason.text),
                }
            }
        }
        if let Some(service) = case.service.filter(|_| case.is_vague) {
            finding = finding.with_related(service.id.place, "the selector or a port of this Service is unknown");
        }
        notes.extend(network.port_hint(case).filter(|_| self.allows));
        notes.extend(network.caveats_of(case).iter().map(|caveat| caveat.text().to_owned()));
        Finding { help: (!notes.is_empty()).then(|| notes.join("; ")), ..finding }
    }
}
