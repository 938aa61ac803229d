use serde_json::json;

use super::{GATEWAY, answer, ingress, json, repo, route, rule, strip};
use crate::support::{Repo, testdata};

fn migration() -> Repo {
    let files = ["apps.yaml", "gateway.yaml", "ingress.yaml", "routes.yaml"];
    files
        .iter()
        .fold(Repo::new(), |repo, name| repo.with(name, std::fs::read(testdata("migration").join(name)).unwrap()))
}

#[test]
fn the_way_of_a_request_and_the_listing_show_their_lines() {
    let out = |args: &str| migration().run(&args.split(' ').collect::<Vec<_>>()).stdout;
    insta::assert_snapshot!("way", out("route https://shop.example.com/docs/a --via nginx"));
    insta::assert_snapshot!("listing", out("routes"));
    insta::assert_snapshot!("listing_as_markdown", out("routes routes.yaml --format markdown"));
}

#[test]
fn json_and_the_exit_code_tell_a_backend_from_a_status() {
    let (code, reply) = json(&migration(), &["route", "https://api.example.com/cart?x=1", "--via", "nginx"]);
    assert_eq!(
        (code, &reply["version"], &reply["status"], &reply["path"]),
        (0, &json!(1), &json!(null), &json!("/v2/cart"))
    );
    assert_eq!(reply["backends"], json!([{"service": "shop/api", "port": 80, "weight": 1}]));
    let (code, reply) = json(&migration(), &["route", "http://api.example.com/cart"]);
    assert_eq!((code, &reply["status"], &reply["backends"]), (1, &json!(308), &json!([])));
    assert_eq!(reply["location"], "https://api.example.com/cart");
}

#[test]
fn a_bad_question_is_told_what_to_write() {
    for (args, message) in [
        ("route shop.example.com", "has no scheme"),
        ("route http://a.test:0/", "no valid port"),
        ("route http://a.test/ --header x", "X-Version: 2"),
        ("route https://api.example.com/", "pass --via with `nginx` or `shop/edge`"),
        ("route https://api.example.com/ --via ngnix", "did you mean `nginx`"),
        ("routes --compare nginx shop/egde", "did you mean `shop/edge`"),
        ("routes --since HEAD -", "standard input"),
    ] {
        let run = migration().run(&args.split(' ').collect::<Vec<_>>());
        assert!(run.code == 2 && run.stderr.contains(message), "{args}: {}", run.stderr);
    }
}

#[test]
fn a_gateway_rewrites_redirects_and_splits() {
    let redirect = |prefix, to| {
        format!(
            "{{matches: [{{path: {{value: {prefix}}}}}], filters: [{{type: RequestRedirect, requestRedirect: {to}}}]}}"
        )
    };
    let split = "{matches: [{path: {value: /split}}], backendRefs: [{name: a, port: 80, weight: 3}, {name: b, port: 80, weight: 0}, {name: c, port: 80}]}";
    let moved = redirect("/old", "{port: 8443, path: {type: ReplacePrefixMatch, replacePrefixMatch: /new/}}");
    let rules =
        [&rule("/strip/", "a", &strip("/")), split, &moved, &redirect("/away", "{scheme: http, hostname: b.test}")];
    let repo = repo(&[GATEWAY, &route("web", &rules)]);
    for (url, wanted) in [
        ("https://a.test/strip", "default/a:80 as /"),
        ("https://a.test/strip/x/", "default/a:80 as /x/"),
        ("https://a.test/split", "default/a:80 (75%), default/c:80 (25%) as /split"),
        ("https://a.test/old/x", "302 to https://a.test:8443/new/x"),
        ("https://a.test/away", "302 to http://b.test/away"),
        ("https://a.test:444/split", "no listener"),
        (
            "https://a.test/split/../strip",
            "cannot tell, perhaps default/a:80 (75%), default/c:80 (25%) as /split/../strip, or default/a:80 as /",
        ),
    ] {
        assert_eq!(answer(&repo, &[url]), wanted, "{url}");
    }
}

#[test]
fn the_annotations_of_ingress_nginx_are_followed() {
    for (annotations, url, wanted) in [
        (&["from-to-www-redirect: 'true'"][..], "http://www.a.test/a/", "308 to http://a.test/a"),
        (&["server-alias: 'b.test, *.c.test'"], "http://x.y.c.test/a", "default/web:80 as /a"),
        (&["force-ssl-redirect: 'true'"], "http://a.test/a/", "308 to https://a.test/a"),
        (
            &["temporal-redirect: 'https://b.test$request_uri'", "temporal-redirect-code: '307'"],
            "http://a.test/a",
            "307 to https://b.test/a",
        ),
        (&["rewrite-target: 'https://b.test/'"], "http://a.test/a", "302 to https://b.test/"),
        (&["rewrite-target: '/$arg_x'"], "http://a.test/a", "cannot tell"),
        (&["configuration-snippet: 'return 403;'"], "http://a.test/a", "cannot tell"),
        (&["server-snippet: 'return 403;'"], "http://a.test/b", "cannot tell, perhaps 404"),
        (&[], "http://a.test//b/../a", "default/web:80 as //b/../a"),
        (&[], "http://a.test/../a", "400"),
    ] {
        assert_eq!(
            answer(&repo(&[&ingress("web", annotations, &["Prefix /a web"])]), &[url]),
            wanted,
            "{annotations:?}"
        );
    }
}

