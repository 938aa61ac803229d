//! Compares `kubevet build` with the real Helm, on folders of charts.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    comparison::{Tally, fingerprint, survey},
    oracle::Oracle,
};

/// Compare `kubevet build` with `helm template`, with the default values of each chart and with each of its `ci` values
///
/// Needs helm on PATH. A chart whose build has a gap is skipped and counted, so Helm is never asked to fetch anything.
/// Fails on any difference.
#[derive(clap::Args)]
pub struct Args {
    /// Every chart in or below these is rendered, but for those that lie in another
    folders: Vec<PathBuf>,
    /// Keep Helm's answers here, until a file below the named folder changes
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[arg(long, value_name = "PROGRAM", default_value = "target/release/kubevet")]
    kubevet: PathBuf,
}

const VERSION: &str = "1.34";

pub fn run(args: Args) -> Result<()> {
    let (oracle, mut tally) = (Oracle::new("helm", args.cache)?, Tally::default());
    for top in &args.folders {
        let (all, state) = survey(&top.canonicalize().with_context(|| top.display().to_string())?, &["Chart.yaml"])?;
        for chart in all.iter().filter(|it| !all.iter().any(|outer| outer != *it && it.starts_with(outer))) {
            for values in [None].into_iter().chain(ci_values(chart).into_iter().map(Some)) {
                let mut shared: Vec<OsString> = vec![chart.into()];
                shared.extend(values.into_iter().flat_map(|path| ["--values".into(), path.into()]));
                let ours = [&shared[..], &[format!("--kubernetes-version={VERSION}").into()]].concat();
                let theirs = [&["template".into(), format!("--kube-version={VERSION}.0").into()], &shared[..]].concat();
                tally
                    .compare(&args.kubevet, &ours, |round| oracle.run(&theirs, fingerprint((state, &theirs, round))))?;
            }
        }
    }
    tally.finish()
}

fn ci_values(chart: &Path) -> Vec<PathBuf> {
    let all = chart.join("ci").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = all.filter(|path| path.to_string_lossy().ends_with("-values.yaml")).collect();
    paths.sort();
    paths
}
