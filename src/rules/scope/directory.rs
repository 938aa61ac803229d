//! Finds objects by name, and explains a name that finds none.

use std::sync::OnceLock;

use super::{
    offers::suggest,
    site::{SEARCH_LIMIT, Site, Space, describe},
};
use crate::{
    diagnostic::Quoted,
    index::{Identity, Maybe, Name, Placed},
    schema::Report,
    scope::Scope,
    syntax::likeness::{is_typo, is_variant, is_version_of},
};

/// In the order of its text, which most comparisons tell without fetching it from the facts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sortable<'a> {
    start: u64,
    text: &'a str,
}

impl Sortable<'_> {
    fn new(text: &str) -> Sortable<'_> {
        let start = std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0));
        Sortable { start: u64::from_be_bytes(start), text }
    }
}

pub struct Entry<'a, T> {
    name: Sortable<'a>,
    pub site: Site<'a>,
    pub id: &'a Identity,
    pub item: &'a T,
}

impl<'a, T> Entry<'a, T> {
    /// Empty if it is unknown.
    pub fn name(&self) -> &'a str {
        self.name.text
    }
}

pub struct Directory<'a, T> {
    /// By name, namespace and folder.
    entries: Vec<Entry<'a, T>>,
    /// Positions in `entries`, by site.
    by_site: OnceLock<Vec<usize>>,
}

