//! Levels of rules for some paths or kinds.

use crate::support::Repo;

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: c, image: 'web:'}]}\n";
const JOB: &str = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: b}\n\
                   spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: 'web:'}]}}}\n";

fn repo(config: &str) -> Repo {
    Repo::new()
        .with("new/pod.yaml", POD)
        .with("old/job.yaml", JOB)
        .with("old/pod.yaml", POD)
        .with(".kubevet.yaml", config)
}

/// `file severity` of each finding.
fn levels(config: &str, args: &[&str]) -> Vec<String> {
    let report = repo(config).report(args);
    let brief =
        |it: &serde_json::Value| format!("{} {}", it["file"].as_str().unwrap(), it["severity"].as_str().unwrap());
    report["findings"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn a_later_override_wins_where_both_paths_and_kinds_match() {
    let config = "overrides:\n- {paths: old, rules: {invalid-image: off}}\n\
                  - {paths: [old], kinds: [Job], rules: {invalid-image: error}}\n";
    assert_eq!(levels(config, &[]), ["new/pod.yaml warning", "old/job.yaml error"]);
    assert_eq!(levels(config, &["--ignore", "invalid-image"]), [""; 0]);
}

#[test]
fn an_override_turns_on_what_is_off_elsewhere() {
    let rule = "rules: {invalid-image: off}\noverrides: [{kinds: Job, rules: {invalid-image: on}}]\n";
    assert_eq!(levels(rule, &[]), ["old/job.yaml warning"]);
    let pack =
        "rules: {invalid-image: off}\noverrides: [{paths: new, rules: {'pack:pod-security-restricted': note}}]\n";
    let found = levels(pack, &[]);
    assert!(!found.is_empty() && found.iter().all(|it| it == "new/pod.yaml note"), "{found:?}");
}

#[test]
fn a_wrong_override_stops_the_run() {
    for (item, message) in [
        ("{rules: {invalid-image: off}}", "needs `rules`, and `paths` or `kinds`"),
        ("{path: old, rules: {invalid-image: off}}", "did you mean `paths`?"),
        ("{kinds: [pods], rules: {invalid-image: off}}", "`pods` is not a kind"),
        ("{kinds: [], rules: {invalid-image: off}}", "is empty"),
        ("{kinds: [Pod], rules: {invalid-imag: off}}", "did you mean `invalid-image`?"),
    ] {
        let run = repo(&format!("overrides: [{item}]\n")).run(&["check"]);
        assert!(run.code == 2 && run.stderr.contains(message), "{item}: {}", run.stderr);
    }
}
