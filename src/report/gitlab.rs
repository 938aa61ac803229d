//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::json;

use super::{Report, write_json};
use crate::diagnostic::Severity;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let issues = report.fingerprinted().map(|(entry, fingerprint)| {
        json!({
            "check_name": entry.finding.id,
            "description": entry.in_full(),
            "fingerprint": fingerprint,
            "severity": match entry.finding.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": {"path": entry.at.file, "lines": {"begin": entry.at.line, "end": entry.at.end_line}},
        })
    });
    write_json(&issues.collect::<Vec<_>>(), out)
}
