//! One kustomization, with the files and folders that it includes.

use std::path::{Path, PathBuf};

use super::{
    Attempt, Blocked,
    folders::Folders,
    locate::{Located, Wanted, locate},
    parse::parse,
};
use crate::{
    project::{
        Files,
        kustomize::{
            FILE_NAMES, fault,
            spec::{Decoder, Kustomization, Manner, Text},
            tree::{Dialect, Shape, Value},
        },
        placeholder::{self, Syntax},
    },
    source::Place,
};

pub struct Layer {
    pub kustomization: Kustomization,
    /// Why it could not be read in full.
    pub flaw: Option<Blocked>,
    pub is_lossy: bool,
    pub resources: Vec<Inclusion>,
    pub components: Vec<Inclusion>,
    /// Without those that are inline.
    pub generators: Vec<Inclusion>,
    pub transformers: Vec<Inclusion>,
    pub validators: Vec<Inclusion>,
}

pub struct Inclusion {
    pub entry: Text,
    pub located: Attempt<Located>,
}

impl Inclusion {
    pub fn path(&self) -> Option<&PathBuf> {
        let (Located::File(path) | Located::Folder(path)) = self.located.as_ref().ok()?;
        Some(path)
    }

    pub fn file(&self) -> Option<&PathBuf> {
        self.path().filter(|_| matches!(self.located, Ok(Located::File(_))))
    }
}

impl Layer {
    /// For a kustomization that was made or changed in memory.
    pub fn new(kustomization: Kustomization, files: &Files, folders: &Folders) -> Layer {
        let include = |entry: &Text, wanted| Inclusion {
            entry: entry.clone(),
            located: locate(kustomization.folder(), entry, wanted, files, folders),
        };
        let plugins =
            |all: &[Text]| all.iter().filter(|it| !it.is_inline()).map(|it| include(it, Wanted::Either)).collect();
        Layer {
            flaw: None,
            is_lossy: false,
            resources: kustomization.resources.iter().map(|it| include(it, Wanted::Either)).collect(),
            components: kustomization.components.iter().map(|it| include(it, Wanted::Folder)).collect(),
            generators: plugins(&kustomization.generators),
            transformers: plugins(&kustomization.transformers),
            validators: plugins(&kustomization.validators),
            kustomization,
        }
    }

    /// `None` if the folder has none. A Flux `Kustomization` under that file name is an ordinary manifest.
    pub fn read(folder: &Path, files: &Files, folders: &Folders) -> Option<Layer> {
        let mut paths = FILE_NAMES.iter().map(|name| folder.join(name)).filter(|path| files.is_file(path));
        let path = paths.next()?;
        let start = Place { file: files.id(&path), ..Place::default() };
        let (root, is_lossy) = match parse(&path, start, Dialect::Settings, files).as_deref() {
            Ok([first, ..]) => (first.root.clone(), first.is_lossy),
            Ok([]) => (Value::empty(Shape::Map, start), false),
            Err(flaw) => {
                let unread = Kustomization { path, place: start, ..Kustomization::default() };
                return Some(Layer { flaw: Some(flaw.clone()), ..Layer::new(unread, files, folders) });
            }
        };
        let api_version = root.text_of("apiVersion");
        if !api_version.is_empty() && !api_version.starts_with("kustomize.config.k8s.io/") && root.get("spec").is_some()
        {
            return None;
        }
        let decoder = Decoder::new(Manner::Strict);
        let kustomization = Kustomization::decode(path, decoder.fields(&root));
        if let Some(other) = paths.next() {
            let finding = fault(root.place, "Kustomize refuses a folder with two kustomizations").with_help("keep one");
            decoder.report(finding.with_related(Place { file: files.id(&other), ..start }, "the other one"));
        }
        let flaw = Some(decoder.into_faults()).filter(|faults| !faults.is_empty()).map(Blocked::Faults);
        Some(Layer { flaw, is_lossy, ..Layer::new(kustomization, files, folders) })
    }

    pub fn inclusions(&self) -> impl Iterator<Item = &Inclusion> {
        [&self.resources, &self.components, &self.generators, &self.transformers, &self.validators]
            .into_iter()
            .flatten()
    }

    pub fn plugins(&self) -> impl Iterator<Item = &Inclusion> {
        [&self.generators, &self.transformers, &self.validators].into_iter().flatten()
    }

    pub fn has_plugins(&self) -> bool {
        let own = &self.kustomization;
        !own.generators.is_empty() || !own.transformers.is_empty() || !own.validators.is_empty()
    }

    /// It cannot be read in full, or includes something that is missing.
    pub fn has_flaw(&self) -> bool {
        self.flaw.is_some() || self.inclusions().any(|it| matches!(it.located, Err(Blocked::Faults(_))))
    }

    /// Whether we know of every file here that it uses.
    pub fn is_plain(&self) -> bool {
        let is_placeholder = |it: &Inclusion| it.located.is_err() && placeholder::is_in(&it.entry, Syntax::Any);
        !self.has_flaw() && self.kustomization.generators.is_empty() && !self.inclusions().any(is_placeholder)
    }

    pub fn chart_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.kustomization.charts.iter().map(|chart| chart.folder(self.kustomization.folder()))
    }

    /// Each folder that it includes, and the entry that does.
    pub fn folders(&self) -> impl Iterator<Item = (&Text, &PathBuf)> {
        self.inclusions().filter_map(|inclusion| match &inclusion.located {
            Ok(Located::Folder(folder)) => Some((&inclusion.entry, folder)),
            _ => None,
        })
    }
}
