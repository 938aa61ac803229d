//! Who can reach whom under a scope's policies, and why.

mod addresses;
mod ports;
mod ranges;

pub use addresses::{AddressRange, Addresses};
pub use ports::{Port, Ports};