/// Why a missing object is believed to belong in the scope.
pub enum Evidence<'a> {
    /// This one has the name, in another namespace.
    Elsewhere(&'a Identity),
    /// This one has almost the name, or nothing else refers to it.
    Meant(&'a Identity),
    /// The scope is certain, and holds this one beside it.
    Neighbour(&'a Identity),
}

impl<'a, T> Directory<'a, T> {
    pub fn new(items: impl Iterator<Item = (Site<'a>, &'a Identity, &'a T)>) -> Directory<'a, T> {
        let named = items.filter(|(_, id, _)| id.name != Maybe::Unset);
        let mut entries: Vec<_> = named
            .map(|(site, id, item)| Entry { name: Sortable::new(id.name().unwrap_or("")), site, id, item })
            .collect();
        // Entries are large, so the first pass sorts small keys and moves each entry once.
        entries.sort_by_cached_key(|entry| entry.name.start);
        for alike in entries.chunk_by_mut(|a, b| a.name.start == b.name.start) {
            alike.sort_by_key(|entry| (entry.name.text, entry.site.space, entry.site.folder));
        }
        Directory { entries, by_site: OnceLock::new() }
    }

    /// The objects that a name refers to: those in the same folder, else those in the same named namespace, else the
    /// only one there is, if it is next door.
    pub fn find(&self, from: Site<'a>, name: &'a str) -> Vec<&'a T> {
        let named = self.named(name);
        let items = |entries: &[Entry<'a, T>]| entries.iter().take(SEARCH_LIMIT).map(|entry| entry.item).collect();
        let local: Vec<_> = self.find_in_folder(from, name).take(SEARCH_LIMIT).collect();
        match named {
            _ if !local.is_empty() => local,
            _ if from.own_namespace().is_some() => items(in_space(named, from.space)),
            [only]
                if only.site.folder.is_next_to(from.folder) && from.kin().any(|site| site.space == only.site.space) =>
            {
                items(named)
            }
            _ => Vec::new(),
        }
    }

    pub fn find_in_folder(&self, from: Site<'a>, name: &'a str) -> impl Iterator<Item = &'a T> {
        let named = self.named(name);
        from.kin().flat_map(move |site| at_site(named, site)).map(|entry| entry.item)
    }

    /// Whether an object anywhere in the scope could be the one.
    pub fn may_hold(&self, from: Site<'a>, name: &'a str) -> bool {
        let named = self.named(name);
        let is_named = match from.space {
            Maybe::Set(_) => from.kin().any(|site| !in_space(named, site.space).is_empty()),
            Maybe::Unset | Maybe::Unknown => !named.is_empty(),
        };
        is_named || from.kin().any(|site| !at_site(self.named(""), site).is_empty())
    }

    /// For an object that is not here: `None` if nothing shows that it should be. `is_used` tells whether some
    /// reference leads to an object.
    pub fn explain_missing(
        &self,
        referrer: &Identity,
        from: Site<'a>,
        name: &'a str,
        scope: &Scope,
        is_used: impl Fn(&Entry<'a, T>) -> bool,
    ) -> Option<Evidence<'a>> {
        let namesakes = self.named(name);
        let is_close = |entry: &&Entry<'a, T>| entry.site.folder == from.folder || namesakes.len() == 1;
        if let Some(entry) = namesakes.iter().take(SEARCH_LIMIT).find(is_close) {
            return Some(Evidence::Elsewhere(entry.id));
        }
        let neighbours = || self.in_folder(from, name);
        let unused = || neighbours().filter(|entry| !is_used(entry));
        // Failing a like name, one that nothing refers to: in the same file, or the only one in the folder.
        let meant = (self.close_to(from, name).find(|entry| is_typo(name, entry.name.text)))
            .or_else(|| unused().find(|entry| is_variant(name, entry.name.text)))
            .or_else(|| {
                unused().find(|entry| {
                    scope.is_guess() && (entry.id.place.file == referrer.place.file || self.at(entry.site).len() == 1)
                })
            });
        // A scope with a second version of the object adds to what is deployed already.
        let is_an_addition = || neighbours().any(|entry| is_version_of(entry.name.text, name));
        let neighbour = || {
            neighbours().next().filter(|_| !scope.is_guess() && !is_an_addition()).map(|it| Evidence::Neighbour(it.id))
        };
        meant.map(|entry| Evidence::Meant(entry.id)).or_else(neighbour)
    }

    pub fn entries(&self) -> &[Entry<'a, T>] {
        &self.entries
    }

    /// Those in a site's folder that may share its namespace, and whose names sort close to `name`.
    pub fn in_folder(&self, from: Site<'a>, name: &'a str) -> impl Iterator<Item = &Entry<'a, T>> {
        let around = move |site| window(self.at(site), |&at| self.entries[at].name.text < name);
        from.kin().flat_map(around).map(|&at| &self.entries[at])
    }

    /// The same, and then those of the folders next to it.
    pub fn close_to(&self, from: Site<'a>, name: &'a str) -> impl Iterator<Item = &Entry<'a, T>> {
        let next_door = window(&self.entries, |entry| entry.name.text < name).iter().filter(move |entry| {
            entry.site.folder != from.folder
                && entry.site.folder.is_next_to(from.folder)
                && from.kin().any(|site| site.space == entry.site.space)
        });
        self.in_folder(from, name).chain(next_door)
    }

    pub fn named(&self, name: &str) -> &[Entry<'a, T>] {
        let entries: &[Entry<'a, T>] = &self.entries;
        equal_range(entries, Sortable::new(name), |entry| Sortable { ..entry.name })
    }

    /// Positions in `entries`, by name.
    fn at(&self, site: Site<'a>) -> &[usize] {
        let by_site = self.by_site.get_or_init(|| {
            let mut positions: Vec<usize> = (0..self.entries.len()).collect();
            positions.sort_by_cached_key(|&at| self.entries[at].site.folder);
            for local in positions.chunk_by_mut(|&a, &b| self.entries[a].site.folder == self.entries[b].site.folder) {
                local.sort_by_key(|&at| self.entries[at].site.space);
            }
            positions
        });
        equal_range(by_site, site, |&at| self.entries[at].site)
    }
}

fn in_space<'e, 'a, T>(named: &'e [Entry<'a, T>], space: Space<'a>) -> &'e [Entry<'a, T>] {
    equal_range(named, space, |entry| entry.site.space)
}

fn at_site<'e, 'a, T>(named: &'e [Entry<'a, T>], site: Site<'a>) -> &'e [Entry<'a, T>] {
    equal_range(in_space(named, site.space), site.folder, |entry| entry.site.folder)
}

/// The items on either side of the point at which `is_before` ceases to hold.
pub fn window<T>(sorted: &[T], is_before: impl Fn(&T) -> bool) -> &[T] {
    let start = sorted
        .partition_point(is_before)
        .saturating_sub(SEARCH_LIMIT / 2)
        .min(sorted.len().saturating_sub(SEARCH_LIMIT));
    &sorted[start..sorted.len().min(start + SEARCH_LIMIT)]
}

pub fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}

impl Evidence<'_> {
    /// `across` says how to refer to another namespace, or that it cannot be done.
    pub fn add_to(self, report: Report<'_, '_>, written: &Placed<Name>, across: &str) {
        match self {
            Self::Elsewhere(id) => {
                let namespace = Quoted(id.namespace().unwrap_or_default());
                report.label(id.place, format!("this one is in namespace {namespace}")).help(across);
            }
            Self::Meant(id) => {
                let report = report.label(id.place, format!("{} is here", describe(id)));
                suggest(report, written, id.name().unwrap_or_default());
            }
            Self::Neighbour(id) => {
                _ = report
                    .label(id.place, format!("{} is deployed with it", describe(id)))
                    .help("correct the name, or add the object")
            }
        }
    }
}
