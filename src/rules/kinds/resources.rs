//! The names and amounts of resources, in containers, limit ranges and quotas.

use crate::{
    diagnostic::{Quoted, Rule, Safety, alternatives, nearest},
    model::workload,
    schema::{Context, Field},
    syntax::{name::Form, quantity::Quantity},
};

pub const COMPUTE: &[&str] = &["cpu", "memory", "ephemeral-storage"];
/// What a quota can count without a prefix.
pub const COUNTED: &[&str] = &[
    "pods",
    "services",
    "services.nodeports",
    "services.loadbalancers",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
];
pub const TOTALS: &[&str] = &[
    "requests.cpu",
    "requests.memory",
    "requests.storage",
    "requests.ephemeral-storage",
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
];

/// Which resources may be named without a domain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vocabulary {
    Container,
    Quota,
    Any,
}

pub fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// A resource that a device plugin or an operator provides.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

/// Whether a request may be lower than its limit.
pub fn can_overcommit(name: &str) -> bool {
    !is_extended(name) && !is_huge_pages(name)
}

/// An amount in a map of resources, as the server compares it.
pub fn amount(field: Field<'_>) -> Option<Quantity> {
    workload::quantity(field).map(Quantity::to_thousandths)
}

/// An amount as its author wrote it.
pub fn written(field: Field<'_>) -> Quoted<'_> {
    Quoted(field.node().filter(|node| !node.is_null()).map_or("0", |node| node.text()))
}

/// What is wrong with the name of a resource, and what to write instead.
pub fn name_flaw(name: &str, vocabulary: Vocabulary) -> Option<(String, String)> {
    let known: &[&[&str]] = match vocabulary {
        Vocabulary::Container => &[COMPUTE],
        Vocabulary::Quota => &[COMPUTE, TOTALS, COUNTED],
        Vocabulary::Any => &[COMPUTE, TOTALS, COUNTED, &["storage"]],
    };
    let known = known.iter().copied().flatten().copied();
    if known.clone().any(|standard| standard == name) {
        return None;
    }
    if let Err(flaw) = Form::Qualified.check(name) {
        return Some((format!("the resource name {} {flaw}", Quoted(name)), Form::Qualified.help().into()));
    }
    let in_container = vocabulary == Vocabulary::Container;
    if in_container && is_extended(name) && name.starts_with("requests.") {
        return Some((format!("{} is how a quota names a resource", Quoted(name)), "remove `requests.`".into()));
    }
    if name.contains('/') || is_huge_pages(name) || !in_container && name.starts_with("requests.hugepages-") {
        return None;
    }
    let help = match nearest(name, known) {
        Some(meant) => format!("write `{meant}`"),
        None if in_container => format!("write {}, or a name such as `example.com/gpu`", alternatives(COMPUTE)),
        None => "write a name such as `requests.cpu`, `pods` or `count/deployments.apps`".into(),
    };
    let owner = if in_container { "a container" } else { "Kubernetes" };
    Some((format!("{owner} has no resource {}", Quoted(name)), help))
}

/// Checks the keys of a map of resources.
pub fn names(map: Field<'_>, vocabulary: Vocabulary, cx: &mut Context<'_>) {
    for (name, entry) in map.entries() {
        if let Some((message, help)) = name_flaw(name, vocabulary) {
            cx.report_key(Rule::InvalidResource, entry, message).help(help);
        }
    }
}

/// Checks the values of a map of resources.
pub fn amounts(map: Field<'_>, cx: &mut Context<'_>) {
    for (name, entry) in map.entries() {
        let Some(amount) = amount(entry) else { continue };
        if amount < Quantity::ZERO {
            cx.report(
                Rule::OutOfRange,
                entry,
                format!("{} is {}, but cannot be negative", Quoted(name), written(entry)),
            );
        } else if amount.is_whole() {
        } else if COUNTED.contains(&name) || is_extended(name) && !name.starts_with("requests.") {
            cx.report(
                Rule::InvalidResource,
                entry,
                format!("{} comes in whole units, not {}", Quoted(name), written(entry)),
            );
        } else if name.ends_with("memory") || name.ends_with("storage") {
            millibytes(entry, cx);
        }
    }
}

/// Checks a present amount that must be above zero.
pub fn positive(field: Field<'_>, cx: &mut Context<'_>) {
    if workload::quantity(field).is_some_and(|amount| amount <= Quantity::ZERO) {
        cx.report(Rule::OutOfRange, field, format!("`{}` is {}, but must be above 0", field.name(), written(field)));
    }
}

pub fn not_negative(field: Field<'_>, cx: &mut Context<'_>) {
    if workload::quantity(field).is_some_and(|amount| amount < Quantity::ZERO) {
        cx.report(Rule::OutOfRange, field, format!("`{}` is {}, but cannot be negative", field.name(), written(field)));
    }
}

/// Warns of `512m` where bytes are meant. A server itself writes `1.1Gi` as `1181116006400m`, so that is left alone.
pub fn millibytes(field: Field<'_>, cx: &mut Context<'_>) {
    let Some(number) = field.str().and_then(|text| text.strip_suffix('m')) else { return };
    if number.parse::<u32>().is_ok_and(|thousandths| (1..1_000_000).contains(&thousandths)) {
        cx.report(Rule::FractionalBytes, field, format!("{} is {number} thousandths of a byte", written(field)))
            .help(format!("for mebibytes, write `{number}Mi`"))
            .fix_value(Safety::Unsafe, &format!("{number}Mi"));
    }
}

/// Reports `low` if its amount is above that of `high`. Both are entries of maps of resources.
pub fn not_above(low: Field<'_>, high: Field<'_>, cx: &mut Context<'_>) {
    if amount(low).zip(amount(high)).is_some_and(|(low, high)| low > high) {
        let (name, low_map, high_map) = (Quoted(low.name()), low.parent().name(), high.parent().name());
        let whose = if low_map == high_map { "the pod's " } else { "" };
        let message =
            format!("{name} is {} in `{low_map}`, above the {} in {whose}`{high_map}`", written(low), written(high));
        cx.report(Rule::RequestAboveLimit, low, message).label(high, "the most it can be");
    }
}

/// Reports a request that differs from its limit, for a resource that cannot be overcommitted.
pub fn same_as_limit(request: Field<'_>, limit: Field<'_>, cx: &mut Context<'_>) {
    if amount(request).zip(amount(limit)).is_some_and(|(request, limit)| request != limit) {
        let (name, asked) = (Quoted(request.name()), written(request));
        let message = format!("the request for {name} is {asked}, but must equal its limit of {}", written(limit));
        cx.report(Rule::InvalidResource, request, message)
            .label(limit, "the limit")
            .help("pods cannot share this resource; give the limit alone");
    }
}

/// The `requests` and `limits` of a container or a pod, but for their names.
pub fn requests_and_limits(resources: Field<'_>, cx: &mut Context<'_>) {
    let (requests, limits) = (resources.get("requests"), resources.get("limits"));
    amounts(limits, cx);
    amounts(requests, cx);
    page_counts(limits, cx);
    page_counts(requests, cx);
    for (name, request) in requests.entries() {
        let limit = limits.entry(name);
        if can_overcommit(name) {
            // A negative limit has its own finding.
            if amount(limit) >= Some(Quantity::ZERO) {
                not_above(request, limit, cx);
            }
        } else if limit.is_absent() && Form::Qualified.accepts(name) {
            cx.report_key(Rule::InvalidResource, request, format!("{} has a request and no limit", Quoted(name)))
                .help("pods cannot share this resource; give the same amount under `limits`");
        } else {
            same_as_limit(request, limit, cx);
        }
    }
}

pub fn page_counts(map: Field<'_>, cx: &mut Context<'_>) {
    for (name, entry) in map.entries() {
        let Some(size) = name.strip_prefix("hugepages-") else { continue };

        match Quantity::parse(size).filter(|page| page.sign() > 0 && page.is_whole()) {
            None => {
                cx.report_key(Rule::InvalidResource, entry, format!("{} is not the size of a page", Quoted(size)))
                    .help("write a name such as `hugepages-2Mi`");
            }
            Some(page) if amount(entry).is_some_and(|amount| !amount.is_multiple_of(page)) => {
                cx.report(
                    Rule::InvalidResource,
                    entry,
                    format!("{} is not a whole number of {size} pages", written(entry)),
                );
            }
            Some(_) => {}
        }
    }
}

pub fn lacks_compute(map: Field<'_>) -> bool {
    map.entry("cpu").is_absent() && map.entry("memory").is_absent()
}

/// Checks that huge pages are not the only resource in maps that belong together.
pub fn huge_pages_have_company(maps: &[Field<'_>], cx: &mut Context<'_>) {
    let first = maps.iter().flat_map(|map| map.entries()).find(|(name, _)| is_huge_pages(name));
    if let Some((_, entry)) = first.filter(|_| maps.iter().all(|&map| lacks_compute(map))) {
        cx.report_key(Rule::InvalidResource, entry, "huge pages need an amount of `cpu` or `memory` beside them");
    }
}
