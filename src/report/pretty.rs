//! The reports that people read.

use std::io::{self, Write};

use super::{Entry, Report, summary, text::printable};
use crate::{
    diagnostic::{Finding, Safety},
    engine::parallel,
};

const FINDINGS_IN_A_BATCH: usize = 32;
const FINDINGS_IN_MEMORY: usize = 4096;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let findings = &report.outcome.findings;
    for page in findings.chunks(FINDINGS_IN_MEMORY) {
        let batches = page.chunks(FINDINGS_IN_A_BATCH).collect();
        let drawn = parallel::map(batches, true, report.outcome.jobs, |batch: &[Finding]| {
            let mut text = Vec::new();
            batch.iter().try_for_each(|finding| draw(report, finding, &mut text)).map(|()| text)
        });
        drawn.into_iter().try_for_each(|text| out.write_all(&text?))?;
    }
    summary::write(report, out)
}

fn draw<'a>(report: &Report<'a>, finding: &'a Finding, out: &mut Vec<u8>) -> io::Result<()> {
    let (paint, entry) = (report.paint, report.entry(finding));
    writeln!(out, "{} {}", heading(report, &entry), paint.bold(&printable(&entry.message)))?;
    let labels = entry.related.iter().map(|(_, text)| &**text);
    out.write_all(report.snippets.draw_finding(finding, labels).as_bytes())?;
    let mut footnote = |name: &str, text: &str| writeln!(out, "  {} {}", paint.bold(name), printable(text));
    match (&finding.object, &finding.field) {
        (Some(object), Some(field)) => footnote("  in:", &format!("{object}, {field}"))?,
        (Some(object), None) => footnote("  in:", object)?,
        (None, _) => {}
    }
    if let Some(help) = &entry.help {
        footnote("help:", help)?;
    }
    if let Some(fix) = entry.fix {
        footnote(" fix:", &format!("{}{}", fix.title, if fix.safety == Safety::Safe { "" } else { " (unsafe)" }))?;
    }
    writeln!(out)
}

pub fn write_short(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for entry in report.entries() {
        let (at, message) = (&entry.at, printable(&entry.message));
        let file = report.paint.bold(&printable(&at.file));
        writeln!(out, "{file}:{}:{}: {} {message}", at.line, at.column, heading(report, &entry))?;
    }
    Ok(())
}

fn heading(report: &Report<'_>, entry: &Entry<'_>) -> String {
    let severity = entry.finding.severity;
    report.paint.severity(severity, &format!("{}[{}]", severity.name(), printable(&entry.id)))
}
