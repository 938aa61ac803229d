//! Checks the branches that a chart's default values leave off.
//!
//! Each condition is switched in turn by setting the values that it reads, and its template is run again. So every
//! finding comes with values that show it in Helm too.

mod confirm;
mod judge;
mod report;
mod solve;
mod sound;
mod stand_in;
mod trial;
mod watch;

use std::{cell::RefCell, collections::VecDeque, rc::Rc, time::Instant};

pub use judge::has_unknown_lines;
use rustc_hash::{FxHashMap, FxHashSet};
use sound::SoundParts;
use stand_in::{Placed, Setting};
pub use trial::run_to_documents;
use watch::{Switch, Watch};

use super::{
    Gap, gap,
    session::{Release, Session},
};
use crate::{
    diagnostic::{Finding, Rule},
    project::Files,
    source::{FileId, Place},
    template::{Budget, Cause, Excuse, Map, Step, Value},
};

const MOST_RENDERS_OF_A_TEMPLATE: usize = 3000;
const MOST_STEPS: usize = 200_000_000;
const MOST_SETTINGS: usize = 12;

/// Adds to the findings, to the templates that gave a document, and to the gaps.
pub fn explore(
    session: &mut Session,
    release: &Release<'_>,
    files: &Files,
    findings: &mut Vec<Finding>,
    covered: &mut Vec<FileId>,
    gaps: &mut Vec<Gap>,
) {
    let known = findings.iter().map(|finding| (finding.place, finding.rule)).collect();
    let mut tour = Tour {
        release,
        files,
        findings,
        covered,
        known,
        judged: FxHashMap::default(),
        sound: SoundParts::default(),
        placed: Placed::default(),
        usual: Some(session.machine.excuses.all().into()),
        steps: 0,
        started: Instant::now(),
    };
    let package = session.root.package.clone();
    let mut is_whole = tour.visit(session, Vec::new());
    for dependency in &package.description.dependencies {
        let is_here = package.dependencies.iter().any(|it| it.is_editable && it.description.name == dependency.name);
        let condition = dependency.condition.split(',').next().unwrap_or_default().trim();
        if is_here && !condition.is_empty() && session.root.members.iter().all(|it| it.name != dependency.key) {
            let on = condition
                .rsplit('.')
                .take(100)
                .fold(Value::from(true), |inner, key| Map::from_iter([(key, inner)]).into());
            let Ok(mut with) = Session::open(&package, Vec::new(), release, on.as_map().cloned().unwrap_or_default())
            else {
                continue;
            };
            with.templates.retain(|template| template.prefix.first() == Some(&dependency.key));
            let path = condition.split('.').map(|key| Step::Key(key.into())).collect();
            tour.usual = None;
            is_whole &= tour.visit(&mut with, vec![Setting::Exact(path, true.into())]);
        }
    }
    gaps.extend((!is_whole).then(|| gap(package.description.place, "it has too many branches to try them all")));
}

struct Tour<'t> {
    release: &'t Release<'t>,
    files: &'t Files,
    findings: &'t mut Vec<Finding>,
    covered: &'t mut Vec<FileId>,
    /// The flaws that are reported, or that the default values show too.
    known: FxHashSet<(Place, Rule)>,
    /// Digests of the documents that had no new flaw, and whether each is no YAML.
    judged: FxHashMap<u64, bool>,
    sound: SoundParts,
    placed: Placed,
    /// What the whole chart is excused with no setting. `None` until that is known.
    usual: Option<Rc<[Excuse]>>,
    steps: usize,
    started: Instant,
}

impl Tour<'_> {
    /// False if it had to stop early.
    fn visit(&mut self, session: &mut Session, given: Vec<Setting>) -> bool {
        let watch = Rc::new(RefCell::new(Watch::default()));
        session.machine.undo_to(0);
        self.placed.clear();
        // A branch may be meant for a dependency that it switches on too.
        let root = &session.root;
        session.machine.mode.lacks_definitions |= root.package.description.dependencies.len() > root.declared.len();
        let mut is_whole = true;
        for at in 0..session.templates.len() {
            let template = &session.templates[at];
            if template.is_helper() {
                continue;
            }
            if template.is_editable && !template.is_notes() {
                session.machine.start_reusing();
                session.machine.observer = Some(watch.clone());
                is_whole &= self.template(session, at, &given, &watch);
                session.machine.observer = None;
            }
            // A later template may read what this one has set.
            session.machine.budget = Budget::new(None);
            session.machine.set_world(0);
            let outcome = session.run(at);
            session.machine.stop_reusing();
            if outcome.is_err_and(|fault| fault.cause == Cause::Limit) {
                return is_whole;
            }
        }
        is_whole
    }

    fn template(&mut self, session: &mut Session, at: usize, given: &[Setting], watch: &RefCell<Watch>) -> bool {
        let base = self.trial(session, at, given, watch);
        let mut pending = VecDeque::new();
        let enqueue = |pending: &mut VecDeque<_>, earlier: &[Setting]| {
            for Switch { arm, settings } in watch.borrow_mut().switches.drain(..) {
                let kept = earlier.iter().filter(|old| settings.iter().all(|new| !new.replaces(old)));
                pending.push_back((arm, kept.chain(&settings).cloned().collect::<Vec<_>>()));
            }
        };
        enqueue(&mut pending, given);
        if given.is_empty() {
            self.known.extend(base.flaws.iter().map(|(flaw, place, _)| (*place, flaw.rule)));
        } else {
            self.report_if_accepted(session, at, given, base.clone(), watch);
        }
        for _ in 0..MOST_RENDERS_OF_A_TEMPLATE {
            let Some((arm, mut settings)) = pending.pop_front() else { return true };
            if self.steps > MOST_STEPS || self.started.elapsed() > self.release.timeout {
                break;
            } else if watch.borrow().taken.contains(&arm) || settings.len() > MOST_SETTINGS {
                continue;
            }
            let trial = self.trial(session, at, &settings, watch);
            if !trial.flaws.is_empty() && !trial.is_refused_unlike(&base) {
                settings = self.confirm(session, at, settings, trial, watch);
            }
            enqueue(&mut pending, &settings);
        }
        false
    }
}
