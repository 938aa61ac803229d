//! The first step: from paths to the units that they declare, and to which of those are deployed together.

mod selection;

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashSet;
pub use selection::Handover;
use selection::{Selected, Selection};

use super::{
    cache::Projects,
    request::{Request, STDIN_NAME, Surroundings},
};
use crate::{
    config::Settings,
    diagnostic::Gap,
    findings::Skip,
    project::{Files, Purpose, Role, Unit, listing::has_manifest_extension},
    scope::Basis,
    source::{FileId, paths},
};

/// Why a unit is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    None,
    /// Only if an object that is reported on needs a CRD or a Namespace.
    ForPrerequisites,
    /// It is in a scope that is judged.
    ForFacts,
    Reported,
}

/// A scope before its units are read.
pub struct Outline {
    pub name: String,
    pub name_in_config: String,
    pub basis: Basis,
    /// Positions in [`Discovery::units`].
    pub units: Vec<usize>,
}

impl Outline {
    fn of_folder(folder: &Path, basis: Basis, units: Vec<usize>, settings: &Settings) -> Outline {
        let from = |base| paths::relative(base, folder).display().to_string();
        Outline {
            name: from(&settings.working_dir),
            name_in_config: from(&settings.root).replace('\\', "/"),
            basis,
            units,
        }
    }
}

#[derive(Default)]
pub struct Discovery {
    pub units: Vec<(Unit, Demand)>,
    /// Those that are judged.
    pub outlines: Vec<Outline>,
    pub found: Discovered,
}

/// What the later steps need to know beside the units.
#[derive(Default)]
pub struct Discovered {
    /// The files that were asked for, and are judged through an overlay or chart.
    pub inputs: Vec<(FileId, Arc<Path>)>,
    pub skips: Vec<Skip>,
    pub gaps: Vec<Gap>,
    pub handovers: Vec<Handover>,
    /// A path lies in the project that the config's expectations are about.
    pub judges_expectations: bool,
}

pub fn discover(request: &Request<'_>, files: &Files, projects: &mut Projects) -> Discovery {
    let settings = request.settings;
    let Selection { selected, skips, gaps, handovers } = selection::select(request, files, projects);
    // A config that is given from elsewhere is about whatever it is used on.
    let is_of_config = |root: &Path| root == settings.root || root.is_absolute() && !root.starts_with(&settings.root);
    let judges_expectations = settings.has_expectations
        && request.surroundings == Surroundings::ForFindings
        && !request.paths.is_empty()
        && selected.iter().any(|it| is_of_config(&it.project.root));
    let declared = settings.scopes.iter().map(|it| Outline {
        name: it.name.clone(),
        name_in_config: it.name.clone(),
        basis: Basis::Declared,
        units: vec![],
    });
    let found = Discovered { inputs: Vec::new(), skips, gaps, handovers, judges_expectations };
    let mut discovery = Discovery { units: Vec::new(), outlines: declared.collect(), found };
    for entry in &selected {
        discovery.add_files(entry, files, settings);
        discovery.add_overlays_and_charts(entry, settings);
    }
    discovery.add_surroundings(request.surroundings);
    discovery
}

impl Discovery {
    fn add_files(&mut self, selected: &Selected, files: &Files, settings: &Settings) {
        let project = &*selected.project;
        let listed = project.listing.files.iter().enumerate();
        let listed = listed.map(|(at, path)| (project.ids[at], path, project.roles[at], selected.is_named[at], true));
        let unlisted = selected.unlisted.iter().map(|it| (files.id(it), it, project.role_of_unlisted(it), true, false));
        let mut rest = Vec::with_capacity(project.roles.len());
        self.units.reserve(project.roles.len());
        for (file, path, role, is_named, is_listed) in listed.chain(unlisted) {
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
        }
        let folder = if project.root.as_os_str().is_empty() { &settings.working_dir } else { &project.root };
        self.outlines.push(Outline::of_folder(folder, Basis::Guessed, rest, settings));
    }

    fn add_overlays_and_charts(&mut self, selected: &Selected, settings: &Settings) {
        let units = &selected.project.units;
        let has_use = !units.is_empty() && !settings.all_are_patches;
        let named: FxHashSet<&Path> = selected.named().filter(|_| has_use).collect();
        for unit in units {
            if !self.add(unit.clone(), unit.is_made_from_any(&named), settings) {
                self.outlines.push(Outline::of_folder(unit.path(), Basis::Built, vec![self.units.len() - 1], settings));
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

    fn add_surroundings(&mut self, surroundings: Surroundings) {
        let units = &mut self.units;
        self.outlines.retain_mut(|outline| {
            if surroundings == Surroundings::ScopesOfNamedFiles && outline.basis == Basis::Guessed {
                outline.units.retain(|&at| units[at].1 == Demand::Reported);
            }
            self.found.judges_expectations || outline.units.iter().any(|&at| units[at].1 == Demand::Reported)
        });
        for &at in self.outlines.iter().flat_map(|outline| &outline.units) {
            units[at].1 = units[at].1.max(Demand::ForFacts);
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
