//! The strategic merge of two values, as Kustomize does it.

use std::cmp::Ordering;

use crate::project::kustomize::types::{Schema, Types};
use crate::project::kustomize::{
    Outcome, fault,
    tree::{Entry, KeyFlaw, Shape, Value},
};

pub(super) const DIRECTIVE: &str = "$patch";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Directive {
    Merge,
    Replace,
    Delete,
}

pub(super) fn directive(map: &Value) -> Outcome<Option<Directive>> {
    let Some(written) = map.get(DIRECTIVE) else { return Ok(None) };
    match written.spelling() {
        "merge" => Ok(Some(Directive::Merge)),
        "replace" => Ok(Some(Directive::Replace)),
        "delete" => Ok(Some(Directive::Delete)),
        _ => Err(fault(written.place, "`$patch` must be `merge`, `replace` or `delete`").into()),
    }
}

pub enum Merged {
    /// The old value stays.
    Same,
    Gone,
    New(Value),
}

impl Merged {
    pub fn or(self, old: &Value) -> Option<Value> {
        match self {
            Merged::Same => Some(old.clone()),
            Merged::Gone => None,
            Merged::New(new) => Some(new),
        }
    }
}

/// What is merged into an old value.
#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    /// Kustomize walks what a patch leaves alone too, and drops its empty fields and repeated items.
    None,
    Patch(&'a Value),
    /// The old value is a part of the patch that had no counterpart, and is merged with itself to drop its directives.
    Itself,
}

#[derive(Clone, Copy)]
pub struct Merger<'a>(pub &'a Types);

impl<'a> Merger<'a> {
    pub fn merge(self, old: &Value, patch: &Value) -> Outcome<Merged> {
        self.value(old, Change::Patch(patch), Schema::None)
    }

    pub(super) fn value(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        match change {
            Change::Patch(patch) if patch.is_null() => return Ok(Merged::Gone),
            Change::Patch(patch) if old.is_null() => return self.added(patch, schema),
            Change::Patch(patch) if patch.shape() != old.shape() => {
                let (found, wanted) = (patch.shape().noun(), old.shape().noun());
                let finding = fault(patch.place, format!("Kustomize cannot merge {found} into {wanted}"));
                return Err(finding.with_related(old.place, format!("this is {wanted}")).into());
            }
            Change::Itself if old.is_null() => return Ok(Merged::Gone),
            Change::None if old.is_null() && old.spelling().is_empty() => return Ok(Merged::Gone),
            _ => {}
        }
        let merged_list = || self.0.merged_list(schema);
        match (old.shape(), change) {
            (Shape::Map, _) => self.map(old, change, schema),
            (Shape::List, _) if merged_list().is_some() => self.list(old, change, schema),
            (_, Change::Patch(patch)) => Ok(Merged::New(patch.clone())),
            _ => Ok(Merged::Same),
        }
    }

    /// A value of the patch where the old one has none.
    pub(super) fn added(self, patch: &Value, schema: Schema<'a>) -> Outcome<Merged> {
        let merged = match patch.shape() {
            Shape::List if self.0.merged_list(schema).is_some() => self.added_list(patch, schema)?,
            _ => self.value(patch, Change::Itself, schema)?,
        };
        Ok(merged.or(patch).map_or(Merged::Gone, Merged::New))
    }

    fn map(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        let patch = match change {
            Change::None => None,
            Change::Patch(patch) => Some(patch),
            Change::Itself => Some(old),
        };
        let schema = match schema {
            Schema::None => {
                [Some(old), patch].into_iter().flatten().find_map(|it| self.0.schema_of(it)).unwrap_or(schema)
            }
            known => known,
        };
        match (patch.map(directive).transpose()?.flatten(), change) {
            (Some(Directive::Delete), _) => Ok(Merged::Gone),
            (Some(Directive::Replace), Change::Patch(patch)) => self.added(patch, schema),
            (Some(_), Change::Itself) => {
                let mut bare = old.clone();
                bare.remove(DIRECTIVE);
                Ok(self.fields(&bare, change, schema)?.or(&bare).map_or(Merged::Gone, Merged::New))
            }
            _ => self.fields(old, change, schema),
        }
    }

    /// Goes through the entries of both maps at once, and copies nothing until one differs.
    fn fields(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        let patch = if let Change::Patch(patch) = change { Some(patch) } else { None };
        let mut news = patch.into_iter().flat_map(Value::entries).filter(|entry| entry.key != DIRECTIVE).peekable();
        let (olds, mut done) = (old.entries(), 0);
        let (mut copy, mut changed_at, mut removed_at) = (None::<Vec<Entry>>, None, None);
        loop {
            let order = match (olds.get(done), news.peek()) {
                (None, None) => break,
                (Some(old), Some(new)) => old.key.cmp(&new.key),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
            };
            let (before, new) = (olds.get(done).filter(|_| order.is_le()), news.next_if(|_| order.is_ge()));
            let Some(entry) = before.or(new) else { break };
            let inner = self.0.field(schema, &entry.key);
            let merged = match (before, new) {
                (Some(before), Some(new)) => self.value(&before.value, Change::Patch(&new.value), inner)?,
                (None, _) => self.added(&entry.value, inner)?,
                (_, None) => self.value(&entry.value, if patch.is_some() { Change::None } else { change }, inner)?,
            };
            if !matches!(merged, Merged::Same) && copy.is_none() {
                copy = Some(olds[..done].to_vec());
            }
            done += usize::from(before.is_some());
            let Some(copy) = &mut copy else { continue };
            match (merged, before) {
                (Merged::Same, _) => copy.push(entry.clone()),
                (Merged::Gone, _) => removed_at = before.and(new).map(|new| new.key_place).or(removed_at),
                (Merged::New(value), Some(before)) => {
                    let style = if before.value.is_vacant() && !before.value.is_null() {
                        value.style
                    } else {
                        before.value.style
                    };
                    let value = Value { style, ..before.value.replaced_by(value) };
                    changed_at = patch.filter(|_| value.place != before.value.place).map(|it| it.place).or(changed_at);
                    copy.push(Entry { value, key: entry.key.clone(), ..*entry });
                }
                (Merged::New(value), None) => {
                    changed_at = patch.map(|patch| patch.place);
                    let flaw = entry.flaw.filter(|flaw| *flaw != KeyFlaw::Repeated);
                    copy.push(Entry { value, flaw, key: entry.key.clone(), key_place: entry.key_place });
                }
            }
        }
        let Some(entries) = copy else { return Ok(Merged::Same) };
        let mut new = Value { style: old.style, ..Value::map(entries, old.place) };
        removed_at.or(changed_at).or(old.changed_at()).into_iter().for_each(|place| new.note_change(place));
        Ok(Merged::New(new))
    }
}
