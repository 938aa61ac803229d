//! Each field that fails a validation has its own finding.

use super::validating;
use crate::support::{Repo, assert_marks};

/// Containers 0, 2 and 3 have the tag `latest`; 1 and 3 have no `tty`.
const POD: &str = "\
apiVersion: v1
kind: Pod
metadata: {name: a, labels: {x: '1', z: '2'}}
spec:
  restartPolicy: Always
  hostname: h
  containers:
  - {name: a, image: 'a:latest', tty: true, stdin: true, args: [bad, ok, bad]}
  - {name: b, image: 'b:1'}
  - {name: c, image: 'c:latest', tty: true, stdin: true, args: [bad]}
  - {name: d, image: 'd:latest'}
";
const VARIABLES: &str = "  variables:
  - {name: all, expression: object.spec.containers}
  - {name: latest, expression: \"variables.all.filter(c, c.image.endsWith('latest'))\"}
  - {name: count, expression: size(variables.latest)}
  - {name: pinned, expression: \"variables.all.all(c, !c.image.endsWith('latest'))\"}
";

/// The fields of the findings, with `spec.containers` left out.
fn fields(expression: &str, rest: &str) -> String {
    let expression = expression.replace("LATEST", "c.image.endsWith('latest')").replace("ALL", "variables.all");
    let repo = Repo::new().with("p.yaml", validating(&expression) + VARIABLES + rest).with("a.yaml", POD);
    let report = repo.report(&["a.yaml", "--policies", "p.yaml"]);
    let fields = report["findings"].as_array().unwrap().iter().map(|it| it["field"].as_str().unwrap_or("object"));
    fields.collect::<Vec<_>>().join(" ").replace("spec.containers", "")
}

#[test]
fn every_way_to_forbid_something_reports_each_item() {
    for expression in [
        "ALL.all(c, !LATEST)",
        "!ALL.exists(c, LATEST)",
        "ALL.exists(c, LATEST) == false",
        "ALL.all(i, c, !LATEST)",
        "ALL.filter(c, LATEST).size() == 0",
        "1 > size(ALL.filter(c, LATEST))",
        "!(ALL.filter(c, LATEST).map(c, c.name).size() > 0)",
        "ALL.map(c, LATEST, c.name) == []",
        "ALL.map(c, c.image).all(image, !image.endsWith('latest'))",
        "!(true in ALL.map(c, LATEST))",
        "sets.contains(['b:1'], ALL.map(c, c.image))",
        "size(variables.latest + variables.latest) == 0",
        "variables.count <= 0",
        "variables.pinned",
        "object.spec.restartPolicy != 'Always' || variables.pinned",
        "variables.pinned || object.spec.hostname == 'exempt'",
        "object.kind == 'Pod' ? variables.pinned : true",
        "ALL.exists(c, LATEST) ? false : true",
        "object.spec.?containers.optMap(list, list.all(c, !LATEST)).orValue(true)",
    ] {
        assert_eq!(fields(expression, ""), "[0].image [2].image [3].image", "{expression}");
    }
}

#[test]
fn the_findings_follow_the_shape_of_the_expression() {
    for (expression, expected) in [
        ("ALL.exists_one(c, LATEST)", "[2].image [3].image"),
        ("variables.count <= 2", "[3].image"),
        ("ALL.all(c, c.?args.orValue([]).all(a, a != 'bad'))", "[0].args[0] [0].args[2] [2].args[0]"),
        ("ALL.all(c, has(c.tty) && c.tty && !LATEST)", "[0].image [1] [2].image [3] [3].image"),
        ("object.spec.hostname == 'x' && object.spec.restartPolicy == 'Never'", "spec.restartPolicy spec.hostname"),
        ("object.metadata.labels.all(key, key == 'app')", "metadata.labels.x metadata.labels.z"),
        ("ALL.all(c, object.spec.hostname == c.name)", "[0] [1] [2] [3]"),
        // No item is to blame where one is lacking.
        ("ALL.exists(c, c.name == 'x')", "spec.containers"),
        ("ALL.exists_one(c, c.name == 'x')", "spec.containers"),
        ("variables.count > 3", "[0].image"),
        ("has(object.spec.os) && object.spec.os.name == 'linux'", "spec"),
        ("variables.pinned || variables.count == 3", ""),
    ] {
        assert_eq!(fields(expression, ""), expected.replace("spec.containers", ""), "{expression}");
    }
}

#[test]
fn an_item_that_cannot_be_evaluated_counts_as_the_failure_policy_says() {
    let ignore = "  failurePolicy: Ignore\n";
    for (expression, failing, ignoring) in [
        ("ALL.all(c, c.tty)", "[1] [3]", ""),
        ("ALL.all(c, !c.tty)", "[0].tty [1] [2].tty [3]", "[0].tty [2].tty"),
        ("ALL.filter(c, c.tty).size() == 0", "[0].tty [1] [2].tty [3]", ""),
    ] {
        assert_eq!([fields(expression, ""), fields(expression, ignore)], [failing, ignoring], "{expression}");
    }
}

#[test]
fn a_search_that_is_too_costly_says_so_and_leaves_the_next_verdict_alone() {
    let costly = "ALL.all(c, c.name != 'a' && lists.range(9999).all(a, lists.range(9999).all(b, a + b >= 0)))";
    let next = "\n  - expression: object.spec.hostname == 'h'";
    assert_eq!(fields(&format!("{costly}{next}"), ""), "object [0].name");
}

#[test]
fn accepting_one_container_does_not_accept_the_next() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n";
    let container =
        |name, comment| format!("  - {{name: {name}, image: a, securityContext: {{privileged: true}}}} {comment}\n");
    let select = ["--select", "pack:pod-security-baseline"];
    let accepted = format!("{pod}{}", container("a", "# kubevet: ignore[pack:pod-security-baseline]"));
    assert_marks(&select, &(accepted + &container("b", "#! policy/pod-security-baseline")));

    let repo = Repo::new().with("a.yaml", format!("{pod}{}", container("a", "")));
    repo.run(&[&select[..], &["--write-baseline", "known"]].concat());
    let repo = repo.with("a.yaml", format!("{pod}{}{}", container("a", ""), container("b", "")));
    let findings = repo.findings(&[&select[..], &["--baseline", "known"]].concat());
    assert_eq!(findings, ["a.yaml:7 policy/pod-security-baseline"]);
}
