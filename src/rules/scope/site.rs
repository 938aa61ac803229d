//! Where an object stands, which in a guessed scope says what it belongs with.

use crate::{
    diagnostic::Quoted,
    index::{Identity, Maybe},
    scope::{Folder, Scope},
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
    pub fn of(id: &'a Identity, scope: &Scope) -> Site<'a> {
        let folder = scope.folders.as_ref().and_then(|folders| folders.get(&id.place.file));
        Site { folder: folder.copied().unwrap_or_default(), space: id.namespace.as_deref() }
    }

    /// Whatever its namespace.
    pub fn in_folder(self) -> Site<'a> {
        Site { space: Maybe::Unset, ..self }
    }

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
