//! Judges one packet as Calico does: tier by tier, and rule by rule.

use std::net::IpAddr;

use serde_json::{Value, json};

use super::naive::{Check, Host, is_inside, list};

const NAMESPACE: &str = "projectcalico.org/namespace";
const NAME: &str = "projectcalico.org/name";

/// Reads only the form that the random clusters have. `all` is what `all()` gives.
fn holds(text: &str, labels: &Value, all: bool) -> bool {
    if let Some(inner) = text.strip_prefix("!(") {
        return !holds(&inner[..inner.len() - 1], labels, all);
    }
    let atom = |atom: &str| {
        let (key, rest) = atom.split_once(' ').unwrap_or(("", atom));
        let is_listed = labels[key].as_str().is_some_and(|value| rest.contains(&format!("'{value}'")));
        match rest.split_once('(') {
            Some(("all", _)) => all,
            Some(("global", _)) => !all,
            Some((has, key)) => labels[key.trim_end_matches(')')].is_null() == (has == "!has"),
            None if rest.starts_with("starts") => {
                labels[key].as_str().is_some_and(|it| it.starts_with(rest.split('\'').nth(1).unwrap()))
            }
            None => is_listed != (rest.starts_with("!=") || rest.starts_with("not")),
        }
    };
    text.split(" || ").any(|all| all.split(" && ").all(atom))
}

fn address(host: Host<'_>) -> IpAddr {
    if let Host::Address(ip) = host { ip } else { [10, 9, 8, 7].into() }
}

