//! The rules for each built-in kind, from `testdata/updates/kinds.yaml`.

use std::fs;

use super::{committed, news};
use crate::support::{Repo, testdata};

/// Each `<<old|new>>` becomes one of its halves.
fn side(text: &str, half: usize) -> String {
    let choice = regex::Regex::new(r"<<(.*?)\|(.*?)>>").unwrap();
    choice.replace_all(text, |found: &regex::Captures<'_>| found[half].to_owned()).into()
}

#[test]
#[ignore = "needs git"]
fn just_the_marked_updates_are_refused() {
    let text = fs::read_to_string(testdata("updates/kinds.yaml")).unwrap();
    let (version, repo) = (["--kubernetes-version", "1.34"], committed(Repo::new().with("a.yaml", side(&text, 1))));
    assert_eq!(repo.report(&version)["summary"]["errors"], 0);
    let repo = repo.with("a.yaml", side(&text, 2));
    assert_eq!(repo.report(&version)["summary"]["errors"], 0);
    let found = news(&repo, &version);
    let marked: Vec<u64> = text.lines().zip(1..).filter(|(line, _)| line.ends_with("#!")).map(|it| it.1).collect();
    assert_eq!(found.iter().map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>(), marked);
    let words = found
        .iter()
        .map(|it| format!("{}\n  help: {}\n", it["message"].as_str().unwrap(), it["help"].as_str().unwrap()));
    insta::assert_snapshot!(words.collect::<String>());
}

#[test]
#[ignore = "needs git"]
fn the_version_decides_what_may_change() {
    let driver =
        "apiVersion: storage.k8s.io/v1\nkind: CSIDriver\nmetadata: {name: a}\nspec: {podInfoOnMount: <<false|true>>}\n";
    let repo = committed(Repo::new().with("a.yaml", side(driver, 1))).with("a.yaml", side(driver, 2));
    assert_eq!(["1.25", "1.34"].map(|version| news(&repo, &["--kubernetes-version", version]).len()), [1, 0]);
}
