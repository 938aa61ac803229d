mod build;
mod gaps;
mod idle;

use super::{DEPLOYMENT, NOTHING, SERVICE, assert_contains, bad_service, only_finding, places};
use crate::support::Repo;

const IMAGE_PATCH: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - name: web
        image: web:2
";

/// A base with no image, and two overlays that complete it.
fn project() -> Repo {
    let overlay =
        |name| format!("resources:\n- ../base\nnamePrefix: {name}-\nnamespace: {name}\npatches:\n- path: image.yaml\n");
    Repo::new()
        .with("base/kustomization.yaml", "resources:\n- deployment.yaml\n- service.yaml\n")
        .with("base/deployment.yaml", DEPLOYMENT.replace("        image: web:1\n", ""))
        .with("base/service.yaml", SERVICE)
        .with("dev/kustomization.yaml", overlay("dev"))
        .with("dev/image.yaml", IMAGE_PATCH)
        .with("prod/kustomization.yaml", overlay("prod"))
        .with("prod/image.yaml", IMAGE_PATCH)
}

fn append(repo: Repo, name: &str, text: &str) -> Repo {
    let whole = repo.read(name) + text;
    repo.with(name, whole)
}

#[test]
fn faults_sit_on_the_line_that_set_them() {
    let args = &["--render", "always"];
    assert_contains(&project().run(&[]).stdout, "2 rendered");
    assert_eq!(project().findings(args), NOTHING);
    let in_base = project().with("base/service.yaml", bad_service());
    assert_eq!(in_base.findings(args), ["base/service.yaml:11 unsupported-value"]);
    let in_patch = append(project(), "prod/image.yaml", "        imagePullPolicy: always\n");
    assert_eq!(in_patch.findings(args), ["prod/image.yaml:11 unsupported-value"]);
    let misspelt = append(project(), "prod/image.yaml", "        workingDri: /\n");
    assert_eq!(misspelt.findings(args), ["prod/image.yaml:11 unknown-field"]);
    let inline = "- patch: |-\n    apiVersion: v1\n    kind: Service\n    metadata: {name: web}\n    spec:\n      type: Nodeport\n";
    let inline = append(project(), "dev/kustomization.yaml", inline);
    assert_eq!(inline.findings(args), ["dev/kustomization.yaml:12 unsupported-value"]);
    let unparsable = append(project(), "base/service.yaml", "   targetPort: 80\n");
    assert_eq!(unparsable.findings(args), ["base/service.yaml:12 syntax-error"]);
    let mistyped = append(project(), "prod/image.yaml", "        env: 3\n");
    assert_eq!(mistyped.findings(args), ["prod/image.yaml:11 wrong-type"]);

    let mended = "- target: {kind: Service}\n  patch: '- {op: replace, path: /spec/ports/0/protocol, value: TCP}'\n";
    let mended = append(append(in_base, "dev/kustomization.yaml", mended), "prod/kustomization.yaml", mended);
    assert_eq!(mended.findings(args), NOTHING);
}

#[test]
fn a_finding_in_a_patch_names_the_resource_too() {
    let repo = append(project(), "prod/image.yaml", "        imagePullPolicy: always\n");
    let finding = only_finding(&repo, &[]);
    assert_eq!(places(&finding), ["prod/image.yaml:11", "base/deployment.yaml:15"]);
    assert_eq!((&finding["object"], &finding["column"]), (&"Deployment/web".into(), &26.into()));
}

#[test]
fn json_patches_and_the_kustomizations_own_fields_are_traced() {
    let with = |text: &str| append(project(), "prod/kustomization.yaml", text);
    let operations =
        |text: &str| with("- {path: ops.yaml, target: {kind: Service, name: w.*}}\n").with("prod/ops.yaml", text);
    let added = operations("- op: add\n  path: /spec/ports/0\n  value:\n    name: admin\n    port: 70000\n");
    assert_eq!(added.findings(&[]), ["prod/ops.yaml:5 port-range"]);
    let removed = operations("- op: remove\n  path: /spec/ports/0/port\n");
    assert_eq!(removed.findings(&[]), ["prod/ops.yaml:2 required-field"]);
    assert_eq!(with("labels:\n- pairs:\n    tier: a b\n").findings(&[]), ["prod/kustomization.yaml:9 invalid-label"]);
    assert_eq!(with("replicas:\n- name: web\n  count: -1\n").findings(&[]), ["prod/kustomization.yaml:9 out-of-range"]);
    let generated = with("configMapGenerator:\n- name: settings\n  literals:\n  - a=1\n  - b/c=2\n");
    assert_eq!(places(&only_finding(&generated, &[]))[0], "prod/kustomization.yaml:11");
    let namespace = project()
        .with("dev/kustomization.yaml", "resources: [../base]\nnamespace: Dev\npatches: [{path: image.yaml}]\n");
    assert_eq!(namespace.findings(&[]), ["dev/kustomization.yaml:2 invalid-name"]);
}

