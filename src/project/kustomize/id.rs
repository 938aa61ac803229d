//! What tells the objects of a build apart.

use std::fmt;

use smol_str::SmolStr;

use super::fields::Type;
use crate::diagnostic::object_label;

/// The namespace that Kustomize gives an object of a kind that has none.
pub const NO_NAMESPACE: &str = "_non_namespaceable_";

#[derive(Clone, Debug, Default)]
pub struct Id {
    pub of: Type,
    pub name: SmolStr,
    /// As it is written.
    pub namespace: SmolStr,
    pub is_cluster_scoped: bool,
}

pub fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}

impl Id {
    pub fn effective_namespace(&self) -> &str {
        if self.is_cluster_scoped { NO_NAMESPACE } else { or_default(&self.namespace) }
    }

    /// Two objects of one build cannot share this.
    pub fn key(&self) -> (&str, &str, &Type) {
        (&self.name, self.effective_namespace(), &self.of)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [&self.of.kind, &self.namespace, &self.name];
        f.write_str(&object_label(parts.into_iter().map(SmolStr::as_str).filter(|part| !part.is_empty())))
    }
}
