//! Marks in a rendered object what only a deployment can tell.

use std::ops::Range;

use crate::{
    schema::{self, Object},
    source::Span,
    template::{Mark, Opening, Sort, Text, Traits},
    version::Version,
    yaml::{Kind, Node, Style},
};

/// The marks of a rendered text that make something in it unknown.
#[derive(Debug)]
pub struct Doubts {
    marks: Vec<Mark>,
    /// What has one of these is opaque.
    opaque: Traits,
    /// Other values may add to what these have written.
    is_lenient: bool,
    /// The ids of nodes that need no marks, in order.
    skipped: Vec<Range<u32>>,
}

impl Doubts {
    pub fn new(output: &Text, opaque: Traits, is_lenient: bool) -> Doubts {
        Doubts::around(&[], output, opaque, is_lenient)
    }

    /// With nothing marked inside some collections, which are in order.
    pub fn around(skipped: &[Node<'_>], output: &Text, opaque: Traits, is_lenient: bool) -> Doubts {
        let mut spans = skipped.iter().map(|node| node.span()).peekable();
        let is_outside = |mark: &&Mark| {
            while spans.next_if(|span| span.end <= mark.span.start).is_some() {}
            spans.peek().is_none_or(|span| mark.span.start <= span.start || span.end <= mark.span.end)
        };
        let matters = |mark: &&Mark| match mark.sort {
            Sort::Hole { .. } => is_lenient || mark.trace.traits.has_any(Traits::ASSUMED | Traits::UNKNOWN),
            Sort::Computed => is_lenient || mark.trace.traits.has_any(opaque | Traits::ASSUMED),
            Sort::Literal => false,
        };
        let marks = output.marks.iter().filter(matters).filter(is_outside).cloned().collect();
        Doubts {
            marks,
            opaque,
            is_lenient,
            skipped: skipped.iter().map(|node| node.id() + 1..node.ids().end).collect(),
        }
    }

    /// For judging an object. Returns false if its kind is not known.
    pub fn mark(&self, object: &mut Object<'_>, version: Version) -> bool {
        let is_unknown = |key| object.root.get(key).is_some_and(|it| self.traits(it.span()).has_any(self.opaque));
        if is_unknown("kind") {
            return false;
        } else if is_unknown("apiVersion") {
            // A helper of a missing dependency gives it, and such helpers pick the one that the cluster prefers.
            let Some(kind) = schema::preferred(object.kind, version) else { return false };
            *object = Object::new(object.file, object.root, kind.api_version, object.kind);
        }
        self.mark_values(object, self.opaque);
        let (root, text) = (object.root, object.root.source());
        let end = root.span().end as usize;
        let extent = Span::new(root.span().start as usize, text[end..].find("\n---").map_or(text.len(), |at| end + at));
        let is_item = root.parent().is_some();
        let mut nodes = root.descendants().peekable();
        let mut last = root;
        for mark in self.within(if is_item { root.span() } else { extent }) {
            if let Sort::Hole { openings, shift } = &mark.sort {
                while let Some(next) =
                    nodes.next_if(|node| start_of(*node) < mark.span.start || opens_an_item(*node, mark))
                {
                    last = next;
                }
                mark_hole(object, last, openings, *shift);
            }
        }
        true
    }

    /// For an object as it is deployed if nothing is added.
    pub fn mark_as_rendered(&self, object: &mut Object<'_>) {
        self.mark_values(object, Traits::UNKNOWN);
    }

    /// Whether what is unknown in a document may give it an `apiVersion` or a `kind`.
    pub fn may_supply_a_header(&self, text: &str, document: Span) -> bool {
        self.within(document).any(|mark| match &mark.sort {
            Sort::Hole { openings, .. } => openings.iter().any(|it| {
                it.column.is_none_or(|column| column == 0)
                    && it.key.as_deref().is_none_or(|key| matches!(key, "apiVersion" | "kind"))
            }),
            _ => {
                let line = text[..mark.span.start as usize].rsplit('\n').next().unwrap_or_default();
                mark.trace.traits.has_any(self.opaque)
                    && (line.is_empty() || line.starts_with("apiVersion") || line.starts_with("kind"))
            }
        })
    }

    /// The object is in the release's namespace, as it would be with none.
    pub fn hide_made_up_namespace(&self, object: &mut Object<'_>) {
        let namespace = object.root.get("metadata").and_then(|it| it.get("namespace"));
        if let Some(node) =
            namespace.filter(|it| it.text() == "default" && self.traits(it.span()).has_any(Traits::ASSUMED))
        {
            object.hide(node);
        }
    }

    fn within(&self, span: Span) -> impl Iterator<Item = &Mark> {
        let later = &self.marks[self.marks.partition_point(|mark| mark.span.end < span.start)..];
        let near = later.iter().take_while(move |mark| mark.span.start <= span.end);
        near.filter(move |mark| mark.span.is_empty() || mark.span.start < span.end && span.start < mark.span.end)
    }

    fn traits(&self, span: Span) -> Traits {
        let written = self.within(span).filter(|mark| matches!(mark.sort, Sort::Computed));
        written.fold(Traits::NONE, |all, mark| all | mark.trace.traits)
    }

    fn mark_values(&self, object: &mut Object<'_>, opaque: Traits) {
        let (root, is_judging) = (object.root, opaque != Traits::UNKNOWN);
        let mut skipped = self.skipped.iter().peekable();
        for node in root.descendants().skip(1).filter(|_| !self.marks.is_empty()) {
            while skipped.next_if(|ids| ids.end <= node.id()).is_some() {}
            if skipped.peek().is_some_and(|ids| ids.contains(&node.id())) {
                continue;
            }
            let head = node.key_span().unwrap_or(Span { end: node.span().start + 1, ..node.span() });
            let head = if node.key_span().is_some() || node.is_collection() { self.traits(head) } else { Traits::NONE };
            if node.key_span().is_some() && head.has_any(opaque) {
                object.make_key_opaque(node);
            }
            let parent = node.parent().filter(|_| node.key_span().is_some());
            if let Some(parent) = parent.filter(|_| is_judging && self.is_lenient && head.has_any(Traits::VALUES)) {
                object.make_partial(parent);
            }
            let own = match node.kind() {
                Kind::Null if node.span().is_empty() => rest_of_line(node),
                Kind::List | Kind::Map if node.style() == Style::Block => {
                    Span { end: node.span().start + 1, ..node.span() }
                }
                Kind::List | Kind::Map if !node.is_empty() => Span { end: node.span().start + 1, ..node.span() },
                _ => node.span(),
            };
            // A collection goes by its first sign, unless it also holds what the template itself has written.
            let last =
                || self.traits(Span { start: node.descendants().last().map_or(own, Node::span).start, ..node.span() });
            if self.traits(own).has_any(opaque) {
                let is_all_made_up = !node.is_collection() || node.is_empty() || last().has_any(opaque);
                if is_all_made_up { object.make_opaque(node) } else { object.make_partial(node) }
            }
        }
    }
}

/// From the end of a null's key, or its dash.
fn rest_of_line(node: Node<'_>) -> Span {
    let start = node.key_span().unwrap_or(node.span()).end as usize;
    Span::new(start, node.source().get(start..).and_then(|rest| rest.find('\n')).map_or(start, |at| start + at))
}

fn start_of(node: Node<'_>) -> u32 {
    node.key_span().unwrap_or(node.span()).start
}

/// The hole stands between a dash and the map that follows it.
fn opens_an_item(node: Node<'_>, hole: &Mark) -> bool {
    let before = node.source().get(..hole.span.start as usize).unwrap_or_default();
    node.index().is_some()
        && before.trim_end().ends_with('-')
        && node.source().get(before.len()..start_of(node) as usize).is_some_and(|it| it.trim().is_empty())
}

fn column_of(node: Node<'_>, offset: u32) -> u32 {
    let before = node.source().as_bytes().get(..offset as usize).unwrap_or_default();
    offset - memchr::memrchr(b'\n', before).map_or(0, |at| at as u32 + 1)
}

/// `last` is the last node that starts before the hole.
fn mark_hole(object: &mut Object<'_>, last: Node<'_>, openings: &[Opening], shift: u32) {
    let columns = || openings.iter().map(|it| (it, it.column.map(|column| column + shift)));
    let is_blank = last.is_null() || last.as_str() == Some("");
    let own = || column_of(last, start_of(last));
    let is_below =
        |(it, column): (&Opening, Option<u32>)| column.is_none_or(|at| at > own() || at == own() && it.key.is_none());
    if is_blank && (openings.is_empty() || columns().any(is_below)) {
        object.make_opaque(last);
    }
    for holder in std::iter::successors(Some(last), |node| node.parent()).filter(|node| node.is_collection()) {
        let first = holder.children().next().and_then(Node::key_span).unwrap_or(holder.span());
        let own = column_of(holder, first.start);
        let fits = |(it, column): &(&Opening, Option<u32>)| {
            holder.style() == Style::Flow || column.is_none_or(|at| at == own || it.is_computed && at <= own)
        };
        for (opening, _) in columns().filter(fits) {
            match (&opening.key, holder.kind()) {
                (Some(key), Kind::Map) if object.builtin.is_some() => object.intend(holder, key),
                (None, Kind::Map)
                    if !opening.is_computed && holder.style() != Style::Flow && opening.column.is_some() => {}
                _ => object.make_partial(holder),
            }
        }
    }
}
