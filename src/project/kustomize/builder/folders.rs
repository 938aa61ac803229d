//! The folders that kustomizations name, behind any links.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use super::memo::Memo;
use crate::{project::Files, source::paths};

pub struct Folders {
    root: PathBuf,
    real_root: OnceLock<PathBuf>,
    known: Memo<OsString, Option<PathBuf>>,
}

impl Folders {
    pub fn new(root: &Path) -> Folders {
        Folders { root: root.into(), real_root: OnceLock::new(), known: Memo::default() }
    }

    pub fn take_unchanged(&self, changed: &[PathBuf]) -> Folders {
        let known = self.known.take();
        known.retain(|folder, _| !changed.iter().any(|path| Path::new(folder).starts_with(path)));
        Folders { known, ..Folders::new(&self.root) }
    }

    /// Kustomize follows links, so a `..` in a linked folder leads from where the link points. `None` for no folder.
    pub fn real(&self, path: &Path, files: &Files) -> Option<PathBuf> {
        self.known.get(path.into(), || {
            let real = files.is_folder(path).then(|| files.real_path(path))?;
            let real_root = self.real_root.get_or_init(|| files.real_path(&self.root));
            Some(real.strip_prefix(real_root).map_or_else(|_| real.clone(), |below| paths::join(&self.root, below)))
        })
    }
}
