//! Ports in a NetworkPolicy that the pods do not listen on.

use super::{
    At, at,
    directory::equal_range,
    gather,
    selectors::peer_site,
    site::{SEARCH_LIMIT, describe},
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule, alternatives},
    index::{
        ContainerPort, Policy, PolicyPort, PolicyRule, PortRef, Ports, Protocol, Service, ServicePort, Target,
        Workload, asks_for_injection,
    },
    model::networking::Direction,
    schema::Context,
    source::Place,
    syntax::name::Form,
};

/// Each Service with the place of a workload that it selects, sorted by that.
type ServicesByWorkload<'a> = Vec<(Place, &'a Service)>;

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    let mut services = None;
    for policy in &world.index.policies {
        for direction in Direction::BOTH.into_iter().filter(|&it| policy.side(it).governs == Some(true)) {
            let rules = &policy.side(direction).rules;
            for (rule_at, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.ports.is_empty()) {
                let Some(pods) = destinations(world, policy, direction, rule) else { continue };
                for (port_at, port) in rule.ports.iter().enumerate() {
                    let field = || format!("spec.{}[{rule_at}].ports[{port_at}].port", direction.rules_field());
                    let subject = || at(&policy.id, port.place, field());
                    let Some(protocol) = port.protocol else { continue };
                    match port.ports {
                        Ports::Named(ref name) if has_known_ports(world, &pods) => {
                            lacking_port(&pods, name, protocol, subject, "this entry allows nothing", cx);
                        }
                        Ports::Range(first, last) if first == last && !declares(&pods, port) => {
                            let services = services.get_or_insert_with(|| services_by_workload(world));
                            service_port(services, &pods, rule, (protocol, first), subject, cx);
                        }
                        _ => {}
                    }
                }
            }
        }
    }
}

/// All the workloads that a rule's ports are ports of, if they are known.
pub fn destinations<'a>(
    world: &World<'a>,
    policy: &'a Policy,
    direction: Direction,
    rule: &'a PolicyRule,
) -> Option<Vec<&'a Workload>> {
    let site = world.site(&policy.id);
    // A selector for a whole namespace also means the pods that are deployed from elsewhere.
    if direction == Direction::Ingress {
        return world.pods().selected(site, &policy.pod_selector).filter(|_| !policy.pod_selector.selects_all());
    }
    let mut found = Vec::new();
    for peer in rule.peers.iter() {
        let Target::Pods { namespaces, pods: Some(pods) } = &peer.target else { return None };
        found.extend(
            world.pods().selected(peer_site(site, namespaces.as_ref())?, pods).filter(|_| !pods.selects_all())?,
        );
    }
    (!found.is_empty() && found.len() <= SEARCH_LIMIT && !rule.peers.is_open).then_some(found)
}

/// Whether nothing adds ports to these pods: no unrendered part, placeholder, operator or injected sidecar.
pub fn has_known_ports<'a>(world: &World<'a>, pods: &[&'a Workload]) -> bool {
    world.scope.hiding_gap().is_none()
        && pods.iter().all(|pod| {
            let is_custom = pod.id.group.contains('.') && pod.id.kind.as_str() != "Rollout";
            let namespaces = pod.id.namespace.get().map(|name| world.namespaces_named(name, world.site(&pod.id)));
            let mut labels = namespaces.into_iter().flatten().flat_map(|namespace| namespace.labels.iter());
            !pod.ports.is_open
                && !pod.is_injected
                && !is_custom
                && !labels.any(|(key, value)| asks_for_injection(key, value))
        })
}

/// Whether an entry of a policy may cover a container's port.
pub fn covers(entry: &PolicyPort, port: &ContainerPort) -> bool {
    match &entry.ports {
        Ports::Named(name) => port.name.as_ref() == Some(name) && entry.protocol.is_none_or(|it| it == port.protocol),
        _ => covers_number(entry, port.protocol, port.number),
    }
}

pub fn covers_number(entry: &PolicyPort, protocol: Protocol, number: u16) -> bool {
    entry.protocol.is_none_or(|it| it == protocol)
        && match entry.ports {
            Ports::All | Ports::Unknown => true,
            Ports::Range(first, last) => (first..=last).contains(&number),
            Ports::Named(_) => false,
        }
}

