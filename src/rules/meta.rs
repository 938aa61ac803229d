//! Metadata.

pub const CHECKS: &[super::Check] = &[];
