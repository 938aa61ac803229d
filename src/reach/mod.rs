//! Who can reach whom under a scope's policies, and why.
//!
//! Every answer is a pair of port sets, [`Bounds`]: what is allowed whatever the unknowns turn out to be, and what is
//! allowed for some value of them. Between the two lies "cannot tell".

mod addresses;
mod candidates;
mod caveats;
mod changes;
mod decide;
mod exposure;
mod guests;
mod hidden;
mod listing;
mod lookups;
mod lower;
mod manifest;
mod memo;
mod named;
mod namespaces;
mod naming;
mod near_miss;
mod network;
mod opening;
mod pattern;
mod peers;
mod policies;
mod ports;
mod question;
mod ranges;
mod reasons;
mod select;
mod sets;
mod sums;
#[cfg(test)]
mod tests;
mod twins;
mod warnings;

pub use addresses::{AddressRange, Addresses};
pub use caveats::{Caveat, Caveats};
pub use changes::{Change, changes};
pub use listing::{Connection, Node};
pub use lookups::{CutOff, Unwatched};
pub use network::{Extras, Network};
pub use opening::Opening;
pub use pattern::{Pattern, Problem};
pub use ports::{Bounds, Ports};
pub use question::{Case, Question};
pub use reasons::{Outcome, Reason, Ruling, spelled};
