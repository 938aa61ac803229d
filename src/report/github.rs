//! Workflow commands, which GitHub shows as annotations.

use std::io::{self, Write};

use super::{
    Report,
    text::{is_unprintable, printable},
};
use crate::diagnostic::Severity;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for entry in report.entries() {
        let at = &entry.at;
        let level = if entry.finding.severity == Severity::Note { "notice" } else { entry.finding.severity.name() };
        write!(
            out,
            "::{level} title={},file={}",
            property(&format!("kubevet ({})", entry.finding.id)),
            property(&at.file)
        )?;
        write!(out, ",line={},endLine={}", at.line, at.end_line)?;
        // GitHub refuses columns on an annotation of several lines.
        if at.line == at.end_line {
            write!(out, ",col={},endColumn={}", at.column, at.end_column)?;
        }
        // The job's log shows only this text, so it repeats the place.
        let text = format!("{}:{}:{}: {}", printable(&at.file), at.line, at.column, entry.in_full());
        writeln!(out, "::{}", data(&text))?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    let escaped = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    escaped.replace(is_unprintable, "\u{fffd}")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
