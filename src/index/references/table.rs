//! The references between kinds. To add one, add a row here and its cases to `testdata/warnings`.

use super::row::{
    Complaint, Owner,
    PartField::{Key, Port},
    Row, Target, by_name, by_selector,
};
use crate::{diagnostic::Rule, index::gateway::GATEWAY_GROUP, syntax::name::Form};

pub static SERVICE: Target = Target { form: Form::DnsLabel, ..Target::new("", &["Service"]) };
pub static CONFIG_MAP: Target = Target::new("", &["ConfigMap"]);
pub static SECRET: Target = Target::new("", &["Secret"]);
pub static GATEWAY: Target = Target { is_shared: true, ..Target::new(GATEWAY_GROUP, &["Gateway"]) };
static POD: Target = Target::new("", &["Pod"]);
static SCALABLE: Target = Target { group: None, ..Target::new("", SCALABLE_KINDS) };

const SCALABLE_KINDS: &[&str] =
    &["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout", "DaemonSet", "Job", "CronJob"];

const INGRESS: Owner = Owner::Kinds("networking.k8s.io", &["Ingress"]);
const ROUTES: Owner = Owner::Kinds(GATEWAY_GROUP, &["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"]);
const GATEWAYS: Owner = Owner::Kinds(GATEWAY_GROUP, &["Gateway"]);
const BUDGET: Owner = Owner::Kinds("policy", &["PodDisruptionBudget"]);
const HORIZONTAL_SCALER: Owner = Owner::Kinds("autoscaling", &["HorizontalPodAutoscaler"]);
const VERTICAL_SCALER: Owner = Owner::Kinds("autoscaling.k8s.io", &["VerticalPodAutoscaler"]);
const EVENT_SCALER: Owner = Owner::Kinds("keda.sh", &["ScaledObject"]);

const NO_INGRESS_BACKEND: Complaint = Complaint {
    rule: Rule::MissingBackend,
    outcome: "these requests fail",
    across: "an Ingress reaches only the Services of its own namespace",
};
const NO_ROUTE_BACKEND: Complaint = Complaint {
    across: "give the backend that `namespace`, and allow it there with a ReferenceGrant",
    ..NO_INGRESS_BACKEND
};
const NO_PARENT: Complaint = Complaint {
    rule: Rule::MissingParent,
    outcome: "the route gets no traffic from it",
    across: "give the parent that `namespace`",
};
const NOTHING_TO_SCALE: Complaint = Complaint {
    rule: Rule::MissingScaleTarget,
    outcome: "nothing is scaled",
    across: "an autoscaler reaches only the workloads of its own namespace",
};
const NOTHING_TO_GUARD: Complaint = Complaint {
    rule: Rule::SelectorMatchesNothing,
    outcome: "the budget guards nothing",
    across: "put both in one namespace",
};

pub static REFERENCES: &[Row] = &[
    by_name(INGRESS, "spec.defaultBackend.service", "name", &SERVICE)
        .with(Port("port.number|name"))
        .if_missing(NO_INGRESS_BACKEND),
    by_name(INGRESS, "spec.rules[].http.paths[].backend.service", "name", &SERVICE)
        .with(Port("port.number|name"))
        .if_missing(NO_INGRESS_BACKEND),
    by_name(ROUTES, "spec.rules[].backendRefs[]", "name", &SERVICE)
        .in_gateway_style()
        .with(Port("port"))
        .if_missing(NO_ROUTE_BACKEND)
        .if_not_granted("these requests fail"),
    by_name(ROUTES, "spec.parentRefs[]", "name", &GATEWAY).in_gateway_style().if_missing(NO_PARENT),
    by_name(GATEWAYS, "spec.listeners[].tls.certificateRefs[]", "name", &SECRET)
        .in_gateway_style()
        .if_not_granted("the listener has no certificate"),
    by_name(HORIZONTAL_SCALER, "spec.scaleTargetRef", "name", &SCALABLE).with_kind("").if_missing(NOTHING_TO_SCALE),
    by_name(VERTICAL_SCALER, "spec.targetRef", "name", &SCALABLE).with_kind("").if_missing(NOTHING_TO_SCALE),
    by_name(EVENT_SCALER, "spec.scaleTargetRef", "name", &SCALABLE)
        .with_kind("Deployment")
        .if_missing(NOTHING_TO_SCALE),
    by_selector(BUDGET, "spec.selector", &POD).if_missing(NOTHING_TO_GUARD),
    by_name(Owner::Pods, "containers|initContainers[].env[].valueFrom.configMapKeyRef", "name", &CONFIG_MAP)
        .with(Key("key")),
    by_name(Owner::Pods, "containers|initContainers[].env[].valueFrom.secretKeyRef", "name", &SECRET).with(Key("key")),
    by_name(Owner::Pods, "volumes[].configMap", "name", &CONFIG_MAP).with(Key("items[].key")),
    by_name(Owner::Pods, "volumes[].secret", "secretName", &SECRET).with(Key("items[].key")),
    by_name(Owner::Pods, "volumes[].projected.sources[].configMap", "name", &CONFIG_MAP).with(Key("items[].key")),
    by_name(Owner::Pods, "volumes[].projected.sources[].secret", "name", &SECRET).with(Key("items[].key")),
];
