//! Patterns for files, written as in `.gitignore`.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<String>,
    /// Built only once there is a pattern.
    matcher: Option<Gitignore>,
}

impl Globs {
    /// Adds patterns that are relative to the absolute folder `root`. An error has the index of the bad one.
    pub(super) fn extend(&mut self, root: &Path, patterns: &[impl AsRef<str>]) -> Result<(), (usize, String)> {
        if patterns.is_empty() {
            return Ok(());
        }
        let earlier = self.patterns.len();
        self.patterns.extend(patterns.iter().map(|pattern| match pattern.as_ref().strip_prefix("./") {
            Some(anchored) => format!("/{anchored}"),
            None => pattern.as_ref().to_owned(),
        }));
        let mut builder = GitignoreBuilder::new(root);
        builder.allow_unclosed_class(false);
        for (index, pattern) in self.patterns.iter().enumerate() {
            builder.add_line(None, pattern).map_err(|error| (index.saturating_sub(earlier), error.to_string()))?;
        }
        self.matcher = Some(builder.build().map_err(|error| (0, error.to_string()))?);
        Ok(())
    }

    /// Whether a pattern matches the absolute `path` or a folder above it.
    pub fn matches(&self, path: &Path, is_folder: bool) -> bool {
        self.matcher.as_ref().is_some_and(|matcher| {
            let below_root = path.strip_prefix(matcher.path());
            below_root.is_ok_and(|below| matcher.matched_path_or_any_parents(below, is_folder).is_ignore())
        })
    }
}
