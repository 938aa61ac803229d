//! What a run learns about the files, which the next run can start from.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use super::reading::{ReadUnit, Reading};
use crate::{
    check::supplied,
    config::{Failure, Settings},
    diagnostic::Finding,
    project::{Build, Files, Project, Unit, remote::LOCK_NAME},
    scope::Cluster,
    source::{Snapshot, Source},
};

/// With more changed paths than this, asking each unit about each takes longer than building it again.
const MOST_CHANGED: usize = 500;

/// Kept between runs with the same settings.
#[derive(Default)]
pub struct Cache(Mutex<Option<Memory>>);

impl Cache {
    /// Call it when a file was saved, created or deleted, or its buffer closed. A changed buffer needs no call.
    pub fn invalidate(&self, path: &Path) {
        if let Some(memory) = &mut *self.lock() {
            let files = Arc::make_mut(&mut memory.files);
            files.forget(path);
            // Something may have been fetched since.
            files.store = Arc::default();
            memory.projects.clear();
            memory.forget(&[path.into()]);
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Option<Memory>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// By root; the empty path stands for files that belong to no project.
pub type Projects = FxHashMap<PathBuf, Arc<Project>>;
pub type Readings = FxHashMap<Unit, Arc<Reading>>;

pub(super) struct Memory {
    /// Copied before a change if an analysis still holds it.
    pub files: Arc<Files>,
    /// What the settings give every scope.
    pub cluster: Cluster,
    /// About the files that `cluster` came from.
    pub flaws: Vec<Finding>,
    pub projects: Projects,
    pub readings: Readings,
}

impl Memory {
    pub fn new(settings: &Settings) -> Result<Memory, Failure> {
        let files = Files::new(settings.working_dir.clone());
        let (cluster, flaws) = supplied::load(settings, &files)?;
        Ok(Memory { files: files.into(), cluster, flaws, projects: Projects::default(), readings: Readings::default() })
    }

    pub fn set_buffers(&mut self, buffers: impl Iterator<Item = (PathBuf, Arc<Source>)>) {
        let changed = Arc::make_mut(&mut self.files).set_buffers(buffers.collect());
        if changed.iter().any(|path| Project::is_shaped_by(path)) {
            self.projects.clear();
        }
        self.forget(&changed);
    }

    /// What is known of the same files at a commit. `units` were read from this memory.
    pub fn at(self, snapshot: &Arc<Snapshot>, units: &[ReadUnit], settings: &Settings) -> Memory {
        let (files, changed) = self.files.at(snapshot);
        let mut memory =
            Memory { files: files.into(), projects: Projects::default(), readings: Readings::default(), ..self };
        // These two bear on how every unit is built.
        let is_shared =
            |it: &PathBuf| it.ends_with(LOCK_NAME) || settings.file.as_ref().is_some_and(|file| file.path == *it);
        if changed.len() <= MOST_CHANGED && !changed.iter().any(is_shared) {
            let earlier = |(root, project): (_, Arc<Project>)| (root, project.at(&changed, &memory.files, settings));
            memory.projects = self.projects.into_iter().map(earlier).collect();
            let read = units.iter().filter_map(|it| Some((&it.unit, it.reading.as_ref()?)));
            let kept = read.filter(|(unit, reading)| outlasts(unit, reading, &changed));
            memory.readings = kept.map(|(unit, reading)| (unit.clone(), reading.clone())).collect();
        }
        memory
    }

    /// Drops the readings that rest on these files.
    fn forget(&mut self, paths: &[PathBuf]) {
        if !paths.is_empty() {
            self.projects.values().for_each(|project| project.forget(paths, &self.files));
            self.readings.retain(|unit, reading| outlasts(unit, reading, paths));
        }
    }
}

/// Whether a reading holds after a change to these files. What kept a tool from building a unit may lie in any file.
fn outlasts(unit: &Unit, reading: &Reading, changed: &[PathBuf]) -> bool {
    matches!(reading.build, Build::NotNeeded | Build::Done) && !changed.iter().any(|it| unit.depends_on(it))
}
