//! Calico's NetworkPolicy and GlobalNetworkPolicy.

use ipnet::IpNet;

use super::{
    endpoints::{Condition, Endpoints, Owner, Traits},
    rule::{Match, PluginPeer, PluginRule, ServiceRef, Side, net, on_each, request},
};
use crate::{
    index::{
        Identity, Labels, List, Maybe, NAMESPACE_NAME_LABEL, Name, Placed, Ports, Protocol, Selector, Term,
        admin::Action,
    },
    model::{calico, networking::Direction},
    schema::Field,
    syntax::{
        calico::{Expression, parse},
        domain,
        selector::Operator,
    },
};

const ORCHESTRATOR: &str = "projectcalico.org/orchestrator";

pub(super) fn sides(spec: Field<'_>, id: &Identity, is_global: bool) -> Vec<Side> {
    let for_nodes = ["preDNAT", "doNotTrack"].map(|key| spec.get(key).bool_or(false));
    if for_nodes.contains(&Some(true)) {
        return Vec::new();
    }
    let selectors =
        [("selector", Owner::Pod), ("namespaceSelector", Owner::Namespace), ("serviceAccountSelector", Owner::Account)];
    let conditions = selectors.into_iter().filter_map(|(key, owner)| selector(spec.get(key), owner)).collect();
    let subject = Endpoints::new(conditions, !is_global, spec.get("selector").place());
    let is_in_force = !for_nodes.contains(&None) && calico::refusals(spec, is_global).is_empty();
    let side = |direction: Direction| {
        let (governs, list) = (governs(spec, id, direction), spec.get(direction.rules_field()));
        let rules = list.items().zip(1..).filter(|(rule, _)| rule.get("action").str() != Some("Log"));
        (governs != Some(false)).then(|| Side {
            direction,
            subject: Some(subject.clone()),
            is_in_force: is_in_force && governs.is_some(),
            isolates: Some(true),
            rules: List::new(
                rules.map(|(it, number)| rule(it, number, direction, is_global)).collect(),
                list.is_partial(),
            ),
            path: "spec".into(),
            place: list.key_place(),
        })
    };
    Direction::BOTH.into_iter().filter_map(side).collect()
}

fn governs(spec: Field<'_>, id: &Identity, direction: Direction) -> Option<bool> {
    let has_rules = |direction: Direction| spec.get(direction.rules_field()).any(|_| Some(true));
    if !spec.get("types").is_unset() {
        return spec.get("types").any(|name| Some(name.str()?.eq_ignore_ascii_case(direction.policy_type())));
    }
    // Only Calico's own API fills in `types`. Its agent takes a stored policy without them for both directions.
    if id.group.starts_with("crd.") {
        return Some(true);
    }
    match (direction, has_rules(direction), has_rules(Direction::Egress)) {
        (Direction::Ingress, _, Some(false)) => Some(true),
        (Direction::Ingress, Some(false), None) => None,
        (_, own, _) => own,
    }
}

