//! Mistakes that the server accepts. Each file in `testdata/warnings` holds mistakes, marked, beside their valid
//! look-alikes.

use std::fs;

use crate::support::{Repo, assert_marks, testdata};

fn marked(name: &str) {
    assert_marks(&[], &fs::read_to_string(testdata("warnings").join(name)).unwrap());
}

#[test]
fn selectors() {
    marked("selectors.yaml");
}

#[test]
fn stray_dashes_and_empty_values_in_policies() {
    marked("policy-shape.yaml");
}

#[test]
fn ports() {
    marked("ports.yaml");
}

#[test]
fn cilium() {
    marked("cilium.yaml");
}

#[test]
fn calico() {
    marked("calico.yaml");
}

#[test]
fn dns() {
    marked("dns.yaml");
}

#[test]
fn address_blocks_and_namespace_labels() {
    marked("peers.yaml");
}

#[test]
fn ingresses() {
    marked("ingress.yaml");
}

#[test]
fn gateways() {
    marked("gateway.yaml");
}

#[test]
fn autoscalers_keys_and_repeats() {
    marked("companions.yaml");
}

#[test]
fn lost_text_and_ignored_fields() {
    marked("ignored.yaml");
}

#[test]
fn annotations() {
    marked("annotations.yaml");
}

#[test]
fn listener_sets_redirects_and_kinds_of_backend() {
    marked("listeners.yaml");
}

#[test]
fn roles() {
    marked("roles.yaml");
}

#[test]
fn embedded_files_images_and_variables() {
    marked("strings.yaml");
}

#[test]
fn references_by_name() {
    marked("references.yaml");
}

#[test]
fn monitors_and_budgets() {
    marked("monitors-and-budgets.yaml");
}

fn pod(name: &str, namespace: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}, namespace: '{namespace}', labels: {{app: {name}}}}}\n\
         spec: {{containers: [{{name: c, image: c, ports: [{{containerPort: 8080}}]}}]}}\n"
    )
}

fn service(name: &str, selects: &str, namespace: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Service\nmetadata: {{name: {name}, namespace: '{namespace}'}}\n\
         spec: {{selector: {{app: {selects}}}, ports: [{{port: 80}}]}}\n"
    )
}

fn ingress(backend: &str, port: u16) -> String {
    format!(
        "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {{name: site}}\n\
         spec: {{defaultBackend: {{service: {{name: {backend}, port: {{number: {port}}}}}}}}}\n"
    )
}

const NOTHING: [&str; 0] = [];
const ONE_SCOPE: &str = "scopes: {prod: [a, b]}\n";

#[test]
fn a_finding_across_two_files_appears_for_either_alone() {
    let repo = Repo::new()
        .with("app/pod.yaml", pod("frontend", ""))
        .with("app/service.yaml", service("site", "fronted", ""))
        .with("app/other.yaml", pod("worker", ""));
    for path in [".", "app/pod.yaml", "app/service.yaml"] {
        assert_eq!(repo.findings(&[path]), ["app/service.yaml:4 selector-matches-nothing"], "{path}");
    }
    assert_eq!(repo.findings(&["app/other.yaml"]), NOTHING);
    let finding = &repo.report(&[])["findings"][0];
    assert_eq!((&finding["object"], &finding["field"]), (&"Service/site".into(), &"spec.selector".into()));
    assert_eq!(finding["related"][0]["file"], "app/pod.yaml");
}

#[test]
fn a_near_miss_counts_next_door_or_in_the_same_named_namespace() {
    let repo = |pod_file, namespace| {
        Repo::new().with(pod_file, pod("frontend", namespace)).with("b/s.yaml", service("site", "fronted", namespace))
    };
    assert_eq!(repo("a/deep/pod.yaml", "").findings(&[]), NOTHING);
    assert_eq!(repo("a/deep/pod.yaml", "shop").findings(&[]), ["b/s.yaml:4 selector-matches-nothing"]);
    assert_eq!(repo("a/pod.yaml", "").findings(&[]), ["b/s.yaml:4 selector-matches-nothing"]);
    let examples = (0..9).fold(repo("a/pod.yaml", ""), |repo, n| repo.with(format!("{n}/pod.yaml"), pod("x", "")));
    assert_eq!(examples.findings(&[]), NOTHING);
    let ingress = Repo::new().with("a/s.yaml", service("store", "store", "")).with("b/i.yaml", ingress("stroe", 80));
    assert_eq!(ingress.findings(&[]), ["b/i.yaml:4 missing-backend"]);
}

#[test]
fn a_match_in_another_folder_outweighs_a_near_miss_close_by() {
    let repo = Repo::new().with("a/pod.yaml", pod("orders", "")).with("a/s.yaml", service("site", "order", ""));
    assert_eq!(repo.findings(&[]), ["a/s.yaml:4 selector-matches-nothing"]);
    assert_eq!(repo.with("b/c/pod.yaml", pod("order", "")).findings(&[]), NOTHING);
}

#[test]
fn a_name_means_the_object_that_is_closest() {
    let web = service("web", "web", "");
    let next_door = Repo::new().with("x/a/i.yaml", ingress("web", 8080)).with("x/b/s.yaml", &web);
    assert_eq!(next_door.findings(&[]), ["x/a/i.yaml:4 missing-backend-port"]);
    assert_eq!(next_door.with("x/a/s.yaml", web.replace("80", "8080")).findings(&[]), NOTHING);
    let far_apart = Repo::new().with("x/a/i.yaml", ingress("web", 8080)).with("y/b/s.yaml", &web);
    assert_eq!(far_apart.findings(&[]), NOTHING);
}

