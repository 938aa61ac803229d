//! Runs the rules across the objects of each scope.

use std::{borrow::Cow, path::Path};

use rustc_hash::FxHashMap;

use super::{
    parallel,
    plan::{Scope, ScopeKind},
    run::{MANY_FILES, Run},
    task::{Done, Task},
};
use crate::{
    diagnostic::Finding,
    index::Index,
    rules::cross::{self, Folder},
    source::FileId,
};

/// For each scope and topic, the findings that involve a file that is reported on.
pub fn check(run: &Run<'_>, scopes: Vec<&Scope>) -> Vec<Vec<Vec<Finding>>> {
    let settings = run.checker.settings;
    let mut is_reported = Vec::new();
    for text in run.reported().flat_map(|(_, done)| &done.texts) {
        is_reported.resize(is_reported.len().max(text.file.0 as usize + 1), false);
        is_reported[text.file.0 as usize] = true;
    }
    let is_worth_it = scopes.len() >= MANY_FILES;
    parallel::map(scopes, is_worth_it, settings.jobs, |scope| {
        let is_guess = scope.kind == ScopeKind::Guessed || run.members(scope).any(|done| done.not_rendered.is_some());
        let (index, folders) = parallel::join(
            scope.jobs.len() >= cross::PARALLEL_FROM,
            settings.jobs,
            || Index::new(run.members(scope).flat_map(Done::facts)),
            || if is_guess { folders(run, scope) } else { FxHashMap::default() },
        );
        if index.objects.len() >= cross::PARALLEL_FROM {
            parallel::start(settings.jobs);
        }
        let scope = cross::Scope {
            folders: &folders,
            is_guess,
            // A guessed scope is known to be incomplete anyway, and one broken file must not silence a repository.
            is_partial: scope.kind != ScopeKind::Guessed && !run.gaps(scope).is_empty(),
            is_on: &|rule| settings.rules.is_on(rule),
            is_reported: &|file| is_reported.get(file.0 as usize) == Some(&true),
        };
        cross::check(&index, scope)
    })
}

fn folders(run: &Run<'_>, scope: &Scope) -> FxHashMap<FileId, Folder> {
    let mut files: Vec<(FileId, Cow<'_, Path>)> = Vec::with_capacity(scope.jobs.len());
    for (task, done) in scope.jobs.iter().filter_map(|&at| Some((&run.plan.jobs[at].task, run.done[at].as_ref()?))) {
        files.extend(done.texts.iter().filter(|text| text.has_header).map(|text| match task {
            Task::File(path, _) => (text.file, Cow::Borrowed(*path)),
            _ => (text.file, run.checker.files.path(text.written).into()),
        }));
    }
    files.iter().map(|(file, _)| *file).zip(Folder::of_each(files.iter().map(|(_, path)| &**path))).collect()
}
