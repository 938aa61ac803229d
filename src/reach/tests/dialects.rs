//! Random clusters under Cilium's and Calico's policies.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Value, json};

use super::clusters::{BLOCKS, NAMESPACES, PORT_NAMES, PORTS, labels, network_policy, pod, span};

/// Each holds all of the private ranges or none, so that whether it holds a pod can be told.
const CALICO_NETS: &[&str] = &["0.0.0.0/0", "255.255.255.0/24", "0.0.0.0/32"];
const ACCOUNTS: &[&str] = &["default", "x"];

fn object(api_version: &str, kind: &str, namespace: Option<&str>, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace}, "spec": spec})
}

fn sometimes<T: std::fmt::Debug>(strategy: impl Strategy<Value = T>) -> impl Strategy<Value = Option<T>> {
    option::weighted(0.25, strategy)
}

/// The pods come first. Each namespace has an account `x`, and a Service `s`.
fn cluster(policies: impl Strategy<Value = Vec<Value>> + 'static) -> BoxedStrategy<Vec<Value>> {
    let pods = vec((pod(), select(ACCOUNTS)), 2..6);
    let parts = (pods, policies, vec((labels(), labels(), select(&["x", "y"][..])), 3));
    parts.prop_map(|(pods, policies, spaces)| {
        let with_account = |(mut pod, account): (Value, &str)| {
            pod["spec"]["serviceAccountName"] = json!(account);
            pod
        };
        let mut objects: Vec<Value> = pods.into_iter().map(with_account).chain(policies).collect();
        for (at, object) in objects.iter_mut().enumerate().filter(|(_, it)| it["metadata"]["name"].is_null()) {
            object["metadata"]["name"] = json!(format!("n{at}"));
        }
        for ((own, of_account, app), name) in spaces.into_iter().zip(NAMESPACES) {
            let ports = json!([{"port": 1, "targetPort": 80}, {"port": 2, "protocol": "UDP", "targetPort": "dns"}]);
            objects.extend([
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": own}}),
                json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "x", "namespace": name, "labels": of_account}}),
                json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "s", "namespace": name},
                       "spec": {"selector": {"app": app}, "ports": ports}}),
            ]);
        }
        objects
    }).boxed()
}

fn cilium_selector(is_subject: bool) -> BoxedStrategy<Value> {
    let keys =
        ["app", "k8s:app", "any:tier", "io.cilium.k8s.namespace.labels.tier", "io.cilium.k8s.policy.serviceaccount"];
    let plain = (select(keys.to_vec()), subsequence(vec!["x", "y"], 1..=2));
    let by_namespace =
        (Just(if is_subject { "tier" } else { "k8s:io.kubernetes.pod.namespace" }), subsequence(NAMESPACES, 1..=2));
    let term = (prop_oneof![2 => plain, 1 => by_namespace], select(&["In", "NotIn", "Exists", "DoesNotExist"][..]));
    let term = term.prop_map(|((key, values), operator)| {
        json!({"key": key, "operator": operator, "values": operator.ends_with("In").then_some(values)})
    });
    vec(term, 0..3).prop_map(|terms| json!({"matchExpressions": terms})).boxed()
}

