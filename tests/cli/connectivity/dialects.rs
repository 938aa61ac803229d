//! The policies of Cilium and Calico, and the peers that are no workloads of the manifests.

use super::{json, lines, pod, policy, verdict, web_and_db};
use crate::support::Repo;

const DNS: &str = "{toEndpoints: [{matchLabels: {io.kubernetes.pod.namespace: kube-system, k8s-app: kube-dns}}], \
                   toPorts: [{ports: [{port: '53'}], rules: {dns: [{matchPattern: '*'}]}}]}";

/// A policy for the pod `web`.
pub fn cilium(rules: &str) -> String {
    format!(
        "---\napiVersion: cilium.io/v2\nkind: CiliumNetworkPolicy\nmetadata: {{name: web, namespace: shop}}\n\
         spec:\n  endpointSelector: {{matchLabels: {{app: web}}}}\n  {rules}\n"
    )
}

pub fn calico(kind: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: projectcalico.org/v3\nkind: {kind}\nmetadata: {{name: p, namespace: shop}}\nspec: {spec}\n"
    )
}

#[track_caller]
fn assert_verdicts(repo: &Repo, expected: &[(&str, i32)]) {
    let found: Vec<_> = expected.iter().map(|&(question, _)| (question, verdict(repo, question))).collect();
    assert_eq!(found, expected);
}

fn by_name(dns: &str) -> Repo {
    let names = "{toFQDNs: [{matchName: API.example.com}, {matchPattern: '*.cdn.example.com'}], toPorts: [{ports: [{port: '443', protocol: TCP}]}]}";
    web_and_db(&cilium(&format!("egress: [{names}, {dns}]")))
}

#[test]
fn a_dns_name_is_a_peer() {
    let repo = by_name(DNS);
    assert_verdicts(
        &repo,
        &[
            ("web api.example.com --port 443", 0),
            ("web api.example.com. --port 80", 1),
            ("web a.cdn.example.com", 0),
            ("web a.b.cdn.example.com", 1),
            ("web other.example.com", 1),
            ("db other.example.com", 0),
            ("web 192.0.2.1 --port 443", 2),
            ("web 192.0.2.1 --port 80", 1),
        ],
    );
    let report = json(&repo, &["connections", "--focus", "web"]);
    let own: Vec<_> = lines(&report["connections"]).into_iter().filter(|line| line.starts_with("shop/web")).collect();
    assert_eq!(own, ["shop/web[Pod] -> *.cdn.example.com: TCP 443", "shop/web[Pod] -> api.example.com: TCP 443"]);
    assert_eq!(lines(&report["unknown"]), [""; 0]);
    assert!(repo.run(&["reach", "api.example.com", "web"]).stderr.contains("can only be a destination"));
    // Neither a misspelt Service nor one without its `svc` is taken for a name outside.
    for name in ["dbb.shop", "dbb.shop.svc.cluster.local"] {
        assert!(repo.run(&["reach", "db", name]).stderr.contains("matches no workload"), "{name}");
    }
}

#[test]
fn cilium_allows_only_the_names_that_it_sees_looked_up() {
    let repo = by_name(&DNS.replace("'*'", "'*.cdn.example.com'"));
    assert_verdicts(&repo, &[("web api.example.com", 1), ("web a.cdn.example.com", 0)]);
    assert!(repo.run(&["reach", "web", "api.example.com"]).stdout.contains("no DNS rule lets the plugin see it"));
}

#[test]
fn a_range_holds_a_name_only_if_it_holds_every_address_that_the_name_may_have() {
    let public = "{cidr: 0.0.0.0/0, except: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 169.254.169.254/32]}";
    for (set, expected) in [(public, [0, 1]), ("{cidr: 198.51.100.0/24}", [2, 1]), ("{cidr: 10.0.0.0/8}", [1, 2])] {
        let repo = web_and_db(&cilium(&format!("egress: [{{toCIDRSet: [{set}]}}]")));
        assert_eq!(["web example.com", "web nas.lan"].map(|it| verdict(&repo, it)), expected, "{set}");
    }
    let admin = "apiVersion: policy.networking.k8s.io/v1alpha1\nkind: AdminNetworkPolicy\nmetadata: {name: p}\n\
                 spec: {priority: 1, subject: {namespaces: {}}, egress: [{action: Allow, to: [{domainNames: ['*.example.com']}]}, \
                 {action: Deny, to: [{networks: [0.0.0.0/0]}]}]}";
    assert_verdicts(&web_and_db(admin), &[("web a.b.example.com", 0), ("web example.com", 1)]);
}

