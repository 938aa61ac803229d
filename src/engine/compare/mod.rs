//! Lays two analyses side by side: which scope is which, and which object.

mod objects;
mod scopes;

pub use objects::{Member, Texts, pair_objects};
pub use scopes::{ScopePair, pair_scopes};
