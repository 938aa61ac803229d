//! Kustomize: which overlays there are, what they build, and which line set each key and value of that.
//!
//! The behaviour is that of Kustomize 5.8, with its oddities: what it deploys is what has to be checked.
//! `cargo xtask kustomize` compares the two.

mod assemble;
mod builder;
mod decode;
mod discover;
mod fields;
mod generate;
mod id;
mod lone_patch;
pub mod objects;
mod patch;
mod source_map;
pub mod spec;
mod transform;
pub mod tree;
mod types;

use std::path::Path;

pub use assemble::{Built, assemble, build};
pub use builder::{Aim, Assembly, Bases, Blocked, Layer, Memo, Reach, RenderedChart, similar_name};
pub use discover::{Overlay, Overlays, Usage, assign_roles, find, find_with, idle_parts};
pub use generate::with_unknowns;
pub use lone_patch::mark_patch;
pub use source_map::{SourceMap, Standing, Trace};

use crate::{
    diagnostic::{Finding, Rule},
    source::{Place, paths},
};

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The error is something that fails a build.
type Outcome<T> = Result<T, Box<Finding>>;

fn fault(place: Place, message: impl Into<String>) -> Finding {
    Finding::new(Rule::RenderFailed, place, message)
}

pub fn is_kustomization(path: &Path) -> bool {
    let name = paths::name_of(path);
    FILE_NAMES.iter().any(|known| name == known.as_bytes())
}
