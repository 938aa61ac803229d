//! References across namespaces that no ReferenceGrant allows.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    at,
    resolver::target_site,
    site::{SEARCH_LIMIT, describe},
    world::World,
};
use crate::{
    diagnostic::{Quoted, Rule},
    index::{
        Grant, GroupKind, Identity, Maybe, Name,
        references::{Link, NameLink, Reference, Target},
    },
    schema::Context,
};

pub fn check(world: &World<'_>, cx: &mut Context<'_>) {
    let grants = Grants::new(world);
    // A route whose parent is a Service belongs to a mesh, and needs no grant.
    let in_a_mesh: FxHashSet<_> = world
        .index
        .routes
        .iter()
        .filter(|route| route.parents.is_empty() && route.set_parents.is_empty())
        .map(|route| route.id.place)
        .collect();
    for owner in world.index.references.iter().filter(|owner| !in_a_mesh.contains(&owner.id.place)) {
        for reference in &owner.all {
            if let Link::Name(link) = &reference.link {
                report_if_ungranted(world, &grants, &owner.id, reference, link, cx);
            }
        }
    }
}

fn report_if_ungranted<'a>(
    world: &World<'a>,
    grants: &Grants<'a>,
    owner: &'a Identity,
    reference: &Reference,
    link: &'a NameLink,
    cx: &mut Context<'_>,
) -> Option<()> {
    let (outcome, target) = (reference.row.if_not_granted?, reference.row.target);
    let (own, other) = (owner.namespace.get()?, link.namespace.value.get()?);
    if own == other || grants.may_allow(other, (&owner.group, &owner.kind, own), target, &link.name.value) {
        return None;
    }
    let site = target_site(world.site(owner), &link.namespace.value);
    if let Some(why) = world.why_policies_are_supplied(site) {
        world.doubt(link.namespace.place, format_args!("a ReferenceGrant in namespace {}", Quoted(other)), why);
        return None;
    }
    let grant = grants.any_in.get(other.as_str()).map(|it| (it.id.place, "this grant does not cover it".to_owned()));
    let (place, note) = grant.or_else(|| {
        let mut found = world.find(target, site, &link.name.value).into_iter().map(|fact| fact.id());
        found.find(|id| id.namespace == link.namespace.value).map(|id| (id.place, format!("{} is here", describe(id))))
    })?;
    let message = format!("no ReferenceGrant in namespace {} allows this reference, so {outcome}", Quoted(other));
    let help = format!(
        "add one there, from kind {} of group {} in namespace {} to kind `{}` of group {}",
        Quoted(&owner.kind),
        Quoted(&owner.group),
        Quoted(own),
        target.kinds[0],
        Quoted(target.group.unwrap_or_default()),
    );
    let subject = at(owner, link.namespace.place, format!("{}.namespace", reference.path));
    cx.report(Rule::MissingReferenceGrant, subject, message).label(place, note).help(help);
    Some(())
}

/// A group, a kind and a namespace.
type Source<'a> = (&'a str, &'a str, &'a str);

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
            let sources = grant.from.iter().map(|((group, kind), from)| Some((&**group, &**kind, &**from)));
            for source in sources.chain(grant.from.is_open.then_some(None)) {
                grants.by_source.entry((namespace, source)).or_default().push(grant);
            }
            if let Some(namespace) = namespace {
                grants.any_in.entry(namespace).or_insert(grant);
            }
        }
        grants
    }

    fn may_allow(&self, namespace: &'a str, source: Source<'a>, target: &Target, name: &str) -> bool {
        let keys =
            [Some(namespace), None].into_iter().flat_map(|namespace| [(namespace, Some(source)), (namespace, None)]);
        let mut grants = keys.filter_map(|key| self.by_source.get(&key)).flatten();
        let covers = |((group, kind), only): &(GroupKind, Maybe<Name>)| {
            target.includes(group, kind) && only.get().is_none_or(|it| it.as_str() == name)
        };
        grants.by_ref().take(SEARCH_LIMIT).any(|grant| grant.to.is_open || grant.to.iter().any(covers))
            || grants.next().is_some()
    }
}
