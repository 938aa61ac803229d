//! What a run knows beyond the built-in kinds and rules: CRDs, JSON schemas and admission policies.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use crate::{
    config::{Failure, Settings},
    diagnostic::{Finding, Rule},
    policy::Policies,
    schema::{
        Context, Object,
        custom::{Catalogue, Definition, Definitions},
    },
    source::{FileId, Place, Sources},
    version::Version,
    yaml::{self, Node},
};

/// CRD files that come to no more than this are read at once. Larger ones wait for the first custom resource.
const READ_AT_ONCE_BYTES: u64 = 64 << 10;

/// Cheap to clone, so that the editor can keep what the settings name and add the tree's CRDs anew for each run.
#[derive(Clone, Default)]
pub struct Extensions {
    version: Version,
    supplied: Arc<Supplied>,
    in_tree: Definitions,
    pub(super) policies: Policies,
}

/// What `--crds` and `--schemas` name.
#[derive(Default)]
struct Supplied {
    crd_files: Vec<PathBuf>,
    crds: OnceLock<Definitions>,
    catalogue: Catalogue,
}

impl Extensions {
    pub fn load(settings: &Settings, sources: &Sources, findings: &mut Vec<Finding>) -> Result<Extensions, Failure> {
        if let Some(missing) = settings.schemas.iter().find(|folder| !folder.is_dir()) {
            let message = format!("the schema catalogue {} is not a folder", settings.shown(missing).display());
            return Err(Failure::new(message).with_help("it must hold files named GROUP/KIND_VERSION.json"));
        }
        let supplied = Supplied {
            crd_files: files_under(&settings.crds, "CRDs", settings)?,
            crds: OnceLock::new(),
            catalogue: Catalogue::new(settings.schemas.iter().map(|folder| settings.shown(folder)).collect()),
        };
        let mut sizes = supplied.crd_files.iter().map(|path| fs::metadata(path).map_or(0, |file| file.len()));
        if sizes.try_fold(READ_AT_ONCE_BYTES, u64::checked_sub).is_some() {
            supplied.crds(settings.version, sources, &mut |finding| findings.push(finding));
        }
        let mut in_tree = Definitions::default();
        let policies = super::policies::load(settings, sources, &mut in_tree, findings)?;
        Ok(Extensions { version: settings.version, supplied: Arc::new(supplied), in_tree, policies })
    }

    /// Adds a document of the tree that is a CRD or a list with CRDs. Its own check reports what is wrong with it.
    pub fn add_crd(&mut self, file: FileId, root: Node<'_>) {
        self.in_tree.add(file, root, self.version, &mut Vec::new());
    }

    /// The versions of a custom kind: from `--crds`, else from the tree, else from `--schemas`.
    pub(super) fn definitions(
        &self,
        object: &Object<'_>,
        sources: &Sources,
        cx: &mut Context<'_>,
    ) -> Vec<Arc<Definition>> {
        let supplied = self.supplied.crds(self.version, sources, &mut |finding| cx.push(finding));
        match supplied.of(object).or_else(|| self.in_tree.of(object)) {
            Some(versions) => versions.to_vec(),
            None => self.supplied.catalogue.find(object, sources, cx).into_iter().collect(),
        }
    }

    /// Whether there is a schema for the object's kind.
    pub fn defines(&self, object: &Object<'_>, sources: &Sources, findings: &mut Vec<Finding>) -> bool {
        !self.definitions(object, sources, &mut Context::new(self.version, findings)).is_empty()
    }

    pub fn pack_of(&self, policy: &str) -> Option<&str> {
        self.policies.pack_of(policy)
    }

    /// Whether a policy depends on the labels of namespaces, so that those of the tree are worth adding.
    pub fn wants_namespaces(&self) -> bool {
        self.policies.reads_namespaces()
    }

    pub fn add_namespace(&mut self, namespace: Node<'_>) {
        self.policies.add_namespace(namespace, self.version);
    }
}

impl Supplied {
    fn crds(&self, version: Version, sources: &Sources, report: &mut dyn FnMut(Finding)) -> &Definitions {
        self.crds.get_or_init(|| {
            let (mut definitions, mut flaws) = (Definitions::default(), Vec::new());
            for file in self.crd_files.iter().map(|path| sources.add(path.clone())) {
                match sources.read(file) {
                    Ok(source) => yaml::documents(&source.text).for_each(|document| match document {
                        Ok(document) => definitions.add(file, document.root(), version, &mut flaws),
                        Err(error) => flaws.push(error.into_finding(file)),
                    }),
                    Err(error) => {
                        let place = Place { file, ..Place::default() };
                        flaws.push(Finding::new(
                            Rule::InvalidSchema,
                            place,
                            format!("the CRDs cannot be read: {error}"),
                        ));
                    }
                }
            }
            flaws.into_iter().for_each(report);
            definitions
        })
    }
}

/// The files that these paths name, and the manifests in the folders that they name, whatever git ignores.
pub(super) fn files_under(paths: &[PathBuf], what: &str, settings: &Settings) -> Result<Vec<PathBuf>, Failure> {
    let is_manifest = |path: &Path| path.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json");
    let mut files = Vec::new();
    for path in paths {
        let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != ".git") {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or_else(|| "its links form a loop".into(), ToString::to_string);
                let path = settings.shown(error.path().unwrap_or(path));
                Failure::new(format!("cannot read the {what} in {}: {cause}", path.display()))
            })?;
            let is_named = entry.depth() == 0 && !entry.file_type().is_dir();
            if is_named || entry.file_type().is_file() && is_manifest(entry.path()) {
                files.push(settings.shown(entry.path()));
            }
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
