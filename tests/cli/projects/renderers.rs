//! How renderers are run, seen by scripts that stand in for them.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::{Command, Output, Stdio},
    thread,
    time::Duration,
};

use super::{SERVICE, assert_contains, bad_service};
use crate::support::Repo;

const RECORD: &str = "printf '%s\\n' \"$@\" >> \"$RECORD\"";
const HANG: &str = "PATH=/usr/bin:/bin; sleep 600 & echo $! > \"$RECORD.new\"; mv \"$RECORD.new\" \"$RECORD\"; wait";

struct Rig {
    repo: Repo,
    programs: Repo,
}

impl Rig {
    fn new(repo: Repo, script: &str) -> Rig {
        let programs = Repo::new();
        // A script that this process wrote could still be open in another test's fork, and then cannot be run.
        let install = "for name in kustomize helm; do printf '#!/bin/sh\\n%s\\n' \"$1\" > $name; chmod +x $name; done";
        assert!(
            Command::new("sh")
                .args(["-c", install, "sh", script])
                .current_dir(programs.path())
                .status()
                .unwrap()
                .success()
        );
        Rig { repo, programs }
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = self.repo.command(args);
        command.env("PATH", self.programs.path()).env("RECORD", self.programs.path().join("record"));
        command
    }

    fn run(&self, args: &[&str]) -> (i32, String) {
        said(self.command(args).output().unwrap())
    }

    fn record(&self) -> Option<String> {
        fs::read_to_string(self.programs.path().join("record")).ok()
    }

    fn assert_child_ends(&self) {
        let pid = self.record().unwrap();
        wait_until("the renderer's child has ended", || {
            let state = fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
            state.is_ok_and(|state| state.contains(") Z ")) || !signal("0", pid.trim())
        });
    }
}

fn said(output: Output) -> (i32, String) {
    (output.status.code().unwrap_or(-1), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn signal(name: &str, pid: &str) -> bool {
    Command::new("sh")
        .args(["-c", "kill -s \"$0\" \"$1\"", name, pid])
        .stderr(Stdio::null())
        .status()
        .unwrap()
        .success()
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    assert!(
        (0..6000).any(|_| is_so() || {
            thread::sleep(Duration::from_millis(10));
            false
        }),
        "never true: {what}"
    );
}

fn chart() -> Repo {
    Repo::new().with("app/Chart.yaml", "name: a\n").with("app/templates/a.yaml", bad_service())
}

#[test]
fn no_program_is_run_for_an_overlay() {
    let repo =
        Repo::new().with("kustomization.yaml", "resources: [a.yaml]\nhelmCharts: [{name: a, repo: 'oci://a.test'}]");
    let rig = Rig::new(repo.with("a.yaml", bad_service()), RECORD);
    assert_eq!((rig.run(&[]).0, rig.record()), (1, None));
}

#[test]
fn a_kustomization_cannot_pass_helm_a_flag() {
    let charts =
        "helmGlobals: {chartHome: .}\nhelmCharts: [{name: app, releaseName: --post-renderer=x, namespace: --a}]";
    let rig = Rig::new(chart().with("kustomization.yaml", charts).with("app/values.yaml", ""), RECORD);
    rig.run(&["build"]);
    let record = rig.record().unwrap();
    assert_contains(&record, "\n--namespace=--a\n");
    assert_contains(&record, "\n--\n--post-renderer=x\n");
}

#[test]
fn helm_is_kept_from_fetching_a_schema() {
    for (schema, is_skipped) in [(r#"{"$ref": "https://example.test/a"}"#, true), (r#"{"type": "object"}"#, false)] {
        let rig = Rig::new(Repo::new().with("Chart.yaml", "name: a\n").with("values.schema.json", schema), RECORD);
        rig.run(&[]);
        assert_eq!(rig.record().unwrap().contains("--skip-schema-validation"), is_skipped);
    }
}

#[test]
fn a_folders_name_reaches_the_renderer_as_one_absolute_argument() {
    let folder = "--help; $(touch x) 'a'";
    let repo = Repo::new().with(format!("{folder}/Chart.yaml"), "name: a");
    let rig = Rig::new(repo.with(format!("{folder}/templates/a.yaml"), SERVICE), RECORD);
    assert_eq!(rig.run(&[]).0, 0);
    let absolute = rig.repo.path().canonicalize().unwrap().join(folder);
    assert_eq!(rig.record().unwrap().lines().nth(2), absolute.to_str());
}

#[test]
fn a_missing_renderer_is_named_and_one_in_the_repository_is_not_run() {
    let repo = chart().with("helm", "#!/bin/sh\n: > ran\n");
    fs::set_permissions(repo.path().join("helm"), fs::Permissions::from_mode(0o755)).unwrap();
    let run = |args| said(repo.command(args).env("PATH", ".:").output().unwrap());
    let (code, said) = run(&[]);
    assert_contains(&said, "Not rendered: app: `helm` is not installed");
    assert_eq!((code, run(&["--render", "always"]).0, repo.path().join("ran").exists()), (1, 2, false));
}

#[test]
fn a_renderer_that_hangs_is_ended_and_named() {
    let rig = Rig::new(chart().with(".kubevet.yaml", "render-timeout: 2"), HANG);
    let (code, said) = rig.run(&[]);
    assert_contains(&said, "app: `helm` was ended after 2 s");
    assert_contains(&said, "unsupported-value");
    assert_eq!(code, 2);
    rig.assert_child_ends();
}

#[test]
fn an_interrupt_leaves_no_child() {
    let rig = Rig::new(chart(), HANG);
    let mut kubevet = rig.command(&[]).stdout(Stdio::null()).spawn().unwrap();
    wait_until("the renderer has started", || rig.record().is_some());
    assert!(signal("INT", &kubevet.id().to_string()));
    assert_eq!(kubevet.wait().unwrap().code(), None);
    rig.assert_child_ends();
}

#[test]
fn a_file_that_vanishes_during_the_run_is_named() {
    let rig = Rig::new(chart().with("other.yaml", bad_service()), "PATH=/usr/bin:/bin; rm app/templates/a.yaml");
    let (code, said) = rig.run(&[]);
    assert_contains(&said, "app/templates/a.yaml: cannot be read: no such file");
    assert_contains(&said, "other.yaml:11");
    assert_eq!(code, 2);
}
