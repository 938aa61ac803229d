//! Small owned facts about the objects of a scope.
//!
//! What is opaque in an object stays unknown in its facts: as `None`, as an `Unknown` variant, or as an open list.

pub mod admin;
mod companion;
mod fact;
mod gateway;
mod ingress;
mod labels;
mod lookup;
mod plugin;
mod policy;
mod service;
mod supplier;
mod value;
mod workload;

use std::{ops::Deref, sync::OnceLock};

use admin::AdminPolicy;
pub use companion::{Autoscaler, Budget, Keys};
pub use fact::{Fact, extract, matters_to_others};
pub use gateway::{Allowed, GATEWAY_GROUP, Gateway, Grant, Listener, Parent, Route};
pub use ingress::{Ingress, IngressClass, IngressPath};
pub use labels::{Label, Labels, NAMESPACE_NAME_LABEL, Selector, Term};
pub use lookup::{Group, LabelIndex};
pub use plugin::PluginPolicy;
pub use policy::{Namespace, Peer, Policy, PolicyPort, PolicyRule, Ports, Target};
pub use service::{Backend, Service, ServicePort};
pub use supplier::{Output, Supplier};
pub use value::{Identity, List, Maybe, Name, Placed, PortRef, Protocol, port_number};
pub use workload::{ContainerPort, KeyUse, Workload, asks_for_injection};

/// The facts of one scope, by kind, each list in the order that they were given in.
#[derive(Default)]
pub struct Facts<'a> {
    /// Every object, once.
    pub objects: Vec<&'a Identity>,
    pub workloads: Vec<&'a Workload>,
    pub namespaces: Vec<&'a Namespace>,
    pub policies: Vec<&'a Policy>,
    pub admin_policies: Vec<&'a AdminPolicy>,
    pub plugin_policies: Vec<&'a PluginPolicy>,
    pub services: Vec<&'a Service>,
    pub ingresses: Vec<&'a Ingress>,
    pub ingress_classes: Vec<&'a IngressClass>,
    pub gateways: Vec<&'a Gateway>,
    pub routes: Vec<&'a Route>,
    pub grants: Vec<&'a Grant>,
    pub keys: Vec<&'a Keys>,
    pub autoscalers: Vec<&'a Autoscaler>,
    pub budgets: Vec<&'a Budget>,
    pub suppliers: Vec<&'a Supplier>,
}

/// The facts of one scope, with a look-up of its pods.
#[derive(Default)]
pub struct Index<'a> {
    facts: Facts<'a>,
    pods: OnceLock<LabelIndex<'a, Option<&'a str>>>,
}

impl<'a> Deref for Index<'a> {
    type Target = Facts<'a>;

    fn deref(&self) -> &Facts<'a> {
        &self.facts
    }
}

impl<'a> Index<'a> {
    /// Findings follow the order of `facts`, so give them by path and position, never by `FileId`.
    pub fn new(facts: impl IntoIterator<Item = &'a Fact>) -> Index<'a> {
        fn keep<'a, T>(list: &mut Vec<&'a T>, fact: &'a T) -> &'a T {
            list.push(fact);
            fact
        }
        let mut index = Facts::default();
        for fact in facts {
            let id = match fact {
                Fact::Workload(it) => &keep(&mut index.workloads, it).id,
                Fact::Namespace(it) => &keep(&mut index.namespaces, it).id,
                Fact::Policy(it) => &keep(&mut index.policies, it).id,
                Fact::AdminPolicy(it) => &keep(&mut index.admin_policies, it).id,
                Fact::PluginPolicy(it) => &keep(&mut index.plugin_policies, it).id,
                Fact::Service(it) => &keep(&mut index.services, it).id,
                Fact::Ingress(it) => &keep(&mut index.ingresses, it).id,
                Fact::IngressClass(it) => &keep(&mut index.ingress_classes, it).id,
                Fact::Gateway(it) => &keep(&mut index.gateways, it).id,
                Fact::Route(it) => &keep(&mut index.routes, it).id,
                Fact::Grant(it) => &keep(&mut index.grants, it).id,
                Fact::Keys(it) => &keep(&mut index.keys, it).id,
                Fact::Autoscaler(it) => &keep(&mut index.autoscalers, it).id,
                Fact::Budget(it) => &keep(&mut index.budgets, it).id,
                Fact::Supplier(it) => &keep(&mut index.suppliers, it).id,
                Fact::Other(id) => id,
            };
            // The facts about one object follow each other.
            if index.objects.last().is_none_or(|last| (last.place, &last.kind) != (id.place, &id.kind)) {
                index.objects.push(id);
            }
        }
        Index { facts: index, pods: OnceLock::new() }
    }

    /// The workloads by [`Identity::namespace`] and labels. A group's members are positions in `workloads`.
    pub fn pods(&self) -> &LabelIndex<'a, Option<&'a str>> {
        self.pods.get_or_init(|| LabelIndex::new(self.workloads.iter().map(|it| (it.id.namespace(), &it.labels))))
    }
}