impl Check<'_> {
    pub fn calico(&self) -> bool {
        let Host::Pod(pod) = self.own else { return true };
        for name in ["early", "default", "late"] {
            let is_in =
                |it: &&Value| it["kind"].as_str().unwrap().ends_with("NetworkPolicy") && it["spec"]["tier"] == name;
            let mut policies: Vec<&Value> =
                self.objects.iter().filter(is_in).filter(|it| self.applies(it, pod)).collect();
            let order = |policy: &Value| policy["spec"]["order"].as_i64().unwrap_or(i64::MAX);
            policies.sort_by_key(|&it| (order(it), it["metadata"]["name"].as_str()));
            let first = |is_early: bool| {
                let chosen = policies.iter().filter(|it| (order(it) < 1000) == is_early);
                let rules = chosen.flat_map(|it| {
                    list(&it["spec"][self.rules]).iter().map(move |rule| (rule, &it["metadata"]["namespace"]))
                });
                rules
                    .filter(|(rule, home)| rule["action"] != "Log" && self.matches(rule, home))
                    .find_map(|it| it.0["action"].as_str())
            };
            let plain = self.network().filter(|_| name == "default");
            let tier = self.objects.iter().find(|it| it["kind"] == "Tier" && it["metadata"]["name"] == name);
            let end = tier.map_or("Deny", |tier| tier["spec"]["defaultAction"].as_str().unwrap());
            let end = if policies.is_empty() && plain.is_none() { "Pass" } else { end };
            match first(true).or((plain == Some(true)).then_some("Allow")).or_else(|| first(false)).unwrap_or(end) {
                "Pass" => {}
                action => return action == "Allow",
            }
        }
        true
    }

    fn applies(&self, policy: &Value, pod: &Value) -> bool {
        let (spec, home) = (&policy["spec"], &policy["metadata"]["namespace"]);
        let governs = match list(&spec["types"]) {
            [] if policy["apiVersion"] == "crd.projectcalico.org/v1" => true,
            [] => !list(&spec[self.rules]).is_empty() || self.rules == "ingress" && list(&spec["egress"]).is_empty(),
            types => types.iter().any(|name| name.as_str().unwrap().eq_ignore_ascii_case(self.rules)),
        };
        let selectors = [&spec["selector"], &spec["namespaceSelector"], &spec["serviceAccountSelector"]];
        governs && (home.is_null() || *home == pod["metadata"]["namespace"]) && self.is_selected(pod, selectors)
    }

    /// By the labels of a pod or a set, of its namespace, and of its account.
    fn is_selected(&self, object: &Value, [own, of_space, of_account]: [&Value; 3]) -> bool {
        let (namespace, account) = (&object["metadata"]["namespace"], &object["spec"]["serviceAccountName"]);
        let mut labels = [object["metadata"]["labels"].clone(), json!({}), json!({})];
        let is_account = |it: &&Value| {
            it["kind"] == "ServiceAccount"
                && it["metadata"]["namespace"] == *namespace
                && it["metadata"]["name"] == *account
        };
        labels[2] = self.objects.iter().find(is_account).map_or(json!({}), |it| it["metadata"]["labels"].clone());
        if !namespace.is_null() {
            labels[1] = self.namespace_labels(object);
        }
        (labels[0][NAMESPACE], labels[1][NAME], labels[2][NAME]) =
            (namespace.clone(), namespace.clone(), account.clone());
        let mut parts =
            [own, of_space, of_account].into_iter().zip(&labels).zip([true, !namespace.is_null(), !account.is_null()]);
        parts.all(|((selector, labels), all)| selector.as_str().is_none_or(|text| holds(text, labels, all)))
    }

    fn matches(&self, rule: &Value, home: &Value) -> bool {
        let is_protocol =
            |written: &Value| *written == self.packet.protocol || *written == 6 && self.packet.protocol == "TCP";
        let is_port = |port: &Value| {
            let range = port
                .as_str()
                .and_then(|text| text.split_once(':'))
                .map(|(a, b)| [a, b].map(|it| json!(it.parse::<u16>().unwrap())));
            *port == self.packet.port
                || self.is_named(port)
                || range.is_some_and(|[first, last]| self.is_between(&first, &last))
        };
        let ends @ [_, destination] = [&rule["source"], &rule["destination"]];
        let is_target = (self.packet.protocol, self.packet.port) == ("TCP", 80)
            || self.packet.protocol == "UDP" && self.is_named(&json!("dns"));
        (rule["protocol"].is_null() || is_protocol(&rule["protocol"]))
            && !is_protocol(&rule["notProtocol"])
            && (destination["ports"].is_null() || list(&destination["ports"]).iter().any(is_port))
            && !list(&destination["notPorts"]).iter().any(is_port)
            && (destination["services"].is_null() || is_target)
            && (ends.iter().all(|end| end["nets"].is_null() && end["notNets"].is_null())
                || address(self.other).is_ipv4())
            && self.is_end(&rule["source"], self.packet.from, home)
            && self.is_end(destination, self.packet.to, home)
    }

    fn is_end(&self, end: &Value, host: Host<'_>, home: &Value) -> bool {
        if !end["services"].is_null() {
            return matches!(host, Host::Pod(pod) if self.is_behind(pod, &end["services"]["namespace"]));
        }
        let (ip, accounts) = (address(host), &end["serviceAccounts"]);
        let is_in = |nets: &Value| list(nets).iter().any(|net| is_inside(ip, net));
        let sets = self
            .objects
            .iter()
            .filter(|it| it["kind"].as_str().unwrap().ends_with("NetworkSet") && is_in(&it["spec"]["nets"]));
        let known: Vec<&Value> = sets.chain(if let Host::Pod(pod) = host { Some(pod) } else { None }).collect();
        let selectors = [&end["selector"], &end["namespaceSelector"], &accounts["selector"]];
        let is_local = !home.is_null() && end["namespaceSelector"].is_null();
        let selects = selectors.iter().any(|it| !it.is_null())
            || !accounts["names"].is_null()
            || is_local && !end["notSelector"].is_null();
        let is_wanted = |object: &&Value| {
            (!is_local || object["metadata"]["namespace"] == *home)
                && (accounts["names"].is_null()
                    || list(&accounts["names"]).contains(&object["spec"]["serviceAccountName"]))
                && self.is_selected(object, selectors)
        };
        let is_unwanted = |object: &&Value| self.is_selected(object, [&end["notSelector"], &Value::Null, &Value::Null]);
        (end["nets"].is_null() || is_in(&end["nets"]))
            && !is_in(&end["notNets"])
            && (!selects || known.iter().any(is_wanted))
            && (end["notSelector"].is_null() || !known.iter().any(is_unwanted))
    }
}
