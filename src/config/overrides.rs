//! Levels of rules that hold for some paths or kinds only.

use std::{collections::BTreeMap, path::Path};

use super::{Globs, Level, Selector};

#[derive(Clone, Debug, Default)]
pub struct Override {
    /// `None` for every file.
    pub paths: Option<Globs>,
    /// Empty for every kind, and for findings on no object.
    pub kinds: Vec<String>,
    pub levels: BTreeMap<Selector, Level>,
}

impl Override {
    /// `path` is absolute.
    pub(super) fn covers(&self, path: &Path, kind: Option<&str>) -> bool {
        (self.kinds.is_empty() || self.kinds.iter().any(|own| Some(own.as_str()) == kind))
            && self.paths.as_ref().is_none_or(|globs| globs.matches(path, false))
    }
}
