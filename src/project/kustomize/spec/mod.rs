//! A kustomization as a typed value, which a caller may change before it is built.

mod kustomization;
mod parts;

use std::path::{Path, PathBuf};

pub use super::decode::{Decoder, Fields, Manner, Pairs, Text};
use super::{fields::FieldSpec, tree::Value};
use crate::{
    project::helm::Contents,
    source::{Place, paths},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Kustomization,
    Component,
}

#[derive(Clone, Debug, Default)]
pub struct Kustomization {
    /// Absolute. Its paths start from the folder of this file, which need not exist.
    pub path: PathBuf,
    /// Of its first key.
    pub place: Place,
    pub kind: Kind,
    /// Of the key `resources`.
    pub resources_place: Option<Place>,
    pub resources: Vec<Text>,
    pub components: Vec<Text>,
    pub configurations: Vec<Text>,
    pub crds: Vec<Text>,
    pub openapi: Text,
    pub data_generators: Vec<DataGenerator>,
    pub charts: Vec<Chart>,
    pub generators: Vec<Text>,
    pub merge_patches: Vec<Text>,
    pub patches: Vec<Patch>,
    pub namespace: Text,
    pub name_prefix: Text,
    pub name_suffix: Text,
    pub labels: Vec<Labels>,
    pub common_labels: Pairs,
    pub common_annotations: Pairs,
    pub json_patches: Vec<Patch>,
    pub replicas: Vec<Replicas>,
    pub images: Vec<Image>,
    pub replacements: Vec<Replacement>,
    pub transformers: Vec<Text>,
    pub validators: Vec<Text>,
    pub vars: Vec<Var>,
    pub order: Order,
    pub build_metadata: Vec<Text>,
}

#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub place: Place,
    pub group: Text,
    pub version: Text,
    pub kind: Text,
    pub name: Text,
    pub namespace: Text,
    pub labels: Text,
    pub annotations: Text,
}

#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub place: Place,
    pub path: Text,
    pub body: Text,
    pub target: Option<Selector>,
    pub may_change: Identity,
}

/// What a strategic merge patch may change of an object's identity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Identity {
    pub name: bool,
    pub kind: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Labels {
    pub pairs: Pairs,
    pub in_selectors: bool,
    pub in_templates: bool,
    pub in_claim_templates: bool,
    pub fields: Vec<FieldSpec>,
}

#[derive(Clone, Debug, Default)]
pub struct Image {
    pub name: Text,
    pub new_name: Text,
    pub new_tag: Text,
    pub tag_suffix: Text,
    pub digest: Text,
}

#[derive(Clone, Debug, Default)]
pub struct Replicas {
    pub name: Text,
    pub count: i64,
    pub count_place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataKind {
    ConfigMap,
    Secret,
}

#[derive(Clone, Debug)]
pub struct DataGenerator {
    pub place: Place,
    pub kind: DataKind,
    pub name: Text,
    pub namespace: Text,
    pub behavior: Text,
    pub secret_type: Text,
    pub envs: Vec<Text>,
    pub literals: Vec<Text>,
    pub files: Vec<Text>,
    pub options: GeneratorOptions,
}

#[derive(Clone, Debug, Default)]
pub struct GeneratorOptions {
    pub labels: Pairs,
    pub annotations: Pairs,
    pub has_no_hash: bool,
    pub is_immutable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub place: Place,
    pub home: Text,
    pub name: Text,
    pub version: Text,
    pub repository: Text,
    pub release: Text,
    pub name_template: Text,
    pub namespace: Text,
    pub values_file: Text,
    pub more_values_files: Vec<Text>,
    pub values: Option<Value>,
    pub values_merge: Text,
    pub contents: Contents,
    pub api_versions: Vec<Text>,
    pub kube_version: Text,
}

#[derive(Clone, Debug, Default)]
pub struct Replacement {
    pub place: Place,
    /// A file of replacements, which stand in for this one.
    pub path: Text,
    pub source: Option<ReplacementSource>,
    pub value: Option<Text>,
    pub targets: Option<Vec<ReplacementTarget>>,
}

#[derive(Clone, Debug, Default)]
pub struct ReplacementSource {
    pub object: Selector,
    pub field: Text,
    pub options: FieldOptions,
}

#[derive(Clone, Debug, Default)]
pub struct ReplacementTarget {
    pub place: Place,
    pub select: Option<Selector>,
    pub reject: Vec<Selector>,
    pub fields: Vec<Text>,
    pub options: FieldOptions,
}

#[derive(Clone, Debug, Default)]
pub struct FieldOptions {
    pub delimiter: Text,
    pub index: i64,
    pub creates: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Var {
    pub name: Text,
    pub object: Selector,
    pub field: Text,
}

#[derive(Clone, Debug, Default)]
pub enum Order {
    /// Kustomize's own order of kinds, then by name.
    #[default]
    Usual,
    ByKind {
        first: Vec<Text>,
        last: Vec<Text>,
    },
    AsListed,
}

impl Chart {
    /// Where Kustomize looks for it, or pulls it to.
    pub fn folder(&self, from: &Path) -> PathBuf {
        let mut home = paths::join(from, if self.home.is_empty() { "charts" } else { &self.home });
        if !self.version.is_empty() && !self.repository.is_empty() {
            home = paths::join(&home, format!("{}-{}", self.name.text, self.version.text));
        }
        paths::join(&home, &*self.name)
    }
}
