//! Kustomize: which overlays there are, what they render to, and which line each rendered value came from.

mod amend;
mod assemble;
mod assembly;
mod build;
mod fields;
mod file;
mod generate;
mod objects;
mod patch;
mod reader;
mod source_map;
mod spec;
mod trace;
mod transform;
mod tree;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

pub use amend::{Amendments, amendments, mark_patch};
pub use assemble::{Bases, Built, Footing, build as build_in_process};
pub use assembly::Assembly;
pub use build::{build, may_follow_from_a_fault};
pub use file::{Kustomization, Usage};
pub use trace::{Trace, trace};

use super::Files;
use crate::{
    config::Settings,
    diagnostic::{Finding, Rule},
    source::{Place, Source},
    yaml::Node,
};

/// The error is something that fails a build.
type Outcome<T> = Result<T, Box<Finding>>;

fn fault(place: Place, message: impl Into<String>) -> Finding {
    Finding::new(Rule::RenderFailed, place, message)
}

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &Path) -> bool {
    let name = crate::source::paths::name_of(path);
    FILE_NAMES.iter().any(|known| name == known.as_bytes())
}

/// Whether a resource only configures the build, which leaves it out.
pub fn is_local_config(object: Node<'_>) -> bool {
    let mark = object.get("metadata").and_then(|it| it.get("annotations")?.get("config.kubernetes.io/local-config"));
    mark.is_some_and(|mark| mark.text() != "false")
}

/// A kustomization that nothing includes, with all that it includes.
pub struct Overlay {
    pub folder: PathBuf,
    /// By folder, its own too.
    pub kustomizations: BTreeMap<PathBuf, Arc<Kustomization>>,
    /// Every file that a build reads.
    pub inputs: BTreeMap<PathBuf, Usage>,
}

impl Overlay {
    fn new(folder: &Path, all: &BTreeMap<PathBuf, Arc<Kustomization>>) -> Overlay {
        let mut overlay = Overlay { folder: folder.into(), kustomizations: BTreeMap::new(), inputs: BTreeMap::new() };
        let mut pending = vec![folder];
        while let Some(folder) = pending.pop() {
            let Some(kustomization) = all.get(folder) else { continue };
            if overlay.kustomizations.insert(folder.into(), kustomization.clone()).is_some() {
                continue;
            }
            overlay.inputs.insert(kustomization.path.clone(), Usage::Kustomization);
            pending.extend(kustomization.included());
            for reference in kustomization.references.iter().filter(|it| !it.usage.is_folder()) {
                let usage = overlay.inputs.entry(reference.path.clone()).or_insert(reference.usage);
                *usage = reference.usage.min(*usage);
            }
        }
        overlay
    }

    pub fn top(&self) -> &Kustomization {
        &self.kustomizations[&self.folder]
    }

    /// Whether a build would read the kustomizations that we have looked through.
    pub fn is_as_on_disk(&self) -> bool {
        let is_saved = |it: &Arc<Kustomization>| Source::open(&it.path).is_ok_and(|saved| saved.text == it.source.text);
        self.kustomizations.values().all(is_saved)
    }

    /// Why a build would reach the network, or run a program of the repository's.
    pub fn obstacle(&self) -> Option<&str> {
        self.kustomizations.values().find_map(|kustomization| kustomization.obstacle.as_deref())
    }
}

/// The overlays among the `listed` files of the project at `root`.
pub fn find<'p>(
    root: &Path,
    listed: impl Iterator<Item = &'p Path>,
    files: &Files,
    settings: &Settings,
) -> Vec<Overlay> {
    let listed: BTreeSet<&Path> = listed.filter(|path| is_kustomization(path)).filter_map(Path::parent).collect();
    if listed.is_empty() {
        return Vec::new();
    }
    let resolver = reader::Resolver::new(root, files);
    let mut all = BTreeMap::new();
    let mut pending: Vec<PathBuf> = listed.iter().map(|&folder| folder.into()).collect();
    while let Some(folder) = pending.pop() {
        if !all.contains_key(&folder)
            && let Some(kustomization) = Kustomization::read(&folder, &resolver)
        {
            pending.extend(kustomization.included().map(Path::to_path_buf));
            all.insert(folder, Arc::new(kustomization));
        }
    }
    let included: BTreeSet<&Path> = all.values().flat_map(|kustomization| kustomization.included()).collect();
    let is_deployed = |folder: &Path| settings.scopes.iter().any(|scope| scope.paths.iter().any(|it| it == folder));
    let (tops, others): (Vec<&Path>, Vec<&Path>) = (listed.into_iter().filter(|folder| all.contains_key(*folder)))
        .partition(|folder| !included.contains(folder) || is_deployed(folder));
    let mut overlays: Vec<Overlay> = tops.into_iter().map(|folder| Overlay::new(folder, &all)).collect();
    // Kustomizations that include each other have no top.
    let mut reached: BTreeSet<PathBuf> = overlays.iter().flat_map(|it| it.kustomizations.keys().cloned()).collect();
    for folder in others {
        if !reached.contains(folder) {
            let overlay = Overlay::new(folder, &all);
            reached.extend(overlay.kustomizations.keys().cloned());
            overlays.push(overlay);
        }
    }
    overlays
}
