//! What fields and types each kind has, and the one walk that checks an object against them.

pub mod behaviour;
mod context;
pub mod custom;
mod field;
mod identify;
mod lookup;
mod object;
mod old_ingress;
mod resource;
mod retired;
mod unknown_field;
pub mod wrong_type;
mod table;
mod walk;

pub use context::{Context, Report};
pub use field::Field;
pub use object::{Absence, Object};
pub use table::{FieldDef, KindDef, Shape, TypeId};
pub use walk::{Typed, walk, walk_metadata};
pub use identify::{Content, identify, looks_like_manifest, stray_document};
pub use lookup::{Lookup, look_up};
