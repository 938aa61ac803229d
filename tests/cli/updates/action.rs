//! The step of the GitHub Action that finds the commit to compare with.

#![cfg(unix)]

use super::*;

/// The flags that the step gives `kubevet` in a checkout.
fn flags(folder: &std::path::Path, base: &str, head: &str) -> String {
    let step = include_str!("../../../action.yml").split("id: since").nth(1).unwrap();
    let script = step.split("run: |\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let output = tempfile::NamedTempFile::new().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-eo", "pipefail", "-c", script]).current_dir(folder).env("GITHUB_OUTPUT", output.path());
    assert!(bash.envs([("SINCE", base), ("PR_BASE", base), ("PR_HEAD", head)]).output().unwrap().status.success());
    fs::read_to_string(output.path()).unwrap()
}

#[test]
#[ignore = "needs git"]
fn a_shallow_checkout_is_compared_with_what_the_pull_request_starts_from() {
    let origin = committed(Repo::new().with("web.yaml", WEB));
    let id = |repo: &Repo| git(repo, &["rev-parse", "HEAD"]).trim().to_owned();
    let fork = id(&origin);
    git(&origin, &["checkout", "-b", "topic"]);
    let origin = committed(origin.with("data.yaml", CLAIM));
    let head = id(&origin);
    git(&origin, &["checkout", "-b", "base", &fork]);
    let origin = committed(edited(origin, "web.yaml", "one", "two"));
    let base = id(&origin);
    git(&origin, &["checkout", "-b", "merged"]);
    git(&origin, &["merge", "--no-edit", "topic"]);
    // The event may name an older base than the one that was merged.
    for (branch, named, wanted) in [("merged", &fork, &base), ("topic", &base, &fork)] {
        let clone = Repo::new();
        git(
            &clone,
            &["clone", "--depth=1", "--branch", branch, &format!("file://{}", origin.path().display()), "copy"],
        );
        assert_eq!(flags(&clone.path().join("copy"), named, &head), format!("commit={wanted}\noptional=true\n"));
        assert!(clone.run(&["--since", wanted, "copy"]).stdout.contains("no findings (0 updates"));
    }
    assert_eq!(flags(Repo::new().path(), &base, &head), "");
}
