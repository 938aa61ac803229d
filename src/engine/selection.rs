//! Turns the paths of a request into the projects that they lie in, and the files in each to report on.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::{Remark, Request, STDIN_NAME, Summary, task::describe};
use crate::{
    config::Settings,
    project::{
        Files, Project,
        discover::{self, EXCLUDED},
        root_of,
    },
};

/// A project, and what of it was asked for.
pub struct Selected {
    pub project: Arc<Project>,
    /// One for each file of the project's listing.
    pub is_named: Vec<bool>,
    /// Files that were named but that a walk does not find: ignored, unsaved, or with another extension.
    pub unlisted: Vec<PathBuf>,
}

impl Selected {
    pub fn named(&self) -> impl Iterator<Item = &PathBuf> {
        let listed = self.project.listing.files.iter().zip(&self.is_named);
        listed.filter_map(|(path, &is_named)| is_named.then_some(path)).chain(&self.unlisted)
    }
}

/// The path that standard input stands for.
pub fn stdin_path(request: &Request<'_>) -> Option<PathBuf> {
    Some(request.settings.absolute(request.stdin?.name.as_deref().unwrap_or(Path::new(STDIN_NAME))))
}

pub struct Selector<'a> {
    pub settings: &'a Settings,
    pub files: &'a Files,
    /// By root; the empty path stands for files that belong to no project.
    pub projects: &'a mut FxHashMap<PathBuf, Arc<Project>>,
    pub summary: &'a mut Summary,
}

impl Selector<'_> {
    /// Sorted by root.
    pub fn select(mut self, request: &Request<'_>) -> Vec<Selected> {
        let mut selected = Vec::new();
        let mut roots: FxHashMap<PathBuf, PathBuf> = FxHashMap::default();
        let settings = self.settings;
        for path in request.paths.iter().map(|path| settings.absolute(path)).chain(stdin_path(request)) {
            let is_buffer = self.files.buffered().any(|buffered| buffered == path);
            let kind = if is_buffer { Ok(None) } else { fs::metadata(&path).map(|it| Some(it.file_type())) };
            let is_folder = matches!(kind, Ok(Some(kind)) if kind.is_dir());
            // A shell passes the output of `<(…)` as a pipe under these names.
            let is_stream =
                path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") || path == Path::new("/dev/stdin");
            let is_nameless = is_stream || path.ends_with(STDIN_NAME);
            let remark = |reason: String| Remark { path: settings.shown(&path), reason };
            match kind {
                Err(error) => self.summary.unreadable.push(remark(describe(&error))),
                _ if !is_nameless && settings.exclude.matches(&path, is_folder) => {
                    self.summary.skips.push(remark(EXCLUDED.into()))
                }
                _ if is_folder => self.add_folder(&path, &mut selected),
                Ok(Some(kind)) if !kind.is_file() && !is_stream => {
                    self.summary.unreadable.push(remark("cannot be read: it is not a regular file".into()));
                }
                _ => {
                    if is_stream && let Ok(source) = self.files.read(&path) {
                        self.files.sources.keep(self.files.id(&path), source);
                    }
                    let folder = path.parent().filter(|_| !is_nameless).unwrap_or(Path::new(""));
                    let find_root = || root_of(folder, false, settings).filter(|_| !is_nameless).unwrap_or_default();
                    let entry = self.entry(roots.entry(folder.into()).or_insert_with(find_root), &mut selected);
                    match entry.project.listing.range(&path).next() {
                        Some(index) => entry.is_named[index] = true,
                        None => entry.unlisted.push(path),
                    }
                }
            }
        }
        selected.sort_by(|a, b| a.project.root.cmp(&b.project.root));
        for entry in &mut selected {
            entry.unlisted.sort();
            entry.unlisted.dedup();
        }
        selected
    }

    fn add_folder(&mut self, folder: &Path, selected: &mut Vec<Selected>) {
        let root = root_of(folder, true, self.settings).unwrap_or_else(|| folder.into());
        // A folder that git ignores, or that lies behind a link, is a project of its own once it is named.
        let is_listed = self.project(&root).listing.has_folder(folder);
        let entry = self.entry(if is_listed { &root } else { folder }, selected);
        let listing = &entry.project.listing;
        entry.is_named[listing.range(folder)].fill(true);
        let remarks = |all: &[(PathBuf, String)]| {
            let below = all.iter().filter(|(path, _)| path.starts_with(folder));
            below
                .map(|(path, reason)| Remark { path: self.settings.shown(path), reason: reason.clone() })
                .collect::<Vec<_>>()
        };
        let (skips, unreadable) = (remarks(&listing.skipped), remarks(&listing.unreadable));
        self.summary.skips.extend(skips);
        self.summary.unreadable.extend(unreadable);
    }

    fn project(&mut self, root: &Path) -> Arc<Project> {
        let project = self.projects.entry(root.into()).or_insert_with(|| {
            let listing =
                if root.as_os_str().is_empty() { Default::default() } else { discover::walk(root, self.settings) };
            Arc::new(Project::new(root.into(), listing, self.files, self.settings))
        });
        project.clone()
    }

    fn entry<'s>(&mut self, root: &Path, selected: &'s mut Vec<Selected>) -> &'s mut Selected {
        let index = selected.iter().rposition(|entry| entry.project.root == root).unwrap_or_else(|| {
            let project = self.project(root);
            selected.push(Selected {
                is_named: vec![false; project.listing.files.len()],
                project,
                unlisted: Vec::new(),
            });
            selected.len() - 1
        });
        &mut selected[index]
    }
}
