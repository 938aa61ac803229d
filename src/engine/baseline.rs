//! A record of the findings that are accepted for now. It holds no line numbers, so lines may move.

use std::{collections::BTreeMap, fs, io::Write, path::Path};

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::{
    config::{Failure, Settings, paths},
    diagnostic::{Finding, Severity},
    source::{Source, Sources},
};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    /// From the baseline's folder, with `/`.
    file: String,
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    object: Option<String>,
    /// Without the indices of list items, which move too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// A digest of the text that the finding sits on. None in a Secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl Key {
    fn of(finding: &Finding, baseline: &Path, sources: &Sources, settings: &Settings) -> Key {
        let path = settings.absolute(&sources.path(finding.place.file));
        let file = paths::relative(baseline.parent().unwrap_or(baseline), &path);
        let steps: Vec<_> = file.components().map(|step| step.as_os_str().to_string_lossy()).collect();
        let may_be_secret = finding.object.as_ref().is_none_or(|object| object.split('/').next() == Some("Secret"));
        Key {
            file: steps.join("/"),
            rule: finding.id().into(),
            object: finding.object.clone(),
            field: finding.field.as_deref().map(without_indices),
            text: (!may_be_secret).then(|| digest(sources.get(finding.place.file).slice(finding.place.span))),
        }
    }
}

fn without_indices(field: &str) -> String {
    let mut steps = field.split('[');
    let first = steps.next().unwrap_or_default().to_owned();
    steps.fold(first, |path, step| path + "[" + step.trim_start_matches(|c: char| c.is_ascii_digit()))
}

/// FNV-1a, blind to quotes and white space. Baselines store it, so it can never change.
fn digest(text: &str) -> String {
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b"\"'".contains(byte));
    format!("{:08x}", bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
}

pub struct Baseline<'s> {
    path: &'s Path,
    settings: &'s Settings,
    /// How many more findings each entry can stand for.
    left: BTreeMap<Key, usize>,
}

impl<'s> Baseline<'s> {
    pub fn read(path: &'s Path, settings: &'s Settings) -> Result<Baseline<'s>, Failure> {
        let shown = settings.shown(path);
        let failure = |cause: String| {
            let failure = Failure::new(format!("cannot read the baseline {}: {cause}", shown.display()));
            failure.with_help("`--write-baseline FILE` writes one")
        };
        let source = Source::open(path).map_err(|error| failure(error.to_string()))?;
        let value: serde_json::Value =
            serde_json::from_str(&source.text).map_err(|error| failure(error.to_string()))?;
        if let Some(version) = value["version"].as_u64().filter(|&version| version != VERSION) {
            return Err(failure(format!("it has version {version}, and this kubevet reads version {VERSION}")));
        }
        let file: File = serde_json::from_value(value).map_err(|error| failure(error.to_string()))?;
        let mut left: BTreeMap<Key, usize> = BTreeMap::new();
        for entry in file.findings {
            let count = left.entry(entry.key).or_default();
            *count = count.saturating_add(entry.count);
        }
        Ok(Baseline { path, settings, left })
    }

    /// Whether the baseline holds the finding. Each entry is used up by as many findings as it counts.
    pub fn take(&mut self, finding: &Finding, sources: &Sources) -> bool {
        let left = self.left.get_mut(&Key::of(finding, self.path, sources, self.settings));
        left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}

/// Replaces the file at `path` with a baseline of the errors and warnings, and returns how many it holds.
pub fn write_baseline(outcome: &Outcome, settings: &Settings, path: &Path) -> Result<usize, Failure> {
    let path = settings.absolute(path);
    let mut counts = BTreeMap::new();
    for finding in outcome.findings.iter().filter(|finding| finding.severity > Severity::Note) {
        *counts.entry(Key::of(finding, &path, &outcome.sources, settings)).or_insert(0) += 1;
    }
    let total = counts.values().sum();
    let file =
        File { version: VERSION, findings: counts.into_iter().map(|(key, count)| Entry { key, count }).collect() };
    let written = replace(&path.canonicalize().unwrap_or_else(|_| path.clone()), &file);
    written.map_err(|error| {
        Failure::new(format!("cannot write the baseline {}: {error}", settings.shown(&path).display()))
    })?;
    Ok(total)
}

/// A reader sees the old file or the new one, never a part.
fn replace(path: &Path, content: &File) -> std::io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(std::io::Error::other("it is not a regular file"));
    }
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(".kubevet-").make_in(path.parent().unwrap_or(path), create)?;
    draft.write_all(&[serde_json::to_vec_pretty(content)?, b"\n".into()].concat())?;
    old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
