//! Reads a file that a kustomization names.

use std::{path::Path, sync::Arc};

use super::{Attempt, Blocked};
use crate::{
    diagnostic::{Finding, Quoted},
    project::{
        Files,
        kustomize::{
            fault,
            tree::{Dialect, Document, read},
        },
    },
    source::Place,
};

pub(super) fn unreadable(entry: Place, error: &std::io::Error) -> Finding {
    fault(entry, format!("this file cannot be read: {error}"))
}

/// A file that is no YAML until a template engine has run is a gap.
pub(super) fn parse(path: &Path, entry: Place, dialect: Dialect, files: &Files) -> Attempt<Arc<[Document]>> {
    let file = files.id(path);
    let source = files.sources.read(file).map_err(|error| unreadable(entry, &error))?;
    // An inline patch finds its lines in this text.
    if dialect == Dialect::Settings {
        files.sources.keep(file, source.clone());
    }
    read(&source.text, file, dialect).map(Arc::from).map_err(|finding| {
        let is_action =
            |line: &str| !line.trim_start().starts_with('#') && (line.contains("{{") || line.contains("{%"));
        let lines = [finding.place].into_iter().chain(finding.related.iter().map(|related| related.place));
        let mut lines =
            lines.map(|place| source.line_of(place.span.start)).flat_map(|line| [line.saturating_sub(1), line]);
        if lines.any(|line| is_action(source.slice(source.line(line)))) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            return Blocked::Gap(finding.place, format!("{} is a template", Quoted(&name)));
        }
        finding.into()
    })
}
