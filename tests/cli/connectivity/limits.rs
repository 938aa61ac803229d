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
fn a_plugins_policy_clouds_the_pods_and_directions_that_it_may_apply_to() {
    let cilium = |rest: &str| format!("apiVersion: cilium.io/v2\nkind: CiliumNetworkPolicy\n{rest}");
    let calico = |kind: &str, spec: &str| {
        format!("apiVersion: projectcalico.org/v3\nkind: {kind}\nmetadata: {{name: p, namespace: shop}}\nspec: {spec}")
    };
    let in_shop = |spec: &str| cilium(&format!("metadata: {{name: p, namespace: shop}}\n{spec}"));
    for (manifest, code) in [
        (in_shop("spec: {endpointSelector: {matchLabels: {'k8s:app': db}}, ingress: [{}]}"), 2),
        (in_shop("specs: [{endpointSelector: {}, egressDeny: [{}]}]"), 2),
        (in_shop("spec: {endpointSelector: {matchLabels: {io.kubernetes.pod.namespace: shop}}, ingress: [{}]}"), 2),
        (in_shop("spec: {endpointSelector: {matchLabels: {app: db}}, egress: [{}]}"), 0),
        (in_shop("spec: {endpointSelector: {matchLabels: {app: cache}}, ingress: [{}]}"), 0),
        (cilium("metadata: {name: p, namespace: blog}\nspec: {endpointSelector: {}, ingress: [{}]}"), 0),
        (calico("NetworkPolicy", "{selector: \"app == 'db'\"}"), 2),
        (calico("NetworkPolicy", "{selector: \"app == 'db'\", types: [Egress]}"), 0),
        (calico("NetworkPolicy", "{selector: \"app == 'cache' && has(app)\"}"), 0),
        (calico("NetworkPolicy", "{selector: \"app == 'cache' || app == 'db'\"}"), 2),
        (calico("NetworkPolicy", "{selector: \"!(has(app) && app == 'cache' && has(app))\"}"), 2),
        (calico("GlobalNetworkPolicy", "{selector: all(), egress: [{action: Deny}]}"), 2),
    ] {
        assert_eq!(verdict(&web_and_db(&manifest), "shop/web shop/db"), code, "{manifest}");
    }
}

#[test]
fn a_plugins_policy_without_types_has_the_directions_of_its_api() {
    let verdicts = |api_version: &str, kind: &str, spec: &str| {
        let head = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: p, namespace: shop}}");
        let repo = web_and_db(&format!("{head}\nspec: {spec}"));
        ["192.0.2.1 shop/web", "shop/web 192.0.2.1"].map(|question| verdict(&repo, question))
    };
    let (ingress, egress, both) = ([2, 0], [0, 2], [2, 2]);
    for kind in ["NetworkPolicy", "GlobalNetworkPolicy"] {
        for (spec, stored, served) in [
            ("{selector: all()}", both, ingress),
            ("{types: [], ingress: [{action: Allow}]}", both, ingress),
            ("{egress: [{action: Allow}]}", both, egress),
            ("{types: [Ingress], egress: [{action: Allow}]}", ingress, ingress),
            ("{types: [egress]}", egress, egress),
        ] {
            assert_eq!(verdicts("crd.projectcalico.org/v1", kind, spec), stored, "{spec}");
            assert_eq!(verdicts("projectcalico.org/v3", kind, spec), served, "{spec}");
        }
    }
    for (rest, expected) in [("{egress: true}", both), ("{egress: false}", ingress), ("{}", ingress)] {
        let spec = format!("{{endpointSelector: {{}}, ingress: [{{}}], enableDefaultDeny: {rest}}}");
        assert_eq!(verdicts("cilium.io/v2", "CiliumNetworkPolicy", &spec), expected, "{spec}");
    }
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
