//! One thing that gets applied to a cluster.

use std::{
    hash::{Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{gitops::Delivery, helm::Chart, kustomize::Overlay};
use crate::source::FileId;

/// Equal units give equal output while their files stay as they are, so a unit is its own cache key.
#[derive(Clone)]
pub enum Unit {
    File {
        file: FileId,
        path: Arc<Path>,
        purpose: Purpose,
    },
    Overlay(Arc<Overlay>),
    /// A chart with one of its sets of values.
    Chart {
        chart: Arc<Chart>,
        variant: usize,
    },
    /// What a Flux or Argo CD object deploys.
    Delivery(Arc<Delivery>),
}

/// What a unit is known by from one commit to the next, whatever it holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Path(PathBuf),
    /// The kind, the namespace and the name of the Flux or Argo CD object.
    Declared([SmolStr; 3]),
}

/// What a file that is a unit of its own is taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    Manifest,
    /// It was named, but its name does not suggest a manifest.
    Doubtful,
    ServerSidePatch,
    /// See [`Role::Fragment`](super::Role::Fragment).
    Fragment,
    /// A chart's template that no values switch on.
    Template,
}

impl Unit {
    pub fn overlays(&self) -> &[Arc<Overlay>] {
        match self {
            Unit::Overlay(overlay) => std::slice::from_ref(overlay),
            Unit::Delivery(delivery) => &delivery.inputs.overlays,
            Unit::File { .. } | Unit::Chart { .. } => &[],
        }
    }

    pub fn delivery(&self) -> Option<&Delivery> {
        if let Unit::Delivery(delivery) = self { Some(delivery) } else { None }
    }

    /// The file, or the folder of the overlay or chart.
    pub fn path(&self) -> &Path {
        match self {
            Unit::File { path, .. } => path,
            Unit::Overlay(overlay) => &overlay.folder,
            Unit::Chart { chart, .. } => &chart.folder,
            Unit::Delivery(delivery) => delivery.folders().next().unwrap_or(Path::new("")),
        }
    }

    pub fn slot(&self) -> Slot {
        match self.delivery().map(|it| &it.declarer) {
            Some(it) => Slot::Declared([it.kind.clone(), it.namespace.clone(), it.name.clone()]),
            None => Slot::Path(self.path().into()),
        }
    }

    /// Whether naming these files asks for the unit's findings.
    pub fn is_made_from_any(&self, files: &FxHashSet<&Path>) -> bool {
        match self {
            Unit::File { path, .. } => files.contains(&**path),
            Unit::Overlay(overlay) => overlay.is_made_from_any(files),
            Unit::Delivery(delivery) => delivery.is_made_from_any(files),
            Unit::Chart { chart, .. } => {
                files.contains(&*chart.folder.join("Chart.yaml")) || files.iter().any(|path| chart.uses(path))
            }
        }
    }

    /// Whether a change to this file may change the unit's output.
    pub fn depends_on(&self, file: &Path) -> bool {
        match self {
            Unit::File { path, .. } => path.as_os_str() == file.as_os_str(),
            Unit::Overlay(overlay) => overlay.depends_on(file),
            Unit::Chart { chart, .. } => file.starts_with(&chart.folder) || chart.uses(file),
            Unit::Delivery(delivery) => delivery.depends_on(file),
        }
    }

    /// A chart's CRDs and Namespaces count for that chart alone, so that a run on one file need not render them all.
    pub fn serves_other_scopes(&self) -> bool {
        !matches!(self, Unit::Chart { .. })
    }

    /// Whether a scope of the config that covers its path takes it in. Of a chart's sets of values, only one is deployed.
    pub fn can_be_declared(&self) -> bool {
        !matches!(self, Unit::Chart { chart, variant } if *variant != chart.deployed_variant)
    }

    fn key(&self) -> (FileId, Option<Purpose>, &[PathBuf], u64) {
        match self {
            Unit::File { file, purpose, .. } => (*file, Some(*purpose), &[], 0),
            Unit::Overlay(overlay) => (overlay.file(), None, &[], overlay.is_partial.into()),
            Unit::Chart { chart, variant } => (chart.place.file, None, &chart.variants[*variant], 0),
            Unit::Delivery(delivery) => (FileId::default(), None, &[], delivery.key),
        }
    }
}

impl PartialEq for Unit {
    fn eq(&self, other: &Unit) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Unit {}

impl Hash for Unit {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
