//! Rules.

use super::Check;

pub const TOPICS: &[&[Check]] = &[];
