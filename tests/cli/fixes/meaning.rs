//! A fix damages nothing in its own file: SOPS, base64, aliases and the defaults of old APIs.

use serde_json::{Value, json};

use super::{ALL, assert_fixes, fixed, policy};
use crate::support::Repo;

const FAULTY: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {shared: true}\n";
const MAC: &str = "ENC[AES256_GCM,data:bWFj,iv:aXY=,tag:dGFn,type:str]";

/// The titles of the code actions that the editor gets for a whole file of the repository.
pub fn code_actions(repo: &Repo, name: &str) -> Vec<String> {
    let uri = url::Url::from_file_path(repo.path().join(name)).unwrap().to_string();
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}});
    let opened = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": repo.read(name)});
    let asked = json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": opened}}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "textDocument/codeAction", "params": asked}),
        json!({"jsonrpc": "2.0", "id": 3, "method": "shutdown"}),
        json!({"jsonrpc": "2.0", "method": "exit"}),
    ];
    let framed = messages.map(|it| it.to_string()).map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len()));
    let output = repo.run_with_input(&["lsp"], framed.concat().as_bytes()).stdout;
    let bodies = output.split("Content-Length: ").filter_map(|it| it.split_once("\r\n\r\n"));
    let answer = bodies.map(|(_, body)| serde_json::from_str::<Value>(body).unwrap()).find(|it| it["id"] == 2).unwrap();
    answer["result"].as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap().to_owned()).collect()
}

/// Asserts that the text has an error, which no report offers to fix and no flag fixes.
#[track_caller]
fn assert_left_alone(text: &str) {
    let repo = Repo::new().with("a.yaml", text);
    let report = repo.report(&[]);
    assert!(report["summary"]["errors"].as_u64() > Some(0), "{text}");
    assert!(report["findings"].as_array().unwrap().iter().all(|it| it["fixable"].is_null()), "{report:#}");
    assert!(!repo.run(&["--format", "sarif"]).stdout.contains("artifactChanges"), "{text}");
    assert_fixes(text, ALL, text);
}

#[test]
fn a_sops_file_is_never_edited_nor_offered_an_edit() {
    let metadata = json!({"name": "a", "labels": {"shared": true}});
    for text in [
        format!("{FAULTY}data:\n  key: {MAC}\nsops:\n  mac: {MAC}\n  version: 3.9.0\n"),
        format!("{FAULTY}sops: {{mac: '{MAC}'}}\n"),
        format!("{FAULTY}sops: {{version: 3.9.0}}\n"),
        format!("{FAULTY}data:\n  key: {MAC}\n"),
        format!("{FAULTY}---\napiVersion: v1\nkind: Secret\nmetadata: {{name: b}}\nsops:\n  mac: {MAC}\n"),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "sops": {"mac": MAC}}).to_string(),
    ] {
        assert_left_alone(&text);
        let repo = Repo::new().with("a.yaml", &text);
        assert_eq!(code_actions(&repo, "a.yaml"), [""; 0]);
        assert_eq!(repo.run_with_input(&["--fix", "-"], text.as_bytes()).stdout, text);
    }
}

#[test]
fn a_file_that_only_speaks_of_sops_is_fixed() {
    let text = format!("{FAULTY}data:\n  sops: installed\n  example: |\n    key: {MAC}\n");
    assert_fixes(&text, &["--fix"], &text.replace("true", "\"true\""));
    assert_eq!(code_actions(&Repo::new().with("a.yaml", text), "a.yaml").len(), 3);
}

#[test]
fn nothing_is_quoted_where_base64_is_wanted() {
    let object = |kind: &str, rest: &str| format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: a}}\n{rest}\n");
    assert_left_alone(&object("Secret", "data: {port: 5432, tls: true}"));
    assert_left_alone(&object("ConfigMap", "binaryData: {port: 5432}"));
    assert_left_alone(&object("APIService", "spec: {caBundle: 1234}").replace("v1", "apiregistration.k8s.io/v1"));
    let schema = "{type: object, properties: {key: {type: string, format: byte}}}";
    let crd = format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: locks.a.example}}\n\
         spec:\n  group: a.example\n  scope: Namespaced\n  names: {{kind: Lock, plural: locks}}\n  \
         versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {schema}}}}}]\n---\n"
    );
    assert_left_alone(&(crd + &object("Lock", "key: 1234").replace("v1", "a.example/v1")));
    let clear = |value| object("Secret", &format!("stringData: {{port: {value}}}"));
    assert_fixes(&clear("5432"), &["--fix"], &clear("\"5432\""));
}

#[test]
fn a_mode_that_may_be_octal_keeps_its_quotes() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]\n";
    assert_left_alone(&format!("{pod}  volumes: [{{name: a, secret: {{secretName: a, defaultMode: '400'}}}}]\n"));
}

