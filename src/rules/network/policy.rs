//! NetworkPolicy.

use super::address::{self, Era};
use crate::{
    diagnostic::{Quoted, Rule, Safety},
    rules::{Check, checks, on},
    schema::{Context, Field},
    yaml::Node,
};

pub const CHECKS: &[Check] = &[
    on("networking.NetworkPolicy", policy),
    on("networking.NetworkPolicyPeer", peer),
    on("networking.NetworkPolicyPort", port),
    on("networking.IPBlock", ip_block),
];

fn policy(policy: Field<'_>, cx: &mut Context<'_>) {
    let spec = policy.get("spec");
    let selector = spec.get("podSelector");
    if selector.is_absent() {
        let message =
            "`podSelector` is missing: the server accepts that, and silently selects every pod in the namespace";
        cx.report(Rule::PodSelectorRequired, selector, message)
            .help("select the pods by their labels, or write `podSelector: {}` if you mean all of them")
            .fix_by_adding(Safety::Safe, "{}");
    }
    let types = spec.get("policyTypes");
    checks::max_items(types, 2, cx);
    for item in types.items() {
        checks::one_of(item, &["Ingress", "Egress"], cx);
    }
}

fn peer(peer: Field<'_>, cx: &mut Context<'_>) {
    let [block, pods, namespaces] = ["ipBlock", "podSelector", "namespaceSelector"].map(|name| peer.get(name));
    if block.is_absent() && pods.is_absent() && namespaces.is_absent() {
        cx.report(Rule::InvalidPeer, peer, "this peer has no `podSelector`, `namespaceSelector` or `ipBlock`")
            .help("a selector with no value counts as absent: write `{}` to select everything");
    }
    if let Some(selector) = [pods, namespaces].into_iter().find(|selector| selector.is_present() && block.is_present())
    {
        // The later of the two is where the dash is missing.
        let (first, second) = if block.place() < selector.place() { (block, selector) } else { (selector, block) };
        cx.report(
            Rule::InvalidPeer,
            second,
            format!("one peer cannot have both `{}` and `{}`", first.name(), second.name()),
        )
        .label(first, "in the same peer")
        .help(format!("start a peer of its own: `- {}:`", second.name()));
    }
}

fn port(entry: Field<'_>, cx: &mut Context<'_>) {
    let (port, end) = (entry.get("port"), entry.get("endPort"));
    checks::protocol(entry.get("protocol"), cx);
    let as_range =
        port.str().and_then(|text| text.split_once('-')).filter(|(low, high)| is_number(low) && is_number(high));
    match as_range {
        Some((low, high)) => {
            cx.report(Rule::PortRange, port, format!("`{low}-{high}` is neither a port number nor a port's name"))
                .help(format!("write `port: {low}` and `endPort: {high}`"));
        }
        None => checks::port_number_or_name(port, cx),
    }
    let Some(last) = checks::port_number(end, cx) else { return };
    if port.is_absent() {
        cx.report(Rule::PortRange, end, "`endPort` needs a `port` to start from");
    } else if let Some(name) = port.str().filter(|name| !is_number(name) && as_range.is_none()) {
        cx.report(Rule::PortRange, end, format!("a range cannot start at the named port {}", Quoted(name)))
            .label(port, "must be a number");
    } else if let Some(first) =
        port.node().and_then(Node::as_i64).filter(|first| *first > last && checks::PORTS.contains(first))
    {
        cx.report(Rule::PortRange, end, format!("the range ends at {last}, before its start at {first}"))
            .label(port, "it starts here");
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<u16>().is_ok_and(|number| number > 0) && text.len() <= 5
}

fn ip_block(block: Field<'_>, cx: &mut Context<'_>) {
    let cidr = block.get("cidr");
    checks::required(cidr, cx);
    let outer = address::cidr(cidr, Era::Legacy, cx);
    for entry in block.get("except").items() {
        let Some((inner, outer)) = address::cidr(entry, Era::Legacy, cx).zip(outer) else { continue };
        if outer.strictly_contains(inner) {
            continue;
        }
        let (message, help) = if inner.net == outer.net {
            (format!("{inner} excepts the whole of its `cidr`"), "except a smaller range, or remove the peer")
        } else if inner.net.addr().is_ipv4() != outer.net.addr().is_ipv4() {
            (format!("{inner} is not of the same IP family as {outer}"), "give each family an `ipBlock` of its own")
        } else {
            (format!("{inner} is not inside {outer}"), "except a part of the `cidr`, or remove this entry")
        };
        cx.report(Rule::ExceptOutsideCidr, entry, message).label(cidr, "the range it must lie in").help(help);
    }
}
