use bumpalo::Bump;
use proptest::prelude::*;

use super::types::Type;
use super::*;
use crate::version::Version;

const SCOPE: Names<'_> = Names { inputs: &["unknown", "object"], variables: None };

fn compile(source: &str, version: Version) -> Result<Program, CompileError> {
    let (arena, program) = (Bump::new(), Program::parse(source, &SCOPE)?);
    TypeChecker::new(&arena, version, &[Type::Dyn; 2]).check(&program, Type::Bool).map(|()| program)
}

/// The answer, and the place that decided it. The object, at place 0, is `{a: [1, 5], b: {}}`, numbered in order.
fn trace(source: &str) -> (String, Option<usize>) {
    let (arena, program) = (Bump::new(), Program::parse(source, &SCOPE).unwrap());
    let items = [Data::Int(1).at(Origin::new(2)), Data::Int(5).at(Origin::new(3))];
    let entries = [
        (Data::String("a").into(), Data::List(&items, ListKind::Ordered).at(Origin::new(1))),
        (Data::String("b").into(), Data::Map(&[], MapKind::Map).at(Origin::new(4))),
    ];
    let inputs = [Data::Unknown(Unseen::Placeholder).into(), Data::Map(&entries, MapKind::Map).at(Origin::new(0))];
    match Evaluator::new(&arena, &[]).test(&program, &inputs) {
        Ok((holds, origin)) => (holds.to_string(), origin.place()),
        Err(Stop { halt: Halt::Failed(_) | Halt::NoSuchKey(_), origin }) => ("error".into(), origin.place()),
        Err(stop) => (format!("{:?}", stop.halt), None),
    }
}

/// Each line is `true`, `false`, `error` or `refused`, then an expression. A real server gave the answers.
#[test]
fn expressions_get_the_servers_answer() {
    let mut wrong = Vec::new();
    for line in include_str!("../../testdata/cel/answers.txt").lines().filter(|line| !line.starts_with('#')) {
        let (expected, source) = line.split_once(' ').unwrap();
        let found = compile(source, Version(34)).map_or_else(|_| "refused".into(), |_| trace(source).0);
        if found != expected {
            wrong.push(format!("{found}, not {line}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_newest_list_functions_work() {
    for source in [
        "[3, 1, 2].sort() == [1, 2, 3] && ['bb', 'a'].sortBy(s, s.size()) == ['a', 'bb']",
        "[[1], [2, 2]].flatten().distinct().reverse() == [2, 1] && lists.range(4).slice(1, 3) == [1, 2]",
    ] {
        assert!(compile(source, Version::NEWEST).is_ok() && compile(source, Version(34)).is_err(), "{source}");
        assert_eq!(trace(source).0, "true");
    }
}

#[test]
fn what_is_unknown_spreads_unless_it_cannot_matter() {
    for (source, expected) in [
        ("unknown || true", "true"),
        ("unknown && false", "false"),
        ("[1, 2].all(n, n == 1 ? unknown : false)", "false"),
        ("unknown.a == 1 || 1 / 0 == 1", "Unknown(Placeholder)"),
        ("object.missing == unknown", "Unknown(Placeholder)"),
        ("has(unknown.a)", "Unknown(Placeholder)"),
    ] {
        assert_eq!(trace(source).0, expected, "{source}");
    }
}

#[test]
fn a_failure_is_traced_to_the_field_that_caused_it() {
    for (source, place) in [
        ("object.a.all(n, n < 3)", 3),
        ("!object.a.exists(n, n == 1)", 2),
        ("object.a.exists(n, n == 9)", 1),
        ("[7, 8].exists(n, n == object.a[1])", 3),
        ("object.a.filter(n, n > 3).size() == 0", 3),
        ("has(object.a) && has(object.b.c)", 4),
        ("!has(object.a) || object.a[1] == 0", 3),
        ("object.?b.c.orValue(0) > 0", 4),
        ("object.b.c == 1", 4),
    ] {
        assert_eq!(trace(source).1, Some(place), "{source}");
    }
}

#[test]
fn runaway_expressions_hit_the_budget() {
    let doubled = |start: &str, step: &str| format!("[{start}]{}", format!(".map(x, {step})").repeat(60));
    for source in [
        "lists.range(999).all(a, lists.range(999).all(b, lists.range(999).all(c, true)))".into(),
        "lists.range(9000000000).size() > 0".into(),
        doubled("'ab'", "x + x") + ".size() > 0",
        doubled("[1]", "x + x") + ".size() > 0",
        doubled("dyn(1)", "[x, x]") + ".all(x, '%s'.format([x]) == '')",
    ] {
        assert_eq!(trace(&source).0, "Budget", "{source}");
    }
}

#[test]
fn nesting_is_limited_before_the_stack_is() {
    for (open, close) in
        [("(", ")"), ("[", "][0]"), ("!(", ")"), ("[1].all(x, ", ")"), ("", " == true"), ("bool(", ")")]
    {
        let nested = |depth: usize| format!("{}true{}", open.repeat(depth), close.repeat(depth));
        assert!(compile(&nested(120), Version::NEWEST).is_ok(), "{open}");
        assert_eq!(trace(&nested(120)).0, "true");
        assert!(compile(&nested(50_000), Version::NEWEST).is_err(), "{open}");
    }
}

#[test]
fn a_compile_error_says_where_and_what() {
    for (source, at, message) in [
        ("object.a = 1", 9, "`=` is not an operator; write `==`"),
        ("object.a.startWith('x')", 9, "Kubernetes has no function `startWith`; did you mean `startsWith`?"),
        ("1 + 'a' == 2", 2, "`+` does not work on int and string"),
        ("(true", 5, "the expression ends where `)` must come"),
    ] {
        assert_eq!(compile(source, Version::NEWEST).err(), Some(CompileError { at, message: message.into() }));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_text_gives_an_answer_or_an_error_inside_it(
        source in r"(object|\.a|\.\?|has\(|\.all\(x,|x|[-!()\[\]{}:?,+<.]|&&|1|0x|'é|'|\\|r'|`| ){0,12}",
    ) {
        match compile(&source, Version::NEWEST) {
            Ok(_) => prop_assert_ne!(trace(&source).0, "Budget"),
            Err(error) => prop_assert!(source.is_char_boundary(error.at)),
        }
    }
}
