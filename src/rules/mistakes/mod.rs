//! Mistakes within one object or document that the server accepts.

mod document;
mod ignored;
mod ingress;
mod policy;
mod ports;

pub use document::check_document;

use super::Check;

pub const TOPICS: &[&[Check]] = &[ignored::CHECKS, ingress::CHECKS, policy::CHECKS, ports::CHECKS];
