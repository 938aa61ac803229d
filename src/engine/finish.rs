//! From what the checks found to what is reported: once each, at the configured severity, unless suppressed, in order.

use std::{path::Path, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    STDIN_NAME, Summary,
    baseline::Baseline,
    relocate::{Found, last_step},
    run::Run,
    selection::stdin_path,
    suppress::{self, Suppressions},
    task::Task,
    text::{Text, Treatment},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::{FileId, Sources, Span},
};

/// The most findings that are shown for one file. Errors come first.
pub const MAX_FINDINGS_IN_A_FILE: usize = 1000;

pub fn finish(run: &Run<'_>, found: Vec<Found>, baseline: Option<Baseline<'_>>, summary: &mut Summary) -> Vec<Finding> {
    let (settings, files) = (run.checker.settings, run.checker.files);
    let sources = &files.sources;
    let pack_of = |finding: &Finding| run.checker.extensions.pack_of(finding.policy.as_deref()?);
    let is_on = |finding: &mut Finding| {
        settings.rules.severity(finding, pack_of(finding)).map(|it| finding.severity = it).is_some()
    };

    let mut findings = once_for_each_mistake(found);
    findings.retain_mut(|finding| is_on(finding));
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
    sort(&mut findings, sources);

    let mut comments = FxHashMap::default();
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
        sort(&mut findings, sources);
    }

    if let Some(mut baseline) = baseline {
        let before = findings.len();
        findings.retain(|finding| !baseline.take(finding, sources));
        summary.baselined = before - findings.len();
    }
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    [summary.errors, summary.warnings, summary.notes] = [Severity::Error, Severity::Warning, Severity::Note].map(count);
    if !run.request.wants_every_finding {
        limit(&mut findings, sources, summary);
    }
    findings
}

/// A fault in a base is found through each overlay, and a duplicate key both by us and by Kustomize.
fn once_for_each_mistake(found: Vec<Found>) -> Vec<Finding> {
    let failed: FxHashSet<_> =
        found.iter().filter(|it| it.finding.rule == Rule::RenderFailed).map(|it| it.finding.place).collect();
    let mut first_group = FxHashMap::default();
    let is_first = |found: &Found| {
        let finding = &found.finding;
        let key = || (finding.place, finding.id(), last_step(finding).to_owned());
        (finding.rule != Rule::DuplicateKey || !failed.contains(&finding.place))
            && (!found.is_from_overlay || *first_group.entry(key()).or_insert(found.group) == found.group)
    };
    found.into_iter().filter(is_first).map(|found| found.finding).collect()
}

/// By file, line and rule, and without repeats.
fn sort(findings: &mut Vec<Finding>, sources: &Sources) {
    let mut files: Vec<FileId> = findings.iter().map(|finding| finding.place.file).collect();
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
    // Telling that two places share a line needs no line numbers, which most findings of a huge file never get.
    let share_a_line = |a: &Finding, b: &Finding| {
        let between = || ranks[&a.place.file].2.slice(Span { start: a.place.span.start, end: b.place.span.start });
        a.place.file == b.place.file && memchr::memchr2(b'\n', b'\r', between().as_bytes()).is_none()
    };
    for line in findings.chunk_by_mut(share_a_line) {
        line.sort_by(|a, b| (a.id(), a.place.span, &a.message).cmp(&(b.id(), b.place.span, &b.message)));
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

fn limit(findings: &mut Vec<Finding>, sources: &Sources, summary: &mut Summary) {
    let mut is_shown = Vec::with_capacity(findings.len());
    for of_file in findings.chunk_by(|a, b| a.place.file == b.place.file) {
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
    findings.retain(|_| is_shown.next() == Some(true));
}
