//! Hands the scopes to what works out connections: the config's expectations, and the commands.

use super::{
    Failure, Request, Summary, definitions, parallel,
    plan::{Scope, ScopeKind},
    relocate::Relocator,
    run::Run,
    tally,
    task::Task,
    with_run,
};
use crate::{
    diagnostic::Finding,
    index::Index,
    reach,
    rules::expectations::{self, Expectation},
    source::{Place, Sources},
    yaml,
};

/// The scopes that the paths of a request touch.
pub struct Survey<'a, 'i> {
    /// Those that hold an object or a gap, each with whether it is the guess for what no overlay, chart or config
    /// groups. Without `reads_around`, it holds only the files that the paths cover.
    pub scopes: Vec<(reach::Scope<'a, 'i>, bool)>,
    pub sources: &'a Sources,
    /// Without the counts of findings.
    pub summary: Summary,
    relocator: Relocator<'a>,
}

impl Survey<'_, '_> {
    /// Moves places of the facts, which may lie in rendered text, to the lines that the user wrote. Give all at once.
    pub fn relocate<'p>(&self, places: impl IntoIterator<Item = &'p mut Place>) {
        self.relocator.move_places(places.into_iter().collect());
    }
}

pub fn survey<T>(
    request: &Request<'_>,
    reads_around: bool,
    act: impl FnOnce(&Survey<'_, '_>) -> T,
) -> Result<T, Failure> {
    with_run(request, true, |mut run, _, _, mut summary| {
        parallel::start(request.settings.jobs);
        let jobs = &run.plan.jobs;
        for scope in run.plan.scopes.iter_mut().filter(|scope| scope.kind == ScopeKind::Guessed && !reads_around) {
            scope.jobs.retain(|&index| jobs[index].is_reported);
        }
        run.check_reported(None);
        run.read_context(Run::is_reported, None);
        definitions::apply(&mut run);
        tally::tally(&run, &mut summary);
        let views = views(&run, |scope| run.is_reported(scope));
        let scopes = views.iter().map(|view| (view.for_reach(), view.scope.kind == ScopeKind::Guessed)).collect();
        let (sources, relocator) = (&run.checker.files.sources, Relocator::new(run.checker, &run.done));
        Ok(act(&Survey { scopes, sources, summary, relocator }))
    })
}

/// The config's expectations; none for a run that has nothing of the config's project to judge them on.
pub(super) fn expectations(run: &Run<'_>) -> Result<Vec<Expectation>, Failure> {
    let (settings, files) = (run.checker.settings, run.checker.files);
    let Some(config) = settings.file.as_ref().filter(|_| settings.has_expectations) else { return Ok(Vec::new()) };
    let file = files.id(&config.path);
    files.sources.reset(file, Some(config.source.clone()));
    let mut all = Vec::new();
    for document in yaml::documents(&config.source.text).flatten() {
        let parsed = document.root().get("expectations").map(|list| expectations::parse(file, list)).transpose();
        all.extend(parsed.map_err(|finding| Failure::from_finding(*finding, &files.sources))?.into_iter().flatten());
    }
    Ok(if run.plan.has_config_project && !run.request.paths.is_empty() { all } else { Vec::new() })
}

pub(super) fn check(run: &Run<'_>, expectations: &[Expectation]) -> Vec<Finding> {
    if expectations.is_empty() {
        return Vec::new();
    }
    parallel::start(run.checker.settings.jobs);
    let views = views(run, |_| true);
    expectations::check(expectations, &views.iter().map(View::for_reach).collect::<Vec<_>>())
}

struct View<'r> {
    scope: &'r Scope,
    index: Index<'r>,
    gaps: Vec<String>,
}

impl<'r> View<'r> {
    fn for_reach(&self) -> reach::Scope<'_, 'r> {
        reach::Scope { name: &self.scope.name, index: &self.index, gaps: &self.gaps }
    }
}

fn views<'r>(run: &'r Run<'_>, is_wanted: impl Fn(&Scope) -> bool) -> Vec<View<'r>> {
    let view = |scope: &'r Scope| {
        let reports = run.members(scope).flat_map(|done| done.reports());
        let facts = reports.flat_map(|it| if it.final_facts.is_empty() { &it.facts } else { &it.final_facts });
        View { scope, index: Index::new(facts), gaps: run.gaps(scope) }
    };
    let scopes = run.plan.scopes.iter().filter(|scope| is_wanted(scope) && is_deployed(run, scope));
    scopes.map(view).filter(|view| !view.index.objects.is_empty() || !view.gaps.is_empty()).collect()
}

/// A chart counts once: with the config's values, else its defaults, else the first of its `ci` values.
fn is_deployed(run: &Run<'_>, scope: &Scope) -> bool {
    let (&[job], ScopeKind::Unit) = (&scope.jobs[..], scope.kind) else { return true };
    let Task::Chart(chart, variant) = &run.plan.jobs[job].task else { return true };
    let needs_values =
        run.done[job - variant].as_ref().is_some_and(|it| it.rendered.is_none() && it.not_rendered.is_none());
    *variant == if chart.deployed_variant == 0 { usize::from(needs_values) } else { chart.deployed_variant }
}
