//! The flags that every command which reads manifests shares.

use std::{
    io,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{
    ValueHint,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::{
    config::{Failure, Flags, Render, Settings},
    engine::Stdin,
    source::Source,
    version::Version,
};

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArgs {
    /// The Kubernetes release to judge by, such as 1.34 [default: the newest that kubevet knows]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<Version>,
    /// A file or folder of CustomResourceDefinitions (repeatable)
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// A catalogue of JSON schemas for custom resources (repeatable)
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    schemas: Vec<PathBuf>,
    /// A file or folder of ValidatingAdmissionPolicies to enforce (repeatable)
    #[arg(long, value_name = "PATH")]
    policies: Vec<PathBuf>,
    /// Leave out the files that match a pattern, written as in .gitignore (repeatable)
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// Whether to render Kustomize overlays and Helm charts [default: auto]
    #[arg(long, value_name = "WHEN", value_parser = render_modes())]
    render: Option<Render>,
    /// Read this config instead of the nearest .kubevet.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Read no config
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

fn render_modes() -> impl TypedValueParser<Value = Render> {
    PossibleValuesParser::new(["auto", "always", "never"]).map(|mode| match &*mode {
        "always" => Render::Always,
        "never" => Render::Never,
        _ => Render::Auto,
    })
}

impl SettingsArgs {
    pub fn flags(&self) -> Flags {
        Flags {
            config: self.config.clone(),
            no_config: self.no_config,
            version: self.kubernetes_version,
            exclude: self.exclude.clone(),
            crds: self.crds.clone(),
            schemas: self.schemas.clone(),
            policies: self.policies.clone(),
            render: self.render,
            jobs: self.jobs,
            ..Flags::default()
        }
    }
}

/// The paths of a command line, with the default filled in and `-` read.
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
        Inputs::read_with(arguments, stdin_name, |input| super::stdin::read(input, settings.jobs))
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
