//! Mistakes within one object or document that the server accepts.

mod containers;
mod document;
mod files;
mod ignored;
mod ingress;
mod policy;
mod ports;
mod rbac;
mod routes;

pub use document::check_document;
pub use routes::check as check_custom_resource;

use super::Check;

pub const TOPICS: &[&[Check]] =
    &[containers::CHECKS, files::CHECKS, ignored::CHECKS, ingress::CHECKS, policy::CHECKS, ports::CHECKS, rbac::CHECKS];
