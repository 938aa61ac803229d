//! Runs the jobs of a plan: first those that are reported on, then as much of their context as they turn out to need.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use rustc_hash::FxHashSet;

use super::{
    Progress, Request,
    cache::Results,
    parallel,
    plan::{Job, Plan, Scope, ScopeKind},
    sniff,
    task::{Done, Task},
    text::{Checker, Depth, Treatment},
};
use crate::{
    diagnostic::Finding,
    index::{Fact, Index},
    rules::cross,
    source::FileId,
};

/// Fewer files than this are done sooner than threads start.
const MANY_FILES: usize = 8;
/// From here on, the rules across objects may use threads.
const MANY_FACTS: usize = 500;

pub struct Run<'r> {
    pub request: &'r Request<'r>,
    pub checker: Checker<'r>,
    pub plan: Plan<'r>,
    /// One for each job of the plan.
    pub done: Vec<Option<Arc<Done>>>,
    finished: AtomicUsize,
}

impl<'r> Run<'r> {
    pub fn new(request: &'r Request<'r>, checker: Checker<'r>, plan: Plan<'r>) -> Run<'r> {
        Run { request, checker, done: vec![None; plan.jobs.len()], plan, finished: AtomicUsize::new(0) }
    }

    /// The jobs that are reported on, by position.
    pub fn reported(&self) -> impl Iterator<Item = (usize, &Done)> {
        let done = self.done.iter().enumerate().filter(|(index, _)| self.plan.jobs[*index].is_reported);
        done.filter_map(|(index, done)| Some((index, &**done.as_ref()?)))
    }

    pub fn members<'s>(&'s self, scope: &'s Scope) -> impl Iterator<Item = &'s Done> {
        scope.jobs.iter().filter_map(|&index| self.done[index].as_deref())
    }

    pub fn is_reported(&self, scope: &Scope) -> bool {
        scope.jobs.iter().any(|&index| self.plan.jobs[index].is_reported)
    }

    pub fn check_reported(&mut self, mut kept: Option<&mut Results>) {
        let wanted = |plan: &Plan<'_>| plan.jobs.iter().map(|job| job.is_reported.then_some(Depth::Full)).collect();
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

    /// Reads the rest of each scope that has something to say about a reported object, or that `is_wanted` picks.
    pub fn read_context(&mut self, is_wanted: impl Fn(&Self, &Scope) -> bool, kept: Option<&mut Results>) {
        if self.done.iter().all(Option::is_some) {
            return;
        }
        let needs_definitions = self.reported().any(|(_, done)| done.reports().any(|it| !it.custom_kinds.is_empty()));
        let for_definitions =
            |task: &Task<'_>| (needs_definitions && matches!(task, Task::File(..))).then_some(Depth::Definitions);
        let mut wanted: Vec<Option<Depth>> = self.plan.jobs.iter().map(|job| for_definitions(&job.task)).collect();
        let matters = |fact: &Fact| !matches!(fact, Fact::Other(id) if !sniff::matters(&id.group, &id.kind));
        for scope in &self.plan.scopes {
            let mut facts = self.members(scope).flat_map(Done::facts);
            let depth = match scope.kind {
                _ if is_wanted(self, scope) => Depth::Facts,
                ScopeKind::Guessed if facts.any(matters) => Depth::Context,
                ScopeKind::Declared if facts.next().is_some() => Depth::Facts,
                _ => continue,
            };
            scope.jobs.iter().for_each(|&index| wanted[index] = wanted[index].max(Some(depth)));
        }
        self.work(wanted, kept);
    }

    fn work(&mut self, wanted: Vec<Option<Depth>>, mut kept: Option<&mut Results>) {
        let (checker, jobs) = (&self.checker, &self.plan.jobs);
        let mut pending = Vec::new();
        for (index, depth) in wanted.into_iter().enumerate() {
            let Some(depth) = depth.filter(|_| self.done[index].is_none()) else { continue };
            match kept.as_ref().and_then(|kept| kept.get(&jobs[index].task.key(checker.files))) {
                Some((reached, done)) if *reached >= depth => self.done[index] = Some(done.clone()),
                _ => pending.push((index, depth)),
            }
        }
        let renders = pending.iter().filter(|(index, _)| !matches!(jobs[*index].task, Task::File(..))).count();
        let (is_worth_it, total) =
            (renders > 1 || pending.len() >= MANY_FILES, self.finished.load(Ordering::Relaxed) + pending.len());
        let results = parallel::map(pending, is_worth_it, checker.settings.jobs, |(index, depth)| {
            let result = Arc::new(jobs[index].task.run(checker, depth));
            if let Some(progress) = self.request.progress {
                progress(Progress { done: self.finished.fetch_add(1, Ordering::Relaxed) + 1, total });
            }
            (index, depth, result)
        });
        for (index, depth, result) in results {
            if let Some(kept) = &mut kept {
                kept.insert(jobs[index].task.key(checker.files), (depth, result.clone()));
            }
            self.done[index] = Some(result);
        }
    }

    /// The findings across the objects of each scope that is reported on.
    pub fn check_scopes(&self) -> Vec<Vec<Finding>> {
        let (settings, files) = (self.checker.settings, self.checker.files);
        let mut is_reported = Vec::new();
        for text in self.reported().flat_map(|(_, done)| &done.texts) {
            is_reported.resize(is_reported.len().max(text.file.0 as usize + 1), false);
            is_reported[text.file.0 as usize] = true;
        }
        let scopes: Vec<&Scope> = self.plan.scopes.iter().filter(|scope| self.is_reported(scope)).collect();
        let is_worth_it = scopes.len() >= MANY_FILES;
        parallel::map(scopes, is_worth_it, settings.jobs, |scope| {
            let index = Index::new(self.members(scope).flat_map(Done::facts));
            if index.objects.len() >= MANY_FACTS {
                parallel::start(settings.jobs);
            }
            // A guessed scope is known to be incomplete anyway, and one broken file must not silence a repository.
            let is_partial = scope.kind != ScopeKind::Guessed && !self.gaps(scope).is_empty();
            let scope = cross::Scope {
                sources: &files.sources,
                is_guess: scope.kind == ScopeKind::Guessed
                    || self.members(scope).any(|done| done.not_rendered.is_some()),
                is_partial,
                is_on: &|rule| settings.rules.is_on(rule),
                is_reported: &|file| is_reported.get(file.0 as usize) == Some(&true),
            };
            cross::check(&index, scope)
        })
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
