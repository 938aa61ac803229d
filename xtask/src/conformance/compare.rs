//! Runs kubevet on recorded cases, and prints where it disagrees with the server.

use std::{collections::HashMap, fs, path::absolute, process::Command};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{Args, Recording};

/// The one error that is meant to be stricter than the server.
const STRICTER_RULE: &str = "pod-selector-required";

#[derive(Deserialize)]
struct Report {
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    file: String,
    rule: String,
    severity: String,
    message: String,
}

pub fn run(recording: &Recording, args: &Args) -> Result<()> {
    let version = args.kubernetes_version.as_ref().unwrap_or(&recording.version);
    let errors = errors_by_file(recording, version, args)?;
    let (mut found, mut missed, mut false_alarms, mut quiet) = (0, 0, 0, 0);
    for (number, case) in recording.cases.iter().enumerate() {
        match (&case.refusal, errors.get(&file_name(number))) {
            (Some(_), Some(_)) => found += 1,
            (None, None) => quiet += 1,
            (Some(reason), None) => {
                missed += 1;
                println!("missed: {}\n    {reason:.400}", case.title);
            }
            (None, Some(error)) => {
                false_alarms += 1;
                println!("false alarm: {}\n    {}: {}", case.title, error.rule, error.message);
            }
        }
    }
    let (refused, accepted) = (found + missed, false_alarms + quiet);
    println!("{version}: {found} of {refused} refusals found, {false_alarms} false alarms in {accepted} accepted");
    ensure!(false_alarms == 0, "kubevet refuses what the server accepts");
    ensure!(f64::from(found) >= args.at_least * f64::from(refused), "kubevet finds too few of the refusals");
    Ok(())
}

fn file_name(number: usize) -> String {
    format!("{number}.json")
}

/// One error of each file that has any.
fn errors_by_file(recording: &Recording, version: &str, args: &Args) -> Result<HashMap<String, Finding>> {
    let folder = tempfile::tempdir()?;
    for (number, case) in recording.cases.iter().enumerate() {
        fs::write(folder.path().join(file_name(number)), serde_json::to_vec_pretty(&case.manifest)?)?;
    }
    let mut command = Command::new(absolute(&args.kubevet)?);
    command.current_dir(&folder).args(["check", "--format", "json", "--kubernetes-version", version]);
    for (flag, paths) in [("--crds", &args.crds), ("--policies", &args.policies)] {
        for path in paths {
            command.arg(flag).arg(absolute(path)?);
        }
    }
    let output = command.output().with_context(|| format!("cannot run {}; build it first", args.kubevet.display()))?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "kubevet failed: {}", String::from_utf8_lossy(&output.stderr));
    let report: Report = serde_json::from_slice(&output.stdout).context("cannot read kubevet's report")?;
    let errors = report.findings.into_iter().filter(|found| found.severity == "error" && found.rule != STRICTER_RULE);
    Ok(errors.map(|error| (error.file.clone(), error)).collect())
}
