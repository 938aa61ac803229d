//! Pods, and the templates from which workloads make them.

use super::meta::Meta;
use crate::{schema::Field, syntax::quantity::Quantity};

/// A Pod, or a template for one: something with `metadata` and a pod's `spec`.
#[derive(Clone, Copy)]
pub struct PodTemplate<'a>(pub Field<'a>);

impl<'a> PodTemplate<'a> {
    pub fn meta(self) -> Meta<'a> {
        Meta::of(self.0)
    }

    pub fn spec(self) -> PodSpec<'a> {
        PodSpec(self.0.get("spec"))
    }
}

#[derive(Clone, Copy)]
pub struct PodSpec<'a>(pub Field<'a>);

impl<'a> PodSpec<'a> {
    pub fn containers(self) -> Field<'a> {
        self.0.get("containers")
    }

    pub fn init_containers(self) -> Field<'a> {
        self.0.get("initContainers")
    }

    /// The containers, then the init containers.
    #[inline(always)]
    pub fn all_containers(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.containers().items().chain(self.init_containers().items())
    }

    pub fn host_network(self) -> Option<bool> {
        self.0.get("hostNetwork").bool_or(false)
    }
}

/// Whether an init container keeps running beside the pod's containers.
pub fn is_sidecar(init_container: Field<'_>) -> Option<bool> {
    Some(init_container.get("restartPolicy").str_or("")? == "Always")
}

/// A present and valid quantity, written as a string or as a number. Null in a map is 0.
pub fn quantity(field: Field<'_>) -> Option<Quantity> {
    let node = field.node()?;
    match node.as_i64() {
        Some(whole) => Some(whole.into()),
        None if node.is_null() => Some(Quantity::ZERO),
        None => Quantity::parse(node.text().trim()),
    }
}
