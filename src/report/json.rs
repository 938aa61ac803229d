//! The JSON report. Scripts read it, so a field may be added but never changed.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use serde::Serialize;

use super::{Entry, Location, Report, write_json};
use crate::diagnostic::Safety;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    findings: Vec<Finding<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: Cow<'static, str>,
    severity: &'static str,
    message: String,
    help: Option<String>,
    #[serde(flatten)]
    at: Location,
    object: Option<&'a str>,
    field: Option<&'a str>,
    related: Vec<Related>,
    fixable: Option<&'static str>,
}

#[derive(Serialize)]
struct Related {
    #[serde(flatten)]
    at: Location,
    message: String,
}

#[derive(Serialize)]
struct Summary {
    files: usize,
    objects: usize,
    checked: usize,
    skipped: usize,
    errors: usize,
    warnings: usize,
}

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let counts = &report.outcome.summary;
    let summary = Summary {
        files: counts.files,
        objects: counts.objects,
        checked: counts.checked,
        skipped: counts.skipped,
        errors: counts.errors,
        warnings: counts.warnings,
    };
    write_json(&Document { version: 1, findings: report.entries().map(finding).collect(), summary }, out)
}

fn finding(entry: Entry<'_>) -> Finding<'_> {
    Finding {
        rule: entry.id,
        severity: entry.finding.severity.name(),
        message: entry.message,
        help: entry.help,
        at: entry.at,
        object: entry.finding.object.as_deref(),
        field: entry.finding.field.as_deref(),
        related: entry.related.into_iter().map(|(at, message)| Related { at, message }).collect(),
        fixable: entry.finding.fix.as_ref().map(|fix| if fix.safety == Safety::Safe { "safe" } else { "unsafe" }),
    }
}
