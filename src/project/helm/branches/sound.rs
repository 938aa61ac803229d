//! Remembers the parts of objects that had no flaw, since a switch leaves most of an object as it was.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{source::Span, yaml::Node};

/// Digests of collections, each with the kind of its object and its path there.
#[derive(Default)]
pub struct SoundParts(FxHashSet<u64>);

/// The collections of one object.
#[derive(Default)]
pub struct Parts<'a> {
    /// The outermost that are known to be sound, in order.
    pub sound: Vec<Node<'a>>,
    new: Vec<(u64, Span)>,
}

impl SoundParts {
    pub fn sort<'a>(&self, root: Node<'a>) -> Parts<'a> {
        let mut parts = Parts::default();
        // The items of a list of objects have kinds of their own.
        if !root.has_key("items") {
            let path = FxBuildHasher.hash_one((root.get_str("apiVersion"), root.get_str("kind")));
            self.sort_below(root, path, &mut parts);
        }
        parts
    }

    fn sort_below<'a>(&self, holder: Node<'a>, path: u64, parts: &mut Parts<'a>) {
        for node in holder.children().filter(|node| node.is_collection()) {
            let (key, span) = (node.key_span(), node.span());
            let path = FxBuildHasher.hash_one((path, key.map(|_| node.key())));
            let digest = FxBuildHasher.hash_one((path, node.source().get(span.range()), node.ids().len()));
            if self.0.contains(&digest) {
                parts.sound.push(node);
            } else {
                parts.new.push((digest, Span { start: key.unwrap_or(span).start, ..span }));
                self.sort_below(node, path, parts);
            }
        }
    }

    /// Keeps the new parts in which none of the flaws lies.
    pub fn add(&mut self, parts: Parts<'_>, flaws: &[Span]) {
        let is_sound = |span: &Span| flaws.iter().all(|flaw| flaw.end < span.start || span.end < flaw.start);
        self.0.extend(parts.new.iter().filter(|(_, span)| is_sound(span)).map(|(digest, _)| digest));
    }
}
