//! Runs the jobs of a plan, and holds what came of them.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use rustc_hash::FxHashSet;

use super::{
    Progress, Request,
    cache::Results,
    parallel,
    plan::{Job, Plan, Scope},
    task::{Done, Task},
    text::{Checker, Depth, Treatment},
};
use crate::{diagnostic::Finding, source::FileId};

/// Fewer files than this are done sooner than threads start.
pub const MANY_FILES: usize = 8;
/// Enough for the threads to end at about the same time.
const BATCHES: usize = 128;
const FILES_IN_A_BATCH: usize = 64;
const BYTES_IN_A_BATCH: usize = 256 << 10;

pub struct Run<'r> {
    pub request: &'r Request<'r>,
    pub checker: Checker<'r>,
    pub plan: Plan<'r>,
    /// One for each job of the plan.
    pub done: Vec<Option<Arc<Done>>>,
    /// Positions of the scopes that are known to have no finding about what is reported on.
    pub settled: Vec<usize>,
    finished: AtomicUsize,
}

impl<'r> Run<'r> {
    pub fn new(request: &'r Request<'r>, checker: Checker<'r>, plan: Plan<'r>) -> Run<'r> {
        Run {
            request,
            checker,
            done: vec![None; plan.jobs.len()],
            plan,
            settled: Vec::new(),
            finished: AtomicUsize::new(0),
        }
    }

    /// The jobs that are reported on, by position.
    pub fn reported(&self) -> impl Iterator<Item = (usize, &Done)> {
        let done = self.done.iter().enumerate().filter(|(index, _)| self.plan.jobs[*index].is_reported);
        done.filter_map(|(index, done)| Some((index, &**done.as_ref()?)))
    }

    /// Of each job that is reported on and has any.
    pub fn take_findings(&mut self) -> Vec<Vec<Finding>> {
        let reported = self.done.iter_mut().enumerate().filter(|(index, _)| self.plan.jobs[*index].is_reported);
        let taken = reported.filter_map(|(_, done)| done.as_mut().map(Done::take_findings));
        taken.filter(|findings| !findings.is_empty()).collect()
    }

    pub fn members<'s>(&'s self, scope: &'s Scope) -> impl Iterator<Item = &'s Done> {
        scope.jobs.iter().filter_map(|&index| self.done[index].as_deref())
    }

    pub fn is_reported(&self, scope: &Scope) -> bool {
        scope.jobs.iter().any(|&index| self.plan.jobs[index].is_reported)
    }

    pub fn check_reported(&mut self, mut kept: Option<&mut Results>) {
        let wanted = |plan: &Plan<'_>| {
            (0..plan.jobs.len())
                .filter(|&index| plan.jobs[index].is_reported)
                .map(|index| (index, Depth::Full))
                .collect()
        };
        self.work(wanted(&self.plan), kept.as_deref_mut());
        if self.plan.inputs.is_empty() {
            return;
        }
        // A template that no values switch on is still checked as far as its text allows, and joins no scope.
        let written =
            |done: &Done| done.texts.iter().map(|text| text.written).chain(done.covered.clone()).collect::<Vec<_>>();
        let seen: FxHashSet<FileId> = self.reported().flat_map(|(_, done)| written(done)).collect();
        let unseen = self.plan.inputs.iter().filter(|path| !seen.contains(&self.checker.files.id(path)));
        self.plan
            .jobs
            .extend(unseen.map(|path| Job { task: Task::File(path, Treatment::Template), is_reported: true }));
        self.done.resize(self.plan.jobs.len(), None);
        self.work(wanted(&self.plan), kept);
    }

    /// Does those of the jobs that have not been done to that depth yet.
    pub fn work(&mut self, mut pending: Vec<(usize, Depth)>, mut kept: Option<&mut Results>) {
        let (checker, jobs) = (&self.checker, &self.plan.jobs);
        pending.retain(|&(index, depth)| {
            if self.done[index].is_none() {
                let earlier = kept.as_ref().and_then(|kept| kept.get(&jobs[index].task.key(checker.files)));
                self.done[index] = earlier.cloned();
            }
            self.done[index].as_ref().is_none_or(|done| done.depth < depth)
        });
        let renders = pending.iter().filter(|(index, _)| !matches!(jobs[*index].task, Task::File(..))).count();
        let (is_worth_it, total) =
            (renders > 1 || pending.len() >= MANY_FILES, self.finished.load(Ordering::Relaxed) + pending.len());
        let batch = if renders > 0 { 1 } else { (pending.len() / BATCHES).clamp(1, FILES_IN_A_BATCH) };
        checker.files.reserve(pending.len());
        let results = parallel::map(pending.chunks(batch).collect(), is_worth_it, checker.settings.jobs, |batch| {
            // Reading and checking each run faster in a stretch of their own, with their code in the cache.
            let mut bytes = 0;
            let fetch = |&(index, _): &(usize, Depth)| {
                let fetched = (bytes < BYTES_IN_A_BATCH).then(|| jobs[index].task.fetch(checker.files))?;
                fetched.inspect(|it| bytes += it.bytes())
            };
            let fetched: Vec<_> = batch.iter().map(fetch).collect();
            let run = |(&(index, depth), fetched): (&(usize, Depth), _)| {
                let result = Arc::new(jobs[index].task.run(checker, depth, fetched));
                if let Some(progress) = self.request.progress {
                    progress(Progress { done: self.finished.fetch_add(1, Ordering::Relaxed) + 1, total });
                }
                (index, result)
            };
            batch.iter().zip(fetched).map(run).collect::<Vec<_>>()
        });
        for (index, result) in results.into_iter().flatten() {
            if let Some(kept) = &mut kept {
                kept.insert(jobs[index].task.key(checker.files), result.clone());
            }
            self.done[index] = Some(result);
        }
    }

    /// A sentence for each part of a scope whose objects are not known.
    pub fn gaps(&self, scope: &Scope) -> Vec<String> {
        let files = self.checker.files;
        let mut gaps = Vec::new();
        for (job, done) in
            scope.jobs.iter().filter_map(|&index| Some((&self.plan.jobs[index], self.done[index].as_ref()?)))
        {
            let shown = |path| files.shown(path).display().to_string();
            gaps.extend(
                done.not_rendered
                    .iter()
                    .map(|it| format!("{} was not rendered: {}", shown(job.task.path()), it.reason)),
            );
            gaps.extend(done.unreadable.iter().map(|(path, reason)| format!("{} {reason}", shown(path))));
            gaps.extend(
                (done.texts.is_empty() && !done.findings.is_empty())
                    .then(|| format!("{} was not read", shown(job.task.path()))),
            );
            for text in &done.texts {
                let reason =
                    text.is_broken().then_some("it is not valid YAML").or(text.reports().find_map(|it| it.passed_over));
                gaps.extend(
                    reason
                        .map(|it| format!("{} was not read in full: {it}", files.sources.path(text.written).display())),
                );
            }
        }
        gaps
    }
}
