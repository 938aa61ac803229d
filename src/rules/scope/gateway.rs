//! Routes that do not attach to their Gateway.

use super::{At, at, resolver::target_site, site::describe, world::World};
use crate::{
    diagnostic::{Quoted, Rule, alternatives},
    index::{
        Allowed, Fact, Gateway, Labels, Listener, Maybe, NAMESPACE_NAME_LABEL, Parent, Route, references::GATEWAY,
    },
    schema::Context,
    source::Place,
};

pub fn check<'a>(world: &World<'a>, cx: &mut Context<'_>) {
    for &route in &world.index.routes {
        for parent in route.parents.iter() {
            let site = target_site(world.site(&route.id), &parent.namespace);
            let refusal = |fact: &'a Fact| match fact {
                Fact::Gateway(gateway) => refusal(world, route, parent, gateway),
                _ => None,
            };
            // Where the name may mean several Gateways, each must refuse the route.
            let refusals: Option<Vec<_>> =
                world.find(&GATEWAY, site, &parent.name.value).into_iter().map(refusal).collect();
            if let Some(Refusal { rule, subject, message, label, help }) = refusals.into_iter().flatten().next() {
                cx.report(rule, subject, message).label(label.0, label.1).help(help);
            }
        }
    }
}

struct Refusal<'a> {
    rule: Rule,
    subject: At<'a>,
    message: String,
    label: (Place, String),
    help: String,
}

fn field(parent: &Parent, rest: &str) -> String {
    format!("spec.parentRefs[{}]{rest}", parent.position)
}

/// Why no listener of a gateway takes the route, if that is sure.
fn refusal<'a>(world: &World<'a>, route: &'a Route, parent: &Parent, gateway: &'a Gateway) -> Option<Refusal<'a>> {
    if gateway.listeners.is_open || gateway.listeners.is_empty() || parent.section.value == Maybe::Unknown {
        return None;
    }
    let name = || describe(&gateway.id);
    let all_listeners = || (gateway.listeners_place, "its listeners".into());
    let mut listeners: Vec<&Listener> = gateway.listeners.iter().collect();
    if let Some(section) = parent.section.value.get() {
        listeners.retain(|listener| listener.name.value == *section);
        if listeners.is_empty() {
            let names: Vec<&str> = gateway.listeners.iter().take(8).map(|it| it.name.value.as_str()).collect();
            let message = format!("{} has no listener {}, so the route does not attach", name(), Quoted(section));
            let subject = at(&route.id, parent.section.place, field(parent, ".sectionName"));
            let help = format!("write {}", alternatives(&names));
            return Some(Refusal { rule: Rule::MissingParent, subject, message, label: all_listeners(), help });
        }
    }
    if let Some(port) = &parent.port {
        listeners.retain(|listener| listener.port.is_none_or(|it| it == port.value));
        if listeners.is_empty() {
            let which = parent.section.value.get().map(|it| format!(" {}", Quoted(it))).unwrap_or_default();
            let message =
                format!("{} has no listener{which} on port {}, so the route does not attach", name(), port.value);
            let subject = at(&route.id, port.place, field(parent, ".port"));
            let help = "give a listener's port, or leave `port` out".into();
            return Some(Refusal { rule: Rule::MissingParent, subject, message, label: all_listeners(), help });
        }
    }
    // A listener whose port is unknown may not be the one that is meant, so its objections say nothing.
    if parent.port.is_some() && listeners.iter().all(|listener| listener.port.is_none()) {
        return None;
    }
    let closest = listeners.iter().copied().find(|it| suits_kind(it, &route.id.kind)).or(listeners.first().copied())?;
    listeners.retain(|listener| objection(world, route, gateway, listener).is_none());
    let Some(first) = listeners.first() else {
        let (place, note, help) = objection(world, route, gateway, closest)?;
        let message = format!("{} does not allow this route, so it does not attach", name());
        let subject = at(&route.id, parent.name.place, field(parent, ".name"));
        return Some(Refusal {
            rule: Rule::RouteNotAllowed,
            subject,
            message,
            label: (place, note),
            help: help.into(),
        });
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
    let own = Quoted(first.hostname.value.or("").unwrap_or_default());
    Some(Refusal {
        rule: Rule::HostnameMismatch,
        subject: at(&route.id, hostname.place, "spec.hostnames[0]"),
        message,
        label: (first.hostname.place, "the listener takes only this".into()),
        help: format!("use a hostname that {own} covers, or another listener"),
    })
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
