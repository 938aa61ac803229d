//! Turns offsets into lines and columns, and back.

use super::{Position, Span};

/// Counting a block takes a few vector instructions, where noting each line's start takes a branch for each.
const BLOCK: usize = 128;

/// The line ends and the characters before some offset.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    line_ends: u32,
    characters: u32,
}

/// The count before each block of a text, and then that of all of it. Every method takes that text.
#[derive(Debug)]
pub(super) struct Lines(Vec<Count>);

impl Lines {
    pub fn new(text: &[u8]) -> Lines {
        let mut counts = Vec::with_capacity(text.len() / BLOCK + 2);
        counts.push(Count::default());
        for (block, start) in (0..text.len()).step_by(BLOCK).enumerate() {
            counts.push(counts[block].plus(text, start, text.len().min(start + BLOCK)));
        }
        Lines(counts)
    }

    pub fn count(&self) -> usize {
        self.0.last().map_or(0, |all| all.line_ends as usize) + 1
    }

    pub fn position(&self, text: &[u8], offset: usize) -> Position {
        let here = self.before(text, offset);
        let line = here.line_ends as usize + 1;
        // Most lines start a little way back, after an LF.
        let near = &text[offset.saturating_sub(BLOCK)..offset];
        let width = match memchr::memrchr2(b'\n', b'\r', near) {
            Some(at) if near[at] == b'\n' => count_characters(&near[at + 1..]),
            _ => here.characters - self.before(text, self.start(text, line)).characters,
        };
        Position { line, column: width as usize + 1 }
    }

    pub fn line_of(&self, text: &[u8], offset: usize) -> usize {
        self.before(text, offset).line_ends as usize + 1
    }

    #[inline]
    fn before(&self, text: &[u8], offset: usize) -> Count {
        self.0[offset / BLOCK].plus(text, offset / BLOCK * BLOCK, offset)
    }

    /// Each with its line end. Past the last come empty ones, at the end of the text.
    pub fn spans_from(&self, text: &[u8], first: usize) -> impl Iterator<Item = Span> {
        let mut next = self.start(text, first);
        (first..).map(move |line| {
            let (start, near) = (next, &text[next..text.len().min(next + BLOCK)]);
            next = match memchr::memchr2(b'\n', b'\r', near) {
                Some(at) if near[at] == b'\n' => start + at + 1,
                _ => self.start(text, line + 1),
            };
            Span::new(start, next)
        })
    }

    /// The end of the text for a line that is not there.
    fn start(&self, text: &[u8], line: usize) -> usize {
        let line_ends = line.saturating_sub(1);
        let Some(block) = self.0.partition_point(|it| (it.line_ends as usize) < line_ends).checked_sub(1) else {
            return 0;
        };
        let from = text.len().min(block * BLOCK);
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &text[from..]).map(|at| from + at);
        let mut ends = breaks.filter(|&at| ends_line(text[at], text.get(at + 1).copied().unwrap_or(0)));
        ends.nth(line_ends - self.0[block].line_ends as usize - 1).map_or(text.len(), |at| at + 1)
    }
}

impl Count {
    /// Adds at most a block.
    #[inline]
    fn plus(self, text: &[u8], start: usize, end: usize) -> Count {
        let (bytes, later) = (&text[start..end], text.get(start + 1..).unwrap_or_default());
        let line_ends = bytes.iter().zip(later).map(|(&byte, &next)| u8::from(ends_line(byte, next))).sum::<u8>();
        let ends_text = end == text.len() && bytes.last().is_some_and(|&last| ends_line(last, 0));
        Count {
            line_ends: self.line_ends + u32::from(line_ends) + u32::from(ends_text),
            characters: self.characters + count_characters(bytes),
        }
    }
}

/// In at most a block.
#[inline]
fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u8::from(byte & 0xC0 != 0x80)).sum::<u8>().into()
}

#[inline]
fn ends_line(byte: u8, next: u8) -> bool {
    (byte == b'\n') | (byte == b'\r') & (next != b'\n')
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;
    use crate::{source::Source, testing::seeded};

    #[test]
    fn positions_count_characters_under_any_line_end() {
        let source = Source::new("a\r\né: x\rb\n".into());
        assert_eq!(source.position(7), Position { line: 2, column: 4 });
        assert_eq!(source.position(9), Position { line: 3, column: 1 });
        assert_eq!(source.position(999), Position { line: 4, column: 1 });
        assert_eq!([1, 2, 3, 9].map(|line| source.slice(source.line(line))), ["a", "é: x", "b", ""]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn blocks_give_what_counting_from_the_start_gives(
            lines in vec((0..150_usize, select(&["a", "é"][..]), select(&["\n", "\r\n", "\r"][..])), 0..12),
            last in 0..3_usize,
        ) {
            let (mut text, mut starts) = (String::new(), Vec::new());
            for (length, letter, end) in lines.iter().copied().chain([(last, "z", "")]) {
                // An LF straight after a CR would join it.
                let length = length.max(usize::from(text.ends_with('\r') && end == "\n"));
                starts.push((text.len(), length, letter));
                text += &(letter.repeat(length) + end);
            }
            let source = Source::new(text);
            prop_assert_eq!(source.line_count(), starts.len());
            for (line, (start, length, letter)) in (1..).zip(starts) {
                prop_assert_eq!(source.line(line), Span::new(start, start + length * letter.len()));
                prop_assert_eq!(source.lines_from(1).nth(line - 1), Some(source.line(line)));
                for before in [0, length / 2, length] {
                    let position = source.position((start + before * letter.len()) as u32);
                    prop_assert_eq!(position, Position { line, column: before + 1 });
                }
            }
        }
    }
}
