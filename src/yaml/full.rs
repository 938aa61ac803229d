//! Reads any YAML document, through libyaml, from which kubectl's parser descends.

use std::{borrow::Cow, ops::Range};

use base64::{Engine, engine::general_purpose::STANDARD};
use rustc_hash::FxHashMap;

use super::{
    Document, Kind, Oddity, Style, SyntaxError,
    builder::Builder,
    failure,
    libyaml::{Event, Failure, Parser},
    scalar,
    tree::Text,
};
use crate::{diagnostic::Quoted, source::Span};

const MAX_RETRIES: usize = 32;

/// What an anchor names. A key is not a node of the tree, so it is kept by value.
#[derive(Clone, Copy)]
enum Anchored {
    Node(u32),
    Key(Text, Span, Kind, Style),
}

struct Level {
    is_map: bool,
    is_flow: bool,
    wants_key: bool,
    /// The id of the value that follows a `<<`, while it is being read.
    merging: Option<u32>,
}

struct Reader<'t> {
    text: &'t str,
    builder: Builder<'t>,
    levels: Vec<Level>,
    anchors: FxHashMap<Vec<u8>, Anchored>,
    /// Where the last node ended. libyaml ends a block collection only at the next token.
    last_end: usize,
}

pub(super) fn read(text: &str, span: Span) -> Result<Document<'_>, SyntaxError> {
    // Joining files leaves a BOM at the start of a later document.
    let mut part = Cow::Borrowed(text[span.range()].trim_start_matches('\u{feff}'));
    let base = span.end as usize - part.len();
    let lines = part.split(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
    if lines.map(str::trim).all(|line| line.is_empty() || line == "..." || line.starts_with("# ")) {
        return Ok(Builder::new(text, 0).finish(base));
    }
    // kubectl ends the last line, which a block scalar shows.
    if !part.ends_with('\n') {
        part.to_mut().push('\n');
    }
    let mut retries = 0..MAX_RETRIES;
    loop {
        let failure = match read_events(text, base..span.end as usize, &part)? {
            Ok(document) => return Ok(document),
            Err(failure) => failure,
        };
        match stand_in(&failure, &part).filter(|_| retries.next().is_some()) {
            Some(other) => part.to_mut().replace_range(failure.offset..failure.offset + other.len(), other),
            None => return Err(failure::explain(&failure, text, base..span.end as usize)),
        }
    }
}

/// kubectl takes `"it\'s"` and `[a:]`, and libyaml does not. It gets text of the same length that it does take.
fn stand_in(failure: &Failure, part: &str) -> Option<&'static str> {
    match part.as_bytes().get(failure.offset..)? {
        [b'\\', b'\'', ..] => Some("\\0"),
        [b':', ..] if failure.problem.contains("unexpected ':'") => Some(";"),
        _ => None,
    }
}

/// The value of a scalar, with each [`stand_in`] put back.
fn restored<'v>(value: &'v [u8], written: &'v str, style: Style) -> Cow<'v, str> {
    let value = String::from_utf8_lossy(value);
    match style {
        Style::DoubleQuoted if written.contains("\\'") && !written.contains("\\0") => value.replace('\0', "'").into(),
        Style::Plain if written.len() == value.len() && !written.contains(['\n', '\r']) => written.into(),
        _ => value,
    }
}

/// What libyaml takes and kubectl does not.
fn refusal(written: &str, span: Span, style: Style, is_in_flow: bool) -> Option<SyntaxError> {
    let (message, help) = match style {
        Style::Plain if is_in_flow && written.contains('?') => {
            ("kubectl does not take an unquoted `?` inside `[…]` or `{…}`", "put the value in quotes")
        }
        Style::DoubleQuoted if written.split("\\\\").any(|run| run.contains("\\/")) => {
            ("kubectl takes the escape `\\/` only in JSON", "write `/`")
        }
        _ => return None,
    };
    Some(SyntaxError { help: Some(help), ..SyntaxError::new(span, message) })
}

/// `part` is what stands in this range of `text`. The inner error is libyaml's, the outer ours.
fn read_events<'t>(
    text: &'t str,
    Range { start: base, end }: Range<usize>,
    part: &str,
) -> Result<Result<Document<'t>, Failure>, SyntaxError> {
    let mut parser = Parser::new(part);
    let builder = Builder::new(text, part.len());
    let mut reader = Reader { text, builder, levels: Vec::new(), anchors: FxHashMap::default(), last_end: base };
    loop {
        match parser.next() {
            Err(failure) => return Ok(Err(failure)),
            Ok((Event::Begin, _)) => {}
            Ok((Event::End, _)) => break,
            Ok((event, range)) => {
                reader.take(event, Span::new(end.min(base + range.start), end.min(base + range.end)))?;
                if reader.levels.is_empty() {
                    break;
                }
            }
        }
    }
    let mut document = reader.builder.finish(base);
    document.oddities.extend(ignored_text(text, reader.last_end, end).map(Oddity::IgnoredText));
    Ok(Ok(document))
}

/// The first line of content after the end of the root, which kubectl never reads.
fn ignored_text(text: &str, root_end: usize, end: usize) -> Option<Span> {
    let mut start = root_end;
    for line in text.get(root_end..end)?.split_inclusive(['\n', '\r']) {
        let content = line.trim();
        if !(content.is_empty() || content.starts_with(['#', '%']) || content.starts_with("...")) {
            let content_start = start + line.len() - line.trim_start().len();
            return Some(Span::new(content_start, content_start + content.len()));
        }
        start += line.len();
    }
    None
}

