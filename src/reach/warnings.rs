//! What a reader of any answer about a scope should know.

use std::collections::BTreeSet;

use super::{Network, policies::Origin};
use crate::{index::plugin::Plugin, scope::Basis};

impl Network<'_, '_> {
    pub fn warnings(&self) -> Vec<String> {
        let gaps = self.scope.gaps.iter().map(|gap| format!("{gap}, so workloads and policies may be missing"));
        let unseen = self.scope.deployments.unseen_names().filter(|_| self.scope.basis != Basis::Guessed);
        let unseen =
            unseen.map(|names| format!("workloads and policies may be missing, as not all is known of {names}"));
        gaps.chain(self.mixtures()).chain(unseen).collect()
    }

    /// The same, with all that may be missing summed up in one line.
    pub fn brief_warnings(&self) -> Vec<String> {
        match self.gap_summary().filter(|_| self.scope.gaps.len() + self.unseen_count() > 1) {
            Some(summary) => self.mixtures().chain([format!("{summary} (--verbose names them)")]).collect(),
            None => self.warnings(),
        }
    }

    pub fn gap_summary(&self) -> Option<String> {
        let (gaps, unseen) = (self.scope.gaps.len(), self.unseen_count());
        let plural = |count: usize| if count == 1 { "" } else { "s" };
        let causes = [
            (gaps > 0).then(|| format!("{gaps} part{} of the manifests could not be read", plural(gaps))),
            (unseen > 0).then(|| format!("not all is known of {unseen} deployment{}", plural(unseen))),
        ];
        let causes = causes.into_iter().flatten().collect::<Vec<_>>().join(", and ");
        (!causes.is_empty()).then(|| format!("workloads and policies may be missing: {causes}"))
    }

    fn unseen_count(&self) -> usize {
        let unseen = self.scope.deployments.unseen.iter().filter(|_| self.scope.basis != Basis::Guessed);
        unseen.map(|it| &it.name).collect::<BTreeSet<_>>().len()
    }

    /// Signs that the scope holds more than one cluster gets.
    fn mixtures(&self) -> impl Iterator<Item = String> {
        let repeated = self.scope.repeated().map(|id| format!("{} is defined twice and both count", id.label()));
        let has = |plugin| self.scope.index.plugin_policies.iter().any(|policy| policy.plugin == plugin);
        let both = (has(Plugin::Cilium) && has(Plugin::Calico))
            .then(|| "the policies of both Cilium and Calico count".to_owned());
        repeated.into_iter().chain(both).map(|sign| format!("{sign}: if they are for different clusters, set `scopes`"))
    }

    /// A warning that a comparison cannot see into some policies, if the scope has any.
    pub fn unread_policies(&self) -> Option<String> {
        self.model.policies.iter().find_map(|policy| {
            let Origin::Unread(why) = policy.origin else { return None };
            Some(format!("changes to policies such as {} do not show: {why}", policy.id.label()))
        })
    }
}
