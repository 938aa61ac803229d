//! Paths choose what is reported, not what is understood.

use super::{DEPLOYMENT, NOTHING, SERVICE};
use crate::support::Repo;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.test}
spec:
  group: example.test
  scope: Namespaced
  names:
    plural: widgets
    kind: Widget
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, required: [size], properties: {size: {type: integer}}}}
";
const WIDGET: &str = "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: a}\nsize: large\n";

#[test]
fn a_finding_across_files_is_the_same_for_either_file_and_for_none_of_the_others() {
    let repo = Repo::new()
        .with("a/service.yaml", SERVICE.replace("app: web", "app: wbe"))
        .with("a/deployment.yaml", DEPLOYMENT);
    let repo = repo.with("b/service.yaml", SERVICE.replace("name: web", "name: other"));
    let whole = repo.report(&[])["findings"].clone();
    assert_eq!(whole[0]["rule"], "selector-matches-nothing");
    for paths in [&["a/service.yaml"][..], &["a/deployment.yaml"], &["a", "a/service.yaml", "./a/../a"]] {
        assert_eq!(repo.report(paths)["findings"], whole, "{paths:?}");
    }
    assert_eq!(repo.findings(&["b"]), NOTHING);
    assert_eq!(repo.report(&["a/service.yaml"])["summary"]["files"], 1);
}

#[test]
fn a_crd_anywhere_in_the_tree_applies_to_a_file_that_is_named_alone() {
    let repo = Repo::new()
        .with("z/kustomization.yaml", "resources: [crd.yaml]")
        .with("z/crd.yaml", CRD)
        .with("a.yaml", WIDGET);
    for paths in [&["--render", "never"][..], &["a.yaml"]] {
        assert_eq!(repo.findings(paths), ["a.yaml:4 wrong-type"], "{paths:?}");
    }
    let stream =
        Repo::new().run_with_input(&["--format", "short", "-"], format!("{WIDGET}---\n{SERVICE}---\n{CRD}").as_bytes());
    assert!(stream.stdout.starts_with("<stdin>:4:7: error[wrong-type]"), "{}", stream.stdout);
    let bare = repo.with("a.yaml", "apiVersion: example.test/v1\nkind: Widget\nsize: 1\n");
    assert_eq!(bare.findings(&["a.yaml"]), ["a.yaml:1 required-field"]);
}

#[test]
fn only_a_scope_of_the_config_says_that_two_folders_are_deployed_together() {
    let repo = Repo::new().with("apps/a.yaml", SERVICE).with("apps/b.yaml", DEPLOYMENT).with("cluster/a.yaml", SERVICE);
    assert_eq!(repo.findings(&[]), NOTHING);
    let repo = repo.with(".kubevet.yaml", "scopes: {prod: [apps, cluster]}");
    assert_eq!(repo.findings(&["apps/a.yaml"]), ["cluster/a.yaml:4 duplicate-object"]);
}

#[test]
#[ignore = "needs kustomize"]
fn each_overlay_is_a_scope_and_its_findings_name_source_lines() {
    let patch = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  selector:\n    app: wbe\n";
    let repo = Repo::new()
        .with("base/kustomization.yaml", "resources: [a.yaml, b.yaml]")
        .with("base/a.yaml", SERVICE)
        .with("base/b.yaml", DEPLOYMENT)
        .with("dev/kustomization.yaml", "resources: [../base]")
        .with("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: a.yaml}]")
        .with("prod/a.yaml", patch);
    let places = super::places(&super::only_finding(&repo, &[]));
    assert!(places[0].starts_with("prod/a.yaml:") && places.contains(&"base/b.yaml:11".into()), "{places:?}");
}
