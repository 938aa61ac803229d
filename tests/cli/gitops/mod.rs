//! Repositories that Flux or Argo CD deploy.

mod argo;
mod clusters;
mod fetch;
mod flux;
mod releases;
mod sets;

use std::fs;

use crate::support::{Repo, testdata};

const NOTHING: [&str; 0] = [];

const CHART: [(&str, &str); 3] = [
    ("Chart.yaml", "apiVersion: v2\nname: mailer\nversion: 1.0.0\n"),
    ("values.yaml", "port: 25\nreports:\n  enabled: true\ntag: latest\npassword: ''\n"),
    (
        "templates/pod.yaml",
        "\
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  labels: {app: mailer}
  annotations: {home: {{ .Release.Namespace }}, reports: {{ .Values.reports.enabled | quote }}}
spec:
  containers:
    - name: mailer
      image: mailer:{{ .Values.tag }}
      ports:
        - containerPort: {{ .Values.port }}
",
    ),
];

fn with_chart(repo: Repo) -> Repo {
    CHART.iter().fold(repo, |repo, (name, text)| repo.with(format!("charts/mailer/{name}"), text))
}

/// A copy of `testdata/gitops/flux`.
fn fleet() -> Repo {
    let root = testdata("gitops/flux");
    let files = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file());
    files.fold(Repo::new(), |repo, it| repo.with(it.path().strip_prefix(&root).unwrap(), fs::read(it.path()).unwrap()))
}

#[track_caller]
fn edited(repo: Repo, file: &str, old: &str, new: &str) -> Repo {
    let text = repo.read(file);
    assert!(text.contains(old), "no `{old}` in {file}");
    repo.with(file, text.replacen(old, new, 1))
}

/// Replaces `old` with `new`, and asserts that this gives one finding of the rule, on the last line of `new`.
#[track_caller]
fn assert_slip(repo: Repo, file: &str, old: &str, new: &str, rule: &str) {
    assert_eq!(repo.findings(&[]), NOTHING);
    let before = repo.read(file).split(old).next().unwrap().to_owned();
    let repo = edited(repo, file, old, new);
    let expected = [format!("{file}:{} {rule}", (before + new.trim_end()).lines().count())];
    assert_eq!(repo.findings(&[]), expected, "{}", repo.run(&[]).stdout);
    assert_eq!(repo.findings(&[file]), expected, "when it alone is named");
}

#[track_caller]
fn built(repo: &Repo, scope: &str) -> String {
    let run = repo.run(&["build", "--scope", scope]);
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}
