//! What is kept of an object once its tree is dropped.

use super::{
    Autoscaler, Budget, GATEWAY_GROUP, Gateway, Grant, Identity, Ingress, IngressClass, Keys, Namespace, PluginPolicy,
    Policy, Route, Service, Supplier, Workload, admin::AdminPolicy,
};
use crate::schema::Object;

#[derive(Clone, Debug)]
pub enum Fact {
    Workload(Box<Workload>),
    Namespace(Box<Namespace>),
    Policy(Box<Policy>),
    AdminPolicy(Box<AdminPolicy>),
    PluginPolicy(Box<PluginPolicy>),
    Service(Box<Service>),
    Ingress(Box<Ingress>),
    IngressClass(Box<IngressClass>),
    Gateway(Box<Gateway>),
    Route(Box<Route>),
    Grant(Box<Grant>),
    Keys(Box<Keys>),
    Autoscaler(Box<Autoscaler>),
    Budget(Box<Budget>),
    Supplier(Box<Supplier>),
    /// An object of which only the name matters.
    Other(Box<Identity>),
}

/// Adds the facts about an object: at least one.
pub fn extract(object: &Object<'_>, facts: &mut Vec<Fact>) {
    let (root, id) = (object.field(), Identity::of(object));
    let other = |id| Fact::Other(Box::new(id));
    let fact = match (object.group(), object.kind) {
        ("", "Pod" | "ReplicationController")
        | ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
        | ("batch", "Job" | "CronJob") => Fact::Workload(Workload::built_in(object, id).into()),
        ("", "Namespace") => Fact::Namespace(Namespace::read(root, id).into()),
        ("", "Service") => Fact::Service(Service::read(root, id).into()),
        ("", "ConfigMap" | "Secret") => Fact::Keys(Keys::read(root, id).into()),
        ("networking.k8s.io" | "extensions", "NetworkPolicy") => Fact::Policy(Policy::read(root, id).into()),
        ("networking.k8s.io" | "extensions", "Ingress") => Fact::Ingress(Ingress::read(root, id).into()),
        ("networking.k8s.io", "IngressClass") => Fact::IngressClass(IngressClass::read(root, id).into()),
        ("policy", "PodDisruptionBudget") => Fact::Budget(Budget::read(root, id).into()),
        ("autoscaling", "HorizontalPodAutoscaler")
        | ("autoscaling.k8s.io", "VerticalPodAutoscaler")
        | ("keda.sh", "ScaledObject") => {
            Autoscaler::read(root, &id).map_or_else(|| other(id), |scaler| Fact::Autoscaler(scaler.into()))
        }
        ("policy.networking.k8s.io", _) => {
            AdminPolicy::read(root, &id).map_or_else(|| other(id), |policy| Fact::AdminPolicy(policy.into()))
        }
        (GATEWAY_GROUP, "Gateway") => Fact::Gateway(Gateway::read(root, id).into()),
        (GATEWAY_GROUP, "ReferenceGrant") => Fact::Grant(Grant::read(root, id).into()),
        (GATEWAY_GROUP, kind) if kind.ends_with("Route") => Fact::Route(Route::read(root, id).into()),
        (group, kind) if PluginPolicy::is_kind(group, kind) => Fact::PluginPolicy(PluginPolicy::read(root, id).into()),
        (group, _) if is_built_in(group) => other(id),
        (group, kind) => {
            let supplier = Supplier::read(root, &id);
            if supplier.as_ref().is_some_and(|it| it.output == super::Output::Workloads)
                || (group, kind) == ("argoproj.io", "Rollout")
            {
                facts.extend(Workload::custom(object, &id).into_iter().map(|it| Fact::Workload(it.into())));
            }
            supplier.map_or_else(|| other(id), |supplier| Fact::Supplier(supplier.into()))
        }
    };
    facts.push(fact);
}

/// False for the kinds that take part in no finding across files, unless they are defined twice.
pub fn matters_to_others(group: &str, kind: &str) -> bool {
    match group {
        "" => matches!(kind, "Pod" | "ReplicationController" | "Namespace" | "Service" | "ConfigMap" | "Secret"),
        "apps" | "autoscaling" | "batch" | "extensions" | "networking.k8s.io" | "policy" => true,
        _ => !is_built_in(group),
    }
}

fn is_built_in(group: &str) -> bool {
    const GROUPS: [&str; 16] = [
        "admissionregistration",
        "apiextensions",
        "apiregistration",
        "authentication",
        "authorization",
        "certificates",
        "coordination",
        "discovery",
        "events",
        "flowcontrol.apiserver",
        "networking",
        "node",
        "rbac.authorization",
        "resource",
        "scheduling",
        "storage",
    ];
    !group.contains('.') || group.strip_suffix(".k8s.io").is_some_and(|stem| GROUPS.contains(&stem))
}
