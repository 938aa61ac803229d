//! The files that hold Flux or Argo CD objects, as they are written.

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use memchr::memmem::Finder;

use crate::{
    project::{
        Files,
        kustomize::{
            Bases,
            tree::{Dialect, Value},
        },
    },
    source::{Place, paths},
    yaml,
};

/// A smaller file stays in memory, since a build is about to read it again.
const KEPT_BYTES: usize = 16 << 10;
pub const BOOTSTRAP: &str = "gotk-sync.yaml";

pub fn is_of_a_tool(group: &str) -> bool {
    group.ends_with(".fluxcd.io") || matches!(group, "argoproj.io" | "fluxcd.controlplane.io")
}

/// Whether objects of this kind ask for a deployment that we follow.
pub fn is_deployer(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("kustomize.toolkit.fluxcd.io", "Kustomization")
            | ("helm.toolkit.fluxcd.io", "HelmRelease")
            | ("argoproj.io", "Application" | "ApplicationSet")
    )
}

/// Whether a text, which may be a template, has an object of either tool that is no mere user of its API.
pub fn may_declare(text: &str) -> bool {
    const KINDS: &str = "Kustomization HelmRelease Application AppProject Repository FluxInstance ArtifactGenerator";
    static MARKS: LazyLock<[Finder<'static>; 3]> =
        LazyLock::new(|| ["fluxcd.io/v", "argoproj.io/v", "fluxcd.controlplane.io/v"].map(Finder::new));
    let has_mark = |text: &str| MARKS.iter().any(|mark| mark.find(text.as_bytes()).is_some());
    let declares = |part: &yaml::Part| {
        let text = &text[part.span.range()];
        has_mark(text) && !text.contains("openAPIV3Schema") && KINDS.split(' ').any(|kind| text.contains(kind))
    };
    has_mark(text) && yaml::split(text).iter().any(declares)
}

pub struct Seed {
    pub path: Arc<Path>,
    /// None for a template.
    pub documents: Vec<Value>,
}

pub fn is_seed(path: &Path, files: &Files) -> bool {
    let Ok(source) = files.read(path) else { return false };
    if source.text.len() <= KEPT_BYTES {
        files.sources.keep(files.id(path), source.clone());
    }
    let name = paths::name_of(path);
    // The values of the chart that installs Flux say which folder it starts from.
    let sets_up_flux =
        || name.starts_with(b"values") && ["instance:", "sync:"].iter().all(|it| source.text.contains(it));
    name == BOOTSTRAP.as_bytes() || may_declare(&source.text) || sets_up_flux()
}

impl Seed {
    pub fn read(path: &Arc<Path>, files: &Files, bases: &Bases) -> Seed {
        let start = Place { file: files.id(path), ..Place::default() };
        let documents = bases.documents(path, start, Dialect::Objects, files);
        Seed {
            path: path.clone(),
            documents: documents.iter().flat_map(|all| all.iter()).map(|it| it.root.clone()).collect(),
        }
    }
}
