//! A stray dash that makes two halves of a NetworkPolicy's peer or rule, each of which allows more than the whole.

use super::{
    at,
    policy_ports::{covers, destinations},
    resolver::Lookup,
    site::{Site, describe},
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule},
    index::{Labels, Peer, Policy, PolicyPort, PolicyRule, Ports, Selector, Target, Term, Workload},
    model::networking::Direction,
    schema::Context,
};

/// Reports the peer at a position if it is the pod half of a split peer. `None` if it is not.
pub fn peer<'a>(
    world: &World<'a>,
    policy: &'a Policy,
    peers: &[Peer],
    position: usize,
    field: impl FnOnce() -> String,
    cx: &mut Context<'_>,
) -> Option<()> {
    let Target::Pods { namespaces: None, pods: Some(pods) } = &peers[position].target else { return None };
    if pods.terms.is_empty() {
        return None;
    }
    let site = world.site(&policy.id);
    let beside = [position.wrapping_sub(1), position + 1].into_iter().filter_map(|at| peers.get(at));
    let (other, namespaces, meant) = beside.into_iter().find_map(|other| {
        let Target::Pods { namespaces: Some(namespaces), pods: None } = &other.target else { return None };
        if !matches!(world.resolve_selector(None, site, pods, || None), Lookup::Missing { .. }) {
            // Beside every pod of every namespace, a choice of pods can have no other purpose.
            let is_pointless = namespaces.selects_all() && !world.pods().may_match(site, pods);
            return is_pointless.then_some((other, namespaces, None));
        }
        let meant = world.pods().matching_anywhere(pods).find(|pod| is_within(world, site, pod, namespaces));
        (meant.is_some() || namespaces.selects_all() || belong_together(site, namespaces, pods))
            .then_some((other, namespaces, meant))
    })?;
    let admitted = match namespaces.selects_all() {
        true => "every pod in the cluster".to_owned(),
        false => format!("every pod in the namespaces with {}", Quoted(&namespaces.to_string())),
    };
    let message = format!(
        "as a peer of its own, {} is looked for in the policy's namespace, and the peer beside it allows {admitted}",
        Quoted(&pods.to_string())
    );
    let report = cx
        .report(Rule::SplitPeer, at(&policy.id, peers[position].place, field()), message)
        .label(other.place, "has no pod selector")
        .help("remove the second dash, so that both selectors are in one peer");
    if let Some(pod) = meant {
        report.label(pod.labels_place, format!("{} matches both selectors", describe(&pod.id)));
    }
    Some(())
}

fn is_within<'a>(world: &World<'a>, from: Site<'a>, pod: &'a Workload, namespaces: &Selector) -> bool {
    let Some(name) = pod.id.namespace.get() else { return false };
    let selects = |labels: &Labels| namespaces.matches(labels) == Some(true);
    selects(&Labels::of_namespace(name)) || world.namespaces_named(name, from).iter().any(|it| selects(&it.labels))
}

/// Whether the selectors name a namespace and the pods that it is known for.
fn belong_together(policy: Site<'_>, namespaces: &Selector, pods: &Selector) -> bool {
    const HOMES: [(&str, &str); 4] = [
        ("kube-system", "dns"),
        ("monitoring", "prometheus"),
        ("observability", "prometheus"),
        ("istio-system", "istio"),
    ];
    let is_home = |namespace: &str, pod: &str| {
        namespace.len() > 3 && pod.contains(namespace)
            || HOMES.iter().any(|home| home.0 == namespace && pod.contains(home.1))
    };
    let mut names = namespaces.terms.iter().filter_map(Term::wanted).filter(|name| policy.space.get() != Some(name));
    names.any(|name| name != "true" && pods.terms.iter().filter_map(Term::wanted).any(|pod| is_home(name, pod)))
}

/// The ports of PostgreSQL, MySQL, SQL Server, MongoDB, Redis and memcached, which nobody opens to all on purpose.
const DATABASE_PORTS: [u16; 6] = [5432, 3306, 1433, 27017, 6379, 11211];

pub fn rules(world: &World<'_>, cx: &mut Context<'_>) {
    let is_peers_only = |rule: &PolicyRule| !rule.peers.is_empty() && rule.ports.is_surely_empty();
    let is_ports_only = |rule: &PolicyRule| !rule.ports.is_empty() && rule.peers.is_surely_empty();
    for policy in &world.index.policies {
        for direction in Direction::BOTH.into_iter().filter(|&it| policy.side(it).governs == Some(true)) {
            let rules = &policy.side(direction).rules;
            for (position, ports) in rules.iter().enumerate().filter(|(_, rule)| is_ports_only(rule)) {
                let beside = [position.wrapping_sub(1), position + 1].into_iter().filter_map(|at| rules.get(at));
                let mut halves = beside.filter(|rule| is_peers_only(rule));
                let Some(peers) = halves.find(|peers| are_halves(world, policy, direction, peers, ports)) else {
                    continue;
                };
                let (name, peers_field) = (direction.rules_field(), direction.peers_field());
                let message = format!(
                    "this is a rule of its own with no `{peers_field}`, so these ports are open {peers_field} anywhere"
                );
                cx.report(Rule::SplitRule, at(&policy.id, ports.place, format!("spec.{name}[{position}]")), message)
                    .label(peers.place, "and these peers are allowed on every port")
                    .help(format!("remove the second dash, so that `{peers_field}` and `ports` are in one rule"));
            }
        }
    }
}

fn are_halves<'a>(
    world: &World<'a>,
    policy: &'a Policy,
    direction: Direction,
    peers: &'a PolicyRule,
    ports: &PolicyRule,
) -> bool {
    let is_known = |it: &PolicyPort| it.ports != Ports::Unknown && it.protocol.is_some();
    let is_dns = |it: &PolicyPort| matches!(it.ports, Ports::Range(53, 53) | Ports::Range(5353, 5353));
    // A namespace that talks freely within itself and offers one port to all is a common design.
    let is_own_namespace =
        |peer: &Peer| matches!(&peer.target, Target::Pods { namespaces: None, pods: Some(pods) } if pods.selects_all());
    if !ports.ports.iter().all(is_known) || ports.ports.iter().any(is_dns) || peers.peers.iter().all(is_own_namespace) {
        return false;
    }
    let is_database = |it: &PolicyPort| DATABASE_PORTS.iter().any(|&port| it.ports == Ports::Range(port, port));
    let opens_all = |pod: &&Workload| {
        let is_open = |port| ports.ports.iter().any(|entry| covers(entry, port));
        !pod.ports.is_empty() && !pod.ports.is_open && pod.ports.iter().all(is_open)
    };
    let is_pointless = || destinations(world, policy, direction, peers).is_some_and(|pods| pods.iter().all(opens_all));
    let has_block = peers.peers.iter().any(|peer| matches!(peer.target, Target::Block { .. }));
    (direction == Direction::Ingress || has_block) && ports.ports.iter().all(is_database) || is_pointless()
}
