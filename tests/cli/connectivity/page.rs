//! The page, in browsers. `testdata/connectivity/page/use.mjs` uses it as a person would.

use std::{fs, process::Command};

use super::{dialects::cilium, pod, policy, shop};
use crate::support::{Repo, testdata};

#[path = "../../../benches/ratios/cluster.rs"]
mod cluster;
#[path = "../../../benches/ratios/dialects.rs"]
mod dialects;

/// Namesakes, markup in a name, a long rule, a DNS name, and a file that cannot be read.
fn odd() -> Repo {
    let closed = |namespace: &str| {
        format!(
            "---\napiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {{name: closed, namespace: {namespace}}}\n\
             spec: {{podSelector: {{}}, policyTypes: [Ingress, Egress]}}\n"
        )
    };
    let peer =
        |at| format!("\n        - podSelector: {{matchLabels: {{app: {}}}}}", if at == 40 { "web" } else { "other" });
    let long =
        policy(&format!("\n    - from:{}\n      ports: [{{port: 5432}}]", (0..60).map(peer).collect::<String>()));
    let dns = policy("[{from: [{namespaceSelector: {}}], ports: [{port: 53, protocol: UDP}]}]")
        .replace("{app: db}", "{role: dns}")
        .replace("name: db", "name: dns");
    let range =
        policy("[{from: [{namespaceSelector: {}}], ports: [{port: 8000, endPort: 8010}]}]").replace("shop", "workshop");
    let web = cilium(
        "egress: [{toEntities: [cluster]}, {toFQDNs: [{matchPattern: '*.cdn.example.com'}], toPorts: [{ports: [{port: '443'}]}]}, \
         {toEndpoints: [{matchLabels: {app: resolver}}], toPorts: [{ports: [{port: '53'}], rules: {dns: [{matchPattern: '*'}]}}]}]",
    );
    let namesake = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: db, namespace: shop}\n\
                    spec: {template: {metadata: {labels: {role: dns}}, spec: {containers: [{name: c, image: c}]}}}\n\
                    ---\napiVersion: v1\nkind: Service\nmetadata: {name: sql, namespace: shop}\nspec: {selector: {app: db}}\n";
    let pods = ["web", "db", "'<img src=x></script><!--'"].map(|name| pod(name, "")).concat();
    Repo::new()
        .with("pods.yaml", pods + &pod("db", "").replace("shop", "workshop") + namesake)
        .with("policies.yaml", [closed("shop"), closed("workshop"), long, dns, range, web].concat())
        .with("broken.yaml", policy("[{"))
}

fn use_in(browser: &str) {
    let (large, dense, pages) = (Repo::new(), Repo::new(), tempfile::tempdir().unwrap());
    cluster::write(large.path(), 200, 10).unwrap();
    dialects::write(dense.path(), 600).unwrap();
    let focus = &["--focus", "shop/db"][..];
    for (name, repo, args) in [
        ("shop", shop(), &[][..]),
        ("focus", shop(), focus),
        ("odd", odd(), &[]),
        ("large", large, &[]),
        ("dense", dense, &[]),
    ] {
        for (format, ending) in [("html", "html"), ("text", "txt")] {
            let run = repo.run(&[&["connections", "--format", format], args].concat());
            fs::write(pages.path().join(format!("{name}.{ending}")), run.stdout).unwrap();
        }
    }
    let mut node = Command::new("node");
    let output = node
        .arg(testdata("connectivity/page/use.mjs"))
        .env("BROWSER", browser)
        .env("PAGES", pages.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
#[ignore = "needs chromium, node and puppeteer-core"]
fn it_works_in_chromium() {
    use_in("chromium");
}

#[test]
#[ignore = "needs firefox-esr, node and puppeteer-core"]
fn it_works_in_firefox() {
    use_in("firefox-esr");
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = shop().run(&["connections", "--format", "html"]).stdout;
    assert!(page.contains("default-src 'none'"));
    assert_eq!(["://", " src=", " href=", "@import", "url("].map(|text| page.contains(text)), [false; 5]);
}

#[test]
fn the_benchmarks_dialects_are_valid_and_can_be_told() {
    let repo = Repo::new();
    dialects::write(repo.path(), 150).unwrap();
    assert_eq!(repo.findings(&[]), [""; 0]);
    // Each workload has ten callers and one peer outside. The first of each namespace also calls all others.
    let first_calls_more = 3 * (149 - 10);
    assert!(
        repo.run(&["connections"])
            .stdout
            .ends_with(&format!("{} connections for 150 workloads.\n", 150 * 11 + first_calls_more))
    );
}

#[test]
fn the_benchmarks_cluster_is_valid_and_meets_its_expectations() {
    let repo = Repo::new().with(".kubevet.yaml", cluster::expectations(20, 24, 4));
    cluster::write(repo.path(), 24, 4).unwrap();
    assert_eq!(repo.findings(&[]), [""; 0]);
    assert!(repo.run(&["connections"]).stdout.ends_with("60 connections for 24 workloads.\n"));
}

#[test]
fn a_dense_cluster_adds_up_and_its_page_shows_only_the_first_rules() {
    let expectations = "expectations:\n- {from: '*/*', to: '*/*', port: 1038, expect: allow}\n\
                        - {from: '*/*', to: '*/*', port: 1039, expect: deny}\n";
    let repo = Repo::new().with(".kubevet.yaml", expectations);
    cluster::write_dense(repo.path(), 20).unwrap();
    assert!(!repo.findings(&[]).iter().any(|finding| finding.ends_with("expectation")));
    let ports = (0..20).map(|number| (1000 + 2 * number).to_string()).collect::<Vec<_>>().join(",");
    let listing = repo.run(&["connections"]).stdout;
    let count = |end: &str| listing.lines().filter(|line| line.ends_with(end)).count();
    assert_eq!(count(&format!("  TCP {ports}")), 20 * 19);
    assert_eq!(listing.lines().filter(|line| line.contains("-> 10.0.0.0/8 ") && line.contains(" all")).count(), 20);
    let page = repo.run(&["connections", "--format", "html"]).stdout;
    assert!(
        page.contains("port-1018 allows") && !page.contains("port-1038 allows") && page.contains("more rules apply")
    );
}
