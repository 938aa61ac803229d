//! The objects of a build as text, and the way from that text back to the lines that set each key and value.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    objects::{Object, Original},
    tree::{Value, print},
};
use crate::{
    diagnostic::Finding,
    source::{Place, Span},
    yaml::{self, Node},
};

/// How much of each object a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Whole,
    /// A step that could not be taken may add to them, so what they lack is unknown.
    Incomplete,
    /// They are patches for objects that lie in a gap.
    Patch,
}

pub struct Printed {
    pub standing: Standing,
    pub text: String,
    pub map: SourceMap,
}

/// It costs a clean build nothing: it holds the trees, and the way through one is only looked for when it is asked.
#[derive(Clone, Default)]
pub struct SourceMap(Vec<(Value, Arc<Original>)>);

pub struct Trace {
    /// What set the key or value. For a map or list, the last patch that changed what it holds, if any did.
    pub place: Place,
    /// The same, but where a map or list was written. That is to blame instead if it is wrong there already.
    pub own: Place,
    /// The nearest field in the resource.
    pub resource: Place,
    /// The last patch that changed the map or list around the field.
    pub patch: Option<Place>,
    /// The nearest value on the way to the field that the build set, such as the `type` that forbids it.
    pub neighbour: Option<Place>,
    /// `Kind/namespace/name` as the resource has them, which is the same in every overlay.
    pub label: String,
    /// The value, if it was copied out of a Secret.
    pub secret: Option<String>,
}

impl Printed {
    pub(super) fn new(standing: Standing, objects: Vec<Object>, faults: &mut Vec<Finding>) -> Printed {
        let (mut text, mut map) = (String::with_capacity(objects.len() * 512), Vec::with_capacity(objects.len()));
        for object in objects {
            let start = text.len();
            text.push_str(if start == 0 { "" } else { "---\n" });
            if let Err(fault) = print(&object.root, &mut text, faults) {
                faults.push(*fault);
                text.truncate(start);
                break;
            }
            map.push((object.root, object.original));
        }
        Printed { standing, text, map: SourceMap(map) }
    }
}

impl SourceMap {
    /// Each of `spots` is a span in `text`, and the path of the field that a finding there is about.
    pub fn trace<'f>(&self, text: &str, spots: impl Iterator<Item = (Span, Option<&'f str>)>) -> Vec<Option<Trace>> {
        let (parts, mut documents) = (yaml::split(text), FxHashMap::default());
        let trace = |(span, field): (Span, Option<&str>)| {
            let index = parts.partition_point(|part| part.span.start <= span.start).checked_sub(1)?;
            let document = documents.entry(index).or_insert_with(|| yaml::parse(text, &parts[index]).ok()).as_ref()?;
            let (root, original) = self.0.get(index)?;
            Some(trace(root, original, node_at(document.root(), span, field), span))
        };
        spots.map(trace).collect()
    }
}

fn trace(root: &Value, original: &Original, target: Node<'_>, span: Span) -> Trace {
    let is_original = |place: &Place| place.file == original.extent.file && original.extent.span.contains(place.span);
    let mut way: Vec<Node<'_>> = std::iter::successors(Some(target), |node| node.parent()).collect();
    way.pop();
    let (mut value, mut key_place, mut resource, mut patch) = (root, None, root.place, None);
    let mut neighbour = None;
    for step in way.into_iter().rev() {
        let entry = value.entry(step.key());
        let Some(child) = step.index().map_or(entry.map(|it| &it.value), |index| value.items().get(index)) else {
            break;
        };
        let mut beside = value.entries().iter().map(|it| &it.value).filter(|it| it.tag().is_some());
        neighbour = beside.find(|it| !is_original(&it.place)).map(|it| it.place).or(neighbour);
        (patch, key_place, value) = (value.changed_at(), entry.map(|entry| entry.key_place), child);
        resource = [Some(child.place), key_place].into_iter().flatten().find(is_original).unwrap_or(resource);
    }
    let is_on_key = !target.is_collection() && target.key_span() == Some(span);
    let own = key_place.filter(|_| is_on_key).unwrap_or(value.place);
    Trace {
        place: value.changed_at().unwrap_or(own),
        own,
        resource: Some(own).filter(is_original).unwrap_or(resource),
        patch,
        neighbour,
        label: original.id.to_string(),
        secret: value.is_secret.then(|| value.text().into()),
    }
}

/// A map and its first entry are shown at one span, so the field's path has to tell them apart.
fn node_at<'a>(root: Node<'a>, span: Span, field: Option<&str>) -> Node<'a> {
    let holds = |node: &Node<'_>| node.span().contains(span) || node.key_span().is_some_and(|key| key.contains(span));
    let way: Vec<Node<'a>> = std::iter::successors(Some(root), |node| node.children().find(holds)).collect();
    let mut shown = way.iter().filter(|node| node.highlight() == span || node.key_span() == Some(span));
    let outermost = shown.next();
    let is_on_the_way = |node: &&Node<'_>| {
        let rest = field.and_then(|field| field.strip_prefix(&node.path_from(root)));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    *shown.rfind(is_on_the_way).or(outermost).or(way.last()).unwrap_or(&root)
}