fn cilium_rules(way: &'static str) -> BoxedStrategy<Option<Vec<Value>>> {
    let set = select(BLOCKS).prop_flat_map(|(cidr, inner)| {
        subsequence(inner, 0..=inner.len()).prop_map(move |except| json!({"cidr": cidr, "except": except}))
    });
    let entities = subsequence(vec!["all", "world", "world-ipv6", "cluster", "host"], 0..3);
    let service = select(NAMESPACES).prop_map(|it| json!([{"k8sService": {"serviceName": "s", "namespace": it}}]));
    let peers = prop_oneof![
        1 => Just(("Endpoints", Value::Null)),
        4 => vec(cilium_selector(false), 0..3).prop_map(|it| ("Endpoints", json!(it))),
        1 => entities.prop_map(|it| ("Entities", json!(it))),
        1 => select(BLOCKS).prop_map(|it| ("CIDR", json!([it.0]))),
        1 => vec(set, 1..3).prop_map(|it| ("CIDRSet", json!(it))),
        1 => service.prop_map(move |it| if way == "to" { ("Services", it) } else { ("Entities", json!(["cluster"])) }),
    ];
    let port = prop_oneof![
        select(PORTS).prop_map(|port| json!({"port": port.to_string()})),
        select(&["0", "http", "dns"][..]).prop_map(|name| json!({"port": name})),
        span().prop_map(|(first, last)| json!({"port": first.to_string(), "endPort": last})),
    ];
    let port = (port, option::of(select(&["TCP", "UDP", "ANY"][..]))).prop_map(|(mut port, protocol)| {
        port["protocol"] = json!(protocol);
        port
    });
    let entries = option::of(vec(vec(port, 1..3).prop_map(|ports| json!({"ports": ports})), 1..3));
    let rule = (peers, entries)
        .prop_map(move |((sort, peers), ports)| json!({format!("{way}{sort}"): peers, "toPorts": ports}));
    option::of(vec(rule, 1..3)).boxed()
}

pub fn cilium_cluster() -> BoxedStrategy<Vec<Value>> {
    let denials = |way| sometimes(cilium_rules(way)).prop_map(Option::flatten);
    let rules = (cilium_rules("from"), cilium_rules("to"), denials("from"), denials("to"));
    let spec = (cilium_selector(true), rules, sometimes(Just(false)), sometimes(Just(false))).prop_map(|(pods, rules, a, b)| {
        let ingress = rules.0.or(rules.1.is_none().then(|| vec![json!({})]));
        json!({"endpointSelector": pods, "ingress": ingress, "egress": rules.1, "ingressDeny": rules.2, "egressDeny": rules.3,
               "enableDefaultDeny": {"ingress": a, "egress": b}})
    });
    let policy = (option::weighted(0.7, select(NAMESPACES)), vec(spec, 1..3)).prop_map(|(namespace, mut specs)| {
        let kind = if namespace.is_some() { "CiliumNetworkPolicy" } else { "CiliumClusterwideNetworkPolicy" };
        let mut policy = object("cilium.io/v2", kind, namespace, specs.remove(0));
        policy["specs"] = json!(specs);
        policy
    });
    cluster((vec(policy, 1..4), vec(network_policy(), 0..2)).prop_map(|(own, plain)| [own, plain].concat()))
}

/// Alternatives of conjunctions, perhaps negated as a whole. The naive evaluator reads just this form.
fn calico_selector(name_key: &'static str) -> BoxedStrategy<String> {
    let atom =
        (select(vec!["app", "tier", name_key]), select(&["x", "y", "a"][..]), 0..9).prop_map(|(key, value, form)| {
            match form {
                0 => "all()".to_owned(),
                1 => format!("has({key})"),
                2 => format!("!has({key})"),
                3 => format!("{key} != '{value}'"),
                4 => format!("{key} in {{'{value}', 'b'}}"),
                5 => format!("{key} not in {{'{value}', 'b'}}"),
                6 => format!("{key} starts with '{value}'"),
                _ => format!("{key} == '{value}'"),
            }
        });
    let text = vec(vec(atom, 1..3).prop_map(|atoms| atoms.join(" && ")), 1..3).prop_map(|all| all.join(" || "));
    (text, prop::bool::weighted(0.15))
        .prop_map(|(text, is_negated)| if is_negated { format!("!({text})") } else { text })
        .boxed()
}

fn calico_end() -> BoxedStrategy<Value> {
    let pods = || calico_selector("projectcalico.org/namespace");
    let named = || calico_selector("projectcalico.org/name");
    let spaces = sometimes(prop_oneof![3 => named(), 1 => Just("global()".to_owned())]);
    let accounts = option::weighted(0.15, (option::of(subsequence(ACCOUNTS, 1)), option::of(named())));
    let nets = (sometimes(subsequence(CALICO_NETS, 1..3)), sometimes(subsequence(&CALICO_NETS[1..], 1)));
    let end = (option::of(pods()), option::weighted(0.15, pods()), spaces, accounts, nets);
    end.prop_map(|(selector, not, spaces, accounts, (nets, not_nets))| {
        let accounts = accounts.map(|(names, selector)| json!({"names": names, "selector": selector}));
        json!({"selector": selector, "notSelector": not, "namespaceSelector": spaces, "serviceAccounts": accounts,
               "nets": nets, "notNets": not_nets})
    })
    .boxed()
}

