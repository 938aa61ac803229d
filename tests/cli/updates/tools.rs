//! Updates that go through Kustomize, Helm, Flux and Argo CD.

use super::*;

fn overlay(label: &str) -> String {
    format!("resources: [../base]\nlabels:\n- includeSelectors: true\n  pairs:\n    {label}\n    team: shop\n")
}

fn overlays() -> Repo {
    let repo = Repo::new().with("base/web.yaml", WEB).with("base/kustomization.yaml", "resources: [web.yaml]\n");
    committed(
        repo.with("dev/kustomization.yaml", overlay("stage: dev"))
            .with("prod/kustomization.yaml", overlay("stage: prod")),
    )
}

#[test]
#[ignore = "needs git"]
fn a_finding_sits_on_the_label_of_a_kustomization() {
    const FILE: &str = "prod/kustomization.yaml";
    assert_eq!(
        found(&edited(overlays(), FILE, "stage: prod", "stage: live"), &[FILE]),
        [format!("{FILE}:5 immutable-field")]
    );
    assert_eq!(found(&edited(overlays(), FILE, "    stage: prod\n", ""), &[]), [format!("{FILE}:5 immutable-field")]);
    assert_eq!(found(&edited(overlays(), "base/web.yaml", "one", "two"), &[]), ["base/web.yaml:8 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn an_overlay_may_move_but_a_new_one_is_no_update() {
    let moved = without(overlays(), "prod").with("live/kustomization.yaml", overlay("stage: live"));
    assert_eq!(found(&moved, &["live/kustomization.yaml"]), ["live/kustomization.yaml:5 immutable-field"]);
    assert_eq!(found(&overlays().with("test/kustomization.yaml", overlay("stage: test")), &[]), NOTHING);

    let plain = committed(Repo::new().with("app/web.yaml", WEB));
    let adopted = plain.with("app/kustomization.yaml", overlay("stage: dev").replace("../base", "web.yaml"));
    assert_eq!(found(&adopted, &["app/kustomization.yaml"]), ["app/kustomization.yaml:5 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn a_hashed_name_makes_a_new_object() {
    let text =
        "configMapGenerator:\n- name: a\n  literals: [A=1]\n  options: {immutable: true, disableNameSuffixHash: OFF}\n";
    for (is_off, count) in [("false", 0), ("true", 1)] {
        let repo = committed(Repo::new().with("kustomization.yaml", text.replace("OFF", is_off)));
        assert_eq!(found(&edited(repo, "kustomization.yaml", "A=1", "A=2"), &[]).len(), count);
    }
}

#[test]
#[ignore = "needs git"]
fn a_finding_sits_on_the_value_of_a_chart_or_a_release() {
    let repo = edited(committed(with_chart(Repo::new())), "chart/values.yaml", "one", "two");
    assert_eq!(found(&repo, &[]), ["chart/values.yaml:2 immutable-field"]);
    let release = || committed(with_chart(under_flux(RELEASE)));
    assert_eq!(
        found(&edited(release(), "cluster/shop.yaml", "one", "two"), &["cluster/shop.yaml"]),
        ["cluster/shop.yaml:11 immutable-field"]
    );
    let repo = edited(release(), "chart/templates/web.yaml", "{app:", "{release: {{ .Release.Name }} , app:");
    assert_eq!(found(&repo, &[]), ["chart/templates/web.yaml:8 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn a_chart_may_make_its_objects_anew() {
    for template in
        [annotated(WEB, "helm.sh/hook: pre-upgrade"), WEB.replace("name: web\n", "name: web-{{ .Release.Revision }}\n")]
    {
        for repo in [Repo::new(), under_flux(RELEASE)] {
            let repo = committed(with_chart(repo).with("chart/templates/web.yaml", &template));
            assert_eq!(found(&edited(repo, "chart/templates/web.yaml", "one", "two"), &[]), NOTHING, "{template}");
        }
    }
}

#[test]
#[ignore = "needs git"]
fn only_what_the_tool_recreates_or_leaves_alone_is_spared() {
    let option = |options: &str| format!("argocd.argoproj.io/sync-options: '{options}'");
    let (forced, replaced) =
        (format!("{KUSTOMIZATION}  force: true\n"), format!("{APPLICATION}    syncOptions: [Replace=true]\n"));
    let ignoring = format!(
        "{APPLICATION}    syncOptions: [RespectIgnoreDifferences=true]\n  ignoreDifferences: [{{kind: Deployment}}]\n"
    );
    for (deployer, annotation, count) in [
        (KUSTOMIZATION, "", 1),
        (&forced, "", 0),
        (KUSTOMIZATION, "kustomize.toolkit.fluxcd.io/force: Enabled", 0),
        (KUSTOMIZATION, "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent", 0),
        (KUSTOMIZATION, "helm.sh/hook: pre-upgrade", 1),
        (KUSTOMIZATION, &option("Force=true,Replace=true"), 1),
        (APPLICATION, "", 1),
        (APPLICATION, "argocd.argoproj.io/hook: PreSync", 0),
        (APPLICATION, "helm.sh/hook: pre-upgrade", 0),
        (APPLICATION, "kustomize.toolkit.fluxcd.io/force: enabled", 1),
        (APPLICATION, &option("Force=true,Replace=true"), 0),
        (APPLICATION, &option("Force=true,ServerSideApply=true"), 1),
        (&replaced, "", 1),
        (&replaced, &option("Force=true"), 0),
        (&ignoring, "", 0),
    ] {
        let repo = if deployer.contains("argoproj") {
            Repo::new().with("argo/shop.yaml", deployer)
        } else {
            under_flux(deployer)
        };
        let repo = committed(repo.with("apps/shop/web.yaml", WEB));
        let repo = repo.with("apps/shop/web.yaml", annotated(WEB, annotation).replace("one", "two"));
        assert_eq!(found(&repo, &[]).len(), count, "{deployer}{annotation}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_finding_sits_on_the_variable_that_flux_fills_in() {
    let repo = under_flux(&format!("{KUSTOMIZATION}  postBuild:\n    substitute:\n      APP: one\n"));
    let repo = committed(repo.with("apps/shop/web.yaml", WEB.replace("one", "\"${APP}\"")));
    assert_eq!(found(&edited(repo, "cluster/shop.yaml", "one", "two"), &[]), ["cluster/shop.yaml:13 immutable-field"]);
}

#[test]
#[ignore = "needs git"]
fn what_could_not_be_built_then_is_named() {
    let repo = committed(edited(overlays(), "prod/kustomization.yaml", "../base", "../base, gone.yaml"));
    let run = repo.with("prod/kustomization.yaml", overlay("stage: live")).run(&["--since", "HEAD"]);
    assert!(run.code == 0 && run.stdout.contains("prod: it was not compared with `HEAD`"), "{}", run.stdout);
}

#[test]
#[ignore = "needs git"]
fn the_earlier_config_says_how_the_earlier_files_were_deployed() {
    let config = |folder: &str, app: &str| format!("scopes: {{live: [{folder}]}}\nvariables:\n  APP: {app}\n");
    let web = WEB.replace("one", "\"${APP}\"");
    let repo = committed(Repo::new().with("a/web.yaml", &web).with(".kubevet.yaml", config("a", "one")));
    let repo = without(repo, "a").with("b/web.yaml", web);
    let repo = repo.with(".kubevet.yaml", config("b", "one"));
    assert_eq!(found(&repo, &[]), NOTHING);
    assert_eq!(found(&repo.with(".kubevet.yaml", config("b", "two")), &[]).len(), 1);
}

#[test]
#[ignore = "needs git"]
fn a_job_that_is_run_once_or_deletes_itself_is_no_update() {
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a, namespace: shop}\nspec:\n  \
               template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:1'}]}}\n";
    let limited = format!("{job}  ttlSecondsAfterFinished: 60\n");
    for (file, text, count) in
        [("apps/shop/job.yaml", job, 1), ("apps/shop/job.yaml", &limited, 0), ("setup/job.yaml", job, 0)]
    {
        let repo = committed(under_flux(KUSTOMIZATION).with("apps/shop/web.yaml", WEB).with(file, text));
        assert_eq!(found(&edited(repo, file, "a:1", "a:2"), &[]).len(), count, "{file}{text}");
    }
}
