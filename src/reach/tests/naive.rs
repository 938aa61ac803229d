//! Judges one packet at a time, straight from the manifests. It shares no code with the model.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub enum Host<'a> {
    Pod(&'a Value),
    Address(IpAddr),
}

#[derive(Clone, Copy, Debug)]
pub struct Packet<'a> {
    pub from: Host<'a>,
    pub to: Host<'a>,
    pub protocol: &'a str,
    pub port: u16,
}

pub fn is_allowed(objects: &[Value], packet: Packet<'_>) -> bool {
    let egress = Check { objects, packet, rules: "egress", peers: "to", own: packet.from, other: packet.to };
    let ingress = Check { objects, packet, rules: "ingress", peers: "from", own: packet.to, other: packet.from };
    [egress, ingress].iter().all(|check| {
        match objects
            .iter()
            .find_map(|it| it["apiVersion"].as_str().filter(|api| api.contains("cilium") || api.contains("calico")))
        {
            Some("cilium.io/v2") => check.cilium(),
            Some(_) => check.calico(),
            None => {
                check.admin("Admin").or_else(|| check.network()).or_else(|| check.admin("Baseline")).unwrap_or(true)
            }
        }
    })
}

pub struct Check<'a> {
    pub objects: &'a [Value],
    pub packet: Packet<'a>,
    pub rules: &'a str,
    pub peers: &'a str,
    pub own: Host<'a>,
    pub other: Host<'a>,
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn selects(selector: &Value, labels: &Value) -> bool {
    let holds = |term: &Value| {
        let value = &labels[term["key"].as_str().unwrap()];
        match term["operator"].as_str().unwrap() {
            "In" => list(&term["values"]).contains(value),
            "NotIn" => !list(&term["values"]).contains(value),
            "Exists" => !value.is_null(),
            _ => value.is_null(),
        }
    };
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
        && list(&selector["matchExpressions"]).iter().all(holds)
}

pub fn is_inside(ip: IpAddr, cidr: &Value) -> bool {
    cidr.as_str().is_some_and(|cidr| cidr.parse::<IpNet>().unwrap().contains(&ip))
}

