//! The strategic merge of a list whose items are told apart by keys. The items of the patch come first.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::merge::{Change, DIRECTIVE, Directive, Merged, Merger, directive};
use crate::{
    diagnostic::{Finding, Rule},
    project::kustomize::{
        Outcome,
        tree::{Shape, Tag, Value},
        types::Schema,
    },
};

/// A list with repeated or missing keys takes cubic time to merge as Kustomize does.
const LONGEST_IRREGULAR: usize = 1000;

/// The values of an item's keys, with an empty one for a key that it lacks.
type Identity = Vec<SmolStr>;

impl<'a> Merger<'a> {
    pub(super) fn list(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        let patch = match change {
            Change::None => return self.items(old, change, schema),
            Change::Patch(patch) => patch,
            Change::Itself => old,
        };
        let marker = patch.items().iter().find(|it| it.get(DIRECTIVE).is_some()).filter(|it| it.entries().len() == 1);
        let Some(marker) = marker else { return self.items(old, change, schema) };
        let mut bare = patch.clone();
        if let Some(items) = bare.items_mut() {
            items.retain(|item| item.text_of(DIRECTIVE) != marker.text_of(DIRECTIVE));
        }
        match (directive(marker)?, change) {
            (Some(Directive::Delete), _) => Ok(Merged::Gone),
            (Some(Directive::Merge), Change::Patch(_)) => self.items(old, Change::Patch(&bare), schema),
            _ => Ok(self.added_list(&bare, schema)?.or(&bare).map_or(Merged::Gone, Merged::New)),
        }
    }

    pub(super) fn added_list(self, patch: &Value, schema: Schema<'a>) -> Outcome<Merged> {
        self.items(patch, Change::Itself, schema)
    }

    fn items(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        let Some((keys, schema)) = self.0.merged_list(schema) else { return Ok(Merged::Same) };
        let patch = if let Change::Patch(patch) = change { Some(patch) } else { None };
        let (olds, news) = (old.items(), patch.map_or(&[][..], Value::items));
        let items = match keys[..] {
            [] => {
                let mut seen = FxHashSet::default();
                let all = news.iter().chain(olds).filter(|item| seen.insert(item.spelling()) && !item.is_null());
                Some(all.cloned().collect())
            }
            [key, ..] if (keys.len() == 1 || patch.is_none()) && are_distinct(olds, key) && are_distinct(news, key) => {
                self.regular(olds, news, change, key, schema)?
            }
            _ if olds.len() + news.len() > LONGEST_IRREGULAR => {
                let message = "this merges a list of more than 1,000 items whose keys are repeated, missing or several";
                return Err(Finding::new(Rule::LimitExceeded, patch.unwrap_or(old).place, message).into());
            }
            _ => Some(self.irregular(olds.to_vec(), news, change, &keys, schema)?),
        };
        let Some(items) = items else { return Ok(Merged::Same) };
        let changed_at = patch.filter(|_| items.len() != olds.len()).map(|patch| patch.place).or(old.changed_at());
        let mut new = Value { style: old.style, ..Value::list(items, old.place) };
        changed_at.into_iter().for_each(|place| new.note_change(place));
        Ok(Merged::New(new))
    }

    /// An item that is there already ignores `$patch: replace`.
    fn item(self, old: &Value, change: Change<'_>, schema: Schema<'a>) -> Outcome<Merged> {
        match change {
            Change::Patch(patch) if directive(patch)? == Some(Directive::Replace) => Ok(Merged::Same),
            _ => self.value(old, change, schema),
        }
    }

    /// Every item has the key, and no two of one list share it. `None` if nothing changes.
    fn regular(
        self,
        olds: &[Value],
        news: &[Value],
        change: Change<'_>,
        key: &str,
        schema: Schema<'a>,
    ) -> Outcome<Option<Vec<Value>>> {
        let mut untouched = FxHashMap::default();
        untouched.extend(olds.iter().filter(|_| !news.is_empty()).map(|old| (old.text_of(key), old)));
        let mut items = Vec::new();
        for new in news {
            items.extend(match untouched.remove(new.text_of(key)) {
                Some(old) => self.item(old, Change::Patch(new), schema)?.or(old),
                None => self.added(new, schema)?.or(new),
            });
        }
        let mut is_changed = !news.is_empty();
        let change = if let Change::Itself = change { change } else { Change::None };
        for (index, old) in olds.iter().enumerate() {
            if news.is_empty() || untouched.contains_key(old.text_of(key)) {
                let merged = self.value(old, change, schema)?;
                if !is_changed && !matches!(merged, Merged::Same) {
                    (is_changed, items) = (true, olds[..index].to_vec());
                }
                items.extend(is_changed.then(|| merged.or(old)).flatten());
            }
        }
        Ok(is_changed.then_some(items))
    }