#[test]
fn a_configured_scope_needs_no_near_miss_and_has_each_name_once() {
    let repo = Repo::new()
        .with("a/pod.yaml", pod("worker", ""))
        .with("b/pod.yaml", pod("worker", ""))
        .with("b/s.yaml", service("site", "shop", ""));
    assert_eq!(repo.findings(&[]), NOTHING);
    let found = repo.with(".kubevet.yaml", ONE_SCOPE).findings(&[]);
    assert_eq!(found, ["b/pod.yaml:3 duplicate-object", "b/s.yaml:4 selector-matches-nothing"]);
}

#[test]
fn what_a_release_or_an_operator_could_supply_is_unknown() {
    let broken = || {
        Repo::new()
            .with("a/pod.yaml", pod("frontend", ""))
            .with("a/s.yaml", service("frontend", "fronted", ""))
            .with("a/i.yaml", ingress("frontend-svc", 80))
    };
    assert_eq!(broken().findings(&[]), ["a/i.yaml:4 missing-backend", "a/s.yaml:4 selector-matches-nothing"]);
    let resource = |api, kind| format!("apiVersion: {api}\nkind: {kind}\nmetadata: {{name: other}}\nspec: {{}}\n");
    let rules = |api, kind| {
        let found = broken().with("a/r.yaml", resource(api, kind)).findings(&[]);
        found.iter().filter(|finding| !finding.starts_with("a/r.yaml")).count()
    };
    assert_eq!(rules("helm.toolkit.fluxcd.io/v2", "HelmRelease"), 0);
    // An operator may make a Service of any name, but hardly pods with a misspelling of another's label.
    assert_eq!(rules("db.example.com/v1", "Cluster"), 1);
    assert_eq!(rules("monitoring.coreos.com/v1", "ServiceMonitor"), 2);
    assert_eq!(rules("secrets.example.com/v1", "Store"), 2);

    let namesake = resource("db.example.com/v1", "Cluster").replace("other", "fronted");
    let repo = broken().with("a/r.yaml", namesake);
    assert_eq!(repo.findings(&[]), [""; 0]);
    let reason = "Cannot tell: a/s.yaml:4: the pods of this selector, as Cluster `fronted` may make objects";
    assert!(repo.run(&["--verbose"]).stdout.contains(reason) && !repo.run(&[]).stdout.contains("Cannot tell"));
}

#[test]
fn a_placeholder_may_be_the_missing_label_or_name() {
    let repo = Repo::new()
        .with("pods.yaml", pod("frontend", "") + "---\n" + &pod("other", "").replace("app: other", "app: '${APP}'"))
        .with("s.yaml", service("frontend", "fronted", "") + "---\n" + &service("'${NAME}'", "frontend", ""))
        .with("i.yaml", ingress("frontend-svc", 80));
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn default_deny_is_asked_for_only_when_selected() {
    let policy = |namespace: &str, rules: &str| {
        format!(
            "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {{name: p, namespace: {namespace}}}\n\
             spec: {{podSelector: {{}}, ingress: [{rules}]}}\n"
        )
    };
    let repo = Repo::new()
        .with("bare.yaml", pod("a", "bare") + "---\n" + &pod("b", "bare"))
        .with("closed.yaml", pod("a", "closed") + "---\n" + &policy("closed", ""))
        .with("open.yaml", pod("a", "open") + "---\n" + &policy("open", "{}"));
    assert_eq!(repo.findings(&[]), NOTHING);
    let found = repo.findings(&["--select", "default-deny-missing"]);
    assert_eq!(found, ["bare.yaml:3 default-deny-missing", "open.yaml:3 default-deny-missing"]);
}

#[test]
fn unsafe_fixes_restore_the_lost_object_and_the_port() {
    let (first, second) = (pod("a", ""), service("b", "a", ""));
    let repo = Repo::new().with("a.yaml", format!("{first}{}", second.replace("80", "0443")));
    repo.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(repo.read("a.yaml"), format!("{first}---\n{}", second.replace("80", "443")));
}

#[test]
fn findings_in_a_large_scope_are_all_there_for_any_number_of_threads() {
    let mut repo = Repo::new();
    for team in 0..30 {
        let namespace = format!("team-{team}");
        let apps = (0..20).flat_map(|app| {
            [pod(&format!("app{app}"), &namespace), service(&format!("s{app}"), &format!("app{app}"), &namespace)]
        });
        let broken = [pod("frontend", &namespace), service("site", "fronted", &namespace)];
        repo = repo.with(format!("{namespace}.yaml"), apps.chain(broken).collect::<Vec<_>>().join("---\n"));
    }
    let report = repo.report(&["--jobs", "1"]);
    assert_eq!(report["summary"]["warnings"], 30);
    assert_eq!(report["findings"], repo.report(&["--jobs", "4"])["findings"]);
}

#[test]
fn a_near_miss_is_found_among_many_neighbours() {
    let apps = (0..400)
        .flat_map(|app| [pod(&format!("app{app}"), ""), service(&format!("app{app}"), &format!("app{app}"), "")]);
    let last = [pod("frontend", ""), service("site", "fronted", "")];
    let repo = Repo::new()
        .with("all.yaml", apps.chain(last).collect::<Vec<_>>().join("---\n"))
        .with("i.yaml", ingress("sites", 80));
    assert_eq!(repo.findings(&[]), ["all.yaml:4009 selector-matches-nothing", "i.yaml:4 missing-backend"]);
}
