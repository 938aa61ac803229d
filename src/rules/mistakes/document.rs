//! Text that kubectl reads without complaint, and then loses.

use rustc_hash::FxHashMap;

use super::ports::octal_port;
use crate::{
    diagnostic::{Edit, Finding, Fix, Quoted, Rule, Safety, Severity},
    index::GATEWAY_GROUP,
    schema::Object,
    source::{FileId, Place, Span},
    yaml::{Document, Node, Oddity, Style, edit},
};

pub fn check_document(file: FileId, document: &Document<'_>, findings: &mut Vec<Finding>) {
    if !document.oddities.is_empty() {
        report_oddities(file, document, findings);
    }
    // Gateway API has no built-in types for the rule to attach to.
    let root = document.root();
    if let Some(version) = root.get_str("apiVersion").filter(|version| version.starts_with(GATEWAY_GROUP)) {
        let object = Object::new(file, root, version, root.get_str("kind").unwrap_or_default());
        let ports = root.descendants().filter(|node| node.key() == "port");
        findings.extend(ports.filter_map(|node| octal_port(object.field_at(node))));
    }
}

#[cold]
fn report_oddities(file: FileId, document: &Document<'_>, findings: &mut Vec<Finding>) {
    let root = document.root();
    let at = |span| Place { file, span };
    let label = root.get_str("kind").map(|kind| Object::new(file, root, "", kind).label());
    // By id, to include the entries that were dropped.
    let nodes = root.ids().map(|id| root.with_id(id));
    let mut by_key = FxHashMap::default();
    for (span, node) in nodes.filter_map(|node| Some((node.key_span()?, node))) {
        by_key.entry(span).or_insert(node);
    }
    let seam = seam_key(document);
    for oddity in &document.oddities {
        let finding = match *oddity {
            Oddity::DuplicateKey { first, last } if seam.is_some() && starts_line(root, last) => {
                if seam != Some(key_text(root, last)) {
                    continue;
                }
                let message = format!(
                    "{} appears again, so two objects run together and kubectl loses the first",
                    Quoted(key_text(root, last))
                );
                let text = format!("---{}", edit::line_end(root.source()));
                let edits = vec![Edit { span: Span { start: last.start, end: last.start }, text }];
                let fix = Fix { title: "Start a new document".into(), safety: Safety::Unsafe, edits };
                Finding { fix: Some(fix), ..Finding::new(Rule::DuplicateKey, at(last), message) }
                    .with_help("put a `---` line between the objects")
                    .with_related(at(first), "the object that is lost")
            }
            Oddity::DuplicateKey { first, last }
                if by_key.get(&first).zip(by_key.get(&last)).is_some_and(|(a, b)| is_same(*a, *b)) =>
            {
                let message = format!("{} is set twice, to the same value", Quoted(key_text(root, last)));
                let field = by_key.get(&last).map(|node| node.path_from(root));
                Finding { field, severity: Severity::Note, ..Finding::new(Rule::DuplicateKey, at(last), message) }
                    .with_help("remove one: kubectl loses nothing, but stricter tools refuse the file")
                    .with_related(at(first), "first set here")
            }
            Oddity::DuplicateKey { first, last } => {
                let message = format!("{} is set twice, and kubectl keeps only this one", Quoted(key_text(root, last)));
                let field = by_key.get(&last).map(|node| node.path_from(root));
                Finding { field, ..Finding::new(Rule::DuplicateKey, at(last), message) }
                    .with_help("keep one, or start a new list item with `-` if both are meant")
                    .with_related(at(first), "this one is dropped")
            }
            Oddity::MergeOverwrites { key, merge } => {
                let message =
                    format!("kubectl replaces {} with what the `<<` below it brings", Quoted(key_text(root, key)));
                Finding::new(Rule::MergeOverwrites, at(key), message)
                    .with_help("move the `<<` above the keys that should override it")
                    .with_related(at(merge), "this overwrites the keys above it")
            }
            Oddity::IgnoredText(span) => {
                let message =
                    "the document has ended before this line, and kubectl skips everything up to the next `---`";
                let finding = Finding::new(Rule::IgnoredText, at(span), message);
                findings.push(finding.with_help("start the next object with a `---` line"));
                continue;
            }
        };
        findings.push(Finding { object: label.clone(), ..finding });
    }
}

/// Two large maps are taken to differ, since comparing them takes time that grows with the square of their size.
fn is_same(a: Node<'_>, b: Node<'_>) -> bool {
    a.ids().len() <= 256 && b.ids().len() <= 256 && a.same_value(b)
}

/// If objects run together for want of a `---`, the key that each begins with.
fn seam_key<'a>(document: &'a Document<'_>) -> Option<&'a str> {
    let root = document.root();
    let repeated = document.oddities.iter().filter_map(|oddity| match *oddity {
        Oddity::DuplicateKey { first, .. } if starts_line(root, first) => Some(first),
        _ => None,
    });
    let repeats = |key| repeated.clone().any(|span| key_text(root, span) == key);
    (repeats("kind") && repeats("metadata")).then(|| repeated.clone().min().map(|span| key_text(root, span)))?
}

/// In block style, only a key of the root does.
fn starts_line(root: Node<'_>, key: Span) -> bool {
    let before = root.source().get(..key.start as usize);
    root.style() == Style::Block && before.is_some_and(|text| text.is_empty() || text.ends_with(['\n', '\r']))
}

fn key_text(root: Node<'_>, key: Span) -> &str {
    root.source().get(key.range()).unwrap_or_default().trim_matches(['"', '\''])
}
