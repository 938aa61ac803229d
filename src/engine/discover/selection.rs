//! Turns the paths of a request into the projects that they lie in, and the files in each to report on.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use crate::{
    config::Settings,
    diagnostic::{Gap, GapKind},
    engine::{
        cache::Projects,
        request::{Request, STDIN_NAME, Surroundings},
    },
    findings::Skip,
    project::{
        Files, Project,
        listing::{self, EXCLUDED},
        root_of,
    },
    source::Was,
};

#[derive(Default)]
pub struct Selection {
    /// Sorted by root.
    pub selected: Vec<Selected>,
    pub skips: Vec<Skip>,
    pub gaps: Vec<Gap>,
    pub handovers: Vec<Handover>,
}

/// A project, and what of it was asked for.
pub struct Selected {
    pub project: Arc<Project>,
    /// One for each file of the project's listing.
    pub is_named: Vec<bool>,
    /// Files that were named but that a walk does not find: ignored, unsaved, or with another extension.
    pub unlisted: Vec<Arc<Path>>,
}

/// Paths that another config governs, which get a run of their own.
pub struct Handover {
    pub config: PathBuf,
    pub paths: Vec<PathBuf>,
    pub has_stdin: bool,
}

impl Selected {
    pub fn named(&self) -> impl Iterator<Item = &Path> {
        let listed = self.project.listing.files.iter().zip(&self.is_named);
        listed.filter_map(|(path, &is_named)| is_named.then_some(path)).chain(&self.unlisted).map(|path| &**path)
    }
}

/// The projects at `roots` are selected even if no path lies in them.
pub fn select(request: &Request<'_>, files: &Files, projects: &mut Projects, roots: &[PathBuf]) -> Selection {
    let (settings, selection, folders) = (request.settings, Selection::default(), FxHashMap::default());
    let hands_over = request.surroundings == Surroundings::ForFindings;
    let mut selector = Selector { settings, files, projects, hands_over, selection, folders };
    request.paths.iter().for_each(|path| selector.add(settings.absolute(path), Origin::Argument));
    request.stdin_path().into_iter().for_each(|path| selector.add(path, Origin::Stdin));
    roots.iter().for_each(|root| _ = selector.entry(root));
    let mut selection = selector.selection;
    selection.selected.sort_by(|a, b| a.project.root.cmp(&b.project.root));
    for entry in &mut selection.selected {
        entry.unlisted.sort();
        entry.unlisted.dedup();
    }
    selection
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Argument,
    Stdin,
}

struct Selector<'a> {
    settings: &'a Settings,
    files: &'a Files,
    projects: &'a mut Projects,
    hands_over: bool,
    selection: Selection,
    /// For the folder of each named file, its project's root or else the other config that governs it.
    folders: FxHashMap<PathBuf, Result<PathBuf, PathBuf>>,
}

