//! Edits that change one node and keep everything around it. Each is `None` where it could not be made safely.

use super::{Kind, Node, Style, scalar};
use crate::{diagnostic::Edit, source::Span};

/// Makes a scalar this string, in the quotes that it has, or in double quotes if it needs some.
pub fn set_string(node: Node<'_>, value: &str) -> Option<Edit> {
    let text = match node.style() {
        Style::SingleQuoted => format!("'{}'", value.replace('\'', "''")),
        Style::Plain if !node.document().is_json && can_stand_unquoted(value) => value.to_owned(),
        _ => serde_json::Value::from(value).to_string(),
    };
    replace_scalar(node, text)
}

/// Makes a scalar this JSON value.
pub fn set_json(node: Node<'_>, json: &str) -> Option<Edit> {
    replace_scalar(node, spelled(node, json))
}

pub fn rename_key(node: Node<'_>, name: &str) -> Option<Edit> {
    let span = node.key_span()?;
    let written = node.source().get(span.range())?;
    (written.trim_matches(['"', '\'']) == node.key() && !is_copy(node) && !node.key().is_empty())
        .then(|| Edit { span, text: written.replacen(node.key(), name, 1) })
}

/// Adds `key`, with a JSON value, to a map that lacks it.
pub fn add_entry(map: Node<'_>, key: &str, json: &str) -> Option<Edit> {
    add_entries(map, &[(key, json.to_owned())])
}

/// The same for several keys. A value may also be what [`inline`] gives.
pub fn add_entries(map: Node<'_>, entries: &[(&str, String)]) -> Option<Edit> {
    if map.kind() != Kind::Map || is_copy(map) {
        return None;
    }
    let entry =
        |(key, json): &(&str, String)| format!("{}: {}", spelled(map, &format!("\"{key}\"")), spelled(map, json));
    let entries: Vec<String> = entries.iter().map(entry).collect();
    let source = map.source();
    // By custom, single values stand above lists and maps.
    let own = || map.children().filter(|child| child.key_span().is_some_and(|span| map.span().contains(span)));
    let next = own().find(|child| child.is_collection()).or_else(|| own().next());
    let Some(at) = next.and_then(Node::key_span).map(|span| span.start as usize) else {
        let end = map.span().end as usize;
        return (source.get(map.span().range())? == "{}")
            .then(|| Edit { span: Span::new(end - 1, end - 1), text: entries.join(", ") });
    };
    let before = &source[line_start(source, at)..at];
    if map.style() == Style::Block && before.bytes().all(|byte| byte == b' ') {
        // The comments above a key belong to it, and may suppress its findings.
        let at = above_comments(source, at - before.len(), before);
        let lines = entries.iter().flat_map(|entry| [before, entry, line_end(source)]);
        return Some(Edit { span: Span::new(at, at), text: lines.collect() });
    }
    let new_line = || format!("{}{}", line_end(source), " ".repeat(before.len()));
    let separator = match map.style() {
        Style::Flow if before.bytes().all(|byte| byte == b' ') => format!(",{}", new_line()),
        Style::Flow => ", ".to_owned(),
        _ if before.bytes().all(|byte| matches!(byte, b' ' | b'-')) => new_line(),
        _ => return None,
    };
    Some(Edit { span: Span::new(at, at), text: entries.join(&separator) + &separator })
}

/// A value on one line, in the syntax of the document that `node` is in.
pub fn inline(node: Node<'_>, value: &serde_json::Value) -> String {
    let Some(map) = value.as_object() else { return spelled(node, &value.to_string()) };
    let entries =
        map.iter().map(|(key, value)| format!("{}: {}", inline(node, &key.as_str().into()), inline(node, value)));
    format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
}

/// Moves all the entries of a map, which are scalars, under the new key `outer`, each to its own path of keys.
pub fn nest(map: Node<'_>, outer: &str, moves: &[(Node<'_>, &[&str])]) -> Option<Vec<Edit>> {
    let source = map.source();
    let key = |name: &str| spelled(map, &format!("\"{name}\""));
    let column =
        |node: Node<'_>| node.key_span().map(|span| span.start as usize - line_start(source, span.start as usize));
    let mut edits = Vec::new();
    for (index, entry) in map.children().enumerate() {
        let (span, (_, path)) = (entry.key_span()?, moves.iter().find(|(node, _)| node.id() == entry.id())?);
        if is_copy(entry) || entry.is_collection() || entry.style() == Style::Block || !map.span().contains(span) {
            return None;
        }
        let keys = (index == 0).then_some(&outer).into_iter().chain(*path).map(|name| key(name));
        if map.style() == Style::Flow {
            let closing = path.len() - 1 + usize::from(index + 1 == map.len());
            edits.push(Edit { span, text: keys.collect::<Vec<_>>().join(": {") });
            edits.push(Edit { span: Span { start: entry.span().end, ..entry.span() }, text: "}".repeat(closing) });
            continue;
        }
        let margin = column(entry)?;
        let step = margin.checked_sub(column(map)?).filter(|&step| step > 0)?;
        let mut text = " ".repeat(if index == 0 { 0 } else { step });
        for (depth, key) in (usize::from(index > 0)..).zip(keys) {
            if !text.trim().is_empty() {
                text += &format!(":{}{}", line_end(source), " ".repeat(margin + depth * step));
            }
            text += &key;
        }
        edits.push(Edit { span, text });
    }
    edits.retain(|edit| !edit.text.is_empty());
    Some(edits)
}

/// The line end that a text uses.
pub fn line_end(source: &str) -> &'static str {
    match source.find(['\n', '\r']).map(|at| &source.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

fn line_start(source: &str, at: usize) -> usize {
    source[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// Goes up from the start of a line, past the comments that have this indentation.
fn above_comments(source: &str, mut start: usize, indentation: &str) -> usize {
    while let Some(above) = source[..start].strip_suffix(line_end(source)) {
        let previous = line_start(source, above.len());
        if !above[previous..].strip_prefix(indentation).is_some_and(|line| line.starts_with('#')) {
            break;
        }
        start = previous;
    }
    start
}

fn replace_scalar(node: Node<'_>, text: String) -> Option<Edit> {
    let span = node.span();
    if node.is_collection() || node.is_decorated() || node.style() == Style::Block {
        return None;
    }
    if span.is_empty() {
        // `{a}` has a key with no colon after it.
        let follows_colon = node.source().get(..span.start as usize)?.ends_with(':');
        return follows_colon.then(|| Edit { span, text: format!(" {text}") });
    }
    Some(Edit { span, text })
}

/// Copied for an alias or a merge, so its text stands elsewhere and may be read as another type there.
fn is_copy(node: Node<'_>) -> bool {
    node.is_decorated()
        && !node.parent().is_some_and(|parent| parent.span().contains(node.span()) && !parent.is_decorated())
}

/// JSON as it is, or in YAML without needless quotes.
fn spelled(node: Node<'_>, json: &str) -> String {
    let unquoted = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|value| !node.document().is_json && can_stand_unquoted(value)).unwrap_or(json).to_owned()
}

fn can_stand_unquoted(value: &str) -> bool {
    scalar::resolve(value.as_bytes()) == Kind::Str
        && value.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '/')
        && !value.ends_with(':')
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.-_:".contains(&byte))
}
