//! Tells whether a flaw is the template's fault: no other shape of a stand-in avoids it, and the chart takes the values.

use std::{cell::RefCell, rc::Rc};

use smol_str::SmolStr;

use super::{
    Tour, judge,
    stand_in::{Setting, Shape},
    trial::Trial,
    watch::Watch,
};
use crate::{
    diagnostic::Rule,
    project::helm::session::{Session, Template},
    template::{Excuse, Sort, Step, Text, Traits},
};

/// A value that is supplied may lead to another `required`.
const MOST_ROUNDS_OF_DEMANDS: usize = 4;

impl Tour<'_> {
    /// Reports the flaws that stand. Returns the settings with the shapes that suit the template best.
    pub(super) fn confirm(
        &mut self,
        session: &mut Session,
        at: usize,
        settings: Vec<Setting>,
        trial: Trial,
        watch: &RefCell<Watch>,
    ) -> Vec<Setting> {
        let (misfits, is_about_types) = (trial.misfits(), trial.flaws.iter().all(|it| it.0.rule == Rule::WrongType));
        let (version, mut shown) = (self.release.version, (settings.clone(), trial));
        for (position, setting) in settings.iter().enumerate().rev() {
            let Setting::StandIn(path, shapes) = setting else { continue };
            // A chart may have `[]` for a map of its own, but a wrong indent is not excused by more fields of an item.
            let is_a_list = !shapes.contains(&Shape::Word) && !is_about_types;
            for first in 1..shapes.len() {
                let (mut other, mut shapes) = (settings.clone(), shapes.clone());
                shapes.swap(0, first);
                other[position] = Setting::StandIn(path.clone(), shapes);
                let mut trial = self.trial(session, at, &other, watch);
                let fits = |it: &Rc<Text>| {
                    judge::fits(it, version)
                        && !has_refused_stand_in(it)
                        && !(is_a_list && judge::joins_a_struct(it, version))
                };
                // A stand-in that a function cannot take leaves its lines out, which proves nothing.
                if trial.misfits() > misfits {
                    continue;
                } else if trial.flaws.is_empty() && trial.documents.iter().all(fits) {
                    return other;
                }
                trial.narrow_to(&shown.1);
                if trial.misfits() < shown.1.misfits() && !trial.flaws.is_empty() {
                    shown = (other, trial);
                }
            }
        }
        self.report_if_accepted(session, at, &shown.0, shown.1, watch);
        shown.0
    }

    /// Supplies what any template of the chart requires, and reports nothing if one still refuses the values.
    pub(super) fn report_if_accepted(
        &mut self,
        session: &mut Session,
        at: usize,
        settings: &[Setting],
        mut trial: Trial,
        watch: &RefCell<Watch>,
    ) {
        let mut all = settings.to_vec();
        for _ in 0..MOST_ROUNDS_OF_DEMANDS {
            // What follows a stand-in that was refused lacks its lines. A fault of the template holds all the same.
            let has_misfit = trial.misfits() > 0;
            trial.flaws.retain(|(_, _, document)| !has_misfit || document.is_none());
            if trial.flaws.is_empty() {
                return;
            }
            let (usual, count) = (self.usual_excuses(session), all.len());
            // A dependency whose values are as they were has its usual excuses.
            let is_reached = |key: &SmolStr| all.iter().any(|it| it.path().first() == Some(&Step::Key(key.clone())));
            let excuses = self.excuses_of(session, &all, |template| template.prefix.first().is_none_or(is_reached));
            for excuse in excuses.iter().chain(&trial.excuses).chain(&*usual) {
                let Excuse::Required(origin) = excuse else { continue };
                let demand =
                    session.machine.origins.path(*origin).map(|path| Setting::StandIn(path, vec![Shape::Word]));
                let is_emptied = demand.as_ref().is_some_and(|new| settings.iter().any(|old| new.replaces(old)));
                if is_emptied && !usual.contains(excuse) {
                    return;
                }
                all.extend(demand.filter(|new| all.iter().all(|old| !new.replaces(old))));
            }
            if all.len() == count {
                if excuses.iter().any(|it| matches!(it, Excuse::Fail(_)) && !usual.contains(it)) {
                    return;
                }
                break;
            }
            let earlier = std::mem::replace(&mut trial, self.trial(session, at, &all, watch));
            trial.narrow_to(&earlier);
        }
        self.report(session, &trial, settings, &all[settings.len()..]);
    }

    fn usual_excuses(&mut self, session: &mut Session) -> Rc<[Excuse]> {
        let usual = self.usual.take().unwrap_or_else(|| self.excuses_of(session, &[], |_| true).into());
        self.usual.insert(usual).clone()
    }

    fn excuses_of(
        &mut self,
        session: &mut Session,
        settings: &[Setting],
        is_run: impl Fn(&Template) -> bool,
    ) -> Vec<Excuse> {
        self.under(session, settings, |_, session| {
            // The conditions of other templates are not this one's to switch.
            let (observer, reuse) = (session.machine.observer.take(), session.machine.stop_reusing());
            for at in 0..session.templates.len() {
                if !session.templates[at].is_helper() && is_run(&session.templates[at]) {
                    _ = session.run(at);
                }
            }
            session.machine.observer = observer;
            session.machine.resume_reusing(reuse);
        });
        session.machine.excuses.all().to_vec()
    }
}

fn has_refused_stand_in(document: &Text) -> bool {
    let is_refused = |traits: Traits| traits.has_any(Traits::UNKNOWN) && traits.has_any(Traits::STAND_IN);
    document.marks.iter().any(|mark| matches!(mark.sort, Sort::Hole { .. }) && is_refused(mark.trace.traits))
}
