//! The reports that people read.

use std::io::{self, Write};

use super::{Report, summary, text::printable};
use crate::{
    diagnostic::Safety,
    disclosure::{Disclosed, Findings},
    parallel,
};

const FINDINGS_IN_A_BATCH: usize = 32;
const FINDINGS_IN_MEMORY: usize = 2048;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for page in report.findings.chunks(FINDINGS_IN_MEMORY) {
        let batches = page.chunks(FINDINGS_IN_A_BATCH).collect();
        let drawn = parallel::map(batches, true, report.jobs, |batch: Findings<'_>| {
            let mut text = Vec::with_capacity(FINDINGS_IN_A_BATCH << 10);
            batch
                .through(&report.snippets.gate)
                .try_for_each(|finding| draw(report, &finding, &mut text))
                .map(|()| text)
        });
        drawn.into_iter().try_for_each(|text| out.write_all(&text?))?;
    }
    summary::write(report, out)
}

fn draw(report: &Report<'_>, finding: &Disclosed<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    let paint = report.paint;
    writeln!(out, "{} {}", heading(report, finding), paint.bold(&printable(&finding.message)))?;
    out.write_all(report.snippets.draw_finding(finding).as_bytes())?;
    let mut footnote = |name: &str, text: &str| writeln!(out, "  {} {}", paint.bold(name), printable(text));
    match (finding.object.as_deref(), finding.field.as_deref()) {
        (Some(object), Some(field)) => footnote("  in:", &[object, ", ", field].concat())?,
        (Some(object), None) => footnote("  in:", object)?,
        (None, _) => {}
    }
    if let Some(help) = &finding.help {
        footnote("help:", help)?;
    }
    if let Some(fix) = &finding.fix {
        footnote(" fix:", &format!("{}{}", fix.title, if fix.safety == Safety::Safe { "" } else { " (unsafe)" }))?;
    }
    writeln!(out)
}

pub fn write_short(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for entry in report.entries() {
        let (at, message) = (&entry.at, printable(&entry.finding.message));
        let file = report.paint.bold(&printable(&at.file));
        writeln!(out, "{file}:{}:{}: {} {message}", at.line, at.column, heading(report, &entry.finding))?;
    }
    Ok(())
}

fn heading(report: &Report<'_>, finding: &Disclosed<'_>) -> String {
    report.paint.severity(finding.severity, &[finding.severity.name(), "[", &printable(&finding.id), "]"].concat())
}
