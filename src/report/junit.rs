//! JUnit XML: a suite for each file with findings, and a case for each finding.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{
    Entry, Report,
    text::{counted, printable},
};

pub fn write(report: &Report<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut document = quick_junit::Report::new("kubevet");
    let entries: Vec<_> = report.entries().collect();
    for in_file in entries.chunk_by(|a, b| a.at.file == b.at.file) {
        let mut suite = TestSuite::new(printable(&in_file[0].at.file));
        suite.add_test_cases(in_file.iter().map(|entry| case(report, entry)));
        document.add_test_suite(suite);
    }
    // Always there, as some readers refuse a report with no case.
    let mut run = TestSuite::new("kubevet");
    let summary = report.summary;
    let mut checked = TestCase::new("manifests were read", TestCaseStatus::success());
    checked.set_system_out(format!(
        "Checked {} in {}",
        counted(summary.checked, "object"),
        counted(summary.files, "file")
    ));
    run.add_test_case(checked).add_test_cases(super::failures(summary).map(|failure| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(printable(&failure));
        TestCase::new(printable(&failure), status)
    }));
    document.add_test_suite(run);
    // Through a string, so that a closed pipe stays an `io::Error` of its own kind.
    out.write_all(document.to_string().map_err(io::Error::other)?.as_bytes())
}

/// A finding below the failing level is a case that passes, with the finding as its output.
fn case(report: &Report<'_>, entry: &Entry<'_>) -> TestCase {
    let (at, severity) = (&entry.at, entry.finding.severity);
    let place = format!("{}:{}:{}", printable(&at.file), at.line, at.column);
    let text = format!("{place}: {}: {}", severity.name(), entry.in_full());
    let mut case = TestCase::new(format!("{} at {place}", printable(&entry.finding.id)), TestCaseStatus::success());
    case.set_classname(printable(&at.file));
    case.extra.insert("file".into(), printable(&at.file).into());
    case.extra.insert("line".into(), at.line.to_string().into());
    if severity >= report.fail_on {
        case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        case.status.set_message(printable(&entry.finding.message)).set_type(severity.name()).set_description(text);
    } else {
        case.set_system_out(text);
    }
    case
}
