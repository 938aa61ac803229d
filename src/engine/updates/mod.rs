//! `--since`: judges each object as an update of what a commit holds, and warns of those that are deleted with data.

mod blame;
mod handling;
mod loss;

use std::sync::Arc;

use handling::{Fate, Handling};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    analysis::Analysis,
    compare::{Member, ScopePair, Texts, pair_objects, pair_scopes},
    reading::ReadUnit,
    relate::Relations,
    request::Request,
};
use crate::{
    check::{self, Checker, FindingKey, Updated},
    diagnostic::{Finding, Gap, GapKind, Quoted, Rule, Severity},
    parallel,
    project::{Unit, gitops::Tool, history::Commit},
    rules::update::{Manner, Refusal},
    scope::{Basis, Scope},
    source::{FileId, Source},
};

/// With fewer, handing them to other threads costs more than it saves.
const MANY: usize = 16;

#[derive(Default)]
pub struct Updates {
    /// On the user's lines already.
    pub findings: Vec<Finding>,
    /// The errors that only a create would get, where they were found.
    pub forgiven: FxHashSet<FindingKey>,
    pub gaps: Vec<Gap>,
    /// The commit's name, and how many objects differ from it.
    pub compared: Option<(String, usize)>,
    /// What the commit has of the files with a warning of lost data, whose comments may be about an earlier loss.
    pub earlier_texts: FxHashMap<FileId, Arc<Source>>,
}

#[derive(Default)]
struct Judged {
    updated: Updated,
    gone: Vec<loss::Gone>,
    gaps: Vec<Gap>,
    changed: usize,
}

struct Judge<'a> {
    old: &'a Analysis,
    new: &'a Analysis,
    commit: &'a Commit,
    request: &'a Request<'a>,
    /// The units with errors that an update may be spared.
    doubted: FxHashSet<usize>,
}

pub fn judge(old: &Analysis, new: &Analysis, relations: &Relations, commit: &Commit, request: &Request<'_>) -> Updates {
    let settings = request.settings;
    let judge = Judge { old, new, commit, request, doubted: relations.units_with_forgivable_errors(new, settings) };
    let mut pairs = pair_scopes(old, new);
    pairs.retain(|it| {
        it.new.is_some() && (!it.old_units.is_empty() || !it.new_units.is_empty() || !judge.doubted.is_empty())
    });
    let is_worth_it = pairs.len() >= MANY;
    let (mut updates, mut refusals, mut gone, mut changed) = (Updates::default(), Vec::new(), Vec::new(), 0);
    for mut judged in parallel::map(pairs, is_worth_it, settings.jobs, |pair| judge.scope(&pair)) {
        refusals.append(&mut judged.updated.refusals);
        updates.forgiven.extend(judged.updated.forgiven.iter().map(check::key));
        gone.append(&mut judged.gone);
        updates.gaps.append(&mut judged.gaps);
        changed += judged.changed;
    }
    let is_asked_for = |unit: &Unit| request.paths.iter().any(|path| unit.path().starts_with(settings.absolute(path)));
    refusals.extend(loss::warn(&gone, new, is_asked_for));
    updates.findings = blame::place(refusals, (old, new), &commit.reference, settings);
    // One line of a base or a chart may change an object in each of many overlays.
    let mut seen = FxHashSet::default();
    updates.findings.retain(|it| seen.insert((it.place, it.id(), it.object.clone(), it.message.clone())));
    for file in updates.findings.iter().filter(|it| it.rule == Rule::DataLoss).map(|it| it.place.file) {
        updates.earlier_texts.extend(old.files.read(&new.files.path(file)).ok().map(|text| (file, text)));
    }
    let note = |reason: &String| {
        Gap::new(GapKind::NotChecked, ".".into(), format!("at {}, {reason}", Quoted(&commit.reference)))
    };
    updates.gaps.extend(commit.gaps.iter().map(note));
    Updates { compared: Some((commit.reference.clone(), changed)), ..updates }
}

