//! Grows a tree from any reader's events, and settles keys, aliases and merges as kubectl does.

use rustc_hash::FxHashMap;

use super::{
    Kind, MAX_DEPTH, Node, Oddity, Style, SyntaxError, key_bit, key_hash, scalar,
    slots::Slots,
    tree::{DECODED, Document, Slot, Text},
};
use crate::source::Span;

/// The most nodes of one tree. With the aliases and the nesting that may follow a check, they fit in 2^24 slots.
const MAX_NODES: usize = if cfg!(test) { 1_500_000 } else { 15_000_000 };
/// The most nodes that the aliases of one document may expand to.
const MAX_ALIASED_NODES: usize = 1_000_000;
/// The most text, which is not copied but is checked once for each alias.
const MAX_ALIASED_BYTES: usize = 64 << 20;
/// Up to this many entries, comparing every pair of keys beats hashing them.
const SMALL_MAP: u32 = 24;

struct Open {
    id: u32,
    is_map: bool,
    children: u32,
    /// One bit for each key seen, by a cheap hash: most maps prove free of duplicates without a comparison.
    seen: [u32; 8],
    key_bits: u32,
    may_repeat: bool,
    merge_key: Option<Span>,
}

pub(super) struct Builder<'t> {
    document: Document<'t>,
    open: Vec<Open>,
    /// The key that the next node stands under, and its hash.
    key: (Text, Span, u8),
    aliased_nodes: usize,
    aliased_bytes: usize,
}

impl<'t> Builder<'t> {
    pub fn new(text: &'t str, expected_bytes: usize) -> Builder<'t> {
        let slots = Slots::with_room(expected_bytes / 16 + 1);
        let document = Document {
            text,
            decoded: String::new(),
            slots,
            large_maps: Default::default(),
            oddities: Vec::new(),
            is_json: false,
        };
        Builder { document, open: Vec::with_capacity(16), key: Default::default(), aliased_nodes: 0, aliased_bytes: 0 }
    }

    pub fn finish(mut self, at: usize) -> Document<'t> {
        if self.document.slots.is_empty() {
            self.push(Text::default(), Span::new(at, at), Kind::Null, Style::Plain);
        }
        self.document
    }

    pub fn next_id(&self) -> u32 {
        self.document.slots.len() as u32
    }

    /// Readers ask this after each child of a collection.
    #[inline(always)]
    pub fn has_room(&self, at: usize) -> Result<(), SyntaxError> {
        if self.document.slots.len() > MAX_NODES { Err(too_many_values(at)) } else { Ok(()) }
    }

    /// A string that stands in the source exactly as it is.
    #[inline]
    pub fn verbatim(start: usize, end: usize) -> Text {
        Text { start: start as u32, len: (end - start) as u32 }
    }

    /// Where a string that is appended to [`Self::buffer`] from now on will start.
    #[inline]
    pub fn mark(&self) -> usize {
        self.document.decoded.len()
    }

    #[inline]
    pub fn buffer(&mut self) -> &mut String {
        // Room for most documents at once, but none for those that need none.
        if self.document.decoded.capacity() == 0 {
            self.document.decoded.reserve(1024);
        }
        &mut self.document.decoded
    }

    /// What has been appended since `mark`.
    #[inline]
    pub fn since(&self, mark: usize) -> Text {
        Text { start: mark as u32 | DECODED, len: (self.mark() - mark) as u32 }
    }

    pub fn decoded(&mut self, value: &str) -> Text {
        let mark = self.mark();
        self.buffer().push_str(value);
        self.since(mark)
    }

    #[inline]
    pub fn bytes(&self, text: Text) -> &[u8] {
        self.document.bytes(text)
    }

    /// Sets the key of the next node. JSON has only string keys, so others are respelled: `on` becomes `true`.
    #[inline(always)]
    pub fn key(&mut self, text: Text, span: Span, kind: Kind) -> Result<(), SyntaxError> {
        let text = if kind == Kind::Str { text } else { self.respelled_key(text, span, kind)? };
        self.key = (text, span, key_hash(self.document.bytes(text)));
        Ok(())
    }

