//! Picks the files of a large repository that can lead to a finding about the few that are reported on.
//!
//! The others can only take such a finding away. So they need to be parsed only if these files do lead to one.

use rustc_hash::FxHashSet;

use super::{parallel, plan::Scope, run::Run, sniff, task::Done};
use crate::{
    index::Index,
    project::variables,
    rules::cross::{Folder, FolderSet, Mentions, folder_of},
};

/// Fewer files are parsed sooner than they are picked over.
const LARGE_SCOPE: usize = 256;
/// A policy may lie next door to its pods, and those next door to their Service.
const STEPS: usize = 2;

/// What the text of a file shows without being parsed.
#[derive(Clone, Copy, Default)]
struct Glance {
    has_header: bool,
    is_mentioning: bool,
    has_definition: bool,
}

/// Positions in the plan's jobs.
#[derive(Default)]
pub struct Picked {
    pub near: Vec<usize>,
    /// Distant, but they may hold a CRD.
    pub defining: Vec<usize>,
}

pub fn is_worth_it(run: &Run<'_>, scope: &Scope) -> bool {
    let reported = scope.jobs.iter().filter(|&&index| run.plan.jobs[index].is_reported).count();
    scope.jobs.len() >= LARGE_SCOPE && reported <= scope.jobs.len() / 16
}

/// The jobs in the same folder as one that is reported on.
pub fn beside(run: &Run<'_>, scope: &Scope) -> Vec<usize> {
    let folder = |index: usize| folder_of(run.plan.jobs[index].task.path().as_os_str().as_encoded_bytes());
    let jobs = scope.jobs.iter().copied();
    let own: FxHashSet<_> = jobs.clone().filter(|&index| run.plan.jobs[index].is_reported).map(folder).collect();
    jobs.filter(|&index| own.contains(folder(index))).collect()
}

/// Call it once the jobs [`beside`] are done. `None` if any file may be near.
pub fn pick(run: &Run<'_>, scope: &Scope, needs_definitions: bool) -> Option<Picked> {
    let (jobs, settings) = (&run.plan.jobs, run.checker.settings);
    let reported = scope.jobs.iter().filter(|&&index| jobs[index].is_reported);
    let own = Index::new(reported.filter_map(|&index| run.done[index].as_deref()).flat_map(Done::facts));
    let known = Index::new(run.members(scope).flat_map(Done::facts));
    let mentions = Mentions::of(&own, known.objects.iter().copied())?;

    let glance = |index: usize| {
        // What is reported on has been read, and may be a pipe.
        if let Some(done) = run.done[index].as_ref().filter(|_| jobs[index].is_reported) {
            return Glance { has_header: done.texts.iter().any(|text| text.has_header), ..Glance::default() };
        }
        // A file that cannot be read gives no facts either.
        let Ok(source) = run.checker.files.peek(jobs[index].task.path()) else { return Glance::default() };
        let filled = variables::fill(&source.text, &settings.variables);
        let text = filled.as_ref().map_or(&source.text, |(filled, _)| filled);
        let has_header = sniff::has_header(text);
        Glance {
            has_header,
            is_mentioning: has_header && mentions.occur_in(text),
            has_definition: needs_definitions && text.contains(sniff::CRD),
        }
    };
    let glances = parallel::map(scope.jobs.clone(), true, settings.jobs, glance);
    let manifests: Vec<(usize, Glance)> =
        scope.jobs.iter().copied().zip(glances).filter(|(_, glance)| glance.has_header).collect();

    let folders = Folder::of_each(manifests.iter().map(|&(index, _)| jobs[index].task.path()));
    let placed = || manifests.iter().zip(&folders).map(|(&(index, glance), &folder)| (index, glance, folder));
    let mut own = FolderSet::default();
    placed().filter(|&(index, ..)| jobs[index].is_reported).for_each(|(.., folder)| own.insert(folder));
    let mut near = (0..STEPS).fold(own, |near, _| near.widened(&folders));
    // The rules judge an object by its whole folder.
    placed().filter(|(_, glance, _)| glance.is_mentioning).for_each(|(.., folder)| near.insert(folder));

    let mut picked = Picked::default();
    for (index, glance, folder) in placed() {
        if near.contains(folder) {
            picked.near.push(index);
        } else if glance.has_definition {
            picked.defining.push(index);
        }
    }
    Some(picked)
}
