//! Fills in the summary's account of what was checked, and what was not and why.

use rustc_hash::FxHashSet;

use super::{Remark, Summary, run::Run, task::Task, text::Treatment};

pub fn tally(run: &Run<'_>, summary: &mut Summary) {
    let files = run.checker.files;
    let remark = |path: &std::path::Path, reason: &str| Remark { path: files.shown(path), reason: reason.into() };
    let (mut manifests, mut counted) = (FxHashSet::default(), FxHashSet::default());
    for (index, done) in run.reported() {
        let task = &run.plan.jobs[index].task;
        manifests.extend(done.covered.iter().copied());
        summary.rendered += usize::from(done.rendered.is_some());
        summary.unreadable.extend(done.unreadable.iter().map(|(path, reason)| remark(path, reason)));
        summary.not_rendered.extend(done.not_rendered.iter().map(|it| remark(task.path(), &it.reason)));
        summary.is_incomplete |= done.not_rendered.as_ref().is_some_and(|it| it.is_fatal);
        for text in &done.texts {
            let is_rendered = done.rendered.as_ref().is_some_and(|(file, _)| *file == text.file);
            let is_manifest = text.is_manifest();
            let passed_over = text.reports().find_map(|report| report.passed_over);
            let is_other =
                !is_manifest && (matches!(task, Task::File(..)) || matches!(text.treatment, Treatment::Template));
            let other = || text.reports().find_map(|report| report.other).unwrap_or("not a Kubernetes manifest");
            if let Some(reason) = passed_over.or_else(|| is_other.then(other)) {
                summary
                    .skips
                    .push(Remark { path: files.sources.path(text.written).to_path_buf(), reason: reason.into() });
            }
            manifests.extend((is_manifest && !is_rendered).then_some(text.written));
            // A file that several overlays share counts once, unless each of them renders it.
            if !is_manifest || matches!(text.treatment, Treatment::Input) || !counted.insert(text.written) {
                continue;
            }
            for report in text.reports() {
                summary.checked += report.checked;
                summary.placeholders += report.placeholders;
                summary.skipped += report.without_schema.len();
                report
                    .without_schema
                    .iter()
                    .for_each(|kind| *summary.without_schema.entry(kind.clone()).or_default() += 1);
            }
        }
    }
    summary.files = manifests.len();
    summary.objects = summary.checked + summary.skipped;
    summary.skips.extend(run.plan.skipped.iter().map(|(path, reason)| remark(path, reason)));
    for remarks in [&mut summary.skips, &mut summary.unreadable, &mut summary.not_rendered] {
        remarks.sort_by(|a, b| a.path.cmp(&b.path));
        remarks.dedup_by(|a, b| a.path == b.path);
    }
    summary.is_incomplete |= !summary.unreadable.is_empty();
}
