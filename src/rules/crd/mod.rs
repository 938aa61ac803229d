//! CustomResourceDefinitions themselves.

mod cost;
mod expressions;
mod extensions;
mod spec;
mod structure;

pub use expressions::one_line_message;

use super::{Check, checks, meta};
use crate::{
    schema::{Context, Field},
    syntax::name::Form,
};

pub const TOPICS: &[&[Check]] = &[spec::CHECKS];

/// The metadata of a resource inside a custom resource. It needs no name.
pub fn embedded_metadata(metadata: Field<'_>, cx: &mut Context<'_>) {
    checks::name_or_empty(metadata.get("name"), Form::PathSegment, cx);
    checks::name_or_empty(metadata.get("namespace"), Form::DnsLabel, cx);
    checks::labels(metadata.get("labels"), cx);
    meta::annotations(metadata.get("annotations"), cx);
    metadata.get("finalizers").items().for_each(|item| meta::finalizer(item, false, cx));
}
