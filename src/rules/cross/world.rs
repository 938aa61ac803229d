//! A scope as its rules see it: what is close to what, and what may exist unseen.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{Folder, Scope, directory::Directory, pods::Pods};
use crate::{
    diagnostic::Quoted,
    index::{Facts, Identity, Maybe, Namespace, Output},
    model::networking::Direction,
};

/// How many neighbours are searched for a near miss. It keeps a scope full of misses linear.
pub const SEARCH_LIMIT: usize = 128;

/// A namespace as it is written.
pub type Space<'a> = Maybe<&'a str>;

/// Where an object stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site<'a> {
    pub folder: Folder,
    pub space: Space<'a>,
}

impl<'a> Site<'a> {
    /// The sites in this folder whose objects are likely to end up in the same namespace, this one first.
    pub fn kin(self) -> impl Iterator<Item = Site<'a>> + Clone {
        let others = match self.space {
            Maybe::Set(_) => [Some(Maybe::Unset), Some(Maybe::Unknown)],
            Maybe::Unset => [Some(Maybe::Set("default")), Some(Maybe::Unknown)],
            Maybe::Unknown => [Some(Maybe::Unset), None],
        };
        [self.space].into_iter().chain(others.into_iter().flatten()).map(move |space| Site { space, ..self })
    }

    pub fn without_folder(self) -> Site<'a> {
        Site { folder: Folder::default(), ..self }
    }

    /// A namespace whose name ties objects together across folders. Unrelated examples share `default`.
    pub fn own_namespace(self) -> Option<&'a str> {
        self.space.get().copied().filter(|&name| name != "default")
    }

    /// To end a sentence with.
    pub fn in_namespace(self) -> String {
        self.space.get().map(|name| format!(" in namespace {}", Quoted(name))).unwrap_or_default()
    }
}

/// Such as "Deployment `web`".
pub fn describe(id: &Identity) -> String {
    match id.name() {
        Some(name) => format!("{:.63} {}", id.kind, Quoted(name)),
        None => format!("this {:.63}", id.kind),
    }
}

pub struct World<'a> {
    pub index: &'a Facts<'a>,
    pub scope: Scope<'a>,
    supplies: Supplies<'a>,
    pods: OnceLock<Pods<'a>>,
    namespaces: OnceLock<Directory<'a, Namespace>>,
}

#[derive(Default)]
struct Supplies<'a> {
    sites: FxHashSet<Site<'a>>,
    folders: FxHashSet<Folder>,
    namespaces: FxHashSet<&'a str>,
    names: FxHashSet<&'a str>,
    proxies: FxHashSet<String>,
}

impl<'a> World<'a> {
    pub fn new(index: &'a Facts<'a>, scope: Scope<'a>) -> World<'a> {
        let (supplies, pods, namespaces) = Default::default();
        let mut world = World { index, scope, supplies, pods, namespaces };
        for supplier in index.suppliers.iter().filter(|supplier| supplier.output != Output::Secret) {
            world.supplies.names.extend(supplier.id.name());
            let site = Site { space: supplier.namespace.as_deref(), ..world.site(&supplier.id) };
            world.supplies.sites.insert(site);
            world.supplies.folders.insert(site.folder);
            world.supplies.namespaces.extend(site.own_namespace());
        }
        world.supplies.proxies.extend(index.gateways.iter().filter_map(|gateway| gateway.proxy_name()));
        world
    }

    pub fn site(&self, id: &'a Identity) -> Site<'a> {
        Site {
            folder: self.scope.folders.get(&id.place.file).copied().unwrap_or_default(),
            space: id.namespace.as_deref(),
        }
    }

    pub fn pods(&self) -> &Pods<'a> {
        self.pods.get_or_init(|| Pods::new(self))
    }

    /// The Namespace objects that may be the one with this name.
    pub fn namespaces_named(&self, name: &'a str, from: Site<'a>) -> Vec<&'a Namespace> {
        let all = self.namespaces.get_or_init(|| {
            let placed = |it: &&'a Namespace| {
                (Site { space: Maybe::Set(it.id.name().unwrap_or("")), ..self.site(&it.id) }, &it.id, *it)
            };
            Directory::new(self.index.namespaces.iter().map(placed))
        });
        all.find(Site { space: Maybe::Set(name), ..from }, name)
    }

    /// Whether pods or Services that no manifest shows may exist at a site. `names` are those that are looked for.
    pub fn may_be_supplied<'n>(&self, site: Site<'a>, names: impl IntoIterator<Item = &'n str>) -> bool {
        let Supplies { sites, folders, namespaces, names: known, proxies } = &self.supplies;
        let is_namesake = |name: &str| {
            let parts = name.match_indices('-').flat_map(|(at, _)| [&name[..at], &name[at + 1..]]);
            proxies.contains(name) || name.len() <= 253 && parts.chain([name]).any(|part| known.contains(part))
        };
        self.scope.is_partial
            || site.kin().any(|site| sites.contains(&site))
            || site.space.get().is_none() && folders.contains(&site.folder)
            || site.own_namespace().is_some_and(|name| namespaces.contains(name))
            || names.into_iter().any(is_namesake)
    }

    /// Tells whether policies that these rules do not read may decide about a namespace's traffic in a direction.
    pub fn other_policies(&self, direction: Direction) -> impl Fn(Space<'a>) -> bool {
        let plugins =
            self.index.plugin_policies.iter().filter(|policy| !policy.subjects[direction as usize].is_empty());
        let spaces: FxHashSet<_> =
            plugins.map(|it| it.id.namespace.get().filter(|_| !it.is_cluster_wide).map(|name| name.as_str())).collect();
        let are_everywhere = self.scope.is_partial || !self.index.admin_policies.is_empty() || spaces.contains(&None);
        move |space| are_everywhere || space.get().map_or(!spaces.is_empty(), |&name| spaces.contains(&Some(name)))
    }

    /// Whether two objects are known to be applied together.
    pub fn are_applied_together(&self, a: &Identity, b: &Identity) -> bool {
        !self.scope.is_guess || a.place.file == b.place.file
    }
}
