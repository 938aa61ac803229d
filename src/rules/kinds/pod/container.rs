//! Containers: their names, ports, resources and restarts.

use super::{is_in_pod, probe};
use crate::{
    diagnostic::{Quoted, Rule, Severity},
    model::workload::{PodSpec, is_sidecar},
    rules::{
        Check, checks,
        kinds::{
            gates,
            resources::{self, Vocabulary},
            values,
        },
        on,
    },
    schema::{Context, Field, behaviour},
    syntax::name::Form,
};

pub const CHECKS: &[Check] =
    &[on("core.Container", container), on("core.ContainerPort", port), on("core.ContainerRestartRule", restart_rule)];

const RESTART_POLICIES: &[&str] = &["Always", "OnFailure", "Never"];

fn container(container: Field<'_>, cx: &mut Context<'_>) {
    checks::required_name(container.get("name"), Form::DnsLabel, cx);
    checks::required(container.get("image"), cx);
    checks::one_of_or_empty(container.get("imagePullPolicy"), &["Always", "IfNotPresent", "Never"], cx);
    checks::one_of_or_empty(container.get("terminationMessagePolicy"), &["File", "FallbackToLogsOnError"], cx);
    checks::unique_text(container.get("ports").items().map(|port| port.get("name")), "the port name", cx);

    let wanted = container.get("resources");
    if wanted.is_present() {
        resources::names(wanted.get("limits"), Vocabulary::Container, cx);
        resources::names(wanted.get("requests"), Vocabulary::Container, cx);
        resources::requests_and_limits(wanted, cx);
        resources::huge_pages_have_company(&[wanted.get("limits"), wanted.get("requests")], cx);
    }
}

fn port(port: Field<'_>, cx: &mut Context<'_>) {
    checks::name_or_empty(port.get("name"), Form::PortName, cx);
    if values::present(port.get("containerPort"), cx) {
        checks::port_number(port.get("containerPort"), cx);
    }
    if port.get("hostPort").is_set() {
        checks::port_number(port.get("hostPort"), cx);
    }
    if port.get("protocol").is_set() {
        checks::protocol(port.get("protocol"), cx);
    }
}

/// What depends on the pod around a container, or on which list it is in.
pub fn in_pod(pod: PodSpec<'_>, cx: &mut Context<'_>) {
    for container in pod.containers().items() {
        restart_policy(container, cx);
        probe::in_container(container, pod, cx);
    }
    host_ports(pod.containers().items(), pod, cx);
    if pod.host_network() == Some(true) {
        pod.containers()
            .items()
            .flat_map(|container| container.get("ports").items())
            .for_each(|port| on_host(port, cx));
    }
    for container in pod.init_containers().items() {
        let earlier = cx.findings().len();
        restart_policy(container, cx);
        let has_bad_policy = cx.findings().len() > earlier;
        init_restarts(container, cx);
        // Init containers run one at a time, so they may reuse a port.
        host_ports([container].into_iter(), pod, cx);

        if is_sidecar(container) == Some(false) && !has_bad_policy || !behaviour::SIDECARS.holds_in(cx.version) {
            for name in ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"] {
                checks::forbidden(container.get(name), "in an init container, unless it is a sidecar", cx);
                if container.get(name).is_present() && is_sidecar(container) == Some(true) {
                    gates::would_allow(container.get(name), behaviour::SIDECARS, cx);
                }
            }
        } else {
            probe::in_container(container, pod, cx);
        }
    }
    for container in pod.all_containers() {
        resize_policies(container.get("resizePolicy"), pod, cx);
        claims(container.get("resources").get("claims"), pod, cx);
    }
}

fn host_ports<'a>(containers: impl Iterator<Item = Field<'a>>, pod: PodSpec<'a>, cx: &mut Context<'_>) {
    let is_implied = pod.host_network() == Some(true)
        && (is_in_pod(pod.0) || !behaviour::HOST_PORTS_DEFAULTED_ONLY_IN_PODS.holds_in(cx.version));
    let taken = containers.flat_map(|container| container.get("ports").items()).filter_map(|port| {
        let own = port.get("hostPort");
        let number = if is_implied && own.is_unset() { port.get("containerPort") } else { own };
        let value = number.int().filter(|&value| value != 0)?;
        Some(((value, port.get("protocol").str_or("TCP")?, port.get("hostIP").str_or("")?), number))
    });
    checks::unique(taken, |(number, protocol, _)| format!("the host's {} port {number}", Quoted(protocol)), cx);
}

fn on_host(port: Field<'_>, cx: &mut Context<'_>) {
    let (outside, inside) = (port.get("hostPort"), port.get("containerPort"));
    if let (Some(host @ 1..), Some(own)) = (outside.int(), inside.int())
        && host != own
    {
        cx.report(
            Rule::ConflictingFields,
            outside,
            format!("with `hostNetwork`, port {own} cannot appear as port {host}"),
        )
        .label(inside, "the container listens on the host itself")
        .help("remove `hostPort`, or make the two equal");
    }
}

