//! Between our places and the protocol's, which count lines from 0 and columns in UTF-16 units.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, Range, Uri};
use url::Url;

use crate::source::{Source, Span};

pub fn range(source: &Source, span: Span) -> Range {
    Range { start: position(source, span.start), end: position(source, span.end) }
}

fn position(source: &Source, offset: u32) -> Position {
    let line = source.position(offset).line;
    let before = source.slice(Span { start: source.line(line).start, end: offset.min(source.line(line).end) });
    Position { line: line as u32 - 1, character: before.encode_utf16().count() as u32 }
}

/// A position past the end of its line or of the text counts as that end.
pub fn span(source: &Source, range: Range) -> Span {
    let (start, end) = (offset(source, range.start), offset(source, range.end));
    Span { start: start.min(end), end: start.max(end) }
}

fn offset(source: &Source, position: Position) -> u32 {
    let line = source.line(position.line as usize + 1);
    let mut units = 0;
    let mut characters = source.slice(line).char_indices();
    let reached = characters.find(|(_, character)| {
        units += character.len_utf16();
        units > position.character as usize
    });
    reached.map_or(line.end, |(at, _)| line.start + at as u32)
}

/// `None` for a buffer that has no file.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn uri(path: &Path) -> Option<Uri> {
    Url::from_file_path(path).ok().map(|url| Uri(url.into()))
}