    /// Kustomize loses or doubles items here, and what it deploys is what has to be checked.
    fn irregular(
        self,
        mut olds: Vec<Value>,
        news: &[Value],
        change: Change<'_>,
        keys: &[&str],
        schema: Schema<'a>,
    ) -> Outcome<Vec<Value>> {
        let identities = identities(news.iter().chain(&olds), keys);
        let is_used = |index: &usize| identities.iter().any(|identity| !identity[*index].is_empty());
        let mut used: Vec<usize> = (0..keys.len()).filter(is_used).collect();
        if used.is_empty() {
            used.extend(0..keys.len());
        }
        let mut items = Vec::new();
        for identity in &identities {
            let wanted: Vec<(&str, &str)> = used.iter().map(|&index| (keys[index], &*identity[index])).collect();
            let is_blank = wanted.iter().all(|(_, value)| value.is_empty());
            let is_it = |item: &Value| {
                let mut given = wanted.iter().filter(|(_, value)| is_blank || !value.is_empty());
                given.all(|(key, value)| item.get(key).is_some_and(|it| it.spelling() == *value))
            };
            let (at, new) = (olds.iter().position(is_it), news.iter().find(|item| is_it(item)));
            let merged = match (at.map(|at| &olds[at]), new) {
                (Some(old), Some(new)) => self.item(old, Change::Patch(new), schema)?.or(old),
                (Some(old), None) if matches!(change, Change::Itself) => self.value(old, change, schema)?.or(old),
                (Some(old), None) => self.value(old, Change::None, schema)?.or(old),
                (None, Some(new)) => self.added(new, schema)?.or(new),
                (None, None) => None,
            };
            let Some(mut merged) = merged.filter(|item| !item.is_vacant()) else {
                put(&mut olds, &wanted, None);
                continue;
            };
            for (key, value) in wanted.iter().filter(|(_, value)| !value.is_empty()) {
                if merged.get(key).is_none() {
                    merged.set(key, merged.place, Value::scalar(*value, Tag::Unset, merged.place));
                }
            }
            if let Some(at) = at {
                olds[at] = merged.clone();
            }
            put(&mut items, &wanted, Some(merged));
        }
        for old in &olds {
            old.expect(Shape::Map)?;
            let values: Vec<&str> =
                used.iter().filter_map(|&index| old.get(keys[index])).map(Value::spelling).collect();
            items.extend(std::iter::repeat_n(old.clone(), used.len() - values.len()));
            let wanted: Vec<(&str, &str)> = used.iter().map(|&index| keys[index]).zip(values).collect();
            if wanted.is_empty() {
                items.clear();
            } else if used.len() > 1 {
                put(&mut items, &wanted, None);
            }
            put(&mut items, &wanted, Some(old.clone()));
        }
        Ok(items)
    }
}

fn are_distinct(items: &[Value], key: &str) -> bool {
    let mut values: smallvec::SmallVec<[&str; 16]> = items.iter().map(|item| item.text_of(key)).collect();
    values.sort_unstable();
    values.first() != Some(&"") && values.windows(2).all(|pair| pair[0] != pair[1])
}

/// Two that agree on a key and differ only where one is empty are both completed.
fn identities<'v>(items: impl Iterator<Item = &'v Value>, keys: &[&str]) -> Vec<Identity> {
    let mut seen = FxHashSet::default();
    let all = items.map(|item| keys.iter().map(|key| item.text_of(key).into()).collect::<Identity>());
    let mut all: Vec<Identity> = all.filter(|identity| seen.insert(identity.clone())).collect();
    for first in (0..all.len()).filter(|_| keys.len() > 1) {
        let before = all[first].clone();
        for second in 0..all.len() {
            let pairs = || before.iter().zip(&all[second]);
            if pairs().any(|(a, b)| a == b) && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty()) {
                let completed: Identity = pairs().map(|(a, b)| if a.is_empty() { b } else { a }.clone()).collect();
                (all[first], all[second]) = (completed.clone(), completed);
            }
        }
    }
    all
}

/// Puts `new` in the place of each item with the `wanted` keys, or else at the end. An empty value stands for any.
fn put(items: &mut Vec<Value>, wanted: &[(&str, &str)], new: Option<Value>) {
    let has = |item: &Value, &(key, value): &(&str, &str)| {
        item.get(key).is_some_and(|it| value.is_empty() || it.spelling() == value)
    };
    let mut is_found = false;
    items.retain_mut(|item| {
        if !wanted.iter().all(|pair| has(item, pair)) {
            return !item.is_vacant();
        }
        is_found = true;
        new.as_ref().map(|new| *item = new.clone()).is_some()
    });
    items.extend(new.filter(|_| !is_found));
}
