//! `--since`: the scopes around the paths, as they are and as they were at a commit.

use std::path::PathBuf;

use super::{inputs::Inputs, scopes, terminal::Terminal};
use crate::{
    config::{Failure, Settings},
    diagnostic::Quoted,
    engine::{Analysis, Request},
    project::history::Commit,
};

pub(super) struct States {
    pub old: Analysis,
    pub new: Analysis,
    /// What could not be read of the commit, as sentences.
    pub warnings: Vec<String>,
}

impl States {
    /// `old` has the scopes of the same names as `new`, and those that are gone or may have been renamed.
    pub fn read(reference: &str, settings: &Settings, inputs: &Inputs, terminal: Terminal) -> Result<States, Failure> {
        if inputs.stdin.is_some() {
            return Err(Failure::new("--since compares files, and standard input has no history"));
        }
        let paths: Vec<PathBuf> = inputs.paths.iter().map(|path| settings.absolute(path)).collect();
        let commit = Commit::read(reference, &paths)?;
        let (mut new, surroundings) = scopes::analyse(settings, inputs, terminal)?;
        let old = new.at(&commit, &Request { surroundings, ..Request::new(settings, &inputs.paths) })?;
        let warnings = commit.gaps.iter().map(|gap| at(reference, gap)).collect();
        Ok(States { old, new, warnings })
    }
}

/// A warning about the earlier state.
pub(super) fn at(reference: &str, warning: &str) -> String {
    format!("at {}: {warning}", Quoted(reference))
}
