//! Folders of JSON schemas, laid out as `GROUP/KIND_VERSION.json`. A file is read when its kind first appears.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rustc_hash::FxHashMap;

use super::{
    compile::{Compiler, Dialect},
    definition::Definition,
    linked::Texts,
    schema::Schema,
};
use crate::{diagnostic::Finding, schema::Object, source::Sources, syntax::name::Form, version::Version};

type Slot = Arc<OnceLock<Option<Arc<Definition>>>>;

#[derive(Default)]
pub struct SchemaFolders {
    folders: Vec<PathBuf>,
    flaws: Mutex<Vec<Finding>>,
    loaded: Mutex<FxHashMap<String, Slot>>,
}

impl SchemaFolders {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, ..Self::default() }
    }

    /// What is wrong with the files that have been read. It belongs to the run, not to the object that asked first.
    pub fn flaws(&self) -> Vec<Finding> {
        self.flaws.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn find(&self, object: &Object<'_>, sources: &Sources, release: Version) -> Option<Arc<Definition>> {
        let (group, version) = object.api_version.split_once('/').filter(|_| !self.folders.is_empty())?;
        let kind = object.kind.to_lowercase();
        // These come from the manifest, and must not lead out of the folder.
        if ![group, version, &kind].iter().all(|part| Form::Subdomain.accepts(part)) {
            return None;
        }
        let names = [&kind, object.kind].map(|kind| format!("{group}/{kind}_{version}.json"));
        let slot =
            self.loaded.lock().unwrap_or_else(PoisonError::into_inner).entry(names[0].clone()).or_default().clone();
        let load = || {
            let mut paths =
                self.folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, folder.join(name))));
            let (folder, path) = paths.find(|(_, path)| path.is_file())?;
            let mut flaws = Vec::new();
            let schema = read(path, folder, sources, release, &mut flaws);
            self.flaws.lock().unwrap_or_else(PoisonError::into_inner).append(&mut flaws);
            Some(Arc::new(Definition::from_schema(version, schema?)))
        };
        slot.get_or_init(load).clone()
    }
}

fn read(path: PathBuf, folder: &Path, sources: &Sources, release: Version, flaws: &mut Vec<Finding>) -> Option<Schema> {
    let file = sources.add(path.as_path());
    let texts = Texts::read((file, path), folder, sources, flaws);
    let linked = texts.parse(flaws);
    let mut compiler = Compiler::new(file, release, Dialect::JsonSchema).with_files(&linked);
    let schema = compiler.root(linked.root(file)?);
    flaws.append(&mut compiler.flaws);
    Some(schema)
}
