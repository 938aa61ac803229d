//! A finding depends on the files alone: not on the threads, on the paths that were named, or on how they are built.

use std::{collections::BTreeSet, fs};

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use regex::Regex;
use serde_json::Value;

use crate::support::{Repo, testdata};

const TOPICS: [&str; 7] = ["companions", "dns", "gateway", "ingress", "peers", "ports", "selectors"];
const FOLDERS: [&str; 6] = ["a", "a/b", "a/b/c", "a/d", "far/away/e", "other/side/f"];

fn large_repository() -> Repo {
    (0..300).fold(Repo::new(), |repo, number| repo.with(format!("data/{number}.yaml"), "rows: []\n"))
}

fn files_of(finding: &Value) -> impl Iterator<Item = &str> {
    let related = finding["related"].as_array().unwrap();
    related.iter().chain([finding]).map(|place| place["file"].as_str().unwrap())
}

#[track_caller]
fn assert_each_file_alone_agrees(repo: &Repo) -> usize {
    let findings = |path| repo.report(&[path])["findings"].as_array().unwrap().clone();
    let all = findings(".");
    for file in all.iter().flat_map(files_of).collect::<BTreeSet<_>>() {
        let expected: Vec<_> = all.iter().filter(|finding| files_of(finding).any(|it| it == file)).cloned().collect();
        assert_eq!(findings(file), expected, "{file}");
    }
    all.len()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn scattered_objects_give_the_same_findings(choices in vec((0..FOLDERS.len(), prop::bool::weighted(0.2)), 200)) {
        let own_namespace = Regex::new(r"(?m)^(metadata: \{name: [\w-]+), namespace: [\w-]+").unwrap();
        let (mut repo, mut choices) = (large_repository(), choices.into_iter());
        for topic in TOPICS {
            let text = fs::read_to_string(testdata(&format!("warnings/{topic}.yaml"))).unwrap();
            for (number, (document, (folder, is_bare))) in text.split("\n---\n").zip(&mut choices).enumerate() {
                let document = if is_bare { own_namespace.replace(document, "$1") } else { document.into() };
                repo = repo.with(format!("{topic}/{}/{number}.yaml", FOLDERS[folder]), &*document);
            }
        }
        prop_assert!(assert_each_file_alone_agrees(&repo) > 15);
    }
}

/// A copy of `testdata`.
fn all_testdata() -> Repo {
    let files =
        walkdir::WalkDir::new(testdata("")).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file());
    files.fold(Repo::new(), |repo, it| {
        repo.with(it.path().strip_prefix(testdata("")).unwrap(), fs::read(it.path()).unwrap())
    })
}

#[test]
fn one_thread_equals_many() {
    let repo = all_testdata();
    let said = |jobs| repo.run(&["--verbose", "--select", "all,pack:network,pack:reliability", "--jobs", jobs]).stdout;
    let alone = said("1");
    assert!(alone.lines().count() > 1000);
    ["2", "3", "16"].into_iter().for_each(|jobs| assert!(said(jobs) == alone, "with {jobs} threads"));
}

#[test]
fn each_file_of_the_testdata_alone_gives_its_share() {
    assert!(assert_each_file_alone_agrees(&all_testdata()) > 100);
}

#[test]
fn a_warning_with_distant_evidence_keeps_its_suppression_in_use() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a, namespace: shop}\nspec: {ports: [{port: 80}]}\n";
    let ingress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: a, namespace: shop}\n\
        # kubevet: ignore[missing-backend-port]\nspec: {defaultBackend: {service: {name: a, port: {number: 81}}}}\n";
    // The escape keeps a search of the text from finding the namespace.
    let repo =
        large_repository().with("a/i.yaml", ingress).with("far/away/s.yaml", service.replace("shop", "\"sh\\x6fp\""));
    let run = repo.run(&["a/i.yaml"]);
    assert!(run.stdout.contains("no findings (1 suppressed)"), "{}", run.stdout);
}

