use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::*;

fn values(text: &str) -> Result<Vec<Value>, String> {
    documents(text).map(|document| document.map(|tree| tree.root().to_json()).map_err(|error| error.message)).collect()
}

#[test]
fn values_are_those_of_kubectl() {
    let cases = [
        (
            "a: [yes, Off, 0755, 1e3, 1:30, ~, '1', !Ref 1, !!str 1, !!binary aGk=]",
            json!({"a": [true, false, 493, 1000, "1:30", null, "1", "1", "1", "hi"]}),
        ),
        ("on: 1\n010: 2\n'no': 3", json!({"true": 1, "8": 2, "no": 3})),
        ("a: 1\nb: 2\na: 3", json!({"a": 3, "b": 2})),
        ("a: &x {p: 1, q: 1}\nb:\n  p: 2\n  <<: *x\n  q: 2", json!({"a": {"p": 1, "q": 1}, "b": {"p": 1, "q": 2}})),
        ("b:\n  <<: [{p: 1}, {p: 2, q: [3]}]", json!({"b": {"p": 1, "q": [3]}})),
        ("a: &x k\n*x : 2\n&y b: *y", json!({"a": "k", "k": 2, "b": "b"})),
        ("a: \"it\\'s \\'\\\\'\"\nb: 'c:\\'", json!({"a": "it's '\\'", "b": "c:\\"})),
        ("a: \"one\ntwo\"\nb: [\nx\n]", json!({"a": "one two", "b": ["x"]})),
        ("a: b\rc: d\r", json!({"a": "b", "c": "d"})),
        ("a: b\n...\nc: [", json!({"a": "b"})),
        ("{\"a\": \"x\\/\\ud83d\\ude00\", \"b\": [80.0, null, {}]}", json!({"a": "x/😀", "b": [80, null, {}]})),
        ("{a: b:, c: [d:]}", json!({"a": "b:", "c": ["d:"]})),
        ("# nothing\n...\n", json!(null)),
        ("a: |\n  x", json!({"a": "x\n"})),
        ("{a: 1,}", json!({"a": 1})),
    ];
    for (text, expected) in cases {
        assert_eq!(values(text), Ok(vec![expected]), "{text}");
    }
}

#[test]
fn a_stream_is_cut_where_kubectl_cuts_it() {
    assert_eq!(
        values("--- # c\na: 1\n---#d\n\u{feff}a: 2\n---\n# none\n"),
        Ok(vec![json!({"a": 1}), json!({"a": 2}), json!(null)])
    );
    assert_eq!(values("{\"a\":1}{\"a\":2}\n{\"a\":3}\n").unwrap().len(), 3);
    assert_eq!(
        documents("a: 1\n----\nb: 2\n---\nc: 3").map(|document| document.is_ok()).collect::<Vec<_>>(),
        [false, true]
    );
}

#[test]
fn an_error_points_at_its_cause() {
    let cases = [
        ("a:\n\tb: 1", "\t", "tab"),
        ("a: b: c", ":", "key cannot start"),
        ("a: \"b\nc: d", "\"", "never closed"),
        ("a: *.example.com", "*", "anchor"),
        ("a: *x", "*x", "no anchor"),
        ("a: &x [*x]", "*x", "inside"),
        ("é: \u{1}", "\u{1}", "control"),
        ("a: {{ b }}", "{", "key cannot be"),
        ("a:\n  <<: 1", "<<", "needs a map"),
        ("a: [h/?q]", "h/?q", "unquoted"),
        ("a: \"\\/\"", "\"\\/\"", "only in JSON"),
        ("a: .inf", ".inf", "JSON"),
        ("%YAML 1.1\n---\na: 1", "%", "directive"),
    ];
    for (text, culprit, words) in cases {
        let error = documents(text).find_map(Result::err).unwrap();
        assert_eq!(&text[error.span.range()], culprit, "{text}");
        assert!(error.message.contains(words), "{text}: {}", error.message);
    }
}

#[test]
fn an_alias_cannot_have_an_anchor() {
    for text in ["a: &x\n *x\n", "a: &x\n  b: 1\nc: &y\n  *x\n"] {
        assert_readers_agree(text);
        assert!(values(text).is_err(), "{text}");
    }
}

#[test]
fn what_kubectl_drops_is_recorded() {
    let text = "k: &x {p: 1}\nm: {p: 2, <<: *x}\nk: 3\n...\nlost: 1\n";
    let document = documents(text).next().unwrap().unwrap();
    let at = |needle: &str, length| text.rfind(needle).map(|start| Span::new(start, start + length)).unwrap();
    let expected = [
        Oddity::MergeOverwrites { key: at("p: 2", 1), merge: at("<<", 2) },
        Oddity::DuplicateKey { first: at("k: &", 1), last: at("k: 3", 1) },
        Oddity::IgnoredText(at("lost", 7)),
    ];
    assert_eq!(document.oddities, expected);
}

fn word() -> impl Strategy<Value = String> {
    let words = [
        "a",
        "b",
        "key",
        "two words",
        "80",
        "no",
        "~",
        "é",
        "a:b",
        "a#b",
        "-x",
        "http://h/?q",
        "0.5",
        "'it''s'",
        "\"q\\n\\u00e9\\x41\"",
        "''",
    ];
    select(words.to_vec()).prop_map(str::to_owned)
}

