//! Moves findings from built and filled-in text to the lines that the user wrote.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    config::Settings,
    diagnostic::Finding,
    parallel,
    project::{AsWritten, Files, SourceMap, Text},
    source::{FileId, Place},
};

/// The map of each text that the user did not write.
pub struct SourceMaps(FxHashMap<FileId, Arc<SourceMap>>);

/// A finding, and the unit or scope that it came from.
struct Found {
    finding: Finding,
    group: usize,
    /// Another group may report the same mistake in other words.
    is_shared: bool,
}

impl SourceMaps {
    pub fn of<'t>(texts: impl Iterator<Item = &'t Text>) -> SourceMaps {
        SourceMaps(texts.filter_map(|text| Some((text.file, text.map.clone()?))).collect())
    }

    pub fn move_places<'p>(&self, places: impl IntoIterator<Item = &'p mut Place>, files: &Files) {
        let mut by_file: FxHashMap<FileId, Vec<&mut Place>> = FxHashMap::default();
        for place in places.into_iter().filter(|place| self.0.contains_key(&place.file)) {
            by_file.entry(place.file).or_default().push(place);
        }
        by_file.into_iter().for_each(|(file, places)| self.0[&file].move_places(places, files));
    }

    /// Joins the findings of each unit and each scope. Drops those that rest on what only a deployment can tell.
    pub fn move_findings(
        &self,
        groups: Vec<Vec<Finding>>,
        files: &Files,
        settings: &Settings,
        as_written: AsWritten<'_>,
    ) -> Vec<Finding> {
        let mut all = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        if self.0.is_empty() {
            groups.into_iter().for_each(|findings| all.extend(findings));
            return all;
        }
        let mut by_file: FxHashMap<Option<FileId>, (Vec<usize>, Vec<Finding>)> = FxHashMap::default();
        for (group, finding) in
            groups.into_iter().enumerate().flat_map(|(at, it)| it.into_iter().map(move |it| (at, it)))
        {
            let (groups, findings) =
                by_file.entry(Some(finding.place.file).filter(|file| self.0.contains_key(file))).or_default();
            groups.push(group);
            findings.push(finding);
        }
        let mut by_file: Vec<_> = by_file.into_iter().collect();
        by_file.sort_by_cached_key(|(file, _)| file.map(|file| files.sources.path(file)));
        let moved = parallel::map(by_file, true, settings.jobs, |(file, (groups, mut findings))| {
            // What is related moves first, so that the built lines which a finding gains stay as they are.
            self.move_places(findings.iter_mut().flat_map(|it| &mut it.related).map(|it| &mut it.place), files);
            let map = file.map(|file| &self.0[&file]);
            let is_shared = map.is_some_and(|map| map.is_shared());
            let moved = match map {
                Some(map) => map.move_findings(findings, files, settings, as_written),
                None => findings.into_iter().map(Some).collect(),
            };
            let found =
                moved.into_iter().zip(groups).filter_map(|(it, group)| Some(Found { finding: it?, group, is_shared }));
            found.collect::<Vec<_>>()
        });
        let mut found: Vec<Found> = moved.into_iter().flatten().collect();
        found.sort_by_key(|found| found.group);

        // A fault in a base is found through each overlay.
        let mut first_group = FxHashMap::default();
        let is_first = |Found { finding, group, is_shared }: &Found| {
            let key = || (finding.place, finding.id(), finding.severity, finding.field_name().to_owned());
            !is_shared || first_group.entry(key()).or_insert(*group) == group
        };
        all.extend(found.into_iter().filter(is_first).map(|found| found.finding));
        all
    }
}
