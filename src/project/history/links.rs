//! Adds the paths that lead to a changed file through a link, so that a snapshot can answer by a path's name alone.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use crate::source::{MAX_FILE_BYTES, Snapshot, Was, paths};

/// A link to a folder around itself gives paths without end.
const LONGEST_CHAIN: usize = 4;
const MOST_PATHS: usize = 100_000;

/// `links` are those of the commit, each with its target if the disk has something else there.
pub fn follow(snapshot: &mut Snapshot, links: &BTreeMap<PathBuf, Option<PathBuf>>, top: &Path) {
    let mut targets = Vec::new();
    for (link, earlier) in links {
        let Some(written) = earlier.clone().or_else(|| link.read_link().ok()) else { continue };
        let target = paths::join(link.parent().unwrap_or(top), written);
        if earlier.is_some() {
            restore(snapshot, link, &target, top);
        }
        targets.push((link, target));
    }
    for (link, target) in targets.iter().cycle().take(targets.len() * LONGEST_CHAIN) {
        if let Some(was) = snapshot.paths.get(target).cloned() {
            snapshot.paths.insert(link.into(), was);
        }
        let renamed = |(path, was): (&Path, &Was)| Some((link.join(path.strip_prefix(target).ok()?), was.clone()));
        let room = MOST_PATHS.saturating_sub(snapshot.paths.len());
        let behind: Vec<_> = snapshot.below(target).take(room).filter_map(renamed).collect();
        if !behind.is_empty() {
            snapshot.links.insert(link.into(), target.clone());
            snapshot.paths.extend(behind);
        }
    }
}

/// Gives a link that is gone, or leads elsewhere now, a copy of what the disk has at its earlier target.
fn restore(snapshot: &mut Snapshot, link: &Path, target: &Path, top: &Path) {
    let below = |folder| walkdir::WalkDir::new(folder).into_iter().filter_entry(|it| it.file_name() != ".git");
    snapshot.paths.insert(link.into(), Was::Absent);
    if !target.starts_with(top) {
        return;
    }
    if target.is_dir() {
        snapshot.paths.extend(below(link).flatten().take(MOST_PATHS).map(|it| (it.into_path(), Was::Absent)));
        snapshot.links.insert(link.into(), target.into());
    }
    for path in below(target).flatten().take(MOST_PATHS).map(walkdir::DirEntry::into_path) {
        let is_file = path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES);
        let was = match is_file.then(|| fs::read(&path).ok()).flatten() {
            Some(bytes) => Was::File(bytes.into()),
            None if path.is_dir() => Was::Folder,
            None => continue,
        };
        snapshot.paths.insert(paths::join(link, paths::relative(target, &path)), was);
    }
}
