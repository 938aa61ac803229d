//! AdminNetworkPolicy, its baseline, and ClusterNetworkPolicy.

use super::Identity;
use crate::schema::Field;

#[derive(Clone, Debug)]
pub struct AdminPolicy {
    pub id: Identity,
}

impl AdminPolicy {
    /// Called for every kind of the group `policy.networking.k8s.io`.
    pub(super) fn read(_root: Field<'_>, id: &Identity) -> Option<AdminPolicy> {
        Some(AdminPolicy { id: id.clone() })
    }
}
