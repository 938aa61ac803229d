//! Runs one template under some settings, and judges what it gives.

use std::{cell::RefCell, hash::BuildHasher, rc::Rc};

use rustc_hash::FxBuildHasher;

use super::{Tour, judge, stand_in::Setting, watch::Watch};
use crate::{
    diagnostic::Finding,
    project::helm::{
        documents, scalars,
        session::{Session, finding_of},
        source_map::Tracer,
    },
    source::Place,
    template::{Budget, Cause, Excuse, Outcome, Text, Traits},
};

/// What one template gave under some settings.
#[derive(Clone, Default)]
pub struct Trial {
    /// Each with the document that its places are in, unless they are the user's.
    pub flaws: Vec<(Finding, Place, Option<Rc<Text>>)>,
    pub documents: Vec<Rc<Text>>,
    pub excuses: Vec<Excuse>,
}

impl Trial {
    pub fn is_refused_unlike(&self, other: &Trial) -> bool {
        self.excuses.iter().any(|it| matches!(it, Excuse::Fail(_)) && !other.excuses.contains(it))
    }

    /// How often a stand-in was refused. Helm would stop at the first.
    pub fn misfits(&self) -> usize {
        self.excuses.iter().filter(|excuse| **excuse == Excuse::Misfit).count()
    }

    /// Keeps the flaws that another trial has too.
    pub fn narrow_to(&mut self, other: &Trial) {
        self.flaws.retain(|(flaw, place, _)| other.flaws.iter().any(|it| it.1 == *place && it.0.rule == flaw.rule));
    }
}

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
    let all = documents::take_apart(session.run(at)?);
    let (first, is_broken) = read(session, all);
    if !session.machine.mode.is_lenient || !is_broken {
        return Ok(first);
    }
    session.machine.undo_to(changes);
    session.machine.excuses.truncate(excuses);
    session.machine.mode.fills_unset = true;
    let again = session.run(at);
    session.machine.mode.fills_unset = false;
    Ok(read(session, documents::take_apart(again?)).0)
}

fn has_unset(document: &Text) -> bool {
    document.traits_in(document.whole()).has_any(Traits::UNSET)
}

impl Tour<'_> {
    pub(super) fn trial(
        &mut self,
        session: &mut Session,
        at: usize,
        settings: &[Setting],
        watch: &RefCell<Watch>,
    ) -> Trial {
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
    pub(super) fn under<T>(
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
}
