//! Checks one object.
