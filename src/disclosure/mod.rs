//! The one gate between the text of users' files and any output.
//!
//! All is hidden by default. A line shows its structure and a few harmless values. Any other value is shown only where
//! a finding points at it, and never if it may be a credential.

mod branch;
mod entry;
mod finding;
mod judge;
mod message;
mod names;
mod outline;
mod shapes;
mod template;
#[cfg(test)]
mod tests;
mod text;
mod unparsed;
mod zone;

use std::{
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

pub use finding::{Disclosed, DisclosedFix, Findings, remark_at};
pub use message::{Copies, api_and_kind, named_value, remark};
use rustc_hash::FxHashMap;
pub use text::{Focus, Text};

use crate::source::{FileId, Sources};

/// What stands in the place of hidden text.
pub const HIDDEN: &str = "<hidden>";

/// Whether a stretch of text may be shown, from the most open to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Harmless,
    /// Shown only where a finding points at it.
    Ordinary,
    Secret,
}

/// Keep one for a whole report: it reads each document once, when something in it is first asked for.
pub struct Gate<'s> {
    sources: &'s Sources,
    texts: Mutex<FxHashMap<FileId, Arc<Text>>>,
}

impl<'s> Gate<'s> {
    pub fn new(sources: &'s Sources) -> Gate<'s> {
        Gate { sources, texts: Mutex::default() }
    }

    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.sources.path(file)
    }

    pub fn text(&self, file: FileId) -> Arc<Text> {
        let texts = || self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = texts().get(&file) {
            return known.clone();
        }
        // Made outside the lock, as it may read the file.
        let text = Arc::new(
            Text::new(&self.sources.path(file), self.sources.get(file)).with_sealed(self.sources.sealed(file)),
        );
        texts().entry(file).or_insert(text).clone()
    }
}
