//! A commit that is read while other work goes on.

use std::{path::PathBuf, sync::OnceLock};

use super::commit::{Commit, Unavailable};
use crate::config::Failure;

pub struct Pending {
    reference: String,
    paths: Vec<PathBuf>,
    read: OnceLock<Result<Commit, Unavailable>>,
}

impl Pending {
    /// `paths` are absolute.
    pub fn new(reference: String, paths: Vec<PathBuf>) -> Pending {
        Pending { reference, paths, read: OnceLock::new() }
    }

    pub fn failed(failure: Failure) -> Pending {
        Pending { read: Err(Unavailable::Failed(failure)).into(), ..Pending::new(String::new(), Vec::new()) }
    }

    /// The first call reads it, and any other waits for that.
    pub fn get(&self) -> &Result<Commit, Unavailable> {
        self.read.get_or_init(|| Commit::read(&self.reference, &self.paths))
    }
}
