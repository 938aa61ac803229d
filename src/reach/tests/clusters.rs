//! Random clusters, from few enough words that selectors, ranges and ports often meet.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Value, json};

pub const NAMESPACES: &[&str] = &["a", "b", "c"];
const PROTOCOLS: &[&str] = &["TCP", "TCP", "UDP", "SCTP"];
pub const PORT_NAMES: &[&str] = &["http", "dns"];
pub const PORTS: &[u16] = &[1, 53, 80, 81, 65535];
/// Each with ranges that lie inside it.
pub const BLOCKS: &[(&str, &[&str])] = &[
    ("0.0.0.0/0", &["0.0.0.0/32", "10.0.0.0/8", "10.1.0.0/16", "255.255.255.0/24"]),
    ("10.0.0.0/8", &["10.0.0.0/9", "10.1.0.0/16", "10.255.255.255/32"]),
    ("10.1.0.0/16", &["10.1.2.0/24"]),
    ("::/0", &["::/128", "2001:db8::/32", "ffff::/16"]),
    ("2001:db8::/32", &["2001:db8:1::/48", "2001:db8::1/128"]),
];

/// Every range that a cluster may name.
pub fn ranges() -> impl Iterator<Item = &'static str> {
    BLOCKS.iter().flat_map(|(cidr, inner)| inner.iter().chain([cidr]).copied())
}

/// Each port that a cluster may name, and its neighbours.
pub fn telling_ports() -> Vec<u16> {
    vec![1, 2, 52, 53, 54, 79, 80, 81, 82, 65534, 65535]
}

pub fn labels() -> impl Strategy<Value = Value> {
    vec((select(&["app", "tier"][..]), select(&["x", "y"][..])), 0..3).prop_map(Value::from_iter)
}

pub fn selector() -> impl Strategy<Value = Value> {
    let values = subsequence(&["x", "y"][..], 1..=2);
    let term = (select(&["app", "tier"][..]), select(&["In", "NotIn", "Exists", "DoesNotExist"][..]), values);
    let term = term.prop_map(|(key, operator, values)| {
        json!({"key": key, "operator": operator, "values": operator.ends_with("In").then_some(values)})
    });
    prop_oneof![
        Just(json!({})),
        labels().prop_map(|labels| json!({"matchLabels": labels})),
        vec(term, 1..3).prop_map(|terms| json!({"matchExpressions": terms})),
    ]
}

fn namespace_selector() -> impl Strategy<Value = Value> {
    let named = select(NAMESPACES).prop_map(|name| json!({"matchLabels": {"kubernetes.io/metadata.name": name}}));
    prop_oneof![2 => selector(), 1 => named]
}

pub fn pod() -> impl Strategy<Value = Value> {
    let port = (select(PORTS), select(PROTOCOLS), 0..3usize);
    (select(NAMESPACES), labels(), vec(port, 0..=2)).prop_map(|(namespace, labels, ports)| {
        let mut lists = [vec![], vec![], vec![]];
        for ((number, protocol, holder), name) in ports.into_iter().zip(PORT_NAMES) {
            lists[holder].push(json!({"name": name, "containerPort": number, "protocol": protocol}));
        }
        let init = json!([{"restartPolicy": "Always", "ports": lists[1]}, {"ports": lists[2]}]);
        let spec = json!({"containers": [{"ports": lists[0]}], "initContainers": init});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": namespace, "labels": labels}, "spec": spec})
    })
}

pub fn span() -> impl Strategy<Value = (u16, u16)> {
    subsequence(PORTS, 2).prop_map(|ends| (ends[0], ends[1]))
}

