//! The objects that the policies of plugins refer to.

use ipnet::IpNet;

use super::rule::{net, order};
use crate::{
    index::{Identity, Labels, List, Maybe},
    model::meta::Meta,
    schema::Field,
};

/// A ServiceAccount.
#[derive(Clone, Debug)]
pub struct Account {
    pub id: Identity,
    pub labels: Labels,
}

/// Calico's NetworkSet or GlobalNetworkSet, or a CiliumCIDRGroup.
#[derive(Clone, Debug)]
pub struct AddressSet {
    pub id: Identity,
    pub labels: Labels,
    pub nets: List<IpNet>,
}

/// Calico's Tier.
#[derive(Clone, Debug)]
pub struct Tier {
    pub id: Identity,
    pub order: Maybe<f64>,
    /// Whether what no rule matches is denied, and not passed on.
    pub denies: Option<bool>,
}

impl Account {
    pub fn read(root: Field<'_>, id: Identity) -> Account {
        Account { id, labels: Labels::of(Meta::of(root).labels()) }
    }
}

impl AddressSet {
    pub fn read(root: Field<'_>, id: Identity) -> AddressSet {
        let spec = root.get("spec");
        let mut nets = List::read(spec.get(if id.kind.starts_with("Cilium") { "externalCIDRs" } else { "nets" }), net);
        nets.is_open |= spec.get("allowedEgressDomains").is_set();
        AddressSet { id, labels: Labels::of(Meta::of(root).labels()), nets }
    }
}

impl Tier {
    pub fn read(root: Field<'_>, id: Identity) -> Tier {
        let spec = root.get("spec");
        Tier { id, order: order(spec), denies: spec.get("defaultAction").str_or("Deny").map(|it| it != "Pass") }
    }
}
