//! Judges one packet as Cilium does: by the labels of each end's identity.

use serde_json::{Value, json};

use super::naive::{Check, Host, is_inside, list, selects};

const NAMESPACE: &str = "io.kubernetes.pod.namespace";

impl Check<'_> {
    pub fn cilium(&self) -> bool {
        let Host::Pod(pod) = self.own else { return true };
        let (mut is_isolated, mut is_allowed) = (self.network().is_some(), self.network() == Some(true));
        for policy in self.objects.iter().filter(|it| it["apiVersion"] == "cilium.io/v2") {
            let home = &policy["metadata"]["namespace"];
            let is_home = home.is_null() || *home == pod["metadata"]["namespace"];
            for spec in list(&policy["specs"]).iter().chain([&policy["spec"]]) {
                if !is_home || !self.has_identity(pod, &spec["endpointSelector"]) {
                    continue;
                }
                let (allows, denies) = (list(&spec[self.rules]), list(&spec[format!("{}Deny", self.rules)]));
                if denies.iter().any(|rule| self.fits(rule, home)) {
                    return false;
                }
                is_allowed |= allows.iter().any(|rule| self.fits(rule, home));
                is_isolated |= allows.len() + denies.len() > 0 && spec["enableDefaultDeny"][self.rules] != false;
            }
        }
        is_allowed || !is_isolated
    }

    fn has_identity(&self, pod: &Value, selector: &Value) -> bool {
        let mut labels = pod["metadata"]["labels"].clone();
        labels[NAMESPACE] = pod["metadata"]["namespace"].clone();
        labels["io.cilium.k8s.policy.serviceaccount"] = pod["spec"]["serviceAccountName"].clone();
        labels["io.cilium.k8s.namespace.labels.tier"] = self.namespace_labels(pod)["tier"].clone();
        for (key, value) in labels.as_object().unwrap().clone() {
            (labels[format!("k8s:{key}")], labels[format!("any:{key}")]) = (value.clone(), value);
        }
        selects(selector, &labels)
    }

    fn fits(&self, rule: &Value, home: &Value) -> bool {
        let port_fits = |entry: &Value| {
            let number = json!(entry["port"].as_str().unwrap().parse::<u16>().ok());
            [Value::Null, json!("ANY"), json!(self.packet.protocol)].contains(&entry["protocol"])
                && (number == 0
                    || number == self.packet.port
                    || self.is_between(&number, &entry["endPort"])
                    || self.is_named(&entry["port"]))
        };
        let has_ports = !rule["toPorts"].is_null();
        let sorts = ["Endpoints", "Entities", "CIDR", "CIDRSet", "Services"]
            .map(|sort| (sort, &rule[format!("{}{sort}", self.peers)]));
        let peer_fits = match sorts.into_iter().find(|(_, peers)| !peers.is_null()) {
            Some((sort, peers)) => list(peers).iter().any(|peer| self.is_peer(sort, peer, home)),
            None => has_ports,
        };
        peer_fits && (!has_ports || list(&rule["toPorts"]).iter().flat_map(|it| list(&it["ports"])).any(port_fits))
    }

    fn is_peer(&self, sort: &str, peer: &Value, home: &Value) -> bool {
        match (sort, self.other) {
            ("Entities", Host::Pod(_)) => peer == "all" || peer == "cluster",
            ("Entities", Host::Address(ip)) => peer == "all" || peer == "world" || peer == "world-ipv6" && ip.is_ipv6(),
            ("CIDR", Host::Address(ip)) => is_inside(ip, peer),
            ("CIDRSet", Host::Address(ip)) => {
                is_inside(ip, &peer["cidr"]) && !list(&peer["except"]).iter().any(|it| is_inside(ip, it))
            }
            ("Endpoints", Host::Pod(pod)) => {
                let spans = home.is_null() || peer.to_string().contains("namespace");
                (spans || *home == pod["metadata"]["namespace"]) && self.has_identity(pod, peer)
            }
            ("Services", Host::Pod(pod)) => self.is_behind(pod, &peer["k8sService"]["namespace"]),
            _ => false,
        }
    }

    /// Whether the one Service of a namespace selects the pod.
    pub fn is_behind(&self, pod: &Value, namespace: &Value) -> bool {
        let mut services =
            self.objects.iter().filter(|it| it["kind"] == "Service" && it["metadata"]["namespace"] == *namespace);
        pod["metadata"]["namespace"] == *namespace
            && services.any(|it| selects(&json!({"matchLabels": it["spec"]["selector"]}), &pod["metadata"]["labels"]))
    }
}
