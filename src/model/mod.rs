//! Views of the objects that several layers read. They own the server's defaults.

pub mod calico;
pub mod cilium;
pub mod meta;
pub mod networking;
pub mod refusal;
pub mod service;
pub mod workload;
