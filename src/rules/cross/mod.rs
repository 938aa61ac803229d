//! Rules across the objects of a scope.
//!
//! Each asks two things. Could what is wanted be there, unseen? Then it is silent. Is there evidence, close by, of what
//! was meant? Only then does it warn.

mod backends;
mod companions;
mod directory;
mod dns;
mod duplicates;
mod except;
mod folders;
mod gateway;
mod grants;
mod ingress;
mod likeness;
mod mentions;
mod namespaces;
mod pods;
mod policy_ports;
mod selectors;
mod split;
mod world;

pub use folders::{Folder, FolderSet, folder_of};
pub use mentions::Mentions;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use world::World;

use crate::{
    diagnostic::{Finding, Rule},
    index::{Identity, Index},
    source::{FileId, Place},
};

/// What is known about a scope, and what is wanted of it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Of each file, if the scope is a guess.
    pub folders: &'a FxHashMap<FileId, Folder>,
    /// Nothing says that its objects are deployed together, so a warning needs evidence close by.
    pub is_guess: bool,
    /// A part of it could not be read or rendered, and may hold anything.
    pub is_partial: bool,
    pub is_on: &'a (dyn Fn(Rule) -> bool + Sync),
    /// Whether findings in a file, or related to it, are wanted.
    pub is_reported: &'a (dyn Fn(FileId) -> bool + Sync),
}

type Topic = fn(&World<'_>, &mut Vec<Finding>);

/// Each with the rules that it reports.
const TOPICS: &[(Topic, &[Rule])] = &[
    (selectors::services, &[Rule::SelectorMatchesNothing, Rule::UnknownPortName]),
    (selectors::budgets, &[Rule::SelectorMatchesNothing]),
    (selectors::policies, &[Rule::SelectorMatchesNothing, Rule::SplitPeer]),
    (split::rules, &[Rule::SplitRule]),
    (policy_ports::check, &[Rule::ServicePortInPolicy, Rule::UnknownPortName]),
    (dns::check, &[Rule::DnsBlocked]),
    (except::check, &[Rule::ExceptReopened]),
    (namespaces::name_labels, &[Rule::NamespaceNameLabel]),
    (namespaces::default_denies, &[Rule::DefaultDenyMissing]),
    (backends::check, &[Rule::MissingBackend, Rule::MissingBackendPort]),
    (grants::check, &[Rule::MissingReferenceGrant]),
    (ingress::conflicts, &[Rule::ConflictingPaths]),
    (ingress::tls_hosts, &[Rule::UnusedTlsHost]),
    (ingress::default_classes, &[Rule::MultipleDefaultClasses]),
    (gateway::check, &[Rule::MissingParent, Rule::HostnameMismatch, Rule::RouteNotAllowed]),
    (companions::scale_targets, &[Rule::MissingScaleTarget]),
    (companions::keys, &[Rule::MissingKey]),
    (duplicates::check, &[Rule::DuplicateObject]),
];

/// With fewer objects, handing work to other threads costs more than it saves.
pub const PARALLEL_FROM: usize = 500;

/// One list for each topic.
pub fn check(index: &Index<'_>, scope: Scope<'_>) -> Vec<Vec<Finding>> {
    let world = World::new(index, scope);
    let run = |(topic, rules): &(Topic, &[Rule])| {
        let mut findings = Vec::new();
        let off: Vec<Rule> = rules.iter().copied().filter(|&rule| !(scope.is_on)(rule)).collect();
        if off.len() < rules.len() {
            topic(&world, &mut findings);
        }
        findings.retain(|finding| {
            let mut places = [finding.place].into_iter().chain(finding.related.iter().map(|related| related.place));
            !off.contains(&finding.rule) && places.any(|place| (scope.is_reported)(place.file))
        });
        findings
    };
    if index.objects.len() < PARALLEL_FROM {
        TOPICS.iter().map(run).collect()
    } else {
        TOPICS.par_iter().with_max_len(1).map(run).collect()
    }
}

/// Shares a long list among the cores, and keeps its order.
fn for_each<T: Sync, R: Send>(items: &[T], findings: &mut Vec<R>, check: impl Fn(&T, &mut Vec<R>) + Sync) {
    if items.len() < PARALLEL_FROM {
        return items.iter().for_each(|item| check(item, findings));
    }
    findings.par_extend(items.par_chunks(64).with_max_len(1).flat_map_iter(|items| {
        let mut found = Vec::new();
        items.iter().for_each(|item| check(item, &mut found));
        found
    }));
}

/// Where a finding goes.
struct Subject<'a> {
    id: &'a Identity,
    place: Place,
    field: String,
}

impl Subject<'_> {
    fn finding(self, rule: Rule, message: impl Into<String>) -> Finding {
        Finding { object: Some(self.id.label()), field: Some(self.field), ..Finding::new(rule, self.place, message) }
    }
}

fn at(id: &Identity, place: Place, field: impl Into<String>) -> Subject<'_> {
    Subject { id, place, field: field.into() }
}