impl Judge<'_> {
    fn scope(&self, pair: &ScopePair<'_>) -> Judged {
        let (mut judged, Some(scope)) = (Judged::default(), pair.new) else { return Judged::default() };
        let checker = Checker { settings: self.request.settings, sources: self.new.sources(), cluster: &scope.cluster };
        // What did not build never reached a cluster.
        let applied: Vec<usize> = pair.old_units.iter().copied().filter(|&at| builds(&self.old.units[at])).collect();
        judged.gaps = self.uncompared(pair, &applied);
        let (before, after) = (Texts::of(self.old, &applied), Texts::of(self.new, &pair.new_units));
        let (before, after) = (before.open(), after.open());
        let objects = pair_objects(before.members(), after.members());
        judged.gone = loss::find_gone(&objects, pair, (self.old, self.new));
        // Beside a cluster that Flux or Argo CD keeps, a Job that neither deploys is run once, and not updated.
        let is_leftover = scope.basis == Basis::Guessed && !scope.deployments.unseen.is_empty();
        let is_run_once = |it: &Member<'_>| is_leftover && matches!(it.sent.kind, "Job" | "Pod");
        let is_wanted =
            |(_, new): &(Member<'_>, Member<'_>)| self.new.units[new.position].is_reported && !is_run_once(new);
        let both: Vec<_> = objects.iter().filter_map(|(old, new)| old.zip(*new)).filter(is_wanted).collect();
        let is_worth_it = both.len() >= MANY * MANY;
        for (is_changed, mut updated) in
            parallel::map(both, is_worth_it, checker.settings.jobs, |(old, new)| self.object(old, new, checker))
        {
            judged.changed += usize::from(is_changed);
            judged.updated.refusals.append(&mut updated.refusals);
            judged.updated.forgiven.append(&mut updated.forgiven);
        }
        judged.updated.forgiven.extend(self.forgiven_in_unchanged(pair, scope, checker));
        judged
    }

    fn forgiven_in_unchanged(&self, pair: &ScopePair<'_>, scope: &Scope, checker: Checker<'_>) -> Vec<Finding> {
        let changed: FxHashSet<&usize> = pair.new_units.iter().collect();
        let is_wanted = |at: &usize| self.doubted.contains(at) && !changed.contains(at);
        let texts = Texts::of(self.new, &scope.units.iter().copied().filter(is_wanted).collect::<Vec<_>>());
        texts.open().members().into_iter().flat_map(|it| self.object(it, it, checker).1.forgiven).collect()
    }

    /// Also says whether the object has changed.
    fn object(&self, old: Member<'_>, new: Member<'_>, checker: Checker<'_>) -> (bool, Updated) {
        let is_changed = !old.sent.root.same_value(new.sent.root);
        if !is_changed && !self.doubted.contains(&new.position) {
            return (false, Updated::default());
        }
        let (before, after) = (Handling::of(old), Handling::of(new));
        let mut updated = match after.fate(&self.new.files) {
            _ if !before.is_certain() || before.goes_by_itself() => Updated::default(),
            Fate::Updated(manner) => checker.update(old.sent, new.sent, manner),
            Fate::Forced if new.sent.kind == "PersistentVolumeClaim" => {
                let refusals = checker.update(old.sent, new.sent, Manner::Applied).refusals.into_iter();
                let refusals = refusals.filter(|it| it.finding.rule == Rule::ImmutableField).take(1).map(as_loss);
                return (is_changed, Updated { refusals: refusals.collect(), ..Updated::default() });
            }
            Fate::Forced | Fate::Other => Updated::default(),
        };
        updated.refusals.retain(|_| is_changed);
        let holds_data = ["PersistentVolume", "StatefulSet", "CustomResourceDefinition"]
            .iter()
            .any(|it| new.sent.kind.starts_with(it));
        let offer = match after.upkeep.tool {
            Tool::Flux => "; Flux does that for an object with `kustomize.toolkit.fluxcd.io/force: enabled`",
            Tool::Argo => "; Argo CD does that for one with the sync options `Force=true,Replace=true`",
            Tool::Helm | Tool::Unknown => "",
        };
        let helps = updated
            .refusals
            .iter_mut()
            .filter(|it| it.finding.rule == Rule::ImmutableField)
            .flat_map(|it| &mut it.finding.help);
        helps.filter(|help| !holds_data && help.contains("recreate")).for_each(|help| *help += offer);
        (is_changed, updated)
    }

    /// The changed units whose earlier objects are not known.
    fn uncompared(&self, pair: &ScopePair<'_>, applied: &[usize]) -> Vec<Gap> {
        let slots = |units: &[usize]| units.iter().map(|&at| self.old.units[at].unit.slot()).collect::<FxHashSet<_>>();
        let (all, applied) = (slots(&pair.old_units), slots(applied));
        let unseen: FxHashSet<&str> =
            pair.old.iter().flat_map(|it| &it.deployments.unseen).map(|it| &*it.name).collect();
        let gap = |unit: &Unit| {
            let (slot, declarer) = (unit.slot(), unit.delivery().map(|it| &it.declarer));
            let was_unseen = declarer.is_some_and(|it| unseen.contains(&*it.describe()));
            let is_uncompared = !applied.contains(&slot) && (all.contains(&slot) || was_unseen);
            let path = declarer.map_or_else(
                || self.new.files.shown(unit.path()),
                |it| self.new.sources().path(it.place.file).to_path_buf(),
            );
            let subject = declarer.map_or("it".into(), |it| it.describe());
            let reason =
                format!("{subject} was not compared with {}, where it cannot be built", Quoted(&self.commit.reference));
            is_uncompared.then(|| Gap::new(GapKind::NotChecked, path, reason))
        };
        pair.new_units
            .iter()
            .map(|&at| &self.new.units[at])
            .filter(|it| it.is_reported && builds(it))
            .filter_map(|it| gap(&it.unit))
            .collect()
    }
}

fn builds(unit: &ReadUnit) -> bool {
    unit.reading.iter().flat_map(|it| &it.findings).all(|it| it.severity != Severity::Error)
}

/// The tool gets past the refusal by deleting the claim.
fn as_loss(Refusal { finding, earlier, was }: Refusal) -> Refusal {
    let message = format!("{}, so it will be deleted with its data, and made anew", finding.message);
    Refusal {
        finding: Finding { rule: Rule::DataLoss, severity: Rule::DataLoss.severity(), message, ..finding },
        earlier,
        was,
    }
}
