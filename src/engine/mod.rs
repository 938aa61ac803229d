//! The one pipeline that the command, the editor and `--fix` share.

mod extensions;
pub mod object;
pub mod policies;
mod summary;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use summary::{Remark, Summary};

pub use crate::config::Failure;
use crate::{
    config::Settings,
    diagnostic::{Finding, Severity},
    source::{Source, Sources},
    yaml,
};

/// The name of standard input that has no `--stdin-filename`.
pub const STDIN_NAME: &str = "<stdin>";

/// Start from [`Request::new`]. Paths are absolute, or relative to the working directory.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub settings: &'a Settings,
    /// The files and folders to report on. No default, and no `-`.
    pub paths: &'a [PathBuf],
    pub stdin: Option<&'a Stdin>,
    /// Text that stands in for a file, which need not exist. It is reported on only if `paths` cover it.
    pub buffers: &'a [(PathBuf, Arc<Source>)],
    /// Called from any thread, after each file or render.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
    pub cache: Option<&'a Cache>,
    /// Lifts the limit on findings for one file, and ignores the baseline: for `--fix` and `--write-baseline`.
    pub wants_every_finding: bool,
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings, paths: &'a [PathBuf]) -> Request<'a> {
        Request { settings, paths, stdin: None, buffers: &[], progress: None, cache: None, wants_every_finding: false }
    }
}

pub struct Stdin {
    /// `--stdin-filename`: the text is checked in that file's stead.
    pub name: Option<PathBuf>,
    pub source: Arc<Source>,
}

/// `total` may grow during a run.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// What is known about the files around those that are checked, kept between runs with the same settings.
#[derive(Default)]
pub struct Cache {}

impl Cache {
    /// Call it when a file was saved, created or deleted, or its buffer closed. A changed buffer needs no call.
    pub fn invalidate(&self, _path: &Path) {}
}

pub struct Outcome {
    pub sources: Sources,
    /// Sorted by file, line and rule.
    pub findings: Vec<Finding>,
    pub summary: Summary,
}

impl Outcome {
    pub fn fails_at(&self, level: Severity) -> bool {
        self.summary.errors > 0 || level <= Severity::Warning && self.summary.warnings > 0
    }
}

pub fn run(request: &Request<'_>) -> Result<Outcome, Failure> {
    let settings = request.settings;
    let (sources, mut findings, mut summary) = (Sources::default(), Vec::new(), Summary::default());
    let extensions = extensions::Extensions::load(settings, &sources, &mut findings)?;
    let mut files = Vec::new();
    if let Some(stdin) = request.stdin {
        files.push(sources.add_text(stdin.name.clone().unwrap_or(STDIN_NAME.into()), stdin.source.clone()));
    }
    for path in request.paths.iter().map(|path| settings.absolute(path)) {
        if let Some((_, source)) = request.buffers.iter().find(|(name, _)| settings.absolute(name) == path) {
            files.push(sources.add_text(settings.shown(&path), source.clone()));
            continue;
        }
        let entries = ignore::WalkBuilder::new(&path).hidden(false).require_git(false).build().flatten();
        let is_wanted = |path: &Path| path.extension().is_some_and(|e| e == "yaml" || e == "yml" || e == "json");
        files.extend(entries.filter(|entry| is_wanted(entry.path())).map(|e| sources.add(settings.shown(e.path()))));
    }
    let mut facts = Vec::new();
    files.sort_by_cached_key(|&file| sources.path(file));
    for file in files {
        summary.files += 1;
        for document in yaml::documents(&sources.get(file).text) {
            match document {
                Err(error) => findings.push(error.into_finding(file)),
                Ok(document) => {
                    crate::rules::mistakes::check_document(file, &document, &mut findings);
                    if let crate::schema::Content::Objects { objects, faults } =
                        crate::schema::identify(file, document.root())
                    {
                        findings.extend(faults);
                        for mut object in objects {
                            summary.objects += 1;
                            match object::check(&mut object, settings.version, &extensions, &sources, &mut findings) {
                                object::Coverage::NoSchema => summary.skipped += 1,
                                _ => summary.checked += 1,
                            }
                            crate::index::extract(&object, &mut facts);
                        }
                    }
                }
            }
        }
    }
    let (is_on, is_reported) = (&|rule| settings.rules.is_on(rule), &|_| true);
    let scope = crate::rules::cross::Scope { sources: &sources, is_guess: true, is_partial: false, is_on, is_reported };
    findings.extend(crate::rules::cross::check(&crate::index::Index::new(&facts), scope));
    findings
        .retain_mut(|finding| settings.rules.severity(finding, None).map(|level| finding.severity = level).is_some());
    findings.sort_by_cached_key(|finding| (sources.path(finding.place.file), finding.place.span, finding.rule));
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    (summary.errors, summary.warnings) = (count(Severity::Error), count(Severity::Warning));
    Ok(Outcome { sources, findings, summary })
}

/// Replaces the file at `path` with a baseline of the findings, and returns how many it holds.
pub fn write_baseline(_outcome: &Outcome, _settings: &Settings, _path: &Path) -> Result<usize, Failure> {
    Err(Failure::new("baselines cannot be written yet"))
}
