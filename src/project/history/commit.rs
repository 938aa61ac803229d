//! Reads a commit, as the ways in which it differs from the files on disk.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    git::{Mode, Repository},
    links,
};
use crate::{
    config::Failure,
    diagnostic::Quoted,
    source::{Snapshot, Was},
};

pub struct Commit {
    /// As the user wrote it.
    pub reference: String,
    pub snapshot: Arc<Snapshot>,
    /// What could not be read, as sentences.
    pub gaps: Vec<String>,
}

/// Why there is no commit to compare with.
#[derive(Clone)]
pub enum Unavailable {
    /// `HEAD` was asked for, and the branch has no commit yet.
    Unborn,
    Failed(Failure),
}

impl From<Unavailable> for Failure {
    fn from(unavailable: Unavailable) -> Failure {
        match unavailable {
            Unavailable::Unborn => Failure::new("this branch has no commit yet"),
            Unavailable::Failed(failure) => failure,
        }
    }
}

/// What git says of a repository and its submodules.
#[derive(Default)]
struct Differences {
    paths: BTreeMap<PathBuf, Was>,
    /// The links of the commit, each with its target if the disk has something else there.
    links: BTreeMap<PathBuf, Option<PathBuf>>,
    gaps: Vec<String>,
}

impl Commit {
    /// In the repository that holds the absolute `paths`.
    pub fn read(reference: &str, paths: &[PathBuf]) -> Result<Commit, Unavailable> {
        let failed = |message: String| Unavailable::Failed(Failure::new(message));
        let mut above = paths.first().into_iter().flat_map(|path| path.ancestors());
        let holds_all = |top: &&Path| paths.iter().all(|path| path.starts_with(top)) && top.join(".git").exists();
        let top = above.find(holds_all);
        let top = top.ok_or_else(|| failed("--since needs a git repository that holds all the paths".into()))?;
        let unreadable = |error| failed(format!("cannot read the files of {}: {error}", Quoted(reference)));
        let mut repository = Repository::open(top).map_err(unreadable)?;
        let Some(commit) = repository.resolve(reference).map_err(unreadable)? else {
            return Err(if reference == "HEAD" { Unavailable::Unborn } else { unknown(reference, &repository) });
        };
        let mut differences = Differences::default();
        differences.add(repository, &commit).map_err(unreadable)?;
        let mut snapshot = Snapshot { paths: differences.paths, ..Snapshot::default() };
        links::follow(&mut snapshot, &differences.links, top);
        settle_folders(&mut snapshot, top);
        Ok(Commit { reference: reference.into(), snapshot: snapshot.into(), gaps: differences.gaps })
    }
}

fn unknown(reference: &str, repository: &Repository) -> Unavailable {
    let message = format!("git does not know the ref {}", Quoted(reference));
    Unavailable::Failed(if repository.is_shallow() {
        Failure::new(message + ", and this clone is shallow")
            .with_help("fetch that commit first, or the whole history with `git fetch --unshallow`")
    } else {
        Failure::new(message).with_help("name a branch, a tag or a commit that this clone has")
    })
}

impl Differences {
    fn add(&mut self, mut repository: Repository, commit: &str) -> io::Result<()> {
        let status = repository.compare(commit)?;
        self.paths.extend(status.untracked.into_iter().map(|path| (path, Was::Absent)));
        self.links.extend(status.links.into_iter().map(|path| (path, None)));
        let mut modules: BTreeMap<_, _> = status.modules.into_iter().collect();
        for entry in status.changed {
            self.links.remove(&entry.path);
            self.paths.remove(&entry.path);
            modules.remove(&entry.path);
            match entry.mode {
                Mode::Absent => _ = self.paths.insert(entry.path, Was::Absent),
                Mode::Module => _ = modules.insert(entry.path, entry.object),
                Mode::Link => {
                    let target = repository.content(&entry)?.unwrap_or_default();
                    let target = Some(PathBuf::from(&*String::from_utf8_lossy(&target)));
                    let is_same = entry.path.read_link().ok() == target;
                    self.links.insert(entry.path, target.filter(|_| !is_same));
                }
                Mode::File => {
                    // git has gone by the file's time and size alone.
                    let content = repository.content(&entry)?.filter(|bytes| !holds(&entry.path, bytes));
                    self.paths.extend(content.map(|bytes| (entry.path, Was::File(bytes.into()))));
                }
            }
        }
        // One that is not checked out is missing from both states.
        for (path, commit) in modules.into_iter().filter(|(path, _)| path.join(".git").exists()) {
            if Repository::open(&path).and_then(|module| self.add(module, &commit)).is_err() {
                let name = path.strip_prefix(repository.top()).unwrap_or(&path).display();
                self.gaps.push(format!("the submodule {name} could not be read, so it counts as unchanged"));
            }
        }
        Ok(())
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64)
        && fs::read(path).is_ok_and(|now| now == bytes)
}

/// git knows only files: a folder was there if a file below it was.
fn settle_folders(snapshot: &mut Snapshot, top: &Path) {
    let mut folders: BTreeMap<PathBuf, bool> = BTreeMap::new();
    for (path, was) in &snapshot.paths {
        for folder in path.ancestors().skip(1).take_while(|folder| *folder != top) {
            *folders.entry(folder.into()).or_default() |= !matches!(was, Was::Absent);
        }
    }
    // The innermost come first.
    for (folder, had_a_file) in folders.into_iter().rev() {
        let is_new = |entry: fs::DirEntry| matches!(snapshot.paths.get(&entry.path()), Some(Was::Absent));
        if had_a_file && (!folder.is_dir() || snapshot.paths.contains_key(&folder)) {
            snapshot.paths.insert(folder, Was::Folder);
        } else if !had_a_file && folder.read_dir().is_ok_and(|entries| entries.flatten().all(is_new)) {
            snapshot.paths.entry(folder).or_insert(Was::Absent);
        }
    }
}
