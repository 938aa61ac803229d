//! What Cilium and Calico refuse in a policy, or take otherwise than it reads.

use rustc_hash::FxHashSet;

use crate::{
    diagnostic::{Rule, Severity},
    index::plugin::Plugin,
    model::{calico, cilium, networking::Direction, refusal::Refusal},
    schema::{Context, Field, Object},
};

/// The findings from `first` on are those that the object already has.
pub fn check(object: &Object<'_>, first: usize, cx: &mut Context<'_>) {
    if !object.kind.ends_with("NetworkPolicy") {
        return;
    }
    let root = object.field();
    // Only Calico's own API server turns a policy away. Elsewhere it is stored, and the agent drops it.
    let (refusals, outcome) = match Plugin::of(object.group()) {
        Plugin::Cilium => (cilium::refusals(root), Some("Cilium ignores the whole policy")),
        Plugin::Calico => {
            let outcome = object.group().starts_with("crd.").then_some("Calico ignores the whole policy");
            (calico::refusals(root.get("spec"), object.kind.contains("Global")), outcome)
        }
        Plugin::Other => return,
    };
    let reported: FxHashSet<_> = cx.findings()[first..].iter().filter_map(|earlier| earlier.field.clone()).collect();
    for Refusal { rule, field, message, help } in refusals.into_iter().filter(|it| !reported.contains(&it.field.path()))
    {
        match outcome {
            Some(outcome) => cx.report(rule, field, format!("{message}, so {outcome}")).severity(Severity::Warning),
            None => cx.report(rule, field, message).severity(Severity::Error),
        }
        .help(help);
    }
    for direction in Direction::BOTH {
        cilium::specs(root).for_each(|spec| idle_default_deny(spec, direction, cx));
        let rules =
            cilium::specs(root).flat_map(|spec| cilium::RULE_LISTS[direction as usize].map(|list| spec.get(list)));
        for rule in rules.flat_map(Field::items) {
            rule.get("toPorts")
                .items()
                .flat_map(|entry| entry.get("ports").items())
                .for_each(|port| cilium_range(port, cx));
            let lists = ["ports", "notPorts"].map(|key| rule.get("destination").get(key));
            lists.into_iter().flat_map(Field::items).for_each(|port| calico_range(port, cx));
        }
    }
}

fn idle_default_deny(spec: Field<'_>, direction: Direction, cx: &mut Context<'_>) {
    let (way, lists) = (direction.rules_field(), cilium::RULE_LISTS[direction as usize]);
    let switch = spec.get("enableDefaultDeny").get(way);
    if switch.bool() == Some(true) && lists.iter().all(|list| spec.get(list).is_unset()) {
        cx.report(Rule::IgnoredField, switch, format!("this denies nothing, as the policy has no {way} rule"))
            .help(format!("add one empty rule: `{way}: [{{}}]`"));
    }
}

fn cilium_range(entry: Field<'_>, cx: &mut Context<'_>) {
    let (port, end) = (entry.get("port"), entry.get("endPort"));
    let Some(last) = end.int().filter(|&last| last > 0) else { return };
    let message = match cilium::port_number(port) {
        Some(first) if last < first.into() => format!("the range ends at {last}, before its start at {first}"),
        None if port.text().is_some_and(cilium::is_port_name) => "a range cannot start at a named port".to_owned(),
        _ => return,
    };
    cx.report(Rule::PortRange, end, format!("{message}, so Cilium takes `port` alone"))
        .label(port, "it starts here")
        .severity(Severity::Warning);
}

fn calico_range(port: Field<'_>, cx: &mut Context<'_>) {
    let ends = port.text().and_then(|text| text.split_once('-'));
    if let Some((first, last)) = ends.and_then(|(first, last)| first.parse::<u16>().ok().zip(last.parse::<u16>().ok()))
    {
        cx.report(
            Rule::PortRange,
            port,
            format!("Calico takes `{first}-{last}` for the name of a port, not for a range"),
        )
        .help(format!("write `\"{first}:{last}\"`"))
        .severity(Severity::Warning);
    }
}
