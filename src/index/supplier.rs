//! Custom resources from which a controller makes objects that no manifest shows.

use super::value::{Identity, Maybe, Name};
use crate::schema::Field;

#[derive(Clone, Debug)]
pub struct Supplier {
    pub id: Identity,
    pub output: Output,
    /// Where it puts what it makes.
    pub namespace: Maybe<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Installs a chart or a set of manifests.
    Anything,
    /// An operator's pods and Services.
    Workloads,
    /// Nothing in it suggests that it makes objects. If it does, they are likely to be named after it.
    Namesakes,
}

/// Groups whose kinds only configure something that already runs.
const INERT_GROUPS: [&str; 18] = [
    "cert-manager.io",
    "cilium.io",
    "cloud.google.com",
    "constraints.gatekeeper.sh",
    "gateway.envoyproxy.io",
    "gateway.networking.k8s.io",
    "image.toolkit.fluxcd.io",
    "kustomize.config.k8s.io",
    "kyverno.io",
    "monitoring.googleapis.com",
    "networking.gke.io",
    "networking.istio.io",
    "notification.toolkit.fluxcd.io",
    "security.istio.io",
    "source.toolkit.fluxcd.io",
    "telemetry.istio.io",
    "traefik.containo.us",
    "traefik.io",
];

/// Parts of the field names with which operators describe the pods that they run.
const POD_WORDS: [&str; 9] =
    ["eplicas", "mage", "ontainers", "nstances", "podTemplate", "esources", "nodeSets", "tolerations", "ffinity"];

impl Supplier {
    pub(super) fn read(root: Field<'_>, id: &Identity) -> Option<Supplier> {
        let spec = root.get("spec");
        let or_own = |field| match Maybe::of(field) {
            Maybe::Unset => id.namespace.clone(),
            namespace => namespace,
        };
        let (output, namespace) = match (id.group.as_str(), id.kind.as_str()) {
            (_, "HelmRelease" | "HelmChart") => (Output::Anything, or_own(spec.get("targetNamespace"))),
            ("kustomize.toolkit.fluxcd.io", _) => (Output::Anything, Maybe::of(spec.get("targetNamespace"))),
            ("argoproj.io", "Application") => (Output::Anything, Maybe::of(spec.get("destination").get("namespace"))),
            ("operators.coreos.com", "Subscription" | "ClusterServiceVersion") | (_, "KfDef" | "Addon") => {
                (Output::Anything, id.namespace.clone())
            }
            (_, "ApplicationSet" | "IstioOperator" | "ResourceSet" | "Template" | "Bundle") => {
                (Output::Anything, Maybe::Unknown)
            }
            // What these make is among their products.
            (_, "ExternalSecret" | "SealedSecret") => return None,
            (_, "SecretStore" | "ClusterSecretStore" | "TriggerAuthentication" | "XListenerSet") => return None,
            (group, _) if INERT_GROUPS.contains(&group) => return None,
            (_, "ServiceMonitor" | "PodMonitor" | "PrometheusRule" | "Probe" | "AppProject" | "AnalysisTemplate") => {
                return None;
            }
            (_, "VerticalPodAutoscaler" | "ScaledObject") => return None,
            ("argoproj.io", "Rollout") if spec.get("template").is_present() => return None,
            (_, kind) if kind.ends_with("Cluster") || describes_pods(spec) => (Output::Workloads, id.namespace.clone()),
            _ => (Output::Namesakes, id.namespace.clone()),
        };
        Some(Supplier { id: id.clone(), output, namespace })
    }
}

fn describes_pods(spec: Field<'_>) -> bool {
    let mut keys = spec.node().into_iter().flat_map(|top| top.descendants()).map(|node| node.key());
    spec.is_partial() || keys.any(|key| POD_WORDS.iter().any(|word| key.ends_with(word)))
}
