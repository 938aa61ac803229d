//! What the tool that deploys an object does with it, going by the tool's settings and the object's own marks.

use std::borrow::Cow;

use crate::{
    engine::compare::Member,
    project::{
        Files, Unit,
        gitops::{Tool, Upkeep},
    },
    rules::update::Manner,
    schema::{Absence, Object},
};

const FLUX: &str = "kustomize.toolkit.fluxcd.io/";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Updated(Manner),
    /// It is deleted and made anew if its update is refused.
    Forced,
    /// It is made anew or left alone in any case, or we cannot tell.
    Other,
}

/// When an object that has left the repository stays in the cluster.
#[derive(Clone, Copy)]
pub struct Protection {
    pub from_pruning: bool,
    /// From the deletion of what deploys it.
    pub from_cascade: bool,
}

pub struct Handling<'d> {
    member: Member<'d>,
    object: Object<'d>,
    pub upkeep: Cow<'d, Upkeep>,
}

pub fn upkeep(unit: &Unit) -> Cow<'_, Upkeep> {
    match unit {
        Unit::Delivery(delivery) => Cow::Borrowed(&delivery.upkeep),
        Unit::Chart { .. } => Cow::Owned(Upkeep::of_helm()),
        Unit::File { .. } | Unit::Overlay(_) => Cow::default(),
    }
}

impl<'d> Handling<'d> {
    pub fn of(member: Member<'d>) -> Handling<'d> {
        Handling { member, object: member.sent.object(), upkeep: upkeep(member.unit) }
    }

    fn mark(&self, map: &str, key: &str) -> Option<&'d str> {
        self.member.sent.root.get("metadata")?.get(map)?.get_str(key)
    }

    /// Any tool may be the one for an object that no Flux or Argo CD object deploys.
    fn may_be_under(&self, tool: Tool) -> bool {
        self.upkeep.tool == tool || self.member.unit.delivery().is_none()
    }

    /// Flux reads labels and annotations alike, in any letter case.
    fn tells_flux(&self, key: &str, values: &[&str]) -> bool {
        let mut marks = ["labels", "annotations"].into_iter().filter_map(|map| self.mark(map, &format!("{FLUX}{key}")));
        self.may_be_under(Tool::Flux)
            && marks.any(|mark| mark.contains("${") || values.iter().any(|it| mark.eq_ignore_ascii_case(it)))
    }

    fn own_option(&self, option: &str) -> bool {
        let options = self.mark("annotations", "argocd.argoproj.io/sync-options").unwrap_or_default();
        self.may_be_under(Tool::Argo) && options.split(',').any(|it| it.trim() == option)
    }

    fn has_option(&self, option: &str) -> bool {
        self.own_option(option) || self.upkeep.options.iter().any(|it| it == option)
    }

    /// Argo CD takes Helm's hooks for its own.
    fn is_hook(&self) -> bool {
        let has = |key| self.mark("annotations", key).is_some();
        self.may_be_under(Tool::Argo) && has("argocd.argoproj.io/hook")
            || self.upkeep.tool != Tool::Flux && has("helm.sh/hook")
    }

    /// Helm neither upgrades nor deletes what lies in a chart's `crds`.
    fn is_installed_once(&self, files: &Files) -> bool {
        let is_definition = self.upkeep.tool == Tool::Helm && self.object.kind == "CustomResourceDefinition";
        is_definition
            && self.member.unit.delivery().is_some_and(|it| it.takes_from_crds_folder(self.member.name(), files))
    }

    /// Its name is the same in every deployment, and nothing unseen adds to it.
    pub fn is_certain(&self) -> bool {
        self.object.absence != Absence::Unknown && self.object.field().get("metadata").get("name").text().is_some()
    }

    /// A Job that deletes itself is gone sooner or later, and a tool that keeps trying then creates the new one.
    pub fn goes_by_itself(&self) -> bool {
        let has_limit = || {
            self.object
                .root
                .get("spec")
                .and_then(|it| it.get("ttlSecondsAfterFinished"))
                .is_some_and(|it| !it.is_null())
        };
        self.object.kind == "Job" && self.upkeep.tool != Tool::Unknown && has_limit()
    }

    pub fn fate(&self, files: &Files) -> Fate {
        let is_left_alone = self.tells_flux("ssa", &["IfNotPresent", "Ignore"])
            || self.tells_flux("reconcile", &["disabled"])
            || self.upkeep.partly_applied.iter().any(|kind| kind == "*" || kind == self.object.kind)
            || self.is_installed_once(files);
        let is_replaced = self.has_option("Replace=true") && !self.own_option("Replace=false");
        let is_server_side = self.has_option("ServerSideApply=true") && !self.own_option("ServerSideApply=false");
        if is_left_alone || self.is_hook() || !self.is_certain() {
            Fate::Other
        } else if self.upkeep.forces
            || self.tells_flux("force", &["enabled"])
            || self.own_option("Force=true") && (is_replaced || !is_server_side)
        {
            Fate::Forced
        } else {
            Fate::Updated(if is_replaced { Manner::Replaced } else { Manner::Applied })
        }
    }

    pub fn protection(&self, files: &Files) -> Protection {
        let is_kept_by_helm =
            self.upkeep.tool != Tool::Flux && self.mark("annotations", "helm.sh/resource-policy") == Some("keep");
        let from_all = self.tells_flux("prune", &["disabled"])
            || self.tells_flux("reconcile", &["disabled"])
            || self.tells_flux("ssa", &["Ignore"])
            || is_kept_by_helm
            || self.is_hook()
            || self.is_installed_once(files);
        let has_any = |options: [&str; 2]| options.iter().any(|it| self.has_option(it));
        // Argo CD leaves the CRDs of an Application that is deleted.
        let is_spared = self.upkeep.tool == Tool::Argo && self.object.kind == "CustomResourceDefinition";
        Protection {
            from_pruning: from_all || has_any(["Prune=false", "Prune=confirm"]),
            from_cascade: from_all || is_spared || has_any(["Delete=false", "Delete=confirm"]),
        }
    }
}
