//! Sorts the files of a project into overlays, charts and plain manifests.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Files, Role, Unit, helm,
    kustomize::{self, Overlay},
    listing::Listing,
};
use crate::{config::Settings, source::FileId};

pub struct Project {
    pub root: PathBuf,
    pub listing: Listing,
    /// These two have one item for each of `listing.files`.
    pub ids: Vec<FileId>,
    pub roles: Vec<Role>,
    /// The overlays, and each chart with each of its sets of values in turn. Sorted by folder.
    pub units: Vec<Unit>,
}

impl Project {
    pub fn new(root: PathBuf, listing: Listing, files: &Files, settings: &Settings) -> Project {
        let ids = files.ids_of(&listing.files);
        let charts = helm::find(&listing, files, settings);
        let mut roles = vec![Role::Plain; listing.files.len()];
        for chart in &charts {
            for index in listing.range(&chart.folder).chain(chart.values_files().flat_map(|it| listing.range(it))) {
                roles[index] = chart.role_of(&listing.files[index]).unwrap_or(roles[index]);
            }
        }
        let plain = listing.files.iter().zip(&roles).filter(|(_, role)| **role == Role::Plain);
        let overlays = kustomize::find(&root, plain.map(|(path, _)| &**path), files, settings);
        if !overlays.is_empty() {
            assign_overlay_roles(&overlays, &listing, &mut roles);
        }
        let mut units = Vec::new();
        for chart in charts.into_iter().filter(|chart| !chart.is_library).map(Arc::new) {
            units.extend((0..chart.variants.len()).map(|variant| Unit::Chart { chart: chart.clone(), variant }));
        }
        units.extend(overlays.into_iter().map(|overlay| Unit::Overlay(overlay.into())));
        units.sort_by(|a, b| a.path().cmp(b.path()));
        Project { root, listing, ids, roles, units }
    }

    pub fn role_of_unlisted(&self, path: &Path) -> Role {
        let role = self.units.iter().find_map(|unit| match unit {
            Unit::Overlay(overlay) => overlay.inputs.get(path).map(|usage| usage.role()),
            Unit::Chart { chart, .. } => chart.role_of(path),
            Unit::File { .. } => None,
        });
        role.unwrap_or(Role::Plain)
    }

    /// Whether a change to this file can change the role of another.
    pub fn is_shaped_by(path: &Path) -> bool {
        kustomize::is_kustomization(path) || path.ends_with("Chart.yaml")
    }
}

fn assign_overlay_roles(overlays: &[Overlay], listing: &Listing, roles: &mut [Role]) {
    let mut folders = FxHashMap::default();
    let mut used = FxHashSet::default();
    for overlay in overlays {
        folders.extend(overlay.kustomizations.iter().map(|(folder, it)| (folder.as_path(), it)));
        for (path, usage) in &overlay.inputs {
            // A file that is a manifest to one overlay is one, whatever it is to others.
            for index in listing.range(path) {
                roles[index] = if used.contains(&index) { Role::Input } else { usage.role() };
                used.extend((roles[index] == Role::Input).then_some(index));
            }
        }
    }
    for (path, role) in listing.files.iter().zip(roles).filter(|(_, role)| **role == Role::Plain) {
        *role = path.ancestors().find_map(|folder| folders.get(folder)).map_or(*role, |it| it.role_of_unused(path));
    }
}
