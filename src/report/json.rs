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
    message: Cow<'a, str>,
    help: Option<Cow<'a, str>>,
    #[serde(flatten)]
    at: Location,
    object: Option<Cow<'a, str>>,
    field: Option<Cow<'a, str>>,
    related: Vec<Related<'a>>,
    fixable: Option<&'static str>,
}

#[derive(Serialize)]
struct Related<'a> {
    #[serde(flatten)]
    at: Location,
    message: Cow<'a, str>,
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
    let counts = report.summary;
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

fn finding(Entry { finding, at, related }: Entry<'_>) -> Finding<'_> {
    Finding {
        rule: finding.id,
        severity: finding.severity.name(),
        message: finding.message,
        help: finding.help,
        at,
        object: finding.object,
        field: finding.field,
        related: related.into_iter().zip(finding.related).map(|(at, (_, message))| Related { at, message }).collect(),
        fixable: finding.fixable.map(|safety| if safety == Safety::Safe { "safe" } else { "unsafe" }),
    }
}