#[test]
fn a_replaced_value_sits_on_the_line_of_its_source() {
    let copying = |kind: &str, field: &str| {
        let source = format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: a}}\n{field}:\n  protocol: hunter2\n");
        let replacement = format!(
            "- source.yaml\nreplacements:\n- source: {{kind: {kind}, fieldPath: {field}.protocol}}\n  \
             targets: [{{select: {{kind: Service}}, fieldPaths: [spec.ports.0.protocol]}}]\n"
        );
        append(project(), "base/kustomization.yaml", &replacement).with("base/source.yaml", source)
    };
    assert_eq!(
        places(&only_finding(&copying("ConfigMap", "data"), &[])),
        ["base/source.yaml:5", "base/service.yaml:11"]
    );
    let run = copying("Secret", "stringData").run(&[]);
    assert!(run.code == 1 && !run.stdout.contains("hunter2"), "{}", run.stdout);
}

#[test]
fn a_key_that_a_patch_or_a_kustomization_sets_twice_is_found() {
    let in_patch = append(project(), "prod/image.yaml", "        image: web:3\n");
    assert_eq!(in_patch.findings(&[]), ["prod/image.yaml:11 duplicate-key"]);
    let in_kustomization = append(project(), "prod/kustomization.yaml", "namespace: live\n");
    assert_eq!(in_kustomization.findings(&[]), ["prod/kustomization.yaml:7 duplicate-key"]);
}

#[test]
fn a_base_that_an_overlay_leaves_incomplete_is_an_error() {
    let repo = project().with("dev/kustomization.yaml", "resources: [../base]\n").with("dev/image.yaml", "");
    assert_eq!(repo.findings(&[]), ["base/deployment.yaml:15 required-field"]);
}

#[test]
fn a_component_is_judged_through_its_users_and_may_use_files_from_outside() {
    let repo = append(project(), "prod/kustomization.yaml", "components: [../parts/pull]\n")
        .with("parts/pull/kustomization.yaml", "kind: Component\npatches:\n- path: ../pull.yaml\n")
        .with("parts/pull.yaml", IMAGE_PATCH.replace("image: web:2", "imagePullPolicy: always"));
    assert_eq!(repo.findings(&["--render", "always"]), ["parts/pull.yaml:10 unsupported-value"]);
    assert_eq!(repo.findings(&["dev"]), NOTHING);
}

#[test]
fn one_changed_file_renders_only_the_overlays_that_use_it() {
    let repo = project().with("base/service.yaml", bad_service());
    assert_contains(&repo.run(&["prod/image.yaml"]).stdout, "1 rendered");
    assert_contains(&repo.run(&["base/deployment.yaml"]).stdout, "2 rendered");
    let whole = repo.report(&[])["findings"].clone();
    for path in ["prod/image.yaml", "dev", "base/kustomization.yaml"] {
        assert_eq!(repo.report(&[path])["findings"], whole, "{path}");
    }
}

#[test]
fn a_failing_build_is_one_error_in_the_kustomization() {
    let no_target = project().with("prod/image.yaml", IMAGE_PATCH.replacen("name: web", "name: wbe", 1));
    let finding = only_finding(&no_target, &[]);
    assert_eq!(
        (places(&finding), &finding["rule"]),
        (
            vec!["prod/kustomization.yaml:6".into(), "prod/image.yaml:4".into(), "base/deployment.yaml:4".into()],
            &"render-failed".into()
        )
    );
    let twice = append(project(), "base/kustomization.yaml", "- copy.yaml\n").with("base/copy.yaml", SERVICE);
    assert_eq!(twice.findings(&[]), ["base/kustomization.yaml:4 render-failed"]);
    let unknown_key = append(project(), "base/kustomization.yaml", "colour: red\n");
    assert_eq!(unknown_key.findings(&[]), ["base/kustomization.yaml:4 render-failed"]);
    let repeated_key = append(project(), "base/service.yaml", "    port: 81\n");
    assert_eq!(repeated_key.findings(&[]), ["base/service.yaml:12 render-failed"]);
    let cycle =
        Repo::new().with("a/kustomization.yaml", "resources: [../b]").with("b/kustomization.yaml", "resources: [../a]");
    assert_contains(only_finding(&cycle, &[])["message"].as_str().unwrap(), "cycle");
}

