//! Expected connections.
