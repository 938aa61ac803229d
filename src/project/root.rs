//! Finds the project that a path belongs to.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::config::Settings;

/// The folder whose files give those in `folder` their meaning: the repository, or else the nearest that is named.
pub fn root_of(folder: &Path, is_named: bool, settings: &Settings) -> Option<PathBuf> {
    // Walking one of these for the sake of one file would read much that has nothing to do with it.
    let is_private = |folder: &&Path| {
        folder.parent().is_some() && *folder != env::temp_dir() && env::home_dir().is_none_or(|home| home != *folder)
    };
    let has_config = |folder: &Path| settings.file.is_some() && folder == settings.root;
    let repository = folder.ancestors().filter(|folder| has_config(folder) || folder.join(".git").exists());
    let working_dir = Some(settings.working_dir.as_path()).filter(|here| folder.starts_with(here));
    let root = repository.chain(working_dir).chain([folder]).find(is_private);
    root.or(is_named.then_some(folder)).map(Path::to_path_buf)
}
