//! What the builds of one run share: each kustomization and file is read once, and each base is built once.

use std::{
    ffi::OsString,
    hash::Hash,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::Duration,
};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Assembly, Attempt, Layer, job::parse};
use crate::{
    config::{Render, Settings},
    project::{
        Files,
        kustomize::tree::{Dialect, Document},
    },
    source::Place,
    source::paths,
};

/// What a base's objects depend on, besides its files.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// Of the `openapi` path that counts for the whole build.
    pub openapi: Option<Place>,
    /// The namespace of the nearest kustomization above that sets one. `None` if the build has no chart.
    pub chart_namespace: Option<SmolStr>,
    /// The outermost kustomization has `buildMetadata`.
    pub keeps_makers: bool,
}

/// A second thread that wants the same value waits for the first.
pub(super) struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }

    fn retain(&self, keep: impl Fn(&K, &V) -> bool) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|key, cell| cell.get().is_some_and(|value| keep(key, value)));
    }
}

/// It must be [told](Bases::forget) when a file changes, and must not outlive a change to a kustomization.
pub struct Bases {
    root: PathBuf,
    real_root: OnceLock<PathBuf>,
    /// `None` if Helm is not to be run.
    pub helm_timeout: Option<Duration>,
    folders: Memo<OsString, Option<PathBuf>>,
    layers: Memo<OsString, Option<Arc<Layer>>>,
    documents: Memo<(OsString, Dialect), Attempt<Arc<[Document]>>>,
    pub(super) built: Memo<(OsString, Context), Arc<Assembly>>,
}

impl Bases {
    /// `root` is the folder that the project's paths are named from.
    pub fn new(root: &Path, settings: &Settings) -> Bases {
        Bases {
            root: root.into(),
            real_root: OnceLock::new(),
            helm_timeout: (settings.render != Render::Never).then_some(settings.render_timeout),
            folders: Memo::default(),
            layers: Memo::default(),
            documents: Memo::default(),
            built: Memo::default(),
        }
    }

    /// `None` if the folder has no kustomization.
    pub fn layer(&self, folder: &Path, files: &Files) -> Option<Arc<Layer>> {
        self.layers.get(folder.into(), || Layer::read(folder, files, self).map(Arc::new))
    }

    /// `entry` is what names the file.
    pub fn documents(&self, path: &Path, entry: Place, dialect: Dialect, files: &Files) -> Attempt<Arc<[Document]>> {
        self.documents.get((path.into(), dialect), || parse(path, entry, dialect, files))
    }

    /// Drops what rests on the file. What kept a base from being built in full may lie in any file.
    pub fn forget(&self, path: &Path, files: &Files) {
        let file = files.id(path);
        self.documents.retain(|(read, _), _| read != path.as_os_str());
        self.built.retain(|_, base| {
            let notes = &base.notes;
            notes.findings.is_empty()
                && notes.gaps.is_empty()
                && !notes.read.contains(&file)
                && !notes.charts.iter().any(|chart| path.starts_with(&chart.folder))
        });
    }

    /// Kustomize follows links, so a `..` in a linked folder leads from where the link points. `None` for no folder.
    pub fn real_folder(&self, path: &Path, files: &Files) -> Option<PathBuf> {
        self.folders.get(path.into(), || {
            let real = files.is_folder(path).then(|| files.real_path(path))?;
            let real_root = self.real_root.get_or_init(|| files.real_path(&self.root));
            Some(real.strip_prefix(real_root).map_or_else(|_| real.clone(), |below| paths::join(&self.root, below)))
        })
    }
}
