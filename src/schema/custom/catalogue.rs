//! Folders of JSON schemas, laid out as `GROUP/KIND_VERSION.json`. A file is read when its kind first appears.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use rustc_hash::FxHashMap;

use super::{
    compile::{Compiler, Dialect},
    definition::Definition,
};
use crate::{
    diagnostic::{Finding, Rule},
    schema::Object,
    source::{FileId, Place, Sources},
    syntax::name::Form,
    version::Version,
    yaml::{self, Kind},
};

type Slot = Arc<OnceLock<Option<Arc<Definition>>>>;

#[derive(Default)]
pub struct Catalogue {
    folders: Vec<PathBuf>,
    flaws: Mutex<Vec<Finding>>,
    loaded: Mutex<FxHashMap<String, Slot>>,
}

impl Catalogue {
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
            let mut paths = self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
            let file = sources.add(paths.find(|path| path.is_file())?);
            let mut flaws = Vec::new();
            let read = read(file, version, sources, release, &mut flaws).map_err(|finding| flaws.push(*finding));
            self.flaws.lock().unwrap_or_else(PoisonError::into_inner).append(&mut flaws);
            read.ok().map(Arc::new)
        };
        slot.get_or_init(load).clone()
    }
}

fn read(
    file: FileId,
    version: &str,
    sources: &Sources,
    release: Version,
    flaws: &mut Vec<Finding>,
) -> Result<Definition, Box<Finding>> {
    let broken =
        |message: String| Box::new(Finding::new(Rule::InvalidSchema, Place { file, ..Place::default() }, message));
    let source = sources.read(file).map_err(|error| broken(format!("the schema cannot be read: {error}")))?;
    let document = yaml::documents(&source.text).next().transpose().map_err(|error| error.into_finding(file))?;
    let document = document.filter(|document| document.root().kind() == Kind::Map);
    let document = document.ok_or_else(|| broken("a schema must be a JSON object".into()))?;
    let mut compiler = Compiler::new(file, release, Dialect::JsonSchema);
    let schema = compiler.root(document.root());
    flaws.append(&mut compiler.flaws);
    Ok(Definition::from_schema(version, schema))
}
