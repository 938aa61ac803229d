//! Checks the branches that a chart's default values leave off.
//!
//! Each condition is switched in turn by setting the values that it reads, and its template is run again. So every
//! finding comes with values that show it in Helm too.

mod judge;
mod solve;
mod sound;
mod stand_in;
mod watch;

use std::{cell::RefCell, collections::VecDeque, hash::BuildHasher, rc::Rc, sync::Arc, time::Instant};

use judge::OUTPUT;
pub use judge::has_unknown_lines;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use sound::SoundParts;
use stand_in::{Placed, Setting, Shape};
use watch::{Switch, Watch};

use super::{
    Gap, documents, gap, scalars,
    session::{Release, Session, finding_of},
    source_map::Tracer,
};
use crate::{
    diagnostic::{Finding, Rule, Severity},
    project::Files,
    source::{FileId, Place, Source},
    template::{Budget, Cause, Excuse, Map, Outcome, Sort, Step, Text, Traits, Value},
};

/// The [instance](Finding::instance) of each finding from here.
pub const IN_A_BRANCH: &str = "branch";

const MOST_RENDERS_OF_A_TEMPLATE: usize = 3000;
const MOST_STEPS: usize = 200_000_000;
const MOST_SETTINGS: usize = 12;

pub fn run_to_documents(session: &mut Session, at: usize) -> Outcome<Vec<Text>> {
    run_and_read(session, at, |_, all| {
        let is_broken = all.iter().any(|it| has_unset(it) && documents::syntax_error(it).is_some());
        (all, is_broken)
    })
}

/// If values that the user is to supply break the YAML by being empty, which `read` tells, they are printed as words
/// instead.
fn run_and_read<T>(
    session: &mut Session,
    at: usize,
    mut read: impl FnMut(&Session, Vec<Text>) -> (T, bool),
) -> Outcome<T> {
    let (changes, excuses) = (session.machine.changes(), session.machine.excuses.all().len());
    let all = documents::split(&session.run(at)?);
    let (first, is_broken) = read(session, all);
    if !session.machine.mode.is_lenient || !is_broken {
        return Ok(first);
    }
    session.machine.undo_to(changes);
    session.machine.excuses.truncate(excuses);
    session.machine.mode.fills_unset = true;
    let again = session.run(at);
    session.machine.mode.fills_unset = false;
    Ok(read(session, documents::split(&again?)).0)
}

fn has_unset(document: &Text) -> bool {
    document.traits_in(document.whole()).has_any(Traits::UNSET)
}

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
    steps: usize,
    started: Instant,
}