impl Check<'_> {
    pub fn namespace_labels(&self, pod: &Value) -> Value {
        let name = &pod["metadata"]["namespace"];
        let object = self.objects.iter().find(|it| it["kind"] == "Namespace" && it["metadata"]["name"] == *name);
        let mut labels = object.map_or(json!({}), |it| it["metadata"]["labels"].clone());
        labels["kubernetes.io/metadata.name"] = name.clone();
        labels
    }

    pub fn is_named(&self, name: &Value) -> bool {
        let Host::Pod(pod) = self.packet.to else { return false };
        let sidecars = list(&pod["spec"]["initContainers"]).iter().filter(|it| it["restartPolicy"] == "Always");
        let mut ports = list(&pod["spec"]["containers"]).iter().chain(sidecars).flat_map(|it| list(&it["ports"]));
        ports.any(|it| {
            it["name"] == *name && it["containerPort"] == self.packet.port && it["protocol"] == self.packet.protocol
        })
    }

    pub fn is_between(&self, first: &Value, last: &Value) -> bool {
        first.as_u64().zip(last.as_u64()).is_some_and(|(first, last)| (first..=last).contains(&self.packet.port.into()))
    }

    pub fn network(&self) -> Option<bool> {
        let Host::Pod(pod) = self.own else { return None };
        let applies = |policy: &&Value| {
            let (spec, types) = (&policy["spec"], list(&policy["spec"]["policyTypes"]));
            let governs = match types {
                [] => self.rules == "ingress" || !list(&spec["egress"]).is_empty(),
                _ => types.iter().any(|name| name.as_str().unwrap().eq_ignore_ascii_case(self.rules)),
            };
            policy["apiVersion"] == "networking.k8s.io/v1"
                && governs
                && policy["metadata"]["namespace"] == pod["metadata"]["namespace"]
                && selects(&spec["podSelector"], &pod["metadata"]["labels"])
        };
        let peer_matches = |peer: &Value| match self.other {
            Host::Address(ip) => {
                is_inside(ip, &peer["ipBlock"]["cidr"])
                    && !list(&peer["ipBlock"]["except"]).iter().any(|it| is_inside(ip, it))
            }
            // Calico matches pods by their addresses, which these clusters leave out of no range that holds any.
            Host::Pod(_) if peer["ipBlock"]["cidr"] == "0.0.0.0/0" => {
                self.objects.iter().any(|it| it["apiVersion"].as_str().unwrap().contains("calico"))
            }
            Host::Pod(other) => {
                let is_in = match &peer["namespaceSelector"] {
                    Value::Null => other["metadata"]["namespace"] == pod["metadata"]["namespace"],
                    selector => selects(selector, &self.namespace_labels(other)),
                };
                peer["ipBlock"].is_null() && is_in && selects(&peer["podSelector"], &other["metadata"]["labels"])
            }
        };
        let port_matches = |entry: &Value| {
            let port = &entry["port"];
            entry["protocol"].as_str().unwrap_or("TCP") == self.packet.protocol
                && (port.is_null()
                    || *port == self.packet.port
                    || self.is_between(port, &entry["endPort"])
                    || self.is_named(port))
        };
        let allows = |rule: &Value| {
            let (peers, ports) = (list(&rule[self.peers]), list(&rule["ports"]));
            (peers.is_empty() || peers.iter().any(peer_matches)) && (ports.is_empty() || ports.iter().any(port_matches))
        };
        let policies: Vec<&Value> = self.objects.iter().filter(applies).collect();
        (!policies.is_empty()).then(|| policies.iter().flat_map(|policy| list(&policy["spec"][self.rules])).any(allows))
    }

    fn admin(&self, tier: &str) -> Option<bool> {
        let covers = |peer: &Value, host: Host<'_>| match host {
            Host::Address(ip) => list(&peer["networks"]).iter().any(|cidr| is_inside(ip, cidr)),
            Host::Pod(_) if peer["networks"].is_array() => list(&peer["networks"]).contains(&json!("0.0.0.0/0")),
            Host::Pod(pod) if peer["pods"].is_null() => selects(&peer["namespaces"], &self.namespace_labels(pod)),
            Host::Pod(pod) => {
                selects(&peer["pods"]["namespaceSelector"], &self.namespace_labels(pod))
                    && selects(&peer["pods"]["podSelector"], &pod["metadata"]["labels"])
            }
        };
        let port_matches = |entry: &Value| {
            let (number, range) = (&entry["portNumber"], &entry["portRange"]);
            let newer = &entry[self.packet.protocol.to_lowercase()]["destinationPort"];
            self.is_named(&entry["namedPort"])
                || self.is_named(&entry["destinationNamedPort"])
                || number["protocol"] == self.packet.protocol && number["port"] == self.packet.port
                || range["protocol"] == self.packet.protocol && self.is_between(&range["start"], &range["end"])
                || newer["number"] == self.packet.port
                || self.is_between(&newer["range"]["start"], &newer["range"]["end"])
        };
        let matches = |rule: &&Value| {
            let ports = if rule["ports"].is_null() { list(&rule["protocols"]) } else { list(&rule["ports"]) };
            list(&rule[self.peers]).iter().any(|peer| covers(peer, self.other))
                && (ports.is_empty() || ports.iter().any(port_matches))
        };
        let older_kind = if tier == "Admin" { "AdminNetworkPolicy" } else { "BaselineAdminNetworkPolicy" };
        let in_tier = self.objects.iter().filter(|it| it["kind"] == older_kind || it["spec"]["tier"] == tier);
        let mut specs: Vec<&Value> =
            in_tier.map(|it| &it["spec"]).filter(|spec| covers(&spec["subject"], self.own)).collect();
        specs.sort_by_key(|spec| spec["priority"].as_i64());
        let action = &specs.iter().flat_map(|spec| list(&spec[self.rules])).find(matches)?["action"];
        (action != "Pass").then(|| action != "Deny")
    }
}
