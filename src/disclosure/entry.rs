//! Moves around an outline.

use super::outline::{Form, Item, Outline};
use crate::source::Span;

/// A look at an item's siblings stops here, or a large map would take quadratic time.
const SIBLINGS: usize = 64;

/// An item with what it takes to read it.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub outline: &'a Outline,
    pub text: &'a str,
    pub index: u32,
}

impl<'a> Entry<'a> {
    pub fn item(self) -> &'a Item {
        &self.outline.items[self.index as usize]
    }

    pub fn parent(self) -> Option<Entry<'a>> {
        Some(Entry { index: self.item().parent, ..self }).filter(|parent| parent.index != self.index)
    }

    pub fn key(self) -> &'a str {
        self.unquoted(self.item().key)
    }

    pub fn value(self) -> &'a str {
        self.unquoted(self.item().value)
    }

    fn unquoted(self, span: Span) -> &'a str {
        let written = self.text.get(span.range()).unwrap_or_default();
        match written.as_bytes() {
            [first @ (b'"' | b'\''), .., last] if first == last => &written[1..written.len() - 1],
            _ => written,
        }
    }

    pub fn form(self) -> Form {
        self.item().form
    }

    pub fn is_scalar(self) -> bool {
        self.form() == Form::Scalar
    }

    pub fn is_root(self) -> bool {
        self.parent().is_none_or(|parent| parent.form() == Form::Inline)
    }

    pub fn parent_key(self) -> &'a str {
        self.parent().map_or("", Entry::key)
    }

    pub fn children(self) -> impl Iterator<Item = Entry<'a>> {
        let at = move |index| (index < self.item().end).then_some(Entry { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.item().end))
    }

    pub fn get(self, key: &str) -> Option<Entry<'a>> {
        self.children().take(SIBLINGS).find(|child| child.key() == key)
    }

    pub fn sibling(self, key: &str) -> Option<&'a str> {
        Some(self.parent()?.get(key)?.value())
    }

    /// The sibling just above, if it is a scalar.
    pub fn previous(self) -> Option<Entry<'a>> {
        let previous = Entry { index: self.index.checked_sub(1)?, ..self };
        (previous.item().parent == self.item().parent && previous.index != self.item().parent).then_some(previous)
    }
}
