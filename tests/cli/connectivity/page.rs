//! The page, in a browser. `testdata/connectivity/drive.js` uses it as a person would, and writes down what it sees.

use std::{fs, process::Command};

use serde_json::{Value, json};

use super::{pod, shop};
use crate::support::{Repo, testdata};

#[path = "../../../benches/ratios/cluster.rs"]
mod cluster;

/// The value of the last expression of `steps`.
fn drive(repo: &Repo, steps: &str) -> Value {
    let page = repo.run(&["connections", "--format", "html"]).stdout;
    let driver = fs::read_to_string(testdata("connectivity/drive.js")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    fs::write(&file, format!("{page}<script>{driver}\nreport(() => {{ {steps} }});</script>")).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1440,900", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(&file)
        .output()
        .unwrap();
    let dom = String::from_utf8_lossy(&output.stdout);
    let report = dom.split_once("<xmp id=\"report\">").and_then(|(_, rest)| rest.split_once("</xmp>"));
    serde_json::from_str(report.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).0).unwrap()
}

#[test]
fn the_page_refers_to_nothing_outside_itself() {
    let page = shop().run(&["connections", "--format", "html"]).stdout;
    assert!(page.contains("default-src 'none'"));
    assert_eq!(["://", " src=", " href=", "@import", "url("].map(|text| page.contains(text)), [false; 5]);
}

#[test]
#[ignore = "needs chromium"]
fn a_click_on_a_connection_shows_its_rules() {
    let seen = drive(
        &shop(),
        "const start = [texts('.group .heading').sort(), texts('.node.open'), texts('.node:has(circle)').sort()];
         clickLine('cart', 'cache');
         const rules = [texts('#panel h2'), texts('.reason'), texts('figcaption'), texts('pre')[1].includes('app: cart')];
         clickAt(box('db'));
         const rows = texts('.row span:first-child');
         type('5432');
         const byPort = texts('.node').sort();
         type('nothing');
         return {start, rules, rows, byPort, empty: texts('#empty:not([hidden])')};",
    );
    let expected = json!({
        "start": [["From outside", "To outside", "analytics", "edge", "payments", "shop"], ["reports"], ["gateway", "web"]],
        "rules": [
            ["shop/cart → shop/cache"],
            ["egress rule 1 of NetworkPolicy shop/cart allows TCP 6379", "ingress rule 1 of NetworkPolicy shop/cache allows TCP 6379"],
            ["shop/policies.yaml:75", "shop/policies.yaml:133"],
            true
        ],
        "rows": ["analytics/reports", "shop/catalog", "shop/orders"],
        "byPort": ["any address", "any address", "catalog", "charges", "db", "ledger", "orders", "reports"],
        "empty": ["Nothing matches the filter."]
    });
    assert_eq!(seen, expected);
}

#[test]
#[ignore = "needs chromium"]
fn two_hundred_workloads_are_readable_at_once() {
    let repo = Repo::new();
    cluster::write(repo.path(), 200, 10).unwrap();
    let seen = drive(
        &repo,
        "const all = [texts('.node').length, overlaps(), smallestText() >= 10];
         clickAt(document.querySelector('.group .heading'));
         const one = [texts('.node').length, overlaps()];
         clickAt(document.querySelector('button[data-view=matrix]'));
         clickCell(0, 1);
         return {all, one, cell: texts('#panel h2')};",
    );
    assert_eq!(seen, json!({"all": [201, 0, true], "one": [23, 0], "cell": ["team-0/app-0 → team-0/app-1"]}));
}

#[test]
#[ignore = "needs chromium"]
fn markup_in_a_name_is_shown_as_written() {
    let name = "<img src=x></script><!--";
    let repo = Repo::new().with("a.yaml", pod(&format!("'{name}'"), ""));
    let seen =
        drive(&repo, "clickAt(document.querySelector('.node')); return [texts('#panel h2, code'), texts('img')];");
    assert_eq!(seen, json!([[format!("shop/{name}"), format!("app={name}")], []]));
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
