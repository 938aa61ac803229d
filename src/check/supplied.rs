//! Loads the CRDs, JSON schemas and policies that the settings name.

use std::{path::PathBuf, sync::Arc};

use super::policies;
use crate::{
    config::{Failure, Settings},
    diagnostic::{Finding, Rule},
    project::{Files, listing},
    schema::custom::{Definitions, SchemaFolders},
    scope::{Cluster, Supplied},
    source::Place,
    yaml,
};

/// The cluster that every scope starts from, and what is wrong with the files that it came from.
pub fn load(settings: &Settings, files: &Files) -> Result<(Cluster, Vec<Finding>), Failure> {
    if let Some(missing) = settings.schemas.iter().find(|folder| !folder.is_dir()) {
        let message = format!("the schema catalogue {} is not a folder", settings.shown(missing).display());
        return Err(Failure::new(message).with_help("it must hold files named GROUP/KIND_VERSION.json"));
    }
    let mut flaws = Vec::new();
    let mut supplied = Supplied {
        crds: read_crds(&listing::named_in_settings(&settings.crds, "CRDs", settings)?, settings, files, &mut flaws),
        beside_policies: Definitions::default(),
        catalogue: SchemaFolders::new(settings.schemas.clone()),
    };
    let policies = policies::load(settings, &files.sources, &mut supplied.beside_policies, &mut flaws)?;
    Ok((Cluster { supplied: Arc::new(supplied), policies, ..Cluster::default() }, flaws))
}

fn read_crds(paths: &[PathBuf], settings: &Settings, files: &Files, flaws: &mut Vec<Finding>) -> Definitions {
    let mut definitions = Definitions::default();
    for file in paths.iter().map(|path| files.sources.add(path.as_path())) {
        match files.sources.read(file) {
            Ok(source) => yaml::documents(&source.text).for_each(|document| match document {
                Ok(document) => definitions.add(file, document.root(), settings.version, flaws),
                Err(error) => flaws.push(error.into_finding(file)),
            }),
            Err(error) => {
                let message = format!("the CRDs cannot be read: {error}");
                flaws.push(Finding::new(Rule::InvalidSchema, Place { file, ..Place::default() }, message));
            }
        }
    }
    definitions
}
