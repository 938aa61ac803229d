//! Checks one object: its structure, then its meaning.

use crate::{
    diagnostic::Finding,
    rules::{self, meta::Origin},
    schema::{self, Context, Lookup, Object},
    version::Version,
};

/// How far an object could be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Builtin,
    /// A custom resource, of which only the metadata was checked.
    NoSchema,
    /// The server would not know its API version or kind.
    Refused,
}

pub fn check(object: &mut Object<'_>, version: Version, findings: &mut Vec<Finding>) -> Coverage {
    let cx = &mut Context::new(version, findings);
    match schema::look_up(object, cx) {
        Lookup::Builtin(kind) => {
            let values = schema::walk(object, kind.type_id, cx);
            rules::meta::check(object, Origin::Builtin(kind), cx);
            rules::check(object, &values, cx);
            Coverage::Builtin
        }
        Lookup::Custom => {
            schema::walk_metadata(object, cx);
            rules::meta::check(object, Origin::Custom { is_namespaced: true }, cx);
            Coverage::NoSchema
        }
        Lookup::Refused => Coverage::Refused,
    }
}