fn rule(rule: Field<'_>, number: usize, direction: Direction, is_global: bool) -> PluginRule {
    let action = match rule.get("action").str() {
        Some("Allow") => Some(Action::Allow),
        Some("Deny") => Some(Action::Deny),
        Some("Pass") => Some(Action::Pass),
        _ => None,
    };
    let (source, destination, version) = (rule.get("source"), rule.get("destination"), rule.get("ipVersion"));
    let (other, own) = if direction == Direction::Ingress { (source, destination) } else { (destination, source) };
    // A range at either end keeps the whole rule to its family.
    let ranges = [source, destination].into_iter().flat_map(|end| ["nets", "notNets"].map(|key| end.get(key)));
    let family = version
        .int()
        .or_else(|| ranges.flat_map(Field::items).find_map(net).map(|it| if it.addr().is_ipv4() { 4 } else { 6 }));
    let (protocols, is_known) = protocols(rule);
    let ports = |list: Field<'_>| {
        let each = |item| on_each(&protocols, port(item).unwrap_or(Ports::Unknown), item);
        List::new(list.items().flat_map(each).collect(), list.is_partial())
    };
    let (written, domains) = (destination.get("ports"), destination.get("domains"));
    let peers = if domains.is_set() {
        let names =
            |item: Field<'_>| PluginPeer::Names(domain::of_any_depth(item.text().unwrap_or("?")).as_str().into());
        List::read(domains, |item| item.text().map(|_| Placed { value: names(item), place: item.place() }))
    } else {
        let value = end(other, family, is_global).map_or(PluginPeer::Anyone, PluginPeer::Matching);
        List::new(vec![Placed { value, place: other.place() }], domains.is_opaque())
    };
    let has_source_ports = ["ports", "notPorts"].iter().any(|key| !source.get(key).is_unset());
    PluginRule {
        peers,
        own: end(own, None, is_global),
        ports: match written.is_unset() {
            true => List::new(on_each(&protocols, Ports::All, rule).collect(), false),
            false => ports(written),
        },
        not_ports: ports(destination.get("notPorts")),
        // An action that cannot be read may be `Log`.
        is_sure: is_known && !has_source_ports && !version.is_opaque() && action.is_some(),
        requests: requests(rule.get("http")),
        ..PluginRule::new(rule, direction.rules_field(), number, action)
    }
}

/// Those that the rule may match, and whether it surely does.
fn protocols(rule: Field<'_>) -> (Vec<Protocol>, bool) {
    let (only, not) = (rule.get("protocol"), rule.get("notProtocol"));
    let is = |field, protocol: Protocol| calico::protocol(field).map(|name| name == protocol.name());
    let may_match = |&protocol: &Protocol| is(only, protocol) != Some(false) && is(not, protocol) != Some(true);
    let is_known = [only, not].into_iter().all(|field| field.is_absent() || calico::protocol(field).is_some());
    (Protocol::ALL.into_iter().filter(may_match).collect(), is_known)
}

fn port(item: Field<'_>) -> Option<Ports> {
    match calico::port(item)? {
        calico::Port::Range(first, last) => {
            Some(Ports::Range(first.try_into().ok()?, last.try_into().ok()?)).filter(|_| 0 < first && first <= last)
        }
        calico::Port::Name(name) => Some(Ports::Named(name.into())),
    }
}

fn requests(http: Field<'_>) -> Vec<String> {
    let methods = http.get("methods").items().filter_map(Field::text);
    let paths = http.get("paths").items().filter_map(|path| path.get("exact").text().or(path.get("prefix").text()));
    Vec::from_iter(http.is_set().then(|| request("HTTP", methods.chain(paths))))
}

/// `None` if it asks for nothing but ports.
fn end(end: Field<'_>, version: Option<i64>, is_global: bool) -> Option<Box<Match>> {
    let (accounts, service) = (end.get("serviceAccounts"), end.get("services"));
    let namespaces = selector(end.get("namespaceSelector"), Owner::Namespace);
    let not_selector = selector(end.get("notSelector"), Owner::Pod);
    // A selector that cannot be read may be empty, and so keep the rule to no namespace.
    let is_vague = ["selector", "notSelector", "namespaceSelector"].iter().any(|key| end.get(key).is_opaque());
    let is_local = !is_global && namespaces.is_none() && !is_vague;
    let names = List::read(accounts.get("names"), Name::of);
    let by_name = (!names.is_surely_empty()).then(|| match names.is_open {
        true => Condition::Unknown,
        false => Condition::Label(Owner::Account, Term::new(NAMESPACE_NAME_LABEL, Operator::In, names.to_vec())),
    });
    let (pods, by_labels) =
        (selector(end.get("selector"), Owner::Pod), selector(accounts.get("selector"), Owner::Account));
    let conditions = [pods, namespaces, by_name, by_labels, is_vague.then_some(Condition::Unknown)];
    let conditions: Vec<_> = conditions.into_iter().flatten().collect();
    let is_selective = !conditions.is_empty() || is_local && not_selector.is_some();
    let mut nets = List::read(end.get("nets"), net);
    if let Some(version) = version.filter(|_| nets.is_surely_empty()) {
        nets = List::new(Vec::from_iter(if version == 6 { "::/0" } else { "0.0.0.0/0" }.parse::<IpNet>()), false);
    }
    let found = Match {
        selector: is_selective.then(|| Endpoints::new(conditions, is_local, end.get("selector").place())),
        not_selector,
        nets,
        not_nets: List::read(end.get("notNets"), net),
        service: (!service.is_absent()).then(|| ServiceRef {
            namespace: Maybe::of(service.get("namespace")),
            name: Name::of(service.get("name")).map_or(Maybe::Unknown, Maybe::Set),
            labels: Selector::default(),
        }),
    };
    let has_nets = !found.nets.is_surely_empty() || !found.not_nets.is_surely_empty();
    (is_selective || has_nets || found.not_selector.is_some() || found.service.is_some()).then(|| found.into())
}

