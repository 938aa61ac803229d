//! The files as they were at a commit, kept as the few paths that differ from the disk.

use std::{
    collections::BTreeMap,
    io,
    ops::Bound,
    path::{Path, PathBuf},
    sync::Arc,
};

/// What a path was, where the disk has something else now.
#[derive(Clone, Debug)]
pub enum Was {
    /// Neither it nor anything below it was there.
    Absent,
    File(Arc<[u8]>),
    Folder,
}

/// Every path is absolute. One that it does not name is as on the disk.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub paths: BTreeMap<PathBuf, Was>,
    /// The links to folders that lead to any of `paths`, with their targets. What lies behind them is in `paths` too.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

impl Snapshot {
    /// `None` if it is as on the disk.
    pub fn get(&self, path: &Path) -> Option<&Was> {
        let above = || path.ancestors().skip(1).find_map(|folder| self.paths.get(folder));
        self.paths.get(path).or_else(|| above().filter(|was| !matches!(was, Was::Folder)).map(|_| &Was::Absent))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.get(path).map_or_else(|| path.is_file(), |was| matches!(was, Was::File(_)))
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.get(path).map_or_else(|| path.is_dir(), |was| matches!(was, Was::Folder))
    }

    /// `None` if it is to be read from the disk.
    pub fn bytes(&self, path: &Path) -> Option<io::Result<&Arc<[u8]>>> {
        Some(match self.get(path)? {
            Was::File(bytes) => Ok(bytes),
            Was::Absent => Err(io::ErrorKind::NotFound.into()),
            Was::Folder => Err(io::ErrorKind::IsADirectory.into()),
        })
    }

    /// What differs at any depth below a folder, in order.
    pub fn below(&self, folder: &Path) -> impl Iterator<Item = (&Path, &Was)> {
        let later = self.paths.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.take_while(move |(path, _)| path.starts_with(folder)).map(|(path, was)| (&**path, was))
    }

    /// The same, without what lies behind a link below the folder.
    pub fn directly_below(&self, folder: &Path) -> impl Iterator<Item = (&Path, &Was)> {
        let is_linked =
            move |path: &Path| path.ancestors().take_while(|it| *it != folder).any(|it| self.links.contains_key(it));
        self.below(folder).filter(move |(path, _)| !is_linked(path))
    }

    /// With its links resolved.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        let linked = path.ancestors().find_map(|it| Some(self.links.get(it)?.join(path.strip_prefix(it).ok()?)));
        let path = linked.as_deref().unwrap_or(path);
        // What only the commit has cannot be resolved on the disk, but the folder around it can.
        let resolved = |it: &Path| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?));
        path.ancestors().find_map(resolved).map_or_else(|| path.into(), |real| real.components().collect())
    }
}
