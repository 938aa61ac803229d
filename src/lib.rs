//! kubevet
