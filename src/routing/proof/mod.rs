//! Statements about every request, which automata make finite.
//!
//! Hosts, paths and the other parts of a request each fall into a few classes that no rule tells apart. One request
//! of each class then stands for all of it.

mod classes;
mod compare;
mod partition;
mod requests;
mod rewrites;
mod search;
mod unreached;

pub use compare::{Comparison, compare};
pub use search::Difference;
pub use unreached::{Cause, Unreached, unreached};
