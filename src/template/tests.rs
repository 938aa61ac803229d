use std::{cell::RefCell, rc::Rc, sync::Arc};

use proptest::strategy::Strategy;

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
fn a_variable_of_the_first_arm_hides_none_in_the_second() {
    let text = "{{ $a := 1 }}{{ if false }}{{ $a := 2 }}{{ else if true }}{{ $a }}{{ $a = 3 }}{{ end }}{{ $a }}";
    assert_eq!(run(text).unwrap().text, "13");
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

/// Statements that read and change the data, variables and maps of their own, in branches, loops and helpers.
fn statements() -> impl Strategy<Value = String> {
    let value = r#"\$\.[ab](\.[xy])?|\$[mv]|\$m\.x|\.|1|\(dict "x" \$v\)|\(hasKey \$\.b "x"\)|\(include "h" \(dict "x" \$\.a\.x "y" \$m\)\)"#;
    // No map is put into another that lasts, since one that holds itself ends the run.
    let form = r#"toJson @|not @|\$v = @|\$m = dict "x" \(toJson @\)|\$_ := set \$(m|\.a|\.b) "[xy]" \(toJson @\)|include "h" @|\$_ := merge \$m \$\.b|required "r" @ \| toJson"#;
    let [value, form] = [value, form].map(|pattern| proptest::string::string_regex(pattern).unwrap().boxed());
    let action = (form, value.clone()).prop_map(|(form, value)| format!("{{{{ {} }}}},", form.replace('@', &value)));
    action.prop_recursive(3, 24, 4, move |inner| {
        let arm = proptest::collection::vec(inner, 1..5).prop_map(|all| all.concat());
        ("if|with|range list 1", value.clone(), arm.clone(), arm)
            .prop_map(|(start, value, a, b)| format!("{{{{ {start} {value} }}}}{a}{{{{ else }}}}{b}{{{{ end }}}}"))
    })
}

#[test]
fn a_second_run_repeats_what_a_change_leaves_alone() {
    struct Count(usize);
    impl Observer for Count {
        fn before(&mut self, _: &Branch) {
            self.0 += 1;
        }
        fn decided(&mut self, _: &Branch, _: usize, _: &Scope<'_>, _: &mut Machine) {}
        fn printed_nothing(&mut self, _: &Action, _: &Scope<'_>, _: &mut Machine) {}
    }
    let text = "{{ if .a }}a{{ end }}{{ if .b }}b{{ end }}{{ if .c }}c{{ end }}";
    let script = parse(Arc::new(Source::new(text.into())), Some(FileId(0))).unwrap();
    let (data, count) = (Map::from_iter([("a", true.into())]), Rc::new(RefCell::new(Count(0))));
    let mut machine = Machine::new(Mode::default(), Budget::new(None));
    machine.observer = Some(count.clone());
    machine.start_reusing();
    assert_eq!(machine.run(&script, &data.clone().into()).unwrap().text, "a");
    machine.put(&data, "b".into(), Some(true.into()));
    assert_eq!(machine.run(&script, &data.into()).unwrap().text, "ab");
    assert_eq!(count.borrow().0, 3 + 1);
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn reusing_earlier_runs_changes_no_output(all in proptest::collection::vec(statements(), 1..8)) {
        let helper = r#"{{ define "h" }}{{ with .x }}{{ . }}{{ end }}{{ if kindIs "map" . }}{{ $_ := set . "y" (len .) }}{{ end }}{{ end }}"#;
        let text = format!("{helper}{{{{ $m := dict }}}}{{{{ $v := .b.x }}}}{}{{{{ toJson (list $m $v $) }}}}", all.concat());
        let script = parse(Arc::new(Source::new(text)), Some(FileId(0))).unwrap();
        assert_reuse_changes_nothing(&script.into(), Mode { is_checking: true, is_lenient: true, ..Mode::default() });
    }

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
