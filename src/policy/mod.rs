//! Admission policies.

use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Policies {}

impl Policies {
    pub fn pack_of(&self, _policy: &str) -> Option<&str> {
        None
    }

    pub fn reads_namespaces(&self) -> bool {
        false
    }

    pub fn add_namespace(&mut self, _namespace: Node<'_>) {}
}
