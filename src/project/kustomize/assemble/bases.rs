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

use super::{Assembly, Attempt, Layer};
use crate::{
    config::paths,
    project::{
        Files,
        kustomize::tree::{Dialect, Document},
    },
    source::Place,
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
}

/// It never forgets, so it must not outlive a change to the files.
pub struct Bases {
    root: PathBuf,
    real_root: OnceLock<PathBuf>,
    pub helm_timeout: Duration,
    folders: Memo<OsString, Option<PathBuf>>,
    layers: Memo<OsString, Option<Arc<Layer>>>,
    pub(super) documents: Memo<(OsString, Dialect), Attempt<Arc<[Document]>>>,
    pub(super) built: Memo<(OsString, Context), Arc<Assembly>>,
}

impl Bases {
    /// `root` is the folder that the project's paths are named from.
    pub fn new(root: &Path, helm_timeout: Duration) -> Bases {
        Bases {
            root: root.into(),
            real_root: OnceLock::new(),
            helm_timeout,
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

    /// Kustomize follows links, so a `..` in a linked folder leads from where the link points. `None` for no folder.
    pub fn real_folder(&self, path: &Path, files: &Files) -> Option<PathBuf> {
        self.folders.get(path.into(), || {
            let real = files.is_folder(path).then(|| files.real_path(path))?;
            let real_root = self.real_root.get_or_init(|| files.real_path(&self.root));
            Some(real.strip_prefix(real_root).map_or_else(|_| real.clone(), |below| paths::join(&self.root, below)))
        })
    }
}
