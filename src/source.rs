//! Text, and places in it.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, PoisonError, RwLock},
};

use encoding_rs::{Encoding, UTF_8};

/// The largest input that is read. It also keeps every offset within 31 bits.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// A range of bytes in a decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Numbered in the order of discovery, which varies between runs: sort by path instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: FileId,
    pub span: Span,
}

/// Both start at 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The decoded text of one input, and how it was saved.
#[derive(Debug)]
pub struct Source {
    pub text: String,
    pub encoding: &'static Encoding,
    pub has_bom: bool,
    /// Some bytes were not valid in the encoding, so the text cannot be written back.
    pub is_lossy: bool,
    lines: OnceLock<Lines>,
}

#[derive(Debug)]
struct Lines {
    starts: Vec<u32>,
    /// Characters before each block of bytes, so that a column on a huge line is quick to count.
    characters: Vec<u32>,
}

const BLOCK: usize = 4096;

impl Source {
    pub fn new(text: String) -> Source {
        Source { text, encoding: UTF_8, has_bom: false, is_lossy: false, lines: OnceLock::new() }
    }

    pub fn decode(bytes: &[u8]) -> Source {
        let (text, encoding, is_lossy) = UTF_8.decode(bytes);
        Source { encoding, is_lossy, has_bom: Encoding::for_bom(bytes).is_some(), ..Source::new(text.into_owned()) }
    }

    /// Fails with [`io::ErrorKind::FileTooLarge`] past [`MAX_FILE_BYTES`].
    pub fn read(reader: impl Read, expected_bytes: u64) -> io::Result<Source> {
        let too_large = || {
            let limit = format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            io::Error::new(io::ErrorKind::FileTooLarge, limit)
        };
        if expected_bytes > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(expected_bytes as usize + 1);
        if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
            return Err(too_large());
        }
        // Text that needs no decoding keeps its buffer, since a dump of a cluster is too large to copy.
        if matches!(UTF_8.decode(&bytes), (Cow::Borrowed(text), ..) if text.len() == bytes.len()) {
            return String::from_utf8(bytes).map(Source::new).map_err(io::Error::other);
        }
        Ok(Source::decode(&bytes))
    }

    pub fn open(path: &Path) -> io::Result<Source> {
        // Most files fit, and so need no call to ask for their size.
        const SMALL_FILE_BYTES: usize = 16 << 10;
        let (file, mut start) = (File::open(path)?, Vec::with_capacity(SMALL_FILE_BYTES));
        if (&file).take(SMALL_FILE_BYTES as u64).read_to_end(&mut start)? < SMALL_FILE_BYTES {
            return Ok(Source::decode(&start));
        }
        let size = file.metadata()?.len();
        Source::read(start.as_slice().chain(file), size)
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
            let ends = breaks.filter(|&at| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n'));
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += count_characters(block) as u32;
                Some(*total)
            });
            Lines {
                starts: [0].into_iter().chain(ends.map(|at| at as u32 + 1)).collect(),
                characters: [0].into_iter().chain(totals).collect(),
            }
        })
    }

    /// An offset past the end counts as the end: a file may change between two reads.
    pub fn position(&self, offset: u32) -> Position {
        let lines = self.lines();
        let offset = (offset as usize).min(self.text.len());
        let line = lines.starts.partition_point(|&start| start as usize <= offset);
        let start = lines.starts[line - 1] as usize;
        let bytes = self.text.as_bytes();
        let before =
            |at: usize| lines.characters[at / BLOCK] as usize + count_characters(&bytes[at / BLOCK * BLOCK..at]);
        let width = if offset - start < BLOCK {
            count_characters(&bytes[start..offset])
        } else {
            before(offset) - before(start)
        };
        Position { line, column: width + 1 }
    }

    pub fn line_count(&self) -> usize {
        self.lines().starts.len()
    }

    /// The span of a line, counted from 1, without its line end. Empty at the end for a line that is not there.
    pub fn line(&self, line: usize) -> Span {
        let start_of = |index: usize| self.lines().starts.get(index).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(line.saturating_sub(1));
        Span::new(start, start + self.text[start..start_of(line)].trim_end_matches(['\n', '\r']).len())
    }

    /// Empty for a span that does not fit the text.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

fn count_characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() { bytes.len() } else { bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() }
}

/// The inputs of a run. A text stays in memory only if it cannot be read again, or a finding needs it.
#[derive(Debug, Default)]
pub struct Sources {
    entries: RwLock<Vec<Arc<Entry>>>,
}

#[derive(Debug)]
struct Entry {
    path: Arc<Path>,
    kept: OnceLock<Arc<Source>>,
}

impl Sources {
    /// `path` is what reports show, so it is relative to the working directory.
    pub fn add(&self, path: PathBuf) -> FileId {
        let entry = Arc::new(Entry { path: path.into(), kept: OnceLock::new() });
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        entries.push(entry);
        FileId(entries.len() as u32 - 1)
    }

    /// Adds text that is not on disk: standard input, an editor's buffer, a renderer's output.
    pub fn add_text(&self, name: PathBuf, source: Arc<Source>) -> FileId {
        let file = self.add(name);
        self.keep(file, source);
        file
    }

    pub fn keep(&self, file: FileId, source: Arc<Source>) {
        self.entry(file).kept.get_or_init(|| source);
    }

    /// A copy with the same ids, which later changes to this one leave alone.
    pub fn fork(&self) -> Sources {
        Sources { entries: RwLock::new(self.entries.read().unwrap_or_else(PoisonError::into_inner).clone()) }
    }

    /// Replaces the text of a file that has changed; with `None` it is read from disk again.
    pub fn reset(&self, file: FileId, source: Option<Arc<Source>>) {
        let entry = Entry { path: self.path(file), kept: source.map_or_else(OnceLock::new, OnceLock::from) };
        self.entries.write().unwrap_or_else(PoisonError::into_inner)[file.0 as usize] = Arc::new(entry);
    }

    pub fn path(&self, file: FileId) -> Arc<Path> {
        self.entry(file).path.clone()
    }

    /// The text, without keeping it.
    pub fn read(&self, file: FileId) -> io::Result<Arc<Source>> {
        let entry = self.entry(file);
        entry.kept.get().cloned().map_or_else(|| Source::open(&entry.path).map(Arc::new), Ok)
    }

    /// The text, kept from now on. Empty if the file has gone since it was checked.
    pub fn get(&self, file: FileId) -> Arc<Source> {
        let entry = self.entry(file);
        let read_again = || Arc::new(Source::open(&entry.path).unwrap_or_else(|_| Source::new(String::new())));
        entry.kept.get_or_init(read_again).clone()
    }

    fn entry(&self, file: FileId) -> Arc<Entry> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner)[file.0 as usize].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_characters_under_any_line_end() {
        let source = Source::new("a\r\né: x\rb\n".into());
        assert_eq!(source.position(7), Position { line: 2, column: 4 });
        assert_eq!(source.position(9), Position { line: 3, column: 1 });
        assert_eq!(source.position(999), Position { line: 4, column: 1 });
        assert_eq!([1, 2, 3, 9].map(|line| source.slice(source.line(line))), ["a", "é: x", "b", ""]);
    }

    #[test]
    fn a_column_on_a_long_line_is_exact() {
        let source = Source::new(format!("é\n{}x", "é".repeat(3 * BLOCK)));
        assert_eq!(source.position(source.text.len() as u32 - 1), Position { line: 2, column: 3 * BLOCK + 1 });
    }
}
