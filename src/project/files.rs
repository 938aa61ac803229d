//! Gives each path one id, and reads it from an unsaved buffer or else from the disk.

use std::{
    hash::{Hash, Hasher},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use super::remote::Store;
use crate::source::{FileId, Source, Sources};

/// A path that is compared by its bytes, which is much quicker than by its components.
#[derive(Clone, Eq)]
struct Spelling(Arc<Path>);

impl PartialEq for Spelling {
    fn eq(&self, other: &Spelling) -> bool {
        self.0.as_os_str() == other.0.as_os_str()
    }
}

impl Hash for Spelling {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_os_str().hash(state);
    }
}

#[derive(Clone, Default)]
struct Ids {
    of_files: FxHashMap<Spelling, FileId>,
    /// Apart, since a file could have the name that a derived text is given.
    of_derived: FxHashMap<Spelling, FileId>,
}

/// Every path that goes in or comes out is absolute.
pub struct Files {
    pub sources: Sources,
    pub store: Arc<Store>,
    ids: Mutex<Ids>,
    buffers: FxHashMap<PathBuf, Arc<Source>>,
}

impl Clone for Files {
    fn clone(&self) -> Files {
        let (ids, buffers) = (Mutex::new(self.ids().clone()), self.buffers.clone());
        Files { sources: self.sources.clone(), store: self.store.clone(), ids, buffers }
    }
}

impl Files {
    pub fn new(working_dir: PathBuf) -> Files {
        let (store, ids, buffers) = Default::default();
        Files { sources: Sources::new(working_dir), store, ids, buffers }
    }

    fn ids(&self) -> MutexGuard<'_, Ids> {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn id_in(&self, ids: &mut FxHashMap<Spelling, FileId>, path: Arc<Path>) -> FileId {
        *ids.entry(Spelling(path)).or_insert_with_key(|path| self.sources.add(path.0.clone()))
    }

    pub fn id(&self, path: &Path) -> FileId {
        self.id_in(&mut self.ids().of_files, path.into())
    }

    /// The ids of a whole listing at once, which spares the threads that read it a lock.
    pub fn ids_of(&self, paths: &[Arc<Path>]) -> Vec<FileId> {
        let ids = &mut self.ids().of_files;
        ids.reserve(paths.len());
        paths.iter().map(|path| self.id_in(ids, path.clone())).collect()
    }

    pub fn path(&self, file: FileId) -> PathBuf {
        self.sources.absolute_path(file).to_path_buf()
    }

    pub fn shown(&self, path: &Path) -> PathBuf {
        self.sources.shown(path).into_owned()
    }

    /// Holds text that is made from `path`, under the name `path (remark)`.
    pub fn add_derived(&self, path: &Path, remark: &str, source: Arc<Source>) -> FileId {
        let mut name = self.shown(path).into_os_string();
        name.push(format!(" ({remark})"));
        let file = self.id_in(&mut self.ids().of_derived, Path::new(&name).into());
        self.sources.reset(file, Some(source));
        file
    }

    /// Whether it is no file of the user's: a tool's output, a part of an archive, or something that was fetched.
    pub fn is_derived(&self, file: FileId) -> bool {
        !self.sources.is_on_disk(file) || self.is_fetched(file)
    }

    pub fn is_fetched(&self, file: FileId) -> bool {
        Store::top_of(&self.sources.absolute_path(file)).is_some()
    }

    pub fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.sources.read(self.id(path))
    }

    /// Whether `path` is a buffer or a regular file. Opening anything else, such as a named pipe, may never end.
    pub fn is_file(&self, path: &Path) -> bool {
        self.is_buffer(path) || path.is_file()
    }

    pub fn is_buffer(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    /// With its links resolved.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// The content of a regular file or a buffer, not decoded.
    pub fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.buffers.get(path) {
            Some(buffer) => Ok(buffer.text.clone().into_bytes()),
            None if path.metadata()?.len() > crate::source::MAX_FILE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            None => std::fs::read(path),
        }
    }

    /// Replaces all buffers, and returns the paths whose text may have changed by that.
    pub fn set_buffers(&mut self, buffers: FxHashMap<PathBuf, Arc<Source>>) -> Vec<PathBuf> {
        let old = std::mem::replace(&mut self.buffers, buffers);
        let is_same = |path: &Path| match (old.get(path), self.buffers.get(path)) {
            (Some(old), Some(new)) => Arc::ptr_eq(old, new) || old.text == new.text,
            _ => false,
        };
        let closed = old.keys().filter(|path| !self.buffers.contains_key(*path));
        let changed: Vec<_> = self.buffers.keys().chain(closed).filter(|path| !is_same(path)).cloned().collect();
        changed.iter().for_each(|path| self.forget(path));
        changed
    }

    /// Drops the text that was kept from the disk.
    pub fn forget(&self, path: &Path) {
        self.sources.reset(self.id(path), self.buffers.get(path).cloned());
    }
}