#[test]
fn the_api_server_and_the_nodes_are_peers() {
    let rules = "egress: [{toEntities: [kube-apiserver], toPorts: [{ports: [{port: '6443'}]}]}, {toEntities: [host]}]\n  \
                 ingress: [{fromEntities: [remote-node], toPorts: [{ports: [{port: '80'}]}]}]";
    let repo = web_and_db(&(cilium(rules) + &pod("agent", "hostNetwork: true")));
    assert_verdicts(
        &repo,
        &[
            ("web kube-apiserver --port 6443", 0),
            ("web kubernetes.default.svc --port 22", 1),
            ("web host", 0),
            ("web nodes", 1),
            ("host web --port 22", 0),
            ("nodes web --port 22", 1),
            ("nodes web --port 80", 0),
            ("agent web --port 80", 0),
            ("db web --port 80", 1),
            ("kube-apiserver web --port 80", 2),
        ],
    );
    let listed = lines(&json(&repo, &["connections"])["connections"]);
    assert!(listed.contains(&"shop/web[Pod] -> kube-apiserver: TCP 6443,UDP 6443,SCTP 6443".into()), "{listed:?}");
    // A workload keeps its name.
    assert_verdicts(&repo.with("more.yaml", pod("host", "")), &[("web host", 1), ("web host[Host]", 0)]);
}

#[test]
fn any_pod_with_some_labels_is_a_peer() {
    let rule = "[{from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: watch}}, podSelector: {matchLabels: {a.io/name: x}}}]}]";
    let expectations =
        "expectations:\n- {from: watch/a.io/name=x, to: db, expect: allow}\n- {from: '*/*', to: db, expect: deny}\n";
    let repo = web_and_db(&(policy(rule) + &cilium(&format!("egress: [{DNS}]")))).with(".kubevet.yaml", expectations);
    assert_verdicts(
        &repo,
        &[
            ("watch/{a.io/name=x,tier=b} db", 0),
            ("watch/a.io/name=y db", 1),
            ("shop/a.io/name=x db", 1),
            ("web kube-system/k8s-app=kube-dns --port 53/UDP", 0),
            ("db shop/app=db", 1),
        ],
    );
    assert_eq!(repo.findings(&[]), [""; 0]);
    assert!(repo.run(&["reach", "wacth/a=b", "db"]).stdout.contains("no manifest is in namespace `wacth`"));
    assert!(repo.run(&["reach", "app=web", "db"]).stderr.contains("must start with the name of a namespace"));
}

#[test]
fn a_rule_for_some_requests_opens_its_port_with_a_note() {
    let http = "{toPorts: [{ports: [{port: '80', protocol: TCP}], rules: {http: [{method: GET, path: /health}]}}]}";
    let notes =
        |rules: &str| json(&web_and_db(&cilium(rules)), &["reach", "db", "web"])["pairs"][0]["notes"].to_string();
    assert_eq!(
        notes(&format!("ingress: [{http}]")),
        r#"[{"id":"layer-7","message":"the port is open only for `HTTP GET /health`"}]"#
    );
    assert_eq!(notes(&format!("ingress: [{http}, {{fromEndpoints: [{{}}]}}]")), "[]");
    let repo = web_and_db(&cilium(&format!("ingress: [{http}]")));
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    let hook = web_and_db(&cilium(&format!("ingress: [{}]", http.replace("health", &format!("hook/{token}")))));
    for args in [&["reach", "db", "web"][..], &["connections", "--format", "html"]] {
        assert!(!hook.run(args).stdout.contains(&token), "{args:?}");
    }
    let listing = repo.run(&["connections"]).stdout;
    assert!(
        listing.lines().any(|line| line.starts_with("shop/db") && line.ends_with("TCP 80  (layer-7)")),
        "{listing}"
    );
}

