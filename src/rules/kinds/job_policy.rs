//! When a Job counts as failed or as done.

use super::values;
use crate::{
    diagnostic::Rule,
    model::workload::PodSpec,
    rules::checks,
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

const MAX_RULES: usize = 20;

pub fn on_failure(spec: Field<'_>, cx: &mut Context<'_>) {
    let (policy, replacement) = (spec.get("podFailurePolicy"), spec.get("podReplacementPolicy"));
    if checks::one_of(replacement, &["Failed", "TerminatingOrFailed"], cx) == Some("TerminatingOrFailed")
        && policy.is_present()
    {
        cx.report(
            Rule::ConflictingFields,
            replacement,
            "with a `podFailurePolicy`, a pod is replaced only once it has failed",
        )
        .label(policy, "the policy")
        .help("write `Failed`");
    }
    checks::max_items(policy.get("rules"), MAX_RULES, cx);
    let has_indexes = behaviour::BACKOFF_PER_INDEX.holds_in(cx.version);
    for rule in policy.get("rules").items() {
        let action = rule.get("action");
        if values::required_one_of(action, &["FailJob", "FailIndex", "Ignore", "Count"], cx) == Some("FailIndex")
            && has_indexes
            && spec.get("backoffLimitPerIndex").is_absent()
        {
            cx.report(Rule::ForbiddenField, action, "`FailIndex` needs `backoffLimitPerIndex` in the Job");
        }
        let (codes, conditions) = (rule.get("onExitCodes"), rule.get("onPodConditions"));
        if codes.is_present() && conditions.is_set() {
            checks::conflict(conditions, codes, cx);
        } else if codes.is_absent() && conditions.is_unset() {
            values::needed(codes, "unless the rule has `onPodConditions`", cx);
        }
        if codes.is_present() {
            exit_codes(codes, PodSpec(spec.get("template").get("spec")), cx);
        }
        checks::max_items(conditions, MAX_RULES, cx);
        conditions.items().for_each(|condition| pod_condition(condition, cx));
    }
}

fn exit_codes(codes: Field<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let (container, list) = (codes.get("containerName"), codes.get("values"));
    if container.is_present() && checks::required(container, cx) {
        values::refers_to(container, &[pod.init_containers(), pod.containers()], |it| it.get("name"), "container", cx);
    }
    let operator = values::required_one_of(codes.get("operator"), &["In", "NotIn"], cx);
    checks::required(list, cx);
    checks::max_items(list, 255, cx);
    let mut previous = None;
    for item in list.items() {
        let Some(code) = item.int() else { continue };
        if code == 0 && operator == Some("In") {
            cx.report(Rule::InvalidValue, item, "exit code 0 is a success, so a failure policy never sees it");
        } else if let Some(previous) = previous.filter(|&previous| previous >= code) {
            cx.report(Rule::InvalidValue, item, format!("exit code {code} comes after {previous}"))
                .help("list each code once, in rising order");
        }
        previous = Some(code);
    }
}

fn pod_condition(condition: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(condition.get("type"), Form::Qualified, cx);
    let status = condition.get("status");
    let has_default = condition.object().kind == "Job" || behaviour::CRON_JOB_CONDITION_DEFAULT.holds_in(cx.version);
    if !(has_default && status.is_unset()) {
        values::required_one_of(status, &["True", "False", "Unknown"], cx);
    }
}

pub fn on_success(policy: Field<'_>, completions: Option<i64>, cx: &mut Context<'_>) {
    let rules = policy.get("rules");
    if !policy.is_present() || !checks::required(rules, cx) {
        return;
    }
    checks::max_items(rules, MAX_RULES, cx);
    for rule in rules.items() {
        let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
        if indexes.is_absent() && count.is_absent() {
            values::needed(count, "unless the rule has `succeededIndexes`", cx);
        }
        checks::max_bytes(indexes, 64 << 10, cx);
        let mut most = completions.unwrap_or(i64::MAX);
        match indexes.str().map(|text| count_indexes(text, most)) {
            Some(Ok(listed)) => most = listed,
            Some(Err(flaw)) => _ = values::flawed(Rule::InvalidValue, indexes, flaw, cx).help("write it like `0,2-5`"),
            None => {}
        }
        checks::in_range(count, 0..=most, cx);
    }
}

/// How many indexes a list such as `0,2-5` has.
fn count_indexes(list: &str, completions: i64) -> Result<i64, &'static str> {
    let (mut count, mut next) = (0, 0);
    for range in list.split(',').filter(|_| !list.is_empty()) {
        let mut ends =
            range.splitn(2, '-').map(|end| end.parse::<u32>().map(i64::from).or(Err("is not a list of indexes")));
        let first = ends.next().unwrap_or(Ok(0))?;
        let second = ends.next().transpose()?;
        if first < next || second.is_some_and(|last| last <= first) {
            return Err("is not in rising order");
        }
        next = second.unwrap_or(first) + 1;
        if next > completions {
            return Err("has an index that is not below `completions`");
        }
        count += next - first;
    }
    Ok(count)
}
