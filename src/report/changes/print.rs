//! An object as YAML in one fixed form, so that order, quoting and comments make no difference.

use serde_json::{Map, Value as Json};

/// These keys come first, since they say what the rest is about. The others are sorted.
const LEADING: [&str; 4] = ["apiVersion", "kind", "name", "metadata"];

pub fn yaml(json: &Json) -> String {
    let mut out = String::new();
    if let Json::Object(map) = json {
        entries(map, 0, &mut out);
    }
    out
}

/// The first key goes on the line that is open.
fn entries(map: &Map<String, Json>, indent: usize, out: &mut String) {
    let mut all: Vec<_> = map.iter().collect();
    all.sort_by_key(|(key, _)| (LEADING.iter().position(|it| it == key).unwrap_or(LEADING.len()), *key));
    for (at, (key, inner)) in all.into_iter().enumerate() {
        out.extend([&*" ".repeat(if at == 0 { 0 } else { indent }), &string(key), ":"]);
        match inner {
            Json::Object(map) if !map.is_empty() => {
                out.extend(["\n", &" ".repeat(indent + 2)]);
                entries(map, indent + 2, out);
            }
            _ => value(inner, indent + 2, out),
        }
    }
}

/// What follows a colon or a dash, to the end of its last line.
fn value(json: &Json, indent: usize, out: &mut String) {
    let margin = " ".repeat(indent);
    match json {
        Json::Object(map) if !map.is_empty() => {
            out.push(' ');
            entries(map, indent, out);
        }
        Json::Array(items) if !items.is_empty() => {
            out.push('\n');
            for item in items {
                out.extend([&margin, "-"]);
                value(item, indent + 2, out);
            }
        }
        Json::String(text) if is_block(text) => {
            let ending = text.len() - text.trim_end_matches('\n').len();
            out.extend([" |", ["-", "", "+"][ending.min(2)], "\n"]);
            text.lines().for_each(|line| out.extend([if line.is_empty() { "" } else { &margin }, line, "\n"]));
        }
        Json::String(text) => out.extend([" ", &string(text), "\n"]),
        other => out.extend([" ", &other.to_string(), "\n"]),
    }
}

/// It has several lines, which a block holds as they are.
fn is_block(text: &str) -> bool {
    let is_safe = |it: char| matches!(it, '\n' | '\t') || !crate::report::text::is_unprintable(it);
    text.contains('\n') && !text.starts_with(char::is_whitespace) && text.chars().all(is_safe)
}

/// Without quotes where no reader could take it for anything else.
fn string(text: &str) -> String {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let is_amount = text.ends_with(['i', 'm', 's', 'h', 'G', 'M']);
    let is_plain = text
        .starts_with(|it: char| it.is_ascii_alphabetic() || it == '/' || it.is_ascii_digit() && is_amount)
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "-_./:@=+".contains(it))
        && !text.ends_with(':')
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.into() } else { Json::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn what_is_printed_reads_back_the_same() {
        let texts =
            ["a", "a\n", "a\n\n b\n\n", " a\nb", "a\r\nb", "1Gi", "1e3", "On", "a: b", "", "- a", "a\n\tb", "1:20"];
        let object =
            json!({"kind": "A", "b": {"c": texts, "d": [[1, {}], {"name": null, "e": [true]}], "0": []}, "f": "x\ny"});
        let printed = super::yaml(&object);
        assert_eq!(crate::yaml::documents(&printed).next().unwrap().unwrap().root().to_json(), object, "{printed}");
    }
}
