//! Follows the references in the table, and reports a target that is missing or lacks the port or key that is needed.

use super::{
    At, at, for_each, names,
    offers::{offer, suggest},
    resolver::{Lookup, target_site},
    selectors,
    site::{Site, describe},
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule, alternatives, nearest},
    index::{
        Fact, Identity, Keys, Maybe, Name, Placed, PortRef, Service,
        references::{Complaint, Link, NameLink, Part, Reference, Spelling},
    },
    model::service::ServiceType,
    schema::Context,
};

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    for_each(&world.index.references, cx, |owner, cx| {
        for reference in &owner.all {
            match (&reference.link, reference.row.if_missing) {
                (Link::Name(link), Some(complaint))
                    if !link.is_optional && reference.row.spelling != Spelling::Traefik =>
                {
                    follow_name(world, &owner.id, (reference, link), complaint, cx);
                }
                (Link::Selector(link), Some(complaint)) if complaint.rule == Rule::SelectorMatchesNothing => {
                    let subject = at(&owner.id, link.selector.place, &*reference.path);
                    selectors::for_own_pods(world, subject, &link.selector, complaint, cx);
                }
                // Monitors and Traefik's names have topics of their own.
                _ => {}
            }
        }
    });
}

fn follow_name<'a>(
    world: &World<'a>,
    owner: &'a Identity,
    (reference, link): (&'a Reference, &'a NameLink),
    complaint: Complaint,
    cx: &mut Context<'_>,
) {
    let site = world.site_in(reference.row.target, target_site(world.site(owner), &link.namespace.value));
    let follow = if complaint.rule == Rule::MissingReference { names::follow } else { follow_to_neighbour };
    let Some(found) = follow(world, owner, (reference, link), site, complaint, cx) else { return };
    for (part, path) in &link.parts {
        let subject = || at(owner, part.place, &**path);
        match (&part.value, found[0]) {
            (Part::Port(port), Fact::Service(service)) if found.iter().all(|it| lacks_port(it, port)) => {
                missing_port(service, port, subject(), cx);
            }
            (Part::Key(key), source)
                if found.iter().all(|it| lacks_key(it, key) && !world.may_be_replaced(it.id())) =>
            {
                source.keys().into_iter().for_each(|source| missing_key(source, key, subject(), complaint.outcome, cx));
            }
            _ => {}
        }
    }
}

/// For a target that is deployed with what refers to it, as a rule. Gives the objects that the name finds, if any.
fn follow_to_neighbour<'a>(
    world: &World<'a>,
    owner: &'a Identity,
    (reference, link): (&'a Reference, &'a NameLink),
    site: Site<'a>,
    Complaint { rule, outcome, across }: Complaint,
    cx: &mut Context<'_>,
) -> Option<Vec<&'a Fact>> {
    let (target, name) = (reference.row.target, link.name.value.as_str());
    let kind = link.kind.as_ref().map_or(target.kinds[0], |kind| &kind.value);
    let field = |place, field: &str| at(owner, place, reference.path_to(field));
    let missing = || format!("there is no {kind} {}{}, so {outcome}", Quoted(name), site.in_namespace());
    let found = match world.resolve_name(owner, target, site, name) {
        Lookup::Found(found) => found,
        Lookup::Missing { near } => {
            let near = near?;
            near.add_to(cx.report(rule, field(link.name.place, link.field), missing()), &link.name, across);
            return None;
        }
        Lookup::Unknown(why) => {
            world.doubt(link.name.place, format_args!("{kind} {}", Quoted(name)), why);
            return None;
        }
    };
    let other = found[0].id();
    if let Some(wanted) = &link.kind
        && found.iter().all(|it| it.id().kind != wanted.value)
        && world.site(other).folder == site.folder
        && world.why_supplied(site, [name]).is_none()
    {
        let report = cx
            .report(rule, field(wanted.place, "kind"), missing())
            .label(other.place, format!("{} is here", describe(other)));
        let report = report.help(format!("write `kind: {}`", other.kind));
        // A kind of another group needs another `apiVersion` too.
        if other.group.as_str() == "apps" && wanted.value.as_str() != "Rollout" {
            offer(report, wanted, &other.kind);
        }
    }
    Some(found)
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
    fact.keys().is_some_and(|source| !source.keys.is_open && source.keys.binary_search(key).is_err())
}

fn missing_key(source: &Keys, key: &Name, subject: At<'_>, outcome: &str, cx: &mut Context<'_>) {
    let keys: Vec<&str> = source.keys.iter().take(256).map(|key| key.as_str()).collect();
    let message = format!("{} has no key {}, so {outcome}", describe(&source.id), Quoted(key));
    let written = Placed { value: key.clone(), place: subject.place };
    let report = cx.report(Rule::MissingKey, subject, message).label(source.place, "its keys");
    match nearest(key, keys.iter().copied()) {
        Some(meant) => suggest(report, &written, meant),
        None if keys.len() <= 4 => _ = report.help(format!("add the key, or use {}", alternatives(&keys))),
        None => _ = report.help("add the key, or set `optional: true`"),
    }
}