impl Reader<'_> {
    fn take(&mut self, event: Event<'_>, mut span: Span) -> Result<(), SyntaxError> {
        let is_key = self.levels.last().is_some_and(|level| level.wants_key);
        let id = self.builder.next_id();
        match event {
            Event::Scalar { value, style, anchor, tag } => {
                let written = self.text.get(span.range()).unwrap_or_default();
                refusal(written, span, style, self.levels.last().is_some_and(|level| level.is_flow))
                    .map_or(Ok(()), Err)?;
                if style == Style::Block {
                    span.end = span.start + written.trim_ascii_end().len() as u32;
                }
                let value = restored(value, written, style);
                let (text, kind) = self.scalar(&value, span, style, tag)?;
                if is_key {
                    self.builder.key(text, span, kind)?;
                    let is_merge = value == "<<" && style == Style::Plain;
                    self.levels.last_mut().into_iter().for_each(|level| level.merging = is_merge.then_some(id));
                } else {
                    self.builder.push(text, span, kind, style);
                    if anchor.is_some() || tag.is_some() {
                        self.builder.decorate(id);
                    }
                }
                let anchored = if is_key { Anchored::Key(text, span, kind, style) } else { Anchored::Node(id) };
                self.anchors.extend(anchor.map(|name| (name.to_vec(), anchored)));
            }
            Event::Alias(name) => match (self.anchors.get(name).copied(), is_key) {
                (Some(Anchored::Node(target)), true) => self.builder.alias_key(target, span)?,
                (Some(Anchored::Node(target)), false) => self.builder.alias(target, span)?,
                (Some(Anchored::Key(text, _, kind, _)), true) => self.builder.key(text, span, kind)?,
                (Some(Anchored::Key(text, span, kind, style)), false) => {
                    self.builder.push(text, span, kind, style);
                    self.builder.decorate(id);
                }
                (None, _) => {
                    let help = "quote a value that starts with `*`; an anchor reaches only to the end of its document";
                    let error = SyntaxError::new(span, "this alias names no anchor above it");
                    return Err(SyntaxError { help: Some(help), ..error });
                }
            },
            Event::Open { .. } if is_key => {
                let help = "quote the value if it starts with `{{` or `[`";
                let error = SyntaxError::new(span, "a key cannot be a list or a map");
                return Err(SyntaxError { help: Some(help), ..error });
            }
            Event::Open { kind, style, anchor, is_tagged } => {
                self.builder.open(kind, style, span.start as usize)?;
                if anchor.is_some() || is_tagged {
                    self.builder.decorate(id);
                }
                self.anchors.extend(anchor.map(|name| (name.to_vec(), Anchored::Node(id))));
                let is_map = kind == Kind::Map;
                self.levels.push(Level { is_map, is_flow: style == Style::Flow, wants_key: is_map, merging: None });
                return Ok(());
            }
            Event::Close => {
                if self.levels.pop().is_some_and(|level| level.is_flow) {
                    self.last_end = span.end as usize;
                }
                self.builder.close(self.last_end);
                return self.end_node();
            }
            Event::Begin | Event::End => return Ok(()),
        }
        self.last_end = span.end as usize;
        self.end_node()
    }

    fn end_node(&mut self) -> Result<(), SyntaxError> {
        self.builder.has_room(self.last_end)?;
        let Some(level) = self.levels.last_mut().filter(|level| level.is_map) else { return Ok(()) };
        level.wants_key = !level.wants_key;
        match level.merging.take_if(|_| level.wants_key) {
            Some(value) => self.builder.merge(value),
            None => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        value: &str,
        span: Span,
        style: Style,
        tag: Option<&[u8]>,
    ) -> Result<(Text, Kind), SyntaxError> {
        let resolved = scalar::resolve(value.as_bytes());
        let mismatch = |tag: &str| SyntaxError::new(span, format!("this value does not fit its tag {}", Quoted(tag)));
        let kind = match tag.map(|tag| tag.strip_prefix(b"tag:yaml.org,2002:").unwrap_or_default()) {
            None if style == Style::Plain => resolved,
            Some(b"binary") => {
                let bytes = STANDARD.decode(value.replace(['\n', '\r'], "")).map_err(|_| mismatch("!!binary"))?;
                return Ok((self.builder.decoded(&String::from_utf8_lossy(&bytes)), Kind::Str));
            }
            Some(b"null") if resolved != Kind::Null => return Err(mismatch("!!null")),
            Some(b"bool") if resolved != Kind::Bool => return Err(mismatch("!!bool")),
            Some(b"int") if resolved != Kind::Int => return Err(mismatch("!!int")),
            Some(b"float") if !matches!(resolved, Kind::Int | Kind::Float) => return Err(mismatch("!!float")),
            Some(b"null" | b"bool" | b"int" | b"float") => resolved,
            _ => Kind::Str,
        };
        if kind == Kind::Float && scalar::is_infinite(value) {
            return Err(SyntaxError::new(span, format!("{} is not a number that JSON can hold", Quoted(value))));
        }
        let quote = usize::from(style != Style::Plain);
        let (start, end) = (span.start as usize + quote, (span.end as usize).saturating_sub(quote));
        let is_verbatim = self.text.get(start..end) == Some(value);
        Ok((if is_verbatim { Builder::verbatim(start, end) } else { self.builder.decoded(value) }, kind))
    }
}
