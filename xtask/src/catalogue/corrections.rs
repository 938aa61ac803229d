//! Loosens the places where a package is stricter than the CRD that it was made from.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{format::Shape, store::Kind, tree::Tree};

/// Each is the end of a path such as `Kind.spec.field`, which has no step for the items of a list or a map.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Corrections {
    /// Fields that look required, though they have a default, or a later release does without them.
    optional: Vec<String>,
    /// Fields that take any value. The package may lack them.
    any: Vec<String>,
    /// Structs that take other fields too.
    open: Vec<String>,
    /// Further values of fields that take only some.
    choices: BTreeMap<String, Vec<String>>,
}

impl Corrections {
    pub fn apply(&self, kinds: &mut [Kind]) -> Result<()> {
        for path in &self.optional {
            change(kinds, path, |holder, name| holder.required.remove(name))?;
        }
        for path in &self.any {
            change(kinds, path, |holder, name| {
                (!holder.fields.is_empty()).then(|| holder.fields.insert(name.into(), Tree::default())).is_some()
            })?;
        }
        for path in &self.open {
            change(kinds, path, |holder, name| holder.fields.get_mut(name).map(|field| field.0.open = true).is_some())?;
        }
        for (path, more) in &self.choices {
            change(kinds, path, |holder, name| {
                let field = holder.fields.get_mut(name).filter(|field| !field.0.choices.is_empty());
                field.map(|field| field.0.choices.extend(more.iter().cloned())).is_some()
            })?;
        }
        Ok(())
    }
}

/// `act` gets each struct that the path leads through and the field's name, and tells whether it changed anything.
fn change(kinds: &mut [Kind], path: &str, act: impl Fn(&mut Shape<Tree>, &str) -> bool) -> Result<()> {
    let dotted = format!(".{path}");
    let (holder, name) = dotted.rsplit_once('.').unwrap_or_default();
    let mut is_used = false;
    for Kind { kind, tree, .. } in kinds {
        visit(tree, &format!(".{kind}"), &mut |tree, at| is_used |= at.ends_with(holder) && act(&mut tree.0, name));
    }
    ensure!(is_used, "the correction {path} changes nothing");
    Ok(())
}

fn visit(tree: &mut Tree, path: &str, act: &mut impl FnMut(&mut Tree, &str)) {
    act(tree, path);
    let shape = &mut *tree.0;
    shape.fields.iter_mut().for_each(|(name, field)| visit(field, &format!("{path}.{name}"), act));
    shape.items.iter_mut().chain(&mut shape.values).for_each(|inner| visit(inner, path, act));
}
