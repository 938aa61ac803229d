//! References across namespaces that no ReferenceGrant allows.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::{
    Subject, at,
    backends::{Slot, target_site},
    directory::Directory,
    world::{SEARCH_LIMIT, World, describe},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    index::{Grant, Identity, Maybe, Name, Placed},
};

pub fn check<'a>(world: &World<'a>, findings: &mut Vec<Finding>) {
    let directory =
        |ids: &mut dyn Iterator<Item = &'a Identity>| Directory::new(ids.map(|id| (world.site(id), id, id)));
    let services = LazyCell::new(|| directory(&mut world.index.services.iter().map(|it| &it.id)));
    let secrets = LazyCell::new(|| {
        directory(&mut world.index.keys.iter().map(|it| &it.id).filter(|id| id.kind.as_str() == "Secret"))
    });
    let grants = Grants::new(world);
    let mut check = |subject: Subject<'a>, namespace: &'a Placed<Maybe<Name>>, kind: &str, name: &'a str| {
        let (Some(own), Some(other)) = (subject.id.namespace.get(), namespace.value.get()) else { return };
        let site = target_site(world.site(subject.id), &namespace.value);
        if own == other
            || grants.may_allow(other, (&subject.id.kind, own), kind, name)
            || world.may_be_supplied(site, [])
        {
            return;
        }
        let targets = if kind == "Service" { &*services } else { &*secrets }.find(site, name);
        let target = targets.into_iter().find(|id| id.namespace == namespace.value);
        let grant =
            grants.any_in.get(other.as_str()).map(|it| (it.id.place, "this grant does not cover it".to_owned()));
        let Some((place, note)) = grant.or(target.map(|id| (id.place, format!("{} is here", describe(id))))) else {
            return;
        };
        let outcome = if kind == "Service" { "these requests fail" } else { "the listener has no certificate" };
        let message = format!("no ReferenceGrant in namespace {} allows this reference, so {outcome}", Quoted(other));
        let help = format!(
            "add one there, from kind {} in namespace {} to kind `{kind}`",
            Quoted(&subject.id.kind),
            Quoted(own)
        );
        findings.push(subject.finding(Rule::MissingReferenceGrant, message).with_related(place, note).with_help(help));
    };
    // A route whose parent is a Service belongs to a mesh, and needs no grant.
    for route in world.index.routes.iter().filter(|route| !route.parents.is_empty()) {
        for (backend, positions) in route.backends.iter().filter(|(it, _)| it.namespace.value.get().is_some()) {
            let subject = at(&route.id, backend.namespace.place, Slot::Route(*positions).field("namespace"));
            check(subject, &backend.namespace, "Service", &backend.name.value);
        }
    }
    for gateway in &world.index.gateways {
        for secret in gateway.certificates.iter() {
            let [listener, reference] = secret.positions;
            let field = format!("spec.listeners[{listener}].tls.certificateRefs[{reference}].namespace");
            check(at(&gateway.id, secret.namespace.place, field), &secret.namespace, "Secret", &secret.name);
        }
    }
}

/// A kind and its namespace.
type Source<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Grants<'a> {
    /// By the grant's namespace and by whom it is for, each `None` if it could be any.
    by_source: FxHashMap<(Option<&'a str>, Option<Source<'a>>), Vec<&'a Grant>>,
    any_in: FxHashMap<&'a str, &'a Grant>,
}

impl<'a> Grants<'a> {
    fn new(world: &World<'a>) -> Grants<'a> {
        let mut grants = Grants::default();
        for &grant in &world.index.grants {
            let namespace = grant.id.namespace.get().map(Name::as_str);
            let sources = grant.from.iter().map(|(kind, namespace)| Some((kind.as_str(), namespace.as_str())));
            for source in sources.chain(grant.from.is_open.then_some(None)) {
                grants.by_source.entry((namespace, source)).or_default().push(grant);
            }
            if let Some(namespace) = namespace {
                grants.any_in.entry(namespace).or_insert(grant);
            }
        }
        grants
    }

    fn may_allow(&self, namespace: &'a str, source: Source<'a>, kind: &str, name: &str) -> bool {
        let keys =
            [Some(namespace), None].into_iter().flat_map(|namespace| [(namespace, Some(source)), (namespace, None)]);
        let mut grants = keys.filter_map(|key| self.by_source.get(&key)).flatten();
        let covers = |(granted, only): &(Name, Maybe<Name>)| {
            granted.as_str() == kind && only.get().is_none_or(|it| it.as_str() == name)
        };
        grants.by_ref().take(SEARCH_LIMIT).any(|grant| grant.to.is_open || grant.to.iter().any(covers))
            || grants.next().is_some()
    }
}
