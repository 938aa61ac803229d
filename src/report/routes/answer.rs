//! The way of one request, step by step.

use std::io::{self, Write};

use anstyle::AnsiColor;
use serde_json::{Value, json};

use super::{Lines, Remark, matching, outcome_json, outcome_text, request_json, request_line};
use crate::{
    engine::Analysis,
    report::text::{Paint, printable},
    routing::{Answer, Hop, Outcome, Request, Share, Step, last_hops},
    scope::Indexed,
};

/// Of the rules that lost, this many are listed as text.
const MOST_LOSERS: usize = 8;

pub struct Way<'w, 'a> {
    request: &'w Request,
    answer: &'w Answer<'w, 'a>,
    scope: &'w str,
    /// Each step with its kind, which is also its key in JSON.
    steps: Vec<(&'static str, Remark)>,
    /// Whether a network policy shuts the entry point out of a backend. `None` if that is not known.
    is_blocked: Option<bool>,
}

impl<'w, 'a> Way<'w, 'a> {
    pub fn new(request: &'w Request, answer: &'w Answer<'w, 'a>, scope: &'w Indexed<'_>, analysis: &Analysis) -> Self {
        let mut steps = vec![("entry", Step::new(answer.entry.title()))];
        steps.extend(answer.site.listener.clone().map(|step| ("listener", step)));
        steps.extend(answer.doubts.iter().map(|step| ("doubt", step.clone())));
        let rule = answer.rule.as_ref();
        let own = rule.and_then(|rule| Some((rule, rule.origin?)));
        steps.push(match own {
            Some((rule, origin)) => {
                ("rule", Step::at(origin.place, format!("{} of {}", matching(rule), origin.id.label())))
            }
            None => ("rule", Step::new("none matches")),
        });
        steps.extend(rule.iter().flat_map(|rule| &rule.steps).map(|step| ("filter", step.clone())));
        let shares = rule.map_or(&[][..], |rule| rule.action.shares());
        let hops = last_hops(answer.entry, shares, scope);
        shares.iter().zip(&hops).for_each(|(share, hop)| add_backend(share, hop, shares.len() > 1, &mut steps));
        for loser in answer.losers(request) {
            let what = loser.rule.map(|rule| matching(rule) + " of ").unwrap_or_default() + &loser.origin.id.label();
            let place = loser.why.place.unwrap_or(loser.origin.place);
            steps.push(("lost", Step::at(place, format!("{what}: {}", loser.why.text))));
        }
        steps.extend(answer.site.notes.iter().map(|step| ("note", step.clone())));
        let leftovers = answer.entry.leftovers();
        let leftovers = leftovers.iter().filter(|it| own.is_some_and(|(_, origin)| origin.id.place == it.owner.place));
        let annotations = leftovers.filter(|it| it.name.contains('/'));
        steps.extend(annotations.map(|it| ("note", Step::at(it.place, format!("{} is not followed", it.name)))));

        let lines = Lines::of(analysis, steps.iter().filter_map(|(_, step)| step.place));
        let steps = steps.iter().map(|(kind, step)| (*kind, lines.remark(step))).collect();
        let is_open = !hops.is_empty() && hops.iter().all(|hop| hop.connects == Some(true));
        let is_blocked =
            if hops.iter().any(|hop| hop.connects == Some(false)) { Some(true) } else { is_open.then_some(false) };
        Way { request, answer, scope: &scope.name, steps, is_blocked }
    }

    pub fn write_text(&self, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        let outcome = self.answer.outcome.as_ref();
        let colour = match outcome {
            Some(Outcome::Forwarded { .. }) if self.is_blocked != Some(true) => AnsiColor::Green,
            Some(Outcome::Redirected { .. }) => AnsiColor::Yellow,
            Some(_) => AnsiColor::Red,
            None => AnsiColor::Magenta,
        };
        let mut result = outcome_text(outcome);
        let possible: Vec<String> = self.answer.possible.iter().map(|it| outcome_text(Some(it))).take(4).collect();
        if !possible.is_empty() {
            result += &format!(", perhaps {}", possible.join(", or "));
        }
        if self.is_blocked == Some(true) {
            result += ", but a network policy blocks the last hop";
        }
        let result = paint.with(colour.on_default().bold(), &printable(&result));
        writeln!(out, "{} -> {result}\n", printable(&request_line(self.request)))?;
        let (mut last, mut lost) = ("", 0);
        for (kind, remark) in &self.steps {
            lost += usize::from(*kind == "lost");
            if *kind == "lost" && lost > MOST_LOSERS {
                continue;
            }
            let title = if std::mem::replace(&mut last, kind) == *kind { "" } else { kind };
            writeln!(out, "  {} {remark}", paint.bold(&format!("{title:9}")))?;
        }
        if lost > MOST_LOSERS {
            writeln!(out, "\n{} more rules lost, which `--format json` lists.", lost - MOST_LOSERS)?;
        }
        Ok(())
    }

    pub fn write_json(&self, warnings: &[String], out: &mut dyn Write) -> io::Result<()> {
        let mut document = outcome_json(self.answer.outcome.as_ref());
        let step = |(kind, remark): &(&str, Remark)| {
            let mut step = json!(remark);
            step["kind"] = json!(kind);
            step
        };
        let possible: Vec<Value> = self.answer.possible.iter().map(|it| outcome_json(Some(it))).collect();
        for (key, value) in [
            ("version", json!(1)),
            ("scope", json!(self.scope)),
            ("via", json!(self.answer.entry.name)),
            ("request", request_json(self.request)),
            ("known", json!(self.answer.outcome.is_some())),
            ("possible", json!(possible)),
            ("blocked", json!(self.is_blocked)),
            ("steps", self.steps.iter().map(step).collect()),
            ("warnings", json!(warnings)),
        ] {
            document[key] = value;
        }
        writeln!(out, "{document:#}")
    }
}

fn add_backend(share: &Share<'_>, hop: &Hop<'_>, is_split: bool, steps: &mut Vec<(&'static str, Step)>) {
    let weight = if is_split { format!(", with weight {}", share.weight) } else { String::new() };
    steps.push(match (&share.flaw, share.service) {
        (Some(flaw), _) => ("backend", Step::at(share.place, format!("{}, as {flaw}{weight}", share.target))),
        (None, Some(service)) => ("backend", Step::at(service.id.place, format!("Service {}{weight}", share.target))),
        (None, None) => {
            ("backend", Step::at(share.place, format!("Service {}{weight}, which is not in the scope", share.target)))
        }
    });
    steps.extend(hop.workloads.iter().map(|it| ("workload", Step::at(it.id.place, it.id.label()))));
    if let Some(proxy) = hop.proxy.filter(|_| !hop.workloads.is_empty()) {
        let verdict =
            hop.connects.map_or("may or may not reach", |connects| if connects { "can reach" } else { "cannot reach" });
        steps.push(("policy", Step::at(proxy.id.place, format!("{} {verdict} it", proxy.id.label()))));
        steps.extend(hop.reasons.iter().map(|step| ("policy", step.clone())));
    }
}
