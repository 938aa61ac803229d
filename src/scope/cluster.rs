//! What a cluster knows beyond the built-in kinds and rules: CRDs, Namespaces and admission policies.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{
    admission::Policies,
    index::Name,
    schema::{
        Object,
        custom::{Definition, Definitions, SchemaFolders},
    },
    source::Sources,
    version::Version,
};

/// Another object that the server's verdict on an object rests on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Prerequisite {
    Crd {
        group: Name,
        kind: Name,
    },
    /// Policies may select by its labels.
    Namespace(Name),
}

/// The schemas that the settings name, which hold for every scope.
#[derive(Default)]
pub struct Supplied {
    /// From `--crds`.
    pub crds: Definitions,
    /// The CRDs among the policy files, as parameters are often of a custom kind.
    pub beside_policies: Definitions,
    /// From `--schemas`.
    pub catalogue: SchemaFolders,
}

/// Cheap to clone: each scope starts from the one that the settings give.
#[derive(Clone, Default)]
pub struct Cluster {
    pub supplied: Arc<Supplied>,
    /// The CRDs that the scope itself deploys, as they are built.
    pub own_crds: Definitions,
    /// Those of the other scopes, since one overlay often installs what another uses.
    pub other_crds: Arc<Definitions>,
    pub policies: Policies,
    /// What the repository has added to what the settings give.
    pub met: FxHashSet<Prerequisite>,
}

impl Cluster {
    /// The versions of a custom kind, from the first source that has any.
    pub fn definitions(&self, object: &Object<'_>, sources: &Sources, version: Version) -> Vec<Arc<Definition>> {
        let Supplied { crds, beside_policies, catalogue } = &*self.supplied;
        match [crds, &self.own_crds, &self.other_crds, beside_policies].iter().find_map(|crds| crds.of(object)) {
            Some(versions) => versions.to_vec(),
            None => catalogue.find(object, sources, version).into_iter().collect(),
        }
    }

    /// What a repository could add that would change the verdict on the object.
    pub fn prerequisites(&self, object: &Object<'_>) -> impl Iterator<Item = Prerequisite> + use<> {
        let crd = (object.builtin.is_none() && self.supplied.crds.of(object).is_none())
            .then(|| Prerequisite::Crd { group: object.group().into(), kind: object.kind.into() });
        let name = || object.field().get("metadata").get("namespace").str_or("default");
        let namespace = self.policies.reads_namespaces().then(name).flatten();
        crd.into_iter().chain(namespace.map(|name| Prerequisite::Namespace(name.into())))
    }
}
