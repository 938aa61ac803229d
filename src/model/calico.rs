//! Calico's policies, and what Calico refuses in them.

use super::{
    networking::{Direction, PROTOCOLS},
    refusal::{Refusal, Refusals},
};
use crate::{
    diagnostic::{Quoted, Rule, alternatives},
    schema::Field,
    syntax::{
        address::Address,
        calico::{Flaw, parse},
    },
};

const ACTIONS: [&str; 4] = ["Allow", "Deny", "Log", "Pass"];
const NAMED_PROTOCOLS: [(&str, i64); 6] =
    [("TCP", 6), ("UDP", 17), ("SCTP", 132), ("ICMP", 1), ("ICMPv6", 58), ("UDPLite", 136)];

pub enum Port<'a> {
    /// As it is written, so either end may be no port.
    Range(i64, i64),
    Name(&'a str),
}

/// `80`, `"8000:8010"` or a name.
pub fn port(item: Field<'_>) -> Option<Port<'_>> {
    let Some(text) = item.text() else { return item.int().map(|number| Port::Range(number, number)) };
    let (first, last) = text.split_once(':').unwrap_or((text, text));
    let is_name = text.len() <= 128 && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.-".contains(&it));
    let range = first.parse().ok().zip(last.parse().ok()).map(|(first, last)| Port::Range(first, last));
    range.or(is_name.then_some(Port::Name(text)))
}

/// The name of a protocol that is given by name or by number. It is empty for a number that has none.
pub fn protocol(field: Field<'_>) -> Option<&'static str> {
    let text = field.node()?.text();
    let number = text.parse::<i64>().ok().filter(|number| (1..=255).contains(number));
    let known = NAMED_PROTOCOLS.iter().find(|it| it.0.eq_ignore_ascii_case(text) || Some(it.1) == number);
    known.map(|it| it.0).or(number.map(|_| ""))
}

pub fn refusals(spec: Field<'_>, is_global: bool) -> Vec<Refusal<'_>> {
    let mut found = Refusals::default();
    for key in ["selector", "namespaceSelector", "serviceAccountSelector"] {
        selector(spec.get(key), &mut found);
    }
    for direction in Direction::BOTH {
        spec.get(direction.rules_field()).items().for_each(|it| rule(it, direction, is_global, &mut found));
    }
    found.0
}

fn selector<'a>(field: Field<'a>, found: &mut Refusals<'a>) {
    let Some(Err(Flaw::Expected(what, rest))) = field.str().map(parse) else { return };
    let (message, help) = match rest {
        "" => (format!("the selector ends where {what} should come"), None),
        _ if rest.starts_with(['\n', '\r']) => {
            ("the selector has a line break".to_owned(), Some("write it on one line, or fold it with `>-`"))
        }
        _ => (format!("the selector has {} where {what} should come", Quoted(rest)), None),
    };
    let help = help.unwrap_or("write it like `app == 'web' && tier in {'a', 'b'} && !has(canary)`");
    found.add(Rule::InvalidSelector, field, message, help);
}

fn rule<'a>(rule: Field<'a>, direction: Direction, is_global: bool, found: &mut Refusals<'a>) {
    let action = rule.get("action");
    let help = || format!("write {}", alternatives(&ACTIONS));
    if let Some(text) = action.str().filter(|text| !ACTIONS.contains(text)) {
        found.add(Rule::UnsupportedValue, action, format!("{} is not an action", Quoted(text)), help());
    } else if action.is_absent() {
        found.add(Rule::RequiredField, action, "`action` is required", help());
    }
    for field in [rule.get("protocol"), rule.get("notProtocol")] {
        if let Some(node) = field.node().filter(|_| protocol(field).is_none()) {
            let help = "write a name such as `TCP`, or a number from 1 to 255";
            found.add(Rule::UnsupportedValue, field, format!("{} is not a protocol", Quoted(node.text())), help);
        }
    }
    let mut is_v4 = rule.get("ipVersion").int().map(|version| version == 4);
    for (key, is_own) in [("source", direction == Direction::Egress), ("destination", direction == Direction::Ingress)]
    {
        let end = rule.get(key);
        let selectors = ["selector", "notSelector", "namespaceSelector"].map(|key| end.get(key));
        selectors.into_iter().chain([end.get("serviceAccounts").get("selector")]).for_each(|it| selector(it, found));
        ["ports", "notPorts"].into_iter().for_each(|key| ports(end.get(key), rule.get("protocol"), found));
        for item in ["nets", "notNets"].into_iter().flat_map(|key| end.get(key).items()) {
            let address = item.str().and_then(Address::parse).map(|it| it.ip);
            let Some(address) = address.or_else(|| Some(found.cidr(item)?.address)) else { continue };
            if *is_v4.get_or_insert(address.is_ipv4()) != address.is_ipv4() {
                found.add(
                    Rule::IpFamily,
                    item,
                    "one rule cannot be for both IPv4 and IPv6",
                    "give each family a rule of its own",
                );
            }
        }
        services(end, is_own, is_global, found);
    }
}

fn ports<'a>(list: Field<'a>, written: Field<'a>, found: &mut Refusals<'a>) {
    let mut has_number = false;
    for item in list.items().filter(|item| item.is_present()) {
        let is_port = |number| (1..=65535).contains(&number);
        let (message, help) = match port(item) {
            Some(Port::Range(first, last)) if !is_port(first) || !is_port(last) => {
                (format!("{} is not a port", if is_port(first) { last } else { first }), "use a number from 1 to 65535")
            }
            Some(Port::Range(first, last)) if first > last => {
                (format!("the range ends at {last}, before its start at {first}"), "write the lower port first")
            }
            Some(port) => {
                has_number |= matches!(port, Port::Range(..));
                continue;
            }
            None => {
                ("this is neither a port, a range nor a port's name".to_owned(), "write a range like `\"8000:8010\"`")
            }
        };
        found.add(Rule::PortRange, item, message, help);
    }
    if has_number && written.is_absent() {
        found.add(
            Rule::RequiredField,
            list,
            "a rule with port numbers needs a `protocol`",
            "add `protocol: TCP` beside `action`",
        );
    } else if list.is_set() && protocol(written).is_some_and(|name| !PROTOCOLS.contains(&name) && name != "UDPLite") {
        found.add(
            Rule::ConflictingFields,
            list,
            "the rule's protocol has no ports",
            "remove them, or change `protocol`",
        );
    }
}

fn services<'a>(end: Field<'a>, is_own: bool, is_global: bool, found: &mut Refusals<'a>) {
    let service = end.get("services");
    if !service.is_present() {
        return;
    }
    let mut others = vec!["selector", "notSelector", "namespaceSelector", "serviceAccounts", "nets", "notNets"];
    others.extend(["ports", "notPorts"].into_iter().filter(|_| end.name() == "destination"));
    if is_own {
        let message = format!("`services` is not allowed in this rule's `{}`", end.name());
        found.add(Rule::ForbiddenField, service, message, "select the policy's own pods with its `selector`");
    } else if let Some(other) = others.into_iter().map(|key| end.get(key)).find(|field| field.is_set()) {
        let message = format!("`{}` cannot be used together with `services`", other.name());
        found.add(Rule::ConflictingFields, other, message, "keep one of them");
    } else if is_global && service.get("namespace").is_unset() {
        found.add(
            Rule::RequiredField,
            service,
            "a global policy must give the Service's `namespace`",
            "add it beside `name`",
        );
    }
}
