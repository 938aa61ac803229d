//! Go patterns.
