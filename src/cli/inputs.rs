//! The paths of a command line.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::stdin;
use crate::{
    config::{Failure, Flags, Settings},
    engine::Stdin,
    source::Source,
};

/// With the default filled in and `-` read.
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub stdin: Option<Stdin>,
}

impl Inputs {
    /// The paths to report on. A hook passes only the files that changed, and every verdict rests on the settings:
    /// so if one is the config, or a file that only the config names, it stands for the config's whole folder.
    pub fn widened(&self, settings: &Settings, flags: &Flags) -> Vec<PathBuf> {
        let Some(config) = &settings.file else { return self.paths.clone() };
        let from_flags = flags.crds.iter().chain(&flags.policies).chain(&flags.schemas).chain(&flags.baseline);
        let from_flags: Vec<PathBuf> = from_flags.map(|path| settings.absolute(path)).collect();
        let named = settings.crds.iter().chain(&settings.policies).chain(&settings.schemas).chain(&settings.baseline);
        let inputs: Vec<&PathBuf> = named.filter(|path| !from_flags.contains(path)).chain([&config.path]).collect();
        let paths = || self.paths.iter().map(|path| settings.absolute(path));
        if !paths().any(|path| inputs.iter().any(|input| path.starts_with(input)) && path.is_file()) {
            return self.paths.clone();
        }
        // The named paths stay: one may be missing, or be a file that the walk would pass over.
        self.paths.iter().cloned().chain([settings.root.clone()]).collect()
    }

    pub fn read(arguments: &[PathBuf], stdin_name: Option<&Path>, settings: &Settings) -> Result<Inputs, Failure> {
        Inputs::read_with(arguments, stdin_name, |input| stdin::read(input, settings.jobs))
    }

    pub fn read_with(
        arguments: &[PathBuf],
        stdin_name: Option<&Path>,
        read: impl FnOnce(io::StdinLock<'_>) -> io::Result<Source>,
    ) -> Result<Inputs, Failure> {
        let (dashes, mut paths): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|path| path.as_os_str() == "-");
        if dashes.is_empty() && stdin_name.is_none() {
            paths.extend(paths.is_empty().then(|| ".".into()));
            return Ok(Inputs { paths, stdin: None });
        }
        let source = read(io::stdin().lock());
        let source = source.map_err(|error| Failure::new(format!("cannot read standard input: {error}")))?;
        Ok(Inputs { paths, stdin: Some(Stdin { name: stdin_name.map(Path::to_owned), source: Arc::new(source) }) })
    }
}
