//! Whatever runs pods.

use std::net::IpAddr;

use super::{Identity, Labels, List, Maybe, Name, Placed, Protocol, labels::Controller, port_number, value::position};
use crate::{
    model::{meta::Meta, workload::is_sidecar},
    schema::{Field, Object},
    source::Place,
    syntax::address::Address,
    yaml::Kind,
};

/// A Pod, or one pod template of a controller or a custom resource.
#[derive(Clone, Debug)]
pub struct Workload {
    pub id: Identity,
    /// The namespace and the name as they are written, if one of them is unknown or generated.
    pub stand_in: Option<Box<[Name; 2]>>,
    /// The controller of a Pod.
    pub owner: Option<Box<Owner>>,
    /// The addresses in a Pod's status.
    pub addresses: Box<[IpAddr]>,
    /// Of the pods.
    pub labels: Labels,
    pub labels_place: Place,
    /// Of the containers and the sidecars.
    pub ports: List<ContainerPort>,
    pub host_network: Option<bool>,
    /// False under a `dnsPolicy` that sends look-ups elsewhere.
    pub uses_cluster_dns: bool,
    /// A mesh or the like is asked to add containers.
    pub is_injected: bool,
    /// The keys of ConfigMaps and Secrets that the pods cannot start without.
    pub key_uses: Box<[KeyUse]>,
    /// The path of the pod's spec in the object.
    pub spec_path: Name,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: Maybe<Name>,
    pub name: Maybe<Name>,
}

#[derive(Clone, Debug)]
pub struct ContainerPort {
    pub name: Option<Name>,
    pub number: u16,
    pub protocol: Protocol,

    /// Of the number.
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct KeyUse {
    pub is_secret: bool,
    pub source: Name,
    pub key: Placed<Name>,
    /// The path below the pod's spec, with `[]` for each of `positions`.
    pub path: &'static str,
    pub positions: [u32; 3],
}

impl Workload {
    /// `template` has the pod's `metadata` and `spec`.
    fn read(id: Identity, template: Field<'_>, spec_path: &str, controller: Controller) -> Workload {
        let (meta, spec) = (Meta::of(template), template.get("spec"));
        let host_network = spec.get("hostNetwork").bool_or(false);
        let uses_cluster_dns = match spec.get("dnsPolicy").str_or("ClusterFirst") {
            Some("ClusterFirst") => host_network == Some(false),
            policy => policy == Some("ClusterFirstWithHostNet"),
        };
        let labels = meta.labels();
        let mut marks = meta.0.get("annotations").entries().chain(labels.entries());
        let is_named = id.name().is_some() && id.namespace().is_some();
        Workload {
            id,
            stand_in: (!is_named).then(|| stand_in(Meta::of(template.root())).into()),
            owner: None,
            addresses: Box::default(),
            labels: Labels::of(labels).controlled_by(controller),
            labels_place: labels.place(),
            ports: ports(spec),
            host_network,
            uses_cluster_dns,
            is_injected: marks.any(|(key, value)| asks_for_injection(key, value.str())),
            key_uses: key_uses(spec),
            spec_path: spec_path.into(),
        }
    }

    fn pod(root: Field<'_>, id: Identity) -> Workload {
        let mut owners = Meta::of(root).0.get("ownerReferences").items();
        let owner = owners.find(|owner| owner.get("controller").bool() == Some(true));
        let status = root.get("status");
        let written = status.get("podIPs").items().map(|item| item.get("ip")).chain([status.get("podIP")]);
        let mut addresses: Vec<IpAddr> = written.filter_map(|ip| Some(Address::parse(ip.str()?)?.ip)).collect();
        addresses.sort_unstable();
        addresses.dedup();
        Workload {
            owner: owner.map(|it| Owner { kind: Maybe::of(it.get("kind")), name: Maybe::of(it.get("name")) }.into()),
            addresses: addresses.into(),
            ..Workload::read(id, root, "spec", Controller::None)
        }
    }

    /// A workload of a built-in kind.
    pub(super) fn built_in(object: &Object<'_>, id: Identity) -> Workload {
        let (root, name) = (object.field(), id.name.get().cloned());
        let spec = root.get("spec");
        let controller = match object.kind {
            "Pod" => return Workload::pod(root, id),
            "CronJob" => {
                let template = spec.get("jobTemplate").get("spec").get("template");
                return Workload::read(id, template, "spec.jobTemplate.spec.template.spec", Controller::CronJob(name));
            }
            "Deployment" => Controller::Deployment,
            "DaemonSet" => Controller::DaemonSet,
            "StatefulSet" => Controller::StatefulSet(name),
            "Job" => Controller::Job(name),
            _ => Controller::None,
        };
        Workload::read(id, spec.get("template"), "spec.template.spec", controller)
    }

