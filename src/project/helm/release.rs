//! Renders a chart under a given release name, namespace and values.

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use super::{
    cause,
    chart::{may_fetch_schema, missing_dependency},
    render::values_flag,
};
use crate::{
    diagnostic::{Finding, Rule},
    project::{Files, Rendering, process},
    source::Place,
};

pub struct Release<'a> {
    pub folder: &'a Path,
    /// What asks for it, where a failure is reported.
    pub place: Place,
    /// Helm's own default if empty, and likewise the namespace.
    pub name: &'a str,
    pub namespace: &'a str,
    pub values: Vec<PathBuf>,
    pub flags: &'a [String],
}

impl Release<'_> {
    pub fn render(&self, files: &Files, timeout: Duration) -> Rendering {
        if let Some(obstacle) = missing_dependency(self.folder, files) {
            return Rendering::Unavailable(obstacle);
        }
        let Some(program) = process::find("helm") else {
            return Rendering::Unavailable("`helm` is not installed".into());
        };
        let or = |text: &str, default: &str| if text.is_empty() { default } else { text }.to_owned();
        let mut command = Command::new(program);
        command.arg("template").arg(format!("--namespace={}", or(self.namespace, "default"))).args(self.flags);
        command.args(self.values.iter().map(|path| values_flag(path)));
        command.args(may_fetch_schema(self.folder, files, 0).then_some("--skip-schema-validation"));
        // After `--`, no name is taken for a flag.
        command.arg("--").arg(or(self.name, "release-name")).arg(self.folder);
        match process::run("helm", &mut command, timeout) {
            Ok(output) if output.succeeded => Rendering::Done(output.stdout),
            Ok(output) => {
                let cause = cause::in_own_words(&output.stderr, "", |_| false);
                let message = format!("Helm cannot render this: {cause}");
                Rendering::Failed(Finding::new(Rule::RenderFailed, self.place, message).into())
            }
            Err(rendering) => *rendering,
        }
    }
}
