//! The fixed parts of a warning about a branch that a chart's values leave off.

/// The [instance](super::Finding::instance) of each.
pub const IN_A_BRANCH: &str = "branch";
/// In its message, before the names of the values.
pub const CONDITION: &str = ", if ";
/// In its help, before the flags.
pub const INSTRUCTION: &str = "to see it, give Helm ";
pub const FLAG: &str = "--set-json ";
