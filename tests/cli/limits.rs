//! Inputs far beyond what people write. Each ends in a finding, and the file beside it is still checked.

use serde_json::Value;

use crate::support::Repo;

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";

fn beside_a_faulty_file(name: &str, text: &str) -> Repo {
    Repo::new().with(name, text).with("z.yaml", HEAD.replace("name: a", "name: Z"))
}

/// The findings of the first file.
#[track_caller]
fn findings(name: &str, text: &str) -> Vec<Value> {
    let report = beside_a_faulty_file(name, text).report(&[]);
    let (last, others) = report["findings"].as_array().unwrap().split_last().unwrap();
    assert_eq!(last["file"], "z.yaml");
    others.to_vec()
}

#[track_caller]
fn assert_past_limit(name: &str, text: &str, words: &str) {
    let [finding] = &findings(name, text)[..] else { panic!("not one finding") };
    assert_eq!(finding["rule"], "limit-exceeded");
    assert!(finding["message"].as_str().unwrap().contains(words), "{finding}");
}

#[test]
fn deep_nesting_is_refused_in_every_style() {
    let flow = "[".repeat(200_000) + &"]".repeat(200_000);
    assert_past_limit("a.yaml", &format!("{HEAD}data: {flow}\n"), "1,000 levels");
    assert_past_limit("a.yaml", &format!("{HEAD}data:\n{}x\n", "- ".repeat(200_000)), "1,000 levels");
    assert_past_limit(
        "a.json",
        &format!(r#"{{"apiVersion":"v1","kind":"ConfigMap","metadata":{flow}}}"#),
        "1,000 levels",
    );
}

#[test]
fn aliases_cannot_nest_past_the_limit() {
    let wrap = |inner: &str| format!("{}{inner}{}", "[".repeat(600), "]".repeat(600));
    assert_past_limit("a.yaml", &format!("{HEAD}a: &a {}\nb: {}\n", wrap("x"), wrap("*a")), "1,000 levels");
}

#[test]
fn the_deepest_allowed_schema_is_walked() {
    let schema = "{not: ".repeat(990) + "{type: 1}" + &"}".repeat(990);
    let head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n";
    let found = findings("a.yaml", &format!("{head}spec: {{versions: [{{schema: {{openAPIV3Schema: {schema}}}}}]}}\n"));
    assert!(found.iter().any(|finding| finding["rule"] == "wrong-type"));
}

#[test]
fn an_alias_bomb_is_refused() {
    let level = |n: usize| format!("  k{n}: &k{n} [{}]\n", vec![format!("*k{}", n - 1); 9].join(", "));
    assert_past_limit(
        "a.yaml",
        &format!("{HEAD}data:\n  k0: &k0 x\n{}", (1..30).map(level).collect::<String>()),
        "aliases",
    );
}

#[test]
fn a_long_value_cannot_be_multiplied_through_aliases() {
    let uses: String = (0..5000).map(|n| format!("  k{n}: *long\n")).collect();
    assert_past_limit("a.yaml", &format!("{HEAD}data:\n  long: &long {}\n{uses}", "x".repeat(1 << 20)), "aliases");
}

#[test]
fn the_snippet_of_a_huge_line_is_cut() {
    let run =
        beside_a_faulty_file("a.yaml", &format!("{HEAD}  labels: {{a: \"{}\"}}\n", "x".repeat(50 << 20))).run(&[]);
    assert_eq!(run.code, 1);
    assert!(run.stdout.contains("invalid-label") && run.stdout.contains("z.yaml"), "{}", run.stdout);
    assert!(run.stdout.len() < 10_000, "{}", run.stdout.len());
}

#[test]
fn a_huge_map_is_checked_to_its_last_key() {
    let keys: String = (0..300_000).map(|n| format!("  k{n:x}: \n")).collect();
    let found = findings("a.yaml", &format!("{HEAD}data:\n{keys}  last: no\n"));
    assert!(found.iter().any(|finding| finding["rule"] == "wrong-type" && finding["line"] == 300_006));
}

#[test]
fn findings_past_the_cap_are_counted() {
    let keys: String = (0..300_000).map(|n| format!("{n:x}x: 1\n")).collect();
    let report = beside_a_faulty_file("a.yaml", &format!("{HEAD}{keys}")).report(&[]);
    assert!(report["findings"].as_array().unwrap().len() < 2000);
    assert!(report["summary"]["errors"].as_u64().unwrap() > 300_000, "{}", report["summary"]);
}

#[test]
fn ten_thousand_excepts_are_each_checked() {
    let entries: String = (0..10_000).map(|n| format!("        - 10.{}.{}.0/24\n", n / 128, n % 128 * 2)).collect();
    let head = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a}\nspec:\n  podSelector: {}\n";
    let rule = "  ingress:\n  - from:\n    - ipBlock:\n        cidr: 10.0.0.0/8\n        except:\n";
    let [finding] = &findings("a.yaml", &format!("{head}{rule}{entries}        - 11.0.0.0/24\n"))[..] else {
        panic!("not one finding")
    };
    assert_eq!((&finding["rule"], &finding["line"]), (&"except-outside-cidr".into(), &10_011.into()));
}

#[test]
fn a_huge_selector_is_compared_with_its_template() {
    let labels: String = (0..50_000).map(|n| format!("k{n}: v, ")).collect();
    let head = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec:\n";
    let template = format!("{{metadata: {{labels: {{{labels}}}}}, spec: {{containers: [{{name: a, image: a}}]}}}}");
    let found = findings(
        "a.yaml",
        &format!("{head}  selector: {{matchLabels: {{{labels}last: v}}}}\n  template: {template}\n"),
    );
    assert!(matches!(&found[..], [only] if only["field"] == "spec.selector.matchLabels.last"), "{found:?}");
}

/// Runs `kubevet check` on one thread, under a cap on address space.
#[cfg(target_os = "linux")]
fn check_within(megabytes: usize, repo: &Repo) -> std::process::Output {
    let script = format!("ulimit -v {} && exec \"$0\" check --jobs 1 --format short", megabytes << 10);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_kubevet")]).current_dir(repo.path()).output().unwrap()
}

/// Its tree would take 200 MB, and twice that while it grows.
#[cfg(target_os = "linux")]
fn many_values(item: &str, separator: &str) -> String {
    vec![item.replace("VALUES", &"0,".repeat(10_000)); 440].join(separator)
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_list_is_checked_without_a_tree_of_all_its_items() {
    let item = r#"{"apiVersion": "example.com/v1", "kind": "A", "metadata": {"generateName": "a"}, "spec": [VALUES0]}"#;
    let last = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "Z"}}"#;
    let yaml = format!("apiVersion: v1\nitems:\n- {}\n- {last}\nkind: List\n", many_values(item, "\n- "));
    let json =
        format!("{{\"apiVersion\": \"v1\",\n\"items\":\n[{},\n{last}], \"kind\": \"List\"}}", many_values(item, ",\n"));
    for (name, text) in [("a.yaml", yaml), ("a.json", json)] {
        let output = check_within(350, &Repo::new().with(name, text));
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.code() == Some(1) && stdout.starts_with(&format!("{name}:443:")), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_and_no_crash() {
    let text = format!(r#"{{"apiVersion": "v1", "kind": "ConfigMap", "data": [{}0]}}"#, many_values("VALUES", ""));
    let output = check_within(350, &Repo::new().with("a.json", text));
    assert!(output.status.code() == Some(2) && output.stderr.starts_with(b"memory allocation"), "{output:?}");
}
