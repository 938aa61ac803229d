//! What a run learns about the files, which the next run can start from.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use super::{
    Request,
    extensions::Extensions,
    selection::stdin_path,
    task::{Done, Origin},
};
use crate::{
    config::{Failure, Settings},
    diagnostic::Finding,
    project::{Files, Project},
    source::FileId,
};

/// What is known about the files around those that are checked, kept between runs with the same settings.
#[derive(Default)]
pub struct Cache(Mutex<Option<State>>);

impl Cache {
    /// Call it when a file was saved, created or deleted, or its buffer closed. A changed buffer needs no call.
    pub fn invalidate(&self, path: &Path) {
        if let Some(state) = &mut *self.lock() {
            state.files.forget(path);
            state.projects.clear();
            state.forget(&[path.into()]);
            if state.with_namespaces.take().is_some() {
                state.results.clear();
            }
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Option<State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) type Results = FxHashMap<(FileId, usize), Arc<Done>>;

pub(super) struct State {
    pub files: Files,
    pub extensions: Extensions,
    /// The same, once it has been given the namespaces of the tree.
    pub with_namespaces: Option<Extensions>,
    /// About the files that the extensions came from.
    pub flaws: Vec<Finding>,
    pub projects: FxHashMap<PathBuf, Arc<Project>>,
    pub results: Results,
}

impl State {
    pub fn new(settings: &Settings) -> Result<State, Failure> {
        let (files, mut flaws) = (Files::new(settings.working_dir.clone()), Vec::new());
        let extensions = Extensions::load(settings, &files.sources, &mut flaws)?;
        Ok(State {
            files,
            extensions,
            with_namespaces: None,
            flaws,
            projects: FxHashMap::default(),
            results: Results::default(),
        })
    }

    pub fn take_buffers(&mut self, request: &Request<'_>) {
        let buffers = request.buffers.iter().map(|(path, source)| (request.settings.absolute(path), source.clone()));
        let stdin = stdin_path(request).zip(request.stdin.map(|stdin| stdin.source.clone()));
        let changed = self.files.set_buffers(buffers.chain(stdin).collect());
        if changed.iter().any(|path| Project::is_shaped_by(path)) {
            self.projects.clear();
        }
        self.forget(&changed);
    }

    /// Drops the results that rest on these files.
    fn forget(&mut self, paths: &[PathBuf]) {
        if paths.is_empty() || self.results.is_empty() {
            return;
        }
        let ids: rustc_hash::FxHashSet<FileId> = paths.iter().map(|path| self.files.id(path)).collect();
        self.results.retain(|(file, _), done| match &done.rendered {
            Some((_, Origin::Overlay(overlay))) => !paths.iter().any(|path| overlay.inputs.contains_key(path)),
            Some((_, Origin::Chart(chart, _))) => {
                !paths.iter().any(|path| path.starts_with(&chart.folder) || chart.uses(path))
            }
            // What kept an overlay or chart from being rendered may lie in any file.
            None => !ids.contains(file) && done.not_rendered.is_none() && !done.texts.is_empty(),
        });
    }
}
