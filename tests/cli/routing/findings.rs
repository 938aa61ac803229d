use super::{GATEWAY, ingress, repo, route, rule};
use crate::support::Repo;

fn expecting(expectation: &str) -> Repo {
    let rules = [&*rule("/", "a", ""), &rule("/b", "b", "")];
    let repo = repo(&[GATEWAY, &route("web", &rules), &ingress("web", &[], &["Prefix / a"])]);
    repo.with(".kubevet.yaml", format!("expectations:\n  - {expectation}\n"))
}

#[test]
fn an_expectation_must_hold_at_each_entry_point_of_its_host() {
    for (expectation, message) in [
        ("{url: http://a.test/x, expect: default/a}", None),
        ("{url: http://a.test/x, expect: ['default/a:80'], path: /x, method: PUT, headers: {A: b}}", None),
        ("{url: http://a.test/b, expect: default/b, via: edge}", None),
        ("{url: http://b.test/, expect: 404}", None),
        (
            "{url: http://a.test/b, expect: default/b}",
            Some("class nginx (ingress-nginx) this request gets `default/a:80 as /b`, not `default/b`"),
        ),
        ("{url: http://a.test/x, expect: default/a, path: /y, via: edge}", Some("not `default/a as /y`")),
        ("{url: http://a.test/x, expect: 'default/a:81', via: edge}", Some("not `default/a:81`")),
        ("{url: http://b.test/, expect: default/a}", Some("gets `404`")),
        ("{url: http://a.test/, expect: 404, via: else}", Some("there is no Gateway or class `else`")),
        ("{url: http://a.test/, expect: 404, scope: else}", Some("there is no scope `else`")),
    ] {
        let report = expecting(expectation).report(&[]);
        let found: Vec<&str> =
            report["findings"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap()).collect();
        assert!(
            found.len() == message.iter().len() && found.iter().zip(message).all(|(it, part)| it.contains(part)),
            "{expectation}: {found:?}"
        );
    }
}

#[test]
fn a_wrong_expectation_is_told_what_to_write() {
    for (expectation, message) in [
        ("{url: a.test, expect: 404}", "has no scheme"),
        ("{url: http://a.test, expect: allow}", "namespace/name"),
        ("{url: http://a.test, expect: []}", "single value"),
        ("{url: http://a.test, expekt: 404}", "did you mean `expect`"),
        ("{url: http://a.test, expect: 404, path: /}", "`path` goes with a Service"),
        ("{url: http://a.test, expect: 404, headers: [a]}", "must be a map"),
    ] {
        let run = expecting(expectation).run(&[]);
        assert!(
            run.code == 2 && run.stderr.contains(message) && run.stderr.contains(".kubevet.yaml:2"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_rule_is_unreachable_only_behind_one_that_does_something_else() {
    let findings = |rules: &[&str]| repo(&[GATEWAY, &route("web", rules)]).findings(&[]);
    assert_eq!(findings(&[&rule("/a", "a", ""), &rule("/a/", "b", "")]), ["a.yaml:18 unreachable-rule"]);
    assert!(findings(&[&rule("/a", "a", ""), &rule("/a/", "a", "")]).is_empty());
    assert!(findings(&[&rule("/", "a", ""), &rule("/a", "b", "")]).is_empty());
    let twins = [route("one", &[&rule("/", "a", "")]), route("two", &[&rule("/", "b", "")])];
    assert_eq!(repo(&[GATEWAY, &twins[0], &twins[1]]).findings(&[]), ["a.yaml:26 conflicting-paths"]);
    assert!(repo(&[GATEWAY, &twins[0]]).with("other/a.yaml", &twins[1]).findings(&[]).is_empty());
}

#[test]
fn a_route_is_unreachable_if_another_listener_takes_its_host() {
    let gateway = GATEWAY.to_owned() + "    - {name: own, port: 80, protocol: HTTP, hostname: a.test}\n";
    let on =
        |section| route("web", &[&rule("/", "a", "")]).replace("edge}", &format!("edge, sectionName: {section}}}"));
    assert_eq!(repo(&[&gateway, &on("http")]).findings(&[]), ["a.yaml:13 unreachable-rule"]);
    assert!(repo(&[&gateway, &on("own")]).findings(&[]).is_empty());
}

#[test]
fn a_regex_annotation_is_reported_only_if_it_changes_a_plain_path_of_another() {
    let api = ingress("api", &["use-regex: 'true'"], &["Regex /api/.+ api"]);
    let findings = |path| repo(&[&api, &ingress("web", &[], &[path])]).findings(&[]);
    assert_eq!(findings("Prefix /web web"), ["a.yaml:4 shared-regex-host"]);
    assert!(findings("Prefix / web").is_empty() && findings("Regex /web web").is_empty());
}
