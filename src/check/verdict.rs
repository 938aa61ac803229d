//! What is kept of one or more documents once their trees are dropped.

use std::sync::Arc;

use crate::{
    admission::Known,
    diagnostic::Finding,
    index::FactSet,
    scope::Prerequisite,
    source::{FileId, Place},
    yaml::Part,
};

#[derive(Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    /// Findings about documents that are no manifests, which count only in a file that has some.
    pub strays: Vec<Finding>,
    /// `apiVersion Kind` of each object that has no schema.
    pub without_schema: Vec<String>,
    pub checked: usize,
    pub placeholders: usize,
    pub has_manifest: bool,
    pub has_syntax_error: bool,
    /// It is YAML only once its placeholders are filled in.
    pub is_template: bool,
    /// Why a document is no manifest.
    pub other: Option<&'static str>,
}

impl Verdict {
    pub fn absorb(&mut self, other: Verdict) {
        self.findings.extend(other.findings);
        self.strays.extend(other.strays);
        self.without_schema.extend(other.without_schema);
        self.checked += other.checked;
        self.placeholders += other.placeholders;
        self.has_manifest |= other.has_manifest;
        self.has_syntax_error |= other.has_syntax_error;
        self.is_template |= other.is_template;
        self.other = self.other.or(other.other);
    }
}

/// What documents mean for the rest of their scope.
#[derive(Default)]
pub struct Contribution {
    pub facts: FactSet,
    pub offers: Vec<Offer>,
    /// Where something that is meant to become a manifest could not be checked, and why.
    pub unchecked: Vec<(Place, &'static str)>,
}

impl Contribution {
    pub fn absorb(&mut self, other: Contribution) {
        self.facts.absorb(other.facts);
        self.offers.extend(other.offers);
        self.unchecked.extend(other.unchecked);
    }
}

/// An object that meets a prerequisite of others.
pub struct Offer {
    pub meets: Prerequisite,
    pub object: Offered,
}

pub enum Offered {
    /// The document that holds it. Most CRDs are used by nothing, so they are compiled only when one is needed.
    Crd(FileId, Part),
    Namespace(Arc<Known>),
}
