//! The branches that a chart's default values leave off, and the keys of its values.

use super::{NOTHING, assert_contains, helm::CHART, only_finding};
use crate::support::Repo;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: a\n    image: a\n";

/// `rest` starts on line 9 of the template.
fn pod(values: &str, rest: &str) -> Repo {
    Repo::new().with("Chart.yaml", CHART).with("values.yaml", values).with("templates/a.yaml", format!("{POD}{rest}\n"))
}

#[test]
fn what_breaks_for_any_value_is_a_warning_with_the_values_to_set() {
    for (body, rule) in [
        ("    resources: {{ toYaml . | indent 6 }}", "render-failed"),
        ("    resources: {{- toYaml . | nindent 4 }}", "misplaced-value"),
        ("    resource: {{- toYaml . | nindent 6 }}", "unknown-field"),
        ("      {{- toYaml . | nindent 6 }}", "render-failed"),
        ("    image: b", "duplicate-key"),
        ("    imagePullPolicy: always", "unsupported-value"),
        ("    resources: {{- toYaml .Values.resources | nindent 6 }}", "render-failed"),
        ("    workingDir: {{ include \"none\" $ }}", "render-failed"),
    ] {
        let rest =
            format!("{{{{- if .Values.on1 }}}}{{{{- with .Values.resources }}}}\n{body}\n{{{{- end }}}}{{{{ end }}}}");
        let finding = only_finding(&pod("on1: false\nresources: {}", &rest), &[]);
        assert_eq!([&finding["rule"], &finding["severity"]], [rule, "warning"], "{body}");
        assert_eq!(finding["line"], 10, "{body}");
        assert_contains(finding["help"].as_str().unwrap(), "--set-json 'on1=true' --set-json 'resources={\"one\"");
    }
}

#[test]
fn a_branch_that_some_sensible_value_renders_is_silent() {
    for (values, rest) in [
        (
            "env: {}",
            "    {{- with .Values.env }}\n    env:\n    - name: a\n    {{- toYaml . | nindent 4 }}\n    {{- end }}",
        ),
        ("more: ''", "    {{- with .Values.more }}\n    {{- tpl . $ | nindent 4 }}\n    {{- end }}"),
        ("a: []", "    args:\n    {{- range .Values.a }}\n    - {{ .x }}:{{ .y }}\n    {{- end }}"),
        ("a: false", "{{- if .Values.a }}{{ fail \"not yet\" }}\n    image: b\n{{- end }}"),
        (
            "mode: a",
            "{{- if eq .Values.mode \"a\" }}\n    tty: true\n{{- end }}\n{{- if eq .Values.mode \"b\" }}\n    tty: false\n{{- end }}",
        ),
    ] {
        assert_eq!(pod(values, rest).findings(&[]), NOTHING, "{rest}");
    }
}

#[test]
fn items_that_are_indented_like_the_fields_of_the_last_one_are_a_warning() {
    let mounts = "    env:\n    - name: a\n      value: b\n    {{- with .Values.env }}\n    {{- toYaml . | nindent 6 }}\n    {{- end }}";
    assert_eq!(pod("env: []", mounts).findings(&[]), ["templates/a.yaml:13 render-failed"]);
}

#[test]
fn values_that_switch_a_broken_branch_on_make_it_one_error() {
    let repo = pod("a: false", "{{- if .Values.a }}\n    ttty: true\n{{- end }}").with("ci/a-values.yaml", "a: true");
    assert_eq!(only_finding(&repo, &[])["severity"], "error");
}

#[test]
fn a_key_that_just_misses_what_is_read_is_named() {
    let chart = || {
        pod(
            "server: {folder: /a}\nlabels: {}",
            "    workingDir: {{ .Values.server.folder }}\n  nodeSelector: {{ toJson .Values.labels }}",
        )
    };
    for given in ["server: {foldr: /b}", "folder: /b"] {
        assert_eq!(
            chart().with("ci/a-values.yaml", given).findings(&[]),
            ["ci/a-values.yaml:1 unread-value"],
            "{given}"
        );
    }
    assert_eq!(chart().with("ci/a-values.yaml", "labels: {foldr: a}\nunrelated: 1").findings(&[]), NOTHING);
    assert_eq!(
        pod("folder: /a", "    workingDir: {{ .Values.foldr }}").findings(&[]),
        ["templates/a.yaml:9 unset-value"]
    );
}

#[test]
fn only_a_number_that_is_printed_otherwise_is_named() {
    let rest = "    workingDir: /{{ .Values.tag }}\n  activeDeadlineSeconds: {{ .Values.seconds }}";
    assert_eq!(pod("tag: 1.10\nseconds: 2000000", rest).findings(&[]), ["values.yaml:1 respelt-number"]);
    assert_eq!(pod("tag: 1.11\nseconds: 2000000", rest).findings(&[]), NOTHING);
}
