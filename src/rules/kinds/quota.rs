//! ResourceQuotas.

use super::{
    resources::{self, Vocabulary},
    values,
};
use crate::{
    diagnostic::{Quoted, Rule},
    rules::{Check, checks, on},
    schema::{Context, Field, behaviour},
};

pub const CHECKS: &[Check] = &[on("core.ResourceQuotaSpec", spec)];

const SCOPES: &[&str] = &[
    "Terminating",
    "NotTerminating",
    "BestEffort",
    "NotBestEffort",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

fn spec(spec: Field<'_>, cx: &mut Context<'_>) {
    let hard = spec.get("hard");
    resources::names(hard, Vocabulary::Quota, cx);
    resources::amounts(hard, cx);
    scopes(spec.get("scopes").items(), hard, cx);

    let terms = spec.get("scopeSelector").get("matchExpressions").items();
    scopes(terms.clone().map(|term| term.get("scopeName")), hard, cx);
    for term in terms {
        let (operator, list) = (term.get("operator"), term.get("values"));
        // Only the scopes that name a class have values to compare.
        let is_flag = term.get("scopeName").str().is_some_and(|scope| SCOPES[..5].contains(&scope));
        match values::required_one_of(
            operator,
            if is_flag { &["Exists"] } else { &["In", "NotIn", "Exists", "DoesNotExist"] },
            cx,
        ) {
            Some("In" | "NotIn") => _ = checks::required(list, cx),
            Some(_) if list.is_set() => checks::forbidden(list, "unless `operator` is `In` or `NotIn`", cx),
            _ => {}
        }
    }
}

fn scopes<'a>(scopes: impl Iterator<Item = Field<'a>> + Clone, hard: Field<'_>, cx: &mut Context<'_>) {
    let known = if behaviour::QUOTA_BY_VOLUME_CLASS.holds_in(cx.version) { SCOPES } else { &SCOPES[..6] };
    for field in scopes.clone() {
        let Some(scope) = values::required_one_of(field, known, cx) else { continue };
        if let Some((name, entry)) = hard.entries().find(|(name, _)| !can_limit(scope, name)) {
            cx.report(
                Rule::ConflictingFields,
                field,
                format!("a quota with the scope `{scope}` cannot limit {}", Quoted(name)),
            )
            .label(entry, "limited here")
            .help("move that resource to a quota without this scope");
        }
        if let Some(opposite) =
            scope.strip_prefix("Not").and_then(|rest| scopes.clone().find(|it| it.str() == Some(rest)))
        {
            cx.report(Rule::ConflictingFields, field, format!("no pod is in both `{scope}` and its opposite"))
                .label(opposite, "the opposite");
        }
    }
}

fn can_limit(scope: &str, resource: &str) -> bool {
    let is_standard = !resource.contains('/') && resources::name_flaw(resource, Vocabulary::Quota).is_none();
    let is_compute = matches!(resource.rsplit('.').next(), Some("cpu" | "memory"));
    !is_standard
        || match scope {
            "VolumeAttributesClass" => matches!(resource, "persistentvolumeclaims" | "requests.storage"),
            "BestEffort" => resource == "pods",
            _ => resource == "pods" || is_compute,
        }
}
