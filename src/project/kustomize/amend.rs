//! For an overlay that is not rendered: marks what a build could still change, so that the rest can be checked.

use rustc_hash::FxHashMap;

use super::{
    assembly::{Assembly, Change},
    reader::items,
    trace::{counterpart, pointer},
};
use crate::{
    schema::{Absence, KindDef, Object, Shape},
    source::FileId,
    version::Version,
    yaml::{Kind, Node},
};

/// What may become of the objects of one file, by document and by the id of the object's root.
#[derive(Debug, Default)]
pub struct Amendments {
    objects: FxHashMap<(usize, u32), Marks>,
    /// The documents that are patches with a `target`, with the kind that it names. Their own header means nothing.
    targets: FxHashMap<usize, Option<String>>,
}

#[derive(Debug, Default)]
struct Marks {
    opaque: Vec<u32>,
    partial: Vec<u32>,
    is_open: bool,
}

/// By file. The inline patches of a kustomization are not among them.
pub fn amendments(assembly: &Assembly<'_>) -> FxHashMap<FileId, Amendments> {
    let mut all: FxHashMap<FileId, Amendments> = FxHashMap::default();
    for item in assembly.items.iter().filter(|item| !item.is_generated) {
        let root = item.origin.node;
        let marks = all.entry(item.origin.file).or_default().objects.entry((item.origin.part, root.id())).or_default();
        item.changes.iter().for_each(|&change| marks.add(root, change));
    }
    for patch in assembly.patches.iter().filter(|patch| patch.root.file != patch.entry.file) {
        if let Some(target) = patch.target {
            let kind = target.get_str("kind").map(str::to_owned);
            all.entry(patch.root.file).or_default().targets.insert(patch.root.part, kind);
        }
    }
    all
}

impl Amendments {
    pub fn mark_resource(&self, object: &mut Object<'_>, part: usize) {
        mark_retyped(object);
        let root = object.root;
        let Some(marks) = self.objects.get(&(part, root.id())) else {
            object.absence = Absence::Unknown;
            return;
        };
        marks.opaque.iter().for_each(|&id| object.make_opaque(root.with_id(id)));
        marks.partial.iter().for_each(|&id| object.make_partial(root.with_id(id)));
        if marks.is_open {
            object.absence = Absence::Unknown;
        }
    }
}

/// Marks a strategic merge patch. False if there is nothing to check in it. With no `amendments`, a target may exist.
pub fn mark_patch(object: &mut Object<'_>, amendments: Option<&Amendments>, part: usize, version: Version) -> bool {
    let (root, definition) = (object.root, object.builtin);
    let target = amendments.map_or(Some(&None), |it| it.targets.get(&part));
    if let Some(kind) = target {
        // Without a target that says otherwise, a custom kind is the one that the patch is for.
        let is_custom = amendments.is_none() && object.group().contains('.') && KindDef::named(object.kind).is_empty();
        let is_served = definition.map_or(is_custom, |it| it.versions.has(version));
        if !is_served || kind.as_ref().is_some_and(|it| it != object.kind) {
            return false;
        }
        root.get("metadata").and_then(|it| it.get("name")).into_iter().for_each(|name| object.make_opaque(name));
        object.needs_name = false;
    }
    object.absence = if amendments.is_some() { Absence::Patch } else { Absence::Unknown };
    mark_retyped(object);
    mark_merged(object, root, definition.map(|it| Shape::Struct(it.type_id)), version);
    for node in root.descendants() {
        let is_directive = ["$patch", "$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/"];
        // A null removes a field, and an item that holds only a directive is no item.
        if node.is_null() || is_directive.iter().any(|directive| node.key().starts_with(directive)) {
            object.hide(node);
        }
        if node.get_str("$patch").is_some_and(|action| action == "delete" || node.len() == 1) {
            object.make_opaque(node);
        }
    }
    root.get_str("$patch") != Some("delete")
}

/// Unlike a server-side apply, Kustomize merges every map that is not inside a list that it replaces.
fn mark_merged(object: &mut Object<'_>, node: Node<'_>, shape: Option<Shape>, version: Version) {
    if node.is_collection() {
        object.make_partial(node);
    }
    for child in node.children() {
        let (inner, is_atomic) = match shape {
            Some(Shape::Struct(type_id)) => {
                type_id.field(child.key(), version).map(|it| (it.shape, it.is_atomic)).unzip()
            }
            Some(Shape::List(inner) | Shape::Map(inner)) => (Some(*inner), Some(false)),
            _ => (None, None),
        };
        if child.kind() != Kind::List || is_atomic == Some(false) {
            mark_merged(object, child, inner, version);
        }
    }
}

/// Kustomize reads `yes` and `on` as strings, quotes every annotation, and fills in `$(NAME)` from any `vars`.
fn mark_retyped(object: &mut Object<'_>) {
    let annotations = object.root.get("metadata").and_then(|metadata| metadata.get("annotations"));
    let is_word = |node: &Node<'_>| {
        node.kind() == Kind::Bool
            && !node.text().eq_ignore_ascii_case("true")
            && !node.text().eq_ignore_ascii_case("false")
            || node.text().contains("$(")
    };
    let retyped = annotations.into_iter().flat_map(Node::children).filter(|value| value.kind() != Kind::Str);
    object.root.descendants().filter(is_word).chain(retyped).for_each(|node| object.make_opaque(node));
}

