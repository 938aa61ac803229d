//! Tasks for working on kubevet: `cargo xtask --help`.

mod catalogue;
mod comparison;
mod conformance;
mod helm;
mod kustomize;
mod oracle;
mod schema;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Catalogue(catalogue::Args),
    Conformance(Box<conformance::Args>),
    Helm(helm::Args),
    Kustomize(kustomize::Args),
    Schema(schema::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Catalogue(args) => catalogue::run(args),
        Task::Conformance(args) => conformance::run(*args),
        Task::Helm(args) => helm::run(args),
        Task::Kustomize(args) => kustomize::run(args),
        Task::Schema(args) => schema::run(args),
    }
}
