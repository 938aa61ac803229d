//! `--write-baseline` and `--output` replace only what they write.

use super::policy;
use crate::support::Repo;

const FORMATS: [&str; 7] = ["pretty", "short", "json", "sarif", "github", "gitlab", "junit"];

fn faulty() -> Repo {
    Repo::new().with("a.yaml", policy("{protocol: tcp}, {port: 0}"))
}

#[track_caller]
fn assert_refused(repo: &Repo, args: &[&str], reason: &str) {
    let run = repo.run(args);
    assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(reason), "{args:?}: {}", run.stderr);
    assert_eq!(repo.read("a.yaml"), policy("{protocol: tcp}, {port: 0}"));
}

#[test]
fn a_file_of_the_users_is_refused_before_any_work() {
    for text in [
        &policy("{port: 1}"),
        "# notes\n",
        r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}"#,
        r#"[{"op": "remove", "path": "/spec"}]"#,
        r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "other"}}}]}"#,
    ] {
        let repo = faulty().with("mine", text);
        assert_refused(&repo, &["--write-baseline", "mine", "a.yaml"], "is not a baseline");
        assert_refused(&repo, &["--fix", "--output", "json=new", "--output", "json=mine"], "is not a report");
        assert_eq!(repo.read("mine"), text);
        assert!(!repo.path().join("new").exists());
    }
}

#[test]
fn an_earlier_output_is_replaced_but_only_by_its_like() {
    for repo in [faulty(), Repo::new().with("a.yaml", policy("{port: 1}")), Repo::new()] {
        let (repo, code) = (repo.with("report", "").with("known", "\n"), |repo: &Repo| repo.run(&[]).code);
        for format in FORMATS.iter().chain(&FORMATS[..1]) {
            assert_eq!(repo.run(&["--output", &format!("{format}=report")]).code, code(&repo), "before {format}");
        }
        assert_eq!([(); 2].map(|()| repo.run(&["--write-baseline", "known"]).code), [0, 0]);
    }
    let repo = faulty();
    repo.run(&["--write-baseline", "known"]);
    repo.run(&["--output", "json=report"]);
    assert_refused(&repo, &["--write-baseline", "report"], "is not a baseline");
    assert_refused(&repo, &["--output", "json=known"], "is not a report");
}

#[test]
fn two_outputs_cannot_share_a_file() {
    let repo = faulty().with("out/keep", "");
    assert_refused(&repo, &["--output", "json=r", "--output", "sarif=out/../r"], "the same file");
    assert_refused(&repo, &["--write-baseline", "out/keep", "--output", "json=./out/keep"], "the same file");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_devices_are_written() {
    use std::{fs, os::unix::fs::symlink};

    let repo = faulty().with("empty", "").with("log", "earlier\n");
    symlink("a.yaml", repo.path().join("link")).unwrap();
    symlink("new", repo.path().join("dangling")).unwrap();
    fs::hard_link(repo.path().join("empty"), repo.path().join("twin")).unwrap();
    assert_refused(&repo, &["--write-baseline", "link"], "is not a baseline");
    assert_refused(&repo, &["--output", "json=link"], "is not a report");
    assert_refused(&repo, &["--output", "json=dangling", "--output", "junit=new"], "the same file");
    assert_refused(&repo, &["--output", "json=empty", "--output", "junit=twin"], "the same file");
    assert_eq!(repo.run(&["--output", "json=/dev/null", "--output", "junit=/dev/null"]).code, 1);

    let log = fs::File::options().append(true).open(repo.path().join("log")).unwrap();
    let status = repo.command(&["--output", "junit=/dev/stdout"]).stdout(log).status().unwrap();
    assert_eq!(status.code(), Some(1));
    assert!(repo.read("log").starts_with("earlier\n") && repo.read("log").contains("<testsuites"));
}
