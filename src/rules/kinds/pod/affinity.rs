//! Affinity to nodes and to other pods.

use super::is_in_pod;
use crate::{
    diagnostic::{Quoted, Rule},
    model::meta::Meta,
    rules::{Check, checks, kinds::values, on},
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("core.NodeAffinity", node_affinity),
    on("core.WeightedPodAffinityTerm", weighted_term),
    on("core.PodAffinityTerm", pod_term),
];

fn node_affinity(affinity: Field<'_>, cx: &mut Context<'_>) {
    node_selector(affinity.get("requiredDuringSchedulingIgnoredDuringExecution"), cx);
    for preferred in affinity.get("preferredDuringSchedulingIgnoredDuringExecution").items() {
        weight(preferred, cx);
        node_term(preferred.get("preference"), false, cx);
    }
}

/// Checks a present selector of nodes.
pub fn node_selector(selector: Field<'_>, cx: &mut Context<'_>) {
    let terms = selector.get("nodeSelectorTerms");
    if selector.is_present() && checks::required(terms, cx) {
        let are_values_labels = behaviour::NODE_SELECTOR_VALUES_CHECKED.holds_in(cx.version);
        terms.items().for_each(|term| node_term(term, are_values_labels, cx));
    }
}

fn node_term(term: Field<'_>, are_values_labels: bool, cx: &mut Context<'_>) {
    for requirement in term.get("matchExpressions").items() {
        let (operator, list) = (requirement.get("operator"), requirement.get("values"));
        label_key(requirement.get("key"), cx);
        match values::required_one_of(operator, &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"], cx) {
            Some("In" | "NotIn") => _ = checks::required(list, cx),
            Some("Gt" | "Lt") => one_value(list, cx),
            Some(_) if list.is_set() => checks::forbidden(list, "when `operator` is `Exists` or `DoesNotExist`", cx),
            _ => {}
        }
        for value in list.items().filter(|_| are_values_labels) {
            checks::name_as(Rule::InvalidLabel, value, Form::LabelValue, cx);
        }
    }
    for requirement in term.get("matchFields").items() {
        values::required_one_of(requirement.get("key"), &["metadata.name"], cx);
        values::required_one_of(requirement.get("operator"), &["In", "NotIn"], cx);
        one_value(requirement.get("values"), cx);
        for node in requirement.get("values").items() {
            checks::name(node, Form::Subdomain, cx);
        }
    }
}

fn one_value(list: Field<'_>, cx: &mut Context<'_>) {
    checks::required(list, cx);
    checks::max_items(list, 1, cx);
}

/// The key of a label, which must be there.
pub fn label_key(key: Field<'_>, cx: &mut Context<'_>) {
    if checks::required(key, cx) {
        checks::name_as(Rule::InvalidLabel, key, Form::Qualified, cx);
    }
}

fn weight(term: Field<'_>, cx: &mut Context<'_>) {
    values::present(term.get("weight"), cx);
    checks::in_range(term.get("weight"), 1..=100, cx);
}

fn weighted_term(term: Field<'_>, cx: &mut Context<'_>) {
    weight(term, cx);
    values::present(term.get("podAffinityTerm"), cx);
}

fn pod_term(term: Field<'_>, cx: &mut Context<'_>) {
    label_key(term.get("topologyKey"), cx);
    for namespace in term.get("namespaces").items() {
        checks::name(namespace, Form::DnsLabel, cx);
    }
    let (same, other) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    label_keys(same, term.get("labelSelector"), cx);
    label_keys(other, term.get("labelSelector"), cx);
    merged_label_keys(same, term.get("labelSelector"), cx);
    for key in other.items() {
        if let Some((text, first)) = key.text().zip(same.items().find(|first| first.str() == key.str())) {
            cx.report(Rule::ConflictingFields, key, format!("the label {} must both match and differ", Quoted(text)))
                .label(first, "here it must match");
        }
    }
}

/// Keys of the pod's own labels, which narrow a selector.
pub fn label_keys(keys: Field<'_>, selector: Field<'_>, cx: &mut Context<'_>) {
    if keys.is_set() && selector.is_absent() {
        checks::forbidden(keys, "without a `labelSelector`", cx);
    }
    keys.items().for_each(|key| label_key(key, cx));
}

/// The places where a selector asks about a label.
pub fn mentions<'a>(selector: Field<'a>, key: &'a str) -> impl Iterator<Item = Field<'a>> + Clone {
    let in_terms = selector.get("matchExpressions").items().map(|term| term.get("key"));
    let in_labels = Some(selector.get("matchLabels").entry(key)).filter(|label| label.is_present());
    in_labels.into_iter().chain(in_terms.filter(move |own| own.str() == Some(key)))
}

/// In a Pod, the server adds a term for each key that the pod has. It then refuses a key that is asked about twice.
pub fn merged_label_keys(keys: Field<'_>, selector: Field<'_>, cx: &mut Context<'_>) {
    for (position, key) in keys.items().enumerate() {
        let Some(text) = key.text() else { continue };
        let is_added = is_in_pod(key) && Meta::of(key.root()).labels().entry(text).is_present();
        let repeats = keys.items().take(position).filter(|earlier| is_added && earlier.str() == Some(text));
        if let Some(other) = mentions(selector, text).chain(repeats).nth(usize::from(!is_added)) {
            already_selected(key, other, cx);
        }
    }
}

pub fn already_selected(key: Field<'_>, other: Field<'_>, cx: &mut Context<'_>) {
    let message = format!("the selector already asks about the label {}", Quoted(key.str().unwrap_or_default()));
    cx.report(Rule::ConflictingFields, key, message).label(other, "here").help("keep one of them");
}
