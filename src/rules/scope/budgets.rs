//! Disruption budgets that let no pod be evicted.

use super::{at, site::describe, world::World};
use crate::{
    diagnostic::Rule,
    index::{
        Amount, Budget, Workload,
        references::{DEPLOYMENT, SCALABLE},
    },
    schema::Context,
};

const OUTCOME: &str = "so no pod can be evicted and draining its node hangs";

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    for budget in &world.index.budgets {
        let subject = at(&budget.id, budget.amount.place, format!("spec.{}", budget.field()));
        if matches!(
            (budget.is_minimum, budget.amount.value),
            (true, Amount::Percent(100)) | (false, Amount::Percent(0) | Amount::Pods(0))
        ) {
            cx.report(Rule::BlockedEviction, subject, format!("every pod must stay up, {OUTCOME}"))
                .help("write `maxUnavailable: 1`");
        } else if let Some((workload, count)) = fixed_and_all_needed(world, budget) {
            let (pods, help) = match count {
                1 => ("the only pod".to_owned(), "run a second replica, or write `maxUnavailable: 1`"),
                _ => (format!("all {count} pods"), "run more replicas than that, or write `maxUnavailable: 1`"),
            };
            let place = workload.replicas.as_ref().map_or(workload.id.place, |it| it.place);
            cx.report(Rule::BlockedEviction, subject, format!("{pods} must stay up, {OUTCOME}"))
                .label(place, format!("nothing scales {}", describe(&workload.id)))
                .help(help);
        }
    }
}

/// The first of the budget's workloads, and the number of their pods.
fn fixed_and_all_needed<'a>(world: &World<'a>, budget: &'a Budget) -> Option<(&'a Workload, u32)> {
    let site = world.site(&budget.id);
    let workloads = world.pods().selected(site, &budget.selector).filter(|_| budget.is_minimum)?;
    let fixed = |it: &&'a Workload| {
        let is_scaled =
            it.id.name().is_none_or(|name| [&SCALABLE, &DEPLOYMENT].iter().any(|it| world.is_named_anywhere(it, name)));
        it.replicas.as_ref().filter(|_| !is_scaled).map(|it| u64::from(it.value))
    };
    let count: u64 = workloads.iter().map(fixed).sum::<Option<_>>()?;
    let needed = match budget.amount.value {
        Amount::Pods(pods) => pods.into(),
        Amount::Percent(percent) => (count * u64::from(percent)).div_ceil(100),
    };
    let names = budget.selector.terms.iter().filter_map(|term| term.wanted());
    (count > 0 && needed >= count && world.why_supplied(site, names).is_none())
        .then_some((workloads[0], count.try_into().ok()?))
}
