//! The formats that a run is written in.

pub mod connections;
pub mod diff;
mod github;
mod gitlab;
mod json;
mod junit;
mod pretty;
mod sarif;
mod secrets;
pub mod snippet;
pub mod summary;
pub mod text;

use std::{
    borrow::Cow,
    io::{self, Write},
};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::{
    diagnostic::{Finding, Fix, Severity},
    engine::Outcome,
    source::Place,
};
use snippet::Snippets;
use text::Paint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each finding in its source
    Pretty,
    /// One line for each finding
    Short,
    /// One JSON document, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// JUnit XML
    Junit,
}

pub struct Report<'a> {
    outcome: &'a Outcome,
    snippets: Snippets<'a>,
    paint: Paint,
    /// How many findings `--fix` has removed.
    pub fixed: usize,
    pub is_verbose: bool,
    pub fail_on: Severity,
}

/// What a finding says, free of secrets.
struct Words<'a> {
    message: String,
    help: Option<String>,
    /// One for each related place.
    labels: Vec<String>,
    /// Left out if it would spell a secret.
    fix: Option<&'a Fix>,
}

/// The same with its places, for the formats that draw no snippet.
struct Entry<'a> {
    finding: &'a Finding,
    id: Cow<'static, str>,
    at: Location,
    message: String,
    help: Option<String>,
    related: Vec<(Location, String)>,
    fix: Option<&'a Fix>,
}

#[derive(Serialize)]
struct Location {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome, colour: bool) -> Report<'a> {
        let snippets = Snippets::new(&outcome.sources, colour);
        Report { outcome, snippets, paint: Paint(colour), fixed: 0, is_verbose: false, fail_on: Severity::Error }
    }

    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Pretty => pretty::write(self, out),
            Format::Short => pretty::write_short(self, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Junit => junit::write(self, out),
        }?;
        out.flush()
    }

    fn entries(&self) -> impl Iterator<Item = Entry<'a>> {
        self.outcome.findings.iter().map(|finding| self.entry(finding))
    }

    fn entry(&self, finding: &'a Finding) -> Entry<'a> {
        let Words { message, help, labels, fix } = self.words(finding);
        let related = finding.related.iter().map(|other| self.locate(other.place)).zip(labels).collect();
        Entry { finding, id: finding.id(), at: self.locate(finding.place), message, help, related, fix }
    }

    fn words(&self, finding: &'a Finding) -> Words<'a> {
        let secrets = self.snippets.secrets(finding.place.file);
        let scrub = |text: &str| secrets.scrub(finding, text);
        let is_public = |fix: &&Fix| fix.edits.iter().all(|edit| secrets.within(edit.span).is_empty());
        Words {
            message: scrub(&finding.message),
            help: finding.help.as_deref().map(scrub),
            labels: finding.related.iter().map(|other| scrub(&other.message)).collect(),
            fix: finding.fix.as_ref().filter(is_public),
        }
    }

    fn locate(&self, place: Place) -> Location {
        let source = self.outcome.sources.get(place.file);
        let (start, end) = (source.position(place.span.start), source.position(place.span.end));
        let file = text::portable(&self.outcome.sources.path(place.file));
        Location { file, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }

    /// Each entry with an identity that stays the same when lines move.
    fn fingerprinted(&self) -> impl Iterator<Item = (Entry<'a>, String)> {
        let mut seen = FxHashMap::<u64, u32>::default();
        self.entries().map(move |entry| {
            let (object, field) = (entry.finding.object.as_deref(), entry.finding.field.as_deref());
            let hash = fnv1a([&entry.id, &entry.at.file, object.unwrap_or_default(), field.unwrap_or_default()]);
            let occurrence = seen.entry(hash).and_modify(|count| *count += 1).or_insert(1);
            let fingerprint = format!("{hash:016x}:{occurrence}");
            (entry, fingerprint)
        })
    }
}

impl Entry<'_> {
    /// The message, the related places and the help, for formats that have only one text.
    fn in_full(&self) -> String {
        let related =
            self.related.iter().map(|(at, message)| format!("{}:{}:{}: {message}", at.file, at.line, at.column));
        let help = self.help.iter().map(|help| format!("help: {help}"));
        let lines = [self.message.clone()].into_iter().chain(related).chain(help);
        lines.map(|line| text::printable(&line).into_owned()).collect::<Vec<_>>().join("\n")
    }
}

/// What kept a run from a full verdict.
pub fn failures(outcome: &Outcome) -> impl Iterator<Item = String> {
    let summary = &outcome.summary;
    let not_rendered = summary.not_rendered.iter().filter(|_| summary.is_incomplete && summary.unreadable.is_empty());
    summary.unreadable.iter().chain(not_rendered).map(|it| format!("{}: {}", text::portable(&it.path), it.reason))
}

/// Code-scanning services store fingerprints, so this hash can never change.
fn fnv1a(parts: [&str; 4]) -> u64 {
    let bytes = parts.into_iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

fn write_json(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}