impl Selector<'_> {
    fn add(&mut self, path: PathBuf, origin: Origin) {
        let was = self.files.was(&path);
        let kind = match was {
            Some(Was::Absent) => return,
            None if !self.files.is_buffer(&path) => fs::metadata(&path).map(|it| Some(it.file_type())),
            _ => Ok(None),
        };
        let is_folder = matches!(kind, Ok(Some(kind)) if kind.is_dir()) || matches!(was, Some(Was::Folder));
        // A shell passes the output of `<(…)` as a pipe under these names.
        let is_stream =
            path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd") || path == Path::new("/dev/stdin");
        let is_nameless = is_stream || path.ends_with(STDIN_NAME);
        let shown = || self.settings.shown(&path);
        match kind {
            Err(error) => self.selection.gaps.push(Gap::unreadable(shown(), &error)),
            _ if !is_nameless && self.settings.exclude.matches(&path, is_folder) => {
                self.selection.skips.push(Skip::new(shown(), EXCLUDED));
            }
            _ if is_folder => self.add_folder(path),
            Ok(Some(kind)) if !kind.is_file() && !is_stream => {
                let reason = "cannot be read: it is not a regular file";
                self.selection.gaps.push(Gap::new(GapKind::Unreadable, shown(), reason));
            }
            _ if is_nameless => {
                // A pipe can be read only once.
                if let Ok(source) = self.files.read(&path) {
                    self.files.sources.keep(self.files.id(&path), source);
                }
                self.entry(Path::new("")).unlisted.push(path.into());
            }
            _ => self.add_file(path, origin),
        }
    }

    fn other_config_for(&self, folder: &Path) -> Option<PathBuf> {
        (self.hands_over && folder != self.settings.root).then(|| self.settings.other_config_for(folder)).flatten()
    }

    fn add_file(&mut self, path: PathBuf, origin: Origin) {
        let folder = path.parent().unwrap_or(&path);
        if !self.folders.contains_key(folder) {
            let own_root = || Ok(root_of(folder, false, self.settings).unwrap_or_default());
            self.folders.insert(folder.into(), self.other_config_for(folder).map_or_else(own_root, Err));
        }
        match self.folders[folder].clone() {
            Err(config) if origin == Origin::Stdin => self.handover(config).has_stdin = true,
            // A hook passes a config that has changed, and every verdict in its folder rests on that.
            Err(config) if config == path => self.handover(config).paths.push(folder.into()),
            Err(config) => self.handover(config).paths.push(path),
            Ok(root) => {
                let entry = self.entry(&root);
                match entry.project.listing.range(&path).next() {
                    Some(index) => entry.is_named[index] = true,
                    None => entry.unlisted.push(path.into()),
                }
            }
        }
    }

    fn add_folder(&mut self, folder: PathBuf) {
        if let Some(config) = self.other_config_for(&folder) {
            return self.handover(config).paths.push(folder);
        }
        let root = root_of(&folder, true, self.settings).unwrap_or_else(|| folder.clone());
        // A folder that git ignores, or that lies behind a link, is a project of its own once it is named.
        let root = if self.project(&root).listing.has_folder(&folder) { &root } else { &folder };
        let project = self.project(root);
        let (listing, settings) = (&project.listing, self.settings);
        let mut is_named = vec![true; listing.range(&folder).len()];
        let mut inner_folders: Vec<&Path> =
            listing.configs.iter().filter_map(|it| it.parent()).filter(|it| it.starts_with(&folder)).collect();
        inner_folders.retain(|inner| self.other_config_for(inner).is_some());
        // The run for a folder finds the configs below it.
        inner_folders.sort();
        inner_folders.dedup_by(|later, outer| later.starts_with(outer));
        let first = listing.range(&folder).start;
        for &inner in &inner_folders {
            listing.range(inner).for_each(|at| is_named[at - first] = false);
            self.add_folder(inner.into());
        }
        self.entry(root).is_named[first..].iter_mut().zip(is_named).for_each(|(all, now)| *all |= now);

        let is_own = |(path, _): &&(PathBuf, String)| {
            path.starts_with(&folder) && !inner_folders.iter().any(|inner| path.starts_with(inner))
        };
        let skips = listing.skipped.iter().filter(is_own).map(|(path, reason)| Skip::new(settings.shown(path), reason));
        self.selection.skips.extend(skips);
        for (path, reason) in listing.unreadable.iter().filter(is_own) {
            self.selection.gaps.push(Gap::new(GapKind::Unreadable, settings.shown(path), reason));
        }
        self.selection.gaps.extend(listing.untold.iter().map(|cause| {
            let reason = format!("any file that it matches but git tracks was left out, as {cause}");
            Gap::new(GapKind::NotChecked, settings.shown(&root.join(".gitignore")), reason)
        }));
    }

    fn handover(&mut self, config: PathBuf) -> &mut Handover {
        let all = &mut self.selection.handovers;
        let index = all.iter().rposition(|it| it.config == config).unwrap_or_else(|| {
            all.push(Handover { config, paths: Vec::new(), has_stdin: false });
            all.len() - 1
        });
        &mut all[index]
    }

    fn project(&mut self, root: &Path) -> Arc<Project> {
        let project = self.projects.entry(root.into()).or_insert_with(|| {
            let has_folder = !root.as_os_str().is_empty();
            let mut listing = if has_folder { listing::walk(root, self.settings) } else { Default::default() };
            if let Some(snapshot) = self.files.snapshot().filter(|_| has_folder) {
                listing = listing.at(root, snapshot, self.settings);
            }
            Arc::new(Project::new(root.into(), listing, self.files, self.settings))
        });
        project.clone()
    }

    fn entry(&mut self, root: &Path) -> &mut Selected {
        let known = self.selection.selected.iter().rposition(|entry| entry.project.root == root);
        let index = known.unwrap_or_else(|| {
            let project = self.project(root);
            let is_named = vec![false; project.listing.files.len()];
            self.selection.selected.push(Selected { is_named, project, unlisted: Vec::new() });
            self.selection.selected.len() - 1
        });
        &mut self.selection.selected[index]
    }
}
