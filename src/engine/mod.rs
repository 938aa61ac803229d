//! The one pipeline that the command, the editor and `--fix` share.

pub mod object;
