//! From what the checks found to what is reported: once each, at the configured severity, unless suppressed, in order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    STDIN_NAME, Summary,
    baseline::Baseline,
    order::{MAX_FINDINGS_IN_A_FILE, is_same_file, limit, sort},
    parallel,
    run::Run,
    selection::stdin_path,
    suppress::{self, Suppressions},
    task::Task,
    text::{Text, Treatment},
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    source::FileId,
};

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
    crate::fix::vet(&mut findings, sources);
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
