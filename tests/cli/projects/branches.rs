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
        ("a: []", "    args:\n    {{- range .Values.a }}\n    - --n={{ .x }}:{{ .y }}:{{ .z }}\n    {{- end }}"),
        (
            "a: []",
            "  volumes:\n  {{- range $key, $value := .Values.a }}\n  - name: {{ $key }}\n    {{- toYaml $value | nindent 4 }}\n  {{- end }}",
        ),
        ("a: false", "{{- if .Values.a }}\n    resources: {{- toYaml .Values.a | nindent 6 }}\n{{- end }}"),
        ("a: b", "{{- if contains \"%\" .Values.a }}\n    workingDir: {{ .Values.a }}\n{{- end }}"),
        ("a: b", "{{- if hasPrefix \"sha256:\" .Values.a }}\n    workingDir: a@{{ .Values.a }}\n{{- end }}"),
        ("a:", "{{- $a := .Values.a | default \"\" | fromYaml }}{{- if $a.b }}\n    tty: true\n{{- end }}"),
        ("a: false", "{{- if .Values.a }}\n    workingDir: {{ printf \"%s\" .Values.a }}\n{{- end }}"),
        ("", "{{- with .Values.enableFor }}\n    tty: {{ .admin }}\n{{- end }}"),
        ("a: {type: b}", "{{- if not .Values.a.type }}\n  affinity: {{- toYaml .Values.a | nindent 4 }}\n{{- end }}"),
        ("a: b", "{{- if not .Values.a }}\n    ttty: {{ required \"a\" .Values.a }}\n{{- end }}"),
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

const BROKEN: &str = "{{- if .Values.a }}\n    ttty: true\n{{- end }}";

#[test]
fn a_branch_is_silent_if_another_template_refuses_its_values() {
    let with_notes = |condition: &str| {
        pod("a: false\nb: false", BROKEN)
            .with("templates/NOTES.txt", format!("{{{{ if {condition} }}}}{{{{ fail \"no\" }}}}{{{{ end }}}}"))
    };
    assert_eq!(with_notes(".Values.a").findings(&[]), NOTHING);
    for other in [".Values.b", "not .Values.b"] {
        assert_eq!(with_notes(other).findings(&[]), ["templates/a.yaml:10 unknown-field"], "{other}");
    }
}

#[test]
fn the_flags_supply_what_the_chart_requires() {
    let notes = "{{ if .Values.a }}{{ required \"needed\" .Values.host }}{{ end }}";
    let finding = only_finding(&pod("a: false", BROKEN).with("templates/NOTES.txt", notes), &[]);
    assert_contains(finding["message"].as_str().unwrap(), "if a is set");
    assert_contains(finding["help"].as_str().unwrap(), "--set-json 'a=true' --set-json 'host=\"example\"'");
}

#[test]
fn a_shape_that_a_loop_cannot_take_does_not_excuse_its_body() {
    let rest = "    env:\n      - name: a\n    {{- range $key, $value := .Values.env }}\n    - name: {{ $key }}\n    {{- end }}";
    assert_eq!(pod("env: {}", rest).findings(&[]), ["templates/a.yaml:12 render-failed"]);
}

#[test]
fn a_condition_is_solved_through_what_its_helper_prints() {
    let helpers = "{{ define \"key\" }}{{ .Values.key | default \"\" }}{{ end }}\
        {{ define \"ready\" }}{{ $key := include \"key\" . }}{{ and $key .Values.site }}{{ end }}";
    let repo = pod("key: ''\nsite: ''", "{{- if include \"ready\" . }}\n    ttty: true\n{{- end }}");
    let finding = only_finding(&repo.with("templates/_helpers.tpl", helpers), &[]);
    assert_contains(finding["message"].as_str().unwrap(), "if key and site are set");
}

#[test]
fn a_part_that_is_sound_in_one_place_is_judged_again_in_another() {
    let rest = "{{- if .Values.a }}\n    env:\n{{- else }}\n    envFrom:\n{{- end }}\n    - secretRef: {name: a, optional: true}";
    assert_eq!(pod("a: false", rest).findings(&[]), ["templates/a.yaml:14 unknown-field"]);
}

#[test]
fn the_whole_context_as_a_value_is_a_map_and_no_broken_yaml() {
    let rest = "{{- if .Values.a }}\n    args: {{- toYaml . | nindent 6 }}\n{{- end }}";
    assert_eq!(pod("a: false", rest).findings(&[]), ["templates/a.yaml:10 wrong-type"]);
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

#[test]
fn beside_a_secret_the_values_to_set_are_shown_and_a_literal_is_not() {
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: b
{{- if .Values.vault.enabled }}{{ if eq .Values.password \"hunter2\" }}\n  vault: {{ include \"none\" $ }}\n{{- end }}{{ end }}";
    let finding = only_finding(&pod("vault: {enabled: false}\npassword: ''", secret), &[]);
    assert_contains(finding["message"].as_str().unwrap(), "if vault.enabled and password are set");
    assert_contains(
        finding["help"].as_str().unwrap(),
        "--set-json 'vault.enabled=true' --set-json 'password=<hidden>'",
    );
}
