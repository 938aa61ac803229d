//! ValidatingAdmissionPolicies, evaluated as the server does on a create or an update.

mod definition;
mod matching;
pub mod packs;
mod request;
mod review;
mod stored;

use std::sync::Arc;

use bumpalo::Bump;
pub use definition::{Binding, Policy, check_conditions};
pub use request::Declared;
use request::Subject;
use rustc_hash::FxHashMap;
pub use stored::builtin as stored;

use crate::{
    diagnostic::Finding,
    index::Labels,
    schema::{Context, Object, values},
    version::Version,
};

/// A policy with what says where it applies.
pub struct Bound {
    pub policy: Policy,
    /// With none, it denies wherever it matches.
    pub bindings: Vec<Binding>,
    pub pack: Option<&'static str>,
}

/// An object that policies may read: a parameter, or a Namespace.
pub struct Known {
    api_version: String,
    kind: String,
    name: String,
    /// `None` if it has no namespace, or may have none.
    namespace: Option<String>,
    labels: Labels,
    json: serde_json::Value,
}

impl Known {
    pub fn new(object: &Object<'_>, declared: Declared<'_>, version: Version) -> Known {
        let (arena, subject) = (Bump::new(), Subject::new(object, declared, version));
        let stored = subject.stored(&arena);
        let is_placed =
            !matches!(declared, Declared::Nowhere) || object.field().get("metadata").get("namespace").is_set();
        Known {
            api_version: object.api_version.into(),
            kind: object.kind.into(),
            name: subject.name().unwrap_or_default().into(),
            namespace: subject.namespace().filter(|_| subject.is_namespaced && is_placed).map(String::from),
            labels: request::labels(stored),
            json: values::to_json(stored),
        }
    }
}

#[derive(Clone, Default)]
pub struct Policies {
    bound: Arc<[Bound]>,
    parameters: Arc<[Known]>,
    /// `None` for a name that the tree gives to namespaces that differ.
    namespaces: FxHashMap<String, Option<Arc<Known>>>,
}

impl Policies {
    pub fn new(bound: Vec<Bound>, parameters: Vec<Known>) -> Policies {
        Policies { bound: bound.into(), parameters: parameters.into(), namespaces: FxHashMap::default() }
    }

    pub fn pack_of(&self, policy: &str) -> Option<&'static str> {
        self.bound.iter().find(|bound| &*bound.policy.name == policy)?.pack
    }

    pub fn reads_namespaces(&self) -> bool {
        self.bound.iter().any(|Bound { policy, bindings, .. }| {
            let mut matches = bindings.iter().map(|binding| &binding.resources).chain([&policy.constraints]);
            policy.reads_namespace || matches.any(|found| !found.namespace_selector.selects_all())
        })
    }

    /// Adds a Namespace of the checked tree. One that came with the policies still wins.
    pub fn add_namespace(&mut self, added: &Arc<Known>) {
        let slot = self.namespaces.entry(added.name.clone()).or_insert_with(|| Some(added.clone()));
        slot.take_if(|earlier| earlier.json != added.json);
    }

    fn namespace(&self, name: &str) -> Option<&Known> {
        let supplied = self.parameters.iter().find(|known| known.kind == "Namespace" && known.name == name);
        supplied.or_else(|| self.namespaces.get(name)?.as_deref())
    }

    /// Reports what the policies have against an object. Its own findings start at `first_finding`.
    pub fn admit(&self, object: &Object<'_>, declared: Declared<'_>, first_finding: usize, cx: &mut Context<'_>) {
        if self.apply_to(object, declared) {
            let found =
                review::admit(self, &Subject::new(object, declared, cx.version), &cx.findings()[first_finding..]);
            found.into_iter().for_each(|finding| cx.push(finding));
        }
    }

    /// What the policies have against an update. `earlier` are the new object's other findings.
    pub fn admit_update(
        &self,
        (old, new): (&Object<'_>, &Object<'_>),
        declared: Declared<'_>,
        version: Version,
        earlier: &[Finding],
    ) -> Vec<Finding> {
        let was = Subject::new(old, old.builtin.map_or(declared, Declared::Builtin), version);
        let earlier: Vec<Finding> = earlier.iter().filter(|it| it.policy.is_none()).cloned().collect();
        let judge = || review::admit(self, &Subject::new(new, declared, version).replacing(&was), &earlier);
        self.apply_to(new, declared).then(judge).unwrap_or_default()
    }

    /// Whether a policy looks at what an object was, and so may let an update keep what it refuses in a create.
    pub fn may_spare_an_update(&self, policy: &str) -> bool {
        let policy = self.bound.iter().map(|bound| &bound.policy).find(|it| &*it.name == policy);
        policy.is_some_and(|it| it.reads_old_object && it.constraints.covers_updates())
    }

    fn apply_to(&self, object: &Object<'_>, declared: Declared<'_>) -> bool {
        let is_exempt = || {
            let is_of_admission =
                object.group() == "admissionregistration.k8s.io" && object.kind.contains("AdmissionPolicy");
            is_of_admission || matches!(declared, Declared::Builtin(_)) && object.kind.ends_with("Review")
        };
        !self.bound.is_empty() && !is_exempt()
    }
}
