//! The Kustomize overlays that use the files being fixed, and what they build with other texts in those files.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use crate::{
    config::{Globs, Render, Settings},
    engine::STDIN_NAME,
    parallel,
    project::{
        Files, Rendering,
        kustomize::{self, Kustomization, Overlay},
        listing, root_of,
    },
    source::Source,
};

/// Texts that stand in for files, by absolute path.
pub type Texts = BTreeMap<PathBuf, Arc<Source>>;

pub struct Overlays<'s> {
    settings: &'s Settings,
    all: Vec<Overlay>,
    /// For each file that is being fixed, the positions in `all` of the overlays that it can affect.
    users: BTreeMap<PathBuf, BTreeSet<usize>>,
}

impl<'s> Overlays<'s> {
    /// `buffers` are the texts that differ from the disk before any fix.
    pub fn using(paths: &[&Path], buffers: &Texts, settings: &'s Settings) -> Overlays<'s> {
        let mut files = Files::new(settings.working_dir.clone());
        files.set_buffers(buffers.clone().into_iter().collect());
        // An overlay that is left out of the checks, or lies outside the config's folder, is still deployed.
        let mut unbounded = settings.clone();
        (unbounded.file, unbounded.exclude) = (None, Globs::default());
        let folders: BTreeSet<&Path> =
            paths.iter().filter(|path| !path.ends_with(STDIN_NAME)).filter_map(|path| path.parent()).collect();
        let widest = |folder| [settings, &unbounded].into_iter().filter_map(|it| root_of(folder, false, it)).min();
        let mut all = Vec::new();
        for root in folders.into_iter().filter_map(widest).collect::<BTreeSet<_>>() {
            let listing = listing::walk(&root, &unbounded);
            all.extend(kustomize::find(&root, listing.files.iter().map(|path| &**path), &files, settings));
        }
        all.retain(|overlay| !overlay.top().is_component);
        let users = users(paths, &all);
        Overlays { settings, all, users }
    }

    pub fn of(&self, path: &Path) -> impl Iterator<Item = usize> {
        self.users.get(path).into_iter().flatten().copied()
    }

    pub fn folder(&self, overlay: usize) -> &Path {
        &self.all[overlay].folder
    }

    /// The built text of each of these overlays, with `texts` in place of their files. `None` where there is none.
    pub fn build(&self, overlays: &[usize], texts: &Texts) -> Vec<Option<Source>> {
        let texts: BTreeMap<PathBuf, &Source> = texts.iter().map(|(path, text)| (real(path), &**text)).collect();
        parallel::map(overlays.to_vec(), true, self.settings.jobs, |index| {
            let overlay = &self.all[index];
            let has_fault = overlay.kustomizations.values().any(|it| !it.faults.is_empty());
            if self.settings.render == Render::Never || overlay.obstacle().is_some() || has_fault {
                return None;
            }
            let scratch = private_folder().ok()?;
            let files = Files::new(self.settings.working_dir.clone());
            let copy = self.copy(overlay, &texts, scratch.path(), &files).ok()??;
            match kustomize::build(&copy, &files, self.settings.render_timeout) {
                Rendering::Done(built) => Some(built),
                _ => None,
            }
        })
    }

    /// The overlay as it is found again in a copy of its files. `None` if the copy would not be built from those alone.
    fn copy(
        &self,
        overlay: &Overlay,
        texts: &BTreeMap<PathBuf, &Source>,
        scratch: &Path,
        files: &Files,
    ) -> io::Result<Option<Overlay>> {
        let moved = |path: &Path| {
            scratch.join(path.components().filter(|step| matches!(step, Component::Normal(_))).collect::<PathBuf>())
        };
        for path in overlay.inputs.keys() {
            let target = moved(path);
            fs::create_dir_all(target.parent().unwrap_or(scratch))?;
            fs::write(target, texts.get(&real(path)).map_or_else(|| fs::read(path), |it| Ok(super::encode(it)))?)?;
        }
        let top = moved(&overlay.top().path);
        let copy = kustomize::find(scratch, [&*top].into_iter(), files, self.settings).pop();
        Ok(copy.filter(|it| it.obstacle().is_none() && it.inputs.keys().all(|path| path.starts_with(scratch))))
    }
}

fn users(paths: &[&Path], all: &[Overlay]) -> BTreeMap<PathBuf, BTreeSet<usize>> {
    let mut readers: BTreeMap<PathBuf, BTreeSet<usize>> = BTreeMap::new();
    let mut unread = Vec::new();
    for (index, overlay) in all.iter().enumerate() {
        overlay.inputs.keys().for_each(|input| _ = readers.entry(real(input)).or_default().insert(index));
        unread.extend(overlay.kustomizations.values().filter(|it| is_unread(it)).map(|it| (index, &it.source.text)));
    }
    let users_of = |path: &Path| {
        let mut users = readers.get(&real(path)).cloned().unwrap_or_default();
        // A kustomization that cannot be read may use the file if it names it, or a folder that leads to it.
        let folders = users.iter().flat_map(|&index| all[index].kustomizations.keys()).map(PathBuf::as_path);
        let names: Vec<_> = folders.chain([path]).filter_map(|path| path.file_name()?.to_str()).collect();
        let is_named_in = |text: &str| {
            text.split(|c: char| c.is_whitespace() || "/,[]'\"".contains(c)).any(|word| names.contains(&word))
        };
        let doubtful: Vec<_> = unread.iter().filter(|(_, text)| is_named_in(text)).map(|(index, _)| *index).collect();
        users.extend(doubtful);
        users
    };
    paths.iter().map(|&path| (path.into(), users_of(path))).collect()
}

fn is_unread(kustomization: &Kustomization) -> bool {
    let is_valid = |text| super::values::documents(text).is_some();
    (kustomization.obstacle.is_some() || !kustomization.faults.is_empty()) && !is_valid(&kustomization.source.text)
}

/// Several links may lead to one file.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// A generator's input may hold passwords, so no other user may read the copy.
fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("kubevet-").tempdir()
}
