//! Built-in types inside custom resources, such as a pod template or a label selector.
//!
//! The server accepts whatever the CRD does. But where the operator copies the value unchanged into a built-in object,
//! or hands it to Kubernetes' own selector code, the refusal comes then. Only such places are listed: not the containers
//! that an operator merges with its own, nor the selectors of Cilium and Kyverno, which have a wider syntax.

use rustc_hash::FxHashSet;

use crate::{
    diagnostic::{Rule, Severity},
    schema::{self, Context, Field, Object, TypeId},
    yaml::Kind,
};

struct Embedded {
    group: &'static str,
    kinds: &'static [&'static str],
    type_name: &'static str,
    /// A step that arrives at a list leads to each of its items.
    paths: &'static [&'static str],
}

const fn embeds((group, kinds): Kinds, type_name: &'static str, paths: &'static [&'static str]) -> Embedded {
    Embedded { group, kinds, type_name, paths }
}

type Kinds = (&'static str, &'static [&'static str]);

const ROLLOUT: Kinds = ("argoproj.io", &["Rollout"]);
const MONITORING: Kinds = ("monitoring.coreos.com", &["Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"]);
const POSTGRES: Kinds = ("postgresql.cnpg.io", &["Cluster"]);
const SELECTOR: &str = "meta.LabelSelector";

const EMBEDDED: &[Embedded] = &[
    embeds(ROLLOUT, "core.PodTemplateSpec", &["spec.template"]),
    embeds(ROLLOUT, SELECTOR, &["spec.selector"]),
    embeds(("keda.sh", &["ScaledJob"]), "core.PodTemplateSpec", &["spec.jobTargetRef.template"]),
    embeds(MONITORING, "core.Affinity", &["spec.affinity"]),
    embeds(MONITORING, "core.PodSecurityContext", &["spec.securityContext"]),
    embeds(MONITORING, "core.ResourceRequirements", &["spec.resources"]),
    embeds(MONITORING, "core.Toleration", &["spec.tolerations"]),
    embeds(MONITORING, "core.Volume", &["spec.volumes"]),
    embeds(
        MONITORING,
        SELECTOR,
        &[
            "spec.alertmanagerConfigSelector",
            "spec.podMonitorSelector",
            "spec.probeSelector",
            "spec.ruleSelector",
            "spec.scrapeConfigSelector",
            "spec.serviceMonitorSelector",
        ],
    ),
    embeds(POSTGRES, "core.NodeAffinity", &["spec.affinity.nodeAffinity"]),
    embeds(POSTGRES, "core.ResourceRequirements", &["spec.resources"]),
    embeds(POSTGRES, "core.Toleration", &["spec.affinity.tolerations"]),
    embeds(POSTGRES, "core.TopologySpreadConstraint", &["spec.topologySpreadConstraints"]),
    embeds(
        ("gateway.networking.k8s.io", &["Gateway"]),
        SELECTOR,
        &["spec.listeners.allowedRoutes.namespaces.selector"],
    ),
    embeds(
        ("external-secrets.io", &["ClusterExternalSecret"]),
        SELECTOR,
        &["spec.namespaceSelector", "spec.namespaceSelectors"],
    ),
    embeds(("metallb.io", &["BGPAdvertisement", "L2Advertisement"]), SELECTOR, &["spec.nodeSelectors"]),
    embeds(("velero.io", &["Backup", "Restore"]), SELECTOR, &["spec.labelSelector", "spec.orLabelSelectors"]),
    embeds(("velero.io", &["Schedule"]), SELECTOR, &["spec.template.labelSelector", "spec.template.orLabelSelectors"]),
];

/// Runs the rules of each embedded type. The findings from `first` on are those that the object already has.
pub fn check(object: &mut Object<'_>, first: usize, cx: &mut Context<'_>) {
    let (group, kind) = (object.group(), object.kind);
    let mut findings = Vec::new();
    let own = &mut Context::new(cx.version, &mut findings);
    for row in EMBEDDED.iter().filter(|row| row.group == group && row.kinds.contains(&kind)) {
        // Such a Rollout takes its pods from a Deployment.
        if kind == "Rollout" && !object.field().get("spec").get("workloadRef").is_absent() {
            break;
        }
        let ids: Vec<u32> = row.paths.iter().flat_map(|path| maps_at(object.field(), path)).collect();
        for (id, type_id) in ids.into_iter().filter_map(|id| Some(id).zip(TypeId::named(row.type_name).next())) {
            let values = schema::walk_from(object.root.with_id(id), object, type_id, own);
            super::check(object, &values, own);
        }
    }
    let reported: FxHashSet<_> = cx.findings()[first..].iter().map(|earlier| earlier.field.clone()).collect();
    for mut finding in findings {
        // A schema that has let a field pass may be newer than the chosen Kubernetes. The catalogue lacks a Rollout's pods.
        let may_be_newer = finding.rule == Rule::UnknownField && kind != "Rollout";
        if may_be_newer || reported.contains(&finding.field) {
            continue;
        }
        if finding.severity == Severity::Error {
            finding.severity = Severity::Warning;
            finding.message += " (the server accepts this, but the operator fails on it)";
        }
        cx.push(finding);
    }
}

/// The ids of the maps that a path leads to.
fn maps_at<'a>(root: Field<'a>, path: &'a str) -> Vec<u32> {
    let mut fields = vec![root];
    for step in path.split('.') {
        let spread = |field: Field<'a>| match field.node().map(|node| node.kind()) {
            Some(Kind::List) => field.items().collect(),
            _ => vec![field],
        };
        fields = fields.into_iter().flat_map(|field| spread(field.get(step))).collect();
    }
    fields.into_iter().filter_map(Field::node).filter(|node| node.kind() == Kind::Map).map(|node| node.id()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_names_a_type_that_exists() {
        EMBEDDED.iter().for_each(|row| assert!(TypeId::named(row.type_name).next().is_some(), "{}", row.type_name));
    }
}
