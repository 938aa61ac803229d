//! One question's answer, with its reasons.

use std::{
    io::{self, Write},
    ops::ControlFlow,
};

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use crate::{
    disclosure::remark,
    engine::Analysis,
    model::networking::Direction,
    reach::{Case, Network, Outcome, Question, Reason, Ruling, spelled},
    report::{
        snippet::Snippets,
        text::{Paint, portable, printable},
    },
};

/// Of the pairs with each verdict, this many are listed.
const MOST_PAIRS: usize = 20;
/// In the order that they decide the whole answer.
const VERDICTS: [Option<bool>; 3] = [Some(false), None, Some(true)];

pub struct Answer<'n, 'a, 'i> {
    network: &'n Network<'a, 'i>,
    analysis: &'n Analysis,
    /// For each of [`VERDICTS`], the first pairs, and how many there are.
    groups: [(Vec<Case<'a>>, usize); 3],
}

fn word(connects: Option<bool>) -> (&'static str, AnsiColor) {
    match connects {
        Some(true) => ("allowed", AnsiColor::Green),
        Some(false) => ("denied", AnsiColor::Red),
        None => ("cannot tell", AnsiColor::Magenta),
    }
}

fn ruling_word(outcome: Outcome) -> (&'static str, AnsiColor) {
    match outcome {
        Outcome::Allowed => word(Some(true)),
        Outcome::Denied => word(Some(false)),
        Outcome::Unknown => word(None),
        Outcome::Aside => ("partly allowed", AnsiColor::Yellow),
    }
}

impl<'n, 'a, 'i> Answer<'n, 'a, 'i> {
    pub fn new(network: &'n Network<'a, 'i>, question: &Question<'a>, analysis: &'n Analysis) -> Self {
        let mut groups: [(Vec<Case<'a>>, usize); 3] = Default::default();
        let _ = network.each_case(question, false, |case| {
            let (cases, count) = &mut groups[VERDICTS.iter().take_while(|&&verdict| verdict != case.connects).count()];
            *count += 1;
            cases.extend((*count <= MOST_PAIRS).then_some(case));
            ControlFlow::Continue(())
        });
        Answer { network, analysis, groups }
    }

    pub fn of_case(network: &'n Network<'a, 'i>, case: &Case<'a>, analysis: &'n Analysis) -> Self {
        let groups = VERDICTS.map(|it| if it == case.connects { (vec![case.clone()], 1) } else { Default::default() });
        Answer { network, analysis, groups }
    }

    /// Allowed only if every pair is.
    pub fn verdict(&self) -> Option<bool> {
        self.examples().next().filter(|_| self.network.scope.gaps.is_empty())?.connects
    }

    fn examples(&self) -> impl Iterator<Item = &Case<'a>> {
        self.groups.iter().filter_map(|(cases, _)| cases.first())
    }

    fn rulings(&self, case: &Case<'_>) -> Vec<Ruling> {
        let mut rulings = self.network.rulings(case);
        let reasons = rulings.iter_mut().flat_map(|ruling| &mut ruling.reasons);
        self.analysis.relocate(reasons.flat_map(|it| it.place.iter_mut().chain(&mut it.peer)));
        for reason in rulings.iter_mut().flat_map(|ruling| &mut ruling.reasons) {
            reason.text = remark(&reason.text).into_owned();
        }
        rulings
    }

    fn notes(&self, case: &Case<'_>) -> impl Iterator<Item = (&'static str, String)> {
        self.network.notes(case).into_iter().map(|(id, text)| (id, remark(&text).into_owned()))
    }

    fn sentence(&self, case: &Case<'_>) -> String {
        let (from, to) = (self.network.name(case.from), self.network.name(case.to));
        let denied = case.asked.minus(&case.allowed.possible);
        let mut sentence = match case.connects {
            Some(true) => format!("{from} can reach {to} on {}", spelled(&case.allowed.sure)),
            Some(false) if denied.is_empty() => {
                format!("{from} cannot reach {to}, which lacks the Service's target port")
            }
            Some(false) if denied.is_all() => format!("{from} cannot reach {to} on any port"),
            Some(false) => format!("{from} cannot reach {to} on {denied}"),
            None if case.allowed.unknown().is_empty() => format!("{from} may or may not reach {to}"),
            None => format!("{from} may or may not reach {to} on {}", spelled(&case.allowed.unknown())),
        };
        if case.connects != Some(true) && !case.allowed.sure.is_empty() {
            sentence += &format!(", but can on {}", case.allowed.sure);
        }
        if let Some(service) = case.service {
            let unknown = if case.is_vague { ", whose selector or port is unknown" } else { "" };
            sentence += &format!(" (behind {}{unknown})", service.id.label());
        }
        sentence
    }

    pub fn write_text(&self, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        let painted = |(word, colour): (&str, AnsiColor)| paint.with(colour.on_default().bold(), word);
        let total: usize = self.groups.iter().map(|group| group.1).sum();
        let mut lead = "";
        if let Some(gap) = self.network.scope.gaps.first() {
            let more = Some(self.network.scope.gaps.len() - 1).filter(|&more| more > 0);
            let more = more.map_or(String::new(), |more| format!(" (and {more} more)"));
            writeln!(out, "{}: {}{more}\n\nBy the rest:", painted(word(None)), printable(&gap.to_string()))?;
        } else if total > 1 {
            let counts = VERDICTS.iter().zip(&self.groups).filter(|(_, group)| group.1 > 0);
            let counts: Vec<String> =
                counts.map(|(&verdict, group)| format!("{} {}", group.1, word(verdict).0)).collect();
            writeln!(out, "{}: of {total} pairs, {}", painted(word(self.verdict())), counts.join(", "))?;
            lead = "\n";
        }
        let snippets = Snippets::new(self.analysis.sources(), false);
        for (cases, count) in self.groups.iter().filter(|group| group.1 > 0) {
            write!(out, "{}", std::mem::replace(&mut lead, "\n"))?;
            for case in cases {
                writeln!(out, "{}: {}", painted(word(case.connects)), printable(&self.sentence(case)))?;
            }
            if *count > cases.len() {
                writeln!(out, "and {} more", count - cases.len())?;
            }
            let case = &cases[0];
            for ruling in self.rulings(case) {
                let title = match ruling.direction {
                    Direction::Egress => format!("egress from {}", self.network.name(case.from)),
                    Direction::Ingress => format!("ingress to {}", self.network.name(case.to)),
                };
                writeln!(out, "\n{}: {}", paint.bold(&printable(&title)), painted(ruling_word(ruling.outcome)))?;
                for reason in ruling.reasons {
                    writeln!(out, "  {}", printable(&reason.text))?;
                    reason.place.iter().try_for_each(|&it| {
                        draw(&Excerpt::at(it, reason.peer, self.analysis.sources(), &snippets), paint, out)
                    })?;
                }
            }
            let notes = self.notes(case).map(|note| note.1);
            for note in notes.chain(self.network.port_hint(case)).chain(self.network.guest_hint(case)) {
                writeln!(out, "\n{} {}", paint.bold("note:"), printable(&note))?;
            }
        }
        Ok(())
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let reason = |reason: Reason| {
            let file = reason.place.map(|place| portable(&self.analysis.sources().path(place.file)));
            let position = reason.place.map(|place| self.analysis.sources().get(place.file).position(place.span.start));
            json!({"message": reason.text, "file": file, "line": position.map(|it| it.line), "column": position.map(|it| it.column)})
        };
        let pair = |case: &Case<'_>| {
            let mut pair = json!({
                "from": self.network.name(case.from),
                "to": self.network.name(case.to),
                "verdict": word(case.connects).0,
                "ports": case.allowed.sure.to_string(),
                "notes": self.notes(case).map(|(id, message)| json!({"id": id, "message": message})).collect::<Vec<_>>(),
            });
            for ruling in self.rulings(case) {
                let reasons: Vec<Value> = ruling.reasons.into_iter().map(reason).collect();
                pair[ruling.direction.rules_field()] =
                    json!({"verdict": ruling_word(ruling.outcome).0, "reasons": reasons});
            }
            pair
        };
        let document = json!({
            "version": 1,
            "scope": self.network.scope.name,
            "verdict": word(self.verdict()).0,
            "pairs": self.groups.iter().flat_map(|group| &group.0).map(pair).collect::<Vec<_>>(),
            "pairs_left_out": self.groups.iter().map(|(cases, count)| count - cases.len()).sum::<usize>(),
            "warnings": self.network.warnings(),
        });
        writeln!(out, "{document:#}")
    }
}

fn draw(excerpt: &Excerpt, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    let width = excerpt.lines.iter().filter_map(|line| line.0).max().map_or(0, |last| last + 1).to_string().len() + 2;
    let name =
        paint.with(AnsiColor::Cyan.on_default().bold(), &format!("{}:{}", printable(&excerpt.file), excerpt.line));
    writeln!(out, "{:width$} ╭─[{name}]", "")?;
    for (number, text) in &excerpt.lines {
        let number = number.map_or(String::new(), |number| number.to_string());
        writeln!(out, "{} │ {text}", paint.with(Style::new().dimmed(), &format!("{number:>width$}")))?;
    }
    writeln!(out, "{:width$} ╰────", "")
}
