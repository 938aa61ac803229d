//! Finds the text that no report may show: the data of Secrets.

use std::sync::{Arc, OnceLock};

use crate::{
    diagnostic::{Finding, nearest},
    source::{Source, Span},
    yaml::{self, Kind, Node, Oddity, Part},
};

pub const HIDDEN: &str = "<hidden>";

/// The fields of a Secret whose values are shown. Any other may be its data, misspelt or misplaced.
const PUBLIC: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];
const PUBLIC_METADATA: [&str; 8] = [
    "name",
    "generateName",
    "namespace",
    "labels",
    "annotations",
    "finalizers",
    "ownerReferences",
    "creationTimestamp",
];

/// The secret spans of one file. A document is read only when a report shows part of it.
pub struct Secrets {
    pub source: Arc<Source>,
    parts: Vec<(Part, OnceLock<Vec<Span>>)>,
}

impl Secrets {
    pub fn new(source: Arc<Source>) -> Secrets {
        Secrets { parts: yaml::split(&source.text).into_iter().map(|part| (part, OnceLock::new())).collect(), source }
    }

    /// The secret stretches of `span`, in order.
    pub fn within(&self, span: Span) -> Vec<Span> {
        let first = self.parts.partition_point(|(part, _)| part.span.end <= span.start);
        let mut found = Vec::new();
        for index in (first..self.parts.len()).take_while(|&index| self.parts[index].0.span.start < span.end) {
            let all = self.parts[index].1.get_or_init(|| self.of_part(index));
            let later = &all[all.partition_point(|secret| secret.end <= span.start)..];
            let clipped = |secret: &Span| Span { start: secret.start.max(span.start), end: secret.end.min(span.end) };
            found.extend(later.iter().take_while(|secret| secret.start < span.end).map(clipped));
        }
        found
    }

    /// A span within one line as pieces of text, each marked if it is secret. Indentation is no secret.
    pub fn pieces(&self, line: Span) -> Vec<(Span, bool)> {
        let mut pieces = Vec::new();
        let mut start = line.start;
        for secret in self.within(line) {
            let secret = trimmed(&self.source.text, secret, &[' ', '\t', '\r', '\n']);
            if !secret.is_empty() {
                pieces.extend([(Span { start, end: secret.start }, false), (secret, true)]);
                start = secret.end;
            }
        }
        pieces.push((Span { start, end: line.end }, false));
        pieces
    }

    /// A text of a finding. If the finding is about a secret, the words in backticks are hidden.
    pub fn scrub(&self, finding: &Finding, message: &str) -> String {
        if !is_about_data(finding) && self.within(finding.place.span).is_empty() {
            return message.to_owned();
        }
        // A message may spell a value in its own way, so only words that are known to be harmless stay.
        let is_harmless = |word: &str| {
            ["data", "stringData"].contains(&word)
                || PUBLIC.contains(&word)
                || word.len() <= 3 && !word.contains(char::is_alphanumeric)
                || finding.field.as_deref().is_some_and(|path| path == word || path.ends_with(&format!(".{word}")))
        };
        let words = message.split('`').enumerate();
        words
            .map(|(index, word)| if index % 2 == 0 || is_harmless(word) { word } else { HIDDEN })
            .collect::<Vec<_>>()
            .join("`")
    }

    fn of_part(&self, index: usize) -> Vec<Span> {
        let (text, part) = (&self.source.text, &self.parts[index].0);
        // A stray `---`, as in a certificate that lost its indentation, cuts one document into parts that touch.
        let touches = |at: usize| {
            let start = self.parts[at].0.span.start;
            self.parts[at - 1].0.span.end == start && text[start as usize..].starts_with("---")
        };
        let first = (1..=index).rev().find(|&at| !touches(at)).unwrap_or(0);
        let last = (index + 1..self.parts.len()).find(|&at| !touches(at)).unwrap_or(self.parts.len()) - 1;
        let whole = self.source.slice(Span { start: self.parts[first].0.span.start, end: self.parts[last].0.span.end });
        match yaml::parse(text, part) {
            Ok(document) if first == last => merged(in_tree(document.root(), part.span)),
            _ if names_a_secret(whole) => in_broken_text(text, part.span),
            _ => Vec::new(),
        }
    }
}

/// Such a finding may lie in a template or a values file, where nothing else shows that the text is secret.
pub fn is_about_data(finding: &Finding) -> bool {
    finding.object.as_deref().is_some_and(|object| object.split('/').next() == Some("Secret"))
        && finding.field.as_deref().is_some_and(|field| field.starts_with("data.") || field.starts_with("stringData."))
}

/// A misspelt kind is a finding, so its lines are the likeliest to be shown.
fn means_secret(kind: &str) -> bool {
    nearest(kind, ["Secret"]).is_some()
}

