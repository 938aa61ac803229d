//! Finds the line of the resource or patch that set a rendered value.

use std::borrow::Cow;

use super::{
    assembly::{Assembly, Change, Item, Spot, metadata},
    reader::items,
};
use crate::{
    source::{Place, Span},
    yaml::{Kind, Node},
};

/// The keys that tell the items of a list apart, most telling first.
const IDENTITY_KEYS: [&str; 7] = ["mountPath", "devicePath", "containerPort", "port", "name", "ip", "topologyKey"];

pub struct Trace {
    /// What set the value; for a map or list, what changed it last.
    pub place: Place,
    /// `place` is the very field, not just the nearest to it that was found.
    pub is_exact: bool,
    /// The same field in the resource, which is to blame instead if it is wrong there already.
    pub original: Option<Place>,
    /// The nearest field in the resource.
    pub resource: Place,
    /// The last patch that reaches into the map or list around the field.
    pub patch: Option<Place>,
    /// `Kind/namespace/name` as the resource has them, which is the same in every overlay.
    pub label: String,
}

/// How far the resource, or one change to it, follows the way to a rendered node.
#[derive(Clone, Copy)]
struct Hit<'a> {
    spot: Spot<'a>,
    /// How many steps of the way it lacks.
    missing: usize,
    /// Nothing that came before is left here.
    replaces: bool,
}

/// `root` is the rendered object, and `field` the path that the finding at `span` is about.
pub fn trace(assembly: &Assembly<'_>, root: Node<'_>, span: Span, field: Option<&str>) -> Option<Trace> {
    let target = node_at(root, span, field);
    let mut way: Vec<Node<'_>> = std::iter::successors(Some(target), |node| node.parent()).collect();
    way.pop();
    way.reverse();
    let item = item_of(assembly, root)?;

    let mut changes = Vec::new();
    for hit in item.changes.iter().rev().filter_map(|&change| reach(change, &way, item)) {
        changes.push(hit);
        if hit.replaces {
            break;
        }
    }
    let resource = follow(item.origin, &way, true);
    let original =
        Some(resource).filter(|it| it.missing == 0 && !item.is_generated && !changes.iter().any(|it| it.replaces));
    let exact = || changes.iter().copied().filter(|hit| hit.missing == 0);
    let is_same = |hit: &Hit<'_>| {
        !hit.spot.node.is_collection() && hit.spot.node.text() == target.text() || hit.spot.node.same_value(target)
    };

    let (culprit, is_shared) = if target.is_collection() {
        let absent = field.and_then(|it| it.strip_prefix(&target.path_from(root))).map(|it| it.trim_start_matches('.'));
        match absent.and_then(|name| item.changes.iter().rev().find_map(|&it| removal(it, &way, name))) {
            Some(spot) => (Some(Hit { spot, missing: 0, replaces: true }), false),
            None => {
                let first = original.or(exact().next_back());
                let alters =
                    |hit: &Hit<'_>| hit.replaces || first.is_some_and(|it| alters(hit.spot.node, it.spot.node));
                (exact().find(alters).or(first), true)
            }
        }
    } else {
        // A patch that repeats a value, as it must to name an item, did not set it.
        let first = exact().chain(original).skip_while(|hit| !is_same(hit)).take_while(is_same).last();
        (first.or(exact().chain(original).next()), first.is_none() || original.is_some_and(|it| is_same(&it)))
    };
    let nearest = || changes.iter().copied().chain([resource]).rev().min_by_key(|hit| hit.missing).unwrap_or(resource);
    let is_on_key = target.key_span() == Some(span);
    let place = |hit: Hit<'_>| if is_on_key && hit.missing == 0 { hit.spot.key_place() } else { hit.spot.place() };
    let parts = [Some(item.kind), metadata(item.origin.node, "namespace"), item.names.first().map(String::as_str)];
    Some(Trace {
        place: place(culprit.unwrap_or_else(nearest)),
        is_exact: culprit.is_some_and(|hit| target.is_collection() || is_same(&hit)),
        original: original.filter(|_| is_shared).map(place),
        resource: place(resource),
        patch: changes.iter().find(|hit| hit.missing <= 1).map(|&hit| place(hit)),
        label: parts.into_iter().flatten().map(|part| format!("{part:.253}")).collect::<Vec<_>>().join("/"),
    })
}

/// A map and its first entry are shown at one span, so the field's path has to tell them apart.
fn node_at<'a>(root: Node<'a>, span: Span, field: Option<&str>) -> Node<'a> {
    let mut shown = root.descendants().filter(|node| node.highlight() == span || node.key_span() == Some(span));
    let outermost = shown.next();
    let is_on_the_way = |node: &Node<'_>| {
        let rest = field.and_then(|field| field.strip_prefix(&node.path_from(root)));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let around = || root.descendants().filter(|node| node.span().contains(span)).last();
    shown.filter(is_on_the_way).last().or(outermost).or_else(around).unwrap_or(root)
}

