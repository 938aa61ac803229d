//! The inputs of a run, by id.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, PoisonError, RwLock},
};

use super::{FileId, Source};

/// A text stays in memory only if it cannot be read again, or a finding needs it.
#[derive(Debug, Default)]
pub struct Sources {
    entries: RwLock<Vec<Arc<Entry>>>,
}

#[derive(Debug)]
struct Entry {
    path: Arc<Path>,
    kept: OnceLock<Arc<Source>>,
}

impl Sources {
    /// `path` is what reports show, so it is relative to the working directory.
    pub fn add(&self, path: impl Into<Arc<Path>>) -> FileId {
        let entry = Arc::new(Entry { path: path.into(), kept: OnceLock::new() });
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.push(entry);
        FileId(entries.len() as u32 - 1)
    }

    /// Adds text that is not on disk: standard input, an editor's buffer, a renderer's output.
    pub fn add_text(&self, name: PathBuf, source: Arc<Source>) -> FileId {
        let file = self.add(name);
        self.keep(file, source);
        file
    }

    pub fn keep(&self, file: FileId, source: Arc<Source>) {
        self.entry(file).kept.get_or_init(|| source);
    }

    /// A copy with the same ids, which later changes to this one leave alone.
    pub fn fork(&self) -> Sources {
        Sources { entries: RwLock::new(self.entries.read().unwrap_or_else(PoisonError::into_inner).clone()) }
    }

    /// Replaces the text of a file that has changed; with `None` it is read from disk again.
    pub fn reset(&self, file: FileId, source: Option<Arc<Source>>) {
        let entry = Entry { path: self.path(file), kept: source.map_or_else(OnceLock::new, OnceLock::from) };
        self.entries.write().unwrap_or_else(PoisonError::into_inner)[file.0 as usize] = Arc::new(entry);
    }

    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.entry(file).path.clone()
    }

    /// The text, without keeping it.
    pub fn read(&self, file: FileId) -> io::Result<Arc<Source>> {
        let entry = self.entry(file);
        entry.kept.get().cloned().map_or_else(|| Source::open(&entry.path).map(Arc::new), Ok)
    }

    /// The text, kept from now on. Empty if the file has gone since it was checked.
    pub fn get(&self, file: FileId) -> Arc<Source> {
        let entry = self.entry(file);
        let read_again = || Arc::new(Source::open(&entry.path).unwrap_or_else(|_| Source::new(String::new())));
        entry.kept.get_or_init(read_again).clone()
    }

    fn entry(&self, file: FileId) -> Arc<Entry> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner)[file.0 as usize].clone()
    }
}
