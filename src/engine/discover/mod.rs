//! The first step: from paths to the units that they declare, and to which of those are deployed together.

mod clusters;
mod earlier;
mod plan;
mod selection;

use std::{path::Path, sync::Arc};

use clusters::Carriers;
pub use earlier::Later;
pub use plan::{Demand, Discovered, Discovery, Outline, ScopeKey};
use rustc_hash::FxHashSet;
pub use selection::Handover;
use selection::{Selected, Selection};

use super::{
    cache::Projects,
    request::{Request, STDIN_NAME, Surroundings},
};
use crate::{
    config::Settings,
    findings::Skip,
    project::{
        Files, Project, Purpose, Role, Unit,
        gitops::{Delivery, Fleet},
        kustomize::Overlay,
        listing::has_manifest_extension,
    },
    scope::Basis,
};

/// `later` is set if the files are those of an earlier commit.
pub fn discover(request: &Request<'_>, files: &Files, projects: &mut Projects, later: Option<&Later>) -> Discovery {
    let settings = request.settings;
    let Selection { selected, skips, gaps, handovers } =
        selection::select(request, files, projects, later.map_or(&[], |it| &it.roots));
    // A config that is given from elsewhere is about whatever it is used on.
    let is_of_config = |root: &Path| root == settings.root || root.is_absolute() && !root.starts_with(&settings.root);
    let judges_expectations = settings.has_expectations
        && request.surroundings == Surroundings::ForFindings
        && !request.paths.is_empty()
        && selected.iter().any(|it| is_of_config(&it.project.root));
    let declared = settings.scopes.iter().map(|it| Outline {
        name: it.name.clone(),
        name_in_config: it.name.clone(),
        ..Outline::default()
    });
    let found = Discovered { skips, gaps, handovers, judges_expectations, ..Discovered::default() };
    let mut discovery = Discovery { units: Vec::new(), outlines: declared.collect(), found };
    for entry in &selected {
        let fleet = discovery.fleet_of(&entry.project, request, files);
        let mut carriers = discovery.add_files(entry, &fleet, files, settings);
        discovery.add_overlays_and_charts(entry, &fleet, &mut carriers, settings);
        discovery.add_clusters(entry, &fleet, &carriers, files, settings);
    }
    match later {
        Some(later) => discovery.add_counterparts(later, request.surroundings),
        None => discovery.add_surroundings(request, files),
    }
    discovery
}

impl Discovery {
    /// Looking for Flux and Argo CD objects reads every file, which a run on plain files alone is about to do anyway.
    fn fleet_of(&mut self, project: &Arc<Project>, request: &Request<'_>, files: &Files) -> Arc<Fleet> {
        if request.settings.all_are_patches
            || request.surroundings == Surroundings::ScopesOfNamedFiles && project.units.is_empty()
        {
            return Arc::default();
        } else if project.units.is_empty() && !project.survey.is_done() {
            self.found.unsurveyed.push(project.clone());
            return Arc::default();
        }
        project.fleet(files, request.settings)
    }

    fn add_files(&mut self, selected: &Selected, fleet: &Fleet, files: &Files, settings: &Settings) -> Carriers {
        let (project, mut carriers) = (&*selected.project, clusters::carriers(fleet));
        let listed = project.listing.files.iter().enumerate();
        let listed = listed.map(|(at, path)| (project.ids[at], path, project.roles[at], selected.is_named[at], true));
        let unlisted = selected.unlisted.iter().map(|it| (files.id(it), it, project.role_of_unlisted(it), true, false));
        let mut rest = Vec::with_capacity(project.roles.len());
        self.units.reserve(project.roles.len());
        for (file, path, role, is_named, is_listed) in listed.chain(unlisted) {
            let role = match (role, fleet.role_of(path)) {
                (Role::Plain | Role::Fragment | Role::Data(_), Some(deployed)) => deployed,
                (Role::Plain, None) if fleet.is_partial(path) => Role::Fragment,
                _ => role,
            };
            let purpose = match role {
                _ if is_named && settings.all_are_patches => Purpose::ServerSidePatch,
                Role::Plain | Role::Fragment if settings.patches.matches(path, false) => Purpose::ServerSidePatch,
                Role::Plain if is_listed || suggests_manifest(path) => Purpose::Manifest,
                Role::Fragment if is_listed || suggests_manifest(path) => Purpose::Fragment,
                Role::Plain | Role::Fragment => Purpose::Doubtful,
                Role::Data(reason) => {
                    self.found.skips.extend(is_named.then(|| Skip::new(files.shown(path), reason)));
                    continue;
                }
                Role::Input | Role::Template => {
                    self.found.inputs.extend(is_named.then(|| (file, path.clone())));
                    continue;
                }
            };
            if !self.add(Unit::File { file, path: path.clone(), purpose }, is_named, settings) {
                rest.push(self.units.len() - 1);
            }
            clusters::note(&mut carriers, path, self.units.len() - 1);
        }
        let folder = if project.root.as_os_str().is_empty() { &settings.working_dir } else { &project.root };
        // Nothing says that the rest goes elsewhere, so it may rely on what any cluster gets.
        let deliveries = fleet.clusters.iter().flat_map(|it| &it.deliveries).map(|it| it.declarer.clone());
        let unseen =
            fleet.clusters.iter().flat_map(|it| &it.unseen).map(|it| it.declarer.clone()).chain(deliveries).collect();
        self.outlines.push(Outline { unseen, ..Outline::of_folder(folder, Basis::Guessed, rest, settings) });
        carriers
    }