/// `None` if it is absent or empty.
fn selector(field: Field<'_>, owner: Owner) -> Option<Condition> {
    let parsed = || field.str().and_then(|text| parse(text).ok());
    (!field.is_unset()).then(|| parsed().map_or(Condition::Unknown, |expression| condition(expression, owner)))
}

fn condition(expression: Expression<'_>, owner: Owner) -> Condition {
    let each = |all: Vec<Expression<'_>>| all.into_iter().map(|it| condition(it, owner)).collect();
    match expression {
        Expression::All if owner == Owner::Pod => Condition::constant(true),
        Expression::All => Condition::has_name(owner),
        Expression::Global if owner == Owner::Namespace => Condition::has_name(owner).negated(),
        Expression::Global => Condition::Unknown,
        Expression::Has(key) => {
            on_label(owner, key, |owner, key| Condition::Label(owner, Term::new(key, Operator::Exists, Vec::new())))
        }
        Expression::In(key, values) => on_label(owner, key, |owner, key| {
            Condition::Label(owner, Term::new(key, Operator::In, values.into_iter().map(Name::from).collect()))
        }),
        Expression::Text(key, part, text) => {
            on_label(owner, key, |owner, key| Condition::Text(owner, key.into(), part, text.into()))
        }
        Expression::Not(inner) => condition(*inner, owner).negated(),
        Expression::And(all) => Condition::All(each(all)),
        Expression::Or(any) => Condition::Any(each(any)),
    }
}

/// Follows the labels that Calico makes up to what they stand for.
fn on_label(owner: Owner, key: &str, test: impl FnOnce(Owner, &str) -> Condition) -> Condition {
    match (owner, key, key.split_once('.')) {
        (Owner::Pod, "projectcalico.org/namespace", _) => test(Owner::Namespace, NAMESPACE_NAME_LABEL),
        (Owner::Pod, "projectcalico.org/serviceaccount", _) => test(Owner::Account, NAMESPACE_NAME_LABEL),
        (Owner::Pod, _, Some(("pcns", key))) => on_label(Owner::Namespace, key, test),
        (Owner::Pod, _, Some(("pcsa", key))) => on_label(Owner::Account, key, test),
        // Every pod has it, and no set of addresses does. Only pods have an account.
        (Owner::Pod, ORCHESTRATOR, _) => {
            let labels = Labels::default().with(ORCHESTRATOR, Some("k8s"));
            match test(owner, key).holds(Traits([&labels; 3])) {
                Some(true) => Condition::has_name(Owner::Account),
                _ => Condition::constant(false),
            }
        }
        (Owner::Namespace | Owner::Account, "projectcalico.org/name", _) => test(owner, NAMESPACE_NAME_LABEL),
        _ => test(owner, key),
    }
}
