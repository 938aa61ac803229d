//! The policies of Cilium, Calico and other network plugins. Their rules are not read, only whom they may apply to.

use super::{Identity, Selector, Term};
use crate::{model::networking::Direction, schema::Field, syntax::selector::Operator};

#[derive(Clone, Debug)]
pub struct PluginPolicy {
    pub id: Identity,
    /// It may select pods in any namespace.
    pub is_cluster_wide: bool,
    /// By direction: selectors that between them match every pod that it applies to, and perhaps more.
    pub subjects: [Vec<Selector>; 2],
}

impl PluginPolicy {
    pub(super) fn is_kind(group: &str, kind: &str) -> bool {
        match group {
            "cilium.io" | "projectcalico.org" | "crd.projectcalico.org" | "crd.antrea.io" | "networking.k8s.aws" => {
                kind.ends_with("NetworkPolicy") && !kind.starts_with("Staged")
            }
            "networking.gke.io" => kind == "FQDNNetworkPolicy",
            _ => false,
        }
    }

    pub(super) fn read(root: Field<'_>, id: Identity) -> PluginPolicy {
        let spec = root.get("spec");
        let subjects = |direction: Direction| match id.group.as_str() {
            "cilium.io" if !root.get("specs").is_partial() => {
                [spec].into_iter().chain(root.get("specs").items()).filter_map(|it| cilium(it, direction)).collect()
            }
            // Only Calico's own API fills in `types`. Its agent takes a stored policy without them for both directions.
            "crd.projectcalico.org" if spec.get("types").is_unset() => vec![calico_selector(spec)],
            "projectcalico.org" | "crd.projectcalico.org" => calico(spec, direction).into_iter().collect(),
            _ => vec![Selector::of(spec.get("podSelector"))],
        };
        let is_cluster_wide = id.kind.contains("Cluster") || id.kind.contains("Global");
        PluginPolicy { is_cluster_wide, subjects: Direction::BOTH.map(subjects), id }
    }
}

fn cilium(spec: Field<'_>, direction: Direction) -> Option<Selector> {
    let denials = ["ingressDeny", "egressDeny"][direction as usize];
    let has_no_rules = spec.get(direction.rules_field()).is_absent() && spec.get(denials).is_absent();
    // `enableDefaultDeny` may isolate a direction for which the policy has no rule.
    let isolates = spec.get("enableDefaultDeny").get(direction.rules_field()).bool_or(false);
    if spec.get("nodeSelector").is_present() || has_no_rules && isolates == Some(false) {
        return None;
    }
    // Cilium also selects by labels of its own making, which no manifest shows.
    let on_pod = |term: Term| {
        let key = ["k8s:", "any:"].iter().find_map(|source| term.key.strip_prefix(source)).unwrap_or(&term.key);
        let is_made_up = key.contains(':') || key.starts_with("io.cilium.") || key.starts_with("io.kubernetes.");
        (!is_made_up).then(|| Term::new(key, term.operator, term.values().to_vec()))
    };
    let selector = Selector::of(spec.get("endpointSelector"));
    Some(Selector { terms: selector.terms.into_iter().filter_map(on_pod).collect(), ..selector })
}

fn calico(spec: Field<'_>, direction: Direction) -> Option<Selector> {
    let has_rules = |direction: Direction| spec.get(direction.rules_field()).any(|_| Some(true));
    let governs = if !spec.get("types").is_unset() {
        spec.get("types").any(|name| Some(name.str()?.eq_ignore_ascii_case(direction.policy_type())))
    } else if direction == Direction::Ingress && has_rules(Direction::Egress) != Some(true) {
        Some(true)
    } else {
        has_rules(direction)
    };
    (governs != Some(false)).then(|| calico_selector(spec))
}

fn calico_selector(spec: Field<'_>) -> Selector {
    // Only a plain conjunction is read. Leaving out one of its terms selects more pods, never fewer.
    let text = spec.get("selector").str().filter(|text| !text.contains("||") && !text.replace("!=", "").contains('!'));
    let terms = text.unwrap_or_default().split("&&").filter_map(calico_term).collect();
    Selector { terms, is_open: true, place: spec.get("selector").place() }
}

fn calico_term(text: &str) -> Option<Term> {
    let is_plain = |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || "-_./".contains(it));
    let (key, operator, value) = match (text.split_once("=="), text.split_once("!=")) {
        (Some((key, value)), _) => (key, Operator::In, Some(value)),
        (_, Some((key, value))) => (key, Operator::NotIn, Some(value)),
        _ => (text.trim().strip_prefix("has(")?.strip_suffix(')')?, Operator::Exists, None),
    };
    let (key, value) = (key.trim(), value.map(|value| value.trim().trim_matches(['\'', '"'])));
    let is_on_pod = is_plain(key) && value.is_none_or(is_plain) && !key.starts_with("projectcalico.org/");
    is_on_pod.then(|| Term::new(key, operator, value.into_iter().map(Into::into).collect()))
}
