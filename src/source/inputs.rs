//! The inputs of a run, by id.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, PoisonError, RwLock},
};

use super::{FileId, Place, Snapshot, Source, Span, paths};

/// A text stays in memory only if it cannot be read again, or a later step needs it.
#[derive(Debug, Default)]
pub struct Sources {
    /// Reports show paths from here. The process's own working directory is never consulted.
    working_dir: PathBuf,
    entries: RwLock<Vec<Entry>>,
    /// Set if the files are those of a commit.
    pub snapshot: Option<Arc<Snapshot>>,
}

#[derive(Clone, Debug)]
struct Entry {
    path: Arc<Path>,
    kept: OnceLock<Arc<Source>>,
    /// The values that a chart puts into a Secret.
    sealed: Vec<Span>,
}

/// A copy has the same ids, and later changes to the original leave it alone.
impl Clone for Sources {
    fn clone(&self) -> Sources {
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner).clone();
        Sources {
            working_dir: self.working_dir.clone(),
            entries: RwLock::new(entries),
            snapshot: self.snapshot.clone(),
        }
    }
}

impl Sources {
    pub fn new(working_dir: PathBuf) -> Sources {
        Sources { working_dir, ..Sources::default() }
    }

    /// `path` is absolute, or else the name of a text that is not on disk.
    pub fn add(&self, path: impl Into<Arc<Path>>) -> FileId {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.push(Entry { path: path.into(), kept: OnceLock::new(), sealed: Vec::new() });
        FileId(entries.len() as u32 - 1)
    }

    /// Adds text that is not on disk, such as a policy pack.
    pub fn add_text(&self, name: PathBuf, source: Arc<Source>) -> FileId {
        let file = self.add(name);
        self.keep(file, source);
        file
    }

    /// Takes over the inputs of another run, and returns what to add to their ids.
    pub fn append(&mut self, other: Sources) -> u32 {
        let entries = self.entries.get_mut().unwrap_or_else(PoisonError::into_inner);
        let offset = entries.len() as u32;
        entries.extend(other.entries.into_inner().unwrap_or_else(PoisonError::into_inner));
        offset
    }

    pub fn keep(&self, file: FileId, source: Arc<Source>) {
        self.with_entry(file, |entry| _ = entry.kept.set(source));
    }

    /// Replaces the text of a file that has changed; with `None` it is read from disk again.
    pub fn reset(&self, file: FileId, source: Option<Arc<Source>>) {
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries[file.0 as usize].kept = source.map_or_else(OnceLock::new, OnceLock::from);
        entries[file.0 as usize].sealed.clear();
    }

    /// Notes that the text there is a credential, which nothing around it may show.
    pub fn seal(&self, place: Place) {
        let sealed = &mut self.entries.write().unwrap_or_else(PoisonError::into_inner)[place.file.0 as usize].sealed;
        if let Err(at) = sealed.binary_search(&place.span) {
            sealed.insert(at, place.span);
        }
    }

    /// In order.
    pub fn sealed(&self, file: FileId) -> Vec<Span> {
        self.with_entry(file, |entry| entry.sealed.clone())
    }

    pub fn is_on_disk(&self, file: FileId) -> bool {
        self.with_entry(file, |entry| entry.path.is_absolute())
    }

    /// As reports show it.
    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.with_entry(file, |entry| {
            if entry.path.is_absolute() { self.shown(&entry.path).into() } else { entry.path.clone() }
        })
    }

    pub fn absolute_path(&self, file: FileId) -> Arc<Path> {
        let path = self.with_entry(file, |entry| entry.path.clone());
        if path.is_absolute() { path } else { paths::join(&self.working_dir, path).into() }
    }

    /// An absolute path as reports show it.
    pub fn shown<'p>(&self, path: &'p Path) -> std::borrow::Cow<'p, Path> {
        paths::relative(&self.working_dir, path)
    }

    /// The text, without keeping it.
    pub fn read(&self, file: FileId) -> io::Result<Arc<Source>> {
        let kept = self.with_entry(file, |entry| entry.kept.get().cloned().ok_or_else(|| entry.path.clone()));
        kept.or_else(|path| match self.snapshot.as_ref().and_then(|snapshot| snapshot.bytes(&path)) {
            Some(bytes) => Ok(Arc::new(Source::decode(bytes?))),
            None => Source::open(&path).map(Arc::new),
        })
    }

    /// The text, kept from now on. Empty if the file has gone since it was checked.
    pub fn get(&self, file: FileId) -> Arc<Source> {
        self.with_entry(file, |entry| entry.kept.get().cloned()).unwrap_or_else(|| {
            let source = self.read(file).unwrap_or_else(|_| Arc::new(Source::new(String::new())));
            self.with_entry(file, |entry| entry.kept.get_or_init(|| source).clone())
        })
    }

    fn with_entry<T>(&self, file: FileId, act: impl FnOnce(&Entry) -> T) -> T {
        act(&self.entries.read().unwrap_or_else(PoisonError::into_inner)[file.0 as usize])
    }
}
