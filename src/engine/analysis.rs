//! The scopes that a request touches, with all that was read for them.

use std::sync::Arc;

use super::{
    assemble::assemble,
    cache::{Cache, Memory},
    discover::{Discovered, Discovery, discover},
    read::UnitReader,
    reading::{ReadUnit, reported},
    request::Request,
};
use crate::{
    config::{Failure, Settings},
    diagnostic::{Finding, Gap},
    findings::SourceMaps,
    project::Files,
    rules::expectations::{self, Expectation},
    scope::{Basis, Cluster, Indexed, Scope},
    source::{Place, Sources},
    yaml,
};

/// It borrows nothing, so those of two commits can be held side by side.
pub struct Analysis {
    pub scopes: Vec<Scope>,
    pub(super) files: Arc<Files>,
    pub(super) units: Vec<ReadUnit>,
    pub(super) discovered: Discovered,
    pub(super) maps: SourceMaps,
    /// What the settings give every scope, and what is wrong with the files that it came from.
    pub(super) base: Cluster,
    pub(super) flaws: Vec<Finding>,
    /// Those that this run is to judge.
    pub(super) expectations: Vec<Expectation>,
    /// Holds the listings, which take time to free.
    _spent: Option<Box<Memory>>,
}

pub fn analyse(request: &Request<'_>) -> Result<Analysis, Failure> {
    let (settings, own) = (request.settings, Cache::default());
    let mut slot = request.cache.unwrap_or(&own).lock();
    let memory = match &mut *slot {
        Some(memory) => memory,
        empty => empty.insert(Memory::new(settings)?),
    };
    memory.set_buffers(request.unsaved_texts());
    let (files, base, flaws) = (memory.files.clone(), memory.cluster.clone(), memory.flaws.clone());
    let mut expectations = read_expectations(settings, &files)?;

    let Discovery { units, outlines, found } = discover(request, &files, &mut memory.projects);
    let kept = request.cache.map(|_| &mut memory.readings);
    let units = UnitReader { request, files: &files, cluster: &base, kept }.read(units, &found.inputs);
    let scopes = assemble(outlines, &units, &base, &files, settings);

    expectations.retain(|_| found.judges_expectations);
    let texts = units.iter().flat_map(|it| &it.reading).flat_map(|reading| &reading.texts);
    let maps = SourceMaps::of(texts.map(|checked| &checked.text));
    let _spent = slot.take_if(|_| request.cache.is_none()).map(Box::new);
    Ok(Analysis { scopes, files, units, discovered: found, maps, base, flaws, expectations, _spent })
}

fn read_expectations(settings: &Settings, files: &Files) -> Result<Vec<Expectation>, Failure> {
    let Some(config) = settings.file.as_ref().filter(|_| settings.has_expectations) else { return Ok(Vec::new()) };
    let file = files.id(&config.path);
    files.sources.reset(file, Some(config.source.clone()));
    let mut all = Vec::new();
    for document in yaml::documents(&config.source.text).flatten() {
        let parsed = document.root().get("expectations").map(|list| expectations::parse(file, list)).transpose();
        all.extend(parsed.map_err(|finding| Failure::from_finding(*finding, &files.sources))?.into_iter().flatten());
    }
    Ok(all)
}

impl Analysis {
    pub fn sources(&self) -> &Sources {
        &self.files.sources
    }

    /// The scopes that a cluster gets, of those that hold an object or a gap.
    pub fn deployed(&self) -> Vec<Indexed<'_>> {
        let deployed = self.scopes.iter().filter(|scope| scope.basis != Basis::Trial).map(Scope::indexed_as_rendered);
        deployed.filter(|scope| !scope.index.objects.is_empty() || !scope.gaps.is_empty()).collect()
    }

    /// What could not be seen of the paths that were asked for.
    pub fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.discovered.gaps.iter().chain(reported(&self.units).flat_map(|(.., reading)| &reading.gaps))
    }

    /// Moves places of the facts, which may lie in built text, to the lines that the user wrote. Give all at once.
    pub fn relocate<'p>(&self, places: impl IntoIterator<Item = &'p mut Place>) {
        self.maps.move_places(places, &self.files);
    }

    pub(super) fn is_larger_than(&self, objects: usize) -> bool {
        let facts = self.units.iter().flat_map(|it| &it.reading).flat_map(|reading| &reading.facts.facts);
        facts.into_iter().nth(objects).is_some()
    }
}
