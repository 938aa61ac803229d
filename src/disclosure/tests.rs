use proptest::{collection::vec, prelude::*, sample::select};

use super::{
    names::{Naming, naming},
    *,
};
use crate::{
    diagnostic::{Finding, Rule},
    source::{Place, Source, Span},
    testing::seeded,
};

const HEAD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n";

/// Each line as a report draws it, with `…` for what is hidden, if a finding points at all of it or at none.
fn drawn(name: &str, text: &str, focus: fn(Span) -> Focus) -> String {
    let text = Text::new(Path::new(name), Source::new(text.into()).into());
    let lines = text.lines_from(1).take(text.line_count());
    lines.map(|line| text.shown(line, &focus(line)).replace(HIDDEN, "…")).collect::<Vec<_>>().join("\n")
}

fn as_context(name: &str, text: &str) -> String {
    drawn(name, text, |_| Focus::default())
}

fn as_needed(name: &str, text: &str) -> String {
    drawn(name, text, |line| Focus::on([line]))
}

#[test]
fn context_shows_the_structure_and_harmless_values() {
    let spec = "spec: # why\n  # kubevet: ignore[a, b] why\n  args: [a, b]\n  ports:\n  - {port: 80, x: &y z}\n  s: |\n    a: b";
    let shown = "spec: #…\n  # kubevet: ignore[a, b] …\n  args: […, …]\n  ports:\n  - {port: 80, x: …}\n  s: |\n    …";
    assert_eq!(as_context("a.yaml", &format!("{HEAD}{spec}")), format!("{HEAD}{}", shown.replace("#…", "# …")));
    assert_eq!(as_context("values.yaml", "db:\n  name: a\n  port: 1"), "db:\n  name: …\n  port: …");
}

#[test]
fn a_needed_value_is_shown_unless_it_may_be_a_credential() {
    let values = "port: 99999\npassword: a\nsecrets: {a: b, name: c}\nurl: x://u:p@h\nargs: [--token, a, b]";
    let shown = "port: 99999\npassword: …\nsecrets: {a: …, name: c}\nurl: …\nargs: [--token, …, b]";
    assert_eq!(as_needed("values.yaml", values), shown);
    assert_eq!(as_needed("values.yaml", "a: &a b\nc: d\npassword: *a"), "a: …\nc: d\npassword: *…");
    assert_eq!(as_needed("db.env", "port: 1\nA=b"), "…\n…");
}

#[test]
fn a_template_shows_its_code_and_not_its_literals() {
    let template =
        "kind: Secret\ndata:\n  {{- if .Values.a }}\n  a: {{ .Values.a | default \"b c\" | quote }}\n  {{- end }}";
    assert_eq!(as_needed("a.yaml", template), template.replace("\"b c\"", "…"));
}

#[test]
fn text_that_does_not_parse_shows_its_keys() {
    let shown = as_needed("a.yaml", "kind: Pod\nspec:\n  image: a\n   port: 1\n  password: a\n    b: c\n  d e");
    assert_eq!(shown, "kind: Pod\nspec:\n  image: …\n   port: 1\n  password: …\n    …\n  …");
}

#[test]
fn names_tell_credentials_from_references_to_them() {
    for name in ["PGPASSWORD", "db_pass", "apiKey", "AWS_SECRET_ACCESS_KEY", "tls.key", "pasword", "a.io/APIToken2"] {
        assert_eq!(naming(name), Naming::Credential, "{name}");
    }
    for name in ["secretName", "existingSecret", "TOKEN_FILE", "topologyKey", "key", "bypass", "secret.io/owner"] {
        assert_eq!(naming(name), Naming::Plain, "{name}");
    }
}

#[test]
fn a_remark_loses_only_what_has_the_shape_of_a_credential() {
    assert_eq!(
        remark("it would fetch `https://me:a/b@h/c?ref=1&token=d`"),
        "it would fetch `https://<hidden>@h/c?ref=1&token=<hidden>`"
    );
    assert_eq!(remark("--password x and ghp_0123456789abcdef fail"), "--password <hidden> and <hidden> fail");
    for text in ["secret.yaml: a Secret needs `token`", "`ssh://git@h/a`, `a:1@sha256:0` and `app=auth`"] {
        assert_eq!(remark(text), text);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_and_place_pass_the_gate(
        words in vec(select(&[
            "a", "é", "password", "data", "patch: |\n ", "patch: '", "kind: Secret\n", ": ", ":", "- ", "\n", "\r", "  ",
            "{{", "}}", "{", "}", "[", "]", ",", "\"", "'", "`", "#", "&a ", "*a", "<<: ", "---", "://", "@", "=", ".", "\u{a0}",
        ][..]), 0..24),
        (start, length) in (0..60_u32, 0..20_u32),
    ) {
        let (written, sources) = (words.concat(), Sources::default());
        let file = sources.add_text("a.yaml".into(), Source::new(written.clone()).into());
        let (gate, span) = (Gate::new(&sources), Span { start, end: start + length });
        let finding = Finding::new(Rule::Policy, Place { file, span }, &written);
        let finding = Finding { field: Some(written.clone()), object: Some(written), ..finding };
        let (focus, text) = (gate.disclose(&finding).focus(file), gate.text(file));
        for line in text.lines_from(1).take(text.line_count()) {
            let end = text.pieces(line, &focus).iter().try_fold(line.start, |at, it| (it.span.start == at).then_some(it.span.end));
            prop_assert_eq!(end, Some(line.end));
        }
    }
}
