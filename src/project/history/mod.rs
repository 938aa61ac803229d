//! The repository's history. Nothing in it is written, and none of its hooks, filters or monitors is run.

mod commit;
mod git;
mod links;
mod pending;

pub use commit::{Commit, Unavailable};
pub use pending::Pending;
