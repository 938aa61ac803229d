//! NetworkPolicies and selectors that allow or select more than they seem to.

use crate::{
    diagnostic::{Quoted, Rule},
    model::networking::{Direction, PolicySpec},
    rules::{Check, on},
    schema::{Context, Field},
};

pub const CHECKS: &[Check] = &[
    on("networking.NetworkPolicySpec", rules_that_mislead),
    on("meta.LabelSelector", |selector, cx| null_values(selector.get("matchLabels"), cx)),
    on("core.ServiceSpec", |spec, cx| null_values(spec.get("selector"), cx)),
];

fn rules_that_mislead(spec: Field<'_>, cx: &mut Context<'_>) {
    let (spec, types) = (PolicySpec(spec), spec.get("policyTypes"));
    // A misspelt type is an error already.
    let are_types_valid = types.items().all(|item| matches!(item.str(), Some("Ingress" | "Egress")));
    for direction in Direction::BOTH {
        let (rules, name) = (spec.rules(direction), direction.rules_field());
        if spec.governs(direction) == Some(false) {
            if rules.is_set() && are_types_valid {
                let wanted = direction.policy_type();
                let message = format!("these rules are ignored, so the policy neither limits nor allows any {name}");
                cx.report(Rule::IgnoredPolicyRules, rules, message)
                    .label(types, format!("`{wanted}` is not listed"))
                    .help(format!("add `{wanted}` to `policyTypes`, or remove the rules"));
            }
            continue;
        }
        for rule in rules.items().filter(|rule| rule.node().is_some_and(|node| node.is_null())) {
            cx.report(Rule::NullRule, rule, format!("a `-` with nothing after it is a rule that allows all {name}"))
                .help("remove it, or write `- {}` if everything is meant to be allowed");
        }
    }
}

fn null_values(labels: Field<'_>, cx: &mut Context<'_>) {
    for (key, value) in labels.entries().filter(|(_, value)| value.node().is_some_and(|node| node.is_null())) {
        // `{app:web}` is one key, which is an error already.
        if !key.contains([':', '=']) {
            let message = format!(
                "{} has no value: `kubectl apply` drops it from the selector, and other clients select on \"\"",
                Quoted(key)
            );
            cx.report(Rule::NullSelectorValue, value, message)
                .help("write the label's value, or `\"\"` for an empty one");
        }
    }
}
