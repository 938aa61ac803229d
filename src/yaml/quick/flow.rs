//! `[a, b]` and `{a: b}`.

use super::{MAX_KEY_BYTES, Reader, Scalar, is_blank_or_break};
use crate::yaml::{Kind, Style};

impl Reader<'_> {
    pub(super) fn flow_collection(&mut self) -> Option<()> {
        let (kind, closer) = if self.byte(self.at) == b'[' { (Kind::List, b']') } else { (Kind::Map, b'}') };
        self.open(kind, Style::Flow, self.at)?;
        self.at += 1;
        while self.next_flow_token()? != closer {
            if kind == Kind::Map {
                self.flow_key()?;
            }
            match self.next_flow_token()? {
                b'[' | b'{' => self.flow_collection()?,
                b'"' | b'\'' => self.quoted().map(|value| self.push(value))?,
                _ => self.flow_plain().map(|value| self.push(value))?,
            }
            self.builder.has_room(self.at).ok()?;
            match self.next_flow_token()? {
                b',' => self.at += 1,
                other => (other == closer).then_some(())?,
            }
        }
        self.at += 1;
        self.last_end = self.at;
        self.close();
        Some(())
    }

    fn flow_key(&mut self) -> Option<()> {
        let start = self.at;
        let key =
            if matches!(self.byte(start), b'"' | b'\'') { self.quoted_on_one_line()? } else { self.flow_plain()? };
        (self.byte(self.at) == b':' && self.at - start < MAX_KEY_BYTES).then_some(())?;
        self.at += 1;
        self.set_key(key)
    }

    fn next_flow_token(&mut self) -> Option<u8> {
        if self.is_line_over() {
            self.at = self.next_line(self.at);
            self.seek_content()?;
        }
        Some(self.byte(self.at))
    }

    /// One line of it. If it goes on in the next, the caller finds no comma and gives up.
    fn flow_plain(&mut self) -> Option<Scalar> {
        let start = self.at;
        self.starts_plain().then_some(())?;
        loop {
            match self.byte(self.at) {
                b',' | b']' | b'}' | b'\n' | b'\r' => break,
                b':' if is_blank_or_break(self.byte(self.at + 1)) => break,
                b':' if b",?[]{}".contains(&self.byte(self.at + 1)) => return None,
                0 | b'\t' | b'#' | b'?' | b'[' | b'{' => return None,
                _ => self.at += 1,
            }
        }
        Some(Scalar::plain(start, self.before_blanks(self.at)))
    }
}
