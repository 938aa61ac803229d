//! Lists the work that a run may need, and groups it into scopes: what is deployed together.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{STDIN_NAME, selection::Selected, task::Task, text::Treatment};
use crate::{
    config::Settings,
    project::{Role, Unit, discover::has_manifest_extension},
};

pub struct Job<'p> {
    pub task: Task<'p>,
    /// Its findings are wanted. Other jobs run only if their facts or CRDs are.
    pub is_reported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// One of the config's.
    Declared,
    /// An overlay, or a chart with one set of values.
    Unit,
    /// The rest of a project.
    Guessed,
}

pub struct Scope {
    pub name: String,
    pub kind: ScopeKind,
    /// Positions in [`Plan::jobs`].
    pub jobs: Vec<usize>,
}

#[derive(Default)]
pub struct Plan<'p> {
    pub jobs: Vec<Job<'p>>,
    pub scopes: Vec<Scope>,
    /// Files that were asked for, and are judged through an overlay or chart.
    pub inputs: Vec<&'p Path>,
    /// Files that were asked for and need no job, with the reason.
    pub skipped: Vec<(&'p Path, &'static str)>,
    /// Whether a path lies in the project that the config is about.
    pub has_config_project: bool,
}

impl<'p> Plan<'p> {
    pub fn new(selected: &'p [Selected], settings: &Settings) -> Plan<'p> {
        let mut plan = Plan::default();
        let declared = settings.scopes.iter().map(|it| Scope {
            name: it.name.clone(),
            kind: ScopeKind::Declared,
            jobs: Vec::new(),
        });
        plan.scopes.extend(declared);
        for entry in selected {
            let root = &entry.project.root;
            // A config that is given from elsewhere is about whatever it is used on.
            plan.has_config_project |=
                *root == settings.root || root.is_absolute() && !root.starts_with(&settings.root);
            plan.add_files(entry, settings);
            plan.add_units(entry, settings);
        }
        plan
    }

    fn add_files(&mut self, selected: &'p Selected, settings: &Settings) {
        let project = &*selected.project;
        let listed = project.listing.files.iter().zip(&project.roles).zip(&selected.is_named);
        let listed = listed.map(|((path, &role), &is_named)| (path, role, is_named, true));
        let unlisted = selected.unlisted.iter().map(|path| (path, project.role_of_unlisted(path), true, false));
        let mut rest = Vec::with_capacity(project.roles.len());
        self.jobs.reserve(project.roles.len());
        for (path, role, is_named, is_listed) in listed.chain(unlisted) {
            let treatment = match role {
                _ if is_named && settings.all_are_patches => Treatment::Apply,
                Role::Plain | Role::UnusedPatch if settings.patches.matches(path, false) => Treatment::Apply,
                Role::Plain if is_listed || suggests_manifest(path) => Treatment::Whole,
                Role::Plain => Treatment::Doubtful,
                Role::UnusedPatch => Treatment::Patch(None),
                Role::Data(reason) => {
                    self.skipped.extend(is_named.then_some((path.as_path(), reason)));
                    continue;
                }
                Role::Input | Role::Template => {
                    self.inputs.extend(is_named.then_some(path.as_path()));
                    // It may hold a CRD that another file needs.
                    self.jobs.extend(
                        (role == Role::Input && !is_named)
                            .then(|| Job { task: Task::File(path, Treatment::Input), is_reported: false }),
                    );
                    continue;
                }
            };
            self.jobs.push(Job { task: Task::File(path, treatment), is_reported: is_named });
            if !self.declare(path, settings) {
                rest.push(self.jobs.len() - 1);
            }
        }
        let name = if project.root.as_os_str().is_empty() { ".".into() } else { settings.shown(&project.root) };
        self.scopes.push(Scope { name: name.display().to_string(), kind: ScopeKind::Guessed, jobs: rest });
    }

    fn add_units(&mut self, selected: &Selected, settings: &Settings) {
        let units = &selected.project.units;
        let named: Vec<&Path> = if units.is_empty() || settings.all_are_patches {
            Vec::new()
        } else {
            selected.named().map(|it| it.as_path()).collect()
        };
        let is_named: FxHashSet<&Path> = named.iter().copied().collect();
        for unit in units {
            let (tasks, deployed, is_reported) = match unit {
                Unit::Overlay(overlay) => (
                    vec![Task::Overlay(overlay.clone())],
                    0,
                    overlay.inputs.keys().any(|path| is_named.contains(path.as_path())),
                ),
                Unit::Chart(chart) if chart.is_library => continue,
                Unit::Chart(chart) => {
                    let tasks = (0..chart.variants.len()).map(|variant| Task::Chart(chart.clone(), variant)).collect();
                    let is_reported = is_named.contains(&*chart.folder.join("Chart.yaml"))
                        || named.iter().any(|path| chart.uses(path));
                    (tasks, chart.deployed_variant, is_reported)
                }
            };
            for (variant, task) in tasks.into_iter().enumerate() {
                self.jobs.push(Job { task, is_reported });
                if variant != deployed || !self.declare(unit.folder(), settings) {
                    let name = settings.shown(unit.folder()).display().to_string();
                    self.scopes.push(Scope { name, kind: ScopeKind::Unit, jobs: vec![self.jobs.len() - 1] });
                }
            }
        }
    }

    /// Puts the last job into each scope of the config that covers `path`. False if none does.
    fn declare(&mut self, path: &Path, settings: &Settings) -> bool {
        let mut is_declared = false;
        for (scope, declared) in self.scopes.iter_mut().zip(&settings.scopes) {
            if declared.paths.iter().any(|covered| path.starts_with(covered)) {
                scope.jobs.push(self.jobs.len() - 1);
                is_declared = true;
            }
        }
        is_declared
    }
}

/// Hooks pass every file, and a README may well show a manifest.
fn suggests_manifest(path: &Path) -> bool {
    let is_template = path.file_stem().is_some_and(|stem| has_manifest_extension(Path::new(stem)));
    let is_stream = path.ends_with(STDIN_NAME) || path.starts_with("/dev") || path.starts_with("/proc");
    has_manifest_extension(path) || is_template || is_stream
}