#[test]
fn an_overlay_equals_its_built_output() {
    let changes = ["", "namePrefix: x-", "nameSuffix: -y", "labels: [{pairs: {a: b}, includeSelectors: true}]"];
    let mut count = 0;
    for (topic, change) in TOPICS.iter().filter(|it| **it != "companions").zip(changes.iter().cycle()) {
        let text = fs::read_to_string(testdata(&format!("warnings/{topic}.yaml"))).unwrap();
        let overlay = Repo::new().with("base/a.yaml", text).with("base/kustomization.yaml", "resources: [a.yaml]");
        let overlay = overlay.with("prod/kustomization.yaml", format!("resources: [../base]\n{change}\n"));
        let built = overlay.run(&["build", "prod"]);
        assert_eq!(built.code, 0, "{}", built.stderr);
        let plain = Repo::new().with("a.yaml", built.stdout).with(".kubevet.yaml", "scopes: {prod: [a.yaml]}");
        let found = |repo: &Repo| {
            let brief = |it: &Value| format!("{} {} {}", it["rule"], it["severity"], it["field"]);
            let mut all: Vec<_> = repo.report(&[])["findings"].as_array().unwrap().iter().map(brief).collect();
            // Building writes each number in one way.
            all.retain(|finding| !finding.contains("octal-port"));
            // A configured scope is whole, while an overlay may be a part of its cluster.
            all.retain(|finding| !finding.contains("missing-namespace") && !finding.contains("missing-reference"));
            all.sort();
            all
        };
        assert_eq!(found(&overlay), found(&plain), "{topic} with {change}");
        count += found(&plain).len();
    }
    assert!(count > 30, "{count}");
}

#[test]
fn a_distant_match_takes_a_nearby_finding_away() {
    let pod = |app| {
        format!(
            "apiVersion: v1\nkind: Pod\nmetadata: {{name: a, labels: {{app: {app}}}}}\nspec: {{containers: [{{name: c, image: c}}]}}\n"
        )
    };
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: b}\nspec: {selector: {app: order}, ports: [{port: 80}]}\n";
    let repo = large_repository().with("a/pod.yaml", pod("orders")).with("a/service.yaml", service);
    assert_eq!(repo.findings(&["a/service.yaml"]), ["a/service.yaml:4 selector-matches-nothing"]);
    assert!(repo.with("far/away/pod.yaml", pod("order")).findings(&["a/service.yaml"]).is_empty());
}

#[test]
fn a_distant_crd_still_checks_its_resource() {
    let crds = fs::read(testdata("custom/crds/kilns.yaml")).unwrap();
    let objects = fs::read(testdata("custom/objects/pottery.yaml")).unwrap();
    let repo = large_repository().with("a/pottery.yaml", objects);
    let checked = |repo: &Repo| repo.report(&["a/pottery.yaml"])["summary"]["checked"].as_u64().unwrap();
    let (without, crds) = (checked(&repo), String::from_utf8(crds).unwrap());
    let anchored = crds.replace("kind: CustomResourceDefinition", "kind: &kind CustomResourceDefinition");
    let escaped = crds.replace("kind: CustomResourceDefinition", "\"kind\": \"\\x43ustomResourceDefinition\"");
    let mut repo = repo;
    for form in [crds, anchored, escaped] {
        repo = repo.with("far/away/crds.yaml", form);
        assert!(checked(&repo) > without);
    }
}

#[test]
fn the_working_directory_does_not_change_which_folders_are_adjacent() {
    let ingress = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: a}\n\
        spec: {defaultBackend: {service: {name: stroe, port: {number: 80}}}}\n";
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: store}\nspec: {ports: [{port: 80}]}\n";
    let repo = Repo::new().with("a/ingress.yaml", ingress).with("b/service.yaml", service);
    let output = repo.command(&["--format", "short"]).current_dir(repo.path().join("a")).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("warning[missing-backend]"));
}
