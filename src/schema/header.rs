//! Tells from the text alone whether a document was meant as a manifest, whatever one slip has done to it.

const KEYS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// For text that does not read as a map: whether its outermost keys include two of `apiVersion`, `kind` and a body.
pub fn looks_like_manifest(text: &str) -> bool {
    [outermost_keys(text), keys_of_flow(text)].iter().any(|&[api_version, kind, metadata, items]| {
        api_version && (kind || metadata || items) || kind && (metadata || items && text.contains("List"))
    })
}

/// Whether the lines of a document hold all three, even if a slip has taken one out of its tree.
pub fn has_whole_header(text: &str) -> bool {
    let [api_version, kind, metadata, items] = outermost_keys(text);
    api_version && kind && (metadata || items)
}

/// For each of [`KEYS`], whether one of the entries starts with it.
fn keys_among<'t>(entries: impl Iterator<Item = &'t str>) -> [bool; 4] {
    entries.fold([false; 4], |found, entry| std::array::from_fn(|at| found[at] || starts_with_key(entry, KEYS[at])))
}

fn is_header(entry: &str) -> bool {
    KEYS[..2].iter().any(|key| starts_with_key(entry, key))
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let is_filler = |line: &str| {
        let line = line.trim_matches(is_blank);
        line.chars().nth(2).is_none()
            || line.starts_with("# ") && !line.starts_with("# \"")
            || line.starts_with("---") && !line.contains('{')
    };
    text.split(['\n', '\r']).filter(move |line| !is_filler(line))
}

fn outermost_keys(text: &str) -> [bool; 4] {
    let lines = code_lines(text);
    let Some(first) = lines.clone().next() else { return [false; 4] };
    let indent = |line: &str| line.chars().take_while(|&character| is_blank(character)).count();
    // Text that is pasted often loses the indent of its first line alone, or gains one there.
    let second = lines.clone().nth(1).filter(|_| is_header(first));
    // A stray brace before the first key hides its indent.
    let outermost = indent(first.strip_prefix('{').unwrap_or(first)).max(second.map_or(0, indent));
    keys_among(lines.filter(|line| indent(line) <= outermost))
}

/// Once a bracket or a quote has slipped, nothing tells the depth of a key in JSON or flow YAML. But a manifest starts
/// with its header.
fn keys_of_flow(text: &str) -> [bool; 4] {
    let first = code_lines(text).next().unwrap_or_default().trim_start_matches("--- ").trim_start_matches(is_blank);
    // After a stray `}`, the first key reads as a JSON document of its own.
    let is_cut = first.starts_with(':');
    let is_flow = (first.chars().take(2).any(|it| it == '{') || first.contains("\":") || is_cut)
        && !first.starts_with("{{ ")
        && !first.starts_with("{{-");
    let entries = code_lines(text).flat_map(|line| line.split([',', '{', '['])).filter(|it| it.contains(':'));
    if is_flow && entries.clone().take(3).any(is_header) { keys_among(entries) } else { [false; 4] }
}

/// Whether the entry starts with `key:`, but for one slip.
fn starts_with_key(entry: &str, key: &str) -> bool {
    let letters = entry.chars().filter(|&it| !is_blank(it) && !matches!(it, '"' | '\''));
    let (start, wanted): (String, String) = (letters.take(key.len() + 2).collect(), format!("{key}:"));
    // Other words lie as close to the short keys, so these must be whole, or else commented out.
    if key.len() < "metadata".len() && !start.starts_with('#') {
        return start.starts_with(&wanted);
    }
    let ends = start.char_indices().map(|(at, character)| at + character.len_utf8()).skip(key.len() - 1);
    ends.into_iter().any(|end| strsim::osa_distance(&start[..end], &wanted) <= 1)
}

/// Web pages and word processors put no-break spaces into text.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_or_a_lost_indent_leaves_a_manifest() {
        for text in [
            "apiVersion:v1\nkind: Service\nmetadata:\n  name: a\n",
            " apiVersion: v1\nkind: Service\n",
            "apiVersion: v1\n    kind: Service\n    metadata:\n      name: a\n",
            "apiVersion:\u{a0}v1\nkind:\u{a0}Service\n",
            "{\n  \"apiVersion\": \"v1\"\n  \"kind\": \"Service\"\n}",
            "{\n{  \"data\": {\n    \"a\": 1,\n    \"b\": 2\n  },\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Secret\"\n}",
            r#"{"apiVersion": "v1, "kind": "Service", "metadata": {"name": "a"}}"#,
        ] {
            assert!(looks_like_manifest(text), "{text}");
        }
    }

    #[test]
    fn a_header_inside_another_document_is_not_its_own() {
        for text in [
            "- name: deploy\n  k8s:\n    apiVersion: v1\n    kind: Service\n  bad: [\n",
            "{\n  // note\n  \"resources\": [{\n    \"apiVersion\": \"2024-01-01\",\n    \"kind\": \"app\"\n}]}",
            "# apiVersion: v1\n# kind: Service\nreplicas: [\n",
        ] {
            assert!(!looks_like_manifest(text), "{text}");
        }
    }
}
