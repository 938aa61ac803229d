//! The reports that people read.

use std::io::{self, Write};

use super::{Report, summary, text::printable};
use crate::{
    diagnostic::{Finding, Safety},
    engine::parallel,
};

const FINDINGS_IN_A_BATCH: usize = 32;
const FINDINGS_IN_MEMORY: usize = 2048;

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let findings = &report.outcome.findings;
    for page in findings.chunks(FINDINGS_IN_MEMORY) {
        let batches = page.chunks(FINDINGS_IN_A_BATCH).collect();
        let drawn = parallel::map(batches, true, report.outcome.jobs, |batch: &[Finding]| {
            let mut text = Vec::with_capacity(batch.len() << 10);
            batch.iter().try_for_each(|finding| draw(report, finding, &mut text)).map(|()| text)
        });
        drawn.into_iter().try_for_each(|text| out.write_all(&text?))?;
    }
    summary::write(report, out)
}

fn draw<'a>(report: &Report<'a>, finding: &'a Finding, out: &mut Vec<u8>) -> io::Result<()> {
    let (paint, words) = (report.paint, report.words(finding));
    writeln!(out, "{} {}", heading(report, finding), paint.bold(&printable(&words.message)))?;
    let labels = words.labels.iter().map(|text| &**text);
    out.write_all(report.snippets.draw_finding(finding, labels).as_bytes())?;
    let mut footnote = |name: &str, text: &str| writeln!(out, "  {} {}", paint.bold(name), printable(text));
    match (&finding.object, &finding.field) {
        (Some(object), Some(field)) => footnote("  in:", &[object, ", ", field].concat())?,
        (Some(object), None) => footnote("  in:", object)?,
        (None, _) => {}
    }
    if let Some(help) = &words.help {
        footnote("help:", help)?;
    }
    if let Some(fix) = words.fix {
        footnote(" fix:", &format!("{}{}", fix.title, if fix.safety == Safety::Safe { "" } else { " (unsafe)" }))?;
    }
    writeln!(out)
}

pub fn write_short(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    for entry in report.entries() {
        let (at, message) = (&entry.at, printable(&entry.message));
        let file = report.paint.bold(&printable(&at.file));
        writeln!(out, "{file}:{}:{}: {} {message}", at.line, at.column, heading(report, entry.finding))?;
    }
    Ok(())
}

fn heading(report: &Report<'_>, finding: &Finding) -> String {
    report.paint.severity(finding.severity, &[finding.severity.name(), "[", &printable(&finding.id()), "]"].concat())
}
