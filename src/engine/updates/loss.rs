//! Warns of an object that holds data, and that a tool deletes since it has left the repository.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::handling::{Handling, Protection, upkeep};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    engine::{
        analysis::Analysis,
        compare::{Member, ScopePair, Texts},
    },
    index::{Fact, Maybe, Name},
    project::{
        Build, Slot, Unit,
        gitops::{Tool, is_deployer},
    },
    rules::update::Refusal,
    scope::Scope,
    source::Place,
    yaml::Node,
};

/// Deployments lie no deeper than this.
const DEEPEST: usize = 32;

/// An object that is no longer in its scope, and that holds data or deploys others.
pub struct Gone {
    /// Its kind, namespace and name.
    id: [SmolStr; 3],
    label: String,
    /// Of its name in the old state.
    place: Place,
    unit: Unit,
    /// The position of the same unit in the new state.
    successor: Option<usize>,
    protection: Protection,
    /// What is lost with it.
    loss: Option<&'static str>,
    /// The name of the one object of its kind that is new in the same unit, and where that is.
    renamed: Option<(String, Place)>,
}

/// What has the object deleted: a unit of the new state, or an ApplicationSet in one.
struct Remover {
    unit: usize,
    place: Place,
}

pub fn find_gone(
    pairs: &[(Option<Member<'_>>, Option<Member<'_>>)],
    scope: &ScopePair<'_>,
    (old, new): (&Analysis, &Analysis),
) -> Vec<Gone> {
    let is_of_note = |it: &Member<'_>| is_deployer(it.group(), it.sent.kind) || loss(it).is_some();
    let gone: Vec<Member<'_>> =
        pairs.iter().filter_map(|(old, new)| old.filter(|_| new.is_none())).filter(is_of_note).collect();
    let Some(now) = scope.new.filter(|_| !gone.is_empty()) else { return Vec::new() };
    let slots: FxHashMap<Slot, usize> = now.units.iter().map(|&at| (new.units[at].unit.slot(), at)).collect();
    let mut present: FxHashMap<_, Vec<_>> = FxHashMap::default();
    // What a controller would make under the same name starts out empty.
    let written = now.facts.iter().flat_map(|set| set.as_rendered()).filter(|fact| !matches!(fact, Fact::Product(_)));
    for id in written.map(Fact::id) {
        present.entry((&*id.kind, id.name())).or_default().push(&id.namespace);
    }
    let (mut added, mut removed): (FxHashMap<_, Vec<_>>, FxHashMap<_, usize>) = Default::default();
    for member in pairs.iter().filter_map(|(old, new)| new.filter(|_| old.is_none())) {
        added.entry((member.unit.slot(), member.sent.kind)).or_default().push(member);
    }
    gone.iter().for_each(|it| *removed.entry((it.unit.slot(), it.sent.kind)).or_default() += 1);
    let describe = |member: &Member<'_>| {
        let (handling, kind, slot) = (Handling::of(*member), member.sent.kind, member.unit.slot());
        // Another unit may have had it too, and a placeholder may stand for its name or its namespace.
        let may_be_here =
            |it: &&Maybe<Name>| member.namespace().is_empty() || it.get().is_none_or(|it| **it == *member.namespace());
        let is_present = present.get(&(kind, Some(member.name()))).is_some_and(|all| all.iter().any(may_be_here));
        let arrivals = added.get(&(slot.clone(), kind)).map_or(&[][..], Vec::as_slice);
        if is_present || !handling.is_certain() || arrivals.iter().any(|it| !Handling::of(*it).is_certain()) {
            return None;
        }
        let renamed = match arrivals {
            [only] if removed[&(slot.clone(), kind)] == 1 => Some((only.sent.object().label(), name_place(only))),
            _ => None,
        };
        Some(Gone {
            id: [kind, member.namespace(), member.name()].map(SmolStr::from),
            label: member.sent.object().label(),
            place: name_place(member),
            unit: member.unit.clone(),
            successor: slots.get(&slot).copied(),
            protection: handling.protection(&old.files),
            loss: loss(member).filter(|_| !is_on_a_retained_volume(member, scope, old)),
            renamed,
        })
    };
    gone.iter().filter_map(describe).collect()
}

fn name_place(member: &Member<'_>) -> Place {
    member.sent.object().field().get("metadata").get("name").place()
}

fn text_at<'d>(member: &Member<'d>, path: &str) -> Option<&'d str> {
    path.split('.').try_fold(member.sent.root, Node::get)?.as_str()
}

