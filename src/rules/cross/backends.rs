//! The Services that Ingresses and routes send requests to.

use rustc_hash::FxHashSet;

use super::{
    at,
    directory::{Directory, Evidence},
    world::{Site, World, describe},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    index::{Backend, Identity, Maybe, Name, Placed, PortRef, Service},
    model::service::ServiceType,
    syntax::name::Form,
};

/// Where in its object a backend is written.
#[derive(Clone, Copy)]
pub enum Slot {
    Default,
    IngressPath([u32; 2]),
    Route([u32; 2]),
}

impl Slot {
    pub fn field(self, name: &str) -> String {
        match self {
            Self::Default => format!("spec.defaultBackend.service.{name}"),
            Self::IngressPath([rule, path]) => format!("spec.rules[{rule}].http.paths[{path}].backend.service.{name}"),
            Self::Route([rule, backend]) => format!("spec.rules[{rule}].backendRefs[{backend}].{name}"),
        }
    }
}

fn references<'a>(world: &World<'a>) -> impl Iterator<Item = (&'a Identity, &'a Backend, Slot)> {
    let ingresses = world.index.ingresses.iter().flat_map(|ingress| {
        let paths = ingress.paths.iter().map(|path| (&ingress.id, &path.backend, Slot::IngressPath(path.positions)));
        ingress.default_backend.iter().map(|backend| (&ingress.id, backend, Slot::Default)).chain(paths)
    });
    let routes = world
        .index
        .routes
        .iter()
        .flat_map(|it| it.backends.iter().map(|(backend, at)| (&it.id, backend, Slot::Route(*at))));
    ingresses.chain(routes)
}

/// Where a reference with an optional namespace points.
pub fn target_site<'a>(from: Site<'a>, namespace: &'a Maybe<Name>) -> Site<'a> {
    if *namespace == Maybe::Unset { from } else { Site { space: namespace.as_deref(), ..from } }
}

pub fn check(world: &World<'_>, findings: &mut Vec<Finding>) {
    if references(world).next().is_none() {
        return;
    }
    let services = Directory::of(world, world.index.services.iter().copied(), |service| &service.id);
    let used: FxHashSet<_> =
        references(world).map(|(id, it, _)| (world.site(id).folder, it.name.value.as_str())).collect();
    for (id, backend, slot) in references(world) {
        let (site, name) = (target_site(world.site(id), &backend.namespace.value), backend.name.value.as_str());
        let found = services.find(site, name);
        if !found.is_empty() {
            findings.extend(backend.port.as_ref().and_then(|port| missing_port(id, port, slot, &found)));
            continue;
        }
        let evidence =
            services.explain_missing(world, id, site, name, |site, name| used.contains(&(site.folder, name)));
        // An invalid name is an error already.
        let Some(evidence) = evidence.filter(|_| Form::DnsLabel.check(name).is_ok()) else { continue };
        if matches!(evidence, Evidence::Neighbour(_)) && site != world.site(id) {
            continue;
        }
        let message = format!("there is no Service {}{}, so these requests fail", Quoted(name), site.in_namespace());
        let across = match slot {
            Slot::Route(_) => "give the backend that `namespace`, and allow it there with a ReferenceGrant",
            _ => "an Ingress reaches only the Services of its own namespace",
        };
        let finding = at(id, backend.name.place, slot.field("name")).finding(Rule::MissingBackend, message);
        findings.push(evidence.add_to(finding, across));
    }
}

fn missing_port(id: &Identity, port: &Placed<PortRef>, slot: Slot, services: &[&Service]) -> Option<Finding> {
    let lacks = |service: &&Service| {
        let has_unknown_name = service.ports.iter().any(|port| port.name == Maybe::Unknown);
        service.service_type != Some(ServiceType::ExternalName)
            && !(service.ports.is_empty() || service.ports.is_open || has_unknown_name)
            && service.ports_for(&port.value).next().is_none()
    };
    let service = services.first().filter(|_| services.iter().all(lacks))?;
    let field = match (slot, &port.value) {
        (Slot::Route(_), _) => "port",
        (_, PortRef::Number(_)) => "port.number",
        (_, PortRef::Name(_)) => "port.name",
    };
    let help = match service.ports.iter().find(|it| it.target.as_ref() == Some(&port.value)) {
        Some(meant) => format!("{} is the pod's port: use the Service's, number {}", port.value, meant.number),
        None => {
            let offered = service.ports.iter().take(8).map(|it| match it.name.get() {
                Some(name) => format!("{} ({})", it.number, Quoted(name)),
                None => it.number.to_string(),
            });
            format!("the Service has {}", offered.collect::<Vec<_>>().join(", "))
        }
    };
    let message = format!("{} has no port {}, so these requests fail", describe(&service.id), port.value);
    let finding = at(id, port.place, slot.field(field)).finding(Rule::MissingBackendPort, message);
    Some(finding.with_related(service.ports_place, "the Service's ports").with_help(help))
}
