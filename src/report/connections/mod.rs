//! The formats of `kubevet connections`.