/// Reads well after "and with it".
fn loss(member: &Member<'_>) -> Option<&'static str> {
    match (member.group(), member.sent.kind) {
        ("", "PersistentVolumeClaim") => Some("the data on its volume"),
        ("", "Namespace") => Some("everything in it"),
        ("", "PersistentVolume") => match text_at(member, "spec.persistentVolumeReclaimPolicy") {
            Some("Retain") => None,
            Some(_) => Some("its data"),
            None => Some("the cluster's way to its data"),
        },
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of its kind"),
        ("apps", "StatefulSet") => {
            let has_claims = member.sent.root.get("spec")?.get("volumeClaimTemplates").is_some_and(|it| !it.is_empty());
            let policy = text_at(member, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted");
            (has_claims && policy == Some("Delete")).then_some("its claims and their data")
        }
        _ => None,
    }
}

/// A volume that a claim names was made by hand, and such a volume outlasts its claim unless it is set to be deleted.
fn is_on_a_retained_volume(claim: &Member<'_>, scope: &ScopePair<'_>, old: &Analysis) -> bool {
    let Some((name, scope)) = text_at(claim, "spec.volumeName").zip(scope.old) else { return false };
    let has_it = |at: &usize| {
        let mut ids = old.units[*at].reading.iter().flat_map(|it| it.facts.as_rendered()).map(|fact| fact.id());
        ids.any(|id| &*id.kind == "PersistentVolume" && id.name() == Some(name))
    };
    let texts = Texts::of(old, &scope.units.iter().copied().filter(has_it).collect::<Vec<_>>());
    let is_deleted =
        |it: &Member<'_>| text_at(it, "spec.persistentVolumeReclaimPolicy").is_some_and(|it| it != "Retain");
    !texts.open().members().iter().any(|it| it.sent.kind == "PersistentVolume" && it.name() == name && is_deleted(it))
}

/// `gone` holds those of all scopes, since an Application often lies in another cluster than its objects.
pub fn warn(gone: &[Gone], new: &Analysis, is_asked_for: impl Fn(&Unit) -> bool) -> Vec<Refusal> {
    let by_id: FxHashMap<&[SmolStr; 3], &Gone> = gone.iter().map(|it| (&it.id, it)).collect();
    let warning = |it: &Gone| {
        let (loss, Remover { unit, place }) = (it.loss?, remover(it, &by_id, new, DEEPEST)?);
        (new.units[unit].is_reported || is_asked_for(&it.unit)).then_some(())?;
        let (tool, mark) = match (upkeep(&it.unit).tool, it.successor) {
            (Tool::Flux, _) => ("Flux", "kustomize.toolkit.fluxcd.io/prune: disabled"),
            (Tool::Argo, Some(_)) => ("Argo CD", "argocd.argoproj.io/sync-options: Prune=false"),
            (Tool::Argo, None) => ("Argo CD", "argocd.argoproj.io/sync-options: Delete=false"),
            _ => ("Helm", "helm.sh/resource-policy: keep"),
        };
        let (cause, place) = match (&it.renamed, it.unit.delivery().filter(|_| it.successor.is_none())) {
            (Some((_, place)), _) => ("has made way for this one".into(), *place),
            (_, Some(delivery)) => (format!("goes with {}", delivery.declarer.describe()), place),
            _ => ("is no longer deployed".into(), place),
        };
        let message = format!("{} {cause}, so {tool} will delete it, and with it {loss}", Quoted(&it.label));
        let finding = Finding::new(Rule::DataLoss, place, message)
            .with_help(format!("to keep it, first deploy it with the annotation `{mark}`"));
        let object = it.renamed.as_ref().map_or(&it.label, |(label, _)| label);
        Some(Refusal { finding: Finding { object: Some(object.clone()), ..finding }, earlier: it.place, was: None })
    };
    gone.iter().filter_map(warning).collect()
}

fn remover(gone: &Gone, all: &FxHashMap<&[SmolStr; 3], &Gone>, new: &Analysis, depth: usize) -> Option<Remover> {
    if let Some(at) = gone.successor {
        let (unit, reading) = (&new.units[at].unit, new.units[at].reading.as_ref()?);
        let place = match unit {
            Unit::Chart { chart, .. } => chart.place,
            _ => unit.delivery()?.declarer.place,
        };
        // Argo CD does not prune an Application down to nothing.
        let is_emptied = upkeep(unit).tool == Tool::Argo && reading.facts.facts.is_empty();
        let is_pruned = upkeep(unit).prunes && !gone.protection.from_pruning && !is_emptied;
        return (is_pruned && reading.build == Build::Done).then_some(Remover { unit: at, place });
    }
    let owner = gone.unit.delivery().filter(|it| it.upkeep.cascades && !gone.protection.from_cascade && depth > 0)?;
    let id = match (&owner.upkeep.maker, &owner.declarer) {
        (Some(set), declarer) => ["ApplicationSet".into(), declarer.namespace.clone(), set.clone()],
        (None, declarer) => [declarer.kind.clone(), declarer.namespace.clone(), declarer.name.clone()],
    };
    match all.get(&id) {
        Some(owner) => remover(owner, all, new, depth - 1),
        None => {
            new.scopes.iter().find_map(|scope| set_that_dropped(&gone.unit, owner.upkeep.maker.as_ref()?, scope, new))
        }
    }
}

/// The ApplicationSet of this name, if all that it makes is known and no longer has the Application.
fn set_that_dropped(application: &Unit, name: &str, scope: &Scope, new: &Analysis) -> Option<Remover> {
    let mut unseen = new.scopes.iter().flat_map(|it| &it.deployments.unseen).map(|it| &it.supplier.id);
    let own = application.delivery().map(|it| &*it.declarer.name);
    let is_made = new.units.iter().any(|it| it.unit.delivery().is_some() && it.unit.slot() == application.slot());
    if is_made || unseen.any(|id| id.name() == Some(name) && &*id.kind == "ApplicationSet" || id.name() == own) {
        return None;
    }
    scope.units.iter().find_map(|&unit| {
        let mut ids = new.units[unit].reading.as_ref()?.facts.facts.iter().map(|fact| fact.id());
        ids.find(|id| &*id.kind == "ApplicationSet" && id.name() == Some(name))
            .map(|id| Remover { unit, place: id.place })
    })
}
