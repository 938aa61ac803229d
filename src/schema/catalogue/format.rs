//! How the catalogue stores one API group. `cargo xtask catalogue` writes it with these same types.
//!
//! The first line is the `Index`. Each further line is a `Shape`, which names others by their position among those lines.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
pub struct Index {
    pub format: u32,
    pub kinds: Vec<Entry>,
}

/// One version of a kind.
#[derive(Deserialize, Serialize)]
pub struct Entry {
    pub kind: String,
    pub version: String,
    /// The product and the releases that were merged, such as `Flux 2.4 to 2.9`.
    pub source: String,
    pub shape: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum JsonType {
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
}

/// What is known of a value. The default admits everything.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase", bound(deserialize = "Inner: Deserialize<'de>"))]
pub struct Shape<Inner> {
    /// Empty where the type is not known for sure.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub types: BTreeSet<JsonType>,
    /// The fields of a struct. Empty for a map that takes any key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Inner>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub required: BTreeSet<String>,
    /// The struct takes other fields too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
    /// The values of a map that takes any key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Inner>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Inner>,
    /// The strings that it can be, if only some.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub choices: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// In characters, items or entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_size: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<usize>,
}

impl<Inner> Default for Shape<Inner> {
    fn default() -> Self {
        Shape {
            types: BTreeSet::new(),
            fields: BTreeMap::new(),
            required: BTreeSet::new(),
            open: false,
            values: None,
            items: None,
            choices: BTreeSet::new(),
            min: None,
            max: None,
            min_size: None,
            max_size: None,
        }
    }
}

impl<Inner> Shape<Inner> {
    pub fn admits(&self, found: JsonType) -> bool {
        self.types.is_empty()
            || self.types.contains(&found)
            || found == JsonType::Integer && self.types.contains(&JsonType::Number)
    }
}
