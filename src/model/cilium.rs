//! Cilium's policies, and what its agent refuses in them.

use super::{
    networking::Direction,
    refusal::{Refusal, Refusals},
};
use crate::{
    diagnostic::{Quoted, Rule, nearest},
    schema::Field,
    syntax::domain,
};

/// By direction: the rules that allow, and those that deny.
pub const RULE_LISTS: [[&str; 2]; 2] = [["ingress", "ingressDeny"], ["egress", "egressDeny"]];
pub const ENTITIES: [&str; 14] = [
    "all",
    "cluster",
    "cluster-mesh",
    "health",
    "host",
    "ingress",
    "init",
    "kube-apiserver",
    "none",
    "remote-node",
    "unmanaged",
    "world",
    "world-ipv4",
    "world-ipv6",
];
const PEER_LISTS: [&[&str]; 2] = [
    &["fromEndpoints", "fromEntities", "fromCIDR", "fromCIDRSet", "fromNodes", "fromGroups"],
    &["toEndpoints", "toEntities", "toCIDR", "toCIDRSet", "toNodes", "toGroups", "toServices", "toFQDNs"],
];
const MOST_PORTS: usize = 40;

pub fn specs(root: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    Some(root.get("spec")).filter(|spec| !spec.is_absent()).into_iter().chain(root.get("specs").items())
}

/// The lists of peers that a rule may have, each under its name without `from` or `to`.
pub fn peer_lists(rule: Field<'_>, direction: Direction) -> impl Iterator<Item = (&'static str, Field<'_>)> {
    let list = move |&name: &&'static str| (&name[direction.peers_field().len()..], rule.get(name));
    PEER_LISTS[direction as usize].iter().map(list).filter(|(_, list)| !list.is_absent())
}

/// A port's number is written as a string. 0 stands for all.
pub fn port_number(port: Field<'_>) -> Option<u16> {
    port.node().filter(|node| !node.is_collection())?.text().parse().ok()
}

pub fn is_port_name(text: &str) -> bool {
    text.len() <= 15
        && text.bytes().any(|it| it.is_ascii_alphabetic())
        && text.split('-').all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric()))
}

pub fn refusals(root: Field<'_>) -> Vec<Refusal<'_>> {
    let mut found = Refusals::default();
    for spec in specs(root).filter(|spec| spec.is_present()) {
        let (pods, nodes) = (spec.get("endpointSelector"), spec.get("nodeSelector"));
        if pods.is_absent() && nodes.is_absent() {
            found.add(
                Rule::RequiredField,
                pods,
                "`endpointSelector` is missing",
                "write `endpointSelector: {}` for all pods",
            );
        } else if pods.is_present() && nodes.is_present() {
            let message = "`nodeSelector` cannot be used together with `endpointSelector`";
            found.add(Rule::ConflictingFields, nodes, message, "keep one of them");
        }
        if RULE_LISTS.as_flattened().iter().all(|list| spec.get(list).is_unset()) {
            let help = "to deny all, write one empty rule, as in `ingress: [{}]`";
            found.add(Rule::RequiredField, spec, "the policy has no rule", help);
        }
        for direction in Direction::BOTH {
            for rule in RULE_LISTS[direction as usize].iter().flat_map(|list| spec.get(list).items()) {
                peers(rule, direction, &mut found);
                ports(rule, direction, &mut found);
            }
        }
    }
    found.0
}

fn peers<'a>(rule: Field<'a>, direction: Direction, found: &mut Refusals<'a>) {
    let mut first = None::<Field<'_>>;
    for (sort, list) in peer_lists(rule, direction).filter(|(_, list)| list.is_set()) {
        if let Some(first) = first.replace(list) {
            let message = format!("one rule cannot have both `{}` and `{}`", first.name(), list.name());
            let later = if first.place() < list.place() { list } else { first };
            found.add(Rule::InvalidPeer, later, message, format!("start a rule of its own: `- {}:`", later.name()));
        }
        for item in list.items() {
            match (sort, item.str()) {
                ("CIDR", _) => _ = found.cidr(item),
                ("CIDRSet", _) => cidr_set(item, found),
                ("FQDNs", _) => names(item, found),
                ("Entities", Some(name)) if !ENTITIES.contains(&name) => {
                    let help = nearest(name, ENTITIES).map_or_else(
                        || "write one such as `world`, `cluster` or `kube-apiserver`".to_owned(),
                        |near| format!("did you mean `{near}`?"),
                    );
                    found.add(Rule::UnsupportedValue, item, format!("{} is not an entity", Quoted(name)), help);
                }
                _ => {}
            }
        }
    }
}

