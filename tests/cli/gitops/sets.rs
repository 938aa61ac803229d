//! Argo CD's ApplicationSets.

use super::{NOTHING, assert_has, assert_slip, built, edited};
use crate::support::Repo;

const SET: &str = "set.yaml";
const GIT: &str = "git: {repoURL: 'https://git.example.com/shop/deploy', revision: HEAD, ";

/// `generator` is one flow map. The template has `name`, `path` and `namespace`.
fn repo(settings: &str, generator: &str, [name, path, namespace]: [&str; 3]) -> Repo {
    let set = format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all, namespace: argocd}}\nspec:\n{settings}  \
         generators:\n    - {generator}\n  template:\n    metadata:\n      name: '{name}'\n    spec:\n      project: default\n      \
         source:\n        repoURL: https://git.example.com/shop/deploy\n        path: '{path}'\n      \
         destination:\n        name: in-cluster\n        namespace: '{namespace}'\n"
    );
    ["Basket_1", "search", "old"].iter().fold(Repo::new().with(SET, set), |repo, app| {
        let account =
            format!("apiVersion: v1\nkind: ServiceAccount\nmetadata: {{name: {}}}\n", &app.to_lowercase()[..3]);
        repo.with(format!("apps/{app}/account.yaml"), account)
            .with(format!("apps/{app}/app.json"), "{\"team\": {\"name\": \"sales\"}}")
    })
}

/// `namespace/name` of each ServiceAccount.
fn accounts(repo: &Repo) -> Vec<String> {
    assert_eq!(repo.findings(&[]), NOTHING, "{}", repo.run(&[]).stdout);
    let text = built(repo, ".");
    let field = |document: &str, key| document.lines().find_map(|line| line.strip_prefix(key)).unwrap().to_owned();
    let all = text.split("---\n").filter(|it| it.contains("kind: ServiceAccount"));
    all.map(|it| format!("{}/{}", field(it, "  namespace: "), field(it, "  name: "))).collect()
}

fn folders() -> String {
    format!("{GIT}directories: [{{path: 'apps/*'}}, {{path: apps/old, exclude: true}}]}}")
}

const GO: &str = "  goTemplate: true\n";
const LIST: &str =
    "list:\n        elements:\n          - {app: search, stage: test}\n          - {app: old, stage: live}";

#[test]
fn each_generator_gives_its_applications() {
    let by_folder = ["basket-1/bas", "search/sea"];
    assert_eq!(
        accounts(&repo("", &folders(), ["{{path[1]}}", "{{ path }}", "{{path.basenameNormalized}}"])),
        by_folder
    );
    assert_eq!(
        accounts(&repo(
            GO,
            &folders(),
            ["{{index .path.segments 1}}", "{{.path.path}}", "{{.path.basename | normalize}}"]
        )),
        by_folder
    );
    let files = format!("{GIT}files: [{{path: 'apps/s*/app.json'}}], values: {{to: 'x-{{{{team.name}}}}'}}}}");
    assert_eq!(accounts(&repo("", &files, ["{{path.basename}}", "{{path}}", "{{values.to}}"])), ["x-sales/sea"]);
    assert_eq!(accounts(&repo("", LIST, ["{{app}}", "apps/{{app}}", "{{stage}}"])), ["test/sea", "live/old"]);
    let selected = format!("{LIST}\n      selector: {{matchLabels: {{stage: live}}}}");
    assert_eq!(accounts(&repo("", &selected, ["{{app}}", "apps/{{app}}", "{{stage}}"])), ["live/old"]);

    let stages = "{list: {elements: [{stage: a, app: search}, {stage: b, app: old}]}}";
    let matrix = format!("matrix: {{generators: [{stages}, {{{GIT}directories: [{{path: 'apps/{{{{.app}}}}'}}]}}}}]}}");
    assert_eq!(accounts(&repo(GO, &matrix, ["{{.stage}}", "{{.path.path}}", "{{.stage}}"])), ["a/sea", "b/old"]);
    let merge = format!(
        "merge: {{mergeKeys: [app], generators: [{stages}, {{list: {{elements: [{{app: old, stage: c}}]}}}}]}}"
    );
    assert_eq!(accounts(&repo("", &merge, ["{{app}}", "apps/{{app}}", "{{stage}}"])), ["a/sea", "c/old"]);
}

#[test]
fn a_patch_changes_the_template() {
    let patch = format!(
        "{GO}  templatePatch: |\n    {{{{ if eq .stage \"live\" }}}}\n    spec: {{destination: {{namespace: shop}}}}\n    {{{{ end }}}}\n"
    );
    assert_eq!(accounts(&repo(&patch, LIST, ["{{.app}}", "apps/{{.app}}", "{{.stage}}"])), ["test/sea", "shop/old"]);
}

#[test]
fn a_slip_is_reported_once_on_its_own_line() {
    let plain = || repo("", LIST, ["{{app}}", "apps/{{app}}", "{{stage}}"]);
    assert_slip(plain(), SET, "app: old", "app: odl", "missing-file");
    assert_slip(plain(), SET, "stage: live", "stage: Live", "invalid-name");
    assert_slip(plain(), SET, "stage: live", "stgae: live", "template-mismatch");
    assert_slip(plain(), SET, "{{stage}}", "{{stgae}}", "template-mismatch");
    assert_slip(plain(), SET, "{{stage}}", "{{.stage}}", "template-mismatch");
    let go = || repo(GO, &folders(), ["{{.path.basenameNormalized}}", "{{.path.path}}", "shop"]);
    assert_slip(go(), SET, "{{.path.path}}", "{{path}}", "template-mismatch");
    assert_slip(go(), SET, "{{.path.path}}", "{{.path}}", "template-mismatch");
    assert_slip(go(), SET, "'apps/*'", "'aps/*'", "missing-file");
}

#[test]
fn an_action_for_a_later_template_is_left_alone() {
    let notes = "    metadata:\n      annotations: {note: '{{.app.metadata.name | upper}}'}\n";
    let repo = edited(repo("", &folders(), ["{{path[1]}}", "{{path}}", "shop"]), SET, "    metadata:\n", notes);
    let repo = edited(
        repo,
        SET,
        "        path:",
        "        plugin: {env: [{name: A, value: '{{ .Release.Name }}'}]}\n        path:",
    );
    assert_eq!(repo.findings(&[]), NOTHING);
}

#[test]
fn a_generator_that_needs_a_live_system_is_a_gap() {
    let repo = repo("", "clusters: {}", ["{{name}}", "gone/{{name}}", "shop"]);
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_has(&repo.run(&[]).stdout, &["ApplicationSet `all`: a generator of it needs a live system"]);
}
