//! What is kept of one or more documents once their trees are dropped.

use crate::{diagnostic::Finding, index::Fact};

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Findings about documents that are no manifests, which count only in a file that has some.
    pub strays: Vec<Finding>,
    pub facts: Vec<Fact>,
    /// For a chart under its default values: the facts if nothing is added at deploy time.
    pub final_facts: Vec<Fact>,
    /// The index of each document that holds CRDs, with a kind that it may define.
    pub definitions: Vec<(usize, Box<str>)>,
    /// The kinds that are not built in.
    pub custom_kinds: Vec<Box<str>>,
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
    /// Why something that is meant to become a manifest was not checked.
    pub passed_over: Option<&'static str>,
}

impl Report {
    pub fn absorb(&mut self, other: Report) {
        self.findings.extend(other.findings);
        self.strays.extend(other.strays);
        self.facts.extend(other.facts);
        self.final_facts.extend(other.final_facts);
        self.definitions.extend(other.definitions);
        self.custom_kinds.extend(other.custom_kinds);
        self.without_schema.extend(other.without_schema);
        self.checked += other.checked;
        self.placeholders += other.placeholders;
        self.has_manifest |= other.has_manifest;
        self.has_syntax_error |= other.has_syntax_error;
        self.is_template |= other.is_template;
        self.other = self.other.or(other.other);
        self.passed_over = self.passed_over.or(other.passed_over);
    }
}
