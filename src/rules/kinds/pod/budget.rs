//! The resources of a pod as a whole, which its containers share.

use super::is_in_pod;
use crate::{
    diagnostic::{Quoted, Rule},
    model::workload::{PodSpec, is_sidecar},
    rules::{
        checks,
        kinds::{
            gates,
            resources::{self, amount, is_huge_pages, written},
        },
    },
    schema::{Context, Field, behaviour},
    syntax::quantity::Quantity,
};

pub fn check(pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let budget = pod.0.get("resources");
    if budget.is_present() {
        gates::under(behaviour::POD_RESOURCES, cx, |cx| shared_resources(budget, pod, cx));
    }
}

fn shared_resources(budget: Field<'_>, pod: PodSpec<'_>, cx: &mut Context<'_>) {
    let (requests, limits) = (budget.get("requests"), budget.get("limits"));
    if pod.0.get("os").get("name").str() == Some("windows") {
        return checks::forbidden(budget, "for a whole pod on Windows", cx);
    }
    checks::forbidden(budget.get("claims"), "for a whole pod", cx);
    for (name, entry) in requests.entries().chain(limits.entries()) {
        if !matches!(name, "cpu" | "memory") && !is_huge_pages(name) {
            cx.report_key(Rule::InvalidResource, entry, format!("a pod as a whole has no resource {}", Quoted(name)))
                .help("name `cpu`, `memory` or huge pages here, and the rest in the containers");
        }
    }
    resources::requests_and_limits(budget, cx);
    // A Pod with limits gets its containers' requests.
    let mut of_containers =
        pod.all_containers().flat_map(|it| ["requests", "limits"].map(|name| it.get("resources").get(name)));
    if !is_in_pod(budget) || limits.is_unset() || of_containers.all(resources::lacks_compute) {
        resources::huge_pages_have_company(&[limits, requests], cx);
    }

    for (name, request) in requests.entries() {
        covers(request, "request", total(pod, |container| requested(container, name)), cx);
    }
    for (name, limit) in limits.entries() {
        for container in pod.containers().items() {
            resources::not_above(container.get("resources").get("limits").entry(name), limit, cx);
        }
        if is_huge_pages(name) {
            covers(limit, "have limits of", total(pod, |c| or_zero(c.get("resources").get("limits").entry(name))), cx);
        } else if is_in_pod(limit) && requests.entry(name).is_absent() {
            // The server makes the containers' total the pod's request, which must then fit in the limit.
            covers(limit, "request", total(pod, |container| requested(container, name)), cx);
        }
    }
}

fn covers(allowance: Field<'_>, verb: &str, total: Option<Quantity>, cx: &mut Context<'_>) {
    let Some(total) = total.filter(|&total| amount(allowance).is_some_and(|allowed| allowed < total)) else { return };
    let (name, allowed) = (Quoted(allowance.name()), written(allowance));
    let message = format!("the pod has {allowed} of {name}, but its containers {verb} `{total}` together");
    cx.report(Rule::RequestAboveLimit, allowance, message);
}

fn or_zero(field: Field<'_>) -> Option<Quantity> {
    if field.is_absent() { Some(Quantity::ZERO) } else { amount(field) }
}

fn requested(container: Field<'_>, name: &str) -> Option<Quantity> {
    let resources = container.get("resources");
    let request = resources.get("requests").entry(name);
    or_zero(if request.is_absent() && is_in_pod(container) { resources.get("limits").entry(name) } else { request })
}

/// The most that the containers need at any one time: init containers run one by one, and sidecars stay.
fn total(pod: PodSpec<'_>, need: impl Fn(Field<'_>) -> Option<Quantity>) -> Option<Quantity> {
    let (mut running, mut peak) = (Quantity::ZERO, Quantity::ZERO);
    for container in pod.init_containers().items() {
        let with_it = running + need(container)?;
        peak = peak.max(with_it);
        if is_sidecar(container)? {
            running = with_it;
        }
    }
    Some(peak.max(pod.containers().items().try_fold(running, |sum, container| Some(sum + need(container)?))?))
}
