//! What the server refuses in workloads, configuration, storage, RBAC and the other built-in kinds.

mod apps;
mod autoscaler;
mod certificates;
mod cluster;
mod config;
mod cron_job;
mod devices;
pub mod gates;
mod job;
mod job_policy;
mod limit_range;
mod pod;
mod quota;
mod rbac;
mod resources;
mod storage;
#[cfg(test)]
mod tests;
mod unchecked;
mod values;
mod volume;
pub mod webhook;

pub use unchecked::soften_unchecked;

use super::Check;

pub const TOPICS: &[&[Check]] = &[
    apps::CHECKS,
    autoscaler::CHECKS,
    certificates::CHECKS,
    cluster::CHECKS,
    config::CHECKS,
    cron_job::CHECKS,
    devices::CHECKS,
    job::CHECKS,
    limit_range::CHECKS,
    pod::CHECKS,
    pod::affinity::CHECKS,
    pod::container::CHECKS,
    pod::env::CHECKS,
    pod::placement::CHECKS,
    pod::probe::CHECKS,
    pod::security::CHECKS,
    pod::windows::CHECKS,
    quota::CHECKS,
    rbac::CHECKS,
    storage::CHECKS,
    volume::CHECKS,
    volume::cloud::CHECKS,
    volume::files::CHECKS,
    volume::network::CHECKS,
    webhook::CHECKS,
];
