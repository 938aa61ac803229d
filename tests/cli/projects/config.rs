use super::{NOTHING, SERVICE, assert_contains, bad_service, only_finding};
use crate::support::Repo;

fn with_config(config: &str) -> Repo {
    Repo::new().with(".kubevet.yaml", config).with("app/a.yaml", bad_service().replace("80", "0o200000"))
}

#[test]
fn a_mistake_in_the_config_stops_the_run_at_its_line() {
    for (config, place, advice) in [
        ("render: auto\nexlude: [a]", "2:1", "did you mean `exclude`?"),
        ("rules:\n  port-rang: off", "2:3", "did you mean `port-range`?"),
        ("rules:\n  port-range: loud", "2:15", "write `error`"),
        ("kubernetes-version: 1.3", "1:21", "from 1.25"),
        ("exclude:\n- a\n- 'b{'", "3:3", "b{"),
        ("crds: [gone]", "1:8", "`gone` does not exist"),
        ("scopes: [a]", "1:1", "must be a map"),
        ("render: auto\nrender: never", "2:1", "set twice"),
        ("a: [", "1:5", "a value is missing"),
    ] {
        let run = with_config(config).run(&[]);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{config}");
        assert_contains(&run.stderr, &format!(".kubevet.yaml:{place}: "));
        assert_contains(&run.stderr, advice);
    }
    assert_contains(&with_config("").run(&["--select", "port-rang"]).stderr, "did you mean `port-range`?");
}

#[test]
fn flags_win_over_the_config() {
    let repo = with_config("rules: {port-range: off, unsupported-value: warning}");
    assert_eq!(only_finding(&repo, &[])["severity"], "warning");
    assert_eq!(
        [repo.run(&[]).code, repo.run(&["--fail-on", "warning"]).code, repo.run(&["--no-config"]).code],
        [0, 1, 1]
    );
    assert_eq!(repo.findings(&["--select", "port-range"]), ["app/a.yaml:10 port-range"]);
    assert_eq!(repo.findings(&["--select", "default,port-range"]).len(), 2);
    assert_eq!(repo.findings(&["--ignore", "unsupported-value"]), NOTHING);

    let old = "apiVersion: autoscaling/v2beta2\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\n";
    let repo = Repo::new().with(".kubevet.yaml", "kubernetes-version: 1.25").with("a.yaml", old);
    let is_removed = |args| repo.findings(args).contains(&"a.yaml:1 removed-api".into());
    assert!(!is_removed(&[]) && is_removed(&["--kubernetes-version", "1.30"]));
}

#[test]
fn a_file_that_cannot_be_read_fails_whatever_is_selected() {
    let repo = Repo::new().with("a.yaml", format!("{SERVICE}   a: b\n"));
    assert_eq!(repo.findings(&["--select", "port-range"]), ["a.yaml:12 syntax-error"]);
}

#[test]
fn the_config_is_found_from_below_and_its_paths_start_from_its_folder() {
    let repo = with_config("exclude: [app/old/**]").with("app/old/b.yaml", bad_service());
    let output =
        repo.command(&["--format", "short", "--ignore", "port-range"]).current_dir(repo.path().join("app")).output();
    let stdout = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(stdout.starts_with("a.yaml:11:") && stdout.lines().count() == 1, "{stdout}");
}

#[test]
fn an_excluded_file_is_skipped_even_when_it_is_named() {
    let repo = with_config("exclude: [app]");
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_contains(&repo.run(&["-v", "app/a.yaml"]).stdout, "Skipped app/a.yaml: excluded");
}