    fn add_overlays_and_charts(
        &mut self,
        selected: &Selected,
        fleet: &Fleet,
        carriers: &mut Carriers,
        settings: &Settings,
    ) {
        let units = &selected.project.units;
        let has_use = !units.is_empty() && !settings.all_are_patches;
        let named: FxHashSet<&Path> = selected.named().filter(|_| has_use).collect();
        let is_deployed = |it: &Arc<Overlay>| fleet.role_of(&it.layer().kustomization.path).is_some();
        for unit in units.iter().filter(|unit| !unit.overlays().iter().any(is_deployed)) {
            let at = self.units.len();
            let own = match unit {
                Unit::Overlay(overlay) if fleet.is_partial(&overlay.folder) => Unit::Overlay(overlay.in_part().into()),
                _ => unit.clone(),
            };
            let is_declared = self.add(own, unit.is_made_from_any(&named), settings);
            if !(unit.can_be_declared() && clusters::note(carriers, unit.path(), at) || is_declared) {
                let basis = if fleet.deploys_chart(unit.path()) { Basis::Trial } else { Basis::Built };
                self.outlines.push(Outline::of_folder(unit.path(), basis, vec![at], settings));
            }
        }
    }

    /// Also puts the unit into each scope of the config that covers it. False if none does.
    fn add(&mut self, unit: Unit, is_named: bool, settings: &Settings) -> bool {
        let mut is_declared = false;
        for (outline, declared) in self.outlines.iter_mut().zip(&settings.scopes) {
            if unit.can_be_declared() && declared.paths.iter().any(|covered| unit.path().starts_with(covered)) {
                outline.units.push(self.units.len());
                is_declared = true;
            }
        }
        self.units.push((unit, if is_named { Demand::Reported } else { Demand::None }));
        is_declared
    }

    fn add_surroundings(&mut self, request: &Request<'_>, files: &Files) {
        let surroundings = request.surroundings;
        let units = &mut self.units;
        self.outlines.retain_mut(|outline| {
            if surroundings == Surroundings::ScopesOfNamedFiles && outline.basis == Basis::Guessed {
                outline.units.retain(|&at| units[at].1 == Demand::Reported);
            }
            let is_judged =
                self.found.judges_expectations || outline.units.iter().any(|&at| units[at].1 == Demand::Reported);
            self.found.unjudged.extend((!is_judged).then(|| outline.key()));
            is_judged
        });
        let is_asked_for = |it: &Delivery| {
            request
                .releases_in
                .iter()
                .any(|name| name.as_deref().is_none_or(|name| name == it.declarer.target_namespace))
        };
        let all_count = surroundings != Surroundings::ForFindings || self.found.judges_expectations;
        for &at in self.outlines.iter().flat_map(|outline| &outline.units) {
            let (unit, demand) = &mut units[at];
            if *demand < Demand::ForFacts
                && (all_count || unit.delivery().is_none_or(|it| !it.is_lazy(files) || is_asked_for(it)))
            {
                *demand = Demand::ForFacts;
            }
        }
        for (_, demand) in
            units.iter_mut().filter(|it| surroundings == Surroundings::ForFindings && it.0.serves_other_scopes())
        {
            *demand = Demand::ForPrerequisites.max(*demand);
        }
    }
}

/// Hooks pass every file, and a README may well show a manifest.
fn suggests_manifest(path: &Path) -> bool {
    let is_template = path.file_stem().is_some_and(|stem| has_manifest_extension(Path::new(stem)));
    let is_stream = path.ends_with(STDIN_NAME) || path.starts_with("/dev") || path.starts_with("/proc");
    has_manifest_extension(path) || is_template || is_stream
}
