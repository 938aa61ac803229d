//! A scope as its rules see it: what is close to what, and what may exist unseen.

use std::{
    fmt,
    sync::{Mutex, OnceLock, PoisonError},
};

use rustc_hash::FxHashSet;

use super::{
    Wanted,
    directory::Directory,
    known::Directories,
    pods::Pods,
    resolver::Why,
    site::{Site, Space},
    supplies::Supplies,
};
use crate::{
    diagnostic::Related,
    index::{Facts, Identity, Maybe, Namespace},
    model::networking::Direction,
    scope::{Indexed, Scope},
    source::Place,
};

pub struct World<'a> {
    pub index: &'a Facts<'a>,
    pub scope: &'a Scope,
    pub(super) supplies: Supplies<'a>,
    pub(super) directories: Directories<'a>,
    wanted: Wanted<'a>,
    pods: OnceLock<Pods<'a>>,
    namespaces: OnceLock<Directory<'a, Namespace>>,
    doubts: Mutex<Vec<Related>>,
}

impl<'a> World<'a> {
    pub fn new<'s: 'a>(scope: &'a Indexed<'s>, wanted: Wanted<'a>) -> World<'a> {
        let (directories, pods, namespaces, doubts) = Default::default();
        let (index, supplies) = (&*scope.index, Supplies::new(&scope.index, scope));
        World { index, scope, supplies, directories, wanted, pods, namespaces, doubts }
    }

    pub fn site(&self, id: &'a Identity) -> Site<'a> {
        Site::of(id, self.scope)
    }

    /// Notes that a look-up at a place has no answer, for `--verbose`.
    pub fn doubt(&self, place: Place, what: fmt::Arguments<'_>, why: Why<'_>) {
        if let Why::Supplier(supplier) = why
            && (self.wanted.is_reported)(place.file)
        {
            self.scope.deployments.note_miss(supplier);
        }
        if self.wanted.doubts && !matches!(why, Why::Invalid) && (self.wanted.is_reported)(place.file) {
            let doubt = Related { place, message: format!("{what}, as {why}") };
            self.doubts.lock().unwrap_or_else(PoisonError::into_inner).push(doubt);
        }
    }

    pub fn take_doubts(&self) -> Vec<Related> {
        std::mem::take(&mut self.doubts.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn pods(&self) -> &Pods<'a> {
        self.pods.get_or_init(|| Pods::new(self.index, self.scope))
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

    /// Tells whether policies that these rules do not read may decide about a namespace's traffic in a direction.
    pub fn other_policies(&self, direction: Direction) -> impl Fn(Space<'a>) -> bool {
        let plugins = self.index.plugin_policies.iter().filter(|policy| policy.governs(direction));
        let spaces: FxHashSet<_> =
            plugins.map(|it| it.id.namespace.get().filter(|_| !it.is_cluster_wide).map(|name| name.as_str())).collect();
        let are_everywhere =
            self.scope.hiding_gap().is_some() || !self.index.admin_policies.is_empty() || spaces.contains(&None);
        move |space| are_everywhere || space.get().map_or(!spaces.is_empty(), |&name| spaces.contains(&Some(name)))
    }

    /// Whether a part of the object's own deployment was not seen, such as a generator that may replace it.
    pub fn may_be_replaced(&self, id: &Identity) -> bool {
        let deployments = &self.scope.deployments;
        let owner = deployments.owners.get(&id.place.file);
        owner.is_some_and(|owner| deployments.unseen.iter().any(|it| it.supplier.id.place == owner.place))
    }

    /// Whether two objects are known to be applied together.
    pub fn are_applied_together(&self, a: &Identity, b: &Identity) -> bool {
        !self.scope.is_guess() || a.place.file == b.place.file
    }
}
