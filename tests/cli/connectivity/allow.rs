//! `kubevet allow`.

use super::{
    dialects::{calico, cilium},
    json, lines, pod, policy, shop, verdict, web_and_db,
};
use crate::support::{Repo, Run};

fn allow(repo: &Repo, question: &str) -> Run {
    repo.run(&["allow"].into_iter().chain(question.split(' ')).collect::<Vec<_>>())
}

/// Adds what the command prints, and gives the number of policies and the lines that are new in the listing.
#[track_caller]
fn apply(repo: Repo, question: &str) -> (usize, Vec<String>) {
    let (run, before) = (allow(&repo, question), lines(&json(&repo, &["connections"])["connections"]));
    assert_eq!((verdict(&repo, question), run.code), (1, 0), "{}", run.stderr);
    let repo = repo.with("new.yaml", &run.stdout);
    assert_eq!(verdict(&repo, question), 0);
    assert!(!repo.findings(&[]).iter().any(|finding| finding.starts_with("new.yaml")), "{}", run.stdout);
    let after = lines(&json(&repo, &["connections"])["connections"]);
    (run.stdout.matches("---\n").count(), after.into_iter().filter(|line| !before.contains(line)).collect())
}

#[test]
fn it_prints_a_policy_for_each_side_that_denies() {
    insta::assert_snapshot!(allow(&shop(), "shop/web payments/ledger --port 5432").stdout);
    for (question, count, line) in [
        ("shop/web shop/db --port 5432", 2, "shop/web[Deployment] -> shop/db[StatefulSet]: TCP 5432"),
        (
            "analytics/reports shop/cart --port 8000-8010/UDP",
            1,
            "analytics/reports[Deployment] -> shop/cart[Deployment]: UDP 8000-8010",
        ),
        ("shop/db 192.0.2.1-192.0.2.6 --port 443", 1, "shop/db[StatefulSet] -> 192.0.2.1-192.0.2.6: TCP 443"),
        (
            "analytics/reports svc/shop/web --port 80",
            1,
            "analytics/reports[Deployment] -> shop/web[Deployment]: TCP 8080",
        ),
    ] {
        assert_eq!(apply(shop(), question), (count, vec![line.to_owned()]), "{question}");
    }
    assert_eq!(apply(shop(), "watch/app=scraper shop/db --port 9187"), (1, vec![]));
    let run = allow(&shop(), "shop/orders shop/db --port 5432");
    assert!(run.code == 0 && run.stdout.is_empty() && run.stderr.contains("allowed already"));
}

#[test]
fn it_works_beside_the_policies_of_plugins() {
    let line = vec!["shop/db[Pod] -> shop/web[Pod]: TCP 80".to_owned()];
    let last = calico("NetworkPolicy", "{order: 2000, ingress: [{action: Deny}]}");
    for manifest in [cilium("ingress: [{}]"), last] {
        assert_eq!(apply(web_and_db(&manifest), "db web --port 80"), (1, line.clone()), "{manifest}");
    }
    let dns = cilium(
        "egress: [{toEntities: [cluster], toPorts: [{ports: [{port: '53'}], rules: {dns: [{matchPattern: '*'}]}}]}]",
    );
    for peer in ["api.example.com", "kube-apiserver"] {
        let expected = (1, vec![format!("shop/web[Pod] -> {peer}: TCP 443")]);
        assert_eq!(apply(web_and_db(&dns), &format!("web {peer} --port 443")), expected);
    }
}

#[test]
fn a_deny_rule_that_wins_is_shown() {
    let first = calico("NetworkPolicy", "{order: 10, ingress: [{action: Deny}]}");
    for (manifest, rule) in [
        (
            cilium("ingressDeny: [{fromEndpoints: [{}]}]"),
            "ingressDeny rule 1 of CiliumNetworkPolicy shop/web denies TCP 80",
        ),
        (first, "ingress rule 1 of NetworkPolicy shop/p denies TCP 80"),
    ] {
        let run = allow(&web_and_db(&manifest), "db web --port 80");
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains(rule), "{}", run.stderr);
    }
}

#[test]
fn it_prints_nothing_that_would_change_more() {
    let labelled = |name: &str, labels: &str| pod(name, "").replace(&format!("{{app: {name}}}"), labels);
    let with = |twin: &str| web_and_db(&policy("[]")).with("twin.yaml", labelled("twin", twin));
    let line = vec!["shop/web[Pod] -> shop/db[Pod]: TCP 80".to_owned()];
    assert_eq!(apply(with("{app: web, canary: 'true'}"), "web db --port 80"), (1, line));
    assert_eq!(apply(with("{app: web, canary: 'true'}"), "twin db --port 80").1.len(), 1);
    let run = allow(&with("{app: web}"), "web db --port 80");
    assert!(
        run.code == 1 && run.stdout.is_empty() && run.stderr.contains("open shop/twin[Pod] -> shop/db[Pod]  TCP 80")
    );

    let baseline = "apiVersion: policy.networking.k8s.io/v1alpha1\nkind: BaselineAdminNetworkPolicy\nmetadata: {name: default}\n\
                    spec: {subject: {namespaces: {}}, ingress: [{action: Deny, from: [{namespaces: {}}]}]}";
    let run = allow(&web_and_db(baseline), "web db --port 80");
    assert!(
        run.code == 1 && run.stdout.is_empty() && run.stderr.contains("close 0.0.0.0/0 -> shop/db[Pod]"),
        "{}",
        run.stderr
    );
}
