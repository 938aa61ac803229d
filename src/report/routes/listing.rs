//! Each host and path with its backend.

use std::io::{self, Write};

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Format, Line, Lines, matching, share_json};
use crate::{
    disclosure::remark,
    engine::Analysis,
    report::{
        connections::table::code,
        text::{Paint, printable},
    },
    routing::{Entry, Row, rows},
};

#[derive(Serialize)]
struct Listed {
    via: String,
    /// `*` for every host.
    host: String,
    /// Such as `https` or `http:8080`.
    schemes: Vec<String>,
    #[serde(rename = "match")]
    matching: String,
    result: String,
    backends: Vec<Value>,
    doubt: Option<String>,
    object: String,
    #[serde(flatten)]
    at: Option<Line>,
}

pub struct Listing(Vec<(String, Vec<Listed>)>);

impl Listing {
    /// Only the rules under the paths that were named, if there are any.
    pub fn new(entries: &[&Entry<'_>], analysis: &Analysis) -> Listing {
        let mut all: Vec<Vec<Row<'_>>> = entries.iter().map(|entry| rows(entry)).collect();
        let asked: FxHashSet<_> = analysis.reported_texts().collect();
        let is_asked = |row: &Row<'_>| asked.contains(&row.origin.id.place.file);
        if all.iter().flatten().any(is_asked) {
            all.iter_mut().for_each(|rows| rows.retain(is_asked));
        }
        let lines = Lines::of(analysis, all.iter().flatten().map(|row| row.origin.place));
        let listed = |entry: &Entry<'_>, row: Row<'_>| Listed {
            via: entry.name.clone(),
            host: if row.host.is_empty() { "*".into() } else { row.host },
            schemes: row.doors.iter().map(|door| door.url("").replace("://", "")).collect(),
            matching: matching(&row.rule),
            result: remark(&row.rule.action.to_string()).into(),
            backends: row.rule.action.shares().iter().filter_map(share_json).collect(),
            doubt: row.doubt,
            object: row.origin.id.label(),
            at: lines.at(row.origin.place),
        };
        let sections = entries.iter().zip(all).filter(|(_, rows)| !rows.is_empty());
        Listing(
            sections.map(|(it, rows)| (it.title(), rows.into_iter().map(|row| listed(it, row)).collect())).collect(),
        )
    }

    pub fn write(&self, format: Format, paint: Paint, warnings: &[String], out: &mut dyn Write) -> io::Result<()> {
        if format == Format::Json {
            let routes: Vec<&Listed> = self.0.iter().flat_map(|(_, rows)| rows).collect();
            return writeln!(out, "{:#}", json!({"version": 1, "routes": routes, "warnings": warnings}));
        }
        if self.0.is_empty() {
            return writeln!(out, "No Ingress or HTTPRoute has a rule.");
        }
        for (index, (title, rows)) in self.0.iter().enumerate() {
            write!(out, "{}", if index == 0 { "" } else { "\n" })?;
            let mut doubts = Vec::<&str>::new();
            let table: Vec<[String; 5]> = rows.iter().map(|row| cells(row, &mut doubts)).collect();
            if format == Format::Markdown {
                writeln!(
                    out,
                    "### {}\n\n| Host | Scheme | Match | Goes to | Written at |\n|---|---|---|---|---|",
                    code(title)
                )?;
                table
                    .iter()
                    .try_for_each(|row| writeln!(out, "| {} |", row.each_ref().map(|it| code(it)).join(" | ")))?;
            } else {
                writeln!(out, "{}", paint.bold(&printable(title)))?;
                let [a, b, c, d] =
                    [0, 1, 2, 3].map(|at| table.iter().map(|row| row[at].len().min(48)).max().unwrap_or(0));
                for [host, schemes, matching, result, at] in
                    table.iter().map(|row| row.each_ref().map(|it| printable(it)))
                {
                    writeln!(out, "  {host:a$}  {schemes:b$}  {matching:c$} -> {result:d$}  {at}")?;
                }
            }
            for (doubt, number) in doubts.into_iter().zip(1..) {
                match format {
                    Format::Markdown => writeln!(out, "\n\\[{number}] Not sure: {}", code(doubt))?,
                    _ => writeln!(out, "  [{number}] not sure: {}", printable(doubt))?,
                }
            }
        }
        Ok(())
    }
}

/// A doubt becomes a footnote.
fn cells<'r>(row: &'r Listed, doubts: &mut Vec<&'r str>) -> [String; 5] {
    let mark = row.doubt.as_deref().map(|doubt| {
        let known = doubts.iter().rposition(|it| *it == doubt);
        doubts.extend(known.is_none().then_some(doubt));
        format!(" [{}]", known.map_or(doubts.len(), |at| at + 1))
    });
    let at = row.at.as_ref().map(Line::to_string).unwrap_or_default();
    [row.host.clone(), row.schemes.join(", "), row.matching.clone(), row.result.clone() + &mark.unwrap_or_default(), at]
}
