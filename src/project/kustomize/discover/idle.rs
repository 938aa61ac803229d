//! The warnings that a part of a kustomization does nothing, which only all its overlays together can tell.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Overlay;
use crate::{
    diagnostic::Finding,
    project::{
        Files,
        kustomize::{Aim, spec::Kind},
    },
    source::Place,
};

/// `reported` are the overlays that the warnings are for, each with its aims. `others` are the rest of their projects,
/// and `elsewhere` the aims of the builds that are known without being reported.
pub fn idle_parts<'a>(
    reported: &[(&Overlay, &[Aim])],
    others: impl Iterator<Item = &'a Overlay>,
    elsewhere: impl Iterator<Item = &'a Aim>,
    files: &Files,
) -> Vec<Finding> {
    let mut seen = FxHashSet::default();
    let members = reported.iter().flat_map(|(overlay, _)| &overlay.members).filter(|it| seen.insert(Arc::as_ptr(it)));
    let mut findings: Vec<Finding> = members.flat_map(|it| &it.left_out).map(|it| it.finding.clone()).collect();

    let aims = || reported.iter().flat_map(|(overlay, aims)| aims.iter().map(move |aim| (overlay, aim)));
    let mut misses: FxHashMap<Place, (&Arc<Finding>, &Overlay)> = FxHashMap::default();
    for (overlay, aim) in aims() {
        aim.miss.iter().for_each(|miss| _ = misses.entry(aim.place).or_insert((miss, overlay)));
    }
    if misses.is_empty() {
        return findings;
    }
    aims().filter(|(_, aim)| aim.miss.is_none()).for_each(|(_, aim)| _ = misses.remove(&aim.place));
    elsewhere.filter(|aim| aim.miss.is_none()).for_each(|aim| _ = misses.remove(&aim.place));
    // An entry of a component, or of a file of settings, meets other objects in each overlay.
    let shared = misses.iter().filter(|(place, (_, overlay))| {
        let mut all = overlay.members.iter().map(|member| &member.layer.kustomization);
        !all.any(|it| it.place.file == place.file && it.kind == Kind::Kustomization)
    });
    let shared: FxHashSet<_> = shared.map(|(place, _)| files.path(place.file)).collect();
    for other in others.filter(|it| !shared.is_empty() && it.inputs().any(|(path, _)| shared.contains(path))) {
        other.build(files).aims.iter().filter(|aim| aim.miss.is_none()).for_each(|aim| _ = misses.remove(&aim.place));
    }
    findings.extend(misses.into_values().map(|(miss, _)| Finding::clone(miss)));
    findings
}
