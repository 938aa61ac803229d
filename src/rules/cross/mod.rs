//! Rules across the objects of a scope.

use crate::{
    diagnostic::{Finding, Rule},
    index::Index,
    source::{FileId, Sources},
};

/// What is known about a scope, and what is wanted of it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub sources: &'a Sources,
    /// Nothing says that its objects are deployed together, so a warning needs evidence close by.
    pub is_guess: bool,
    /// A part of it could not be read or rendered, and may hold anything.
    pub is_partial: bool,
    pub is_on: &'a (dyn Fn(Rule) -> bool + Sync),
    /// Whether findings in a file, or related to it, are wanted.
    pub is_reported: &'a (dyn Fn(FileId) -> bool + Sync),
}

pub fn check(_index: &Index<'_>, _scope: Scope<'_>) -> Vec<Finding> {
    Vec::new()
}
