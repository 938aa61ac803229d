//! What fields and types each kind has, and the one walk that checks an object against them.

pub mod behaviour;
pub mod catalogue;
mod context;
pub mod custom;
mod declared;
pub mod expression;
mod field;
mod header;
mod identify;
mod lookup;
mod object;
mod old_ingress;
mod resource;
mod retired;
mod table;
mod unknown_field;
pub mod values;
mod walk;
pub mod wrong_type;

pub use context::{Context, Report, Subject};
pub use field::Field;
pub use header::{has_whole_header, looks_like_manifest};
pub use identify::{Content, identify, is_for_a_tool, stray_document};
pub use lookup::{KindLookup, is_builtin_api, look_up, preferred};
pub use object::{Absence, Object};
pub use resource::plural_of;
pub use table::{KindDef, Shape, TypeId};
pub use walk::{Typed, walk, walk_from, walk_metadata};