    /// The same for a string that stands in the source as it is.
    #[inline(always)]
    pub fn verbatim_key(&mut self, span: Span, hash: u8) {
        self.key = (Text { start: span.start, len: span.end - span.start }, span, hash);
    }

    #[cold]
    fn respelled_key(&mut self, text: Text, span: Span, kind: Kind) -> Result<Text, SyntaxError> {
        let spelled = self.document.string(text);
        let key = match kind {
            Kind::Bool => scalar::boolean(spelled).map(|value| value.to_string()),
            Kind::Int => scalar::integer(spelled).map(|value| value.to_string()),
            Kind::Float => scalar::float(spelled).map(|value| (value as f32).to_string()),
            _ => None,
        };
        let key = key.ok_or_else(|| SyntaxError::new(span, "a key cannot be null, a list or a map"))?;
        Ok(self.decoded(&key))
    }

    /// Takes an earlier scalar as the key of the next node.
    pub fn alias_key(&mut self, target: u32, span: Span) -> Result<(), SyntaxError> {
        let Slot { text, kind, .. } = self.document.slots[target as usize];
        self.key(if matches!(kind, Kind::List | Kind::Map) { Text::default() } else { text }, span, kind)
    }

    #[inline(always)]
    pub fn push(&mut self, text: Text, span: Span, kind: Kind, style: Style) {
        let id = self.next_id();
        let (mut key, mut key_span, mut parent, mut hash) = (Text::default(), Span::default(), 0, 0);
        if let Some(open) = self.open.last_mut() {
            parent = open.id;
            if open.is_map {
                (key, key_span, hash) = self.key;
                let seen = &mut open.seen[usize::from(hash % 8)];
                open.may_repeat |= *seen & key_bit(hash) != 0;
                *seen |= key_bit(hash);
                open.key_bits |= key_bit(hash);
            } else {
                key.start = open.children;
            }
            open.children += 1;
        }
        self.document.slots.push(Slot {
            key,
            key_span,
            text,
            span,
            parent,
            end: id + 1,
            key_hash: hash,
            kind,
            style,
            is_dropped: false,
            is_decorated: false,
            is_merged: false,
        });
    }

    #[inline(always)]
    pub fn open(&mut self, kind: Kind, style: Style, start: usize) -> Result<(), SyntaxError> {
        if self.open.len() >= MAX_DEPTH {
            return Err(too_deep(Span::new(start, start)));
        }
        let id = self.next_id();
        self.push(Text::default(), Span::new(start, start), kind, style);
        let is_map = kind == Kind::Map;
        self.open.push(Open { id, is_map, children: 0, seen: [0; 8], key_bits: 0, may_repeat: false, merge_key: None });
        Ok(())
    }

    /// Ends the innermost collection at `end`, the end of the last thing read.
    #[inline(always)]
    pub fn close(&mut self, end: usize) {
        let next = self.next_id();
        let Some(open) = self.open.last() else { return };
        let slot = &mut self.document.slots[open.id as usize];
        (slot.end, slot.span.end) = (next, (end as u32).max(slot.span.start));
        slot.text = Text { start: open.key_bits, len: open.children };
        if open.may_repeat {
            self.drop_repeated_keys();
        }
        self.open.pop();
    }

    pub fn decorate(&mut self, id: u32) {
        self.document.slots[id as usize].is_decorated = true;
    }

    /// Makes a finished collection start at its anchor. `None` if the node is a scalar.
    pub fn anchor_collection(&mut self, id: u32, start: usize) -> Option<()> {
        let slot = &mut self.document.slots[id as usize];
        (slot.span.start, slot.is_decorated) = (start as u32, true);
        matches!(slot.kind, Kind::List | Kind::Map).then_some(())
    }