#[test]
fn what_is_not_modelled_cannot_be_told() {
    let ingress = |rule: &str| calico("NetworkPolicy", &format!("{{ingress: [{rule}]}}"));
    for (manifest, why) in [
        (cilium("ingress: [{fromCIDR: [192.0.2.0/24], fromEntities: [world]}]"), "may ignore it"),
        (
            cilium("ingress: [{fromEndpoints: [{matchLabels: {io.cilium.k8s.policy.cluster: west}}]}]"),
            "no manifest shows",
        ),
        (cilium("ingress: [{fromEndpoints: [{}]}, {fromRequires: [{matchLabels: {a: b}}]}]"), "may deny"),
        (ingress("{action: Allow, source: {nets: [10.1.0.0/16]}}"), "the pod's address is not known"),
        (ingress("{action: Allow, protocol: TCP, source: {ports: [1024]}}"), "may allow"),
        (ingress("{action: Allow, source: {services: {name: elsewhere}}}"), "may allow"),
        (calico("NetworkPolicy", "{tier: elsewhere, ingress: [{action: Allow}]}"), "its tier"),
        (calico("NetworkPolicy", "{selector: 'app = web'}"), "may isolate"),
        (
            "apiVersion: crd.antrea.io/v1beta1\nkind: ClusterNetworkPolicy\nmetadata: {name: p}\nspec: {}".into(),
            "not read",
        ),
    ] {
        let run = web_and_db(&manifest).run(&["reach", "shop/db", "shop/web"]);
        assert!(run.code == 2 && run.stdout.contains(why), "{manifest}\n{}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_group_of_ranges_is_looked_up() {
    let group = "---\napiVersion: cilium.io/v2\nkind: CiliumCIDRGroup\nmetadata: {name: office}\nspec: {externalCIDRs: [192.0.2.0/24]}\n";
    let policy = cilium("ingress: [{fromCIDRSet: [{cidrGroupRef: office}]}]");
    assert_verdicts(&web_and_db(&(policy.clone() + group)), &[("192.0.2.1 web", 0), ("192.0.3.1 web", 1)]);
    assert_verdicts(&web_and_db(&policy), &[("192.0.2.1 web", 2), ("db web", 1)]);
}

#[test]
fn a_denial_names_the_tier_and_the_rule() {
    let tier = "---\napiVersion: projectcalico.org/v3\nkind: Tier\nmetadata: {name: guard}\nspec: {order: 1}\n";
    let rules = "{tier: guard, ingress: [{action: Log}, {action: Deny, protocol: TCP, destination: {ports: [22]}}, \
                 {action: Pass, protocol: TCP, destination: {ports: ['80:81']}}]}";
    let repo = web_and_db(&(calico("GlobalNetworkPolicy", rules) + tier));
    let first = |port| {
        json(&repo, &["reach", "web", "db", "--port", port])["pairs"][0]["ingress"]["reasons"][0]["message"].clone()
    };
    assert_eq!(
        ["22", "80", "443"].map(first),
        [
            "ingress rule 2 of GlobalNetworkPolicy p denies TCP 22",
            "ingress rule 3 of GlobalNetworkPolicy p passes on TCP 80",
            "GlobalNetworkPolicy p isolates shop/db[Pod] for ingress in tier `guard`, and no rule allows this",
        ]
    );
}

#[test]
fn gaps_are_summed_up_in_one_line() {
    let repo = (0..5).fold(web_and_db(""), |repo, number| repo.with(format!("broken-{number}.yaml"), policy("[{")));
    let warnings = |args: &[&str]| repo.run(&[&["reach", "web", "db"], args].concat()).stderr;
    let line = "warning: workloads and policies may be missing: 5 parts of the manifests could not be read (--verbose names them)\n";
    assert_eq!(warnings(&[]), line);
    assert_eq!(warnings(&["--verbose"]).lines().count(), 5);
}

#[test]
fn a_long_rule_is_shown_with_the_peer_that_matches_and_its_ports() {
    let peer = |name: String| format!("\n        - podSelector: {{matchLabels: {{app: {name}}}}}");
    let peers: String = (0..80).map(|at| peer(if at == 50 { "web".into() } else { format!("other-{at}") })).collect();
    for rule in [
        format!("\n    - from:{peers}\n      ports: [{{port: 5432}}]"),
        format!(
            "[{{from: [{}{{podSelector: {{matchLabels: {{app: web}}}}}}], ports: [{{port: 5432}}]}}]",
            "{podSelector: {matchLabels: {app: other}}}, ".repeat(20)
        ),
    ] {
        let shown = web_and_db(&policy(&rule)).run(&["reach", "web", "db"]).stdout;
        assert!(shown.contains("app: web") && shown.contains("port: 5432") && shown.lines().count() < 40, "{shown}");
    }
}
