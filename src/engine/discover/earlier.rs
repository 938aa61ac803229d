//! Chooses what to read of an earlier state: the scopes that a run on the later one has judged, and those that are gone.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::plan::{Demand, Discovery, Outline, ScopeKey};
use crate::{
    engine::request::Surroundings,
    project::{Slot, Unit},
    scope::Basis,
};

/// What is known from the run on the later state.
pub struct Later {
    pub roots: Vec<PathBuf>,
    pub judged: FxHashSet<ScopeKey>,
    /// Those that the project has, but that the paths do not touch.
    pub unjudged: FxHashSet<ScopeKey>,
    /// The releases that were not rendered.
    pub unread: FxHashSet<Slot>,
}

impl Discovery {
    pub(super) fn add_counterparts(&mut self, later: &Later, surroundings: Surroundings) {
        let units = &mut self.units;
        let own: FxHashSet<ScopeKey> = self.outlines.iter().map(Outline::key).collect();
        // A scope that is new may be an old one under another name.
        let has_newcomer = later.judged.iter().any(|key| !own.contains(key));
        for mut outline in std::mem::take(&mut self.outlines) {
            let (key, is_named) = (outline.key(), |at: &usize| units[*at].1 == Demand::Reported);
            if surroundings == Surroundings::ScopesOfNamedFiles && outline.basis == Basis::Guessed {
                outline.units.retain(is_named);
            }
            let (is_gone, has_named) = (!later.unjudged.contains(&key), outline.units.iter().any(is_named));
            // A commit that makes an overlay of plain files may name nothing but the new kustomization.
            let may_be_adopted =
                outline.basis == Basis::Guessed && (has_named || surroundings == Surroundings::ForFindings);
            if later.judged.contains(&key) || is_gone && has_named || has_newcomer && (is_gone || may_be_adopted) {
                self.outlines.push(outline);
            } else {
                self.found.unjudged.push(key);
            }
        }
        // Nothing is reported of the earlier state, so it needs no CRDs or Namespaces from other scopes.
        units.iter_mut().for_each(|(_, demand)| *demand = Demand::None);
        for &at in self.outlines.iter().flat_map(|outline| &outline.units) {
            let (unit, demand) = &mut units[at];
            if !matches!(unit, Unit::Delivery(_)) || !later.unread.contains(&unit.slot()) {
                *demand = Demand::ForFacts;
            }
        }
        self.found.inputs.clear();
    }
}