    /// Of the innermost map.
    #[cold]
    fn drop_repeated_keys(&mut self) {
        let Some(map) = self.open.last() else { return };
        let entries = self.document.root().with_id(map.id).children();
        let mut repeats = Vec::new();
        if map.children <= SMALL_MAP {
            let mut rest = entries;
            while let Some(first) = rest.next() {
                let hash_of = |entry: Node<'_>| self.document.slots[entry.id() as usize].key_hash;
                let repeat = rest.clone().find(|&later| hash_of(later) == hash_of(first) && later.key() == first.key());
                repeats.extend(repeat.map(|last| (first.id(), last.id())));
            }
        } else {
            let mut seen = FxHashMap::with_capacity_and_hasher(map.children as usize, Default::default());
            repeats.extend(entries.filter_map(|entry| Some((seen.insert(entry.key(), entry.id())?, entry.id()))));
        }
        for (first, last) in repeats {
            let slots = &mut self.document.slots;
            slots[first as usize].is_dropped = true;
            slots[map.id as usize].text.len -= 1;
            let is_merged = |id: u32| slots[id as usize].is_merged;
            let (key, later) = (slots[first as usize].key_span, slots[last as usize].key_span);
            match (is_merged(first), is_merged(last), map.merge_key) {
                (false, false, _) => self.document.oddities.push(Oddity::DuplicateKey { first: key, last: later }),
                (false, true, Some(merge)) => self.document.oddities.push(Oddity::MergeOverwrites { key, merge }),
                _ => {}
            }
        }
    }

    /// Adds a copy of an earlier node, so that every node has one parent and one path.
    pub fn alias(&mut self, target: u32, span: Span) -> Result<(), SyntaxError> {
        if self.open.iter().any(|open| open.id == target) {
            return Err(SyntaxError::new(span, "this alias stands inside the value that it refers to"));
        }
        let original = self.document.slots[target as usize];
        self.aliased_nodes += (original.end - target) as usize;
        if self.aliased_nodes > MAX_ALIASED_NODES {
            return Err(SyntaxError::limit(span, "the aliases of this document expand to more than 1,000,000 values"));
        }
        let copied = &self.document.slots[target as usize..original.end as usize];
        self.aliased_bytes += copied.iter().map(|slot| slot.key.len as usize + slot.text.len as usize).sum::<usize>();
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            return Err(SyntaxError::limit(span, "the aliases of this document expand to more than 64 MiB"));
        }
        let copy = self.next_id();
        self.push(original.text, original.span, original.kind, original.style);
        let (shift, slots) = (copy - target, &mut self.document.slots);
        (slots[copy as usize].end, slots[copy as usize].is_decorated) = (original.end + shift, true);
        let mut ends = Vec::new();
        for id in target + 1..original.end {
            let slot = slots[id as usize];
            while ends.pop_if(|end| *end <= id).is_some() {}
            ends.push(slot.end);
            if self.open.len() + ends.len() > MAX_DEPTH {
                return Err(too_deep(span));
            }
            slots.push(Slot { parent: slot.parent + shift, end: slot.end + shift, is_decorated: true, ..slot });
        }
        Ok(())
    }

    /// Turns the entry `<<: value`, which has just ended, into the entries of the maps that it holds.
    pub fn merge(&mut self, value: u32) -> Result<(), SyntaxError> {
        let node = self.document.root().with_id(value);
        let span = self.document.slots[value as usize].key_span;
        let maps: Vec<_> = if node.kind() == Kind::List { node.children().collect() } else { vec![node] };
        if maps.iter().any(|map| map.kind() != Kind::Map) {
            return Err(SyntaxError::new(span, "`<<` needs a map, or a list of maps"));
        }
        // The last of equal keys wins, and in a list of maps the first must.
        let entries: Vec<u32> = maps.iter().rev().flat_map(|map| map.children()).map(|entry| entry.id()).collect();
        self.document.slots[value as usize].is_dropped = true;
        if let Some(open) = self.open.last_mut() {
            (open.merge_key, open.children) = (Some(span), open.children - 1);
        }
        for entry in entries {
            let (Slot { key, key_span, key_hash, .. }, copy) = (self.document.slots[entry as usize], self.next_id());
            self.key = (key, key_span, key_hash);
            self.alias(entry, span)?;
            self.document.slots[copy as usize].is_merged = true;
        }
        Ok(())
    }
}

#[cold]
fn too_many_values(at: usize) -> SyntaxError {
    let error = SyntaxError::limit(Span::new(at, at), "this document has more than 15,000,000 values");
    SyntaxError { help: Some("write its objects as documents of their own, with `---` between them"), ..error }
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::limit(span, "this is nested more than 1,000 levels deep")
}