fn names_a_secret(text: &str) -> bool {
    let is_secret = |(at, word): (usize, &str)| {
        let value = text[at + word.len()..].trim_start_matches(['"', '\'', ':', ' ', '\t', '\r', '\n']);
        value.split(|character: char| !character.is_ascii_alphabetic()).next().is_some_and(means_secret)
    };
    text.match_indices("kind").any(is_secret)
        || ["stringData", "secretGenerator", "SecretList", "v1:Secret"].iter().any(|word| text.contains(word))
}

fn is_secret(node: Node<'_>) -> bool {
    let holder = node.parent().and_then(|parent| if node.index().is_some() { parent.parent() } else { Some(parent) });
    let holder_has = |key, value: &str| holder.and_then(|map| map.get_str(key)).is_some_and(|it| it.contains(value));
    let has = |key| node.get(key).is_some();
    let is_reference = has("name") && !has("data") && !has("metadata") && node.parent().is_some();
    let by_kind =
        node.get_str("kind").map_or(has("apiVersion") && has("data"), |kind| means_secret(kind) && !is_reference);
    by_kind
        // A CRD's schema may describe a field of this name.
        || has("stringData") && node.key() != "properties"
        || node.index().is_some() && holder_has("kind", "SecretList")
        || ["properties", "inputs", "outputs"].contains(&node.key()) && holder_has("type", "v1:Secret")
}

fn in_tree(root: Node<'_>, document: Span) -> Vec<Span> {
    let mut secret = Vec::new();
    let mut is_whole = false;
    let mut next = 0;
    for node in root.descendants() {
        if node.id() < next {
            continue;
        }
        let generates = node.key() == "literals"
            && node.parent().and_then(Node::parent).is_some_and(|list| list.key() == "secretGenerator");
        if generates {
            secret.extend(values(node));
        } else if node.kind() == Kind::Map && is_secret(node) {
            for field in node.children() {
                if field.key() == "metadata" {
                    secret.extend(in_metadata(field));
                } else if !PUBLIC.contains(&field.key()) || field.is_collection() {
                    secret.extend(values(field));
                }
            }
            is_whole |= node.id() == root.id();
            secret.extend(between_nodes(node, if is_whole { document } else { node.span() }));
            next = node.ids().end;
        }
    }
    secret
}

fn values(node: Node<'_>) -> impl Iterator<Item = Span> {
    node.descendants().filter(|node| !node.is_collection()).map(Node::span)
}

fn in_metadata(metadata: Node<'_>) -> impl Iterator<Item = Span> {
    let annotations = metadata.get("annotations").into_iter().flat_map(Node::children);
    let copies = annotations.filter(|note| note.key().contains("last-applied") || note.text().contains("ata\":"));
    metadata.children().filter(|field| !PUBLIC_METADATA.contains(&field.key())).chain(copies).flat_map(values)
}

/// What the tree leaves out: comments, and entries that a later one replaces.
fn between_nodes(secret: Node<'_>, region: Span) -> Vec<Span> {
    let text = secret.source();
    let keys = secret.descendants().filter_map(Node::key_span);
    let repeated_keys = secret.document().oddities.iter().filter_map(|oddity| match *oddity {
        Oddity::DuplicateKey { first: key, .. } | Oddity::MergeOverwrites { key, .. } => Some(key),
        Oddity::IgnoredText(_) => None,
    });
    let known = values(secret).chain(keys).chain(repeated_keys).filter(|&span| region.contains(span));
    let mut gaps = Vec::new();
    let mut start = region.start;
    for span in merged(known.collect()).into_iter().chain([Span { start: region.end, end: region.end }]) {
        let gap = Span { start, end: span.start };
        let gap = trimmed(text, gap, &[' ', '\t', '\r', '\n', ':', ',', '-', '{', '}', '[', ']']);
        let written = &text[gap.range()];
        if !written.starts_with("# kubevet:") || written.contains('\n') {
            gaps.push(gap);
        }
        start = span.end;
    }
    gaps
}

/// With no tree to go by, all is secret but the names of a Secret's own fields.
fn in_broken_text(text: &str, document: Span) -> Vec<Span> {
    let mut secret = Vec::new();
    let mut start = document.start as usize;
    for line in text[document.range()].split_inclusive('\n') {
        let (key, value) = line.split_once(':').unwrap_or_default();
        let name = key.trim_matches([' ', '\t', '"']);
        let is_field =
            PUBLIC.contains(&name) || PUBLIC_METADATA.contains(&name) || ["data", "stringData"].contains(&name);
        let is_header = ["apiVersion", "kind"].contains(&key) && value.split_whitespace().count() == 1;
        if !is_header && line.trim() != "---" {
            secret.push(Span::new(start + if is_field { key.len() + 1 } else { 0 }, start + line.len()));
        }
        start += line.len();
    }
    secret
}

fn trimmed(text: &str, span: Span, edges: &[char]) -> Span {
    let rest = text.get(span.range()).unwrap_or_default().trim_start_matches(edges);
    let start = span.end as usize - rest.len();
    Span::new(start, start + rest.trim_end_matches(edges).len())
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| !span.is_empty());
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}
