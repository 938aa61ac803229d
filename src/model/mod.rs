//! Views of the objects that several layers read. They own the server's defaults.

pub mod meta;
pub mod networking;
pub mod service;
pub mod workload;
