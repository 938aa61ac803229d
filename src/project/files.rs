//! Gives each path one id, and reads it from an unsaved buffer or else from the disk.

use std::{
    collections::hash_map::Entry,
    hash::{Hash, Hasher},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use rustc_hash::FxHashMap;

use crate::{
    config::paths,
    source::{FileId, Source, Sources},
};

type Ids = Mutex<FxHashMap<Spelling, FileId>>;

/// A path that is compared by its bytes, which is much quicker than by its components.
#[derive(Eq)]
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

/// Every path that goes in or comes out is absolute.
pub struct Files {
    pub sources: Sources,
    working_dir: PathBuf,
    ids: Ids,
    derived_ids: Ids,
    buffers: FxHashMap<PathBuf, Arc<Source>>,
}

impl Files {
    pub fn new(working_dir: PathBuf) -> Files {
        Files {
            sources: Sources::default(),
            working_dir,
            ids: Ids::default(),
            derived_ids: Ids::default(),
            buffers: FxHashMap::default(),
        }
    }

    pub fn id(&self, path: &Path) -> FileId {
        self.id_in(&self.ids, paths::relative(&self.working_dir, path).into()).0
    }

    /// With whether the id is new.
    fn id_in(&self, ids: &Ids, shown: Arc<Path>) -> (FileId, bool) {
        match ids.lock().unwrap_or_else(PoisonError::into_inner).entry(Spelling(shown.clone())) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(room) => (*room.insert(self.sources.add(shown)), true),
        }
    }

    /// The id and the text of a path that is a regular file, unless its text was given or kept.
    pub fn fetch(&self, path: &Path) -> (FileId, io::Result<Arc<Source>>) {
        let shown = paths::relative(&self.working_dir, path);
        match self.id_in(&self.ids, shown.as_ref().into()) {
            (file, true) => (file, Source::open_regular(&shown).map(Arc::new)),
            (file, false) => (file, self.sources.read(file)),
        }
    }

    /// Growing the table later would stop every thread that reads.
    pub fn reserve(&self, files: usize) {
        self.ids.lock().unwrap_or_else(PoisonError::into_inner).reserve(files);
    }

    pub fn path(&self, file: FileId) -> PathBuf {
        paths::join(&self.working_dir, self.sources.path(file))
    }

    pub fn shown(&self, path: &Path) -> PathBuf {
        paths::relative(&self.working_dir, path).into_owned()
    }

    /// Holds text that is made from `path`, under the name `path (remark)`.
    pub fn add_derived(&self, path: &Path, remark: &str, source: Arc<Source>) -> FileId {
        let mut name = self.shown(path).into_os_string();
        name.push(format!(" ({remark})"));
        let file = self.id_in(&self.derived_ids, Path::new(&name).into()).0;
        self.sources.reset(file, Some(source));
        file
    }

    pub fn read(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.sources.read(self.id(path))
    }

    /// The text of a regular file or a buffer, without giving it an id.
    pub fn peek(&self, path: &Path) -> io::Result<Arc<Source>> {
        self.buffers
            .get(path)
            .cloned()
            .map_or_else(|| Source::open_regular(&paths::relative(&self.working_dir, path)).map(Arc::new), Ok)
    }

    /// Whether `path` is a buffer or a regular file. Opening anything else, such as a named pipe, may never end.
    pub fn is_file(&self, path: &Path) -> bool {
        self.buffers.contains_key(path) || path.is_file()
    }

    pub fn buffered(&self) -> impl Iterator<Item = &Path> {
        self.buffers.keys().map(PathBuf::as_path)
    }

    /// Whether a renderer, which reads the disk, would see other text than we do in a file that passes `is_input`.
    pub fn has_unsaved(&self, is_input: impl Fn(&Path) -> bool) -> bool {
        let is_saved = |path: &Path, text: &str| path.is_file() && Source::open(path).is_ok_and(|it| it.text == text);
        self.buffers.iter().any(|(path, buffer)| is_input(path) && !is_saved(path, &buffer.text))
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
