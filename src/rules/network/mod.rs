//! What the server refuses in networking objects.

pub mod address;
mod cluster;
mod endpoints;
mod ingress;
mod policy;
mod service;

use super::Check;

pub const TOPICS: &[&[Check]] = &[policy::CHECKS, ingress::CHECKS, service::CHECKS, endpoints::CHECKS, cluster::CHECKS];
