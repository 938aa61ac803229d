//! Admission policies and packs.

mod causes;
mod embedded;

use std::fs;

use crate::support::{Repo, assert_marks, testdata};

const CONFIG_MAP: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: shop\ndata:\n  size: big\n";
const PACKS: [&str; 4] = ["network", "pod-security-baseline", "pod-security-restricted", "reliability"];

/// A policy named `p` on everything, whose `spec` goes on from line 8.
fn policy(rest: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p}}
spec:
  matchConstraints:
    resourceRules:
    - {{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE], resources: ['*']}}
  {rest}
"
    )
}

fn validating(expression: &str) -> String {
    policy(&format!("validations:\n  - expression: >-\n      {expression}"))
}

fn binding(rest: &str) -> String {
    let header = "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding";
    format!("---\n{header}\nmetadata: {{name: b}}\nspec: {{policyName: p, {rest}}}\n")
}

/// `line severity rule` for each finding.
fn verdict(policies: &str, manifest: &str) -> Vec<String> {
    let report =
        Repo::new().with("p.yaml", policies).with("a.yaml", manifest).report(&["a.yaml", "--policies", "p.yaml"]);
    let brief = |f: &serde_json::Value| format!("{} {} {}", f["line"], f["severity"], f["rule"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn objects_that_keep_the_house_rules_are_silent() {
    let (house, objects) =
        (testdata("policies/house.yaml"), fs::read_to_string(testdata("policies/objects.yaml")).unwrap());
    let args = [
        "--policies",
        house.to_str().unwrap(),
        "--select",
        "policy/replicas,policy/known-registries,policy/containers",
    ];
    assert_marks(&args, &objects);
    let broken = objects
        .replace("replicas: 3", "replicas: 9 #! policy/replicas")
        .replace("registry.example.com/web:1.4", "docker.io/web:1.4 #! policy/known-registries")
        .replace("1024Mi}}", "3Gi}} #! policy/containers");
    assert_marks(&args, &broken);
}

#[test]
fn a_finding_sits_on_the_field_and_points_to_the_expression() {
    let repo = Repo::new().with("p.yaml", validating("object.data.size == 'small'")).with("a.yaml", CONFIG_MAP);
    assert_eq!(repo.findings(&[]), [""; 0], "a policy in the tree does not apply");
    let finding = &repo.report(&["--policies", "p.yaml"])["findings"][0];
    assert_eq!(
        (&finding["rule"], &finding["field"], &finding["line"]),
        (&"policy/p".into(), &"data.size".into(), &7.into())
    );
    assert_eq!((&finding["related"][0]["file"], &finding["related"][0]["line"]), (&"p.yaml".into(), &9.into()));
}

#[test]
fn the_binding_sets_the_severity() {
    for (actions, severity) in [("Deny", "error"), ("Warn, Audit", "warning"), ("Audit", "note")] {
        let policies = validating("false") + &binding(&format!("validationActions: [{actions}]"));
        assert_eq!(verdict(&policies, CONFIG_MAP), [format!("1 {severity} policy/p")]);
    }
}

#[test]
fn an_error_follows_the_failure_policy() {
    let failing = validating("object.data.colour == 'red'");
    assert_eq!(verdict(&failing, CONFIG_MAP), ["6 error policy/p"]);
    assert_eq!(verdict(&(failing + "  failurePolicy: Ignore\n"), CONFIG_MAP), [""; 0]);
}

#[test]
fn what_needs_a_cluster_is_not_checked_and_a_placeholder_is_dropped() {
    for expression in [
        "authorizer.group('').resource('pods').check('create').allowed()",
        "request.userInfo.username == 'me'",
        "namespaceObject.metadata.labels.stage == 'test'",
    ] {
        assert_eq!(verdict(&validating(expression), CONFIG_MAP), ["1 note not-checked"], "{expression}");
    }
    assert_eq!(verdict(&validating("object.data.size == 'small'"), &CONFIG_MAP.replace("big", "${SIZE}")), [""; 0]);
}

#[test]
fn namespaces_come_from_the_tree() {
    let selective = "validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {stage: live}}}";
    let policies = validating("object.kind == 'Namespace'") + &binding(selective);
    let namespace = |stage| {
        format!(
            "{CONFIG_MAP}---\napiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{stage: {stage}}}}}\n"
        )
    };
    assert_eq!(verdict(&policies, &namespace("live")), ["1 error policy/p"]);
    assert_eq!(verdict(&policies, &namespace("test")), [""; 0]);
    assert_eq!(verdict(&policies, CONFIG_MAP), ["1 note not-checked"]);
}

#[test]
fn parameters_are_looked_up_in_the_objects_namespace() {
    let with = |action: &str, parameter: &str| {
        let reference = format!("validationActions: [Warn], paramRef: {{name: a, parameterNotFoundAction: {action}}}");
        let policy =
            validating("object.data.size != params.data.size") + "  paramKind: {apiVersion: v1, kind: ConfigMap}\n";
        verdict(&format!("{policy}{}---\n{parameter}", binding(&reference)), CONFIG_MAP)
    };
    assert_eq!(with("Deny", CONFIG_MAP), ["7 warning policy/p"]);
    assert_eq!(with("Deny", &CONFIG_MAP.replace("shop", "lab")), ["1 error policy/p"]);
    assert_eq!(with("Allow", &CONFIG_MAP.replace("shop", "lab")), [""; 0]);
}

#[test]
fn a_custom_resource_is_seen_with_its_crds_defaults() {
    let kiln = "apiVersion: pottery.example/v1\nkind: Kiln\nmetadata: {name: a}\nspec: {fuel: Gas}\n";
    let crd = fs::read_to_string(testdata("custom/crds/kilns.yaml")).unwrap();
    let policies = |high| {
        format!(
            "{}---\n{crd}",
            validating(&format!("request.resource.resource == 'kilns' && object.spec.high == {high}"))
        )
    };
    assert_eq!(
        (verdict(&policies(1200), kiln), verdict(&policies(5), kiln)),
        (vec![], vec!["4 error policy/p".into()])
    );
}

#[test]
fn a_message_never_shows_a_secrets_value() {
    let policies = validating("false") + "    messageExpression: \"'found ' + object.data.key\"\n";
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {key: hunter2}\n";
    let run = Repo::new().with("p.yaml", policies).with("a.yaml", secret).run(&["a.yaml", "--policies", "p.yaml"]);
    assert_eq!(run.code, 1);
    assert!(!run.stdout.contains("hunter2") && !run.stdout.contains("aHVudGVyMg"), "{}", run.stdout);
}

#[test]
fn a_policy_that_does_not_compile_stops_the_run_at_its_place() {
    for (policies, place) in [
        (validating("true &&\n      object.kind.beginsWith('A')"), "p.yaml:11:19"),
        (policy("validation: []"), "p.yaml:8:3"),
        (CONFIG_MAP.into(), "no ValidatingAdmissionPolicy"),
    ] {
        let run =
            Repo::new().with("p.yaml", policies).with("a.yaml", CONFIG_MAP).run(&["a.yaml", "--policies", "p.yaml"]);
        assert!(run.code == 2 && run.stderr.contains(place), "{}", run.stderr);
    }
}

#[test]
fn a_policy_that_runs_into_its_binding_is_not_lost_in_silence() {
    let joined = validating("false") + binding("validationActions: [Deny]").trim_start_matches("---\n");
    let repo = Repo::new().with("policies/a.yaml", joined).with("a.yaml", "");
    let run = repo.run(&["a.yaml", "--policies", "policies"]);
    assert!(run.code == 2 && run.stderr.contains("two objects run together"), "{}", run.stderr);
    let findings = repo.with("policies/b.yaml", validating("true")).findings(&["a.yaml", "--policies", "policies"]);
    assert_eq!(findings, ["policies/a.yaml:11 duplicate-key"]);
}

#[test]
fn a_runaway_expression_is_named() {
    let policies = validating("lists.range(9999).all(a, lists.range(9999).all(b, a + b >= 0))");
    let report =
        Repo::new().with("p.yaml", policies).with("a.yaml", CONFIG_MAP).report(&["a.yaml", "--policies", "p.yaml"]);
    assert_eq!(report["findings"][0]["rule"], "policy/p");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("budget"));
}

#[test]
fn a_policy_can_be_suppressed_ignored_and_baselined() {
    let repo = Repo::new().with("p.yaml", validating("object.data.size == 'small'")).with("a.yaml", CONFIG_MAP);
    let repo = repo.with("b.yaml", CONFIG_MAP.replace("big", "big # kubevet: ignore[policy/p] agreed"));
    let repo = repo.with(".kubevet.yaml", "policies: [p.yaml]\n");
    assert_eq!((repo.run(&["a.yaml"]).code, repo.run(&["b.yaml"]).code), (1, 0));
    assert_eq!((repo.run(&["--ignore", "policy/p"]).code, repo.run(&["--ignore", "policy/q"]).code), (0, 2));
    repo.run(&["a.yaml", "--write-baseline", "known"]);
    assert_eq!(repo.run(&["a.yaml", "--baseline", "known"]).code, 0);
}

#[test]
fn an_exported_pack_is_a_valid_manifest_and_does_what_the_pack_does() {
    let sample = fs::read_to_string(testdata("policies/packs.yaml")).unwrap();
    for pack in PACKS.map(|name| format!("pack:{name}")) {
        let exported = Repo::new().run(&["explain", &pack, "--export"]).stdout;
        let repo = Repo::new().with("p.yaml", exported).with("a.yaml", &sample);
        assert_eq!(repo.findings(&["p.yaml", "--kubernetes-version", "1.31"]), [""; 0]);
        let selected = repo.findings(&["a.yaml", "--select", &pack]);
        assert!(selected.iter().any(|finding| finding.contains("policy/")), "{pack}");
        assert_eq!(selected, repo.findings(&["a.yaml", "--policies", "p.yaml"]));
    }
    assert_eq!(Repo::new().run(&["--select", "pack:security"]).code, 2);
}

#[test]
fn the_packs_report_each_mistake_once_at_its_line() {
    let all = PACKS.map(|name| format!("pack:{name}")).join(",") + ",syntax-error";
    assert_marks(&["--select", &all], &fs::read_to_string(testdata("policies/packs.yaml")).unwrap());
}