pub fn network_policy() -> impl Strategy<Value = Value> {
    let rules = |peers_key: &'static str| {
        let block = select(BLOCKS).prop_flat_map(|(cidr, inner)| {
            subsequence(inner, 0..=inner.len())
                .prop_map(move |except| json!({"ipBlock": {"cidr": cidr, "except": except}}))
        });
        let peer = prop_oneof![
            block,
            selector().prop_map(|pods| json!({"podSelector": pods})),
            (namespace_selector(), option::of(selector()))
                .prop_map(|(spaces, pods)| json!({"namespaceSelector": spaces, "podSelector": pods})),
        ];
        let port = prop_oneof![
            Just(json!({})),
            select(PORTS).prop_map(|port| json!({"port": port})),
            select(PORT_NAMES).prop_map(|name| json!({"port": name})),
            span().prop_map(|(first, last)| json!({"port": first, "endPort": last})),
        ];
        let port = (port, option::of(select(PROTOCOLS))).prop_map(|(mut port, protocol)| {
            port["protocol"] = json!(protocol);
            port
        });
        vec(
            (vec(peer, 0..4), vec(port, 0..3))
                .prop_map(move |(peers, ports)| json!({peers_key: peers, "ports": ports})),
            0..3,
        )
    };
    let types = subsequence(&["Ingress", "Egress"][..], 0..=2);
    (select(NAMESPACES), selector(), types, rules("from"), rules("to")).prop_map(|(namespace, pods, types, ingress, egress)| {
        let spec = json!({"podSelector": pods, "policyTypes": types, "ingress": ingress, "egress": egress});
        json!({"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"namespace": namespace}, "spec": spec})
    })
}

fn admin_pods() -> impl Strategy<Value = Value> {
    prop_oneof![
        namespace_selector().prop_map(|spaces| json!({"namespaces": spaces})),
        (namespace_selector(), selector())
            .prop_map(|(spaces, pods)| json!({"pods": {"namespaceSelector": spaces, "podSelector": pods}})),
    ]
}

fn admin_rules(kind: &'static str, peers_key: &'static str) -> impl Strategy<Value = Vec<Value>> {
    let is_cluster = kind == "ClusterNetworkPolicy";
    let actions = match kind {
        "ClusterNetworkPolicy" => &["Accept", "Deny", "Pass"][..],
        "AdminNetworkPolicy" => &["Allow", "Deny", "Pass"],
        _ => &["Allow", "Deny"],
    };
    let networks = vec(select(ranges().collect::<Vec<_>>()), 1..3).prop_map(|nets| json!({"networks": nets}));
    let peer = (admin_pods(), networks, any::<bool>())
        .prop_map(move |(pods, nets, wants_nets)| if wants_nets && peers_key == "to" { nets } else { pods });
    let port =
        (0..3, select(PROTOCOLS), span(), select(PORT_NAMES)).prop_map(move |(form, protocol, (start, end), name)| {
            match (is_cluster, form) {
                (true, 0) => json!({"destinationNamedPort": name}),
                (true, 1) => json!({protocol.to_lowercase(): {"destinationPort": {"number": start}}}),
                (true, _) => {
                    json!({protocol.to_lowercase(): {"destinationPort": {"range": {"start": start, "end": end}}}})
                }
                (false, 0) => json!({"namedPort": name}),
                (false, 1) => json!({"portNumber": {"protocol": protocol, "port": start}}),
                (false, _) => json!({"portRange": {"protocol": protocol, "start": start, "end": end}}),
            }
        });
    let ports_key = if is_cluster { "protocols" } else { "ports" };
    let rule = (select(actions), vec(peer, 1..3), option::of(vec(port, 1..3)));
    vec(
        rule.prop_map(move |(action, peers, ports)| json!({"action": action, peers_key: peers, ports_key: ports})),
        0..4,
    )
}

fn admin_policy(kind: &'static str) -> impl Strategy<Value = Value> {
    let parts = (select(&["Admin", "Baseline"][..]), admin_pods(), admin_rules(kind, "from"), admin_rules(kind, "to"));
    parts.prop_map(move |(tier, subject, ingress, egress)| {
        let tier = (kind == "ClusterNetworkPolicy").then_some(tier);
        let spec = json!({"tier": tier, "subject": subject, "ingress": ingress, "egress": egress});
        json!({"apiVersion": "policy.networking.k8s.io/v1alpha1", "kind": kind, "metadata": {}, "spec": spec})
    })
}

/// The pods come first. Namespace `c` has no object.
pub fn cluster() -> impl Strategy<Value = Vec<Value>> {
    let older = (vec(admin_policy("AdminNetworkPolicy"), 0..3), option::of(admin_policy("BaselineAdminNetworkPolicy")));
    let older = older.prop_map(|(admin, baseline)| admin.into_iter().chain(baseline).collect());
    let admin = prop_oneof![Just(Vec::new()), older, vec(admin_policy("ClusterNetworkPolicy"), 1..5)].prop_shuffle();
    let priorities = Just(vec![0, 7, 20, 1000]).prop_shuffle();
    let parts = (vec(pod(), 2..6), vec(labels(), 2), vec(network_policy(), 0..5), admin, priorities);
    parts.prop_map(|(pods, spaces, policies, mut admin, priorities)| {
        for (policy, priority) in admin.iter_mut().zip(priorities).filter(|(it, _)| it["kind"] != "BaselineAdminNetworkPolicy") {
            policy["spec"]["priority"] = json!(priority);
        }
        let mut objects = [pods, policies, admin].concat();
        objects.iter_mut().enumerate().for_each(|(at, object)| object["metadata"]["name"] = json!(format!("n{at}")));
        let namespace = |(labels, name)| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}});
        objects.extend(spaces.into_iter().zip(NAMESPACES).map(namespace));
        objects
    })
}
