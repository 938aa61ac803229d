//! An anchor on an indented collection under a key, and aliases of it. Other anchors are left to libyaml.

use super::Reader;
use crate::source::Span;

impl<'t> Reader<'t> {
    /// At the `&` after a key in `column`.
    pub(super) fn anchored_collection(&mut self, column: isize) -> Option<()> {
        let (start, id) = (self.at, self.builder.next_id());
        let name = self.anchor_name()?;
        self.finish_line()?;
        (self.indent > column || self.indent == column && self.is_dash()).then_some(())?;
        (self.byte(self.at) != b'*').then_some(())?;
        // An alias inside the collection must find it, to be refused.
        self.anchors.insert(name, id);
        self.node(column)?;
        self.builder.anchor_collection(id, start)
    }

    pub(super) fn alias(&mut self) -> Option<()> {
        let start = self.at;
        let name = self.anchor_name()?;
        self.last_end = self.at;
        self.builder.alias(*self.anchors.get(name)?, Span::new(start, self.at)).ok()
    }

    fn anchor_name(&mut self) -> Option<&'t str> {
        let rest = &self.text[self.at + 1..];
        let length =
            rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')).count();
        self.at += 1 + length;
        (length > 0).then(|| &rest[..length])
    }
}
