//! The flags that every command which reads manifests shares.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{
    ValueHint,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::{
    config::{Flags, Render},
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
    /// Whether to render Helm charts; `always` also fails on any gap in a chart or an overlay [default: auto]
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
