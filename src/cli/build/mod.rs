//! `kubevet build`: prints what Kustomize or Helm makes of a folder. No other output holds the values of Secrets.

mod scope;

use std::path::{Path, PathBuf};

use clap::ValueHint;

use super::{Exit, terminal::Terminal};
use crate::{
    config::{Failure, Flags, Render, Settings},
    diagnostic::{Finding, Rule, Severity},
    project::{
        Files, helm,
        kustomize::{self, Bases, Built},
    },
    version::Version,
};

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a kustomization or a chart
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    path: PathBuf,
    /// Print all that this cluster, or this scope of the config, gets from the repository around PATH
    #[arg(long, value_name = "NAME", conflicts_with_all = ["release", "namespace", "values"])]
    scope: Option<String>,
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
    let flags = Flags { version: args.kubernetes_version, render: Some(Render::Auto), ..Flags::default() };
    let paths = std::slice::from_ref(&args.path);
    let mut settings = if args.scope.is_some() { Settings::load_for(paths, &flags) } else { Settings::load(&flags) }?;
    settings.is_printing = true;
    if let Some(name) = &args.scope {
        return scope::print(name, paths, &settings, terminal);
    }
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
        Some(layer) => overlay(kustomize::build(&layer, &files, &bases), &files, terminal),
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
    let read = |path: &PathBuf| {
        let (absolute, shown) = (settings.absolute(path), path.display());
        let source = files.read(&absolute).map_err(|error| Failure::new(format!("cannot read {shown}: {error}")))?;
        Ok((files.id(&absolute), source))
    };
    let release = helm::Release {
        folder,
        aim: helm::Aim::Print,
        name: args.release.as_deref(),
        namespace: args.namespace.as_deref(),
        values: args.values.iter().map(read).collect::<Result<_, Failure>>()?,
        is_lenient: false,
        version: settings.version,
        kube_version: None,
        more_apis: Vec::new(),
        timeout: settings.render_timeout,
    };
    let (problems, exit) = match helm::print(&release, helm::Contents::default(), files) {
        Ok(helm::Printed { map, .. }) => {
            return terminal.print(|out| out.write_all(map.output.text.as_bytes())).map(|()| Exit::Clean);
        }
        Err(helm::Blocked::Faults(findings)) => (findings, Exit::Findings),
        Err(helm::Blocked::Gap(gap)) => (
            vec![Finding::new(Rule::RenderFailed, gap.place, format!("the build has a gap: {}", gap.reason))],
            Exit::NoVerdict,
        ),
    };
    problems.into_iter().for_each(|problem| terminal.complain(&Failure::from_finding(problem, &files.sources)));
    Ok(exit)
}