    /// One workload for each pod template in a custom resource.
    pub(super) fn custom(object: &Object<'_>, id: &Identity) -> Vec<Workload> {
        let Some(top) = object.field().get("spec").node() else { return Vec::new() };
        let is_rollout = (object.group(), object.kind) == ("argoproj.io", "Rollout");
        let lists = top.descendants().filter(|node| node.kind() == Kind::List && node.key() == "containers");
        let specs = lists.filter_map(|list| list.parent()).filter(|spec| spec.key() == "spec" && spec.id() != top.id());
        let read = |spec| {
            let spec = object.field_at(spec);
            let controller = if is_rollout { Controller::Rollout } else { Controller::None };
            let mut workload = Workload::read(id.clone(), spec.parent(), &spec.path(), controller);
            // A Rollout labels its pods by the part that they play for the moment.
            let mut roles = top.get("strategy").filter(|_| is_rollout).into_iter().flat_map(|node| node.descendants());
            workload.labels.is_open |= roles.any(|node| node.key().ends_with("Metadata"));
            workload
        };
        specs.map(read).collect()
    }

    /// The port with this name, whatever its protocol.
    pub fn port_named(&self, name: &str) -> Option<&ContainerPort> {
        self.ports.iter().find(|port| port.name.as_deref() == Some(name))
    }
}

fn stand_in(meta: Meta<'_>) -> [Name; 2] {
    let written = |key| meta.0.get(key).written().map(|node| node.text()).filter(|text| !text.is_empty());
    [written("namespace"), written("name").or_else(|| written("generateName"))].map(|text| text.unwrap_or("").into())
}

/// Whether a label or an annotation asks a webhook to add a container to pods.
pub fn asks_for_injection(key: &str, value: Option<&str>) -> bool {
    let is_switch = key.contains("inject") || key.starts_with("dapr.io/") || key == "istio.io/rev";
    is_switch && !matches!(value, Some("false" | "disabled"))
}

fn ports(spec: Field<'_>) -> List<ContainerPort> {
    let (mut ports, mut is_open) = (Vec::new(), false);
    for (containers, is_init) in [(spec.get("containers"), false), (spec.get("initContainers"), true)] {
        is_open |= containers.is_partial();
        for container in containers.items() {
            let declared = container.get("ports");
            if is_init && is_sidecar(container) != Some(true) {
                is_open |= is_sidecar(container).is_none() && !declared.is_absent();
                continue;
            }
            is_open |= declared.is_partial();
            ports.reserve_exact(declared.node().map_or(0, |list| list.len()));
            for port in declared.items() {
                let (number, name) = (port.get("containerPort"), port.get("name"));
                let known = port_number(number).zip(Protocol::of(port));
                is_open |= known.is_none() || name.is_opaque();
                let (name, place) = (Name::of(name), number.place());
                ports.extend(known.map(|(number, protocol)| ContainerPort { name, number, protocol, place }));
            }
        }
    }
    List::new(ports, is_open)
}

fn key_uses(spec: Field<'_>) -> Box<[KeyUse]> {
    let mut uses = Vec::new();
    let mut add = |source: Field<'_>, name: &'static str, key: Field<'_>, path: &'static str, positions| {
        let is_needed = source.get("optional").bool_or(false) == Some(false);
        if let (true, Some(source), Some(key)) = (is_needed, Name::of(source.get(name)), Placed::name(key)) {
            uses.push(KeyUse { is_secret: path.contains("secret"), source, key, path, positions });
        }
    };
    let variables = [
        ("containers", "configMapKeyRef", "containers[].env[].valueFrom.configMapKeyRef.key"),
        ("containers", "secretKeyRef", "containers[].env[].valueFrom.secretKeyRef.key"),
        ("initContainers", "configMapKeyRef", "initContainers[].env[].valueFrom.configMapKeyRef.key"),
        ("initContainers", "secretKeyRef", "initContainers[].env[].valueFrom.secretKeyRef.key"),
    ];
    for list in ["containers", "initContainers"] {
        for container in spec.get(list).items() {
            for variable in container.get("env").items() {
                for (reference, source) in variable.get("valueFrom").entries() {
                    if let Some((.., path)) = variables.iter().find(|row| (row.0, row.1) == (list, reference)) {
                        add(source, "name", source.get("key"), path, [position(container), position(variable), 0]);
                    }
                }
            }
        }
    }
    for volume in spec.get("volumes").items() {
        let direct = [
            (volume.get("configMap"), "name", "volumes[].configMap.items[].key"),
            (volume.get("secret"), "secretName", "volumes[].secret.items[].key"),
        ];
        for (source, name, path) in direct {
            for item in source.get("items").items() {
                add(source, name, item.get("key"), path, [position(volume), position(item), 0]);
            }
        }
        for part in volume.get("projected").get("sources").items() {
            let projected = [
                (part.get("configMap"), "volumes[].projected.sources[].configMap.items[].key"),
                (part.get("secret"), "volumes[].projected.sources[].secret.items[].key"),
            ];
            for (source, path) in projected {
                for item in source.get("items").items() {
                    add(source, "name", item.get("key"), path, [position(volume), position(part), position(item)]);
                }
            }
        }
    }
    uses.into()
}
