//! What a run checked, and what it did not and why.

use std::{collections::BTreeMap, path::PathBuf};

/// Paths are relative to the working directory, and every list is sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// The files that hold a manifest, or text that was meant as one.
    pub files: usize,
    /// `checked` and `skipped` together.
    pub objects: usize,
    pub checked: usize,
    /// The objects that have no schema, so that only their metadata was checked.
    pub skipped: usize,
    /// These three include the findings that are not shown.
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
    /// Findings that a `# kubevet: ignore[…]` comment covers.
    pub suppressed: usize,
    /// Findings that the baseline holds.
    pub baselined: usize,
    /// Values that were left unchecked, as a tool fills them in later.
    pub placeholders: usize,
    /// The overlays and charts that were rendered.
    pub rendered: usize,
    /// The files that are no manifests, or are excluded.
    pub skips: Vec<Remark>,
    pub unreadable: Vec<Remark>,
    /// The overlays and charts that were checked from their files alone.
    pub not_rendered: Vec<Remark>,
    /// For each `apiVersion Kind` with no schema, how many objects have it.
    pub without_schema: BTreeMap<String, usize>,
    /// For each file past the limit of findings, how many more it has.
    pub not_shown: Vec<(PathBuf, usize)>,
    /// A path could not be read, or under `--render always` not rendered: the run has no full verdict.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub path: PathBuf,
    /// Reads well after `PATH: `. May hold users' text.
    pub reason: String,
}
