//! From what the checks found to what is reported: once each, at the configured severity, unless suppressed, in order.

use std::{num::NonZeroUsize, path::Path, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    STDIN_NAME, Summary,
    baseline::Baseline,
    parallel,
    run::Run,
    selection::stdin_path,
    suppress::{self, Suppressions},
    task::Task,
    text::{Text, Treatment},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::{FileId, Sources},
};

/// The most findings that are shown for one file. Errors come first.
pub const MAX_FINDINGS_IN_A_FILE: usize = 1000;

pub fn finish(
    run: &Run<'_>,
    mut findings: Vec<Finding>,
    baseline: Option<Baseline<'_>>,
    summary: &mut Summary,
) -> Vec<Finding> {
    let (settings, files) = (run.checker.settings, run.checker.files);
    let sources = &files.sources;
    let pack_of = |finding: &Finding| run.checker.extensions.pack_of(finding.policy.as_deref()?);
    let is_on = |finding: &mut Finding| {
        settings.rules.severity(finding, pack_of(finding)).map(|it| finding.severity = it).is_some()
    };

    // A duplicate key is found both by us and by Kustomize.
    let failed: FxHashSet<_> = findings.iter().filter(|it| it.rule == Rule::RenderFailed).map(|it| it.place).collect();
    findings.retain_mut(|it| (it.rule != Rule::DuplicateKey || !failed.contains(&it.place)) && is_on(it));
    // Whoever pipes a file in expects to hear of that file alone.
    let only = stdin_path(run.request)
        .filter(|it| run.request.paths.is_empty() && !it.ends_with(STDIN_NAME))
        .map(|it| files.id(&it));
    let mut is_excluded = FxHashMap::default();
    findings.retain(|finding| {
        let file = finding.place.file;
        only.is_none_or(|only| file == only || finding.related.iter().any(|related| related.place.file == only))
            && !*is_excluded.entry(file).or_insert_with(|| settings.exclude.matches(&files.path(file), false))
    });
    let files_hit: FxHashSet<FileId> = findings.chunk_by(is_same_file).map(|same| same[0].place.file).collect();
    let ((), mut comments) = parallel::join(
        findings.len() > MAX_FINDINGS_IN_A_FILE,
        settings.jobs,
        || sort(&mut findings, sources, settings.jobs),
        || files_hit.into_iter().map(|file| (file, Suppressions::read(file, sources))).collect(),
    );
    let mut suppress = |findings: &mut Vec<Finding>, comments: &mut FxHashMap<FileId, Suppressions>| {
        findings.retain(|finding| {
            let file = finding.place.file;
            let comments = comments.entry(file).or_insert_with(|| Suppressions::read(file, sources));
            let is_suppressed = comments.suppresses(finding, pack_of(finding));
            summary.suppressed += usize::from(is_suppressed);
            !is_suppressed
        });
    };
    suppress(&mut findings, &mut comments);
    let mut faults = Vec::new();
    for (file, is_judged) in commented_files(run) {
        faults.extend(
            comments.entry(file).or_insert_with(|| Suppressions::read(file, sources)).faults(is_judged, settings),
        );
    }
    faults.retain_mut(|finding| is_on(finding));
    suppress(&mut faults, &mut comments);
    if !faults.is_empty() {
        findings.extend(faults);
        sort(&mut findings, sources, settings.jobs);
    }

    if let Some(mut baseline) = baseline {
        let before = findings.len();
        findings.retain(|finding| !baseline.take(finding, sources));
        summary.baselined = before - findings.len();
    }
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    [summary.errors, summary.warnings, summary.notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
    if !run.request.wants_every_finding {
        let hidden = limit(&mut findings, sources, summary);
        // With no cache the process is about to end, and freeing thousands takes time.
        if run.request.cache.is_none() {
            std::mem::forget(hidden);
        }
    }
    findings
}

fn is_same_file(a: &Finding, b: &Finding) -> bool {
    a.place.file == b.place.file
}

/// By file, line and rule, and without repeats.
fn sort(findings: &mut Vec<Finding>, sources: &Sources, jobs: Option<NonZeroUsize>) {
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
        same.sort_by(|a, b| (a.id(), a.place.span, &a.message).cmp(&(b.id(), b.place.span, &b.message)));
        start += line.len();
    }
    findings.dedup_by(|a, b| a.place == b.place && a.message == b.message && a.id() == b.id());
}

/// The named files that have suppression comments, each with whether all that these could be about was checked.
fn commented_files(run: &Run<'_>) -> Vec<(FileId, bool)> {
    let files = run.checker.files;
    let is_whole =
        |text: &Text| text.reports().all(|it| !it.has_syntax_error && !it.is_template && it.without_schema.is_empty());
    let mut commented = Vec::new();
    let mut is_judged: FxHashMap<FileId, bool> = FxHashMap::default();
    for (index, done) in run.reported() {
        match &run.plan.jobs[index].task {
            // Other values may need a comment in a template.
            Task::Chart(..) | Task::File(_, Treatment::Template) => {}
            Task::File(path, _) => {
                let texts = done.texts.iter().filter(|text| text.has_suppressions && text.is_manifest());
                commented.extend(texts.map(|text| {
                    (
                        text.written,
                        is_whole(text) && !matches!(text.treatment, Treatment::Patch(_)) && !path.ends_with(STDIN_NAME),
                    )
                }));
            }
            Task::Overlay(_) => {
                let is_whole = done.rendered.is_some() && done.texts.iter().all(is_whole);
                done.covered.iter().for_each(|file| *is_judged.entry(*file).or_insert(true) &= is_whole);
            }
        }
    }
    let inputs =
        run.plan.inputs.iter().filter(|path| files.read(path).is_ok_and(|it| suppress::may_occur_in(&it.text)));
    commented.extend(inputs.map(|path| files.id(path)).map(|file| (file, is_judged.get(&file) == Some(&true))));
    commented
}

/// Returns the findings that it takes out.
fn limit(findings: &mut Vec<Finding>, sources: &Sources, summary: &mut Summary) -> Vec<Finding> {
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
