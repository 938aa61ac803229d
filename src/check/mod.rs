//! The server's verdict on a text, given what its cluster knows.

mod document;
mod object;
pub mod policies;
pub mod supplied;
mod text;
mod update;
mod verdict;

pub use document::Checker;
pub use text::CheckedText;
pub use update::{FindingKey, Sent, Updated, key};
pub use verdict::{Contribution, Offer, Offered, Verdict};
