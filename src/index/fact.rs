//! What is kept of an object once its tree is dropped.

use smallvec::SmallVec;

use super::{
    admin::AdminPolicy,
    budget::Budget,
    gateway::{GATEWAY_GROUP, Gateway, Grant, ListenerSet, Route},
    ingress::{Ingress, IngressClass},
    keys::Keys,
    plugin::{Account, AddressSet, PluginPolicy, Tier},
    policy::{Namespace, Policy},
    products::{Product, products_of},
    references::References,
    service::Service,
    supplier::{Output, Supplier},
    value::Identity,
    workload::Workload,
};
use crate::schema::Object;

#[derive(Clone, Debug)]
pub enum Fact {
    Workload(Box<Workload>),
    Namespace(Box<Namespace>),
    Policy(Box<Policy>),
    AdminPolicy(Box<AdminPolicy>),
    PluginPolicy(Box<PluginPolicy>),
    Account(Box<Account>),
    AddressSet(Box<AddressSet>),
    Tier(Box<Tier>),
    Service(Box<Service>),
    Ingress(Box<Ingress>),
    IngressClass(Box<IngressClass>),
    Gateway(Box<Gateway>),
    ListenerSet(Box<ListenerSet>),
    Route(Box<Route>),
    Grant(Box<Grant>),
    Keys(Box<Keys>),
    Budget(Box<Budget>),
    References(Box<References>),
    /// No object of the scope, but one that a controller makes.
    Product(Box<Product>),
    Supplier(Box<Supplier>),
    /// An object of which only the name matters.
    Other(Box<Identity>),
}

impl Fact {
    pub fn id(&self) -> &Identity {
        match self {
            Fact::Workload(it) => &it.id,
            Fact::Namespace(it) => &it.id,
            Fact::Policy(it) => &it.id,
            Fact::AdminPolicy(it) => &it.id,
            Fact::PluginPolicy(it) => &it.id,
            Fact::Account(it) => &it.id,
            Fact::AddressSet(it) => &it.id,
            Fact::Tier(it) => &it.id,
            Fact::Service(it) => &it.id,
            Fact::Ingress(it) => &it.id,
            Fact::IngressClass(it) => &it.id,
            Fact::Gateway(it) => &it.id,
            Fact::ListenerSet(it) => &it.id,
            Fact::Route(it) => &it.id,
            Fact::Grant(it) => &it.id,
            Fact::Keys(it) => &it.id,
            Fact::Budget(it) => &it.id,
            Fact::References(it) => &it.id,
            Fact::Product(it) => &it.contents.id,
            Fact::Supplier(it) => &it.id,
            Fact::Other(id) => id,
        }
    }

    /// Those of a ConfigMap or a Secret, be it written or made.
    pub fn keys(&self) -> Option<&Keys> {
        match self {
            Fact::Keys(keys) => Some(keys),
            Fact::Product(product) => Some(&product.contents),
            _ => None,
        }
    }
}

/// The facts about the objects of one file, overlay or chart.
#[derive(Default)]
pub struct FactSet {
    pub facts: Vec<Fact>,
    /// For a chart under its default values: the facts if nothing is added when it is deployed.
    pub as_rendered: Vec<Fact>,
}

impl FactSet {
    pub fn as_rendered(&self) -> &[Fact] {
        if self.as_rendered.is_empty() { &self.facts } else { &self.as_rendered }
    }

    pub fn absorb(&mut self, mut other: FactSet) {
        self.facts.append(&mut other.facts);
        self.as_rendered.append(&mut other.as_rendered);
    }
}

/// Adds the facts about an object: at least one.
pub fn extract(object: &Object<'_>, facts: &mut Vec<Fact>) {
    let (root, id) = (object.field(), Identity::of(object));
    let other = |id| Fact::Other(Box::new(id));
    let mut pod_specs = SmallVec::<[_; 1]>::new();
    let fact = match (object.group(), object.kind) {
        ("", "Pod" | "ReplicationController")
        | ("apps" | "extensions", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
        | ("batch", "Job" | "CronJob") => {
            let template = Workload::built_in_template(object);
            pod_specs.push(template.get("spec"));
            Fact::Workload(Workload::built_in(template, id).into())
        }
        ("", "Namespace") => Fact::Namespace(Namespace::read(root, id).into()),
        ("policy", "PodDisruptionBudget") => {
            Budget::read(root, &id).map_or_else(|| other(id), |it| Fact::Budget(it.into()))
        }
        ("", "Service") => Fact::Service(Service::read(root, id).into()),
        ("", "ConfigMap" | "Secret") => Fact::Keys(Keys::read(root, id).into()),
        ("networking.k8s.io" | "extensions", "NetworkPolicy") => Fact::Policy(Policy::read(root, id).into()),
        ("networking.k8s.io" | "extensions", "Ingress") => Fact::Ingress(Ingress::read(root, id).into()),
        ("networking.k8s.io", "IngressClass") => Fact::IngressClass(IngressClass::read(root, id).into()),
        ("policy.networking.k8s.io", _) => {
            AdminPolicy::read(root, &id).map_or_else(|| other(id), |policy| Fact::AdminPolicy(policy.into()))
        }
        (GATEWAY_GROUP, "Gateway") => Fact::Gateway(Gateway::read(root, id).into()),
        (GATEWAY_GROUP, "ListenerSet") | ("gateway.networking.x-k8s.io", "XListenerSet") => {
            Fact::ListenerSet(ListenerSet::read(root, id).into())
        }
        (GATEWAY_GROUP, "ReferenceGrant") => Fact::Grant(Grant::read(root, id).into()),
        (GATEWAY_GROUP, kind) if kind.ends_with("Route") => Fact::Route(Route::read(root, id).into()),
        (group, kind) if PluginPolicy::is_kind(group, kind) => Fact::PluginPolicy(PluginPolicy::read(root, id).into()),
        ("", "ServiceAccount") => Fact::Account(Account::read(root, id).into()),
        ("projectcalico.org" | "crd.projectcalico.org", "Tier") => Fact::Tier(Tier::read(root, id).into()),
        ("projectcalico.org" | "crd.projectcalico.org", "NetworkSet" | "GlobalNetworkSet")
        | ("cilium.io", "CiliumCIDRGroup") => Fact::AddressSet(AddressSet::read(root, id).into()),
        (group, _) if is_built_in(group) => other(id),
        (group, kind) => {
            let supplier = Supplier::read(root, &id);
            let is_rollout = (group, kind) == ("argoproj.io", "Rollout");
            if is_rollout || supplier.as_ref().is_some_and(|it| it.output == Output::Workloads) {
                pod_specs.extend(Workload::custom_specs(object));
                facts.extend(pod_specs.iter().map(|&spec| Fact::Workload(Workload::custom(spec, id.clone()).into())));
            }
            supplier.map_or_else(|| other(id), |supplier| Fact::Supplier(supplier.into()))
        }
    };
    let references = References::read(object, fact.id(), &pod_specs);
    let products = products_of(root, fact.id());
    facts.push(fact);
    facts.extend(references.map(|it| Fact::References(it.into())));
    facts.extend(products.into_iter().map(|it| Fact::Product(it.into())));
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
