use std::sync::Arc;

use super::*;
use crate::source::{FileId, Source};

fn run(text: &str) -> Outcome<Text> {
    let script = parse(Arc::new(Source::new(text.into())), Some(FileId(0)))?.into();
    let mut machine = Machine::new(Mode::default(), Budget::new(None));
    machine.add("top", &script);
    machine.run(&script, &Map::from_iter([("a", "x".into())]).into())
}

/// The cause, and the text at the fault's place.
fn fault(text: &str) -> (Cause, &str) {
    let fault = run(text).unwrap_err();
    (fault.cause, &text[fault.place.unwrap().span.range()])
}

#[test]
fn a_fault_is_on_the_text_that_causes_it() {
    for (text, cause, place) in [
        ("a {{ if .a }}", Cause::Text, "{{ if .a }}"),
        ("{{ .a | nindnet 2 }}", Cause::Text, "nindnet"),
        ("{{ with $b := 1 }}{{ end }}{{ $b }}", Cause::Text, "$b"),
        ("{{ .a-b }}", Cause::Text, ".a-"),
        ("{{ .a | nindent }}", Cause::Text, "nindent"),
        ("{{ include \"none\" . }}", Cause::Text, "include \"none\" ."),
        ("{{ .b.c }}", Cause::Operand, ".b.c"),
        ("{{ indent (add 1 1) .a }}", Cause::Operand, "indent (add 1 1) .a"),
        ("{{ eq 1 1.0 }}", Cause::Operand, "eq 1 1.0"),
        ("{{ required \"b\" .b }}", Cause::Refusal, "required \"b\" .b"),
    ] {
        assert_eq!(fault(text), (cause, place), "{text}");
    }
}

#[test]
fn what_runs_or_grows_without_end_is_refused() {
    for text in [
        "{{ define \"a\" }}{{ include \"a\" . }}{{ end }}{{ include \"a\" . }}",
        "{{ range 1000000000 }}{{ end }}",
        "{{ repeat 1000000000 \"a\" }}",
        "{{ $a := \"a\" }}{{ range 99 }}{{ $a = print $a $a }}{{ end }}",
        "{{ $a := dict }}{{ set $a \"a\" $a | toYaml }}",
        "{{ $a := list }}{{ range 100000 }}{{ $a = list $a }}{{ end }}{{ toJson $a }}",
        &format!("{{{{ {}1{} }}}}", "(".repeat(10_000), ")".repeat(10_000)),
    ] {
        let stack = std::thread::Builder::new().stack_size(8 << 20);
        let text = text.to_owned();
        assert_eq!(stack.spawn(move || fault(&text).0).unwrap().join().unwrap(), Cause::Limit);
    }
}

#[test]
fn each_piece_keeps_its_place_through_an_indent() {
    let text = "{{ define \"b\" }}k: 1\nl: {{ .a }}{{ end }}top:{{ include \"b\" . | nindent 2 }}";
    let output = run(text).unwrap();
    let piece = |mark: &Mark| (&output.text[mark.span.range()], &text[mark.place.unwrap().span.range()]);
    let pieces: Vec<_> = output.marks.iter().map(piece).collect();
    assert_eq!(pieces, [("top:", "top:"), ("k: 1\n  l: ", "k: 1\nl: "), ("x", "{{ .a }}")]);
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_function_takes_any_arguments(
        name in proptest::sample::select({ let mut all: Vec<_> = functions::names().collect(); all.sort_unstable(); all }),
        args in proptest::collection::vec(r#"0|-1|3|1\.5|9223372036854775807|nil|true|\.|\.b|"[é,a%\[\]*.:/ \-0-9]{0,6}"|\(list 1 "é"\)|\(dict\)"#, 0..4),
    ) {
        let text = format!("{{{{ {name} {} }}}}", args.join(" "));
        let place = run(&text).err().map(|fault| fault.place);
        proptest::prop_assert!(place.is_none_or(|place| place.is_some()), "{text}");
    }
}