fn cidr_set<'a>(item: Field<'a>, found: &mut Refusals<'a>) {
    let outer = found.cidr(item.get("cidr"));
    for entry in item.get("except").items() {
        if let Some((inner, outer)) = found.cidr(entry).zip(outer)
            && !outer.net.contains(&inner.net)
        {
            let help = "except a part of the `cidr`, or remove this entry";
            found.add(Rule::ExceptOutsideCidr, entry, format!("{inner} is not inside {outer}"), help);
        }
    }
}

fn names<'a>(entry: Field<'a>, found: &mut Refusals<'a>) {
    let (name, pattern) = (entry.get("matchName"), entry.get("matchPattern"));
    for (field, text) in [name, pattern].into_iter().filter_map(|field| Some((field, field.text()?))) {
        if !domain::is_pattern(text) {
            let help = "write only the host, such as `api.example.com`; its port goes under `toPorts`";
            found.add(Rule::InvalidHost, field, format!("{} is not a DNS name", Quoted(text)), help);
        }
    }
    if name.text().is_some_and(|text| domain::is_pattern(text) && text.contains('*')) {
        found.add(Rule::InvalidHost, name, "`matchName` takes no wildcard", "write `matchPattern`");
    } else if name.is_set() && pattern.is_set() && entry.name() == "toFQDNs" {
        let message = "`matchPattern` cannot be used together with `matchName`";
        found.add(Rule::ConflictingFields, pattern, message, "start an entry of its own: `- matchPattern:`");
    }
}

fn ports<'a>(rule: Field<'a>, direction: Direction, found: &mut Refusals<'a>) {
    if rule.get("icmps").is_set() && rule.get("toPorts").is_set() {
        let message = "`icmps` cannot be used together with `toPorts`";
        found.add(Rule::ConflictingFields, rule.get("icmps"), message, "give each a rule of its own");
    }
    for entry in rule.get("toPorts").items() {
        let (list, dns, http) = (entry.get("ports"), entry.get("rules").get("dns"), entry.get("rules").get("http"));
        dns.items().for_each(|item| names(item, found));
        if dns.is_set() && direction == Direction::Ingress {
            found.add(
                Rule::ForbiddenField,
                dns,
                "`dns` is not allowed in an ingress rule",
                "move it to the clients' egress",
            );
        } else if dns.is_set() && list.is_unset() {
            found.add(Rule::RequiredField, list, "a DNS rule needs `ports`", "add `ports: [{port: \"53\"}]`");
        } else if dns.is_set() && http.is_set() {
            let message = "`http` cannot be used together with `dns`";
            found.add(Rule::ConflictingFields, http, message, "give each an entry of its own in `toPorts`");
        }
        if let Some(count) = list.len().filter(|&count| count > MOST_PORTS) {
            let message = format!("`ports` has {count} entries where at most {MOST_PORTS} fit");
            found.add(Rule::TooLarge, list, message, "split them over several entries of `toPorts`");
        }
        for item in list.items() {
            port(item, dns.is_set(), found);
            let protocol = item.get("protocol");
            if http.is_set()
                && !dns.is_set()
                && protocol.str_or("ANY").is_some_and(|it| !it.eq_ignore_ascii_case("TCP"))
            {
                found.add(Rule::UnsupportedValue, protocol, "HTTP rules need a TCP port", "write `protocol: TCP`");
            }
        }
    }
}

fn port<'a>(item: Field<'a>, has_dns_rules: bool, found: &mut Refusals<'a>) {
    let (port, end) = (item.get("port"), item.get("endPort"));
    match (port_number(port), port.text()) {
        (Some(first), _) if has_dns_rules && end.int().is_some_and(|last| last > first.into()) => {
            found.add(Rule::PortRange, end, "a DNS rule cannot have a range of ports", "list each port");
        }
        (None, Some(text)) if !is_port_name(text) => {
            let is_number = |text: &str| text.parse::<u16>().is_ok();
            let help = match text.split_once(['-', ':']).filter(|(low, high)| is_number(low) && is_number(high)) {
                Some((low, high)) => format!("write `port: \"{low}\"` and `endPort: {high}`"),
                None => "write a number up to 65535, or the name of a container's port".to_owned(),
            };
            found.add(
                Rule::PortRange,
                port,
                format!("{} is neither a port number nor a port's name", Quoted(text)),
                help,
            );
        }
        _ => {}
    }
}
