//! The list of products, and the packages that each is read from.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::corrections::Corrections;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Product {
    pub name: String,
    /// That of the product itself, whose CRDs the packages were made from.
    pub licence: String,
    pub groups: Vec<String>,
    /// Kinds that only the product's own controllers write.
    #[serde(default)]
    pub leave_out: Vec<String>,
    /// The packages' types differ from those of the CRDs.
    #[serde(default)]
    pub names_only: bool,
    /// Oldest first.
    pub packages: Vec<Package>,
    #[serde(default)]
    pub corrections: Corrections,
}

#[derive(Deserialize)]
pub struct Package {
    /// The product's version, or the month in which the package took its CRDs.
    pub release: String,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Crate(Pin),
    Npm(Pin),
    Pypi(Pin),
    /// A file beside the list, for kinds that no package has.
    Written(String),
}

/// `[name, version, licence]`.
#[derive(Deserialize)]
#[serde(from = "[String; 3]")]
pub struct Pin {
    pub name: String,
    pub version: String,
    pub licence: String,
}

impl From<[String; 3]> for Pin {
    fn from([name, version, licence]: [String; 3]) -> Pin {
        Pin { name, version, licence }
    }
}

impl Product {
    pub fn wants(&self, api_version: &str, kind: &str) -> bool {
        let group = api_version.split('/').next().unwrap_or_default();
        self.groups.iter().any(|own| own == group) && !self.leave_out.iter().any(|left| left == kind)
    }
}

pub fn read(path: &Path) -> Result<Vec<Product>> {
    yaml_serde::from_str(&fs::read_to_string(path)?).with_context(|| format!("in {}", path.display()))
}
