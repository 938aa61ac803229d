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
    schema::{Context, Object},
    source::{FileId, Place, Sources},
    syntax::name::Form,
    yaml::{self, Kind},
};

type Slot = Arc<OnceLock<Option<Arc<Definition>>>>;

#[derive(Default)]
pub struct Catalogue {
    /// Relative to the working directory.
    folders: Vec<PathBuf>,
    loaded: Mutex<FxHashMap<String, Slot>>,
}

impl Catalogue {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders, loaded: Mutex::default() }
    }

    /// The first look-up of a broken file reports it.
    pub fn find(&self, object: &Object<'_>, sources: &Sources, cx: &mut Context<'_>) -> Option<Arc<Definition>> {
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
            read(file, version, sources, cx).map_err(|finding| cx.push(*finding)).ok().map(Arc::new)
        };
        slot.get_or_init(load).clone()
    }
}

fn read(file: FileId, version: &str, sources: &Sources, cx: &mut Context<'_>) -> Result<Definition, Box<Finding>> {
    let broken =
        |message: String| Box::new(Finding::new(Rule::InvalidSchema, Place { file, ..Place::default() }, message));
    let source = sources.read(file).map_err(|error| broken(format!("the schema cannot be read: {error}")))?;
    let document = yaml::documents(&source.text).next().transpose().map_err(|error| error.into_finding(file))?;
    let document = document.filter(|document| document.root().kind() == Kind::Map);
    let document = document.ok_or_else(|| broken("a schema must be a JSON object".into()))?;
    let mut compiler = Compiler::new(file, cx.version, Dialect::JsonSchema);
    let schema = compiler.root(document.root());
    compiler.flaws.into_iter().for_each(|flaw| cx.push(flaw));
    Ok(Definition::from_schema(version, schema))
}
