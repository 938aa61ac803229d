//! The one pipeline that the command, the editor and `--fix` share.
//!
//! Select the files, plan the jobs, check what is reported on, read its context, check custom resources against the
//! tree's CRDs, check each scope, move the findings to the user's lines, and finish.

mod baseline;
mod cache;
mod context;
mod definitions;
mod document;
mod extensions;
mod finish;
mod nearby;
mod network;
pub mod object;
mod order;
pub mod parallel;
mod plan;
pub mod policies;
mod relocate;
mod report;
mod run;
mod scopes;
mod selection;
mod sniff;
mod summary;
mod suppress;
mod tally;
mod task;
#[cfg(test)]
mod tests;
mod text;
mod work;

use std::{num::NonZeroUsize, path::PathBuf, sync::Arc};

use baseline::Baseline;
pub use baseline::write_baseline;
pub use cache::Cache;
use cache::{Results, State};
pub use network::{Survey, survey};
use plan::Plan;
use relocate::Relocator;
use run::Run;
use selection::Selector;
pub use summary::{Remark, Summary};
use text::Checker;

pub use crate::config::Failure;
use crate::{
    config::Settings,
    diagnostic::{Finding, Severity},
    source::{Source, Sources},
};

/// In files or batches of documents.
const LARGE_RUN: usize = 500;

/// The name of standard input that has no `--stdin-filename`.
pub const STDIN_NAME: &str = "<stdin>";

/// Start from [`Request::new`]. Paths are absolute, or relative to the working directory.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    /// The files and folders to report on. No default, and no `-`.
    pub paths: &'a [PathBuf],
    pub stdin: Option<&'a Stdin>,
    /// Text that stands in for a file, which need not exist. It is reported on only if `paths` cover it.
    pub buffers: &'a [(PathBuf, Arc<Source>)],
    /// Called from any thread, after each file or render.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    pub cache: Option<&'a Cache>,
    /// Lifts the limit on findings for one file, and ignores the baseline: for `--fix` and `--write-baseline`.
    pub wants_every_finding: bool,
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings, paths: &'a [PathBuf]) -> Request<'a> {
        Request { settings, paths, stdin: None, buffers: &[], progress: None, cache: None, wants_every_finding: false }
    }
}

pub struct Stdin {
    /// `--stdin-filename`: the text is checked in that file's stead.
    pub name: Option<PathBuf>,
    pub source: Arc<Source>,
}

/// `total` may grow during a run.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

pub struct Outcome {
    pub sources: Sources,
    /// Sorted by file, line and rule.
    pub findings: Vec<Finding>,
    pub summary: Summary,
    /// How many threads a report may use.
    pub jobs: Option<NonZeroUsize>,
}

impl Outcome {
    pub fn fails_at(&self, level: Severity) -> bool {
        self.summary.errors > 0 || level <= Severity::Warning && self.summary.warnings > 0
    }
}

pub fn run(request: &Request<'_>) -> Result<Outcome, Failure> {
    let settings = request.settings;
    let path = settings.baseline.as_deref().filter(|_| !request.wants_every_finding);
    let baseline = path.map(|path| Baseline::read(path, settings)).transpose()?;
    with_run(request, settings.has_expectations, |mut run, mut kept, flaws, mut summary| {
        let expectations = network::expectations(&run)?;
        run.check_reported(kept.as_deref_mut());
        run.read_context(|_, _| !expectations.is_empty(), kept);
        let extensions = definitions::apply(&mut run);
        let of_jobs = run.take_findings();

        // The rules across objects start on one thread, which leaves the others time for the counting.
        let is_large = run.done.iter().flatten().nth(LARGE_RUN).is_some();
        let (of_scopes, relocator) = parallel::join(
            is_large,
            settings.jobs,
            || scopes::check(&run, run.open_scopes()),
            || {
                tally::tally(&run, &mut summary);
                Relocator::new(Checker { extensions: &extensions, ..run.checker }, &run.done)
            },
        );
        let others = [flaws.to_vec(), network::check(&run, &expectations)];
        let alone = |findings| vec![findings];
        let found =
            relocator.gather(of_jobs.into_iter().map(alone).chain(of_scopes).chain(others.map(alone)).collect());
        let findings = finish::finish(&run, found, baseline, &mut summary);
        let sources = run.checker.files.sources.fork();
        discard(run.done, request);
        Ok(Outcome { sources, findings, summary, jobs: settings.jobs })
    })
}

/// Plans a run for `act`, which also gets the results of earlier runs, the flaws in the CRDs that the settings name,
/// and the summary so far.
fn with_run<T>(
    request: &Request<'_>,
    wants_network: bool,
    act: impl FnOnce(Run<'_>, Option<&mut Results>, &[Finding], Summary) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (settings, own) = (request.settings, Cache::default());
    let mut slot = request.cache.unwrap_or(&own).lock();
    let state = match &mut *slot {
        Some(state) => state,
        empty => empty.insert(State::new(settings)?),
    };
    state.take_buffers(request);
    let (files, mut summary) = (&state.files, Summary::default());
    let selected = Selector { settings, files, projects: &mut state.projects, summary: &mut summary }.select(request);
    let plan = Plan::new(&selected, settings);
    let extensions = match &state.extensions {
        loaded if loaded.wants_namespaces() => {
            &*state.with_namespaces.get_or_insert_with(|| definitions::with_namespaces(loaded, &plan, files, settings))
        }
        loaded => loaded,
    };
    let run = Run::new(request, Checker { settings, files, extensions, wants_network }, plan);
    let is_large = run.plan.jobs.len() > LARGE_RUN;
    let result = act(run, request.cache.map(|_| &mut state.results), &state.flaws, summary);
    // As in `discard`.
    if is_large && request.cache.is_none() {
        std::mem::forget((selected, slot.take()));
    }
    result
}

/// Freeing the facts of a large run takes a tenth of its time. With no cache the process is about to end anyway.
fn discard(done: Vec<Option<Arc<task::Done>>>, request: &Request<'_>) {
    if request.cache.is_none() && done.iter().flatten().flat_map(|done| done.reports()).nth(LARGE_RUN).is_some() {
        std::mem::forget(done);
    }
}
