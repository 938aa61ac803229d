//! What is known of the Flux and Argo CD objects that feed a scope.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    index::{Name, Supplier},
    source::{FileId, Place},
};

#[derive(Default)]
pub struct Deployments {
    /// The kinds and names of those that were followed. What they supply is in the scope, or else in `unseen`.
    pub followed: FxHashSet<(Name, Name)>,
    pub unseen: Vec<Unseen>,
    /// By the text that each deploys.
    pub owners: FxHashMap<FileId, Owner>,
    /// Of their overlays and charts, from the working directory and from the config.
    pub folders: Vec<String>,
}

impl Deployments {
    /// A list for a sentence. `None` if there are none.
    pub fn unseen_names(&self) -> Option<String> {
        const NAMED: usize = 100;
        let names: BTreeSet<&str> = self.unseen.iter().map(|unseen| &*unseen.name).collect();
        let more = if names.len() > NAMED { format!(" and {} more", names.len() - NAMED) } else { String::new() };
        (!names.is_empty()).then(|| names.iter().take(NAMED).copied().collect::<Vec<_>>().join(", ") + &more)
    }
}

/// A deployment whose objects are not all in the scope.
pub struct Unseen {
    pub supplier: Supplier,
    /// Such as "HelmRelease `web`".
    pub name: String,
}

pub struct Owner {
    pub name: String,
    pub place: Place,
}
