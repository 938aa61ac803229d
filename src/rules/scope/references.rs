//! Follows the references in the table, and reports a target that is missing or lacks the port or key that is needed.

use super::{
    At, at, for_each,
    resolver::{Lookup, target_site},
    selectors,
    site::describe,
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule, alternatives, nearest},
    index::{
        Fact, Identity, Keys, Maybe, Name, PortRef, Service,
        references::{Complaint, Link, NameLink, Part, Reference},
    },
    model::service::ServiceType,
    schema::Context,
};

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    for_each(&world.index.references, cx, |owner, cx| {
        for reference in &owner.all {
            match (&reference.link, reference.row.if_missing) {
                (Link::Name(link), _) => follow_name(world, &owner.id, reference, link, cx),
                (Link::Selector(selector), Some(complaint)) => {
                    let subject = at(&owner.id, selector.place, &*reference.path);
                    selectors::for_own_pods(world, subject, selector, complaint, cx);
                }
                (Link::Selector(_), None) => {}
            }
        }
    });
}

fn follow_name<'a>(
    world: &World<'a>,
    owner: &'a Identity,
    reference: &'a Reference,
    link: &'a NameLink,
    cx: &mut Context<'_>,
) {
    let (row, name) = (reference.row, link.name.value.as_str());
    let site = target_site(world.site(owner), &link.namespace.value);
    // Nothing is said of a target that is not there, so the search for it can stop early.
    if row.if_missing.is_none() && world.find(row.target, site, name).is_empty() {
        return;
    }
    let kind = link.kind.as_ref().map_or(row.target.kinds[0], |kind| &kind.value);
    let field = |place, field: &str| at(owner, place, format!("{}.{field}", reference.path));
    let missing = |outcome| format!("there is no {kind} {}{}, so {outcome}", Quoted(name), site.in_namespace());
    let found = match (world.resolve_name(owner, row.target, site, name), row.if_missing) {
        (Lookup::Found(found), _) => found,
        (Lookup::Missing { near: Some(near) }, Some(Complaint { rule, outcome, across })) => {
            return near.add_to(cx.report(rule, field(link.name.place, link.field), missing(outcome)), across);
        }
        (Lookup::Missing { .. }, _) => return,
        (Lookup::Unknown(why), _) => return world.doubt(link.name.place, format_args!("{kind} {}", Quoted(name)), why),
    };
    let other = found[0].id();
    if let Some((wanted, complaint)) = link.kind.as_ref().zip(row.if_missing)
        && found.iter().all(|it| it.id().kind != wanted.value)
        && world.site(other).folder == site.folder
        && world.why_supplied(site, [name]).is_none()
    {
        cx.report(complaint.rule, field(wanted.place, "kind"), missing(complaint.outcome))
            .label(other.place, format!("{} is here", describe(other)))
            .help(format!("write `kind: {}`", other.kind));
    }
    for (part, path) in &link.parts {
        let subject = || at(owner, part.place, &**path);
        match (&part.value, found[0]) {
            (Part::Port(port), Fact::Service(service)) if found.iter().all(|it| lacks_port(it, port)) => {
                missing_port(service, port, subject(), cx);
            }
            (Part::Key(key), Fact::Keys(source)) if found.iter().all(|it| lacks_key(it, key)) => {
                missing_key(source, key, subject(), cx);
            }
            _ => {}
        }
    }
}

fn lacks_port(fact: &Fact, port: &PortRef) -> bool {
    let Fact::Service(service) = fact else { return false };
    let has_unknown_name = service.ports.iter().any(|port| port.name == Maybe::Unknown);
    service.service_type.is_some_and(|it| it != ServiceType::ExternalName)
        && !(service.ports.is_empty() || service.ports.is_open || has_unknown_name)
        && service.ports_for(port).next().is_none()
}

fn missing_port(service: &Service, port: &PortRef, subject: At<'_>, cx: &mut Context<'_>) {
    let help = match service.ports.iter().find(|it| it.target.as_ref() == Some(port)) {
        Some(meant) => format!("{port} is the pod's port: use the Service's, number {}", meant.number),
        None => {
            let offered = service.ports.iter().take(8).map(|it| match it.name.get() {
                Some(name) => format!("{} ({})", it.number, Quoted(name)),
                None => it.number.to_string(),
            });
            format!("the Service has {}", offered.collect::<Vec<_>>().join(", "))
        }
    };
    let message = format!("{} has no port {port}, so these requests fail", describe(&service.id));
    cx.report(Rule::MissingBackendPort, subject, message).label(service.ports_place, "the Service's ports").help(help);
}

fn lacks_key(fact: &Fact, key: &Name) -> bool {
    matches!(fact, Fact::Keys(source) if !source.keys.is_open && source.keys.binary_search(key).is_err())
}

fn missing_key(source: &Keys, key: &Name, subject: At<'_>, cx: &mut Context<'_>) {
    let keys: Vec<&str> = source.keys.iter().take(256).map(|key| key.as_str()).collect();
    let help = match nearest(key, keys.iter().copied()) {
        Some(meant) => format!("did you mean {}?", Quoted(meant)),
        None if keys.len() <= 4 => format!("add the key, or use {}", alternatives(&keys)),
        None => "add the key, or set `optional: true`".to_owned(),
    };
    let message = format!("{} has no key {}, so the pod cannot start", describe(&source.id), Quoted(key));
    cx.report(Rule::MissingKey, subject, message).label(source.place, "its keys").help(help);
}
