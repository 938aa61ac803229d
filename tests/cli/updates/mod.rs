//! `check --since` and `diff`. They read a commit, so all need git.

mod action;
mod custom;
mod diff;
mod history;
mod kinds;
mod loss;
mod tools;

use std::{fs, process::Command};

use serde_json::Value;

use crate::support::Repo;

const NOTHING: [&str; 0] = [];

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels: {app: one}
  template:
    metadata:
      labels: {app: one}
    spec:
      containers:
      - {name: web, image: \"web:1\"}
";

const CLAIM: &str = "\
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  namespace: shop
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
";

const SYNC: &str = "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: 'https://git.example.com/fleet', ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./cluster, sourceRef: {kind: GitRepository, name: flux-system}}
";

const KUSTOMIZATION: &str = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/shop
  sourceRef: {kind: GitRepository, name: flux-system}
";

const APPLICATION: &str = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  source: {repoURL: 'https://git.example.com/fleet', path: apps/shop}
  destination: {server: 'https://kubernetes.default.svc', namespace: shop}
  syncPolicy:
    automated: {prune: true}
";

const RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: shop}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
    app: one
";

pub fn git(repo: &Repo, args: &[&str]) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").args(identity).args(args).current_dir(repo.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn committed(repo: Repo) -> Repo {
    for args in [&["init"][..], &["add", "--all"], &["commit", "--allow-empty", "--message", "Next"]] {
        git(&repo, args);
    }
    repo
}

#[track_caller]
fn edited(repo: Repo, file: &str, old: &str, new: &str) -> Repo {
    let text = repo.read(file);
    assert!(text.contains(old), "no `{old}` in {file}");
    repo.with(file, text.replace(old, new))
}

fn without(repo: Repo, path: &str) -> Repo {
    let path = repo.path().join(path);
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    repo
}

fn annotated(object: &str, annotation: &str) -> String {
    object.replacen("metadata:\n", &format!("metadata:\n  annotations: {{{annotation}}}\n"), 1)
}

/// Flux deploys `apps/shop`.
fn under_flux(kustomization: &str) -> Repo {
    Repo::new().with("cluster/flux-system/gotk-sync.yaml", SYNC).with("cluster/shop.yaml", kustomization)
}

