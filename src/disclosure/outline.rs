//! Where the keys and values of one document stand. It outlives the tree, so that each is judged only when shown.

use std::{path::Path, sync::OnceLock};

use rustc_hash::FxHashSet;

use super::{Verdict, entry::Entry, judge::Judgement, template, unparsed};
use crate::{
    source::Span,
    yaml::{self, Document, Kind, Node, Part},
};

/// The lists of a kustomization whose items may be YAML in a string.
const INLINE_LISTS: [&str; 3] = ["patchesStrategicMerge", "transformers", "generators"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileRole {
    Manifests,
    Kustomization,
    /// A chart's values, any of which may feed a Secret.
    Values,
    /// The output of a build, where each line of an env file has become a key.
    Rendered,
    NotYaml,
}

impl FileRole {
    pub fn of(path: &Path, text: &str) -> FileRole {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_yaml = [".yaml", ".yml", ".json", ".tpl", "<stdin>"].iter().any(|end| name.ends_with(end));
        match &*name {
            _ if name.ends_with(')') => FileRole::Rendered,
            "kustomization.yaml" | "kustomization.yml" | "kustomization" => FileRole::Kustomization,
            _ if !is_yaml && (name.contains(".env") || !text.contains("apiVersion")) => FileRole::NotYaml,
            _ if name.contains("values") => FileRole::Values,
            _ => FileRole::Manifests,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Scalar,
    List,
    Map,
    /// A string that holds documents, which are its children.
    Inline,
    /// Such a string whose documents have no places of their own, as it is folded or escaped.
    Folded,
    /// A line of text that does not parse.
    Unparsed,
}

/// A node of the tree, dropped ones too.
pub(super) struct Item {
    /// Empty if it has none.
    pub key: Span,
    /// Empty for a collection.
    pub value: Span,
    pub form: Form,
    /// Its own index, for a root.
    pub parent: u32,
    /// One past its last descendant.
    pub end: u32,
    pub judgement: OnceLock<Judgement>,
}

pub(super) struct Outline {
    pub role: FileRole,
    pub items: Vec<Item>,
    /// Each key and scalar with its item, in the order of the text.
    written: Vec<(Span, u32)>,
    /// The keys and scalars that an alias repeats, with the item that it makes of each.
    repeated: Vec<(Span, u32)>,
    /// Where those start that an alias carries into a secret.
    secret_by_alias: FxHashSet<u32>,
}

/// A key or a scalar.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub span: Span,
    pub entry: Entry<'a>,
    pub verdict: Verdict,
}

impl Stretch<'_> {
    pub fn is_key(&self) -> bool {
        self.span == self.entry.item().key
    }
}

impl Outline {
    pub fn new(text: &str, part: &Part, role: FileRole) -> Outline {
        let (items, written, repeated) = Default::default();
        let mut outline = Outline { role, items, written, repeated, secret_by_alias: FxHashSet::default() };
        if role == FileRole::NotYaml {
            outline.add_unparsed(Span::default(), part.span, Verdict::Secret);
        } else {
            match yaml::parse(text, part) {
                Ok(document) => outline.add_tree(text, &document, 0, None),
                Err(_) => outline.add_template(text, part.span, None),
            }
        }
        let repeated = outline.repeated.iter().map(|&(span, index)| outline.stretch(text, span, index));
        let secret = repeated.filter(|it| it.verdict == Verdict::Secret).map(|it| it.span.start).collect();
        Outline { secret_by_alias: secret, repeated: Vec::new(), ..outline }
    }

    /// The keys and scalars that overlap `span`.
    pub fn within<'a>(&'a self, text: &'a str, span: Span) -> impl Iterator<Item = Stretch<'a>> {
        let later = &self.written[self.written.partition_point(|(own, _)| own.end <= span.start)..];
        later.iter().take_while(move |(own, _)| own.start < span.end).map(|&(own, item)| self.stretch(text, own, item))
    }

    fn stretch<'a>(&'a self, text: &'a str, span: Span, index: u32) -> Stretch<'a> {
        let entry = Entry { outline: self, text, index };
        let verdict = match entry.judgement() {
            _ if self.secret_by_alias.contains(&span.start) => Verdict::Secret,
            judgement if span == entry.item().key => judgement.key,
            judgement => judgement.value,
        };
        Stretch { span, entry, verdict }
    }

    /// Adds text that does not parse as it stands.
    fn add_template(&mut self, text: &str, span: Span, holder: Option<u32>) {
        let written = &text[span.range()];
        let masked = written.contains("{{").then(|| template::masked(written));
        match masked.as_deref().and_then(only_document) {
            Some(document) => self.add_tree(text, &document, span.start, holder),
            None => unparsed::add_lines(self, text, span),
        }
    }

    /// `base` is where the text that was parsed starts in `text`. `holder` is the string that it stands in.
    fn add_tree(&mut self, text: &str, document: &Document<'_>, base: u32, holder: Option<u32>) {
        let root = document.root();
        let moved = |span: Span| Span { start: span.start + base, end: span.end + base };
        self.items.reserve(root.ids().len());
        self.written.reserve(root.ids().len() * 3 / 2);
        // The collections around the node: where each ends in the tree, its item, and whether it is a map.
        let mut open: Vec<(u32, u32, bool)> = Vec::new();
        for node in root.ids().map(|id| root.with_id(id)) {
            let index = self.items.len() as u32;
            while let Some((_, closed, _)) = open.pop_if(|(end, ..)| *end <= node.id()) {
                self.items[closed as usize].end = index;
            }
            let parent = open.last().map(|it| it.1).or(holder).unwrap_or(index);
            let key = open.last().filter(|it| it.2).and_then(|_| node.key_span()).map_or(Span::default(), moved);
            let form = match node.kind() {
                Kind::Map => Form::Map,
                Kind::List => Form::List,
                Kind::Str if is_inline(node) => Form::Folded,
                _ => Form::Scalar,
            };
            let value = if node.is_collection() { Span::default() } else { moved(node.span()) };
            let body = (form == Form::Folded && holder.is_none()).then(|| inline_body(text, value)).flatten();
            let (form, value) = if body.is_some() { (Form::Inline, Span::default()) } else { (form, value) };
            self.push(Item { key, value, form, parent, end: index + 1, judgement: OnceLock::new() });
            if let Some(body) = body {
                self.add_inline(text, body, index);
            } else if node.is_collection() {
                open.push((node.ids().end, index, form == Form::Map));
            }
        }
        let end = self.items.len() as u32;
        open.into_iter().for_each(|(_, closed, _)| self.items[closed as usize].end = end);
    }

    fn add_inline(&mut self, text: &str, body: Span, holder: u32) {
        let (mut start, mut at) = (body.start, body.start);
        for line in text[body.range()].split_inclusive('\n').chain(["---"]) {
            if line.trim() == "---" {
                let span = Span { start: start.min(at), end: at };
                match only_document(&text[span.range()]) {
                    Some(document) => self.add_tree(text, &document, span.start, Some(holder)),
                    None => self.add_template(text, span, Some(holder)),
                }
                start = at + line.len() as u32;
            }
            at += line.len() as u32;
        }
        self.items[holder as usize].end = self.items.len() as u32;
    }

    /// `key` is harmless.
    pub fn add_unparsed(&mut self, key: Span, value: Span, verdict: Verdict) {
        let (index, judgement) = (self.items.len() as u32, Judgement::of_unparsed(verdict).into());
        self.push(Item { key, value, form: Form::Unparsed, parent: index, end: index + 1, judgement });
    }

    fn push(&mut self, item: Item) {
        for span in [item.key, item.value].into_iter().filter(|span| !span.is_empty()) {
            let is_new = self.written.last().is_none_or(|(last, _)| last.end <= span.start);
            (if is_new { &mut self.written } else { &mut self.repeated }).push((span, self.items.len() as u32));
        }
        self.items.push(item);
    }
}

fn only_document(text: &str) -> Option<Document<'_>> {
    let [part] = &yaml::split(text)[..] else { return None };
    yaml::parse(text, part).ok()
}

fn is_inline(string: Node<'_>) -> bool {
    let is_listed = || string.parent().is_some_and(|list| INLINE_LISTS.contains(&list.key()));
    (string.key() == "patch" || string.key().is_empty() && is_listed()) && string.text().contains([':', '\n'])
}

/// The text of a string, if it stands in the file as it is read.
fn inline_body(text: &str, string: Span) -> Option<Span> {
    let written = text.get(string.range())?;
    match written.as_bytes() {
        [b'|', ..] => Some(Span { start: string.start + written.find('\n')? as u32 + 1, ..string }),
        [quote @ (b'\'' | b'"'), inner @ .., _] if !inner.iter().any(|byte| [*quote, b'\\', b'\n'].contains(byte)) => {
            Some(Span { start: string.start + 1, end: string.end - 1 })
        }
        _ => None,
    }
}
