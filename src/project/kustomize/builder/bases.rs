//! What the builds of one run share: each kustomization and file is read once, and each base is built once.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use smol_str::SmolStr;

use super::{Assembly, Attempt, Layer, folders::Folders, memo::Memo, parse::parse};
use crate::{
    config::{Render, Settings},
    project::{
        Files,
        helm::Aim,
        kustomize::{
            spec::Kustomization,
            tree::{Dialect, Document},
        },
    },
    source::Place,
    version::Version,
};

/// What a base's objects depend on, besides its files.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Context {
    /// Of the `openapi` path that counts for the whole build.
    pub openapi: Option<Place>,
    /// The namespace of the nearest kustomization above that sets one. `None` if the build has no chart.
    pub chart_namespace: Option<SmolStr>,
    /// The outermost kustomization has `buildMetadata`.
    pub keeps_makers: bool,
}

/// It must be [told](Bases::forget) when a file changes, and must not outlive a change to a kustomization.
pub struct Bases {
    /// `None` if charts are not to be rendered.
    pub helm_timeout: Option<Duration>,
    pub chart_aim: Aim,
    pub version: Version,
    pub folders: Folders,
    layers: Memo<OsString, Option<Arc<Layer>>>,
    documents: Memo<(OsString, Dialect), Attempt<Arc<[Document]>>>,
    pub built: Memo<(OsString, Context), Arc<Assembly>>,
}

impl Bases {
    /// `root` is the folder that the project's paths are named from.
    pub fn new(root: &Path, settings: &Settings) -> Bases {
        Bases {
            helm_timeout: (settings.render != Render::Never).then_some(settings.render_timeout),
            chart_aim: if settings.is_printing { Aim::Print } else { Aim::Check },
            version: settings.version,
            folders: Folders::new(root),
            layers: Memo::default(),
            documents: Memo::default(),
            built: Memo::default(),
        }
    }

    /// `None` if the folder has no kustomization.
    pub fn layer(&self, folder: &Path, files: &Files) -> Option<Arc<Layer>> {
        self.layers.get(folder.into(), || Layer::read(folder, files, &self.folders).map(Arc::new))
    }

    /// For a kustomization that was made or changed in memory. It keeps the flaws of the file that it came from.
    pub fn changed(&self, kustomization: Kustomization, files: &Files) -> Layer {
        let written = self.layer(kustomization.folder(), files);
        let (flaw, is_lossy) = written.map_or((None, false), |it| (it.flaw.clone(), it.is_lossy));
        Layer { flaw, is_lossy, ..Layer::new(kustomization, files, &self.folders) }
    }

    /// `entry` is what names the file.
    pub fn documents(&self, path: &Path, entry: Place, dialect: Dialect, files: &Files) -> Attempt<Arc<[Document]>> {
        self.documents.get((path.into(), dialect), || parse(path, entry, dialect, files))
    }

    /// Moves what was read into another, for a state in which these paths may be added, gone or other kustomizations.
    /// Call [`Bases::forget`] for each of them first.
    pub fn take_unchanged(&self, changed: &[PathBuf]) -> Bases {
        let (layers, documents) = (self.layers.take(), self.documents.take());
        let is_untouched = |path: &Path| !changed.iter().any(|it| it.starts_with(path));
        let stands = |layer: &Layer| {
            let mut included =
                [&layer.resources, &layer.components, &layer.generators, &layer.transformers, &layer.validators]
                    .into_iter()
                    .flatten();
            layer.flaw.is_none() && included.all(|it| it.path().is_some_and(|path| is_untouched(path)))
        };
        layers.retain(|folder, layer| is_untouched(folder.as_ref()) && layer.as_deref().is_some_and(stands));
        Bases { folders: self.folders.take_unchanged(changed), layers, documents, built: Memo::default(), ..*self }
    }

    /// Drops what rests on the file. What kept a base from being built in full may lie in any file.
    pub fn forget(&self, path: &Path, files: &Files) {
        let file = files.id(path);
        self.documents.retain(|(read, _), _| read != path.as_os_str());
        self.built.retain(|_, base| {
            let notes = &base.notes;
            notes.findings.is_empty()
                && notes.gaps.is_empty()
                && !notes.read.contains(&file)
                && !notes.charts.iter().any(|chart| path.starts_with(&chart.folder))
        });
    }
}
