//! What is kept of a unit once it has been read.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    check::{CheckedText, Offer},
    diagnostic::{Finding, Gap},
    index::FactSet,
    project::{Build, Unit, kustomize::Aim},
    scope::Prerequisite,
    source::FileId,
};

/// It depends on the unit, its files and the settings alone, so it is the same in every run that has the unit.
pub struct Reading {
    pub texts: SmallVec<[CheckedText; 1]>,
    pub build: Build,
    /// Those that are about no one text, such as a failed build.
    pub findings: Vec<Finding>,
    pub gaps: Vec<Gap>,
    /// The files that are judged through the overlay or chart.
    pub covered: Vec<FileId>,
    /// The templates that gave no document.
    pub idle: Vec<FileId>,
    pub aims: Vec<Aim>,
    pub facts: Arc<FactSet>,
    pub offers: Vec<Offer>,
    /// One of its texts may have a suppression comment.
    pub has_comments: bool,
    /// It has a Flux or Argo CD object that deploys something.
    pub has_deployer: bool,
}

impl Reading {
    pub fn needs(&self) -> impl Iterator<Item = &Prerequisite> {
        self.texts.iter().flat_map(|text| &text.sections).flat_map(|section| section.needs())
    }
}

pub struct ReadUnit {
    pub unit: Unit,
    /// Its findings are wanted. The others are read for their facts, CRDs and Namespaces.
    pub is_reported: bool,
    /// `None` if the run has no use for it.
    pub reading: Option<Arc<Reading>>,
}

/// The units that are reported on, each with its position.
pub fn reported(units: &[ReadUnit]) -> impl Iterator<Item = (usize, &Unit, &Reading)> {
    let wanted = units.iter().enumerate().filter(|(_, it)| it.is_reported);
    wanted.filter_map(|(at, it)| Some((at, &it.unit, it.reading.as_deref()?)))
}