impl Marks {
    fn add(&mut self, root: Node<'_>, change: Change<'_>) {
        match change {
            Change::Merge(patch) => {
                for entry in patch.node.children().filter(|entry| !["apiVersion", "kind"].contains(&entry.key())) {
                    self.merge_entry(root, entry);
                }
            }
            Change::Operation(operation) => {
                for key in ["path", "from"] {
                    operation.node.get_str(key).into_iter().for_each(|path| self.operate(root, path));
                }
            }
            Change::Setting(entry) => self.set(root, entry.node),
            Change::Replacement(target) => {
                self.is_open |= target.node.get("options").is_some_and(|options| options.get("create").is_some());
                let paths: Vec<&str> = items(target.node, "fieldPaths").map(Node::text).collect();
                let is_named =
                    |key: &str| paths.iter().any(|path| last_key_is(path, key)) || paths.is_empty() && key == "name";
                self.opaque.extend(root.descendants().filter(|node| is_named(node.key())).map(Node::id));
            }
            Change::Generator(_) => self.opaque.extend(root.get("data").map(Node::id)),
            Change::Unseen => self.is_open = true,
        }
    }

    fn merge_entry(&mut self, map: Node<'_>, entry: Node<'_>) {
        match map.get(entry.key()) {
            Some(value) => self.merge(value, entry),
            None if entry.key() == "$patch" => self.opaque.push(map.id()),
            None => self.partial.push(map.id()),
        }
    }

    fn merge(&mut self, node: Node<'_>, patch: Node<'_>) {
        match (node.kind(), patch.kind()) {
            (Kind::Map, Kind::Map) => patch.children().for_each(|entry| self.merge_entry(node, entry)),
            (Kind::List, Kind::List) if is_merged_by_key(node.key()) => {
                self.partial.push(node.id());
                for item in patch.children() {
                    match counterpart(node, item, false) {
                        Some(same) => self.merge(same, item),
                        None if item.get("$patch").is_some() => self.opaque.push(node.id()),
                        None => {}
                    }
                }
            }
            _ if node.same_value(patch) => {}
            _ => self.opaque.push(node.id()),
        }
    }

    fn operate(&mut self, root: Node<'_>, path: &str) {
        let mut node = root;
        for token in pointer(path) {
            let index = token.parse().ok().filter(|_| node.kind() == Kind::List);
            match index.map_or_else(|| node.get(&token), |index| node.children().nth(index)) {
                Some(child) => node = child,
                None if node.is_collection() => return self.partial.push(node.id()),
                None => break,
            }
        }
        self.opaque.push(node.id());
        self.partial.extend(node.parent().filter(|parent| parent.kind() == Kind::List).map(Node::id));
    }

    fn set(&mut self, root: Node<'_>, entry: Node<'_>) {
        let setting = entry.key().to_ascii_lowercase();
        let sets_label = |key: &str| entry.descendants().any(|label| label.key() == key);
        for node in root.descendants() {
            let (key, outer_key) = (node.key(), node.parent().map_or("", Node::key));
            let holds_labels = |key| matches!(key, "labels" | "matchLabels" | "selector");
            let lacks = |name| node.get(name).is_none_or(Node::is_null);
            let (is_opaque, is_partial) = match setting.as_str() {
                "namespace" => (key == "namespace", outer_key == "subjects" || key == "service"),
                "nameprefix" | "namesuffix" => {
                    (key == "name" && node.text().trim_matches(['-', '.']) != node.text(), false)
                }
                "commonlabels" | "labels" => (
                    holds_labels(outer_key) && sets_label(key),
                    holds_labels(key)
                        || key == "podSelector"
                        || key == "spec" && !lacks("template") && lacks("selector")
                        || key == "template" && lacks("metadata")
                        || key == "metadata" && outer_key == "template",
                ),
                "images" => (key == "image", false),
                "replicas" => (key == "replicas", false),

                _ => return,
            };
            self.opaque.extend(is_opaque.then_some(node.id()));
            self.partial.extend(is_partial.then_some(node.id()));
        }
    }
}

/// Lists whose items a patch leaves in place. Any other list may be replaced whole.
fn is_merged_by_key(name: &str) -> bool {
    matches!(
        name,
        "containers" | "initContainers" | "env" | "volumes" | "volumeMounts" | "imagePullSecrets" | "webhooks"
    )
}

/// Whether the last key in a path such as `spec.hosts.0` or `metadata.annotations.[a.b/c]` is `key`.
fn last_key_is(path: &str, key: &str) -> bool {
    let path = path.trim_end_matches(|c: char| c.is_ascii_digit() || ".*]".contains(c));
    let key = key.trim_end_matches(|c: char| c.is_ascii_digit());
    !key.is_empty() && path.strip_suffix(key).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '[']))
}
