//! What one Flux or Argo CD object deploys.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{release::Holdings, trail::Trail, upkeep::Upkeep};
use crate::{
    diagnostic::Quoted,
    project::{
        Files,
        kustomize::{Assembly, Overlay},
    },
    source::Place,
};

/// The object that asks for a deployment.
#[derive(Clone)]
pub struct Declarer {
    pub kind: SmolStr,
    pub namespace: SmolStr,
    pub name: SmolStr,
    /// Of its name, in a file of the user's if it is in any.
    pub place: Place,
    /// Where its objects go, if it says so.
    pub target_namespace: SmolStr,
}

impl Declarer {
    /// Such as "HelmRelease `web`".
    pub fn describe(&self) -> String {
        format!("{} {}", self.kind, Quoted(&self.name))
    }
}

pub struct Output {
    pub assembly: Assembly,
    pub trail: Arc<Trail>,
}

type Make = Box<dyn Fn(&Files) -> Output + Send + Sync>;

/// What a delivery is made from.
#[derive(Default)]
pub struct Inputs {
    pub overlays: Vec<Arc<Overlay>>,
    pub charts: Vec<PathBuf>,
    pub values_files: Vec<PathBuf>,
    /// The files, and the folders of charts, that its settings come from.
    pub settings: Vec<PathBuf>,
    /// Files in its folders that are checked on their own.
    pub others: Vec<PathBuf>,
}

pub struct Delivery {
    /// Equal keys give equal output while the inputs stay as they are.
    pub key: u64,
    pub declarer: Declarer,
    pub upkeep: Upkeep,
    /// Tells its output from any other.
    pub remark: String,
    pub inputs: Inputs,
    make: Make,
    output: OnceLock<Output>,
    holdings: OnceLock<Holdings>,
}

impl Delivery {
    pub fn new(key: u64, declarer: Declarer, upkeep: Upkeep, remark: String, inputs: Inputs, make: Make) -> Delivery {
        Delivery { key, declarer, upkeep, remark, inputs, make, output: OnceLock::new(), holdings: OnceLock::new() }
    }

    pub fn output(&self, files: &Files) -> &Output {
        self.output.get_or_init(|| (self.make)(files))
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.inputs.overlays.iter().map(|it| &it.folder).chain(&self.inputs.charts).map(PathBuf::as_path)
    }

    fn holdings(&self, files: &Files) -> &Holdings {
        self.holdings.get_or_init(|| Holdings::of(&self.inputs.charts, files))
    }

    /// A chart is slow to render, so that waits until a run needs it, unless it may declare further deployments.
    pub fn is_lazy(&self, files: &Files) -> bool {
        self.inputs.overlays.is_empty() && !self.holdings(files).declares
    }

    pub fn may_define(&self, group: &str, files: &Files) -> bool {
        !self.is_lazy(files) || self.holdings(files).groups(files).contains(group)
    }

    fn reads(&self, file: &Path) -> bool {
        let Inputs { charts, values_files, settings, others, .. } = &self.inputs;
        [charts, values_files, settings, others].into_iter().flatten().any(|path| file.starts_with(path))
    }

    pub fn is_made_from_any(&self, files: &FxHashSet<&Path>) -> bool {
        self.inputs.settings.iter().any(|path| files.contains(&**path))
            || self.inputs.overlays.iter().any(|overlay| overlay.is_made_from_any(files))
            || files.iter().any(|file| self.reads(file))
    }

    pub fn depends_on(&self, file: &Path) -> bool {
        self.reads(file) || self.inputs.overlays.iter().any(|it| file.starts_with(&it.folder) || it.depends_on(file))
    }

    /// Whether its CRD of this name lies in a chart's `crds`, and not among the templates.
    pub fn takes_from_crds_folder(&self, name: &str, files: &Files) -> bool {
        let objects = self.output.get().into_iter().flat_map(|it| &it.assembly.objects);
        let mut kinds = objects.filter(|it| it.id.name == name).filter_map(|it| it.root.get("kind"));
        kinds.any(|kind| {
            let source = files.sources.get(kind.place.file);
            let above = source.text.get(..kind.place.span.start as usize).unwrap_or_default();
            let path = above.rsplit_once("# Source: ").and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
            path.contains("/crds/") && !path.contains("/templates/")
        })
    }

    /// What kept it from being made in full may lie in any file.
    pub fn has_trouble(&self) -> bool {
        self.output.get().is_some_and(|it| !it.assembly.is_certain())
    }
}
