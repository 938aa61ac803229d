use std::fs;

use super::{json, lines, pod, policy, shop, web_and_db};
use crate::updates::{committed, git};

#[test]
#[ignore = "needs git"]
fn a_change_shows_what_it_opens_and_closes_and_touches_nothing() {
    let repo = committed(shop());
    assert_eq!(repo.run(&["connections", "--since", "HEAD"]).stdout, "No connection opened or closed since HEAD.\n");
    let wider = repo.read("payments/policies.yaml").replace("203.0.113.0/24", "203.0.112.0/23");
    let renamed = repo.read("shop/policies.yaml").replace("app: reports", "app: report");
    let repo = repo.with("payments/policies.yaml", wider).with("shop/policies.yaml", renamed);
    let state =
        || (git(&repo, &["status", "--porcelain"]), git(&repo, &["worktree", "list"]), repo.read("shop/policies.yaml"));
    let before = state();
    for format in ["text", "markdown", "json"] {
        insta::assert_snapshot!(format, repo.run(&["connections", "--since", "HEAD", "--format", format]).stdout);
    }
    assert_eq!(state(), before);
    let focused = json(&repo, &["connections", "--since", "HEAD", "--focus", "payments"]);
    assert_eq!((lines(&focused["opened"]).len(), lines(&focused["closed"]).len()), (1, 0));
}

#[test]
#[ignore = "needs git"]
fn folders_and_configs_may_be_new_and_files_may_be_gone() {
    let repo = web_and_db("").with("net/db.yaml", policy("[]"));
    let repo = committed(repo.with(".gitattributes", "db.yaml export-ignore\n"));
    let repo = repo.with("added/open.yaml", policy("[{ports: [{port: 80}]}]").replace("name: db", "name: open"));
    let added = json(&repo, &["connections", "--since", "HEAD", "added"]);
    assert!(lines(&added["opened"]).len() == 3 && added["opened"][0]["ports"] == "TCP 80", "{added}");
    fs::remove_dir_all(repo.path().join("added")).unwrap();
    fs::remove_file(repo.path().join("net/db.yaml")).unwrap();
    let opened = lines(&json(&repo, &["connections", "--since", "HEAD"])["opened"]);
    assert!(opened.len() == 3 && opened.contains(&"shop/web[Pod] -> shop/db[Pod]: all".into()), "{opened:?}");

    let repo = repo
        .with("new/a.yaml", pod("cache", ""))
        .with(".kubevet.yaml", "scopes: {old: [pods.yaml, net], new: [new]}\n");
    assert_eq!(lines(&json(&repo, &["connections", "--since", "HEAD", "--scope", "old"])["opened"]), opened);
    let inside =
        repo.command(&["connections", "--since", "HEAD"]).current_dir(repo.path().join("new")).output().unwrap();
    assert!(
        String::from_utf8_lossy(&inside.stdout).ends_with("4 connections opened and 0 closed since HEAD.\n"),
        "{inside:?}"
    );
}

#[test]
#[ignore = "needs git"]
fn an_unknown_ref_is_named() {
    let repo = committed(web_and_db(""));
    for reference in ["origin/mian", "--output=x"] {
        let run = repo.run(&["connections", &format!("--since={reference}")]);
        assert!(
            run.code == 2 && run.stderr.contains(&format!("git does not know the ref `{reference}`")),
            "{}",
            run.stderr
        );
    }
}
