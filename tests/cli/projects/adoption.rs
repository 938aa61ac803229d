//! Suppression comments and baselines.

use super::{NOTHING, SERVICE, assert_contains, bad_service, only_finding};
use crate::support::Repo;

const WITH_BASELINE: &[&str] = &["--baseline", "ci/baseline.json"];

#[test]
fn a_comment_covers_its_node_and_nothing_else() {
    let text = bad_service() + "  - {name: b, port: 70000, protocol: udp}\n";
    let with = |old: &str, new: &str| Repo::new().with("a.yaml", text.replacen(old, new, 1));
    let on_the_line = with("tcp\n", "tcp # kubevet: ignore[unsupported-value] kept for an old cluster\n");
    assert_eq!(on_the_line.findings(&[]), ["a.yaml:12 port-range", "a.yaml:12 unsupported-value"]);
    assert_contains(&on_the_line.run(&[]).stdout, "1 suppressed");
    assert_eq!(
        with("  ports:", "  # kubevet: ignore[unsupported-value]\n  ports:").findings(&[]),
        ["a.yaml:13 port-range"]
    );
    assert_eq!(
        with("apiVersion", "# kubevet: ignore[port-range, unsupported-value]\napiVersion").findings(&[]),
        NOTHING
    );
}

#[test]
fn a_comment_that_suppresses_nothing_or_names_no_rule_is_a_warning() {
    for (comment, words) in [
        ("ignore[port-range]", "no `port-range` finding"),
        ("ignore[port-rang]", "did you mean `port-range`?"),
        ("ignore", "names no rule"),
        ("ignore[]", "names no rule"),
    ] {
        let repo = Repo::new().with("a.yaml", SERVICE.replace("80", &format!("80 # kubevet: {comment}")));
        let finding = only_finding(&repo, &[]);
        assert_eq!((&finding["rule"], &finding["line"]), (&"unused-suppression".into(), &10.into()));
        assert_contains(&finding.to_string(), words);
    }
    let rule_is_off = Repo::new().with("a.yaml", SERVICE.replace("80", "80 # kubevet: ignore[port-range]"));
    assert_eq!(rule_is_off.findings(&["--ignore", "port-range"]), NOTHING);
}

#[test]
fn a_baseline_survives_moved_lines_and_lets_new_findings_through() {
    let repo = Repo::new().with("a.yaml", bad_service()).with("ci/readme", "");
    assert_eq!(repo.run(&["--write-baseline", "ci/baseline.json"]).code, 0);
    assert_contains(&repo.read("ci/baseline.json"), "\"file\": \"../a.yaml\"");
    let moved = format!("# a comment\n{}", bad_service().replace("  ports:\n", "  ports:\n  - {name: a, port: 1}\n"));
    let repo = repo.with("a.yaml", moved.replace('\n', "\r\n"));
    assert_eq!(repo.findings(WITH_BASELINE), NOTHING);
    assert_contains(&repo.run(WITH_BASELINE).stdout, "1 in the baseline");

    let other_value = repo.with("a.yaml", moved.replace("port: 1}", "port: 1, protocol: udp}"));
    assert_eq!(other_value.findings(WITH_BASELINE), ["a.yaml:10 unsupported-value"]);
    let once_more = other_value.with("a.yaml", moved + "  - {name: b, port: 2, protocol: tcp}\n");
    let in_config = once_more.with(".kubevet.yaml", "baseline: ci/baseline.json");
    assert_eq!(in_config.findings(&[]), ["a.yaml:14 unsupported-value"]);
}

#[test]
fn a_baseline_that_cannot_be_used_stops_the_run() {
    for (content, words) in [("{\"version\": 2}", "it has version 2"), ("{\"version\": 1,\n", "line 2")] {
        let run = Repo::new().with("ci/baseline.json", content).run(WITH_BASELINE);
        assert_contains(&run.stderr, words);
        assert_eq!(run.code, 2);
    }
    assert_eq!(Repo::new().run(WITH_BASELINE).code, 2);
}

#[test]
fn a_run_that_fails_leaves_the_old_baseline_whole() {
    let repo = Repo::new().with("a.yaml", bad_service()).with("old.json", "old");
    assert_eq!(repo.run(&["--write-baseline", "old.json", "a.yaml", "gone.yaml"]).code, 2);
    assert_eq!(repo.read("old.json"), "old");
    assert_contains(
        &repo.run(&["--write-baseline", "gone/new.json"]).stderr,
        "cannot write the baseline gone/new.json",
    );
}
