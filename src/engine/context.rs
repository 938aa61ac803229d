//! Reads as much around the files that are reported on as their findings turn out to need.

use super::{
    cache::Results,
    nearby,
    plan::{Scope, ScopeKind},
    run::Run,
    scopes,
    task::{Done, Task},
    text::Depth,
};
use crate::index::{self, Fact};

impl Run<'_> {
    /// Reads the rest of each scope that has something to say about a reported object, or that `is_wanted` picks.
    pub fn read_context(&mut self, is_wanted: impl Fn(&Self, &Scope) -> bool, kept: Option<&mut Results>) {
        if self.done.iter().all(Option::is_some) {
            return;
        }
        let needs_definitions = self.reported().any(|(_, done)| done.reports().any(|it| !it.custom_kinds.is_empty()));
        let for_definitions =
            |task: &Task<'_>| (needs_definitions && matches!(task, Task::File(..))).then_some(Depth::Definitions);
        let mut wanted: Vec<Option<Depth>> = self.plan.jobs.iter().map(|job| for_definitions(&job.task)).collect();
        let matters = |fact: &Fact| !matches!(fact, Fact::Other(id) if !index::matters_to_others(&id.group, &id.kind));
        for scope in 0..self.plan.scopes.len() {
            let has =
                |test: &dyn Fn(&Fact) -> bool| self.members(&self.plan.scopes[scope]).flat_map(Done::facts).any(test);
            let depth = match self.plan.scopes[scope].kind {
                _ if is_wanted(self, &self.plan.scopes[scope]) => Depth::Facts,
                ScopeKind::Guessed if has(&matters) => Depth::Context,
                ScopeKind::Declared if has(&|_| true) => Depth::Facts,
                _ => continue,
            };
            // With a cache, what is read once serves every later run.
            let is_settled =
                depth == Depth::Context && kept.is_none() && self.is_quiet_nearby(scope, needs_definitions);
            for &index in &self.plan.scopes[scope].jobs {
                wanted[index] = if is_settled { None } else { wanted[index].max(Some(depth)) };
            }
            self.settled.extend(is_settled.then_some(scope));
        }
        self.work(wanted.into_iter().enumerate().filter_map(|(index, depth)| Some((index, depth?))).collect(), kept);
    }

    /// Reads what is near the reported files of a large scope. True if that shows the scope to have no finding on them.
    fn is_quiet_nearby(&mut self, scope: usize, needs_definitions: bool) -> bool {
        let at = |depth: Depth, jobs: Vec<usize>| jobs.into_iter().map(move |index| (index, depth));
        if !nearby::is_worth_it(self, &self.plan.scopes[scope]) {
            return false;
        }
        self.work(at(Depth::Context, nearby::beside(self, &self.plan.scopes[scope])).collect(), None);
        let Some(picked) = nearby::pick(self, &self.plan.scopes[scope], needs_definitions) else { return false };
        self.work(at(Depth::Context, picked.near).chain(at(Depth::Definitions, picked.defining)).collect(), None);
        scopes::check(self, vec![&self.plan.scopes[scope]]).iter().flatten().all(Vec::is_empty)
    }

    /// The scopes that may have findings across objects about what is reported on.
    pub fn open_scopes(&self) -> Vec<&Scope> {
        let scopes = self.plan.scopes.iter().enumerate();
        scopes.filter(|(at, scope)| self.is_reported(scope) && !self.settled.contains(at)).map(|it| it.1).collect()
    }
}
