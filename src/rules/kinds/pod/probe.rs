//! Probes and lifecycle hooks.

use crate::{
    diagnostic::Rule,
    model::workload::PodSpec,
    rules::{
        Check, checks,
        kinds::{gates, values},
        on,
    },
    schema::{Context, Field, behaviour},
    syntax::name::Flaw,
};

pub const CHECKS: &[Check] = &[
    on("core.Probe", probe),
    on("core.LifecycleHandler", hook),
    on("core.ExecAction", |action, cx| _ = checks::required(action.get("command"), cx)),
    on("core.HTTPGetAction", http_get),
    on("core.TCPSocketAction", port),
    on("core.GRPCAction", port),
];

const DEFAULT_GRACE_SECONDS: i64 = 30;

fn probe(probe: Field<'_>, cx: &mut Context<'_>) {
    checks::exactly_one(probe, &["httpGet", "tcpSocket", "exec", "grpc"], cx);
    let counts = ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];
    values::none_negative(probe, &counts, cx);

    let (grace, successes) = (probe.get("terminationGracePeriodSeconds"), probe.get("successThreshold"));
    if probe.name() == "readinessProbe" {
        return checks::forbidden(grace, "in a readiness probe, which never stops the container", cx);
    }
    checks::at_least(grace, 1, cx);
    if let Some(count @ 2..) = successes.int() {
        cx.report(
            Rule::OutOfRange,
            successes,
            format!("`successThreshold` is {count}, but must be 1 in a `{}`", probe.name()),
        );
    }
}

fn hook(hook: Field<'_>, cx: &mut Context<'_>) {
    let actions = ["exec", "httpGet", "tcpSocket", "sleep"];
    values::exactly_one_gated(hook, &actions, behaviour::SLEEP_HOOKS, cx);
}

fn port(action: Field<'_>, cx: &mut Context<'_>) {
    if values::present(action.get("port"), cx) {
        checks::port_number_or_name(action.get("port"), cx);
    }
}

fn http_get(action: Field<'_>, cx: &mut Context<'_>) {
    port(action, cx);
    checks::one_of_or_empty(action.get("scheme"), &["HTTP", "HTTPS"], cx);
    for name in action.get("httpHeaders").items().map(|header| header.get("name")) {
        let text = checks::required_text(name, cx).unwrap_or_default();
        if let Some(character) = text.chars().find(|&c| !c.is_ascii_alphanumeric() && c != '-') {
            values::flawed(Rule::InvalidName, name, Flaw::Character(character), cx).help("use letters, digits and `-`");
        }
    }
}

/// A hook cannot sleep for longer than the pod has to stop.
pub fn in_container(container: Field<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let hooks = ["postStart", "preStop"].into_iter().map(|name| container.get("lifecycle").get(name));
    for sleep in hooks.map(|hook| hook.get("sleep")).filter(|sleep| sleep.is_present()) {
        let (seconds, grace) = (sleep.get("seconds"), pod.0.get("terminationGracePeriodSeconds"));
        let shortest = if behaviour::SLEEP_OF_ZERO.holds_in(cx.version) { 0 } else { 1 };
        if shortest > 0 {
            values::present(seconds, cx);
        }
        // The server makes a negative grace period one second, though not in a template.
        let longest =
            grace.int_or(DEFAULT_GRACE_SECONDS).map(|own| if own < 0 && super::is_in_pod(grace) { 1 } else { own });
        if let Some((asked, longest)) = checks::at_least(seconds, shortest, cx).zip(longest)
            && asked > longest
        {
            let message = format!("the hook sleeps for {asked} seconds, but the pod's grace period is {longest}");
            cx.report(Rule::OutOfRange, seconds, message).help("raise the pod's `terminationGracePeriodSeconds`");
        }
        if seconds.is_unset() {
            gates::would_allow(seconds, behaviour::SLEEP_OF_ZERO, cx);
        }
    }
}
