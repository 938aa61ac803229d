//! LimitRanges.

use super::{
    resources::{self, Vocabulary, amount, written},
    values,
};
use crate::{
    diagnostic::{Quoted, Rule},
    rules::{Check, checks, on},
    schema::{Context, Field},
    syntax::{name::Form, quantity::Quantity},
};

pub const CHECKS: &[Check] = &[on("core.LimitRangeSpec", spec), on("core.LimitRangeItem", item)];

fn spec(spec: Field<'_>, cx: &mut Context<'_>) {
    checks::unique_text(spec.get("limits").items().map(|item| item.get("type")), "the type", cx);
}

fn item(item: Field<'_>, cx: &mut Context<'_>) {
    let kind = item.get("type");
    if kind.str().is_some_and(|text| text.contains('/')) {
        checks::name(kind, Form::Qualified, cx);
    } else {
        values::required_one_of(kind, &["Container", "Pod", "PersistentVolumeClaim"], cx);
    }
    // From the lowest amount to the highest.
    let ladder = ["min", "defaultRequest", "default", "max"].map(|name| item.get(name));
    let ([min, default_request, default, max], ratios) = (ladder, item.get("maxLimitRequestRatio"));
    let vocabulary =
        if matches!(kind.str(), Some("Container" | "Pod")) { Vocabulary::Container } else { Vocabulary::Any };
    ladder.into_iter().chain([ratios]).for_each(|map| resources::names(map, vocabulary, cx));

    match kind.str() {
        Some("Pod") => {
            for defaults in [default, default_request].into_iter().filter(|map| map.is_set()) {
                checks::forbidden(defaults, "when `type` is `Pod`", cx);
            }
        }
        Some("PersistentVolumeClaim") if min.entry("storage").is_absent() && max.entry("storage").is_absent() => {
            cx.report(Rule::RequiredField, kind, "a limit on claims needs `min.storage` or `max.storage`");
        }
        _ => {}
    }
    for (rung, map) in ladder.iter().enumerate() {
        for (name, entry) in map.entries() {
            if let Some(next) =
                ladder[rung + 1..].iter().map(|higher| higher.entry(name)).find(|next| next.is_present())
            {
                resources::not_above(entry, next, cx);
            }
            if name == "memory" || name.ends_with("storage") {
                resources::millibytes(entry, cx);
            }
        }
    }
    for (name, request) in default_request.entries().filter(|(name, _)| !resources::can_overcommit(name)) {
        // A container's default limit is its maximum, unless it has another.
        let falls_back = kind.str() == Some("Container") && default.entry(name).is_absent();
        resources::same_as_limit(request, if falls_back { max } else { default }.entry(name), cx);
    }
    ratios.entries().for_each(|(name, entry)| ratio(entry, min.entry(name), max.entry(name), cx));
}

fn ratio(field: Field<'_>, min: Field<'_>, max: Field<'_>, cx: &mut Context<'_>) {
    let Some(ratio) = amount(field) else { return };
    let subject = || format!("the ratio for {} is {}", Quoted(field.name()), written(field));
    if ratio < Quantity::from(1) {
        cx.report(Rule::OutOfRange, field, format!("{}, but a limit is never below its request", subject()));
    } else if amount(min).zip(amount(max)).is_some_and(|(min, max)| ratio.as_f64() > max.as_f64() / min.as_f64() + 1e-9)
    {
        cx.report(Rule::OutOfRange, field, format!("{}, more than `max` divided by `min`", subject()))
            .label(min, "the minimum")
            .label(max, "the maximum");
    }
}