/// A value's first line, and the lines below it before they are indented.
fn value() -> impl Strategy<Value = (String, Vec<String>)> {
    let lines =
        || vec(select(vec!["text", "", "  deeper", "more: # text", " ", "tab\t", "- x"]).prop_map(str::to_owned), 0..4);
    let leaf = prop_oneof![
        4 => word().prop_map(|word| (word, vec![])),
        1 => word().prop_map(|word| (format!("{word} # comment"), vec![])),
        1 => select(vec!["", "", "*x"]).prop_map(|head| (head.to_owned(), vec![])),
        1 => (word(), word(), word()).prop_map(|(a, b, c)| (format!("[{a}, {{{b}: {c}}}, []]"), vec![])),
        1 => (word(), word()).prop_map(|(a, b)| ("{".into(), vec![format!("{a}: {b}, # c"), "}".into()])),
        2 => (select(vec!["|", ">", "|-", ">+", "|+ # c", ">-", "|2", ">1-"]), lines()).prop_map(|(head, lines)| (head.into(), lines)),
        1 => Just(("plain".into(), vec!["goes on".into(), String::new(), "- and on".into()])),
        1 => (select(vec!["'", "\""]), select(vec!["", " ", "\\"]), lines())
            .prop_map(|(quote, end, lines)| (format!("{quote}a{end}"), [lines, vec![format!("z{quote}")]].concat())),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        (vec((word(), inner, 0..4usize), 1..4), any::<bool>()).prop_map(|(entries, is_list)| {
            let lines = entries.into_iter().flat_map(|(key, (mut head, mut below), style)| {
                let is_nested = head.is_empty() && !below.is_empty();
                if is_list && is_nested && style < 2 {
                    head = below.remove(0);
                }
                let is_flush = !is_list && is_nested && style == 0 && below[0].starts_with("- ");
                let anchor = if is_nested && style < 2 { " &x" } else { "" };
                let lead = if is_list { "-".to_owned() } else { format!("{key}:{anchor}") };
                let indented = below.into_iter().map(move |line| if is_flush { line } else { format!("  {line}") });
                [format!("{lead} {head}")].into_iter().chain(indented).chain((style == 3).then(|| "# c".to_owned()))
            });
            (String::new(), lines.collect())
        })
    })
}

fn text() -> impl Strategy<Value = String> {
    (value(), select(vec!["\n", "\r\n"]), any::<bool>()).prop_map(|((head, below), line_end, ends_line)| {
        let lines: Vec<_> =
            [format!("root: {head}")].into_iter().chain(below.iter().map(|line| format!(" {line}"))).collect();
        lines.join(line_end) + if ends_line { line_end } else { "" }
    })
}

#[test]
fn the_quick_reader_takes_most_generated_documents() {
    let mut runner = proptest::test_runner::TestRunner::new(crate::testing::seeded());
    let texts: Vec<_> =
        (0..300).map(|_| proptest::strategy::ValueTree::current(&text().new_tree(&mut runner).unwrap())).collect();
    let taken = texts.iter().filter(|text| quick::read(text, Span::new(0, text.len())).is_some()).count();
    let valid = texts.iter().filter(|text| full::read(text, Span::new(0, text.len())).is_ok()).count();
    assert!(valid > 150 && taken * 5 > valid * 4, "{taken} of {valid}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, ..crate::testing::seeded() })]

    #[test]
    fn both_readers_agree_on_generated_and_damaged_text(
        mut text in text(),
        damage in vec((any::<prop::sample::Index>(), select(vec![
            "", " ", "\n", "\t", "\r", ":", ": ", "- ", "#", " #", "'", "\"", "\\", "[", "]", "{", "}", ",", "|", "?", "&", "*x", "...", "\n...", "\u{85}", "<<",
        ])), 0..4),
    ) {
        assert_readers_agree(&text);
        for (index, piece) in damage {
            let (at, old) = text.char_indices().nth(index.index(text.chars().count())).unwrap();
            text.replace_range(at..at + if piece.is_empty() { old.len_utf8() } else { 0 }, piece);
            assert_readers_agree(&text);
        }
    }
}

#[test]
fn every_reader_stops_at_the_limit_on_values() {
    let flow = format!("[{}0]", "0,".repeat(1_500_000));
    for text in
        [format!("a: {flow}"), format!("a: !tag {flow}"), format!("{{\"a\": {flow}}}"), "- 0\n".repeat(1_500_001)]
    {
        let error = documents(&text).next().unwrap().err().unwrap();
        assert!(error.is_limit && error.message.contains("values"), "{error:?}");
    }
}

#[test]
fn a_text_with_too_many_objects_is_refused_whole() {
    let list = format!("apiVersion: v1\nkind: List\nitems:\n{}", format!("- {:300}\n", 0).repeat(30_001));
    for text in ["a: 1\n---\n".repeat(30_001), "{}".repeat(40_000), list] {
        let errors: Vec<_> = documents(&text).map(Result::err).collect();
        assert!(matches!(&errors[..], [Some(error)] if error.is_limit), "{}", errors.len());
    }
}