/// What one template gave under some settings.
#[derive(Default)]
struct Trial {
    /// Each with the document that its places are in, unless they are the user's.
    flaws: Vec<(Finding, Place, Option<Rc<Text>>)>,
    documents: Vec<Rc<Text>>,
    excuses: Vec<Excuse>,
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
            self.report(session, &base, given);
        }
        for _ in 0..MOST_RENDERS_OF_A_TEMPLATE {
            let Some((arm, mut settings)) = pending.pop_front() else { return true };
            if self.steps > MOST_STEPS || self.started.elapsed() > self.release.timeout {
                break;
            } else if watch.borrow().taken.contains(&arm) || settings.len() > MOST_SETTINGS {
                continue;
            }
            let trial = self.trial(session, at, &settings, watch);
            let is_refused = trial.excuses.iter().any(|it| matches!(it, Excuse::Fail(_)) && !base.excuses.contains(it));
            if !trial.flaws.is_empty() && !is_refused {
                match self.with_other_shapes(session, at, &settings, watch) {
                    Some(better) => settings = better,
                    None => self.report(session, &trial, &settings),
                }
            }
            enqueue(&mut pending, &settings);
        }
        false
    }

    /// The same settings with another shape for one stand-in, if that breaks nothing.
    fn with_other_shapes(
        &mut self,
        session: &mut Session,
        at: usize,
        settings: &[Setting],
        watch: &RefCell<Watch>,
    ) -> Option<Vec<Setting>> {
        for (position, setting) in settings.iter().enumerate().rev() {
            let Setting::StandIn(path, shapes) = setting else { continue };
            // A chart may have `[]` for a map of its own, but not for more fields of an item.
            let (version, is_a_list) = (self.release.version, !shapes.contains(&Shape::Word));
            for first in 1..shapes.len() {
                let (mut other, mut shapes) = (settings.to_vec(), shapes.clone());
                shapes.swap(0, first);
                other[position] = Setting::StandIn(path.clone(), shapes);
                let trial = self.trial(session, at, &other, watch);
                // A stand-in that a function cannot take leaves its lines out, which proves nothing.
                let fits = |it: &Rc<Text>| {
                    judge::fits(it, version)
                        && !has_refused_stand_in(it)
                        && !(is_a_list && judge::joins_a_struct(it, version))
                };
                if trial.flaws.is_empty()
                    && !trial.excuses.contains(&Excuse::Misfit)
                    && trial.documents.iter().all(fits)
                {
                    return Some(other);
                }
            }
        }
        None
    }

    fn trial(&mut self, session: &mut Session, at: usize, settings: &[Setting], watch: &RefCell<Watch>) -> Trial {
        watch.borrow_mut().open.clear();
        let outcome =
            self.under(session, settings, |tour, session| run_and_read(session, at, |it, all| tour.judge(it, all)));
        let file = session.templates[at].file;
        let mut trial = outcome.unwrap_or_else(|fault| {
            let is_a_flaw = matches!(fault.cause, Cause::Text | Cause::Operand | Cause::Context);
            let finding = finding_of(*fault, Place { file, ..Place::default() }, &session.machine);
            let (place, is_new) = (finding.place, !self.known.contains(&(finding.place, finding.rule)));
            Trial { flaws: Vec::from_iter((is_a_flaw && is_new).then_some((finding, place, None))), ..Trial::default() }
        });
        trial.excuses = session.machine.excuses.all().to_vec();
        self.covered.extend((!trial.documents.is_empty() && self.covered.last() != Some(&file)).then_some(file));
        trial
    }

    /// Runs templates under some settings, and undoes all that was changed.
    fn under<T>(
        &mut self,
        session: &mut Session,
        settings: &[Setting],
        run: impl FnOnce(&mut Self, &mut Session) -> T,
    ) -> T {
        let changes = session.machine.changes();
        settings.iter().for_each(|setting| setting.apply(session, &mut self.placed));
        let apis = session.more_apis.borrow().iter().fold(0, |all, api| all ^ FxBuildHasher.hash_one(api));
        session.machine.set_world(apis);
        session.machine.excuses.truncate(0);
        session.machine.budget = Budget::new(None);
        let result = run(self, session);
        self.steps += session.machine.budget.spent();
        session.machine.undo_to(changes);
        session.more_apis.borrow_mut().clear();
        result
    }

    /// Also tells whether a document with values that are not set is no YAML.
    fn judge(&mut self, session: &Session, documents: Vec<Text>) -> (Trial, bool) {
        let (chart, origins) = (session.root.package.description.place, &session.machine.origins);
        let (mut trial, mut is_broken) = (Trial::default(), false);
        for document in documents.into_iter().map(Rc::new) {
            let digest = FxBuildHasher.hash_one(&document.text);
            let is_no_yaml = self.judged.get(&digest).copied().unwrap_or_else(|| {
                let tracer = Tracer { output: &document, origins, chart, files: self.files };
                scalars::seal_secrets(tracer);
                let (verdict, earlier) =
                    (judge::judge(tracer, self.release.version, &mut self.sound), trial.flaws.len());
                let flaws = verdict.flaws.into_iter().map(|it| (tracer.place(it.place.span), it));
                let flaws = flaws.filter(|(place, it)| !self.known.contains(&(*place, it.rule)));
                trial.flaws.extend(flaws.map(|(place, flaw)| (flaw, place, Some(document.clone()))));
                self.judged.extend((trial.flaws.len() == earlier).then_some((digest, verdict.is_no_yaml)));
                verdict.is_no_yaml
            });
            is_broken |= is_no_yaml && has_unset(&document);
            trial.documents.push(document);
        }
        (trial, is_broken)
    }

    fn report(&mut self, session: &Session, trial: &Trial, settings: &[Setting]) {
        let names: Vec<String> = settings.iter().map(|it| it.name()).collect();
        let flags: Vec<String> = settings.iter().map(Setting::to_string).collect();
        let (chart, origins) = (session.root.package.description.place, &session.machine.origins);
        for (flaw, place, document) in
            trial.flaws.iter().filter(|it| !self.files.is_derived(it.1.file) && it.1 != chart)
        {
            if !self.known.insert((*place, flaw.rule)) {
                continue;
            }
            let mut finding = flaw.clone();
            if let Some(output) = document {
                let remark = format!("rendered in branch {}", self.known.len());
                let file =
                    self.files.add_derived(self.release.folder, &remark, Arc::new(Source::new(output.text.clone())));
                let places = [&mut finding.place].into_iter().chain(finding.related.iter_mut().map(|it| &mut it.place));
                places.filter(|place| place.file == OUTPUT).for_each(|place| place.file = file);
                finding = Tracer { output, origins, chart, files: self.files }.move_all(finding, file);
            }
            let (advice, flags) = (finding.help.map(|help| help + "; ").unwrap_or_default(), flags.join(" "));
            self.findings.push(Finding {
                severity: Severity::Warning,
                instance: Some(IN_A_BRANCH.into()),
                message: format!(
                    "{}, if {} {} set",
                    finding.message,
                    names.join(" and "),
                    if names.len() == 1 { "is" } else { "are" }
                ),
                help: Some(format!("{advice}to see it, give Helm {flags}")),
                ..finding
            });
        }
    }
}

fn has_refused_stand_in(document: &Text) -> bool {
    let is_refused = |traits: Traits| traits.has_any(Traits::UNKNOWN) && traits.has_any(Traits::STAND_IN);
    document.marks.iter().any(|mark| matches!(mark.sort, Sort::Hole { .. }) && is_refused(mark.trace.traits))
}
