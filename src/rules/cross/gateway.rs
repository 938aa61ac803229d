//! Routes that do not attach to their Gateway.

use rustc_hash::FxHashSet;

use super::{
    at,
    backends::target_site,
    directory::{Directory, Evidence},
    world::{World, describe},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule, alternatives},
    index::{Allowed, Gateway, Labels, Listener, Maybe, NAMESPACE_NAME_LABEL, Parent, Route},
    source::Place,
};

pub fn check(world: &World<'_>, findings: &mut Vec<Finding>) {
    let gateways = Directory::of(world, world.index.gateways.iter().copied(), |gateway| &gateway.id);
    let parents =
        || world.index.routes.iter().flat_map(|&route| route.parents.iter().map(move |parent| (route, parent)));
    let used: FxHashSet<&str> = parents().map(|(_, parent)| parent.name.value.as_str()).collect();
    for (route, parent) in parents() {
        let (site, name) = (target_site(world.site(&route.id), &parent.namespace), parent.name.value.as_str());
        let found = gateways.find(site, name);
        if !found.is_empty() {
            let refusals: Option<Vec<_>> = found.iter().map(|gateway| refusal(world, route, parent, gateway)).collect();
            findings.extend(refusals.into_iter().flatten().take(1));
            continue;
        }
        let evidence = gateways.explain_missing(world, &route.id, site, name, |_, name| used.contains(name));
        if let Some(evidence) = evidence.filter(|it| !matches!(it, Evidence::Neighbour(_))) {
            let message = format!(
                "there is no Gateway {}{}, so the route gets no traffic from it",
                Quoted(name),
                site.in_namespace()
            );
            let finding =
                at(&route.id, parent.name.place, field(parent, ".name")).finding(Rule::MissingParent, message);
            findings.push(evidence.add_to(finding, "give the parent that `namespace`"));
        }
    }
}

fn field(parent: &Parent, rest: &str) -> String {
    format!("spec.parentRefs[{}]{rest}", parent.position)
}

/// Why no listener of a gateway takes the route, if that is sure.
fn refusal<'a>(world: &World<'a>, route: &'a Route, parent: &Parent, gateway: &'a Gateway) -> Option<Finding> {
    if gateway.listeners.is_open || gateway.listeners.is_empty() || parent.section.value == Maybe::Unknown {
        return None;
    }
    let name = || describe(&gateway.id);
    let mut listeners: Vec<&Listener> = gateway.listeners.iter().collect();
    if let Some(section) = parent.section.value.get() {
        listeners.retain(|listener| listener.name.value == *section);
        if listeners.is_empty() {
            let names: Vec<&str> = gateway.listeners.iter().take(8).map(|it| it.name.value.as_str()).collect();
            let message = format!("{} has no listener {}, so the route does not attach", name(), Quoted(section));
            let finding = at(&route.id, parent.section.place, field(parent, ".sectionName"))
                .finding(Rule::MissingParent, message);
            return Some(
                finding
                    .with_related(gateway.listeners_place, "its listeners")
                    .with_help(format!("write {}", alternatives(&names))),
            );
        }
    }
    if let Some(port) = &parent.port {
        listeners.retain(|listener| listener.port.is_none_or(|it| it == port.value));
        if listeners.is_empty() {
            let which = parent.section.value.get().map(|it| format!(" {}", Quoted(it))).unwrap_or_default();
            let message =
                format!("{} has no listener{which} on port {}, so the route does not attach", name(), port.value);
            let finding = at(&route.id, port.place, field(parent, ".port")).finding(Rule::MissingParent, message);
            return Some(
                finding
                    .with_related(gateway.listeners_place, "its listeners")
                    .with_help("give a listener's port, or leave `port` out"),
            );
        }
    }
    let closest = listeners.iter().copied().find(|it| suits_kind(it, &route.id.kind)).or(listeners.first().copied())?;
    listeners.retain(|listener| objection(world, route, gateway, listener).is_none());
    let Some(first) = listeners.first() else {
        let (place, note, help) = objection(world, route, gateway, closest)?;
        let message = format!("{} does not allow this route, so it does not attach", name());
        let finding = at(&route.id, parent.name.place, field(parent, ".name")).finding(Rule::RouteNotAllowed, message);
        return Some(finding.with_related(place, note).with_help(help));
    };
    let hostname = route.hostnames.first().filter(|_| !route.hostnames.is_open)?;
    let fits = |listener: &&Listener| {
        listener.hostname.value.get().is_none_or(|own| route.hostnames.iter().any(|it| hostnames_meet(own, &it.value)))
    };
    if listeners.iter().any(fits) {
        return None;
    }
    let message = format!(
        "{} fits no listener of {} that the route names, so it does not attach",
        Quoted(&hostname.value),
        name()
    );
    let finding = at(&route.id, hostname.place, "spec.hostnames[0]").finding(Rule::HostnameMismatch, message);
    let own = Quoted(first.hostname.value.or("").unwrap_or_default());
    Some(
        finding
            .with_related(first.hostname.place, "the listener takes only this")
            .with_help(format!("use a hostname that {own} covers, or another listener")),
    )
}

/// Where a listener shuts the route out, what that says, and what to do.
fn objection<'a>(
    world: &World<'a>,
    route: &'a Route,
    gateway: &Gateway,
    listener: &Listener,
) -> Option<(Place, String, &'static str)> {
    if !suits_kind(listener, &route.id.kind) {
        let note = format!("listener {} takes no {}", Quoted(&listener.name.value), Quoted(&route.id.kind));
        let place = if listener.kinds.value.is_empty() { listener.name.place } else { listener.kinds.place };
        return Some((place, note, "attach it to a listener whose protocol and `allowedRoutes.kinds` suit it"));
    }
    let own = route.id.namespace.get()?;
    let note = match &listener.namespaces.value {
        Allowed::Any => return None,
        Allowed::Same => {
            let home = gateway.id.namespace.get().filter(|&home| home != own)?;
            format!("takes routes only from namespace {}", Quoted(home))
        }
        Allowed::Selected(selector) => {
            let declared = world.namespaces_named(own, world.site(&route.id));
            let by_name = selector.terms.iter().filter(|term| term.key.as_str() == NAMESPACE_NAME_LABEL);
            let is_shut_out = by_name.into_iter().any(|term| term.holds(&Labels::of_namespace(own)) == Some(false))
                || !declared.is_empty() && declared.iter().all(|it| selector.matches(&it.labels) == Some(false));
            is_shut_out.then(|| format!("takes routes only from namespaces with {}", Quoted(&selector.to_string())))?
        }
    };
    Some((listener.namespaces.place, note, "widen the listener's `allowedRoutes.namespaces` to the route's namespace"))
}

fn suits_kind(listener: &Listener, kind: &str) -> bool {
    let kinds = &listener.kinds.value;
    if !kinds.is_surely_empty() {
        return kinds.is_open || kinds.iter().any(|listed| listed.as_str() == kind);
    }
    match listener.protocol.or("") {
        Some("HTTP" | "HTTPS") => !matches!(kind, "TCPRoute" | "UDPRoute" | "TLSRoute"),
        Some("TLS" | "TCP") => !matches!(kind, "HTTPRoute" | "GRPCRoute" | "UDPRoute"),
        Some("UDP") => kind == "UDPRoute",
        _ => true,
    }
}

/// A wildcard stands for one label or more.
fn hostnames_meet(a: &str, b: &str) -> bool {
    let covers = |wide: &str, narrow: &str| wide.strip_prefix('*').is_some_and(|suffix| narrow.ends_with(suffix));
    a == b || covers(a, b) || covers(b, a)
}
