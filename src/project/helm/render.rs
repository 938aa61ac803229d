//! Runs `helm template` on a chart, and puts a failure on the line that caused it.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use super::{
    Chart, Tracer, cause,
    chart::{SOURCE, source_file},
};
use crate::{
    config::Settings,
    diagnostic::{Finding, Rule, Severity},
    project::{Files, Rendering, process},
    schema::KindDef,
    source::{Place, Source, Span},
    yaml,
};

/// The caller has made sure that the chart has no obstacle.
pub fn render(chart: &Chart, values: &[PathBuf], files: &Files, settings: &Settings) -> Rendering {
    let Some(program) = process::find("helm") else { return Rendering::Unavailable("`helm` is not installed".into()) };
    let mut command = Command::new(program);
    // Every path is absolute, so it is taken neither for a flag nor for a URL.
    command.args(["template", "release-name"]).arg(&chart.folder).args(["--namespace", "default"]);
    command.args(cluster_flags(settings));
    command.args(values.iter().map(|path| values_flag(path)));
    command.args(chart.may_fetch_schema.then_some("--skip-schema-validation"));
    let stderr = match process::run("helm", &mut command, settings.render_timeout) {
        Ok(output) if output.succeeded => return Rendering::Done(output.stdout),
        Ok(output) => output.stderr,
        Err(rendering) => return *rendering,
    };
    let error = stderr.split_once("Error: ").map_or(&*stderr, |(_, error)| error);
    let error = error.split("\n\nUse --debug").next().unwrap_or(error).split_whitespace().collect::<Vec<_>>().join(" ");
    if error.starts_with("chart requires kubeVersion") {
        return Rendering::Unavailable(format!("its `kubeVersion` rules out Kubernetes {}", settings.version));
    }
    if error.contains("missing in charts/") {
        return Rendering::Unavailable("a dependency is not in `charts` (run `helm dependency build`)".into());
    }
    if let Some(finding) = broken_yaml(chart, values, files) {
        return Rendering::Failed(finding.into());
    }
    let invalid_output = error.strip_prefix("YAML parse error on ").and_then(|rest| {
        let output = process::run("helm", command.arg("--debug"), settings.render_timeout).ok()?;
        broken_output(chart, values, rest.split_once(": ")?.0, output.stdout, files)
    });
    let mut finding = invalid_output.unwrap_or_else(|| {
        let (place, said) = position(&error, chart, files).unwrap_or((chart.place, &error));
        let templates = || chart.templates.iter().map(|path| files.id(path)).chain([place.file]);
        let is_written =
            |text: &str| templates().any(|file| files.sources.read(file).is_ok_and(|it| it.text.contains(text)));
        let cause = cause::in_own_words(&error, said.trim(), is_written);
        Finding::new(Rule::RenderFailed, place, format!("Helm cannot render this: {cause:.300}"))
    });
    if let Some(last) = values.last() {
        finding = finding.with_related(Place { file: files.id(last), span: Span::default() }, "with these values");
    } else if !error.starts_with("parse error") {
        finding.severity = Severity::Note;
        finding.help = Some(
            "if the chart needs values, put them in `ci/NAME-values.yaml` or under `helm-values` in the config".into(),
        );
    }
    Rendering::Failed(finding.into())
}

/// What tells Helm about the chosen Kubernetes release.
pub fn cluster_flags(settings: &Settings) -> [String; 2] {
    [format!("--kube-version={}.0", settings.version), format!("--api-versions={}", served_kinds(settings))]
}

/// On its own, `helm template` knows API versions but no kinds, so a chart that asks for one takes its oldest branch.
fn served_kinds(settings: &Settings) -> String {
    let served = KindDef::all().iter().filter(|kind| kind.versions.has(settings.version));
    served.map(|kind| format!("{}/{}", kind.api_version, kind.kind)).collect::<Vec<_>>().join(",")
}

/// Helm reads the flag as a line of CSV.
pub(super) fn values_flag(path: &Path) -> OsString {
    match path.to_str() {
        Some(text) => format!("--values=\"{}\"", text.replace('"', "\"\"")).into(),
        None => ["--values=\"".as_ref(), path.as_os_str(), "\"".as_ref()].into_iter().collect(),
    }
}

/// A syntax error in the chart's description or in its values, which no other values could mend.
fn broken_yaml(chart: &Chart, values: &[PathBuf], files: &Files) -> Option<Finding> {
    let own = ["Chart.yaml", "values.yaml"].map(|name| chart.folder.join(name));
    own.iter().chain(values).filter(|path| files.is_file(path)).find_map(|path| {
        let source = files.read(path).ok()?;
        Some(yaml::documents(&source.text).find_map(Result::err)?.into_finding(files.id(path)))
    })
}

/// Finds the syntax error in what the template `name` gave, and traces it back.
fn broken_output(chart: &Chart, values: &[PathBuf], name: &str, output: Source, files: &Files) -> Option<Finding> {
    let start = output.text.find(&format!("{SOURCE}{name}"))?;
    let error =
        yaml::documents(&output.text).filter_map(Result::err).find(|error| error.span.start as usize >= start)?;
    let file = files.add_derived(&chart.folder, &chart.remark(values, files), output.into());
    let mut finding = error.into_finding(file);
    (finding.rule, finding.message) =
        (Rule::RenderFailed, format!("this renders to invalid YAML: {}", finding.message));
    let traced = Tracer::new(chart, values, files).trace(finding.place);
    (finding.place, finding.related) = (traced.place, traced.related);
    Some(finding)
}

/// The last `template:line` in a message, which is the innermost, and the cause that follows it.
fn position<'e>(error: &'e str, chart: &Chart, files: &Files) -> Option<(Place, &'e str)> {
    error.rsplit([' ', '(', ')']).filter(|word| word.contains("/templates/")).find_map(|word| {
        let mut parts = word.split(':');
        let (path, line) = (source_file(chart, parts.next()?, files)?, parts.next()?.parse().ok()?);
        let source = files.read(&path).ok()?;
        let line = source.line(line);
        let indent = source.slice(line).len() - source.slice(line).trim_start().len();
        let place = Place { file: files.id(&path), span: Span { start: line.start + indent as u32, ..line } };
        let after = error.rsplit_once(word)?.1.trim_start_matches([')', ':', ' ']);
        Some((place, after.split_once(">: ").map_or(after, |(_, cause)| cause)))
    })
}

impl Chart {
    /// What tells this render's output from the chart's others.
    pub fn remark(&self, values: &[PathBuf], files: &Files) -> String {
        let name =
            |path: &PathBuf| path.strip_prefix(&self.folder).map_or_else(|_| files.shown(path), Path::to_path_buf);
        let names: Vec<String> = values.iter().map(|path| name(path).display().to_string()).collect();
        if names.is_empty() { "rendered".into() } else { format!("rendered with {}", names.join(", ")) }
    }
}
