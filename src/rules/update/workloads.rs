//! StatefulSets, ReplicationControllers and Jobs.

use super::{Manner, Pair, Update, pod};
use crate::schema::{Object, behaviour};

pub fn stateful_set(update: &mut Update<'_>) {
    if !behaviour::HISTORY_LIMIT_MAY_CHANGE.holds_in(update.version) {
        update.fixed("spec.revisionHistoryLimit");
    }
}

/// A selector that is left out is copied from the template's labels once, and then stays.
pub fn replication_controller(update: &mut Update<'_>) {
    let is_implied = |object: &Object<'_>| object.field().get("spec").get("selector").is_unset();
    let change = update.root.at("spec.template.metadata.labels").change_besides(&|it| it.old.is_absent());
    if let Some(change) =
        change.filter(|_| update.manner == Manner::Applied && is_implied(update.old) && is_implied(update.new))
    {
        update.refuse(&change, "the pods would no longer match the selector that was made from their first labels");
        update.advise("write `spec.selector` with the new labels");
    }
}

pub fn job(update: &mut Update<'_>) {
    let spec = update.root.get("spec");
    let (completions, parallelism) = (spec.get("completions"), spec.get("parallelism"));
    let is_indexed = spec.get("completionMode").new.text() != Some("NonIndexed");
    if !is_indexed || !behaviour::ELASTIC_JOBS.holds_in(update.version) {
        update.fixed("spec.completions");
    } else if completions.change().is_some()
        && parallelism.new.int().is_some_and(|it| Some(it) != completions.new.int())
    {
        update
            .refuse(&completions, "`spec.completions` of an indexed Job can change only together with its parallelism");
        update.advise("give `parallelism` the same value");
    }
    // A Job that is created suspended has not started, and may still be told where to run.
    let suspend = spec.get("suspend").old;
    let is_waiting = suspend.is_true() || suspend.is_unknown();
    let may_be_resized = behaviour::WAITING_JOBS_MAY_BE_RESIZED.holds_in(update.version);
    let may_change = |it: &Pair<'_>| match it.path.strip_prefix("spec.template.").unwrap_or_default() {
        "metadata.labels" | "metadata.annotations" => is_waiting,
        "spec.nodeSelector" | "spec.affinity.nodeAffinity" | "spec.tolerations" | "spec.schedulingGates" => is_waiting,
        path if path.ends_with("].resources") => is_waiting && may_be_resized,
        _ => update.manner == Manner::Applied && pod::keeps_its_account(it, update),
    };
    let (template, is_manual) = (spec.get("template"), spec.get("manualSelector").old.is_true());
    // The server adds its own labels only to a new Job. An apply that removes all others takes those along.
    let labels = template.at("metadata.labels");
    let is_generated = |it: &Pair<'_>| it.name.ends_with("job-name") && it.old.is_written() && !it.new.is_written();
    let lost = labels
        .entries()
        .into_iter()
        .find(is_generated)
        .or(Some(labels).filter(|it| it.old.is_written() && !it.new.is_written()));
    let change = template
        .change_besides(&may_change)
        .or(lost.filter(|it| !it.new.is_open() && !it.new.is_absent() && !is_manual));
    update.refuse_change(&template, change);
}
