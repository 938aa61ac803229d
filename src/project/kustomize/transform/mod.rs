//! The transformers other than patches.

mod field_path;
mod images;
mod marks;
mod names;
mod order;
mod references;
mod replacements;
mod unhashed;
mod vars;

pub use images::set_image;
pub use marks::{add_labels, add_pairs, add_value, set_replicas};
pub use names::{Affix, NamespaceOptions, Subjects, add_affix, set_namespace};
pub use order::sort;
pub use references::follow_renames;
pub use replacements::replace;
pub use unhashed::unhashed_references;
pub use vars::{declare_vars, doubt_unfilled_vars, fill_vars};
