//! An object on its way through a build, with the names that it has had.

mod labels;
mod load;
mod select;

use std::{path::Path, sync::Arc};

pub use load::{check_identity, objects_in};
pub use select::{Matcher, Pattern};
use smol_str::SmolStr;

pub use super::id::{Id, or_default};
use super::{
    Outcome,
    fields::{Creation, FieldSpec, Type},
    tree::{Edited, Entry, Shape, Style, Tag, Value},
    types::Types,
};
use crate::source::Place;

/// What Kustomize remembers of an object. It keeps this in annotations, so a patch that removes those erases it.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first, each with its effective namespace.
    pub ids: Vec<Id>,
    pub prefixes: Vec<SmolStr>,
    pub suffixes: Vec<SmolStr>,
    pub needs_hash: bool,
    pub is_generated: bool,
    pub is_from_chart: bool,
    /// What made it, and each transformer since. Only kept for `buildMetadata`.
    pub maker: Option<Arc<Maker>>,
    pub transformers: Vec<Arc<Maker>>,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty() && !self.is_generated && !self.is_from_chart && self.maker.is_none()
    }
}

#[derive(Debug)]
pub struct Maker {
    pub file: Box<Path>,
    /// The generator or transformer that the file sets up. `None` for a resource.
    pub plugin: Option<Id>,
}

/// An object as it was read, before any change.
#[derive(Debug)]
pub struct Original {
    pub id: Id,
    pub extent: Place,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// Null once a patch has deleted it.
    pub root: Value,
    /// Brought up to date by [`Object::refresh`].
    pub id: Id,
    pub original: Arc<Original>,
    pub history: History,
    /// The `vars` that take their value from it.
    pub vars: Vec<SmolStr>,
    /// Something that could not be applied may add to it.
    pub is_incomplete: bool,
    /// How many [links](super::tree::Link) have been made in it.
    pub links: u16,
}

fn refresh(id: &mut Id, root: &Value, types: &Types) {
    let (api_version, kind) = (root.text_of("apiVersion"), root.text_of("kind"));
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    if id.of.kind != kind || id.of.group != group || id.of.version != version {
        id.of = Type::new(api_version, kind);
        id.is_cluster_scoped = types.is_cluster_scoped(&id.of);
    }
    for (known, key) in [(&mut id.name, "name"), (&mut id.namespace, "namespace")] {
        let text = root.get("metadata").map_or("", |metadata| metadata.text_of(key));
        if *known != text {
            *known = text.into();
        }
    }
}

impl Object {
    pub fn new(root: Value, extent: Place, types: &Types) -> Object {
        let mut id = Id::default();
        refresh(&mut id, &root, types);
        let original = Arc::new(Original { id: id.clone(), extent });
        Object { root, id, original, history: History::default(), vars: Vec::new(), is_incomplete: false, links: 0 }
    }

    pub fn refresh(&mut self, types: &Types) {
        refresh(&mut self.id, &self.root, types);
    }

    /// After a step that may have set a linked value.
    pub fn follow_links(&mut self) {
        if self.links > 0 {
            self.root.follow_links();
        }
    }

    pub fn remember_id(&mut self) {
        let namespace = self.id.effective_namespace().into();
        self.history.ids.push(Id { namespace, is_cluster_scoped: false, ..self.id.clone() });
    }

    /// The oldest that Kustomize remembers.
    pub fn first_id(&self) -> &Id {
        self.history.ids.first().unwrap_or(&self.id)
    }

    pub fn ids(&self) -> impl Iterator<Item = &Id> {
        self.history.ids.iter().chain([&self.id])
    }

    /// Whether it has or had this id. Only its present group and version count.
    pub fn answers_to(&self, wanted: &Id) -> bool {
        let is_it = |id: &Id| {
            id.name == wanted.name
                && id.of.kind == wanted.of.kind
                && id.effective_namespace() == wanted.effective_namespace()
        };
        self.ids().any(is_it) && self.id.of.group == wanted.of.group && self.id.of.version == wanted.of.version
    }

    pub fn metadata(&self, key: &str) -> Option<&Value> {
        self.root.get("metadata")?.get(key)
    }

    pub fn name_place(&self) -> Place {
        self.metadata("name").map_or(self.root.place, |name| name.place)
    }

    /// Made if it is absent or null.
    pub fn metadata_mut(&mut self) -> Option<&mut Value> {
        let place = self.root.place;
        if self.root.get("metadata").is_none_or(Value::is_null) {
            self.root.insert(Entry::new("metadata", place, Value::empty(Shape::Map, place)));
        }
        self.root.get_mut("metadata")
    }

    /// Calls `set` on each field that one of the `specs` names for this object's type.
    pub fn edit<'s>(
        &mut self,
        specs: impl IntoIterator<Item = &'s FieldSpec>,
        creation: Creation,
        mut set: impl FnMut(&Value) -> Outcome<Edited>,
    ) -> Outcome<()> {
        for spec in specs.into_iter().filter(|spec| spec.owner.covers(&self.id.of)) {
            if let Some(root) = spec.edit(&self.root, creation, &mut set)? {
                self.root = root;
            }
        }
        Ok(())
    }

    /// Makes each value of its `labels` or `annotations` a string as it is spelled, and drops the map if it is empty.
    pub fn stringify(&mut self, key: &str) {
        let is_right = |Entry { key, value, .. }: &Entry| {
            value.tag() == Some(Tag::Str) && value.style != Style::Folded && Tag::of_plain(key) == Tag::Str
        };
        let Some(old) = self.metadata(key) else { return };
        if !old.items().is_empty() || !old.entries().is_empty() && old.entries().iter().all(is_right) {
            return;
        }
        let entries = old.entries().iter().map(|it| {
            let string = Value { is_secret: it.value.is_secret, ..Value::string(it.value.spelling(), it.value.place) };
            Entry::new(it.key.clone(), it.key_place, string)
        });
        let new = Value::map(entries.collect(), old.place);
        let Some(metadata) = self.metadata_mut() else { return };
        if new.is_vacant() {
            metadata.remove(key);
        } else {
            metadata.set(key, new.place, new);
        }
    }

    /// Sets one label or annotation.
    pub fn mark(&mut self, map: &str, entry: Entry) {
        let Some(metadata) = self.metadata_mut() else { return };
        if metadata.get(map).is_none_or(Value::is_null) {
            metadata.insert(Entry::new(map, entry.key_place, Value::empty(Shape::Map, entry.key_place)));
        }
        if let Some(map) = metadata.get_mut(map) {
            map.insert(entry);
        }
    }

    /// Whether it only configures the build, which leaves it out.
    pub fn is_local_config(&self) -> bool {
        let mark = self.metadata("annotations").and_then(|all| all.get("config.kubernetes.io/local-config"));
        mark.is_some_and(|mark| mark.text() != "false")
    }
}
