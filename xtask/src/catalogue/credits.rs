//! The page that credits each source of the catalogue.

use super::sources::{Origin, Package, Product};

const INTRODUCTION: &str = "# Credits

The [bundled catalogue](docs/custom-resources.md#the-bundled-catalogue) holds the names, types and limits of these
products' custom resources, and none of their text or code. Each package was generated from the product's own API by its
authors: [cloudcoil](https://github.com/cloudcoil), [metio](https://github.com/metio/kube-custom-resources-rs),
[kube-rs](https://github.com/kube-rs/gateway-api-rs) and [Tommy Chen](https://github.com/tommy351/kubernetes-models-ts).
`cargo xtask catalogue` writes this page.

| Product | Its licence | Groups | Release: package, version and licence |
|---|---|---|---|
";

pub fn page(products: &[Product]) -> String {
    let row = |product: &Product| {
        let name = format!("{}{}", product.name, if product.names_only { " (names only)" } else { "" });
        let packages: Vec<_> = product.packages.iter().map(package).collect();
        format!("| {name} | {} | `{}` | {} |\n", product.licence, product.groups.join("`, `"), packages.join("<br>"))
    };
    INTRODUCTION.to_owned() + &products.iter().map(row).collect::<String>()
}

fn package(Package { release, origin }: &Package) -> String {
    let (registry, pin) = match origin {
        Origin::Crate(pin) => ("crate", pin),
        Origin::Npm(pin) => ("npm", pin),
        Origin::Pypi(pin) => ("PyPI", pin),
        Origin::Written(name) => return format!("{release}: written for kubevet, in `xtask/catalogue/{name}`"),
    };
    format!("{release}: {registry} `{}` {}, {}", pin.name, pin.version, pin.licence)
}
