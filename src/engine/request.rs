//! What a run is asked to do.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::cache::Cache;
use crate::{config::Settings, index::Name, project::history::Pending, source::Source};

/// The name of standard input that has no `--stdin-filename`.
pub const STDIN_NAME: &str = "<stdin>";

/// Start from [`Request::new`]. Paths are absolute, or relative to the working directory of the settings.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    /// The files and folders to report on. No default, and no `-`.
    pub paths: &'a [PathBuf],
    pub stdin: Option<&'a Stdin>,
    /// Text that stands in for a file, which need not exist. It is reported on only if `paths` cover it.
    pub buffers: &'a [(PathBuf, Arc<Source>)],
    pub surroundings: Surroundings,
    /// Called from any thread, after each unit.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    pub cache: Option<&'a Cache>,
    /// Lifts the limit on findings for one file, and ignores the baseline: for `--fix` and `--write-baseline`.
    pub wants_every_finding: bool,
    /// The summary lists the look-ups that have no answer: for `--verbose`.
    pub wants_doubts: bool,
    /// The releases in these namespaces are rendered, whatever the paths touch. `None` stands for all.
    pub releases_in: &'a [Option<Name>],
    /// Each object is also judged as an update of what this commit holds, if it can be read.
    pub since: Option<&'a Pending>,
}

/// What is read beside the paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surroundings {
    /// All that a finding about them can rest on.
    ForFindings,
    /// Their scopes.
    Scopes,
    /// The same, but without the other plain files of the repository.
    ScopesOfNamedFiles,
}

pub struct Stdin {
    /// `--stdin-filename`: the text is checked in that file's stead.
    pub name: Option<PathBuf>,
    pub source: Arc<Source>,
}

/// `total` may grow during a run.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings, paths: &'a [PathBuf]) -> Request<'a> {
        Request {
            settings,
            paths,
            stdin: None,
            buffers: &[],
            surroundings: Surroundings::ForFindings,
            progress: None,
            cache: None,
            wants_every_finding: false,
            wants_doubts: false,
            releases_in: &[],
            since: None,
        }
    }

    /// The absolute path that standard input stands for.
    pub fn stdin_path(&self) -> Option<PathBuf> {
        Some(self.settings.absolute(self.stdin?.name.as_deref().unwrap_or(Path::new(STDIN_NAME))))
    }

    /// Every text that is not read from the disk, by absolute path.
    pub fn unsaved_texts(&self) -> impl Iterator<Item = (PathBuf, Arc<Source>)> {
        let buffers = self.buffers.iter().map(|(path, source)| (self.settings.absolute(path), source.clone()));
        buffers.chain(self.stdin_path().zip(self.stdin.map(|stdin| stdin.source.clone())))
    }
}
