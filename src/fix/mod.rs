//! Applies fixes in memory, checks the result, and keeps those that did no harm.

mod draft;
mod file;
mod overlays;
mod review;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use file::{encode, replace};

use crate::{
    config::Failure,
    diagnostic::{Finding, Safety},
    engine::{self, Cache, Outcome, Request, Stdin},
    findings::{Skip, is_sealed, values},
    source::{FileId, Source},
    yaml,
};
use draft::Draft;
use overlays::Texts;
use review::Review;

/// Far more than any object needs. It ends a run in which two fixes undo each other.
const MAX_ROUNDS: usize = 100;

#[derive(Default)]
pub struct Plan {
    /// Sorted by path.
    pub changes: Vec<Change>,
    /// The files that have fixes, but must not be written.
    pub refused: Vec<Skip>,
    /// How many fixes were tried and did harm.
    pub dropped: usize,
}

pub struct Change {
    /// As reports show it.
    pub path: PathBuf,
    pub is_stdin: bool,
    pub before: Arc<Source>,
    pub after: Arc<Source>,
    /// How many findings it removes.
    pub fixed: usize,
}

/// What the fixes up to `safety` make of the files that `request` names. `outcome` is the result of that request.
pub fn plan(request: &Request<'_>, outcome: &Outcome, safety: Safety) -> Result<Plan, Failure> {
    let settings = request.settings;
    let stdin_path = request.stdin_path();
    let named: Vec<PathBuf> =
        request.paths.iter().map(|path| settings.absolute(path)).chain(stdin_path.clone()).collect();
    let mut plan = Plan::default();
    let mut drafts = BTreeMap::new();
    for (path, (file, findings)) in by_file(request, outcome) {
        let has_fix = findings.iter().filter_map(|finding| finding.fix.as_ref()).any(|fix| fix.safety <= safety);
        // A run may report on a file that it was not given, such as the base of an overlay.
        if !has_fix || !named.iter().any(|given| path.starts_with(given)) {
            continue;
        }
        let source = outcome.sources.get(file);
        match obstacle(&source) {
            Some(reason) => plan.refused.push(Skip { path: settings.shown(&path), reason: reason.into() }),
            None => _ = drafts.insert(path, Draft::new(source, &findings, safety)),
        }
    }

    let buffers: Texts = request.unsaved_texts().collect();
    let mut review = Review::new(&drafts, buffers, safety, settings);
    drafts.retain(|path, _| {
        let obstacle = review.obstacle(path);
        let is_clear = obstacle.is_none();
        plan.refused.extend(obstacle.map(|reason| Skip { path: settings.shown(path), reason }));
        is_clear
    });

    let own_cache = Cache::default();
    let request =
        Request { cache: request.cache.or(Some(&own_cache)), wants_every_finding: true, progress: None, ..*request };
    for _ in 0..MAX_ROUNDS {
        if !drafts.values().any(Draft::is_on_trial) {
            break;
        }
        let tried = try_drafts(&request, stdin_path.as_deref(), &drafts)?;
        let mut found = by_file(&request, &tried);
        let mut passed = Vec::new();
        for (path, draft) in drafts.iter_mut().filter(|(_, draft)| draft.is_on_trial()) {
            let pieces = draft.judge(&found.remove(path).unwrap_or_default().1);
            passed.extend(pieces.into_iter().map(|piece| (path.clone(), piece)));
        }
        review.settle(&mut drafts, passed);
    }

    for (path, draft) in drafts {
        plan.dropped += draft.offers_left();
        let (before, after, fixed) = draft.finish();
        if after.text != before.text && obstacle(&after).is_none() {
            let is_stdin = Some(&path) == stdin_path.as_ref();
            plan.changes.push(Change { path: settings.shown(&path), is_stdin, before, after: Arc::new(after), fixed });
        }
    }
    Ok(plan)
}

fn obstacle(source: &Source) -> Option<&'static str> {
    if source.is_lossy {
        return Some("it has bytes that are not valid text, which writing it would lose");
    }
    if is_sealed(&source.text) {
        return Some("SOPS could not decrypt it afterwards");
    }
    yaml::documents(&source.text).any(|document| document.is_err()).then_some("it does not parse as YAML")
}

/// The findings of each file, by its absolute path.
fn by_file<'o>(request: &Request<'_>, outcome: &'o Outcome) -> BTreeMap<PathBuf, (FileId, Vec<&'o Finding>)> {
    let mut files = BTreeMap::new();
    for findings in outcome.findings.chunk_by(|a, b| a.place.file == b.place.file) {
        let file = findings[0].place.file;
        let path = request.settings.absolute(&outcome.sources.path(file));
        files.entry(path).or_insert((file, Vec::new())).1.extend(findings);
    }
    files
}

/// Checks the drafts that are on trial, with every draft standing in for its file.
fn try_drafts(
    request: &Request<'_>,
    stdin_path: Option<&Path>,
    drafts: &BTreeMap<PathBuf, Draft>,
) -> Result<Outcome, Failure> {
    let untouched = request.buffers.iter().filter(|(path, _)| !drafts.contains_key(&request.settings.absolute(path)));
    let mut buffers: Vec<_> = untouched.cloned().collect();
    let (mut paths, mut stdin) = (Vec::new(), None);
    for (path, draft) in drafts {
        let source = Arc::new(Source::new(draft.text()));
        if Some(&**path) == stdin_path {
            stdin = request.stdin.map(|given| Stdin { name: given.name.clone(), source });
        } else {
            buffers.push((path.clone(), source));
            paths.extend(draft.is_on_trial().then(|| path.clone()));
        }
    }
    engine::run(&Request { paths: &paths, stdin: stdin.as_ref().or(request.stdin), buffers: &buffers, ..*request })
}
