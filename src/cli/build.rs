//! `kubevet build`: prints what Kustomize or Helm makes of a folder. No other output holds the values of Secrets.

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::{Exit, terminal::Terminal};
use crate::{
    config::{Failure, Flags, Render, Settings},
    diagnostic::{Finding, Rule, Severity},
    project::{
        Files, Rendering, helm,
        kustomize::{self, Bases, Built, Footing},
    },
    source::Place,
    version::Version,
};

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a kustomization or a chart
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    path: PathBuf,
    /// For a chart: the name of the release [default: release-name]
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// For a chart: the namespace of the release [default: default]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// For a chart: a file of values (repeatable; later ones win)
    #[arg(long, short = 'f', value_name = "FILE")]
    values: Vec<PathBuf>,
    /// For a chart: the Kubernetes release to render for, such as 1.34 [default: the newest that kubevet knows]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<Version>,
}

/// Prints nothing unless the whole build is right, since `kubectl apply --prune` would delete what is left out.
pub fn run(args: &Args, terminal: Terminal) -> Result<Exit, Failure> {
    let settings =
        Settings::load(&Flags { version: args.kubernetes_version, render: Some(Render::Auto), ..Flags::default() })?;
    let files = Files::new(settings.working_dir.clone());
    let (path, shown) = (settings.absolute(&args.path), args.path.display());
    let folder = path.parent().filter(|_| kustomize::is_kustomization(&path) && files.is_file(&path)).unwrap_or(&path);
    let bases = Bases::new(&settings.working_dir, &settings);
    let folder = bases.folders.real(folder, &files).ok_or_else(|| Failure::new(format!("{shown} is not a folder")))?;
    let is_for_chart = args.release.is_some() || args.namespace.is_some() || !args.values.is_empty();
    let is_chart = files.is_file(&folder.join("Chart.yaml"));
    match bases.layer(&folder, &files) {
        _ if is_chart && is_for_chart => chart(args, &folder, &files, &settings, terminal),
        Some(_) if is_for_chart => Err(Failure::new("`--release`, `--namespace` and `--values` are for a chart")
            .with_help(format!("{shown} has a kustomization: set these there"))),
        Some(layer) => overlay(kustomize::build(&layer, Footing::Nothing, &files, &bases), &files, terminal),
        None if is_chart => chart(args, &folder, &files, &settings, terminal),
        None => Err(Failure::new(format!("{shown} has neither a `kustomization.yaml` nor a `Chart.yaml`"))),
    }
}

fn overlay(built: Built, files: &Files, terminal: Terminal) -> Result<Exit, Failure> {
    let gaps = built
        .gaps
        .iter()
        .map(|gap| Finding::new(Rule::RenderFailed, gap.place, format!("the build has a gap: {}", gap.reason)));
    let faults = built.findings.into_iter().filter(|finding| finding.severity == Severity::Error);
    let problems: Vec<Finding> = faults.chain(gaps).collect();
    if problems.is_empty() {
        terminal.print(|out| built.texts.iter().try_for_each(|printed| out.write_all(printed.text.as_bytes())))?;
        return Ok(Exit::Clean);
    }
    problems.into_iter().for_each(|problem| terminal.complain(&Failure::from_finding(problem, &files.sources)));
    Ok(if built.gaps.is_empty() { Exit::Findings } else { Exit::NoVerdict })
}

fn chart(args: &Args, folder: &Path, files: &Files, settings: &Settings, terminal: Terminal) -> Result<Exit, Failure> {
    if let Some(missing) = args.values.iter().find(|path| !files.is_file(&settings.absolute(path))) {
        return Err(Failure::new(format!("{} is not a file", missing.display())));
    }
    let release = helm::Release {
        folder,
        place: Place { file: files.id(&folder.join("Chart.yaml")), ..Place::default() },
        name: args.release.as_deref().unwrap_or_default(),
        namespace: args.namespace.as_deref().unwrap_or_default(),
        values: args.values.iter().map(|path| settings.absolute(path)).collect(),
        flags: &helm::cluster_flags(settings),
    };
    match release.render(files, settings.render_timeout) {
        Rendering::Done(output) => terminal.print(|out| out.write_all(output.text.as_bytes())).map(|()| Exit::Clean),
        Rendering::Failed(finding) => {
            terminal.complain(&Failure::from_finding(*finding, &files.sources));
            Ok(Exit::Findings)
        }
        Rendering::Unavailable(reason) | Rendering::Hung(reason) => {
            Err(Failure::new(format!("{} cannot be rendered: {reason}", args.path.display())))
        }
    }
}
