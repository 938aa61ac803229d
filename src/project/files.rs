//! Gives each path one id, and reads it from an unsaved buffer, a commit or else the disk.

use std::{
    hash::{Hash, Hasher},
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use rustc_hash::FxHashMap;

use super::remote::Store;
use crate::source::{FileId, Snapshot, Source, Sources, Was};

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
        self.is_buffer(path) || self.snapshot().map_or_else(|| path.is_file(), |it| it.is_file(path))
    }

    pub fn is_buffer(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.snapshot().map_or_else(|| path.is_dir(), |it| it.is_folder(path))
    }

    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.sources.snapshot.as_deref()
    }

    /// What a commit has at the path, if the files are a commit's and the disk has something else.
    pub fn was(&self, path: &Path) -> Option<&Was> {
        self.snapshot()?.get(path)
    }

    /// With its links resolved.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        self.snapshot().map_or_else(|| path.canonicalize().unwrap_or_else(|_| path.into()), |it| it.real_path(path))
    }

    pub fn names_in(&self, folder: &Path) -> Vec<String> {
        let on_disk = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let all =
            self.corrected(folder, on_disk, |path, was| path.parent() == Some(folder) && !matches!(was, Was::Absent));
        all.iter().filter_map(|path| Some(path.file_name()?.to_str()?.into())).collect()
    }

    /// The regular files at any depth, sorted. Links are not followed.
    pub fn files_below(&self, folder: &Path) -> Vec<PathBuf> {
        let on_disk = walk(folder, usize::MAX).filter(|it| it.file_type().is_file());
        self.corrected(folder, on_disk.map(walkdir::DirEntry::into_path), |_, was| matches!(was, Was::File(_)))
    }

    /// The folders down to that depth, sorted. Links are not followed.
    pub fn folders_below(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let on_disk = walk(folder, depth).filter(|it| it.depth() > 0 && it.file_type().is_dir());
        let is_near = |path: &Path| path.components().count() - folder.components().count() <= depth;
        let is_wanted = |path: &Path, was: &Was| matches!(was, Was::Folder) && is_near(path);
        self.corrected(folder, on_disk.map(walkdir::DirEntry::into_path), is_wanted)
    }

    /// Turns what was found on the disk below a folder into what the commit has, if the files are a commit's.
    fn corrected(
        &self,
        folder: &Path,
        on_disk: impl Iterator<Item = PathBuf>,
        is_wanted: impl Fn(&Path, &Was) -> bool,
    ) -> Vec<PathBuf> {
        let earlier = self.snapshot().into_iter().flat_map(|it| it.directly_below(folder));
        let earlier = earlier.filter(|(path, was)| is_wanted(path, was)).map(|(path, _)| path.into());
        let mut all: Vec<PathBuf> = on_disk.filter(|path| self.was(path).is_none()).chain(earlier).collect();
        all.sort();
        all
    }

    /// The content of a regular file or a buffer, not decoded.
    pub fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        match (self.buffers.get(path), self.snapshot().and_then(|it| it.bytes(path))) {
            (Some(buffer), _) => Ok(buffer.text.clone().into_bytes()),
            (_, Some(earlier)) => Ok(earlier?.to_vec()),
            _ if path.metadata()?.len() > crate::source::MAX_FILE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
            _ => std::fs::read(path),
        }
    }

    /// The same files as a commit has them, under the same ids, and the paths that differ.
    pub fn at(&self, snapshot: &Arc<Snapshot>) -> (Files, Vec<PathBuf>) {
        let mut files = Files { store: self.store.at(snapshot).into(), ..self.clone() };
        files.sources.snapshot = Some(snapshot.clone());
        let mut changed = files.set_buffers(FxHashMap::default());
        // A file that git does not track may lie in a new folder that it names as a whole.
        let new_folders = snapshot.paths.iter().filter(|(_, was)| matches!(was, Was::Absent));
        changed.extend(new_folders.flat_map(|(path, _)| self.files_below(path)).chain(snapshot.paths.keys().cloned()));
        changed.sort();
        changed.dedup();
        changed.iter().for_each(|path| files.forget(path));
        (files, changed)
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

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> {
    walkdir::WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(|it| it.file_name() != ".git").flatten()
}
