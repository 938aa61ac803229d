//! The walk.

use super::TypeId;

/// A struct that the walk found in an object.
#[derive(Clone, Copy)]
pub struct Typed {
    pub node: u32,
    pub type_id: TypeId,
}
