//! Finds what was fetched, by the lock files of the repositories that ask.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use etcetera::BaseStrategy;
use rustc_hash::FxHashSet;

use super::{
    lock::{LOCK_NAME, Lock},
    pin::Pin,
};
use crate::source::{Snapshot, Source, Was};

/// It holds one folder for each digest. `None` on a machine with no home folder.
pub fn cache_folder() -> Option<&'static Path> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let usual = || Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("kubevet"));
    let chosen =
        || env::var_os("KUBEVET_CACHE").filter(|it| !it.is_empty()).and_then(|it| std::path::absolute(it).ok());
    // Builds follow links, and what they read must still be seen to lie in here.
    let real = |folder: PathBuf| folder.canonicalize().unwrap_or(folder).join("sources");
    FOLDER.get_or_init(|| chosen().or_else(usual).map(real)).as_deref()
}

#[derive(Default)]
pub struct Store(Mutex<State>);

#[derive(Default)]
struct State {
    /// The folders in which a lock file has been looked for.
    searched: FxHashSet<PathBuf>,
    lock: Lock,
    /// The pins of a commit.
    earlier: Lock,
    /// The lock files that cannot be read, and why.
    broken: Vec<(PathBuf, String)>,
    /// All that was asked for, by name.
    wanted: BTreeMap<String, Pin>,
}

impl Store {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For the files of a commit. What its lock files pin counts, and what they lack is taken from those on the disk.
    pub fn at(&self, snapshot: &Snapshot) -> Store {
        let mut state = State::default();
        for (_, was) in snapshot.paths.iter().filter(|(path, _)| path.ends_with(LOCK_NAME)) {
            let Was::File(bytes) = was else { continue };
            state.earlier.sources.extend(Lock::parse(&Source::decode(bytes)).into_iter().flat_map(|it| it.sources));
        }
        Store(state.into())
    }

    /// The folder that holds it, if it has been fetched. `asker` is the folder that names it.
    pub fn find(&self, pin: &Pin, asker: &Path) -> Option<PathBuf> {
        self.state().wanted.insert(pin.to_string(), pin.clone());
        self.peek(pin, asker)
    }

    /// The same, but does not count it as wanted.
    pub fn peek(&self, pin: &Pin, asker: &Path) -> Option<PathBuf> {
        let (mut state, name) = (self.state(), pin.to_string());
        let has_lock_files = Store::top_of(asker).is_none();
        for folder in asker.ancestors().take_while(|_| has_lock_files) {
            if !state.searched.insert(folder.into()) {
                break;
            }
            let path = folder.join(LOCK_NAME);
            match path.is_file().then(|| Lock::read(&path)) {
                Some(Ok(mut lock)) => state.lock.sources.append(&mut lock.sources),
                Some(Err(error)) => state.broken.push((path, error.to_string())),
                None => {}
            }
            if folder.join(".git").exists() {
                break;
            }
        }
        let digest =
            state.earlier.sources.get(&name).or(state.lock.sources.get(&name)).map(|locked| locked.sha256.to_string());
        Some(cache_folder()?.join(digest?)).filter(|folder| folder.is_dir())
    }

    /// The folder of the fetched thing that the path lies in, if it lies in one.
    pub fn top_of(path: &Path) -> Option<&Path> {
        let (cache, bytes) = (cache_folder()?, path.as_os_str().as_encoded_bytes());
        let mut above = path.ancestors().take_while(|_| bytes.starts_with(cache.as_os_str().as_encoded_bytes()));
        above.find(|folder| folder.parent() == Some(cache))
    }

    /// Sorted by name.
    pub fn wanted(&self) -> Vec<Pin> {
        self.state().wanted.values().cloned().collect()
    }

    pub fn broken_locks(&self) -> Vec<(PathBuf, String)> {
        self.state().broken.clone()
    }
}
