//! `kubevet build`. CI compares the overlays of `testdata/kustomize` with the real Kustomize.

use super::{append, project};
use crate::{
    projects::{NOTHING, SERVICE, assert_contains},
    support::{Repo, testdata},
};

fn built(folder: &str, args: &[&str]) -> String {
    let run = Repo::new().run(&[&["build", testdata(folder).to_str().unwrap()], args].concat());
    assert_eq!((run.code, &*run.stderr), (0, ""));
    run.stdout
}

#[test]
fn overlays_are_built_as_kustomize_builds_them() {
    insta::assert_snapshot!("prod", built("kustomize/prod", &[]));
    insta::assert_snapshot!("dev", built("kustomize/dev", &[]));
    let folders = ["kustomize/prod", "kustomize/dev"].map(testdata);
    assert_eq!(Repo::new().findings(&folders.each_ref().map(|folder| folder.to_str().unwrap())), NOTHING);
}

#[test]
fn a_gap_or_a_fault_is_named_and_nothing_is_printed() {
    let remote =
        append(project(), "base/kustomization.yaml", "- https://me:hunter2@example.test/a?ref=v1&token=hunter2\n");
    let run = remote.run(&["build", "prod"]);
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert_contains(&run.stderr, "base/kustomization.yaml:4:3: the build has a gap: `<hidden>` is remote");
    let remote = append(project(), "base/kustomization.yaml", "- https://example.test/a?ref=v1\n");
    assert_contains(&remote.run(&["build", "prod"]).stderr, "`https://example.test/a?ref=v1` is remote");
    let run =
        append(project(), "prod/kustomization.yaml", "replicas: [{name: wbe, count: 1}]\n").run(&["build", "prod"]);
    assert_eq!((run.code, &*run.stdout), (1, ""));
    assert_contains(
        &run.stderr,
        "prod/kustomization.yaml:7:19: no workload is named `wbe`\n help: did you mean `web`?",
    );
    for args in [&["build"][..], &["build", "missing"], &["build", "prod", "--release", "a"]] {
        assert_eq!(project().run(args).code, 2, "{args:?}");
    }
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let build = |bytes: Vec<u8>| {
        let repo = Repo::new().with("kustomization.yaml", "\u{feff}resources:\r\n- a.yaml\r\n").with("a.yaml", bytes);
        repo.run(&["build"]).stdout
    };
    let utf_16 = format!("\u{feff}{SERVICE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = build(SERVICE.into());
    assert_contains(&clean, "protocol: TCP");
    assert_eq!([build(format!("---\n{SERVICE}---\n").replace('\n', "\r\n").into()), build(utf_16)], [&*clean, &*clean]);
}

#[test]
fn a_file_that_is_no_text_becomes_binary_data() {
    let repo = Repo::new()
        .with("kustomization.yaml", "configMapGenerator: [{name: a, files: [b]}]")
        .with("b", [0xff, 0xfe, 0]);
    assert_contains(&repo.run(&["build"]).stdout, "binaryData:\n  b: //4A\n");
}

#[test]
fn a_chart_is_rendered_alone_or_for_a_kustomization() {
    assert_contains(
        &built("kustomize/charted", &[]),
        "  name: a-fast\n  namespace: shop\nspec:\n  ports:\n  - port: 6380\n",
    );
    let values = Repo::new().with("a.yaml", "port: 1");
    let values = values.path().join("a.yaml");
    let args = ["--release", "b", "--namespace", "c", "--values", values.to_str().unwrap()];
    assert_contains(
        &built("kustomize/charted/charts/cache", &args),
        "  name: b\n  namespace: c\nspec:\n  ports:\n  - port: 1\n",
    );
}
