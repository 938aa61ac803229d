//! The connections that the config says must be allowed or denied.

use std::ops::ControlFlow;

use rayon::prelude::*;

use crate::{
    diagnostic::{Finding, Quoted, Rule, alternatives, nearest},
    reach::{Case, Extras, Network, Outcome, Pattern, Ports, Problem, Question, spelled},
    scope::{Basis, Indexed},
    source::{FileId, Place},
    yaml::{Kind, Node, Style},
};

const KEYS: [&str; 5] = ["from", "to", "port", "expect", "scope"];
/// A wildcard at both ends can fail for millions of pairs. Past this many they are only counted, and then no longer.
const MOST_PAIRS: usize = 1000;
const MOST_COUNTED: usize = 1_000_000;
const EXAMPLE: &str = "write it like `{from: shop/web, to: shop/db, port: 5432, expect: allow}`";

#[derive(Clone, Debug)]
pub struct Expectation {
    /// From and to.
    peers: [(Pattern, Place); 2],
    ports: Option<Ports>,
    allows: bool,
    scope: Option<(String, Place)>,
    place: Place,
    /// Such as `deny shop/web shop/db 5432`.
    written: String,
}

/// Reads an entry of the config's `expectations`.
pub fn parse(file: FileId, entry: Node<'_>) -> Result<Expectation, Box<Finding>> {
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
        written: ["expect", "from", "to", "port"]
            .iter()
            .filter_map(|key| Some(entry.get(key)?.text()))
            .collect::<Vec<_>>()
            .join(" "),
        scope: entry.get("scope").map(|node| (node.text().to_owned(), at(node))),
        place: if entry.style() == Style::Flow { Place { file, span: entry.span() } } else { at(entry) },
    })
}

/// An expectation must hold in each scope that has both of its peers, and there must be one.
pub fn check(expectations: &[Expectation], scopes: &[Indexed<'_>]) -> Vec<Finding> {
    let extras = Extras::for_peers(expectations.iter().flat_map(|it| &it.peers).map(|peer| &peer.0));
    let networks: Vec<Network<'_, '_>> = scopes.par_iter().map(|scope| Network::with(scope, extras.clone())).collect();
    expectations.par_iter().flat_map_iter(|expectation| expectation.check(&networks)).collect()
}

fn unanswered(problem: Problem, place: Place) -> Finding {
    Finding { help: problem.help, ..Finding::new(Rule::Expectation, place, problem.message) }
}

impl Expectation {
    fn check(&self, all: &[Network<'_, '_>]) -> Vec<Finding> {
        let is_wanted =
            |network: &&Network<'_, '_>| self.scope.as_ref().is_none_or(|(name, _)| network.scope.answers_to(name));
        let networks: Vec<_> = all.iter().filter(is_wanted).collect();
        if let Some((name, place)) = self.scope.as_ref().filter(|_| networks.is_empty()) {
            let names: Vec<&str> = all.iter().map(|network| &*network.scope.name_in_config).take(20).collect();
            let finding = Finding::new(Rule::Expectation, *place, format!("there is no scope {}", Quoted(name)));
            return vec![self.instance(finding.with_help(format!("write {}", alternatives(&names))), "no scope")];
        }
        let [(from, _), (to, _)] = &self.peers;
        let complete: Vec<_> = networks.iter().filter(|network| network.has(from) && network.has(to)).collect();
        if complete.is_empty() {
            let (problem, end) = Problem::apart([from, to], &networks);
            return vec![
                self.instance(unanswered(problem, end.map_or(self.place, |end| self.peers[end].1)), "no peer"),
            ];
        }
        let mut findings = Vec::new();
        for network in complete {
            let mut found = match network.question(from, to, self.ports.as_ref()) {
                Ok(question) => self.judge(network, &question),
                Err(problem) => vec![self.instance(unanswered(problem, self.place), "no answer")],
            };
            for finding in found.iter_mut().filter(|_| all.len() > 1) {
                finding.message += &format!(" (in scope {})", Quoted(&network.scope.name));
            }
            for instance in
                found.iter_mut().flat_map(|it| &mut it.instance).filter(|_| network.scope.basis != Basis::Guessed)
            {
                *instance = format!("{instance} in {}", network.scope.name_in_config).into();
            }
            findings.append(&mut found);
        }
        findings
    }

    /// Lets a baseline tell this failure from the others, of this expectation and of the rest.
    fn instance(&self, finding: Finding, failure: &str) -> Finding {
        Finding { instance: Some(format!("{}: {failure}", self.written).into()), ..finding }
    }

    /// One finding for each pair of peers that breaks it, so that accepting one hides no other.
    fn judge(&self, network: &Network<'_, '_>, question: &Question<'_>) -> Vec<Finding> {
        let (mut findings, mut more) = (Vec::new(), 0_usize);
        let _ = network.each_case(question, !self.allows, |case| {
            match if self.allows { case.connects } else { case.is_blocked() } {
                Some(true) => {}
                _ if findings.len() == MOST_PAIRS => more += 1,
                holds => findings.push(self.counterexample(network, &case, holds.is_some())),
            }
            if more < MOST_COUNTED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if more > 0 {
            let count = if more < MOST_COUNTED { more.to_string() } else { format!("at least {more}") };
            let finding = Finding::new(Rule::Expectation, self.place, format!("this fails for {count} more pairs"));
            findings.push(self.instance(finding, &format!("{more} more")));
        }
        if let Some(gap) = network.scope.gaps.first().filter(|_| findings.is_empty()) {
            let finding = Finding::new(Rule::Expectation, self.place, format!("cannot tell whether this holds: {gap}"));
            let finding = finding.with_help("correct that, or leave it out with `exclude`");
            findings.push(
                self.instance(finding, &format!("gap at {}", gap.path.file_name().unwrap_or_default().display())),
            );
        }
        findings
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
        let pair = format!("{from} to {to} on {ports}{}", if is_broken { "" } else { ", unknown" });
        let mut finding = self.instance(Finding::new(Rule::Expectation, self.place, message), &pair);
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
        notes.extend(network.notes(case).into_iter().map(|note| note.1).chain(network.guest_hint(case)));
        Finding { help: (!notes.is_empty()).then(|| notes.join("; ")), ..finding }
    }
}