fn calico_rules(other: &'static str, own: &'static str) -> BoxedStrategy<Vec<Value>> {
    let port = || {
        let range = span().prop_map(|(first, last)| json!(format!("{first}:{last}")));
        vec(prop_oneof![select(PORTS).prop_map(Value::from), select(PORT_NAMES).prop_map(Value::from), range], 1..3)
    };
    let ports = option::of((select(vec![json!("TCP"), json!("UDP"), json!(6)]), option::of(port()), sometimes(port())));
    let service = select(NAMESPACES).prop_map(|namespace| json!({"services": {"name": "s", "namespace": namespace}}));
    let ends = (prop_oneof![6 => calico_end(), 1 => service], option::weighted(0.15, calico_end()));
    let action = select(&["Allow", "Allow", "Allow", "Deny", "Pass", "Log"][..]);
    let rule = (action, ends, ports, option::weighted(0.1, Just("UDP"))).prop_map(move |(action, ends, ports, not)| {
        let mut rule = json!({"action": action, other: ends.0, own: ends.1, "notProtocol": not});
        if let Some((protocol, ports, not_ports)) = ports {
            rule["protocol"] = protocol;
            if rule["destination"]["services"].is_null() {
                (rule["destination"]["ports"], rule["destination"]["notPorts"]) = (json!(ports), json!(not_ports));
            }
        }
        rule
    });
    vec(rule, 0..4).boxed()
}

pub fn calico_cluster() -> BoxedStrategy<Vec<Value>> {
    let home = || option::of(select(NAMESPACES));
    let kind = |namespace: Option<&str>, kind| format!("{}{kind}", if namespace.is_some() { "" } else { "Global" });
    let place = (select(&["default", "default", "early", "late"][..]), option::of(select(&[10, 10, 999, 2000][..])));
    let subject = (
        option::of(calico_selector("projectcalico.org/namespace")),
        sometimes(calico_selector("projectcalico.org/name")),
    );
    let types = subsequence(&["Ingress", "Egress"][..], 0..=2);
    let rules = (calico_rules("source", "destination"), calico_rules("destination", "source"));
    let api = select(&["projectcalico.org/v3", "crd.projectcalico.org/v1"][..]);
    let policy =
        (api, home(), place, subject, types, rules).prop_map(move |(api, namespace, place, subject, types, rules)| {
            let key = if namespace.is_some() { "serviceAccountSelector" } else { "namespaceSelector" };
            let spec = json!({"tier": place.0, "order": place.1, "selector": subject.0, key: subject.1, "types": types,
                          "ingress": rules.0, "egress": rules.1});
            object(api, &kind(namespace, "NetworkPolicy"), namespace, spec)
        });
    let set = (home(), labels(), select(&CALICO_NETS[1..])).prop_map(move |(namespace, labels, net)| {
        let mut set = object("projectcalico.org/v3", &kind(namespace, "NetworkSet"), namespace, json!({"nets": [net]}));
        set["metadata"]["labels"] = labels;
        set
    });
    let tiers = vec(select(&["Pass", "Deny"][..]), 2).prop_map(|actions| {
        let tier = |((name, order), action)| {
            json!({"apiVersion": "projectcalico.org/v3", "kind": "Tier", "metadata": {"name": name}, "spec": {"order": order, "defaultAction": action}})
        };
        [("early", json!(5.5)), ("late", Value::Null)].into_iter().zip(actions).map(tier).collect::<Vec<_>>()
    });
    let plain = network_policy().prop_filter("it may hold some pods", |policy| !policy.to_string().contains("\"10."));
    cluster((vec(policy, 1..5), vec(set, 0..3), tiers, vec(plain, 0..2)).prop_map(|(a, b, c, d)| [a, b, c, d].concat()))
}
