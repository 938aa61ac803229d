//! Compares kubevet with a real API server, on valid manifests and on mutants of them.

mod compare;
mod mutate;
mod place;
mod server;

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use server::{Server, Verdict};

/// Compare kubevet's errors with a real API server's verdicts
///
/// Needs kube-apiserver, etcd, kubectl and openssl on PATH. Fails on any false alarm, or when too few faults are found.
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders of valid manifests
    #[arg(default_value = "testdata/bases")]
    bases: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many mutants to make
    #[arg(long, default_value_t = 5000)]
    count: usize,
    /// How many changes each mutant has
    #[arg(long, default_value_t = 1)]
    changes: usize,
    /// CRDs to install in the server and to give to kubevet
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// CRDs to install in the server alone, so that kubevet goes by its catalogue
    #[arg(long, value_name = "PATH")]
    server_crds: Vec<PathBuf>,
    /// Admission policies and their bindings, for both
    #[arg(long, value_name = "PATH")]
    policies: Vec<PathBuf>,
    /// The server to run; kubevet is asked about its version
    #[arg(long, value_name = "PROGRAM", default_value = "kube-apiserver")]
    server: PathBuf,
    /// Feature gates for the server, as in `A=true,B=true`
    #[arg(long, value_name = "GATES")]
    feature_gates: Option<String>,
    /// Ask kubevet about this version instead, for which the feature gates stand in
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<String>,
    #[arg(long, value_name = "PROGRAM", default_value = "target/release/kubevet")]
    kubevet: PathBuf,
    /// The share of the refused mutants that kubevet must find
    #[arg(long, value_name = "SHARE", default_value_t = 1.0)]
    at_least: f64,
    /// Save the mutants and the server's verdicts
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Compare with saved verdicts, and start no server
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    replay: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Recording {
    version: String,
    cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
struct Case {
    /// The base, and what was done to it.
    title: String,
    manifest: Value,
    /// The server's reason, if it refused the manifest.
    refusal: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let recording = match &args.replay {
        Some(path) => serde_json::from_slice(&fs::read(path).with_context(|| path.display().to_string())?)?,
        None => record(&args)?,
    };
    if let Some(path) = &args.record {
        fs::write(path, serde_json::to_vec(&recording)?).with_context(|| path.display().to_string())?;
    }
    compare::run(&recording, &args)
}

fn record(args: &Args) -> Result<Recording> {
    let written = read_manifests(&args.bases)?;
    let server = Server::start(&args.server, args.feature_gates.as_deref())?;
    server.install(&read_manifests(&[&args.crds[..], &args.server_crds, &args.policies].concat())?)?;

    let mut bases = Vec::new();
    for manifest in &written {
        bases.extend(fit_to_server(manifest.clone(), &server)?);
    }
    ensure!(!bases.is_empty(), "the server accepts none of the bases");

    let mut manifests: Vec<_> = written.into_iter().map(|base| (mutate::title(&base), base)).collect();
    manifests.extend(mutate::mutants(&bases, args.seed, args.count, args.changes));
    Ok(Recording { version: server.version()?, cases: judge_all(&manifests, &server)? })
}

/// Takes out the fields that the server refuses, so that the rest of a base also serves for an older server.
fn fit_to_server(mut base: Value, server: &Server) -> Result<Option<Value>> {
    loop {
        let reason = match server.judge(&base)? {
            Verdict::Accepted => return Ok(Some(base)),
            Verdict::Refused { blamed, .. } if place::remove_named(&mut base, &blamed) => continue,
            Verdict::Refused { reason, .. } | Verdict::Undecided(reason) => reason,
        };
        eprintln!("not mutated: {}: {reason:.200}", mutate::title(&base));
        return Ok(None);
    }
}

fn judge_all(manifests: &[(String, Value)], server: &Server) -> Result<Vec<Case>> {
    const CONNECTIONS: usize = 3;
    let judge_share = |share: &[(String, Value)]| {
        let mut cases = Vec::new();
        for (title, manifest) in share {
            let refusal = match server.judge(manifest)? {
                Verdict::Accepted => None,
                Verdict::Refused { reason, .. } => Some(reason),
                Verdict::Undecided(_) => continue,
            };
            cases.push(Case { title: title.clone(), manifest: manifest.clone(), refusal });
        }
        anyhow::Ok(cases)
    };
    thread::scope(|scope| {
        let shares = manifests.chunks(manifests.len().div_ceil(CONNECTIONS));
        let workers: Vec<_> = shares.map(|share| scope.spawn(|| judge_share(share))).collect();
        let mut cases = Vec::new();
        for worker in workers {
            cases.extend(worker.join().map_err(|_| anyhow!("a worker panicked"))??);
        }
        Ok(cases)
    })
}

fn read_manifests(paths: &[PathBuf]) -> Result<Vec<Value>> {
    let mut manifests = Vec::new();
    for entry in paths.iter().flat_map(|path| walkdir::WalkDir::new(path).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file() && path.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json") {
            manifests.extend(read_file(&path).with_context(|| format!("cannot read {}", path.display()))?);
        }
    }
    manifests.retain(|manifest| manifest["apiVersion"].is_string() && manifest["kind"].is_string());
    Ok(manifests)
}

fn read_file(path: &Path) -> Result<Vec<Value>> {
    let text = fs::read_to_string(path)?;
    yaml_serde::Deserializer::from_str(&text).map(|document| Ok(Value::deserialize(document)?)).collect()
}