fn restart_policy(container: Field<'_>, cx: &mut Context<'_>) {
    let (policy, rules) = (container.get("restartPolicy"), container.get("restartPolicyRules"));
    if policy.is_absent() && rules.is_absent() {
        return;
    }
    gates::under(behaviour::CONTAINER_RESTART_RULES, cx, |cx| {
        checks::one_of(policy, RESTART_POLICIES, cx);
        checks::max_items(rules, 20, cx);
        // The server looks at the rules of an init container only beside a policy.
        if rules.is_set() && policy.is_absent() {
            let severity = if container.name() == "initContainers" { Severity::Warning } else { Severity::Error };
            values::needed(policy, "beside `restartPolicyRules`", cx).severity(severity);
        }
    });
    if behaviour::CONTAINER_RESTART_POLICY_DROPPED.holds_in(cx.version) {
        return;
    }
    if container.name() == "initContainers" {
        checks::one_of(policy, &["Always"], cx);
    } else {
        checks::forbidden(policy, "in a container, but for init containers; set the pod's", cx);
    }
    if policy.str().is_some_and(|text| RESTART_POLICIES.contains(&text)) && is_init_sidecar(container) != Some(true) {
        gates::would_allow(policy, behaviour::CONTAINER_RESTART_RULES, cx);
    }
}

fn is_init_sidecar(container: Field<'_>) -> Option<bool> {
    if container.name() == "initContainers" { is_sidecar(container) } else { Some(false) }
}

/// The ways to restart that only a sidecar has, or only a plain init container.
fn init_restarts(container: Field<'_>, cx: &mut Context<'_>) {
    let (rules, version) = (container.get("restartPolicyRules"), cx.version);
    match is_sidecar(container) {
        Some(true) if rules.is_set() && !behaviour::RESTART_ALL_CONTAINERS.holds_in(version) => {
            checks::forbidden(rules, "in a sidecar", cx);
            gates::would_allow(rules, behaviour::RESTART_ALL_CONTAINERS, cx);
        }
        Some(false) if behaviour::INIT_RESIZE_RESTART_REFUSED.holds_in(version) => {
            let on_resize = container.get("resizePolicy").items().map(|policy| policy.get("restartPolicy"));
            for policy in on_resize.filter(|policy| policy.str() == Some("RestartContainer")) {
                let message = "a resize cannot restart an init container, unless it is a sidecar";
                cx.report(Rule::UnsupportedValue, policy, message).help("write `NotRequired`");
            }
        }
        _ => {}
    }
}

fn restart_rule(rule: Field<'_>, cx: &mut Context<'_>) {
    let (action, gate) = (rule.get("action"), behaviour::RESTART_ALL_CONTAINERS);
    if values::required_one_of(action, &["Restart", "RestartAllContainers"], cx) == Some("RestartAllContainers")
        && !gate.holds_in(cx.version)
    {
        values::too_new(action, "`RestartAllContainers`", gate, cx);
    }
    let codes = rule.get("exitCodes");
    if values::present(codes, cx) {
        values::required_one_of(codes.get("operator"), &["In", "NotIn"], cx);
        checks::max_items(codes.get("values"), 255, cx);
    }
}

fn resize_policies(policies: Field<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    for policy in policies.items() {
        values::required_one_of(policy.get("resourceName"), &["cpu", "memory"], cx);
        let (on_resize, on_exit) = (policy.get("restartPolicy"), pod.0.get("restartPolicy"));
        let restarts =
            values::required_one_of(on_resize, &["NotRequired", "RestartContainer"], cx) == Some("RestartContainer");
        if restarts && on_exit.str() == Some("Never") {
            cx.report(
                Rule::ConflictingFields,
                on_resize,
                "a resize cannot restart a container of a pod that never restarts",
            )
            .label(on_exit, "the pod's policy")
            .help("write `NotRequired`");
        }
    }
    checks::unique_text(policies.items().map(|policy| policy.get("resourceName")), "the resource", cx);
}

fn claims(claims: Field<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    for (position, claim) in claims.items().enumerate() {
        let (name, request) = (claim.get("name"), claim.get("request"));
        checks::required(name, cx);
        checks::name_or_empty(request, Form::DnsLabel, cx);
        values::refers_to(name, &[pod.0.get("resourceClaims")], |claim| claim.get("name"), "resource claim", cx);

        // A claim without a request takes all of them.
        let overlaps = |earlier: &Field<'_>| match (earlier.get("request").str_or(""), request.str_or("")) {
            (Some(a), Some(b)) => earlier.get("name").str() == name.str() && (a == b || a.is_empty() || b.is_empty()),
            _ => false,
        };
        if let Some((text, earlier)) = name.text().zip(claims.items().take(position).find(overlaps)) {
            cx.report(Rule::DuplicateEntry, name, format!("the claim {} is used twice", Quoted(text)))
                .label(earlier.get("name"), "first used here");
        }
    }
}
