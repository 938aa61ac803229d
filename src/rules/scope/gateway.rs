//! Routes and ListenerSets that do not attach to their parent.

use super::{At, at, resolver::target_site, site::describe, world::World};
use crate::{
    diagnostic::{Quoted, Rule, alternatives},
    index::{
        Allowed, Fact, Identity, Labels, List, Listener, Maybe, NAMESPACE_NAME_LABEL, Parent, Route,
        references::{EARLY_LISTENER_SET, GATEWAY, LISTENER_SET, Target},
    },
    schema::Context,
    source::Place,
};

/// A Gateway or a ListenerSet.
pub struct Front<'a> {
    pub id: &'a Identity,
    pub listeners: &'a List<Listener>,
    listeners_place: Place,
}

impl<'a> Front<'a> {
    fn of(fact: &'a Fact) -> Option<Front<'a>> {
        let (listeners, listeners_place) = match fact {
            Fact::Gateway(gateway) => (&gateway.listeners, gateway.listeners_place),
            Fact::ListenerSet(set) => (&set.listeners, set.listeners.first().map_or(set.id.place, |it| it.name.place)),
            _ => return None,
        };
        Some(Front { id: fact.id(), listeners, listeners_place })
    }
}

/// Each parent of a route, with what its name may mean.
pub fn fronts<'a>(world: &World<'a>, route: &'a Route) -> impl Iterator<Item = (&'a Parent, Vec<Front<'a>>)> {
    static GATEWAYS: [&Target; 1] = [&GATEWAY];
    static SETS: [&Target; 2] = [&LISTENER_SET, &EARLY_LISTENER_SET];
    let parents =
        route.parents.iter().map(|it| (it, &GATEWAYS[..])).chain(route.set_parents.iter().map(|it| (it, &SETS[..])));
    parents.map(move |(parent, targets)| {
        let site = target_site(world.site(&route.id), &parent.namespace);
        let found = targets.iter().flat_map(|target| world.find(target, site, &parent.name.value));
        (parent, found.filter_map(Front::of).collect())
    })
}

pub fn check<'a>(world: &World<'a>, cx: &mut Context<'_>) {
    // Where the name may mean several parents, each must refuse.
    let mut report = |refusals: Option<Vec<Refusal<'a>>>| {
        if let Some(Refusal { rule, subject, message, label, help }) = refusals.into_iter().flatten().next() {
            cx.report(rule, subject, message).label(label.0, label.1).help(help);
        }
    };
    for &route in &world.index.routes {
        for (parent, fronts) in fronts(world, route) {
            report(fronts.iter().map(|front| refusal(world, route, parent, front)).collect());
        }
    }
    for &set in &world.index.listener_sets {
        let Some(parent) = &set.parent else { continue };
        let gateways = world.find(&GATEWAY, target_site(world.site(&set.id), &parent.namespace), &parent.name.value);
        report(gateways.into_iter().map(|gateway| refusal_of_set(world, &set.id, parent, gateway)).collect());
    }
}

fn refusal_of_set<'a>(world: &World<'a>, set: &'a Identity, parent: &Parent, gateway: &'a Fact) -> Option<Refusal<'a>> {
    let Fact::Gateway(gateway) = gateway else { return None };
    let note = match &gateway.allowed_sets.value {
        None => "takes no ListenerSet".into(),
        Some(allowed) => format!("takes ListenerSets only from {}", only_from(world, allowed, &gateway.id, set)?),
    };
    Some(Refusal {
        rule: Rule::RouteNotAllowed,
        subject: at(set, parent.name.place, "spec.parentRef.name"),
        message: format!("{} does not allow this ListenerSet, so it does not attach", describe(&gateway.id)),
        label: (gateway.allowed_sets.place, note),
        help: "widen the Gateway's `allowedListeners.namespaces` to this namespace: by default it is `None`".into(),
    })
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
fn refusal<'a>(world: &World<'a>, route: &'a Route, parent: &Parent, gateway: &Front<'a>) -> Option<Refusal<'a>> {
    if gateway.listeners.is_open || gateway.listeners.is_empty() || parent.section.value == Maybe::Unknown {
        return None;
    }
    let name = || describe(gateway.id);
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
    listeners.retain(|listener| objection(world, route, gateway.id, listener).is_none());
    let Some(first) = listeners.first() else {
        let (place, note, help) = objection(world, route, gateway.id, closest)?;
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
pub fn objection<'a>(
    world: &World<'a>,
    route: &'a Route,
    owner: &Identity,
    listener: &Listener,
) -> Option<(Place, String, &'static str)> {
    if !suits_kind(listener, &route.id.kind) {
        let note = format!("listener {} takes no {}", Quoted(&listener.name.value), Quoted(&route.id.kind));
        let place = if listener.kinds.value.is_empty() { listener.name.place } else { listener.kinds.place };
        return Some((place, note, "attach it to a listener whose protocol and `allowedRoutes.kinds` suit it"));
    }
    let note = format!("takes routes only from {}", only_from(world, &listener.namespaces.value, owner, &route.id)?);
    Some((listener.namespaces.place, note, "widen the listener's `allowedRoutes.namespaces` to the route's namespace"))
}

/// The namespaces that `owner` allows, if the guest's surely is not among them.
fn only_from<'a>(world: &World<'a>, allowed: &Allowed, owner: &Identity, guest: &'a Identity) -> Option<String> {
    let own = guest.namespace.get()?;
    match allowed {
        Allowed::Any => None,
        Allowed::Same => {
            owner.namespace.get().filter(|&home| home != own).map(|home| format!("namespace {}", Quoted(home)))
        }
        Allowed::Selected(selector) => {
            let declared = world.namespaces_named(own, world.site(guest));
            let by_name = selector.terms.iter().filter(|term| term.key.as_str() == NAMESPACE_NAME_LABEL);
            let is_shut_out = by_name.into_iter().any(|term| term.holds(&Labels::of_namespace(own)) == Some(false))
                || !declared.is_empty() && declared.iter().all(|it| selector.matches(&it.labels) == Some(false));
            is_shut_out.then(|| format!("namespaces with {}", Quoted(&selector.to_string())))
        }
    }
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
pub fn hostnames_meet(a: &str, b: &str) -> bool {
    let covers = |wide: &str, narrow: &str| wide.strip_prefix('*').is_some_and(|suffix| narrow.ends_with(suffix));
    a == b || covers(a, b) || covers(b, a)
}
