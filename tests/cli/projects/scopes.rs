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

#[test]
fn a_crd_counts_as_its_overlay_builds_it() {
    let patch = "patches:\n- target: {kind: CustomResourceDefinition}\n  patch: |\n    - op: add\n      \
        path: /spec/versions/0/schema/openAPIV3Schema/properties/colour\n      value: {type: string}\n";
    let widget = WIDGET.replace("large", "1\ncolour: red");
    let repo = Repo::new()
        .with("base/kustomization.yaml", "resources: [crd.yaml]")
        .with("base/crd.yaml", CRD)
        .with("prod/kustomization.yaml", format!("resources: [../base, a.yaml]\n{patch}"))
        .with("prod/a.yaml", &widget)
        .with("apps/a.yaml", &widget);
    for path in [".", "prod/a.yaml", "apps/a.yaml"] {
        assert_eq!(repo.findings(&[path]), NOTHING, "{path}");
    }
    let repo = repo.with("dev/kustomization.yaml", "resources: [../base, a.yaml]").with("dev/a.yaml", &widget);
    assert_eq!(repo.findings(&[]), ["dev/a.yaml:5 unknown-field"]);
}

#[test]
fn a_policy_sees_the_labels_that_an_overlay_gives_a_namespace() {
    let policy = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-services}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {tier: locked}}
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services]}]
  validations: [{expression: 'false'}]
";
    let objects = format!("{SERVICE}---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: shop}}\n");
    let repo = Repo::new()
        .with(".kubevet.yaml", "policies: [policy.yaml]")
        .with("policy.yaml", policy)
        .with("base/kustomization.yaml", "resources: [a.yaml]\nnamespace: shop")
        .with("base/a.yaml", objects)
        .with("dev/kustomization.yaml", "resources: [../base]");
    assert_eq!(repo.findings(&[]), NOTHING);
    let repo = repo.with("prod/kustomization.yaml", "resources: [../base]\nlabels: [{pairs: {tier: locked}}]");
    assert_eq!(super::only_finding(&repo, &[])["rule"], "policy/no-services");
}

#[test]
fn the_faults_of_supplied_schemas_belong_to_the_run() {
    let large = format!("{CRD}---\n# {}\nkind: [\n", "x".repeat(100 << 10));
    let repo = Repo::new().with(".gitignore", "vendor").with("vendor/crds.yaml", large).with("a.yaml", SERVICE);
    assert_eq!(repo.run(&["--crds", "vendor/crds.yaml"]).code, 1);

    // The object that first asks for the schema is in a file that is not reported on.
    let repo = repo.with("vendor/example.test/widget_v1.json", "[").with("b.yaml", WIDGET).with("c.yaml", WIDGET);
    let found = repo.findings(&["--schemas", "vendor", "--jobs", "1", "c.yaml"]);
    assert_eq!(found, ["vendor/example.test/widget_v1.json:1 syntax-error"]);
}
