use serde_json::json;

use super::{json, lines, pod, policy, shop, verdict, web_and_db};
use crate::support::Repo;

#[test]
fn each_format_shows_the_connections_and_the_marks() {
    let repo = shop();
    assert_eq!(repo.findings(&[]), [""; 0]);
    insta::assert_snapshot!("text", repo.run(&["connections"]).stdout);
    for format in ["json", "markdown", "mermaid", "dot"] {
        let run = repo.run(&["connections", "--focus", "edge", "--focus", "reports", "--format", format]);
        insta::assert_snapshot!(format, run.stdout);
    }
}

#[test]
fn focus_keeps_both_directions_of_one_workload() {
    let repo = shop();
    assert_eq!(
        lines(&json(&repo, &["connections", "--focus", "shop/cart"])["connections"]),
        [
            "shop/api[Deployment] -> shop/cart[Deployment]: TCP 7000",
            "shop/cart[Deployment] -> shop/cache[Deployment]: TCP 6379"
        ]
    );
    let run = repo.run(&["connections", "--focus", "shop/crat"]);
    assert!(run.code == 2 && run.stderr.contains("did you mean `shop/cart`"), "{}", run.stderr);
}

#[test]
fn ranges_are_cut_at_exceptions_in_both_families() {
    let blocks = "[{from: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.64/26]}}, \
                  {ipBlock: {cidr: '2001:db8::/32', except: ['2001:db8:8000::/33']}}], ports: [{port: 80, endPort: 90}]}]";
    let mut found = lines(&json(&web_and_db(&policy(blocks)), &["connections"])["connections"]);
    found.retain(|line| line.contains("-> shop/db"));
    let expected = ["192.0.2.0/26", "192.0.2.128/25", "2001:db8::/33"];
    assert_eq!(found, expected.map(|range| format!("{range} -> shop/db[Pod]: TCP 80-90")));
}

#[test]
fn a_dump_on_standard_input_merges_pods_by_owner() {
    let replica = |name: &str, role: &str| {
        let owner = json!([{"kind": "ReplicaSet", "name": "web-5d9c", "controller": true}]);
        let labels = json!({"pod-template-hash": "5d9c", "role": role});
        json!({"apiVersion": "v1", "kind": "Pod",
               "metadata": {"name": name, "namespace": "shop", "labels": labels, "ownerReferences": owner}})
    };
    let db = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db", "namespace": "shop"}});
    let policy = json!({"apiVersion": "extensions/v1beta1", "kind": "NetworkPolicy", "metadata": {"name": "Bad_Name", "namespace": "shop"},
        "spec": {"podSelector": {}, "ingress": [{"from": [{"podSelector": {"matchLabels": {"role": "leader"}}}]}]}});
    let items = [replica("web-5d9c-a", "leader"), replica("web-5d9c-b", "follower"), db, policy];
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    let repo = Repo::new().with("other.yaml", pod("other", ""));
    let listed = repo.run_with_input(&["connections", "-"], dump.as_bytes()).stdout;
    assert!(listed.contains("shop/web-5d9c[ReplicaSet] -> shop/db[Pod]               all  (some-pods)"), "{listed}");
    assert!(listed.ends_with("5 connections for 2 workloads.\n"), "{listed}");
    let answer = repo.run_with_input(&["reach", "shop/web", "shop/db", "-"], dump.as_bytes());
    assert!(
        answer.code == 1 && answer.stdout.starts_with("denied: of 2 pairs, 1 denied, 1 allowed"),
        "{}",
        answer.stdout
    );
}

#[test]
fn a_route_exposes_the_pods_behind_its_service() {
    let route = "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\nmetadata: {name: site, namespace: edge}\n\
                 spec: {rules: [{backendRefs: [{name: api, namespace: shop, port: 80}]}]}\n";
    let report = json(&shop().with("route.yaml", route), &["connections", "--focus", "shop/api"]);
    assert_eq!(report["workloads"][0]["exposed_by"], json!(["HTTPRoute edge/site"]));
}

#[test]
fn scopes_are_looked_at_one_at_a_time() {
    let pods = pod("web", "") + &pod("db", "");
    let repo = Repo::new().with("dev/pods.yaml", &pods).with("prod/pods.yaml", &pods).with("net/db.yaml", policy("[]"));
    let repo = repo.with(".kubevet.yaml", "scopes: {dev: [dev], prod: [prod, net]}\n");
    let run = repo.run(&["connections"]);
    assert!(run.code == 2 && run.stderr.contains("pass --scope with `dev` or `prod`"), "{}", run.stderr);
    assert!(repo.run(&["connections", "--scope", "prd"]).stderr.contains("did you mean `prod`?"));
    let verdicts =
        ["", " --scope dev", " --scope prod", " prod"].map(|rest| verdict(&repo, &format!("shop/web shop/db{rest}")));
    assert_eq!(verdicts, [2, 0, 1, 1]);
}

