//! Label selectors.

use super::{Check, checks, on};
use crate::{
    diagnostic::Rule,
    schema::{Context, Field, behaviour},
    syntax::{name::Form, selector::Operator},
};

pub const CHECKS: &[Check] = &[on("meta.LabelSelector", label_selector)];

fn label_selector(selector: Field<'_>, cx: &mut Context<'_>) {
    checks::labels(selector.get("matchLabels"), cx);
    // Even an old server had to build these selectors, and failed on a bad value.
    let is_built = || {
        selector.name() == "clusterRoleSelectors"
            || selector.name() == "selector" && selector.parent().get("template").is_present()
    };
    let checks_values = behaviour::SELECTOR_VALUES_CHECKED.holds_in(cx.version) || is_built();
    for term in selector.get("matchExpressions").items() {
        let (key, operator, values) = (term.get("key"), term.get("operator"), term.get("values"));
        if checks::required(key, cx) {
            checks::name_as(Rule::InvalidLabel, key, Form::Qualified, cx);
        }
        checks::required(operator, cx);
        match checks::one_of(operator, Operator::NAMES, cx).and_then(Operator::parse) {
            Some(kind) if kind.takes_values() && values.is_unset() => {
                checks::missing(Rule::RequiredField, values, cx).label(operator, "this operator compares with them");
            }
            Some(kind) if !kind.takes_values() && values.is_set() => {
                checks::forbidden(values, "unless `operator` is `In` or `NotIn`", cx);
            }
            _ => {}
        }
        for value in values.items().filter(|_| checks_values) {
            checks::name_as(Rule::InvalidLabel, value, Form::LabelValue, cx);
        }
    }
}