#[test]
fn a_failing_build_shows_no_data_of_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {key: old}\n";
    let patch = "resources: [a.yaml]\npatches:\n- path: b.yaml\n";
    let repo = Repo::new()
        .with("kustomization.yaml", patch)
        .with("a.yaml", secret)
        .with("b.yaml", "stringData: {key: hunter2}\n");
    let run = repo.run(&["--format", "json"]);
    assert!(run.code == 1 && !run.stdout.contains("hunter2"), "{}", run.stdout);
}

#[test]
fn a_fault_in_a_base_or_patch_is_fixed_in_its_file() {
    let repo = append(project(), "prod/image.yaml", "        imagePullPolicy: always\n")
        .with("base/service.yaml", bad_service());
    assert_eq!(repo.run(&["--fix"]).code, 0);
    assert_eq!(repo.read("base/service.yaml"), SERVICE);
    assert!(repo.read("prod/image.yaml").ends_with("imagePullPolicy: Always\n"));
}

#[test]
fn variables_are_filled_in_after_the_build() {
    let repo = project().with("base/service.yaml", SERVICE.replace("80", "${PORT}"));
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_eq!(
        repo.with(".kubevet.yaml", "variables: {PORT: 70000}").findings(&[]),
        ["base/service.yaml:10 port-range"]
    );
}

#[test]
fn a_comment_in_a_base_suppresses_its_finding_in_every_overlay() {
    let comment = "  # kubevet: ignore[unsupported-value]\n";
    assert_eq!(
        project().with("base/service.yaml", bad_service().replace("tcp\n", &format!("tcp{comment}"))).findings(&[]),
        NOTHING
    );
    let unused = project().with("base/service.yaml", SERVICE.replace("TCP\n", &format!("TCP{comment}")));
    assert_eq!(unused.findings(&[]), ["base/service.yaml:11 unused-suppression"]);
}

#[test]
fn a_missing_file_is_one_error_on_its_entry() {
    let repo = project().with("base/kustomization.yaml", "resources:\n- deployment.yaml\n- service.yml\n");
    let finding = only_finding(&repo, &[]);
    assert_eq!(places(&finding), ["base/kustomization.yaml:3"]);
    assert_eq!((&finding["rule"], &finding["help"]), (&"missing-file".into(), &"did you mean `service.yaml`?".into()));
}

#[test]
fn files_that_no_build_makes_objects_of_are_not_held_to_be_whole() {
    let kustomization = "resources: [a.yaml]\n#- whole.yaml\n#patches:\n#- path: patches/off.yaml\nconfigMapGenerator: [{name: a, files: [b=data.yaml]}]\n";
    let repo =
        Repo::new().with("kustomization.yaml", kustomization).with("a.yaml", SERVICE).with("data.yaml", bad_service());
    let repo = repo
        .with("patches/off.yaml", bad_service())
        .with("whole.yaml", IMAGE_PATCH)
        .with("patches/image.yaml", IMAGE_PATCH);
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_contains(
        &repo.run(&["-v"]).stdout,
        "Skipped patches/off.yaml: a patch that is commented out of its kustomization",
    );
    assert_eq!(
        repo.with("extra/whole.yaml", SERVICE.replace("    port: 80\n", "")).findings(&[]),
        ["extra/whole.yaml:9 required-field"]
    );
}

#[test]
fn text_on_standard_input_is_checked_in_its_files_role() {
    let (repo, args) = (project(), ["--format", "short", "--stdin-filename", "prod/image.yaml", "-"]);
    let run = repo.run_with_input(&args, format!("{IMAGE_PATCH}        imagePullPolicy: always\n").as_bytes());
    assert_eq!(
        run.stdout.lines().map(|line| line.split(": ").next().unwrap()).collect::<Vec<_>>(),
        ["prod/image.yaml:11:26"]
    );
}
