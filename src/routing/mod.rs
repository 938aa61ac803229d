//! Where an HTTP request goes.
//!
//! Gateway API, standard Ingress and ingress-nginx each lower into a [`Site`]: the rules for one host and port, in the
//! order that they are tried. All else works on sites, and knows no dialect.

mod answer;
mod backends;
mod entry;
mod expression;
mod gateway;
mod hosts;
mod ingress;
mod last_hop;
mod listing;
mod nginx;
mod outcome;
mod proof;
mod request;
mod rule;
mod site;
mod template;
#[cfg(test)]
mod tests;

pub use answer::{Answer, unseen};
pub use backends::Backends;
pub use entry::{Entries, Entry, Leftover, Objects};
pub use last_hop::{Hop, last_hops};
pub use listing::{Row, rows};
pub use nginx::{Contagion, contagions};
pub use outcome::{Outcome, Share, Target};
pub use proof::{Cause, Comparison, Difference, Unreached, compare, unreached};
pub use request::Request;
pub use rule::{Rule, Step};
