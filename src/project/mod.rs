//! What the files of a repository are for: plain manifests, overlays, charts, patches, templates or programs.

pub mod discover;
mod files;
pub mod helm;
pub mod kustomize;
mod layout;
pub mod placeholder;
mod process;
pub mod pulumi;
mod root;
pub mod template;
pub mod variables;

pub use files::Files;
pub use layout::{Project, Role, Unit};
pub use root::root_of;

use crate::{diagnostic::Finding, source::Source};

/// What came of running a renderer.
pub enum Rendering {
    Done(Source),
    /// The renderer refused the files.
    Failed(Box<Finding>),
    /// Why it could not be run, which is no fault of the files.
    Unavailable(String),
    /// Names the renderer, and how long it had.
    Hung(String),
}
