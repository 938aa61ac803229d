//! The requests on which two entry points, or one at two commits, differ.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use anstyle::AnsiColor;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Format, Line, Lines, Remark, outcome_json, outcome_text, request_json, request_line};
use crate::{
    engine::Analysis,
    report::{
        connections::table::code,
        text::{Paint, counted, printable},
    },
    routing::{Comparison, Difference, Leftover, Step},
};

/// A comment on a pull request is limited to 65,536 characters.
const MOST_MARKDOWN_ROWS: usize = 40;

#[derive(Serialize)]
struct Row {
    /// `None` if it cannot be told whether there is a difference.
    differs_in: Option<&'static str>,
    request: Value,
    sides: [Value; 2],
    notes: Vec<Remark>,
    #[serde(skip)]
    request_line: String,
    #[serde(skip)]
    results: [(String, String, Option<Line>); 2],
}

#[derive(Serialize)]
struct Left {
    name: String,
    via: String,
    objects: Vec<Remark>,
}

#[derive(Default, Serialize)]
pub struct Differences {
    differences: Vec<Row>,
    undecided: Vec<Row>,
    /// What is not followed.
    left_to_check: Vec<Left>,
    /// What could not be read, and may hold a difference.
    pub unseen: Vec<String>,
}

/// One side of a comparison.
pub struct Party<'p, 'a> {
    pub name: String,
    pub analysis: &'p Analysis,
    pub leftovers: Vec<Leftover<'a>>,
}

