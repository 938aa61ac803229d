//! Which fields of which kinds a transformer sets, and the walk to them.

mod config;
mod defaults;
mod rank;

use std::sync::Arc;

pub use config::{Config, Topic, merge_specs};
pub use defaults::standard_config;
pub use rank::{rank, usual_rank};
use smol_str::SmolStr;

use super::{
    Outcome,
    decode::Fields,
    fault,
    tree::{Edited, Entry, Shape, Value},
};
use crate::source::Place;

/// A group, version and kind. In a pattern, an empty part stands for any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    pub group: SmolStr,
    pub version: SmolStr,
    pub kind: SmolStr,
}

impl Type {
    pub fn new(api_version: &str, kind: &str) -> Type {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Type { group: group.into(), version: version.into(), kind: kind.into() }
    }

    pub fn decode(fields: Fields<'_>) -> Type {
        let [group, version, kind] = ["group", "version", "kind"].map(|key| fields.text(key).text);
        Type { group, version, kind }
    }

    pub fn covers(&self, other: &Type) -> bool {
        self.covers_as(other, &other.kind)
    }

    /// For an object that once had another kind.
    pub fn covers_as(&self, other: &Type, kind: &str) -> bool {
        let fits = |pattern: &str, part: &str| pattern.is_empty() || pattern == part;
        fits(&self.kind, kind) && fits(&self.group, &other.group) && fits(&self.version, &other.version)
    }

    /// Kustomize orders types by this text, in which an empty part comes last.
    pub fn sort_key(&self) -> String {
        let parts = [(&self.group, "~G"), (&self.version, "~V"), (&self.kind, "~K")];
        parts.map(|(part, empty)| if part.is_empty() { empty } else { part }).join("_")
    }
}

#[derive(Clone, Debug)]
pub struct FieldSpec {
    pub owner: Type,
    pub path: SmolStr,
    /// The keys on the way. A list is entered without a step of its own; `[]` after a key only forbids creating it.
    steps: Arc<[SmolStr]>,
    pub creates: bool,
    /// Where the user wrote it.
    pub place: Option<Place>,
}

/// What to put where a field is missing, and the place of the entry that asks for it.
pub type Creation = Option<(Shape, Place)>;

impl FieldSpec {
    pub fn new(owner: Type, path: &str) -> FieldSpec {
        FieldSpec { owner, path: path.into(), steps: split_path(path, '/').into(), creates: false, place: None }
    }

    pub fn creating(self) -> FieldSpec {
        FieldSpec { creates: true, ..self }
    }

    pub fn decode(fields: Fields<'_>) -> FieldSpec {
        let path = fields.only("a field's entry", "group version kind path create").text("path");
        FieldSpec {
            creates: fields.flag("create"),
            place: Some(path.place),
            ..FieldSpec::new(Type::decode(fields), &path)
        }
    }

    /// Calls `set` on each field that the path leads to, whatever the type of `root`.
    pub fn edit(
        &self,
        root: &Value,
        creation: Creation,
        set: &mut dyn FnMut(&Value) -> Outcome<Edited>,
    ) -> Outcome<Edited> {
        self.descend(root, &self.steps, creation.filter(|_| self.creates), set)
    }

    fn descend(
        &self,
        value: &Value,
        steps: &[SmolStr],
        creation: Creation,
        set: &mut dyn FnMut(&Value) -> Outcome<Edited>,
    ) -> Outcome<Edited> {
        let Some((step, rest)) = steps.split_first() else { return set(value) };
        if value.shape() == Shape::List {
            return value.with_children(|_, item| self.descend(item, steps, creation, set));
        }
        value.expect(Shape::Map)?;
        let key = step.strip_suffix("[]").unwrap_or(step);
        if value.is_null() {
            return Ok(None);
        } else if key.is_empty() {
            return Err(fault(self.place.unwrap_or(value.place), "this path has an empty step").into());
        }
        let (old, is_list) = (value.get(key), key.len() < step.len());
        let created = match (old, creation) {
            (Some(old), _) if !old.is_null() => None,
            (Some(null), _) if is_list => Some(Value::empty(Shape::List, null.place)),
            (_, Some((shape, place))) if !is_list => {
                Some(Value::empty(if rest.is_empty() { shape } else { Shape::Map }, place))
            }
            _ => None,
        };
        let Some(child) = created.as_ref().or(old) else { return Ok(None) };
        let Some(new) = self.descend(child, rest, creation, set)?.or(created) else { return Ok(None) };
        let mut copy = value.clone();
        match copy.get_mut(key) {
            Some(child) => *child = new,
            None => copy.insert(Entry::new(key, new.place, new)),
        }
        Ok(Some(copy))
    }
}

/// A backslash keeps the separator after it in the key.
pub fn split_path(path: &str, separator: char) -> Vec<SmolStr> {
    let mut steps: Vec<SmolStr> = Vec::new();
    for part in path.strip_prefix(separator).unwrap_or(path).split(separator) {
        match steps.pop_if(|last| last.ends_with('\\')) {
            Some(last) => steps.push(format!("{}{separator}{part}", &last[..last.len() - 1]).into()),
            None => steps.push(part.into()),
        }
    }
    steps
}
