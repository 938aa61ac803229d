//! What a baseline knows a finding's place by, given that lines and list items move.

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::{Finding, Rule},
    source::Source,
    yaml::{self, Document, Kind, Node, Part},
};

/// FNV-1a, blind to quotes and white space. Baselines store it, so it can never change.
pub fn digest(text: &str) -> String {
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b"\"'".contains(byte));
    format!("{:08x}", bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
}

/// The documents of one file, each parsed when a finding first lies in it.
pub struct Anchors<'s> {
    text: &'s str,
    parts: Vec<Part>,
    documents: FxHashMap<usize, Option<Tree<'s>>>,
}

struct Tree<'s> {
    document: Document<'s>,
    /// Where each entry or item starts, and its node. Sorted.
    starts: Vec<(u32, u32)>,
}

impl<'s> Anchors<'s> {
    pub fn new(source: &'s Source) -> Anchors<'s> {
        Anchors { text: &source.text, parts: yaml::split(&source.text), documents: FxHashMap::default() }
    }

    /// A digest of the names of the list items around a finding, which tell one container from the next. If the
    /// finding names no object, also of the document's own name and of the keys that lead to it.
    pub fn of(&mut self, finding: &Finding) -> Option<String> {
        let offset = finding.place.span.start;
        let index = self.parts.partition_point(|part| part.span.start <= offset).checked_sub(1)?;
        let part = &self.parts[index];
        if matches!(finding.rule, Rule::SyntaxError | Rule::LimitExceeded) {
            return Some(digest(&skeleton(self.text.get(part.span.range())?)));
        }
        let tree = self.documents.entry(index).or_insert_with(|| yaml::parse(self.text, part).ok().map(Tree::new));
        let Tree { document, starts } = tree.as_ref()?;
        let (root, nearest) = (document.root(), starts.partition_point(|(start, _)| *start <= offset).checked_sub(1)?);
        let way = std::iter::successors(Some(root.with_id(starts[nearest].1)), |node| node.parent());
        let mut words: Vec<&str> =
            way.clone().filter(|it| it.index().is_some()).filter_map(|it| it.get_str("name")).collect();
        if finding.object.is_none() {
            // The innermost key is left out, since a slip may have made a key of a credential.
            words.extend(way.skip(1).map(Node::key));
            words.extend(
                [root.get_str("kind"), root.get("metadata").and_then(|it| it.get_str("name"))].iter().flatten(),
            );
        }
        (!words.is_empty()).then(|| digest(&words.join("/")))
    }
}

impl<'s> Tree<'s> {
    fn new(document: Document<'s>) -> Tree<'s> {
        let written =
            document.root().descendants().filter(|node| node.key_span().is_some() || node.kind() != Kind::List);
        let mut starts: Vec<_> =
            written.map(|node| (node.key_span().unwrap_or(node.span()).start, node.id())).collect();
        // An alias repeats the places of its anchor, whose nodes come first.
        starts.sort_unstable_by_key(|&(start, id)| (start, std::cmp::Reverse(id)));
        Tree { document, starts }
    }
}

/// The indentation and the keys of a document that cannot be read, without its values. Nothing else in it is checked,
/// so any change to these is news.
fn skeleton(document: &str) -> String {
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let line = |line: &str| {
        let content = line.trim_start_matches([' ', '\t', '-']);
        let key = content.split_once(':').map_or("", |(key, _)| key);
        let is_plain = key.bytes().all(|byte| byte.is_ascii_alphabetic());
        format!("{}{};", line.len() - content.len(), if is_plain { key } else { "" })
    };
    document.lines().filter(is_code).map(line).collect()
}
