//! Helm: which charts there are, what they render to, and which line of a template each rendered line came from.

mod cause;
mod chart;
mod lines;
mod release;
mod render;
mod trace;

pub use chart::{Chart, find, rendered_templates};
pub use release::Release;
pub use render::{cluster_flags, render};
pub use trace::Tracer;