fn item_of<'s, 'a>(assembly: &'s Assembly<'a>, rendered: Node<'_>) -> Option<&'s Item<'a>> {
    let (kind, name) = (rendered.get_str("kind")?, metadata(rendered, "name").unwrap_or_default());
    let unhashed = name.rsplit_once('-').map_or(name, |(stem, _)| stem);
    let has_name =
        |item: &&Item<'_>| item.names.last().is_some_and(|it| it == name || item.is_generated && it == unhashed);
    let of_kind = assembly.items.iter().filter(|item| item.kind == kind);
    let is_named = of_kind.clone().any(|item| has_name(&item));
    let likeness =
        |item: &&Item<'_>| (item.namespace == metadata(rendered, "namespace"), likeness(item.origin.node, rendered));
    of_kind.filter(|item| !is_named || has_name(item)).rev().max_by_key(likeness)
}

/// How many scalars two trees share.
fn likeness(a: Node<'_>, b: Node<'_>) -> usize {
    match (a.kind(), b.kind()) {
        (Kind::Map, Kind::Map) => a.children().take(64).filter_map(|it| Some(likeness(it, b.get(it.key())?))).sum(),
        (Kind::List, Kind::List) => a.children().zip(b.children()).map(|(a, b)| likeness(a, b)).sum(),
        _ => usize::from(!a.is_collection() && !b.is_collection() && a.text() == b.text()),
    }
}

/// The item of `list` that is `item` of another list. In a resource, one that a patch renamed is known by its position.
pub(super) fn counterpart<'a>(list: Node<'a>, item: Node<'_>, is_resource: bool) -> Option<Node<'a>> {
    let identity = IDENTITY_KEYS.iter().find_map(|key| item.get(key).filter(|value| !value.is_collection()));
    let is_it = |candidate: Node<'_>, other: Node<'_>| match identity {
        Some(identity) => candidate.get(identity.key()).map(Node::text) == other.get(identity.key()).map(Node::text),
        None => likeness(candidate, other) > 0 || candidate.same_value(other),
    };
    let rank = |it: &Node<'_>| (it.same_value(item), likeness(*it, item), it.index() == item.index());
    list.children().filter(|&candidate| is_it(candidate, item)).max_by_key(rank).or_else(|| {
        let (at_index, siblings) = (list.children().nth(item.index()?)?, item.parent()?);
        let is_unclaimed = !siblings.children().any(|other| is_it(at_index, other));
        (is_resource && is_unclaimed && at_index.kind() == item.kind()).then_some(at_index)
    })
}

fn follow<'a>(start: Spot<'a>, way: &[Node<'_>], is_resource: bool) -> Hit<'a> {
    let mut hit = Hit { spot: start, missing: way.len(), replaces: false };
    for &step in way {
        let node = hit.spot.node;
        let next = match step.index() {
            Some(_) if node.kind() == Kind::List => counterpart(node, step, is_resource),
            Some(_) => None,
            None => node.get(step.key()),
        };
        let Some(next) = next else { break };
        let replaces = hit.replaces || next.kind() == Kind::List && next.same_value(step);
        hit = Hit { spot: start.at(next), missing: hit.missing - 1, replaces };
    }
    hit
}

fn reach<'a>(change: Change<'a>, way: &[Node<'_>], item: &Item<'_>) -> Option<Hit<'a>> {
    let whole = |spot, replaces| Hit { spot, missing: 0, replaces };
    match change {
        // The header of a patch says what it applies to.
        Change::Merge(_) if is_header(way) => None,
        Change::Merge(patch) => Some(follow(patch, way, false)),
        Change::Operation(operation) => {
            let (path, value) = (operation.node.get("path")?, operation.node.get("value"));
            let tokens = pointer(path.text());
            let shared = shared_steps(&tokens, way, value);
            match value.filter(|_| operation.node.get_str("op") != Some("test")) {
                Some(value) if shared == tokens.len() => {
                    let hit = follow(operation.at(value), &way[shared..], true);
                    Some(Hit { replaces: hit.missing == 0, ..hit })
                }
                _ if shared == way.len() && tokens.len() == shared + 1 => Some(whole(operation.at(path), false)),
                _ => Some(Hit { spot: operation.at(path), missing: (way.len() - shared).max(1), replaces: false }),
            }
        }
        Change::Setting(entry) => setting(entry.node, way, item).map(|node| whole(entry.at(node), false)),
        Change::Generator(generator) => generated(generator.node, way).map(|node| whole(generator.at(node), true)),
        Change::Replacement(_) | Change::Unseen => None,
    }
}

