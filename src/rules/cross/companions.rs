//! Autoscalers without a workload, and workloads without a key that they need.

use rustc_hash::FxHashSet;

use super::{
    at,
    directory::Directory,
    world::{Site, World, describe},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule, alternatives, nearest},
    index::{KeyUse, Keys, Output, Workload},
};

const SCALABLE: [&str; 8] =
    ["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Rollout", "DaemonSet", "Job", "CronJob"];

pub fn scale_targets(world: &World<'_>, findings: &mut Vec<Finding>) {
    let scalers = &world.index.autoscalers;
    if scalers.is_empty() {
        return;
    }
    // An operator's resource, such as a Rollout that borrows a template, silences the search by itself.
    let scalable = world.index.workloads.iter().copied().filter(|it| SCALABLE.contains(&it.id.kind.as_str()));
    let workloads = Directory::of(world, scalable, |workload| &workload.id);
    let used: FxHashSet<_> =
        scalers.iter().map(|it| (world.site(&it.id).folder, it.target_name.value.as_str())).collect();
    for scaler in scalers {
        let (site, kind, name) = (world.site(&scaler.id), &scaler.target_kind.value, scaler.target_name.value.as_str());
        if !SCALABLE.iter().any(|it| it.eq_ignore_ascii_case(kind)) {
            continue;
        }
        let finding = |place, field| {
            let message = format!("there is no {kind} {}{}, so nothing is scaled", Quoted(name), site.in_namespace());
            at(&scaler.id, place, format!("spec.{}.{field}", scaler.field)).finding(Rule::MissingScaleTarget, message)
        };
        let found = workloads.find(site, name);
        let Some(other) = found.first() else {
            let is_used = |at: Site<'_>, name| used.contains(&(at.folder, name));
            let evidence = workloads.explain_missing(world, &scaler.id, site, name, is_used);
            let across = "an autoscaler reaches only the workloads of its own namespace";
            findings.extend(evidence.map(|it| it.add_to(finding(scaler.target_name.place, "name"), across)));
            continue;
        };
        let is_close = world.site(&other.id).folder == site.folder;
        if is_close && found.iter().all(|it| it.id.kind != *kind) && !world.may_be_supplied(site, [name]) {
            let finding =
                finding(scaler.target_kind.place, "kind").with_help(format!("write `kind: {}`", other.id.kind));
            findings.push(finding.with_related(other.id.place, format!("{} is here", describe(&other.id))));
        }
    }
}

pub fn keys(world: &World<'_>, findings: &mut Vec<Finding>) {
    let of_kind = |kind: &str| {
        let all = world.index.keys.iter().copied();
        Directory::of(world, all.filter(|keys| keys.id.kind.as_str() == kind), |keys| &keys.id)
    };
    let (config_maps, secrets) = (of_kind("ConfigMap"), of_kind("Secret"));
    let writers = world.index.suppliers.iter().filter(|supplier| supplier.output == Output::Secret);
    let written: FxHashSet<&str> = writers.filter_map(|supplier| supplier.id.name()).collect();
    for workload in &world.index.workloads {
        for needed in workload.key_uses.iter().filter(|it| !(it.is_secret && written.contains(it.source.as_str()))) {
            let sources = if needed.is_secret { &secrets } else { &config_maps };
            let found = sources.find(world.site(&workload.id), &needed.source);
            let lacks = |it: &&Keys| !it.keys.is_open && it.keys.binary_search(&needed.key.value).is_err();
            if let Some(source) = found.first().filter(|_| found.iter().all(lacks)) {
                findings.push(missing_key(workload, needed, source));
            }
        }
    }
}

fn missing_key(workload: &Workload, needed: &KeyUse, source: &Keys) -> Finding {
    let mut path = needed.path.to_owned();
    for position in needed.positions {
        path = path.replacen("[]", &format!("[{position}]"), 1);
    }
    let keys: Vec<&str> = source.keys.iter().take(256).map(|key| key.as_str()).collect();
    let help = match nearest(&needed.key.value, keys.iter().copied()) {
        Some(meant) => format!("did you mean {}?", Quoted(meant)),
        None if keys.len() <= 4 => format!("add the key, or use {}", alternatives(&keys)),
        None => "add the key, or set `optional: true`".to_owned(),
    };
    let message = format!("{} has no key {}, so the pod cannot start", describe(&source.id), Quoted(&needed.key.value));
    let finding = at(&workload.id, needed.key.place, format!("{}.{path}", workload.spec_path));
    finding.finding(Rule::MissingKey, message).with_related(source.place, "its keys").with_help(help)
}
