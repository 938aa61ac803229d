//! Mistakes within one object or document that the server accepts.

use super::Check;
use crate::{diagnostic::Finding, source::FileId, yaml::Document};

pub const TOPICS: &[&[Check]] = &[];

/// Reports what kubectl loses of a document's text.
pub fn check_document(_file: FileId, _document: &Document<'_>, _findings: &mut Vec<Finding>) {}