fn is_header(way: &[Node<'_>]) -> bool {
    match way {
        [only] => matches!(only.key(), "apiVersion" | "kind"),
        [outer, inner] => outer.key() == "metadata" && matches!(inner.key(), "name" | "namespace"),
        _ => false,
    }
}

/// The steps of a JSON pointer.
pub(super) fn pointer(path: &str) -> Vec<Cow<'_, str>> {
    let unescape = |it: &str| it.replace("~1", "/").replace("~0", "~");
    path.split('/')
        .skip(1)
        .map(|token| if token.contains('~') { unescape(token).into() } else { token.into() })
        .collect()
}

/// Later operations may move an item that this one adds, so it is known by its `value` instead of its index.
fn shared_steps(tokens: &[Cow<'_, str>], way: &[Node<'_>], value: Option<Node<'_>>) -> usize {
    let is_shared = |(depth, (token, step)): &(usize, (&Cow<'_, str>, &Node<'_>))| match (step.index(), value) {
        (None, _) => *token == step.key(),
        (Some(_), Some(value)) if depth + 1 == tokens.len() => {
            step.parent().and_then(|list| counterpart(list, value, false)).is_some_and(|it| it.id() == step.id())
        }
        (Some(index), _) => token.parse() == Ok(index),
    };
    tokens.iter().zip(way).enumerate().take_while(is_shared).count()
}

/// The place in a patch that takes the field `name` out of the map at the end of `way`.
fn removal<'a>(change: Change<'a>, way: &[Node<'_>], name: &str) -> Option<Spot<'a>> {
    match change {
        Change::Merge(patch) => {
            let map = Some(follow(patch, way, false)).filter(|hit| hit.missing == 0)?.spot.node;
            map.get(name).filter(|it| it.is_null() || it.get_str("$patch") == Some("delete")).map(|it| patch.at(it))
        }
        Change::Operation(operation) if operation.node.get_str("op") == Some("remove") => {
            let path = operation.node.get("path")?;
            let tokens = pointer(path.text());
            let is_it = tokens.len() == way.len() + 1 && shared_steps(&tokens, way, None) == way.len();
            (is_it && tokens[way.len()] == name).then_some(operation.at(path))
        }
        _ => None,
    }
}

/// Whether a patch adds, removes or sets something directly in a map or list, rather than deeper down.
fn alters(patch: Node<'_>, earlier: Node<'_>) -> bool {
    !patch.is_collection()
        || patch.children().any(|child| match child.index() {
            Some(_) => counterpart(earlier, child, false).is_none(),
            None => earlier.get(child.key()).is_none_or(|old| !child.is_collection() && !old.same_value(child)),
        })
}

/// The value in an entry of a kustomization that ends up at the end of `way`.
fn setting<'a>(entry: Node<'a>, way: &[Node<'_>], item: &Item<'_>) -> Option<Node<'a>> {
    let (target, outer) = (way.last()?, way.last()?.parent()?.key());
    let is_name = way.len() == 2 && outer == "metadata" && target.key() == "name";
    let has_text = |node: &Node<'_>| !node.is_collection() && node.text() == target.text();
    match (entry.key().to_ascii_lowercase().as_str(), outer) {
        ("namespace", _) => Some(entry).filter(|it| has_text(it) && (target.key() == "namespace" || is_name)),
        ("nameprefix" | "namesuffix", _) => is_name.then_some(entry),
        ("commonlabels" | "labels", "labels" | "matchLabels" | "selector") | ("commonannotations", "annotations") => {
            entry.descendants().find(|pair| pair.key() == target.key() && has_text(pair))
        }
        ("replicas", "spec") if target.key() == "replicas" => {
            let is_for_item = |it: &Node<'_>| item.names.iter().any(|name| it.get_str("name") == Some(name));
            entry.children().find(is_for_item)?.get("count")
        }
        ("images", _) if target.key() == "image" => {
            let is_part = |part: &Node<'_>| part.key() != "name" && target.text().contains(part.text());
            let is_for_image = |it: &Node<'_>| {
                it.get_str("newName").or(it.get_str("name")).is_some_and(|name| target.text().starts_with(name))
            };
            entry.children().find(is_for_image)?.children().filter(is_part).last()
        }
        _ => None,
    }
}

/// The part of a generator's entry that ends up at the end of `way`.
fn generated<'a>(generator: Node<'a>, way: &[Node<'_>]) -> Option<Node<'a>> {
    let keys: Vec<&str> = way.iter().map(|step| step.key()).collect();
    match keys[..] {
        ["data" | "binaryData", key] => {
            let has_key = |entry: &Node<'_>| match entry.text().split_once('=') {
                Some((name, _)) => name == key,
                None => entry.text().rsplit('/').next() == Some(key),
            };
            items(generator, "literals")
                .chain(items(generator, "files"))
                .find(has_key)
                .or(items(generator, "envs").next())
        }
        ["metadata", map @ ("labels" | "annotations"), key] => generator.get("options")?.get(map)?.get(key),
        ["metadata", key] | [key @ "type"] => generator.get(key),
        _ => None,
    }
}
