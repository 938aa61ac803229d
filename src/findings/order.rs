//! Puts findings in the order of a report, and cuts off those of a file that has too many.

use std::{num::NonZeroUsize, path::Path, sync::Arc};

use rustc_hash::FxHashMap;

use super::summary::Summary;
use crate::{
    diagnostic::{Finding, Severity},
    parallel,
    source::{FileId, Sources},
};

/// The most findings that are shown for one file. Errors come first.
const MAX_FINDINGS_IN_A_FILE: usize = 1000;

fn is_same_file(a: &Finding, b: &Finding) -> bool {
    a.place.file == b.place.file
}

/// By file, line and rule, and without repeats.
pub fn sort(findings: &mut Vec<Finding>, sources: &Sources, jobs: Option<NonZeroUsize>) {
    let mut files: Vec<FileId> = findings.chunk_by(is_same_file).map(|same| same[0].place.file).collect();
    files.sort_unstable();
    files.dedup();
    let mut named: Vec<(Arc<Path>, FileId)> = files.into_iter().map(|file| (sources.path(file), file)).collect();
    named.sort();
    // A file of the tree has a second id if the settings name it too.
    let mut ranks = FxHashMap::default();
    for (rank, same) in named.chunk_by(|a, b| a.0 == b.0).enumerate() {
        ranks.extend(same.iter().map(|(_, file)| (*file, (rank, same[0].1, sources.get(same[0].1)))));
    }
    findings.iter_mut().for_each(|finding| finding.place.file = ranks[&finding.place.file].1);
    findings.sort_by_cached_key(|finding| (ranks[&finding.place.file].0, finding.place.span.start));
    let is_long = findings.len() > MAX_FINDINGS_IN_A_FILE;
    let lines = parallel::map(findings.chunks(256).collect(), is_long, jobs, |findings: &[Finding]| {
        findings.iter().map(|it| ranks[&it.place.file].2.line_of(it.place.span.start)).collect::<Vec<_>>()
    });
    let places: Vec<_> = findings.iter().map(|it| it.place.file).zip(lines.into_iter().flatten()).collect();
    let mut start = 0;
    for line in places.chunk_by(|a, b| a == b) {
        let same = &mut findings[start..start + line.len()];
        same.sort_by(|a, b| identity(a).cmp(&identity(b)));
        start += line.len();
    }
    findings.dedup_by(|a, b| a.place == b.place && identity(a) == identity(b));
}

/// What tells findings on one line apart. An alias or a template's loop gives one line several uses: its fault is one
/// mistake, but each use breaks a policy anew.
fn identity(finding: &Finding) -> impl Ord + '_ {
    let used_in = finding.policy.as_ref().map(|_| (&finding.object, &finding.field));
    (finding.id(), finding.place.span, &finding.message, &finding.instance, used_in)
}

/// Returns the findings that it takes out.
pub fn limit(findings: &mut Vec<Finding>, sources: &Sources, summary: &mut Summary) -> Vec<Finding> {
    if findings.chunk_by(is_same_file).all(|of_file| of_file.len() <= MAX_FINDINGS_IN_A_FILE) {
        return Vec::new();
    }
    let mut is_shown = Vec::with_capacity(findings.len());
    for of_file in findings.chunk_by(is_same_file) {
        let mut room = MAX_FINDINGS_IN_A_FILE;
        let mut shares = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            let share = of_file.iter().filter(|finding| finding.severity == severity).count().min(room);
            room -= share;
            (severity, share)
        });
        is_shown.extend(of_file.iter().map(|finding| {
            let share = shares.iter_mut().find(|(severity, left)| *severity == finding.severity && *left > 0);
            share.map(|(_, left)| *left -= 1).is_some()
        }));
        let hidden = of_file.len().saturating_sub(MAX_FINDINGS_IN_A_FILE);
        summary.not_shown.extend((hidden > 0).then(|| (sources.path(of_file[0].place.file).to_path_buf(), hidden)));
    }
    let mut is_shown = is_shown.into_iter();
    let shown = findings.extract_if(.., |_| is_shown.next() == Some(true)).collect();
    std::mem::replace(findings, shown)
}
