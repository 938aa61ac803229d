//! `kubevet diff`: what each cluster gets, object by object, and what follows from that.

mod lines;
mod markdown;
mod print;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use lines::{Line, Sign};
use serde_json::{Value as Json, json};

use super::text::{Paint, counted, printable};
use crate::{
    diagnostic::object_label,
    disclosure::{self, Copies},
    engine::ObjectChange,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub struct Diff<'a> {
    pub since: &'a str,
    pub scopes: Vec<ScopeDiff>,
    pub warnings: Vec<String>,
}

pub struct ScopeDiff {
    pub name: String,
    pub objects: Vec<ObjectDiff>,
    pub sections: Vec<Section>,
}

/// Something that follows from a scope's changes, such as the connections that open, ready in every format.
pub struct Section {
    /// Its key in the scope's JSON.
    pub key: &'static str,
    pub json: Json,
    /// These two are empty if there is nothing to say. The Markdown starts with a heading of the fourth level.
    pub text: String,
    pub markdown: String,
}

/// All its text has been through the gate.
pub struct ObjectDiff {
    sign: Sign,
    /// Its `apiVersion`, kind, namespace and name.
    id: [String; 4],
    lines: Vec<Line>,
}

impl ObjectDiff {
    pub fn new(change: &ObjectChange, secrets: &Copies) -> ObjectDiff {
        let sign = match (&change.before, &change.after) {
            (None, _) => Sign::Added,
            (_, None) => Sign::Removed,
            _ => Sign::Kept,
        };
        // A slip may have joined the lines below a name to it.
        let word = |text: &String| disclosure::remark(text.split_whitespace().next().unwrap_or_default()).into_owned();
        let id = [&change.api_version, &change.kind, &change.namespace, &change.name].map(word);
        ObjectDiff { sign, id, lines: lines::of(change, secrets) }
    }

    fn label(&self) -> String {
        object_label(self.id[1..].iter().map(String::as_str).filter(|it| !it.is_empty()))
    }

    fn verb(&self) -> &'static str {
        match self.sign {
            Sign::Added => "added",
            Sign::Removed => "removed",
            Sign::Kept => "changed",
        }
    }
}

impl Sign {
    fn style(self) -> Style {
        match self {
            Sign::Added => AnsiColor::Green.on_default(),
            Sign::Removed => AnsiColor::Red.on_default(),
            Sign::Kept => Style::new(),
        }
    }
}

/// Such as "2 objects changed, 1 added and 0 removed".
fn tally<'a>(objects: impl Iterator<Item = &'a ObjectDiff> + Clone) -> String {
    let [changed, added, removed] =
        [Sign::Kept, Sign::Added, Sign::Removed].map(|sign| objects.clone().filter(|it| it.sign == sign).count());
    format!("{} changed, {added} added and {removed} removed", counted(changed, "object"))
}

impl Diff<'_> {
    pub fn write(&self, format: Format, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(paint, out),
            Format::Json => self.write_json(out),
            Format::Markdown => out.write_all(markdown::comment(self).as_bytes()),
        }
    }

    fn sentence(&self, since: &str) -> String {
        match self.scopes.iter().filter(|it| !it.objects.is_empty()).count() {
            0 => format!("No object has changed since {since}."),
            count => {
                let tally = tally(self.scopes.iter().flat_map(|it| &it.objects));
                format!("{tally} in {} since {since}.", counted(count, "scope"))
            }
        }
    }

    fn write_text(&self, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
        for scope in &self.scopes {
            writeln!(
                out,
                "{}\n",
                paint.with(Style::new().bold().underline(), &format!("Scope {}", printable(&scope.name)))
            )?;
            for object in &scope.objects {
                let title = format!("{} ({})", printable(&object.label()), object.verb());
                writeln!(out, "{}", paint.with(object.sign.style().bold(), &title))?;
                for line in &object.lines {
                    writeln!(out, "{}", paint.with(line.sign.style(), &line.to_string()))?;
                }
                writeln!(out)?;
            }
            scope.sections.iter().filter(|it| !it.text.is_empty()).try_for_each(|it| writeln!(out, "{}", it.text))?;
        }
        writeln!(out, "{}", self.sentence(&printable(self.since)))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let object = |it: &ObjectDiff| {
            let ([api_version, kind, namespace, name], lines) = (&it.id, it.lines.iter().map(Line::to_string));
            json!({
                "change": it.verb(),
                "api_version": api_version,
                "kind": kind,
                "namespace": Some(namespace).filter(|it| !it.is_empty()),
                "name": name,
                "diff": lines.collect::<Vec<_>>(),
            })
        };
        let scope = |it: &ScopeDiff| {
            let own = [("name", json!(it.name)), ("objects", it.objects.iter().map(object).collect())];
            own.into_iter().chain(it.sections.iter().map(|it| (it.key, it.json.clone()))).collect::<Json>()
        };
        let scopes: Json = self.scopes.iter().map(scope).collect();
        serde_json::to_writer_pretty(
            &mut *out,
            &json!({"version": 1, "since": self.since, "scopes": scopes, "warnings": self.warnings}),
        )?;
        writeln!(out)
    }
}
