//! Writes a file for each group, in which equal shapes are stored once.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::Path,
};

use anyhow::{Context, Result};

use super::{
    format::{Entry, FORMAT, Index},
    tree::{Tree, map_inner},
};

pub struct Kind {
    pub api_version: String,
    pub kind: String,
    pub source: String,
    pub tree: Tree,
}

#[derive(Default)]
struct Group {
    kinds: Vec<Entry>,
    lines: String,
    positions: HashMap<String, usize>,
}

impl Group {
    fn add(&mut self, tree: &Tree) -> Result<usize> {
        let line = serde_json::to_string(&map_inner(&tree.0, |inner| self.add(inner))?)?;
        let next = self.positions.len();
        Ok(*self.positions.entry(line).or_insert_with_key(|line| {
            self.lines.extend([line, "\n"]);
            next
        }))
    }
}

pub fn write(kinds: &[Kind], folder: &Path) -> Result<()> {
    let mut groups = BTreeMap::<&str, Group>::new();
    for Kind { api_version, kind, source, tree } in kinds {
        let (name, version) = api_version.split_once('/').with_context(|| format!("{kind} has no group"))?;
        let group = groups.entry(name).or_default();
        let shape = group.add(tree)?;
        group.kinds.push(Entry { kind: kind.clone(), version: version.into(), source: source.clone(), shape });
    }
    fs::remove_dir_all(folder)?;
    fs::create_dir(folder)?;
    for (name, Group { kinds, lines, .. }) in groups {
        let index = serde_json::to_string(&Index { format: FORMAT, kinds })?;
        fs::write(folder.join(format!("{name}.jsonl")), format!("{index}\n{lines}"))?;
    }
    Ok(())
}