#[test]
fn a_value_that_an_alias_uses_for_something_else_has_no_fix() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec:\n  ports:\n";
    assert_left_alone(&format!("{service}  - &p {{port: 80, protocol: tcp}}\n  selector:\n    <<: *p\n    port: x\n"));
    assert_left_alone(&format!("{service}  - {{port: 80, protocol: &p tcp}}\n  selector: {{a: *p}}\n"));
    assert_left_alone(&format!("{service}  - port: 80\n    <<: &p\n      protocol: tcp\n  selector: *p\n"));
}

#[test]
fn a_fix_that_reaches_like_aliases_is_unsafe_and_one_that_reaches_none_is_safe() {
    let shared = |protocol| policy(&format!("&p {{protocol: {protocol}}}")) + "  egress:\n  - ports: [*p]\n";
    assert_eq!(Repo::new().with("a.yaml", shared("tcp")).report(&[])["findings"][0]["fixable"], "unsafe");
    assert_fixes(&shared("tcp"), &["--fix"], &shared("tcp"));
    assert_fixes(&shared("tcp"), ALL, &shared("TCP"));
    let overridden = |protocol| policy(&format!("&p {{protocol: {protocol}, port: 1}}, {{<<: *p, protocol: UDP}}"));
    assert_fixes(&overridden("tcp"), &["--fix"], &overridden("TCP"));
}

#[test]
fn two_keys_are_not_renamed_to_one() {
    assert_fixes(&policy("{prot: 1, pot: 2}"), ALL, &policy("{port: 1, pot: 2}"));
}

#[test]
fn an_object_whose_meaning_would_change_is_not_moved() {
    let budget = |api: &str, selector: &str| {
        format!(
            "apiVersion: {api}\nkind: PodDisruptionBudget\nmetadata: {{name: a}}\nspec:\n  minAvailable: 1\n{selector}"
        )
    };
    for empty in ["{}", "{matchLabels: {}}", "{matchLabels: null, matchExpressions: []}", "${SELECTOR}"] {
        assert_left_alone(&budget("policy/v1beta1", &format!("  selector: {empty}\n")));
    }
    for same in ["", "  selector:\n", "  selector: {matchLabels: {a: b}}\n"] {
        assert_fixes(&budget("policy/v1beta1", same), ALL, &budget("policy/v1", same));
    }
    assert_left_alone(
        "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: PriorityLevelConfiguration\nmetadata: {name: a}\n\
         spec: {type: Limited, limited: {nominalConcurrencyShares: 0, limitResponse: {type: Reject}}}\n",
    );
}

#[test]
fn a_workload_that_is_moved_keeps_the_defaults_of_its_old_api() {
    let moved = |api: &str, kind: &str, mut spec: Value| {
        let labels = json!({"app": "a"});
        let pod = json!({"containers": [{"name": "a", "image": "a"}]});
        (spec["selector"], spec["template"]) =
            (json!({"matchLabels": labels}), json!({"metadata": {"labels": labels}, "spec": pod}));
        let object = json!({"apiVersion": api, "kind": kind, "metadata": {"name": "a"}, "spec": spec});
        let mut after: Value = serde_json::from_slice(&fixed(format!("{object:#}"), ALL)).unwrap();
        assert_eq!(after["apiVersion"], "apps/v1");
        after["spec"].as_object_mut().unwrap().retain(|key, _| key != "selector" && key != "template");
        after["spec"].take()
    };
    let (on_delete, rolling) =
        (json!({"updateStrategy": {"type": "OnDelete"}}), json!({"updateStrategy": {"type": "RollingUpdate"}}));
    assert_eq!(moved("extensions/v1beta1", "DaemonSet", json!({})), on_delete);
    assert_eq!(moved("apps/v1beta1", "StatefulSet", json!({"updateStrategy": {}})), on_delete);
    assert_eq!(moved("extensions/v1beta1", "DaemonSet", rolling.clone()), rolling);
    assert_eq!(moved("apps/v1beta2", "DaemonSet", json!({})), json!({}));
    assert_eq!(moved("apps/v1beta1", "Deployment", json!({})), json!({"revisionHistoryLimit": 2}));
    assert_eq!(
        moved("extensions/v1beta1", "Deployment", json!({"strategy": {"rollingUpdate": {"maxSurge": 3}}})),
        json!({
            "progressDeadlineSeconds": i32::MAX,
            "revisionHistoryLimit": i32::MAX,
            "strategy": {"rollingUpdate": {"maxSurge": 3, "maxUnavailable": 1}},
        })
    );

    let daemons = |api: &str, added: &str| {
        format!(
            "apiVersion: {api}\nkind: DaemonSet\nmetadata: {{name: a}}\nspec:\n{added}  selector: {{matchLabels: {{a: b}}}}\n  \
             template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: a, image: a}}]}}}}\n"
        )
    };
    assert_fixes(&daemons("extensions/v1beta1", ""), ALL, &daemons("apps/v1", "  updateStrategy: {type: OnDelete}\n"));
}
