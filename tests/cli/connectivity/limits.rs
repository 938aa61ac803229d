//! What cannot be told from manifests.

use super::{json, lines, pod, policy, verdict, web_and_db};
use crate::support::Repo;

#[test]
fn a_placeholder_clouds_only_what_it_could_change() {
    let repo = web_and_db(&policy(
        "\n    - {from: [{ipBlock: {cidr: '${OFFICE}'}}], ports: [{port: 22}]}\
         \n    - {from: [{podSelector: {matchLabels: {app: '${CLIENT}'}}}], ports: [{port: 5432}]}\
         \n    - {from: [{podSelector: {}}], ports: [{port: 9187}]}",
    ));
    let questions =
        ["web db --port 22", "web db --port 5432", "web db --port 9187", "web db", "192.0.2.1 db --port 22"];
    assert_eq!(questions.map(|question| verdict(&repo, question)), [1, 2, 0, 0, 2]);
    let report = json(&repo, &["connections"]);
    assert!(lines(&report["connections"]).contains(&"shop/web[Pod] -> shop/db[Pod]: TCP 9187".into()));
    assert!(lines(&report["unknown"]).contains(&"shop/web[Pod] -> shop/db[Pod]: TCP 5432".into()));

    let repo = repo.with(".kubevet.yaml", "variables: {OFFICE: 192.0.2.0/24, CLIENT: api}\n");
    assert_eq!(questions.map(|question| verdict(&repo, question)), [1, 1, 0, 0, 0]);
}

#[test]
fn admin_policies_of_one_priority_cannot_be_told_where_they_disagree() {
    let admin = |action: &str, priority: u32| {
        format!(
            "---\napiVersion: policy.networking.k8s.io/v1alpha1\nkind: AdminNetworkPolicy\nmetadata: {{name: p}}\n\
             spec: {{priority: {priority}, subject: {{namespaces: {{}}}}, ingress: [{{action: {action}, from: [{{namespaces: {{}}}}]}}]}}\n"
        )
    };
    let second = [("Deny", 5), ("Allow", 5), ("Deny", 4), ("Deny", 6)];
    let verdicts = second
        .map(|(action, priority)| verdict(&web_and_db(&(admin("Allow", 5) + &admin(action, priority))), "web db"));
    assert_eq!(verdicts, [2, 0, 1, 0]);
}

#[test]
fn what_depends_on_the_plugin_is_said_beside_the_answer() {
    let notes = |repo: &Repo| {
        let report = json(repo, &["reach", "shop/web", "shop/db"]);
        assert_eq!(report["verdict"], "denied");
        report["pairs"][0]["notes"].as_array().unwrap().iter().map(|note| note["id"].to_string()).collect::<String>()
    };
    let block = |cidr: &str| policy(&format!("[{{from: [{{ipBlock: {{cidr: {cidr}}}}}]}}]"));
    assert_eq!(notes(&web_and_db(&block("10.0.0.0/8"))), "\"ipblock-over-pods\"");
    assert_eq!(notes(&web_and_db(&block("192.0.2.0/24"))), "");
    let on_host = Repo::new().with("a.yaml", pod("web", "hostNetwork: true") + &pod("db", "") + &policy("[]"));
    assert_eq!(notes(&on_host), "\"host-network\"");
}

#[test]
fn a_file_that_cannot_be_read_may_hold_a_policy() {
    let repo = web_and_db(&policy("[{"));
    let run = repo.run(&["reach", "shop/web", "shop/db"]);
    assert!(run.code == 2 && run.stdout.starts_with("cannot tell: policies.yaml"), "{}", run.stdout);
    assert!(repo.run(&["connections"]).stderr.contains("warning: policies.yaml"));
}
