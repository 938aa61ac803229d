//! What a run gives its reports.

use std::num::NonZeroUsize;

use super::request::Request;
use crate::{
    diagnostic::{Finding, Severity},
    findings::{self, Summary},
    source::Sources,
};

pub struct Outcome {
    pub sources: Sources,
    /// Sorted by file, line and rule.
    pub findings: Vec<Finding>,
    pub summary: Summary,
    /// A finding reaches the `fail-on` of the config that it falls under.
    pub is_failing: bool,
    /// How many threads a report may use.
    pub jobs: Option<NonZeroUsize>,
}

impl Outcome {
    /// Adds the run under another config.
    pub(super) fn absorb(&mut self, mut other: Outcome, jobs: Option<NonZeroUsize>) {
        let offset = self.sources.append(other.sources);
        for finding in &mut other.findings {
            let related = finding.related.iter_mut().map(|related| &mut related.place);
            related.chain([&mut finding.place]).for_each(|place| place.file.0 += offset);
        }
        self.findings.append(&mut other.findings);
        findings::sort(&mut self.findings, &self.sources, jobs);
        self.summary.absorb(other.summary);
        self.is_failing |= other.is_failing;
    }

    pub(super) fn count_and_limit(&mut self, request: &Request<'_>) {
        let count = |severity| self.findings.iter().filter(|finding| finding.severity == severity).count();
        let summary = &mut self.summary;
        [summary.errors, summary.warnings, summary.notes] =
            [Severity::Error, Severity::Warning, Severity::Note].map(count);
        summary.sort();
        if !request.wants_every_finding {
            let hidden = findings::limit(&mut self.findings, &self.sources, summary);
            // With no cache the process is about to end, and freeing thousands takes time.
            if request.cache.is_none() {
                std::mem::forget(hidden);
            }
        }
    }
}
