//! A strategic merge patch whose target we do not have: marks what is unknown in it, so that the rest can be checked.

use crate::{
    schema::{Absence, KindDef, Object, Shape},
    version::Version,
    yaml::{Kind, Node},
};

/// False if there is nothing to check in it. A target may overrule its header, so only a kind that exists counts.
pub fn mark_patch(object: &mut Object<'_>, absence: Absence, version: Version) -> bool {
    let (root, definition) = (object.root, object.builtin);
    let is_custom = || object.group().contains('.') && KindDef::named(object.kind).is_empty();
    if !definition.map_or_else(is_custom, |it| it.versions.has(version)) {
        return false;
    }
    root.get("metadata").and_then(|it| it.get("name")).into_iter().for_each(|name| object.make_opaque(name));
    (object.needs_name, object.absence) = (false, absence);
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
