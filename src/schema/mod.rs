//! What fields and types each kind has, and the one walk that checks an object against them.

pub mod behaviour;
mod context;
pub mod custom;
mod field;
mod object;
mod table;
mod walk;

pub use context::{Context, Report};
pub use field::Field;
pub use object::{Absence, Object};
pub use table::{FieldDef, KindDef, Shape, TypeId};
pub use walk::Typed;