/// A chart that takes the label of `WEB` from its values.
fn with_chart(repo: Repo) -> Repo {
    repo.with("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
        .with("chart/values.yaml", "size: 1\napp: one\n")
        .with("chart/templates/web.yaml", WEB.replace("one", "{{ .Values.app }} "))
}

/// The findings that only `--since HEAD` gives.
fn news(repo: &Repo, args: &[&str]) -> Vec<Value> {
    let known = repo.report(args)["findings"].as_array().unwrap().clone();
    let all = repo.report(&[args, &["--since", "HEAD"]].concat())["findings"].as_array().unwrap().clone();
    all.into_iter().filter(|it| !known.contains(it)).collect()
}

/// The same as `file:line rule`.
fn found(repo: &Repo, args: &[&str]) -> Vec<String> {
    let brief =
        |it: &Value| format!("{}:{} {}", it["file"].as_str().unwrap(), it["line"], it["rule"].as_str().unwrap());
    news(repo, args).iter().map(brief).collect()
}

#[test]
#[ignore = "needs git"]
fn a_finding_shows_the_old_value_and_the_way_out() {
    let repo = edited(committed(Repo::new().with("web.yaml", WEB)), "web.yaml", "one", "two");
    let run = repo.run(&["--since", "HEAD"]);
    assert_eq!((run.code, repo.run(&[]).code, repo.run(&["--since", "HEAD", "--no-since"]).code), (1, 0, 0));
    insta::assert_snapshot!(run.stdout);
}

#[test]
#[ignore = "needs git"]
fn an_accepted_update_leaves_no_stale_comment() {
    let repo = edited(committed(Repo::new().with("web.yaml", WEB)), "web.yaml", "one", "two");
    let repo = edited(
        repo,
        "web.yaml",
        "matchLabels: {app: two}",
        "matchLabels: {app: two} # kubevet: ignore[immutable-field] by hand",
    );
    assert!(repo.run(&["--since", "HEAD"]).stdout.contains("no findings (1 update since HEAD, 1 suppressed)"));
    let repo = committed(repo);
    assert_eq!([repo.findings(&["--since", "HEAD"]), repo.findings(&[])], [NOTHING; 2]);
}

#[test]
#[ignore = "needs git"]
fn objects_are_paired_across_files_and_with_their_nearest_namesake() {
    let repo =
        without(committed(Repo::new().with("a/web.yaml", WEB)), "a").with("b/all.yaml", WEB.replace("one", "two"));
    assert_eq!(found(&repo, &["b/all.yaml"]), ["b/all.yaml:8 immutable-field"]);
    assert_eq!(found(&edited(repo, "b/all.yaml", "name: web\n", "name: web-2\n"), &[]), NOTHING);

    let repo = committed(Repo::new().with("dev/web.yaml", WEB).with("prod/web.yaml", WEB.replace("one", "two")));
    let repo = edited(edited(repo, "dev/web.yaml", "web:1", "web:2"), "prod/web.yaml", "web:1", "web:2");
    let repo = repo.with("test/web.yaml", WEB.replace("one", "three"));
    assert_eq!(found(&repo, &[]), NOTHING);
    assert_eq!(found(&edited(repo, "prod/web.yaml", "two", "one"), &[]), ["prod/web.yaml:8 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn mending_an_object_that_was_never_accepted_is_no_update() {
    let repo = committed(Repo::new().with("web.yaml", WEB.replace("matchLabels: {app: one", "matchLabels: {app: on3")));
    assert_eq!(found(&repo.with("web.yaml", WEB), &[]), NOTHING);
}

#[test]
#[ignore = "needs git"]
fn the_way_a_file_is_saved_is_no_change() {
    let utf16: Vec<u8> = [0xff, 0xfe].into_iter().chain(WEB.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    for saved in [utf16, format!("\u{feff}---\n---\n{WEB}").replace('\n', "\r\n").into_bytes()] {
        let repo = committed(Repo::new().with("web.yaml", saved)).with("web.yaml", WEB);
        assert_eq!(repo.run(&["diff"]).stdout, "No object has changed since HEAD.\n");
        assert_eq!(found(&edited(repo, "web.yaml", "one", "two"), &[]), ["web.yaml:8 immutable-field"]);
    }
}

#[test]
#[ignore = "needs git"]
fn fixes_and_piped_text_are_compared_too() {
    let repo = committed(Repo::new().with("web.yaml", WEB));
    let changed = WEB.replace("one", "two");
    let piped = repo.run_with_input(&["--since", "HEAD", "--stdin-filename", "web.yaml"], changed.as_bytes());
    assert!(piped.code == 1 && piped.stdout.contains("immutable-field"), "{}", piped.stdout);
    let nameless = repo.run_with_input(&["--since", "HEAD", "-"], changed.as_bytes());
    assert!(nameless.code == 2 && nameless.stderr.contains("--stdin-filename"), "{}", nameless.stderr);
    assert_eq!(repo.with("web.yaml", changed).run(&["--since", "HEAD", "--fix"]).code, 1);
}

#[test]
#[ignore = "needs git"]
fn an_old_credential_is_in_no_output() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a, namespace: shop}\nspec:\n  template:\n    spec:\n      \
               restartPolicy: Never\n      containers:\n      - name: a\n        image: a\n        env:\n        \
               - name: DB_PASSWORD\n          value: hunter-two\n";
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: flux-system}\nimmutable: true\nstringData: {WORD: hunter-two}\n";
    let filled = format!("{KUSTOMIZATION}  postBuild:\n    substituteFrom: [{{kind: Secret, name: a}}]\n");
    let copied = under_flux(&filled)
        .with("apps/shop/job.yaml", job.replace("DB_PASSWORD", "A").replace("hunter-two", "${WORD}"));
    for (repo, file, count) in [
        (Repo::new().with("a.yaml", job), "a.yaml", 1),
        (Repo::new().with("a.yaml", secret), "a.yaml", 1),
        (copied.with("cluster/a.yaml", secret), "cluster/a.yaml", 2),
    ] {
        let repo = edited(committed(repo), file, "hunter-two", "hunter-three");
        assert_eq!(found(&repo, &[]).len(), count);
        let checks = ["pretty", "json", "sarif", "github"].map(|format| ["check", "--since=HEAD", "--format", format]);
        for args in
            checks.into_iter().chain(["text", "json", "markdown"].map(|it| ["diff", "--since=HEAD", "--format", it]))
        {
            let run = repo.run(&args);
            assert!(!(run.stdout.clone() + &run.stderr).contains("hunter"), "{}", run.stdout);
        }
    }
}
