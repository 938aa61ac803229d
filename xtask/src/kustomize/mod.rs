//! Compares `kubevet build` with the real Kustomize, on folders and on random overlays.

mod objects;
mod overlays;

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    comparison::{Tally, fingerprint, survey},
    oracle::{Oracle, find},
};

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

const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn run(args: Args) -> Result<()> {
    let (oracle, mut tally) = (Oracle::new("kustomize", args.cache.clone())?, Tally::default());
    for top in &args.folders {
        let (folders, state) = survey(&top.canonicalize().with_context(|| top.display().to_string())?, &NAMES)?;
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
    tally.finish()
}

fn compare(folder: &Path, key: u64, args: &Args, oracle: &Oracle, tally: &mut Tally) -> Result<()> {
    let mut words: Vec<OsString> = vec!["build".into(), "--load-restrictor=LoadRestrictionsNone".into(), folder.into()];
    words.extend(
        find("helm").into_iter().flat_map(|helm| ["--enable-helm".into(), "--helm-command".into(), helm.into()]),
    );
    tally.compare(&args.kubevet, &[folder.into()], |round| oracle.run(&words, key.wrapping_add(round)))
}
