//! Reading a commit.

use super::*;

const REFUSED: [&str; 1] = ["web.yaml:8 immutable-field"];

fn changed() -> Repo {
    edited(committed(Repo::new().with("web.yaml", WEB)), "web.yaml", "one", "two")
}

/// The arguments of the hook that checks.
fn hook() -> Vec<&'static str> {
    let entry =
        include_str!("../../../.pre-commit-hooks.yaml").lines().find_map(|it| it.strip_prefix("  entry: kubevet "));
    entry.unwrap().split_whitespace().chain(["--", "web.yaml"]).collect()
}

#[test]
#[ignore = "needs git"]
fn a_missing_commit_gets_a_clear_message_and_never_stops_the_hook() {
    let first = Repo::new().with("web.yaml", WEB);
    git(&first, &["init"]);
    let run = first.run(&["--since", "HEAD"]);
    assert_eq!((run.code, &*run.stderr), (0, "Updates were not checked: this branch has no commit yet.\n"));
    assert_eq!((first.run(&hook()).code, changed().run(&hook()).code), (0, 1));

    for reference in ["origin/mian", "--output=x", "@{upstream}", "a\nHEAD", "HEAD:web.yaml"] {
        let since = format!("--since={reference}");
        let run = changed().run(&[&since]);
        assert!(run.code == 2 && run.stderr.contains("git does not know the ref"), "{reference}: {}", run.stderr);
        assert_eq!(changed().run(&[&since, "--since-optional"]).code, 0);
    }
    let (origin, clone) = (committed(changed()), Repo::new());
    git(&clone, &["clone", "--depth=1", &format!("file://{}", origin.path().display()), "copy"]);
    let run = clone.run(&["--since", "HEAD~1", "copy"]);
    assert!(run.code == 2 && run.stderr.contains("this clone is shallow"), "{}", run.stderr);

    let outside = without(changed(), ".git");
    assert_eq!((outside.run(&["--since", "HEAD"]).code, outside.run(&hook()).code), (2, 0));
    let repo = changed();
    let no_git = repo.command(&hook()).env("PATH", "").output().unwrap();
    assert!(no_git.status.success() && String::from_utf8_lossy(&no_git.stderr).contains("`git` is not installed"));
}

#[test]
#[ignore = "needs git"]
fn what_is_staged_or_committed_since_counts_alike() {
    let repo = changed();
    git(&repo, &["add", "--all"]);
    assert_eq!(found(&repo, &[]), REFUSED);
    git(&repo, &["rm", "--cached", "--force", "web.yaml"]);
    assert_eq!(found(&repo, &[]), REFUSED);
    assert_eq!(committed(repo).findings(&["--since", "HEAD~1"]), REFUSED);
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn no_filter_or_monitor_runs_and_the_index_stays_as_it_is() {
    let repo = committed(
        Repo::new().with("web.yaml", WEB).with("same.yaml", CLAIM).with(".gitattributes", "* filter=own diff=own\n"),
    );
    // A file that is as young as the index is one that git would read again, through its filter.
    let moment = fs::metadata(repo.path().join("same.yaml")).unwrap().modified().unwrap();
    fs::File::options().write(true).open(repo.path().join(".git/index")).unwrap().set_modified(moment).unwrap();
    for key in ["filter.own.clean", "filter.own.smudge", "diff.own.textconv", "core.fsmonitor"] {
        git(&repo, &["config", key, "touch ran; cat"]);
    }
    git(&repo, &["config", "filter.own.required", "true"]);
    let repo = edited(repo, "web.yaml", "one", "two");
    let index = || fs::read(repo.path().join(".git/index")).unwrap();
    let before = index();
    assert_eq!(found(&repo, &[]), REFUSED);
    assert!(index() == before && !repo.path().join("ran").exists());
    git(&repo, &["-c", "core.fsmonitor=false", "diff-index", "HEAD"]);
    assert!(repo.path().join("ran").exists());
}

#[cfg(unix)]
#[test]
#[ignore = "needs git"]
fn a_change_behind_a_link_and_a_changed_link_are_seen() {
    let link = |repo: Repo, target: &str, name: &str| {
        std::os::unix::fs::symlink(target, repo.path().join(name)).unwrap();
        repo
    };
    let chart = || {
        let repo = without(with_chart(Repo::new()), "chart/templates").with("a/web.tpl.txt", WEB);
        committed(link(repo.with("b/web.tpl.txt", WEB.replace("one", "two")), "../a", "chart/templates"))
    };
    assert_eq!(found(&edited(chart(), "a/web.tpl.txt", "one", "two"), &[]).len(), 1);
    let repo = chart();
    fs::remove_file(repo.path().join("chart/templates")).unwrap();
    assert_eq!(found(&link(repo, "../b", "chart/templates"), &[]).len(), 1);

    let repo = committed(link(link(Repo::new().with("web.txt", WEB), "web.txt", "web.yaml"), ".", "loop"));
    assert_eq!(found(&edited(repo, "web.txt", "one", "two"), &[]), REFUSED);
}

#[test]
#[ignore = "needs git"]
fn a_submodule_is_read_at_its_earlier_commit() {
    let (module, repo) = (committed(Repo::new().with("web.yaml", WEB)), committed(Repo::new()));
    git(&repo, &["-c", "protocol.file.allow=always", "submodule", "add", module.path().to_str().unwrap(), "inner"]);
    let repo = edited(committed(repo), "inner/web.yaml", "one", "two");
    assert_eq!(found(&repo, &[]), ["inner/web.yaml:8 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn the_pages_of_the_rules_are_true() {
    let mut words = String::new();
    for page in crate::rule_pages::Page::about_updates() {
        assert_eq!(page.fault(), None);
        words += &crate::rule_pages::wording::words(&page.findings("Bad"));
    }
    insta::assert_snapshot!(words);
}
