//! Holds what `kubevet build` prints against the real tool's answer.

use std::{
    ffi::OsString,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default)]
pub struct Tally {
    equal: usize,
    both_fail: usize,
    with_gaps: usize,
    different: usize,
}

impl Tally {
    /// `theirs` gives the real tool's answer. A value that is not the same in its rounds 0 and 1 is random.
    pub fn compare(
        &mut self,
        kubevet: &Path,
        args: &[OsString],
        theirs: impl Fn(u64) -> Result<Result<String, String>>,
    ) -> Result<()> {
        let name = args.join(" ".as_ref()).to_string_lossy().into_owned();
        let ours = Command::new(kubevet).arg("build").args(args).output();
        let ours = ours.with_context(|| format!("cannot run {}", kubevet.display()))?;
        let (text, complaint) = (String::from_utf8_lossy(&ours.stdout), String::from_utf8_lossy(&ours.stderr));
        if complaint.contains("the build has a gap") {
            self.with_gaps += 1;
            return Ok(());
        }
        ensure!(matches!(ours.status.code(), Some(0..=2)), "kubevet crashed on {name}: {complaint}");
        let difference = match (theirs(0)?, ours.status.success()) {
            (Err(_), false) => {
                self.both_fail += 1;
                return Ok(());
            }
            (Err(reason), true) => Some(format!("only the real one fails: {reason:.400}")),
            (Ok(_), false) => Some(format!("only kubevet fails: {:.400}", complaint.trim())),
            (Ok(first), true) if first.trim() == text.trim() => None,
            (Ok(first), true) => {
                let (first, mut ours) = (parse(&first)?, parse(&text)?);
                if first != ours {
                    adopt_random(&first, &parse(&theirs(1)?.unwrap_or_default())?, &mut ours);
                }
                first_difference(&first, &ours, "")
            }
        };
        difference.iter().for_each(|difference| println!("{name}: {difference}"));
        *if difference.is_some() { &mut self.different } else { &mut self.equal } += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let Tally { equal, both_fail, with_gaps, different } = self;
        println!("{equal} equal, {both_fail} fail in both, {different} differ; {with_gaps} skipped for a gap");
        ensure!(equal + both_fail + different > 0, "nothing was compared");
        ensure!(different == 0, "kubevet and the real tool differ");
        Ok(())
    }
}

fn adopt_random(first: &Value, second: &Value, ours: &mut Value) {
    match (first, ours) {
        (Value::Array(items), Value::Array(own)) => {
            (items.iter().zip(own).enumerate()).for_each(|(at, (item, own))| adopt_random(item, &second[at], own));
        }
        (Value::Object(map), Value::Object(own)) => {
            own.iter_mut()
                .for_each(|(key, own)| map.get(key).into_iter().for_each(|it| adopt_random(it, &second[key], own)));
        }
        (Value::String(_), own) if own.is_string() && second.is_string() && first != second => own.clone_from(first),
        _ => {}
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The folders with a file of one of these names, and a number that changes when a file does.
pub fn survey(top: &Path, names: &[&str]) -> Result<(Vec<PathBuf>, u64)> {
    let (mut folders, mut state) = (Vec::new(), 0);
    for entry in walkdir::WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry?;
        let metadata = entry.metadata()?;
        state = fingerprint((state, entry.path(), metadata.len(), metadata.modified()?));
        if names.iter().any(|name| entry.file_name() == *name) {
            folders.extend(entry.path().parent().map(Path::to_owned));
        }
    }
    folders.dedup();
    Ok((folders, state))
}

fn parse(text: &str) -> Result<Value> {
    let documents = yaml_serde::Deserializer::from_str(text).map(Value::deserialize);
    Ok(documents.filter(|it| !matches!(it, Ok(Value::Null))).collect::<Result<_, _>>()?)
}

/// The order of the objects counts too.
fn first_difference(theirs: &Value, ours: &Value, path: &str) -> Option<String> {
    match (theirs, ours) {
        _ if theirs == ours => None,
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            let mut pairs = a.iter().zip(b).enumerate();
            pairs.find_map(|(index, (a, b))| first_difference(a, b, &format!("{path}[{index}]")))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().chain(b.keys()).find_map(|key| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => first_difference(a, b, &format!("{path}.{key}")),
                (Some(a), None) => Some(format!("{path}.{key}: only the real one has {:.200}", a.to_string())),
                (None, b) => Some(format!("{path}.{key}: only kubevet has {:.200}", b?.to_string())),
            })
        }
        _ => Some(format!("{path}: the real one has {:.300}, kubevet {:.300}", theirs.to_string(), ours.to_string())),
    }
}
