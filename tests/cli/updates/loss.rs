//! Objects that a tool deletes with their data.

use super::*;

const FILE: &str = "apps/shop/data.yaml";

fn holding(repo: Repo, object: &str) -> Repo {
    committed(repo.with("apps/shop/web.yaml", WEB).with(FILE, object))
}

#[test]
#[ignore = "needs git"]
fn a_removal_warns_only_under_a_tool_that_prunes_and_without_a_mark() {
    let argo = |application: &str| Repo::new().with("argo/shop.yaml", application);
    let volume = "apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: a}\nspec:\n  accessModes: [ReadWriteOnce]\n  \
                  capacity: {storage: 2Gi}\n  hostPath: {path: /a}\n  persistentVolumeReclaimPolicy: Retain\n";
    let cases = [
        (under_flux(KUSTOMIZATION), CLAIM.to_owned(), 1),
        (under_flux(KUSTOMIZATION), "apiVersion: v1\nkind: Namespace\nmetadata: {name: old}\n".into(), 1),
        (under_flux(KUSTOMIZATION), volume.replace("Retain", "Delete"), 1),
        (under_flux(KUSTOMIZATION), volume.into(), 0),
        (under_flux(KUSTOMIZATION).with("apps/shop/volume.yaml", volume), format!("{CLAIM}  volumeName: a\n"), 0),
        (under_flux(KUSTOMIZATION), annotated(CLAIM, "kustomize.toolkit.fluxcd.io/prune: disabled"), 0),
        (under_flux(KUSTOMIZATION), annotated(CLAIM, "helm.sh/resource-policy: keep"), 1),
        (under_flux(&KUSTOMIZATION.replace("prune: true", "prune: false")), CLAIM.into(), 0),
        (
            under_flux(KUSTOMIZATION).with("apps/shop/volume.yaml", volume.replace("Retain", "Delete")),
            format!("{CLAIM}  volumeName: a\n"),
            1,
        ),
        (argo(APPLICATION), CLAIM.into(), 1),
        (argo(APPLICATION), annotated(CLAIM, "argocd.argoproj.io/sync-options: Prune=false"), 0),
        (argo(&APPLICATION.replace("prune: true", "selfHeal: true")), CLAIM.into(), 0),
        (Repo::new(), CLAIM.into(), 0),
    ];
    for (number, (repo, object, count)) in cases.into_iter().enumerate() {
        assert_eq!(found(&without(holding(repo, &object), FILE), &[]).len(), count, "case {number}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_new_name_is_a_loss_but_a_new_file_or_a_slip_is_none() {
    let repo = || holding(under_flux(KUSTOMIZATION), CLAIM);
    let renamed = edited(repo(), FILE, "name: data", "name: orders");
    assert_eq!(found(&renamed, &[FILE]), [format!("{FILE}:4 data-loss")]);
    insta::assert_snapshot!(renamed.run(&["--since", "HEAD"]).stdout);
    assert_eq!(found(&without(repo(), FILE).with("cluster/claim.yaml", CLAIM), &[]), NOTHING);
    assert_eq!(found(&edited(repo(), FILE, "name: data", "name: [data"), &[]), NOTHING);
}

#[test]
#[ignore = "needs git"]
fn the_objects_of_a_removed_deployment_go_with_it() {
    let removed =
        |kustomization: &str| without(without(holding(under_flux(kustomization), CLAIM), "apps"), "cluster/shop.yaml");
    assert_eq!(found(&removed(KUSTOMIZATION), &[]), ["cluster/flux-system/gotk-sync.yaml:8 data-loss"]);
    assert_eq!(found(&removed(&format!("{KUSTOMIZATION}  deletionPolicy: Orphan\n")), &[]), NOTHING);
    assert_eq!(found(&removed(&annotated(KUSTOMIZATION, "kustomize.toolkit.fluxcd.io/prune: disabled")), &[]), NOTHING);

    for (claim, count) in [(CLAIM.into(), 1), (annotated(CLAIM, "helm.sh/resource-policy: keep"), 0)] {
        let repo = committed(with_chart(under_flux(RELEASE)).with("chart/templates/claim.yaml", claim));
        assert_eq!(found(&without(repo, "cluster/shop.yaml"), &[]).len(), count);
    }
}

#[test]
#[ignore = "needs git"]
fn an_application_set_deletes_what_it_no_longer_makes() {
    let set = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: apps, namespace: argocd}\nspec:\n  \
               generators:\n  - git: {repoURL: 'https://git.example.com/fleet', revision: HEAD, directories: [{path: apps/*}]}\n  \
               template:\n    metadata: {name: '{{path.basename}}'}\n    spec:\n      project: default\n      \
               source: {repoURL: 'https://git.example.com/fleet', path: '{{path}}'}\n      \
               destination: {server: 'https://kubernetes.default.svc', namespace: shop}\n";
    for (policy, count) in [("", 1), ("  syncPolicy: {preserveResourcesOnDeletion: true}\n", 0)] {
        let repo = Repo::new()
            .with("argo/set.yaml", format!("{set}{policy}"))
            .with("apps/blog/web.yaml", WEB.replace("web", "blog"));
        git(&repo, &["init"]);
        git(&repo, &["remote", "add", "origin", "https://git.example.com/fleet"]);
        assert_eq!(found(&without(holding(repo, CLAIM), "apps/shop"), &[]).len(), count, "{policy}");
    }
}

#[test]
#[ignore = "needs git"]
fn force_gets_past_a_refusal_by_deleting_the_claim() {
    let repo = holding(under_flux(&format!("{KUSTOMIZATION}  force: true\n")), CLAIM);
    assert_eq!(found(&edited(repo, FILE, "2Gi", "1Gi"), &[]), [format!("{FILE}:8 data-loss")]);
}

#[test]
#[ignore = "needs git"]
fn a_comment_accepts_one_loss_and_no_later_one() {
    let repo = holding(under_flux(KUSTOMIZATION).with("apps/shop/logs.yaml", CLAIM.replace("data\n", "logs\n")), CLAIM);
    let repo = edited(
        without(repo, FILE),
        "cluster/shop.yaml",
        "name: shop",
        "name: shop # kubevet: ignore[data-loss] unused",
    );
    assert_eq!(found(&repo, &[]), NOTHING);
    let repo = committed(repo);
    assert!(!repo.run(&["--since", "HEAD"]).stdout.contains("unused-suppression"));
    assert_eq!(found(&without(repo, "apps/shop/logs.yaml"), &[]), ["cluster/shop.yaml:4 data-loss"]);
}

#[test]
#[ignore = "needs git"]
fn a_claim_is_lost_even_if_a_stateful_set_would_make_its_namesake() {
    let set = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: db, namespace: shop}\nspec:\n  \
               selector: {matchLabels: {app: db}}\n  \
               template:\n    metadata: {labels: {app: db}}\n    spec: {containers: [{name: db, image: db}]}\n  \
               volumeClaimTemplates:\n  - metadata: {name: data}\n    \
               spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let repo = under_flux(KUSTOMIZATION).with("apps/shop/db.yaml", set);
    let repo = holding(repo, &CLAIM.replace("name: data", "name: data-db-0"));
    assert_eq!(found(&without(repo, FILE), &[]).len(), 1);
}
