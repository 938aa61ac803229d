//! Roles and their bindings.

use super::values;
use crate::{
    rules::{Check, checks, on},
    schema::{Context, Field},
    syntax::name::Form,
};

pub const CHECKS: &[Check] = &[
    on("rbac.PolicyRule", rule),
    on("rbac.AggregationRule", |rule, cx| values::all_required(rule, &["clusterRoleSelectors"], cx)),
    on("rbac.RoleBinding", |object, cx| binding(object, &["Role", "ClusterRole"], cx)),
    on("rbac.ClusterRoleBinding", |object, cx| binding(object, &["ClusterRole"], cx)),
];

const GROUP: &str = "rbac.authorization.k8s.io";

fn rule(rule: Field<'_>, cx: &mut Context<'_>) {
    checks::required(rule.get("verbs"), cx);
    let (urls, groups) = (rule.get("nonResourceURLs"), rule.get("apiGroups"));
    if urls.is_unset() {
        if groups.is_unset() {
            values::needed(groups, "in a rule about resources", cx)
                .help("for the core group, write `apiGroups: [\"\"]`");
        }
        checks::required(rule.get("resources"), cx);
    } else if !urls.is_set() {
    } else if rule.object().kind == "Role" {
        checks::forbidden(urls, "in a Role, since URLs are in no namespace; use a ClusterRole", cx);
    } else if let Some(other) =
        [groups, rule.get("resources"), rule.get("resourceNames")].into_iter().find(|it| it.is_set())
    {
        checks::conflict(urls, other, cx).help("make them two rules");
    }
}

fn binding(object: Field<'_>, role_kinds: &[&str], cx: &mut Context<'_>) {
    let role = object.get("roleRef");
    if values::present(role, cx) {
        checks::one_of_or_empty(role.get("apiGroup"), &[GROUP], cx);
        values::required_one_of(role.get("kind"), role_kinds, cx);
        checks::required_name(role.get("name"), Form::PathSegment, cx);
    }
    object.get("subjects").items().for_each(|item| subject(item, cx));
}

fn subject(subject: Field<'_>, cx: &mut Context<'_>) {
    let (name, group, namespace) = (subject.get("name"), subject.get("apiGroup"), subject.get("namespace"));
    checks::required(name, cx);
    match values::required_one_of(subject.get("kind"), &["ServiceAccount", "User", "Group"], cx) {
        Some("ServiceAccount") => {
            checks::name_or_empty(name, Form::Subdomain, cx);
            if group.is_set() {
                checks::forbidden(group, "for a ServiceAccount, which is in the core group", cx);
            }
            if namespace.is_unset() && subject.object().kind == "ClusterRoleBinding" {
                values::needed(namespace, "for a ServiceAccount in a ClusterRoleBinding", cx);
            }
        }
        Some(_) => _ = checks::one_of_or_empty(group, &[GROUP], cx),
        None => {}
    }
}