#[test]
fn the_files_around_a_path_count_unless_they_repeat_an_object() {
    let repo = Repo::new().with("apps/db.yaml", pod("db", "")).with("apps/web.yaml", pod("web", ""));
    let repo = repo.with("net/db.yaml", policy("[]"));
    assert_eq!(verdict(&repo, "web db apps"), 1);
    assert!(repo.run(&["connections", "apps/db.yaml"]).stdout.ends_with("3 connections for 1 workload.\n"));
    let run = repo.with("dev/db.yaml", pod("db", "")).run(&["reach", "web", "db", "apps"]);
    assert!(run.code == 0 && run.stderr.contains("defines Pod/shop/db twice"), "{}", run.stderr);
}

#[test]
fn an_overlay_is_judged_as_rendered_and_explained_from_its_patch() {
    let patch = policy("\n    - ports: [{port: 6432}]");
    let repo = Repo::new()
        .with("base/all.yaml", pod("web", "") + &pod("db", "") + &policy("[]"))
        .with("base/kustomization.yaml", "resources: [all.yaml]\n")
        .with("prod/open.yaml", patch)
        .with("prod/kustomization.yaml", "namespace: live\nresources: [../base]\npatches: [{path: open.yaml}]\n");
    let report = json(&repo, &["reach", "live/web", "live/db", "--port", "6432"]);
    let reason = &report["pairs"][0]["ingress"]["reasons"][0];
    assert_eq!(json!([report["verdict"], reason["file"], reason["line"]]), json!(["allowed", "prod/open.yaml", 8]));
}

#[test]
fn a_chart_is_judged_by_its_values() {
    let templates = pod("web", "") + &pod("db", "") + &policy("\n    - ports:\n        - port: {{ .Values.port }}");
    let repo = Repo::new()
        .with("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
        .with("chart/values.yaml", "port: 6432\n")
        .with("chart/templates/all.yaml", templates);
    assert_eq!(["6432", "5432"].map(|port| verdict(&repo, &format!("shop/web shop/db --port {port}"))), [0, 1]);
    let report = json(&repo, &["reach", "shop/web", "shop/db"]);
    assert_eq!(report["pairs"][0]["ingress"]["reasons"][0]["file"], "chart/templates/all.yaml");
}

#[test]
fn names_stay_text_in_every_format() {
    let name = r#"a\"]</script><b>`|&\\\e[31m\nz"#;
    let manifest = format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: \"{name}\", labels: {{app: \"{name}\"}}}}\n");
    let repo = Repo::new().with("a.yaml", manifest);
    let output = |format| repo.run(&["connections", "--format", format]).stdout;
    for (format, escaped) in [
        ("text", r#"default/a"]</script><b>`|&\\u{1b}[31m\nz[Pod]"#),
        ("markdown", r#"`default/a"]</script><b>\u{60}\u{7c}&\\\\u{1b}[31m\\nz[Pod]`"#),
        ("dot", r#"label="a\"]</script><b>`|&amp;\\\\u{1b}[31m\\nz\nPod"#),
        ("mermaid", "[\"a#34;#93;#60;/script#62;#60;b#62;#96;#124;#38;#92;#92;u#123;1b#125;#91;31m#92;nz<br>Pod"),
        ("html", r#"a\"]\u003c/script>\u003cb>`|&\\\u001b[31m\nz"#),
    ] {
        let output = output(format);
        assert!(output.contains(escaped) && !output.contains('\u{1b}'), "{format}: {output:.2000}");
    }
    assert_eq!(output("html").matches("</script>").count(), 2);
}

#[test]
fn a_secret_on_the_line_of_a_rule_is_not_shown() {
    let policy = r#"{"apiVersion":"networking.k8s.io/v1","kind":"NetworkPolicy","metadata":{"name":"db","namespace":"shop"},"spec":{"podSelector":{},"ingress":[{"ports":[{"port":1}]}]}}"#;
    let secret = r#"{"apiVersion":"v1","kind":"Secret","stringData":{"a":"hunter2"},"metadata":{"name":"s"}}"#;
    let repo = web_and_db(&format!(r#"{{"apiVersion":"v1","kind":"List","items":[{policy},{secret}]}}"#));
    for args in [&["reach", "shop/web", "shop/db"][..], &["connections", "--format", "html"]] {
        let output = repo.run(args).stdout;
        assert!(output.contains("stringData") && !output.contains("hunter2"), "{output:.2000}");
    }
}