impl Differences {
    pub fn add(&mut self, comparison: &Comparison<'_>, parties: &[Party<'_, '_>; 2]) {
        let all = || comparison.differences.iter().chain(&comparison.undecided);
        let lines = [0, 1].map(|side| {
            let origins = all().filter_map(|it| Some(it.sides[side].origin?.place));
            let notes = all().flat_map(|it| &it.notes[side]).filter_map(|step| step.place);
            let left = parties[side].leftovers.iter().map(|it| it.place);
            Lines::of(parties[side].analysis, origins.chain(notes).chain(left))
        });
        let row = |difference: &Difference<'_>| {
            let at = |side: usize| lines[side].at(difference.sides[side].origin?.place);
            let outcome = |side: usize| difference.sides[side].outcome.as_ref();
            let notes = (0..2).flat_map(|side| difference.notes[side].iter().map(move |step| (side, step)));
            Row {
                differs_in: difference.aspect.map(|aspect| aspect.name()),
                request: request_json(&difference.request),
                sides: [0, 1].map(|side| {
                    let mut value = outcome_json(outcome(side));
                    (value["via"], value["rule"]) = (json!(parties[side].name), json!(at(side)));
                    value["known"] = json!(outcome(side).is_some());
                    value
                }),
                notes: notes.map(|(side, step)| lines[side].remark(step)).collect(),
                request_line: request_line(&difference.request),
                results: [0, 1].map(|side| (parties[side].name.clone(), outcome_text(outcome(side)), at(side))),
            }
        };
        self.differences.extend(comparison.differences.iter().map(row));
        self.undecided.extend(comparison.undecided.iter().map(row));
        for (party, lines) in parties.iter().zip(&lines) {
            let mut by_name = BTreeMap::<_, Vec<_>>::new();
            for it in &party.leftovers {
                by_name.entry(it.name).or_default().push(lines.remark(&Step::at(it.place, it.owner.label())));
            }
            let left = |(name, objects): (&str, _)| Left { name: name.into(), via: party.name.clone(), objects };
            self.left_to_check.extend(by_name.into_iter().map(left));
        }
    }

    /// `None` if it cannot be told.
    pub fn differ(&self) -> Option<bool> {
        let is_proved = self.undecided.is_empty() && self.unseen.is_empty();
        if self.differences.is_empty() { is_proved.then_some(false) } else { Some(true) }
    }

    /// Whether it shows a request.
    pub fn has_rows(&self) -> bool {
        !self.differences.is_empty() || !self.undecided.is_empty()
    }

    fn sentence(&self) -> String {
        let open = self.undecided.len() + self.unseen.len();
        let mut sentence = match (self.differences.len(), open) {
            (0, 0) => "No difference: each request gets the same backend, status, path and location.".into(),
            (0, _) => format!("No difference was found, but {} cannot be told.", counted(open, "thing")),
            (count, 0) => format!("{}.", counted(count, "difference")),
            (count, _) => {
                format!("{}, and {} that cannot be told.", counted(count, "difference"), counted(open, "thing"))
            }
        };
        if !self.left_to_check.is_empty() {
            sentence += &format!(" {} left to check.", counted(self.left_to_check.len(), "setting"));
        }
        sentence
    }

    pub fn write(&self, format: Format, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(paint, out),
            Format::Markdown => self.write_markdown(out),
            Format::Json => {
                #[derive(Serialize)]
                struct Document<'d> {
                    version: u32,
                    differ: Option<bool>,
                    #[serde(flatten)]
                    all: &'d Differences,
                }
                serde_json::to_writer_pretty(&mut *out, &Document { version: 1, differ: self.differ(), all: self })?;
                writeln!(out)
            }
        }
    }

    fn write_text(&self, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        for row in self.differences.iter().chain(&self.undecided) {
            let (word, colour) = row.differs_in.map_or(("cannot tell", AnsiColor::Magenta), |it| (it, AnsiColor::Red));
            writeln!(out, "{}: {}", paint.with(colour.on_default().bold(), word), printable(&row.request_line))?;
            let width = row.results.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
            for (name, result, at) in &row.results {
                writeln!(out, "  {:width$}  {}", printable(name), Remark { message: result.clone(), at: at.clone() })?;
            }
            row.notes.iter().try_for_each(|note| writeln!(out, "  {} {note}", paint.bold("note:")))?;
            writeln!(out)?;
        }
        let title = paint.with(AnsiColor::Magenta.on_default().bold(), "cannot tell");
        self.unseen.iter().try_for_each(|it| writeln!(out, "{title}: {}\n", printable(it)))?;
        if !self.left_to_check.is_empty() {
            writeln!(out, "{}", paint.bold("Left to check, as they are not followed:"))?;
            self.left_to_check.iter().try_for_each(|left| writeln!(out, "  {}", left.line()))?;
            writeln!(out)?;
        }
        writeln!(out, "{}", self.sentence())
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "### Routes\n\n{}", self.sentence())?;
        let rows: Vec<&Row> = self.differences.iter().chain(&self.undecided).collect();
        if !rows.is_empty() {
            writeln!(out, "\n| Request | Differs in | Before | After |\n|---|---|---|---|")?;
        }
        for row in rows.iter().take(MOST_MARKDOWN_ROWS) {
            let [before, after] = row.results.each_ref().map(|(name, result, _)| code(&format!("{name}: {result}")));
            let why = row.notes.first().map(|note| format!(": {}", code(&note.message))).unwrap_or_default();
            writeln!(
                out,
                "| {} | {}{why} | {before} | {after} |",
                code(&row.request_line),
                row.differs_in.unwrap_or("cannot tell")
            )?;
        }
        if rows.len() > MOST_MARKDOWN_ROWS {
            writeln!(out, "\nAnd {} more, which `--format text` lists.", rows.len() - MOST_MARKDOWN_ROWS)?;
        }
        self.unseen.iter().take(MOST_MARKDOWN_ROWS).try_for_each(|it| writeln!(out, "\nCannot tell: {}", code(it)))?;
        if !self.left_to_check.is_empty() {
            writeln!(out, "\nLeft to check, as they are not followed:\n")?;
        }
        self.left_to_check
            .iter()
            .take(MOST_MARKDOWN_ROWS)
            .try_for_each(|left| writeln!(out, "- {}", code(&left.line())))
    }
}

impl Left {
    fn line(&self) -> String {
        let more = if self.objects.len() > 1 { format!(" and {} more", self.objects.len() - 1) } else { String::new() };
        let first = self.objects.first().map(Remark::to_string).unwrap_or_default();
        format!("{}: {} on {first}{more}", printable(&self.via), printable(&self.name))
    }
}