#[test]
fn a_canary_goes_by_header_then_cookie_then_weight() {
    let how = [
        "canary: 'true'",
        "canary-by-header: X-V",
        "canary-by-header-pattern: '^v[0-9]$'",
        "canary-by-cookie: beta",
        "canary-weight: '10'",
    ];
    let repo = repo(&[&ingress("web", &[], &["Prefix / web"]), &ingress("next", &how, &["Prefix / next"])]);
    for (headers, wanted) in [
        (["X-V: v2", "Cookie: beta=never"], "default/next:80 as /"),
        (["X-V: always", "Cookie: a=b; beta=never"], "default/web:80 as /"),
        (["X-V: v22", "Cookie: a=b"], "default/web:80 (90%), default/next:80 (10%) as /"),
    ] {
        assert_eq!(answer(&repo, &["http://a.test", "-H", headers[0], "-H", headers[1]]), wanted);
    }
}

#[test]
fn what_depends_on_the_implementation_or_on_age_cannot_be_told() {
    let regex =
        "{matches: [{path: {type: RegularExpression, value: '/r/[0-9]+'}}], backendRefs: [{name: b, port: 80}]}";
    let own =
        rule("/own", "a", "filters: [{type: ExtensionRef, extensionRef: {group: x.test, kind: Middleware, name: m}}]");
    let twins = [route("one", &[&rule("/t", "a", "")]), route("two", &[&rule("/t", "b", "")])];
    let repo = repo(&[GATEWAY, &route("web", &[regex, &own]), &twins[0], &twins[1]]);
    assert_eq!(answer(&repo, &["http://a.test/r/1"]), "default/b:80 as /r/1");
    for (path, why) in [("r/1/x", "RegularExpression"), ("own", "Middleware m"), ("t", "the older one wins")] {
        let run = repo.run(&["route", &format!("http://a.test/{path}")]);
        assert!(run.code == 2 && run.stdout.contains(why), "{}", run.stdout);
    }
    let broken =
        super::repo(&[GATEWAY, &twins[0]]).with("b.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: [\n");
    assert_eq!(answer(&broken, &["http://a.test/t"]), "cannot tell, perhaps default/a:80 as /t");
}

#[test]
fn a_route_that_does_not_attach_is_named_with_the_reason() {
    let foreign = route("web", &[&rule("/", "a", "")])
        .replace("web}", "web, namespace: b}")
        .replace("edge}", "edge, namespace: default}");
    let run = repo(&[GATEWAY, &foreign]).run(&["route", "http://a.test/"]);
    assert!(
        run.code == 1 && run.stdout.contains("HTTPRoute/b/web: the `allowedRoutes` of listener https shuts it out"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_host_with_a_variable_is_asked_for_as_it_is_written() {
    let repo = repo(&[GATEWAY, &route("web", &[&rule("/", "a", "")]).replace("[a.test]", "['a.${DOMAIN}']")]);
    assert_eq!(answer(&repo, &["http://a.${DOMAIN}/"]), "default/a:80 as /");
    assert_eq!(answer(&repo, &["http://a.test/"]), "cannot tell, perhaps default/a:80 as /, or 404");
    assert_eq!(answer(&repo, &["http://b.test/"]), "404");
}

#[test]
fn a_policy_that_blocks_the_last_hop_is_shown() {
    let controller = "apiVersion: v1\nkind: Pod\nmetadata: {name: proxy, namespace: edge, labels: {app.kubernetes.io/name: ingress-nginx}}
spec: {containers: [{name: a, image: a}]}\n";
    let policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: shut, namespace: shop}
spec: {podSelector: {matchLabels: {app: docs}}}\n";
    let repo = migration().with("proxy.yaml", controller).with("policy.yaml", policy);
    let blocked = |path: &str| json(&repo, &["route", &format!("https://shop.example.com{path}"), "--via", "nginx"]).1;
    assert_eq!((&blocked("/")["blocked"], &blocked("/docs/")["blocked"]), (&json!(false), &json!(true)));
    assert!(blocked("/docs/")["steps"].as_array().unwrap().iter().any(|step| step["file"] == "policy.yaml"));
}

#[test]
fn a_credential_in_a_match_or_an_address_is_in_no_output() {
    let secret = "{matches: [{headers: [{name: Authorization, value: hunter2}], queryParams: [{name: token, value: hunter3}]}], backendRefs: [{name: a, port: 80}]}";
    let moved = ingress("web", &["permanent-redirect: 'https://me:hunter4@b.test/'"], &["Prefix / web"]);
    let repo = repo(&[GATEWAY, &route("web", &[secret]), &moved]);
    for args in
        ["routes", "routes --compare nginx edge", "route http://a.test/ --via edge", "route http://a.test/ --via nginx"]
    {
        for format in ["text", "json"] {
            let run = repo.run(&[&args.split(' ').collect::<Vec<_>>(), &["--format", format][..]].concat());
            assert!(run.stdout.contains("hidden") && !run.stdout.contains("hunter"), "{args}: {}", run.stdout);
        }
    }
}
