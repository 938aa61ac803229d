use serde_json::{Value, json};

use super::{pod, policy, shop, web_and_db};
use crate::support::Repo;

fn expecting(repo: Repo, entries: &[&str]) -> Repo {
    repo.with(
        ".kubevet.yaml",
        entries.iter().fold("expectations:\n".to_owned(), |text, it| format!("{text}- {{{it}}}\n")),
    )
}

fn messages(repo: &Repo, args: &[&str]) -> Vec<String> {
    let report = repo.report(args);
    let own = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "expectation");
    own.map(|it| format!("{}:{} {}", it["file"].as_str().unwrap(), it["line"], it["message"].as_str().unwrap()))
        .collect()
}

#[test]
fn expectations_that_hold_are_silent() {
    let entries = [
        "from: shop/orders, to: shop/db, port: 5432, expect: allow",
        "from: shop/orders, to: shop/db, expect: allow",
        "from: shop/orders, to: shop/db, port: 5432/UDP, expect: deny",
        "from: 'edge/*', to: 'shop/web[Service]', port: 80, expect: allow",
        "from: 'payments/*', to: 'shop/*', expect: deny",
        "from: 0.0.0.0/0, to: shop/db, expect: deny",
        "from: '::/0', to: edge/gateway, port: 8443, expect: allow",
    ];
    let repo = expecting(shop(), &entries);
    assert_eq!((repo.findings(&[]), repo.run(&[]).code), (vec![], 0));
}

#[test]
fn a_broken_one_is_an_error_on_its_line_with_a_counterexample() {
    let entries = [
        "from: 'analytics/*', to: 'shop/*', expect: deny",
        "from: 'shop/*', to: shop/db, port: 5432, expect: allow",
        "from: payments/charges, to: 203.0.112.0/23, expect: allow",
        "from: shop/web, to: shop/bd, expect: deny",
    ];
    let repo = expecting(shop(), &entries);
    assert_eq!(
        messages(&repo, &[]),
        [
            ".kubevet.yaml:2 analytics/reports[Deployment] can reach shop/db[StatefulSet] on TCP 5432, but is expected not to",
            ".kubevet.yaml:3 shop/api[Deployment] cannot reach shop/db[StatefulSet] on TCP 5432, but is expected to",
            ".kubevet.yaml:3 shop/cache[Deployment] cannot reach shop/db[StatefulSet] on TCP 5432, but is expected to",
            ".kubevet.yaml:3 shop/cart[Deployment] cannot reach shop/db[StatefulSet] on TCP 5432, but is expected to",
            ".kubevet.yaml:3 shop/web[Deployment] cannot reach shop/db[StatefulSet] on TCP 5432, but is expected to",
            ".kubevet.yaml:4 payments/charges[Deployment] cannot reach 203.0.112.0/24 on any port, but is expected to",
            ".kubevet.yaml:5 `shop/bd` matches no workload or Service",
        ]
    );
    let report = repo.report(&[]);
    let first: &Value = &report["findings"][0];
    assert_eq!(
        json!([first["severity"], first["related"][0]["file"], first["related"][0]["line"]]),
        json!(["error", "shop/policies.yaml", 153])
    );
    assert_eq!(messages(&repo, &["shop/policies.yaml"]), messages(&repo, &[]));
}

#[test]
fn one_that_cannot_be_told_is_an_error_either_way() {
    let repo = web_and_db(&policy("[{from: [{podSelector: {matchLabels: {app: '${CLIENT}'}}}]}]"));
    let repo = expecting(repo, &["from: web, to: db, expect: allow", "from: web, to: db, expect: deny"]);
    let expected =
        [2, 3].map(|line| format!(".kubevet.yaml:{line} cannot tell whether shop/web[Pod] can reach shop/db[Pod]"));
    assert_eq!(messages(&repo, &[]), expected);
}

#[test]
fn one_opening_among_many_pairs_is_found() {
    let pods: String = (0..60).map(|number| pod(&format!("p{number}"), "")).collect();
    let closed = policy("[]").replace("{matchLabels: {app: db}}", "{}").replace("name: db", "name: closed");
    let repo = Repo::new().with("pods.yaml", pods + &pod("db", "") + &closed);
    let repo = expecting(repo, &["from: 'shop/*', to: 'shop/*', expect: deny"]);
    assert_eq!(messages(&repo, &[]), [""; 0]);
    let repo = repo.with("open.yaml", policy("[{from: [{podSelector: {matchLabels: {app: p41}}}]}]"));
    assert_eq!(
        messages(&repo, &[]),
        [".kubevet.yaml:2 shop/p41[Pod] can reach shop/db[Pod] on all ports, but is expected not to"]
    );
}

#[test]
fn it_must_hold_in_each_scope_that_has_its_peers() {
    let pods = pod("web", "") + &pod("db", "");
    let config = "scopes: {dev: [dev], prod: [prod], blog: [blog]}\nexpectations:\n\
                  - {from: web, to: db, expect: deny}\n\
                  - {from: web, to: db, expect: deny, scope: prod}\n\
                  - {from: web, to: posts, expect: deny}\n";
    let repo = Repo::new()
        .with("dev/a.yaml", &pods)
        .with("prod/a.yaml", pods + &policy("[]"))
        .with("blog/a.yaml", pod("posts", ""));
    assert_eq!(
        messages(&repo.with(".kubevet.yaml", config), &[]),
        [
            ".kubevet.yaml:3 shop/web[Pod] can reach shop/db[Pod] on all ports, but is expected not to (in scope `dev`)",
            ".kubevet.yaml:5 no scope has both `web` and `posts`",
        ]
    );
}

#[test]
fn a_malformed_one_stops_the_run_at_its_line() {
    for (entry, message) in [
        ("from: web, to: db, expect: alow", "write `allow` or `deny`"),
        ("from: web, to: db, prot: 80, expect: deny", "did you mean `port`?"),
        ("from: web, expect: deny", "has no `to`"),
        ("from: web, to: db, port: 0, expect: deny", "is not a port"),
        ("from: [web], to: db, expect: deny", "must be a single value"),
        ("from: 10.0.0.0/40, to: db, expect: deny", "is not an address"),
    ] {
        let run = expecting(web_and_db(""), &[entry]).run(&[]);
        assert!(
            run.code == 2 && run.stderr.contains(".kubevet.yaml:2:") && run.stderr.contains(message),
            "{}",
            run.stderr
        );
    }
}
