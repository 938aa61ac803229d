use serde_json::json;

use super::{json, pod, policy, shop, verdict, web_and_db};
use crate::support::Repo;

#[test]
fn an_answer_shows_the_rules_that_decide_it() {
    let repo = shop();
    let answer = |args: &[&str]| repo.run(&[&["reach"], args].concat()).stdout;
    insta::assert_snapshot!("allowed", answer(&["shop/orders", "shop/db", "--port", "5432"]));
    insta::assert_snapshot!("denied", answer(&["shop/web", "shop/db", "--port", "5432"]));
    insta::assert_snapshot!("range", answer(&["payments/charges", "203.0.112.0/23", "--port", "443"]));
    insta::assert_snapshot!("answer_as_json", answer(&["analytics/reports", "shop/db", "--format", "json"]));
}

#[test]
fn the_exit_code_is_the_verdict() {
    let repo = shop();
    for (question, code) in [
        ("shop/orders shop/db", 0),
        ("orders db --port 5432/TCP", 0),
        ("shop/orders shop/db --port 5432/UDP", 1),
        ("shop/orders shop/db --port 5432-5433", 1),
        ("shop/db shop/orders", 1),
        ("shop/db shop/db", 1),
        ("shop/api shop/ca*[Deployment] --port 7000", 1),
        ("shop/api shop/cat* --port 7000", 0),
        ("2001:db8::1 edge/gateway --port 8443", 0),
        ("payments/charges 203.0.113.1-203.0.113.9", 0),
        ("payments/charges ::/0", 1),
        ("edge/gateway shop/web[Service] --port 80", 0),
        ("edge/gateway svc/shop/web", 0),
        ("svc/shop/web api.shop.svc.cluster.local --port 80", 0),
        ("shop/cart service/shop/db --port 5432", 1),
    ] {
        assert_eq!(verdict(&repo, question), code, "{question}");
    }
}

#[test]
fn a_bad_question_is_told_what_to_write() {
    let repo = shop().with("twin.yaml", pod("reports", ""));
    for (args, message) in [
        (&["shop/wbe", "shop/db"][..], "did you mean `shop/web`"),
        (&["shp/*", "shop/db"], "did you mean `shop/*`"),
        (&["shop", "shop/db"], "write `shop/*`"),
        (&["reports", "shop/db"], "write `analytics/reports` or `shop/reports`"),
        (&["10.0.0.0/33", "shop/db"], "is not an address"),
        (&["10.0.0.1", "10.0.0.2"], "both peers are addresses"),
        (&["shop/web", "shop/db", "--port", "70000"], "is not a port"),
        (&["shop/web", "svc/shop/api", "--port", "8080"], "has no port TCP 8080"),
        (&["shop/web", "shop/db", "missing"], "missing"),
    ] {
        let run = repo.run(&[&["reach"], args].concat());
        assert!(run.code == 2 && run.stdout.is_empty() && run.stderr.contains(message), "{args:?}: {}", run.stderr);
    }
}

#[test]
fn asking_a_workload_about_its_services_port_gets_a_hint() {
    let run = shop().run(&["reach", "edge/gateway", "shop/web", "--port", "80"]);
    assert!(run.code == 1 && run.stdout.contains("`shop/web[Service]`, and leads to TCP 8080"), "{}", run.stdout);
}

#[test]
fn the_nearest_rule_says_what_it_lacks() {
    for (ingress, lack) in [
        (
            "[{from: [{podSelector: {matchLabels: {app: api}}}]}, {ports: [{port: 81}]}]",
            "rule 2 of NetworkPolicy shop/db: it matches the peer, but only on TCP 81",
        ),
        (
            "[{from: [{podSelector: {matchLabels: {app: api}}}]}]",
            "it wants pods with `app=api`, and shop/web[Pod] has `app=web`",
        ),
        ("[{from: [{namespaceSelector: {matchLabels: {name: shop}}}]}]", "namespace `shop` has no label `name`"),
        ("[{ports: [{port: sql}]}]", "the destination has no TCP port named `sql`"),
        ("[]", "with no rule that allows anything"),
    ] {
        let run = web_and_db(&policy(ingress)).run(&["reach", "shop/web", "shop/db", "--port", "80"]);
        assert!(run.code == 1 && run.stdout.contains(lack), "{}", run.stdout);
    }
}

#[test]
fn a_service_leads_to_a_sidecars_named_port() {
    let sidecar = "initContainers: [{name: proxy, image: proxy, restartPolicy: Always, ports: [{name: sql, containerPort: 6432}]}]";
    let service = |name: &str, spec: &str| {
        format!("---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{{spec}}}\n")
    };
    let services = service("pool", "selector: {app: db}, ports: [{port: 5432, targetPort: sql}]")
        + &service("typo", "selector: {app: db}, ports: [{port: 5432, targetPort: sqll}]")
        + &service("direct", "selector: {app: db}, clusterIP: None, ports: [{port: 5432, targetPort: sql}]")
        + &service("manual", "ports: [{port: 5432}]");
    let repo = Repo::new()
        .with("a.yaml", pod("web", "") + &pod("db", sidecar) + &policy("[{ports: [{port: sql}]}]") + &services);
    assert_eq!(json(&repo, &["reach", "shop/web", "shop/pool", "--port", "5432"])["pairs"][0]["ports"], "TCP 6432");
    let verdicts =
        ["pool", "typo", "direct", "manual"].map(|name| verdict(&repo, &format!("shop/web shop/{name} --port 5432")));
    assert_eq!(verdicts, [0, 1, 1, 2]);
}

#[test]
fn admin_tiers_are_explained_in_order() {
    let tiers = "\
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {name: delegate}
spec:
  tier: Admin
  priority: 5
  subject: {namespaces: {}}
  ingress: [{name: to-owners, action: Pass, from: [{namespaces: {}}], protocols: [{tcp: {destinationPort: {number: 80}}}]}]
---
apiVersion: policy.networking.k8s.io/v1alpha2
kind: ClusterNetworkPolicy
metadata: {name: fallback}
spec:
  tier: Baseline
  priority: 1
  subject: {namespaces: {}}
  ingress: [{action: Deny, from: [{namespaces: {}}]}]
";
    let report = json(&web_and_db(tiers), &["reach", "shop/web", "shop/db", "--port", "80"]);
    let reasons = report["pairs"][0]["ingress"]["reasons"].as_array().unwrap();
    assert_eq!(
        reasons.iter().map(|it| json!([it["line"], it["message"]])).collect::<Vec<_>>(),
        [
            json!([8, "ingress rule `to-owners` of ClusterNetworkPolicy delegate passes on TCP 80"]),
            json!([17, "ingress rule 1 of ClusterNetworkPolicy fallback denies TCP 80"])
        ]
    );
    assert_eq!(verdict(&web_and_db(&format!("{tiers}{}", policy("[{ports: [{port: 80}]}]"))), "web db --port 80"), 0);
}
