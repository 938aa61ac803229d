//! `kubevet connections`, `kubevet reach`, `kubevet allow` and expectations.

mod allow;
mod dialects;
mod expectations;
mod limits;
mod listing;
mod page;
mod reach;
mod since;

use std::fs;

use serde_json::Value;

use crate::support::{Repo, testdata};

/// Eleven workloads in four namespaces, of which three deny by default.
fn shop() -> Repo {
    let root = testdata("connectivity/shop");
    let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.fold(Repo::new(), |repo, file| {
        repo.with(file.path().strip_prefix(&root).unwrap(), fs::read(file.path()).unwrap())
    })
}

/// A Pod in `shop` with the label `app: NAME`, and more lines of its spec.
fn pod(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: shop, labels: {{app: {name}}}}}\n\
         spec:\n  containers: [{{name: main, image: app}}]\n  {spec}\n"
    )
}

/// A NetworkPolicy for the pod `db`.
fn policy(ingress: &str) -> String {
    format!(
        "---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {{name: db, namespace: shop}}\n\
         spec:\n  podSelector: {{matchLabels: {{app: db}}}}\n  ingress: {ingress}\n"
    )
}

/// The pods `web` and `db`, and some policies.
fn web_and_db(policies: &str) -> Repo {
    Repo::new().with("pods.yaml", pod("web", "") + &pod("db", "")).with("policies.yaml", policies)
}

#[track_caller]
fn json(repo: &Repo, args: &[&str]) -> Value {
    let run = repo.run(&[args, &["--format", "json"]].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("exit {}: {}{}", run.code, run.stdout, run.stderr))
}

/// `from -> to: ports` for each entry of a JSON list.
fn lines(list: &Value) -> Vec<String> {
    let line = |it: &Value| ["from", "to", "ports"].map(|key| it[key].as_str().unwrap().to_owned());
    list.as_array().unwrap().iter().map(line).map(|[from, to, ports]| format!("{from} -> {to}: {ports}")).collect()
}

/// The exit code of `kubevet reach`.
fn verdict(repo: &Repo, args: &str) -> i32 {
    repo.run(&["reach"].into_iter().chain(args.split(' ')).collect::<Vec<_>>()).code
}
