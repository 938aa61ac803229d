//! The Services that Ingresses and routes send requests to, and the grants for those in other namespaces.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Subject, at,
    directory::{Directory, Evidence},
    world::{SEARCH_LIMIT, Site, World, describe},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    index::{Backend, Grant, Identity, Maybe, Name, Placed, PortRef, Service},
    model::service::ServiceType,
    syntax::name::Form,
};

/// Where in its object a backend is written.
#[derive(Clone, Copy)]
enum Slot {
    Default,
    IngressPath([u32; 2]),
    Route([u32; 2]),
}

impl Slot {
    fn field(self, name: &str) -> String {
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
    grants(world, findings);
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

fn grants<'a>(world: &World<'a>, findings: &mut Vec<Finding>) {
    if world.index.routes.is_empty() && world.index.gateways.is_empty() {
        return;
    }
    let services = Directory::new(world.index.services.iter().map(|it| (world.site(&it.id), &it.id, &it.id)));
    let secrets = world.index.keys.iter().filter(|it| it.id.kind.as_str() == "Secret");
    let secrets = Directory::new(secrets.map(|it| (world.site(&it.id), &it.id, &it.id)));
    let grants = Grants::new(world);
    let mut check = |subject: Subject<'a>, namespace: &'a Placed<Maybe<Name>>, kind: &str, name: &'a str| {
        let (Some(own), Some(other)) = (subject.id.namespace.get(), namespace.value.get()) else { return };
        let site = target_site(world.site(subject.id), &namespace.value);
        if own == other
            || grants.may_allow(other, (&subject.id.kind, own), kind, name)
            || world.may_be_supplied(site, [])
        {
            return;
        }
        let targets = if kind == "Service" { &services } else { &secrets }.find(site, name);
        let target = targets.into_iter().find(|id| id.namespace == namespace.value);
        let grant =
            grants.any_in.get(other.as_str()).map(|it| (it.id.place, "this grant does not cover it".to_owned()));
        let Some((place, note)) = grant.or(target.map(|id| (id.place, format!("{} is here", describe(id))))) else {
            return;
        };
        let outcome = if kind == "Service" { "these requests fail" } else { "the listener has no certificate" };
        let message = format!("no ReferenceGrant in namespace {} allows this reference, so {outcome}", Quoted(other));
        let help = format!(
            "add one there, from kind {} in namespace {} to kind `{kind}`",
            Quoted(&subject.id.kind),
            Quoted(own)
        );
        findings.push(subject.finding(Rule::MissingReferenceGrant, message).with_related(place, note).with_help(help));
    };
    // A route whose parent is a Service belongs to a mesh, and needs no grant.
    for route in world.index.routes.iter().filter(|route| !route.parents.is_empty()) {
        for (backend, positions) in route.backends.iter().filter(|(it, _)| it.namespace.value.get().is_some()) {
            let subject = at(&route.id, backend.namespace.place, Slot::Route(*positions).field("namespace"));
            check(subject, &backend.namespace, "Service", &backend.name.value);
        }
    }
    for gateway in &world.index.gateways {
        for secret in gateway.certificates.iter() {
            let [listener, reference] = secret.positions;
            let field = format!("spec.listeners[{listener}].tls.certificateRefs[{reference}].namespace");
            check(at(&gateway.id, secret.namespace.place, field), &secret.namespace, "Secret", &secret.name);
        }
    }
}

/// A kind and its namespace.
type Source<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Grants<'a> {
    /// By the grant's namespace and by whom it is for, each `None` if it could be any.
    by_source: FxHashMap<(Option<&'a str>, Option<Source<'a>>), Vec<&'a Grant>>,
    any_in: FxHashMap<&'a str, &'a Grant>,
}

impl<'a> Grants<'a> {
    fn new(world: &World<'a>) -> Grants<'a> {
        let mut grants = Grants::default();
        for &grant in &world.index.grants {
            let namespace = grant.id.namespace.get().map(Name::as_str);
            let sources = grant.from.iter().map(|(kind, namespace)| Some((kind.as_str(), namespace.as_str())));
            for source in sources.chain(grant.from.is_open.then_some(None)) {
                grants.by_source.entry((namespace, source)).or_default().push(grant);
            }
            if let Some(namespace) = namespace {
                grants.any_in.entry(namespace).or_insert(grant);
            }
        }
        grants
    }

    fn may_allow(&self, namespace: &'a str, source: Source<'a>, kind: &str, name: &str) -> bool {
        let keys =
            [Some(namespace), None].into_iter().flat_map(|namespace| [(namespace, Some(source)), (namespace, None)]);
        let mut grants = keys.filter_map(|key| self.by_source.get(&key)).flatten();
        let covers = |(granted, only): &(Name, Maybe<Name>)| {
            granted.as_str() == kind && only.get().is_none_or(|it| it.as_str() == name)
        };
        grants.by_ref().take(SEARCH_LIMIT).any(|grant| grant.to.is_open || grant.to.iter().any(covers))
            || grants.next().is_some()
    }
}
