//! Flux's HelmReleases.

use super::{NOTHING, assert_has, assert_slip, built, edited, fleet, with_chart};
use crate::support::Repo;

const FILE: &str = "platform/mailer.yaml";
const RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: mailer, namespace: flux-system}
spec:
  interval: 1h
  targetNamespace: shop
  chart:
    spec:
      chart: ./charts/mailer
      sourceRef: {kind: GitRepository, name: flux-system}
  valuesFrom:
    - {kind: ConfigMap, name: mailer}
    - {kind: ConfigMap, name: mailer, valuesKey: tag, targetPath: tag}
  values:
    reports:
      enabled: false
  postRenderers:
    - kustomize:
        patches:
          - target: {kind: Pod}
            patch: |
              - {op: add, path: /spec/restartPolicy, value: Never}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mailer, namespace: flux-system}
data:
  tag: '20260101'
  values.yaml: |
    port: 2525
    reports: {}
";

fn repo() -> Repo {
    with_chart(fleet()).with(FILE, RELEASE)
}

#[test]
fn a_release_has_its_own_name_namespace_and_values() {
    let parts = [
        "name: shop-mailer\n  namespace: shop",
        "home: shop",
        "reports: \"false\"",
        "containerPort: 2525",
        "mailer:20260101",
    ];
    let text = built(&repo(), "clusters/live");
    assert_has(&text, &parts);
    assert_has(&text, &["restartPolicy: Never", "helm.toolkit.fluxcd.io/name: mailer"]);
    let long = edited(repo(), FILE, "targetNamespace: shop", &format!("targetNamespace: {}", "n".repeat(50)));
    assert_has(&built(&long, "clusters/live"), &[&format!("name: {}-", "n".repeat(40))]);
}

#[test]
fn a_slip_is_reported_on_the_value_that_caused_it() {
    let slips = [
        ("enabled: false", "enable: false", "unread-value"),
        ("  values:\n", "  values:\n    port: 70000\n", "port-range"),
        ("port: 2525", "port: 70000", "port-range"),
        ("port: 2525", "Port: 2525", "unread-value"),
        ("reports:\n      enabled: false", "reports: [a]", "render-failed"),
        ("  values:\n", "  values:\n    tag: 1.10\n", "respelt-number"),
        ("value: Never", "value: Nevr", "unsupported-value"),
        ("./charts/mailer", "./charts/mailr", "missing-file"),
        ("./charts/mailer", "./charts", "missing-file"),
        ("valuesKey: tag,", "valuesKey: tags,", "missing-key"),
        ("- {kind: ConfigMap, name: mailer}", "- {kind: ConfigMap, name: maler}", "missing-object"),
    ];
    for (old, new, rule) in slips {
        assert_slip(repo(), FILE, old, new, rule);
    }
}

#[test]
fn values_that_cannot_be_read_give_no_finding() {
    let template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: {{ .Values.password | quote }}}\n";
    let needy =
        || repo().with("charts/mailer/templates/a.yaml", template.replace("| quote", "| required \"set it\" | quote"));
    assert_eq!(needy().findings(&[]).len(), 1);
    assert_eq!(
        edited(needy(), FILE, "valuesFrom:\n", "valuesFrom:\n    - {kind: Secret, name: by-hand}\n").findings(&[]),
        NOTHING
    );
    let schema = r#"{"properties": {"port": {"type": "integer"}}}"#;
    let repo = edited(repo().with("charts/mailer/values.schema.json", schema), FILE, "port: 2525", "port: ${PORT}");
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_slip(repo, FILE, "${PORT}", "high", "render-failed");
}

#[test]
fn a_schema_that_refers_to_another_hides_nothing() {
    let repo = repo().with("charts/mailer/values.schema.json", r#"{"$ref": "https://example.com/schema.json"}"#);
    assert_has(&built(&repo, "clusters/live"), &["name: shop-mailer"]);
    assert_slip(repo, FILE, "reports:\n      enabled: false", "reports: [a]", "render-failed");
}

#[test]
fn a_value_that_feeds_a_secret_is_hidden() {
    let template =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {a: {{ .Values.word | default \"\" | quote }}}\n";
    let repo = edited(
        repo().with("charts/mailer/templates/a.yaml", template),
        FILE,
        "  values:\n",
        "  values:\n    word: no base64!\n",
    );
    let run = repo.run(&[]);
    assert!(run.code == 1 && !run.stdout.contains("no base64!"), "{}", run.stdout);
}

#[test]
fn a_file_alone_gets_the_warnings_that_rest_on_a_release() {
    let service =
        "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {selector: {app: mailer}, ports: [{port: 25}]}\n";
    let file = "workloads/database/service.yaml";
    assert_slip(repo().with(file, service), file, "app: mailer", "app: maler", "selector-matches-nothing");
}

#[test]
fn an_answer_names_the_releases_that_it_could_not_see() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: house, namespace: flux-system}\n\
        spec: {interval: 1h, url: 'https://charts.example.com'}\n";
    let remote = edited(
        repo().with("platform/house.yaml", source),
        FILE,
        "GitRepository, name: flux-system",
        "HelmRepository, name: house",
    );
    let run = remote.run(&["reach", "shop/basket", "shop/database-main", "--port", "5432"]);
    assert_eq!(run.code, 0);
    assert_has(&run.stderr, &["HelmRelease `mailer`"]);
    assert_eq!(repo().run(&["reach", "shop/shop-mailer", "shop/database-main", "--port", "5432"]).code, 1);
}
