//! `kubevet diff`.

use super::*;

const POLICY: &str = "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web, namespace: shop}
spec:
  podSelector: {}
  ingress: [{ports: [{port: 80}]}]
";

const SECRET: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: keys, namespace: shop}\nstringData: {token: first-word}\n";

fn json(repo: &Repo, args: &[&str]) -> Value {
    serde_json::from_str(&repo.run(&[&["diff", "--format", "json"], args].concat()).stdout).unwrap()
}

#[test]
#[ignore = "needs git"]
fn a_cluster_is_shown_object_by_object_with_its_connections() {
    let repo = under_flux(KUSTOMIZATION).with("apps/shop/all.yaml", [WEB, POLICY, SECRET].join("---\n"));
    let repo = without(committed(repo.with("apps/shop/data.yaml", CLAIM)), "apps/shop/data.yaml");
    let repo =
        edited(edited(repo, "apps/shop/all.yaml", "port: 80", "port: 8080"), "apps/shop/all.yaml", "first", "second");
    let repo = repo.with("cluster/shop.yaml", format!("{KUSTOMIZATION}  images: [{{name: web, newTag: '2'}}]\n")).with(
        "apps/shop/new.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: new, namespace: shop}\ndata: {a: \"b\\n```\\n\"}\n",
    );
    for format in ["text", "markdown", "json"] {
        let run = repo.run(&["diff", "--since", "HEAD", "--format", format]);
        assert_eq!((run.code, &*run.stderr), (0, ""));
        insta::assert_snapshot!(format, run.stdout);
    }
}

#[test]
#[ignore = "needs git"]
fn moving_and_respelling_show_nothing_and_paths_and_scopes_narrow() {
    let overlays = |repo: Repo| {
        ["a", "b"]
            .into_iter()
            .fold(repo, |repo, it| repo.with(format!("{it}/kustomization.yaml"), "resources: [../base]\n"))
    };
    let repo = Repo::new().with("base/web.yaml", WEB).with("base/kustomization.yaml", "resources: [web.yaml]\n");
    let repo =
        without(committed(overlays(repo)), "base/web.yaml").with("base/kustomization.yaml", "resources: [all.yaml]\n");
    let repo = repo.with(
        "base/all.yaml",
        WEB.replace("{name: web, image: \"web:1\"}", "image: web:1 # pinned\n        name: 'web'"),
    );
    assert_eq!(json(&repo, &[])["scopes"], serde_json::json!([]));
    let repo = edited(repo, "base/all.yaml", "web:1", "web:2");
    let count = |args| json(&repo, args)["scopes"].as_array().unwrap().len();
    assert_eq!([count(&[]), count(&["a"]), count(&["--scope", "b"])], [2, 1, 1]);
    assert_eq!(repo.run(&["diff", "--scope", "c"]).code, 2);
}

#[test]
#[ignore = "needs git"]
fn what_cannot_be_built_is_named_and_not_shown_as_removed() {
    let broken = edited(committed(Repo::new().with("web.yaml", WEB)), "web.yaml", "name: web\n", "name: [web\n");
    let unseen = edited(committed(with_chart(under_flux(RELEASE))), "cluster/shop.yaml", "./chart", "./chart.tgz");
    for (repo, name) in [(broken, "web.yaml"), (unseen, "HelmRelease `shop`")] {
        let run = repo.run(&["diff"]);
        assert!(!run.stdout.contains("(removed)") && run.stderr.contains(name), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
#[ignore = "needs git"]
fn a_comment_fits_however_much_has_changed() {
    let map = |number: usize, lines: usize| {
        format!(
            "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: map-{number}}}\ndata:\n  a: |\n{}",
            "    some words\n".repeat(lines)
        )
    };
    for (objects, lines, ending) in [(100, 100, "</details>\n\n"), (3000, 1, "lists it all.\n")] {
        let repo = committed(Repo::new()).with("a.yaml", (0..objects).map(|it| map(it, lines)).collect::<String>());
        let comment = repo.run(&["diff", "--format", "markdown"]).stdout;
        assert!((20_000..65_536).contains(&comment.len()) && comment.ends_with(ending), "{}", comment.len());
    }
}
