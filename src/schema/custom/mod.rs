//! The schemas of custom resources.
