//! The policies of network plugins. Cilium's and Calico's are read into one form; of the others, only whom they select.

mod calico;
mod cilium;
mod companions;
mod endpoints;
mod rule;

pub use companions::{Account, AddressSet, Tier};
pub use endpoints::{Condition, Endpoints, Traits};
use rule::order;
pub use rule::{Entity, Match, PluginPeer, PluginRule, Ranges, ServiceRef, Side};

use super::{Identity, Maybe, Name, Selector};
use crate::{model::networking::Direction, schema::Field};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    Cilium,
    Calico,
    /// Its rules are not read.
    Other,
}

impl Plugin {
    pub fn of(group: &str) -> Plugin {
        match group {
            "cilium.io" => Plugin::Cilium,
            "projectcalico.org" | "crd.projectcalico.org" => Plugin::Calico,
            _ => Plugin::Other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct PluginPolicy {
    pub id: Identity,
    pub plugin: Plugin,
    /// It may select pods in any namespace.
    pub is_cluster_wide: bool,
    pub tier: Maybe<Name>,
    pub order: Maybe<f64>,
    pub sides: Vec<Side>,
}

impl PluginPolicy {
    pub(super) fn is_kind(group: &str, kind: &str) -> bool {
        match group {
            "cilium.io" | "projectcalico.org" | "crd.projectcalico.org" | "crd.antrea.io" | "networking.k8s.aws" => {
                kind.ends_with("NetworkPolicy") && !kind.starts_with("Staged")
            }
            "networking.gke.io" => kind == "FQDNNetworkPolicy",
            _ => false,
        }
    }

    pub(super) fn read(root: Field<'_>, id: Identity) -> PluginPolicy {
        let (spec, plugin) = (root.get("spec"), Plugin::of(&id.group));
        let is_cluster_wide = id.kind.contains("Cluster") || id.kind.contains("Global");
        let sides = match plugin {
            Plugin::Cilium => cilium::sides(root, is_cluster_wide),
            Plugin::Calico => calico::sides(spec, &id, is_cluster_wide),
            Plugin::Other => {
                let pods = Selector::of(spec.get("podSelector"));
                let subject = Endpoints { namespaces: is_cluster_wide.then(Selector::default), pods, rest: None };
                Direction::BOTH.map(|direction| Side::unread(direction, Some(subject.clone()), spec)).into()
            }
        };
        PluginPolicy { id, plugin, is_cluster_wide, tier: Maybe::of(spec.get("tier")), order: order(spec), sides }
    }

    pub fn governs(&self, direction: Direction) -> bool {
        self.sides.iter().any(|side| side.direction == direction)
    }
}
