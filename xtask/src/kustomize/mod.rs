//! Compares `kubevet build` with the real Kustomize, on folders and on random overlays.

mod objects;
mod oracle;
mod overlays;

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use oracle::Oracle;
use serde::Deserialize;
use serde_json::Value;

/// Compare `kubevet build` with `kustomize build`
///
/// Needs kustomize on PATH, and helm for `helmCharts`. A folder whose build has a gap is skipped and counted, so
/// Kustomize is never asked to fetch anything or to run a plugin. Fails on any difference.
#[derive(clap::Args)]
pub struct Args {
    /// Every kustomization in or below these is built
    folders: Vec<PathBuf>,
    /// How many random overlays to build too
    #[arg(long, default_value_t = 0, value_name = "COUNT")]
    random: u64,
    /// That of the first random overlay; the others count up from it
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Write the random overlays here, and leave them
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Keep Kustomize's answers here, until a file below the named folder changes
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM", default_value = "target/release/kubevet")]
    kubevet: PathBuf,
}

#[derive(Default)]
struct Tally {
    equal: usize,
    both_fail: usize,
    with_gaps: usize,
    different: usize,
}

pub fn run(args: Args) -> Result<()> {
    let (oracle, mut tally) = (Oracle::new(args.cache.clone())?, Tally::default());
    for top in &args.folders {
        let (folders, state) = survey(&top.canonicalize().with_context(|| top.display().to_string())?)?;
        for folder in folders {
            compare(&folder, fingerprint((state, &folder)), &args, &oracle, &mut tally)?;
        }
    }
    let scratch = tempfile::tempdir()?;
    for seed in args.seed..args.seed + args.random {
        let (top, files) =
            (args.keep.as_deref().unwrap_or(scratch.path()).join(seed.to_string()), overlays::random(seed));
        for (name, text) in &files {
            fs::create_dir_all(top.join(name).parent().unwrap_or(&top))?;
            fs::write(top.join(name), text)?;
        }
        compare(&top.canonicalize()?.join(overlays::TOP), fingerprint(&files), &args, &oracle, &mut tally)?;
    }
    let Tally { equal, both_fail, with_gaps, different } = tally;
    println!("{equal} equal, {both_fail} fail in both, {different} differ; {with_gaps} skipped for a gap");
    ensure!(equal + both_fail + different > 0, "nothing was compared");
    ensure!(different == 0, "kubevet and Kustomize differ");
    Ok(())
}

fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The folders with a kustomization, and a number that changes when a file does.
fn survey(top: &Path) -> Result<(Vec<PathBuf>, u64)> {
    let (mut folders, mut state) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry?;
        let metadata = entry.metadata()?;
        state = fingerprint((state, entry.path(), metadata.len(), metadata.modified()?));
        if ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|name| entry.file_name() == *name) {
            folders.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    folders.dedup();
    Ok((folders, state))
}

fn compare(folder: &Path, key: u64, args: &Args, oracle: &Oracle, tally: &mut Tally) -> Result<()> {
    let ours = Command::new(&args.kubevet).arg("build").arg(folder).output();
    let ours = ours.with_context(|| format!("cannot run {}", args.kubevet.display()))?;
    let complaint = String::from_utf8_lossy(&ours.stderr);
    if complaint.contains("the build has a gap") {
        tally.with_gaps += 1;
        return Ok(());
    }
    ensure!(matches!(ours.status.code(), Some(0..=2)), "kubevet crashed on {}: {complaint}", folder.display());
    let difference = match (oracle.build(folder, key)?, ours.status.success()) {
        (Err(_), false) => {
            tally.both_fail += 1;
            return Ok(());
        }
        (Err(reason), true) => Some(format!("only Kustomize fails: {reason:.400}")),
        (Ok(_), false) => Some(format!("only kubevet fails: {:.400}", complaint.trim())),
        (Ok(theirs), true) => first_difference(&parse(&theirs)?, &parse(str::from_utf8(&ours.stdout)?)?, ""),
    };
    match difference {
        Some(difference) => {
            tally.different += 1;
            println!("{}: {difference}", folder.display());
        }
        None => tally.equal += 1,
    }
    Ok(())
}

fn parse(text: &str) -> Result<Value> {
    let documents = yaml_serde::Deserializer::from_str(text).map(Value::deserialize);
    Ok(documents.filter(|it| !matches!(it, Ok(Value::Null))).collect::<Result<_, _>>()?)
}

/// The order of the objects counts too.
fn first_difference(theirs: &Value, ours: &Value, path: &str) -> Option<String> {
    match (theirs, ours) {
        _ if theirs == ours => None,
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            let mut pairs = a.iter().zip(b).enumerate();
            pairs.find_map(|(index, (a, b))| first_difference(a, b, &format!("{path}[{index}]")))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).find_map(|key| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => first_difference(a, b, &format!("{path}.{key}")),
                (Some(a), None) => Some(format!("{path}.{key}: only Kustomize has {:.200}", a.to_string())),
                (None, b) => Some(format!("{path}.{key}: only kubevet has {:.200}", b?.to_string())),
            })
        }
        _ => Some(format!("{path}: Kustomize has {:.300}, kubevet {:.300}", theirs.to_string(), ours.to_string())),
    }
}
