//! Tasks for working on kubevet: `cargo xtask --help`.

mod conformance;
mod schema;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Conformance(Box<conformance::Args>),
    Schema(schema::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(*args),
        Task::Schema(args) => schema::run(args),
    }
}