fn declares(pods: &[&Workload], entry: &PolicyPort) -> bool {
    pods.iter().any(|pod| pod.ports.is_open || pod.ports.iter().any(|port| covers(entry, port)))
}

/// Reports a port name that none of the pods has.
pub fn lacking_port<'a>(
    pods: &[&Workload],
    name: &str,
    protocol: Protocol,
    subject: impl FnOnce() -> At<'a>,
    outcome: &str,
    cx: &mut Context<'_>,
) {
    let ports = || pods.iter().flat_map(|pod| pod.ports.iter());
    let named = || ports().filter(|port| port.name.as_deref() == Some(name));
    // An invalid name is an error already.
    if named().any(|port| port.protocol == protocol) || Form::PortName.check(name).is_err() {
        return;
    }
    if let Some(other) = named().next() {
        let message = format!("the pods' port {} is not {}, so {outcome}", Quoted(name), protocol.name());
        cx.report(Rule::UnknownPortName, subject(), message)
            .label(other.place, format!("this is {}", other.protocol.name()))
            .help(format!("write `protocol: {}`", other.protocol.name()));
        return;
    }
    let mut names: Vec<&str> = ports().filter_map(|port| port.name.as_deref()).take(8).collect();
    names.sort_unstable();
    names.dedup();
    let help = match names[..] {
        [] => "give the port's number, or give the container's port that name".to_owned(),
        _ => format!("write {}, or the port's number", alternatives(&names)),
    };
    let Some(pod) = pods.first() else { return };
    let message = format!("no selected pod has a port named {}, so {outcome}", Quoted(name));
    let report = cx.report(Rule::UnknownPortName, subject(), message).help(help);
    match pod.ports.first() {
        Some(port) => report.label(port.place, format!("the ports of {}", describe(&pod.id))),
        None => report.label(pod.id.place, format!("{} declares no ports", describe(&pod.id))),
    };
}

fn services_by_workload<'a>(world: &World<'a>) -> ServicesByWorkload<'a> {
    let mut pairs = gather(&world.index.services, |services, pairs| {
        for &service in services {
            let pods = service.selector.as_ref().and_then(|it| world.pods().selected(world.site(&service.id), it));
            pairs.extend(pods.into_iter().flatten().map(|pod| (pod.id.place, service)));
        }
    });
    pairs.sort_by_key(|&(place, _)| place);
    pairs
}

fn service_port<'a>(
    services: &ServicesByWorkload<'_>,
    pods: &[&Workload],
    rule: &PolicyRule,
    (protocol, number): (Protocol, u16),
    subject: impl FnOnce() -> At<'a>,
    cx: &mut Context<'_>,
) {
    let mut mistaken: Option<(&Service, &ServicePort, u16)> = None;
    for pod in pods {
        // Clients of a headless Service connect to the pods themselves.
        let selecting = equal_range(services, pod.id.place, |&(place, _)| place).iter().map(|(_, service)| service);
        let fronts = selecting.filter(|it| it.is_headless == Some(false));
        for (service, port) in fronts.take(SEARCH_LIMIT).flat_map(|it| it.ports.iter().map(move |port| (*it, port))) {
            let declared = pod.ports.iter().find(|it| match &port.target {
                Some(PortRef::Name(name)) => it.name.as_ref() == Some(name),
                Some(PortRef::Number(target)) => it.number == *target,
                None => false,
            });
            let target = match (&port.target, declared) {
                _ if port.protocol != protocol => continue,
                (Some(PortRef::Number(target)), _) => *target,
                (_, Some(declared)) => declared.number,
                (Some(_), None) => continue,
                (None, None) => return,
            };
            let allows_target =
                |entry| covers_number(entry, protocol, target) || declared.is_some_and(|it| covers(entry, it));
            if target == number || port.number == number && (rule.ports.is_open || rule.ports.iter().any(allows_target))
            {
                return;
            }
            if port.number == number {
                mistaken.get_or_insert((service, port, target));
            }
        }
    }
    let Some((service, port, target)) = mistaken else { return };
    let message = format!(
        "{number} is the port of {}, but a policy sees the pod's port, {target}, so this lets nothing through",
        describe(&service.id)
    );
    cx.report(Rule::ServicePortInPolicy, subject(), message)
        .label(port.target_place, format!("the Service forwards {number} to this port"))
        .help(format!("write {target}"));
}
