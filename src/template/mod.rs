//! Go's templates, with the functions of Sprig and Helm. It knows nothing of Kubernetes.
//!
//! Unlike Go's own, it tells for each piece of output where it was written and which values it came from, and it can go
//! on past a value that is not known.

#[cfg(any(test, fuzzing))]
mod agreement;
mod budget;
mod fault;
mod format;
mod functions;
mod json;
mod lex;
mod machine;
mod openings;
mod parse;
mod reading;
mod reads;
#[cfg(test)]
mod tests;
mod text;
mod trace;
mod tree;
mod value;
mod yaml;

#[cfg(any(test, fuzzing))]
pub use agreement::assert_reuse_changes_nothing;
pub use budget::Budget;
pub use fault::{Cause, Fault, Outcome};
pub use format::spell_float;
pub use functions::{Range as VersionRange, Semver, Tool, normalized_name, text_of_bytes};
pub use json::to_json_tree;
pub use machine::{Excuse, Machine, Mode, Observer, Scope};
pub use openings::Opening;
pub use parse::{parse, parse_for};
pub use reading::from_node;
pub use text::{Mark, Sort, Text};
pub use trace::{Entry, Origin, Origins, Step, Trace, Traits};
pub use tree::{Action, Base, Branch, Command, Keyword, Node, Pipeline, Script, Term};
pub use value::{Data, Map, Object, Value};
pub use yaml::{Layout, to_yaml};
