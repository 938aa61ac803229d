//! `--fix`, `--unsafe-fixes` and `--diff`.

mod meaning;
mod projects;
mod targets;

use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Repo, testdata};

const ALL: &[&str] = &["--fix", "--unsafe-fixes"];

fn faulty() -> String {
    fs::read_to_string(testdata("fixes/faulty.yaml")).unwrap()
}

fn policy(ports: &str) -> String {
    let head = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: a}\n";
    format!("{head}spec:\n  podSelector: {{}} # é😀\n  ingress:\n  - ports: [{ports}]\n")
}

fn fixed(text: impl AsRef<[u8]>, args: &[&str]) -> Vec<u8> {
    let repo = Repo::new().with("a.yaml", text);
    let read_after_run = || {
        assert!(repo.run(args).code < 2);
        fs::read(repo.path().join("a.yaml")).unwrap()
    };
    let once = read_after_run();
    assert_eq!(once, read_after_run(), "a second run changed the file");
    once
}

#[track_caller]
fn assert_fixes(before: &str, args: &[&str], after: &str) {
    assert_eq!(String::from_utf8(fixed(before, args)).unwrap(), after);
}

#[test]
fn diff_shows_the_safe_fixes_and_writes_nothing() {
    let repo = Repo::new().with("a.yaml", faulty());
    let run = repo.run(&["--diff"]);
    assert_eq!((run.code, repo.read("a.yaml")), (1, faulty()));
    assert_snapshot!(run.stdout);
    assert!(repo.run(&["--fix"]).stdout.contains("Fixed 6 findings. 5 can be fixed with --fix --unsafe-fixes."));
    let again = repo.run(&["--diff"]);
    assert_eq!((again.code, &*again.stdout), (0, ""));
}

#[test]
fn all_fixes_together_leave_no_error() {
    let repo = Repo::new().with("a.yaml", faulty());
    let run = repo.run(ALL);
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert_snapshot!(repo.read("a.yaml"));
}

#[test]
fn line_ends_and_encodings_stay() {
    let clean = String::from_utf8(fixed(faulty() + "# é😀", ALL)).unwrap();
    let savers: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in savers {
        assert_eq!(fixed(save(&(faulty() + "# é😀")), ALL), save(&clean));
    }
}

#[test]
fn json_stays_json() {
    let ingress = |version: &str, backend: &str, path: serde_json::Value| {
        let spec = json!({"rules": [{"http": {"paths": [path]}}], backend: {"resource": {"kind": "A", "name": "a"}}});
        json!({"apiVersion": version, "kind": "Ingress", "metadata": {"name": "a"}, "spec": spec})
    };
    let old = ingress("extensions/v1beta1", "backend", json!({"backend": {"serviceName": "a", "servicePort": 80}}));
    let service = json!({"service": {"name": "a", "port": {"number": 80}}});
    let new = ingress(
        "networking.k8s.io/v1",
        "defaultBackend",
        json!({"pathType": "ImplementationSpecific", "backend": service}),
    );
    for text in [format!("{old}"), format!("{old:#}")] {
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&fixed(text, ALL)).unwrap(), new);
    }
}

#[test]
fn a_fix_that_would_add_an_error_is_dropped_alone() {
    let before = policy("{port: '1'}, {port: '99999'}, {port: '2', protocol: tcp}, {prot: 0}");
    assert_fixes(&before, ALL, &policy("{port: 1}, {port: '99999'}, {port: 2, protocol: TCP}, {prot: 0}"));
    let run = Repo::new().with("a.yaml", before).run(ALL);
    assert!(!run.stdout.contains("can be fixed") && run.stderr.starts_with("Left 1 finding unfixed"), "{}", run.stderr);
}

#[test]
fn a_suppressed_finding_is_not_fixed_and_stays_suppressed() {
    let before = policy("{protocol: tcp}").replace("podSelector: {} # é😀", "# kubevet: ignore[unsupported-value]");
    assert_fixes(&before, &["--fix"], &before.replace("spec:\n", "spec:\n  podSelector: {}\n"));
}

#[test]
fn a_file_that_cannot_be_read_back_is_named_and_left() {
    let fixable = policy("{protocol: tcp}");
    let broken = format!("{fixable}---\napiVersion: v1\nkind: [\n").into_bytes();
    for text in [broken, [fixable.as_bytes(), b"# \xff\n"].concat()] {
        let repo = Repo::new().with("a.yaml", &text);
        let run = repo.run(&["--fix"]);
        assert!(run.code == 1 && run.stderr.starts_with("a.yaml: not fixed: "), "{}", run.stderr);
        assert_eq!(fs::read(repo.path().join("a.yaml")).unwrap(), text);
    }
}

#[test]
fn standard_input_comes_back_on_standard_output() {
    let repo = Repo::new().with("a.yaml", policy("{protocol: udp}"));
    let run = repo.run_with_input(&["--fix", "--stdin-filename", "a.yaml"], policy("{protocol: tcp}").as_bytes());
    assert_eq!((run.code, run.stdout), (0, policy("{protocol: TCP}")));
    assert!(run.stderr.contains("Fixed 1 finding."));
    assert_eq!(repo.read("a.yaml"), policy("{protocol: udp}"));
    for unfixable in ["services: {}", "\u{feff}apiVersion: v1\r\nkind: [", &policy("{port: 0}")] {
        assert_eq!(repo.run_with_input(&["--fix", "-"], unfixable.as_bytes()).stdout, unfixable);
    }
}

#[test]
fn a_read_only_file_is_named_and_the_others_are_fixed() {
    let repo = Repo::new().with("a.yaml", policy("{protocol: tcp}")).with("b.yaml", policy("{protocol: udp}"));
    let mut permissions = fs::metadata(repo.path().join("a.yaml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(repo.path().join("a.yaml"), permissions).unwrap();
    let run = repo.run(&["--fix"]);
    assert_eq!((run.code, &*run.stderr), (2, "error: a.yaml: not fixed: it is read-only\n"));
    assert_eq!([repo.read("a.yaml"), repo.read("b.yaml")], [policy("{protocol: tcp}"), policy("{protocol: UDP}")]);
}

#[cfg(unix)]
#[test]
fn the_mode_and_a_link_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let repo = Repo::new().with("target.txt", policy("{protocol: tcp}"));
    let (target, link) = (repo.path().join("target.txt"), repo.path().join("a.yaml"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o751)).unwrap();
    symlink("target.txt", &link).unwrap();
    assert_eq!(repo.run(&["--fix", "a.yaml"]).code, 0);
    assert_eq!(repo.read("target.txt"), policy("{protocol: TCP}"));
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o751);
}

/// A limit on the size of files fails a write halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_file_whole() {
    let text = policy("{protocol: tcp}") + &"# padding\n".repeat(1000);
    let repo = Repo::new().with("net/a.yaml", &text);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 2; exec \"$0\" --fix", env!("CARGO_BIN_EXE_kubevet")]);
    let output = limited.current_dir(repo.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"error: net/a.yaml: not fixed: "));
    assert_eq!(repo.read("net/a.yaml"), text);
    assert_eq!(fs::read_dir(repo.path().join("net")).unwrap().count(), 1);
}
