//! The generators: ConfigMaps and Secrets, and charts.

mod absorb;
mod chart;
mod data;
mod hash;

pub use absorb::absorb;
pub use chart::{inflate, with_unknowns};
pub use data::generate;
pub use hash::{add_hashes, as_go_writes};
