//! Generates the bundled catalogue of custom kinds from the packages that `xtask/catalogue/sources.yaml` pins.

mod corrections;
mod credits;
mod download;
#[path = "../../../src/schema/catalogue/format.rs"]
mod format;
mod kopium;
mod model;
mod sources;
mod store;
mod tree;
mod typescript;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use model::Model;
use sources::{Origin, Package, Product};
use store::Kind;
use tree::Tree;

/// Write src/schema/catalogue/groups and CREDITS.md. Needs pip, python3, npm and tar
#[derive(clap::Args)]
pub struct Args {
    /// Where packages are kept between runs
    #[arg(long, default_value = "target/catalogue")]
    cache: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let products = sources::read(&root.join("xtask/catalogue/sources.yaml"))?;
    let mut kinds = Vec::new();
    for product in &products {
        kinds.extend(kinds_of(product, &root, &args.cache).with_context(|| format!("in {}", product.name))?);
    }
    store::write(&kinds, &root.join("src/schema/catalogue/groups"))?;
    fs::write(root.join("CREDITS.md"), credits::page(&products))?;
    println!("{} versions of kinds, of {} products", kinds.len(), products.len());
    Ok(())
}

/// Each version of each kind, as the loosest of the releases that have it.
fn kinds_of(product: &Product, root: &Path, cache: &Path) -> Result<Vec<Kind>> {
    let mut found = BTreeMap::<(String, String), (Vec<&str>, Vec<Tree>)>::new();
    for package in &product.packages {
        let mut is_used = false;
        for model in models(package, product, root, cache)? {
            for kind in model.kinds.iter().filter(|kind| product.wants(&kind.api_version, &kind.kind)) {
                let tree = model.resolve(&kind.root).with_context(|| format!("in {}", kind.kind))?.into_root();
                let (releases, trees) = found.entry((kind.api_version.clone(), kind.kind.clone())).or_default();
                releases.push(&package.release);
                trees.push(if product.names_only { tree.names_only() } else { tree });
                is_used = true;
            }
        }
        ensure!(is_used, "the package of {} has none of the product's kinds", package.release);
    }
    let merged = found.into_iter().map(|((api_version, kind), (releases, trees))| {
        let source = match (releases[0], releases[releases.len() - 1]) {
            (first, last) if first == last => format!("{} {first}", product.name),
            (first, last) => format!("{} {first} to {last}", product.name),
        };
        Kind { api_version, kind, source, tree: Tree::loosest_of(trees) }
    });
    let mut kinds: Vec<Kind> = merged.collect();
    product.corrections.apply(&mut kinds)?;
    Ok(kinds)
}

fn models(package: &Package, product: &Product, root: &Path, cache: &Path) -> Result<Vec<Model>> {
    match &package.origin {
        Origin::Crate(pin) => kopium::read(&download::from_crates_io(pin)?, &product.groups),
        Origin::Npm(pin) => Ok(vec![typescript::read(&download::from_npm(pin, cache)?)?]),
        Origin::Pypi(pin) => pydantic_models(&download::from_pypi(pin, cache)?, root),
        Origin::Written(name) => {
            let text = fs::read_to_string(root.join("xtask/catalogue").join(name))?;
            Ok(vec![yaml_serde::from_str(&text).with_context(|| format!("in {name}"))?])
        }
    }
}

/// Python's own parser reads them, which takes a minute for the largest. So its answer is kept beside the package.
fn pydantic_models(folder: &Path, root: &Path) -> Result<Vec<Model>> {
    let script = root.join("xtask/catalogue/read_pydantic.py");
    let kept = folder.join(format!("{:016x}.json", crate::comparison::fingerprint(fs::read(&script)?)));
    if !kept.is_file() {
        fs::write(&kept, download::output(Command::new("python3").arg(script).arg(folder))?)?;
    }
    Ok(serde_json::from_slice(&fs::read(kept)?)?)
}
