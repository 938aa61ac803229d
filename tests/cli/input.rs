//! Which files are read, and what becomes of those that cannot be.

use std::fs;

use crate::{
    projects::{NOTHING, SERVICE, assert_contains, bad_service},
    support::Repo,
};

#[test]
fn folders_are_walked_as_git_sees_them_and_named_paths_are_checked_anyway() {
    let names = [".hidden/a.yml", "b.YAML", "built/c.yaml", "d.local.yaml", "e.txt", ".git/f.yaml"];
    let repo = names
        .iter()
        .fold(Repo::new(), |repo, name| repo.with(name, bad_service()))
        .with(".gitignore", "built/\n*.local.yaml\n");
    let files =
        |args| repo.findings(args).iter().map(|it| it.split(':').next().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(files(&["--select", "unsupported-value"]), names[..2]);
    assert_eq!(files(&["--select", "unsupported-value", "e.txt", "built", "d.local.yaml"]), names[2..5]);
}

#[test]
fn a_gitignore_above_the_repository_does_not_count() {
    let outer = Repo::new().with(".gitignore", "*\n").with("inner/.git/HEAD", "").with("inner/a.yaml", bad_service());
    assert_eq!(outer.command(&[]).current_dir(outer.path().join("inner")).output().unwrap().status.code(), Some(1));
}

#[test]
fn what_is_no_manifest_is_skipped_even_when_named() {
    let repo = Repo::new()
        .with("workflow.yaml", "on: push\njobs: {}\n")
        .with("broken.yaml", "a: [\n")
        .with("empty.yaml", "")
        .with("binary.yaml", [0, 159, 146, 150, 255, 0, 1])
        .with("README.md", format!("# Title\n\n```yaml\n{}---\n{SERVICE}```\n", bad_service()));
    let run = repo.run(&["workflow.yaml", "broken.yaml", "empty.yaml", "binary.yaml", "README.md"]);
    assert_eq!((run.code, run.stdout.trim()), (0, "No manifest found (5 other files skipped)."));
}

#[test]
fn a_broken_document_is_an_error_and_the_others_are_still_checked() {
    let repo = Repo::new()
        .with("a.yaml", format!("{SERVICE}   a: b\n---\njust: words\n---\n{}", bad_service().replace("web", "db")));
    assert_eq!(
        repo.findings(&[]),
        ["a.yaml:12 syntax-error", "a.yaml:14 not-a-manifest", "a.yaml:26 unsupported-value"]
    );
}

#[test]
fn the_report_is_the_same_on_any_number_of_threads() {
    let service = |number: usize| bad_service().replace("name: web", &format!("name: web-{number}"));
    let item = |number: usize| format!("- {}", service(number).trim_end().replace('\n', "\n  ")) + "\n";
    let repo =
        (0..300).fold(Repo::new(), |repo, number| repo.with(format!("{}/{number}.yaml", number % 7), service(number)));
    let repo = repo.with("stream.yaml", (1000..1900).map(|number| service(number) + "---\n").collect::<String>()).with(
        "list.yaml",
        format!("apiVersion: v1\nkind: List\nitems:\n{}", (2000..2200).map(item).collect::<String>()),
    );
    let one = repo.report(&["--jobs", "1"]);
    assert_eq!((&one["summary"]["errors"], &one["summary"]["checked"]), (&1400.into(), &1400.into()));
    assert!(one == repo.report(&["--jobs", "5"]));
}

#[test]
fn findings_past_the_limit_of_a_file_are_counted() {
    let labels: String = (0..1005).map(|number| format!("    bad key {number}: a\n")).collect();
    let repo = Repo::new().with("a.yaml", SERVICE.replace("spec:", &format!("  labels:\n{labels}spec:")));
    let report = repo.report(&[]);
    assert_eq!((report["findings"].as_array().unwrap().len(), &report["summary"]["errors"]), (1000, &1005.into()));
    assert_contains(&repo.run(&["--format", "short"]).stderr, "a.yaml: 5 more findings not shown");
}

#[test]
fn a_file_past_the_size_limit_is_a_finding_and_the_others_are_checked() {
    let repo = Repo::new().with("b.yaml", bad_service());
    fs::File::create(repo.path().join("a.yaml")).unwrap().set_len(600 << 20).unwrap();
    assert_eq!(repo.findings(&[]), ["a.yaml:1 limit-exceeded", "b.yaml:11 unsupported-value"]);
}

#[test]
fn the_deepest_tree_is_checked_on_a_worker_thread() {
    let deep = format!(
        "apiVersion: example.test/v1\nkind: Deep\nmetadata: {{name: a}}\nspec: {}'${{A}}'{}\n",
        "[".repeat(998),
        "]".repeat(998)
    );
    let repo = (0..12).fold(Repo::new(), |repo, number| repo.with(format!("{number}/a.yaml"), &deep));
    assert_eq!(repo.findings(&["--jobs", "2"]), NOTHING);
}

#[cfg(unix)]
mod unix {
    use std::{os::unix::fs::symlink, process::Command};

    use super::*;

    #[test]
    fn links_to_files_are_followed_and_loops_are_not() {
        let repo = Repo::new().with("kept/a.txt", bad_service());
        for (target, link) in
            [("kept/a.txt", "a.yaml"), ("..", "kept/up"), ("loop.yaml", "loop.yaml"), ("gone", "gone.yaml")]
        {
            symlink(target, repo.path().join(link)).unwrap();
        }
        assert_eq!(repo.findings(&[]), ["a.yaml:11 unsupported-value"]);
        assert_contains(&repo.run(&["-v"]).stdout, "Skipped kept/up: a link to a folder");
        assert_eq!(repo.run(&["loop.yaml"]).code, 2);
    }

    #[test]
    fn a_named_pipe_is_never_opened() {
        let repo = Repo::new().with("a.yaml", SERVICE).with("k/kustomization.yaml", "resources: [../x.yaml]");
        assert!(Command::new("mkfifo").arg(repo.path().join("x.yaml")).status().unwrap().success());
        assert_eq!(repo.findings(&[]), ["k/kustomization.yaml:1 missing-file"]);
        assert_contains(&repo.run(&["-v"]).stdout, "Skipped x.yaml: not a regular file");
        assert_contains(&repo.run(&["x.yaml"]).stderr, "x.yaml: cannot be read: it is not a regular file");
    }

    #[test]
    fn a_stream_that_the_shell_names_is_read() {
        let run = Repo::new().run_with_input(&["--format", "short", "/dev/stdin"], bad_service().as_bytes());
        assert_contains(&run.stdout, "stdin:11:15: error[unsupported-value]");
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_need_not_be_utf_8() {
        use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
        let repo = Repo::new().with(OsStr::from_bytes(b"caf\xe9/a.yaml"), bad_service());
        assert_eq!(repo.findings(&[]), ["caf\u{fffd}/a.yaml:11 unsupported-value"]);
    }
}

#[test]
fn a_file_gives_the_same_findings_however_it_is_saved() {
    let clean = std::fs::read_to_string(crate::support::testdata("example/shop.yaml")).unwrap().replace("\r\n", "\n");
    let utf_16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let crlf = clean.replace('\n', "\r\n");
    let forms = [
        format!("\u{feff}{clean}").into_bytes(),
        utf_16(&crlf),
        crlf.into_bytes(),
        clean.replace('\n', " # café ✓\n").into_bytes(),
        format!("{clean}\n  \n---\n---\n# nothing\n").into_bytes(),
        clean.trim_end().into(),
    ];
    let name = "my apps/é [1]/a.yaml";
    let report = |bytes: &[u8], locale: &str| {
        Repo::new().with(name, bytes).command(&["--format", "json"]).env("LC_ALL", locale).output().unwrap().stdout
    };
    let expected = report(clean.as_bytes(), "C");
    assert_contains(&String::from_utf8_lossy(&expected), "except-outside-cidr");
    for form in forms {
        assert_eq!(report(&form, "tr_TR.UTF-8"), expected, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_file_is_read_to_its_end_on_either_side_of_a_page() {
    let padded = |size: usize| format!("{}\n{}", "#".repeat(size - bad_service().len() - 1), bad_service());
    let sizes = [4095, 4096, 4097, 8192, 70_000];
    let repo = sizes.iter().fold(Repo::new(), |repo, &size| repo.with(format!("{size}/a.yaml"), padded(size)));
    let findings = repo.findings(&[]);
    assert!(
        findings.len() == sizes.len() && findings.iter().all(|it| it.ends_with("unsupported-value")),
        "{findings:?}"
    );
}

#[test]
fn a_large_file_on_standard_input_gives_what_a_pipe_gives() {
    let text = format!("{}---\n{}", "# é\n".repeat(1_000_000), bad_service());
    let repo = Repo::new().with("dump", &text);
    let piped = repo.run_with_input(&["-"], text.as_bytes()).stdout;
    assert_contains(&piped, "unsupported-value");
    let redirected = repo.command(&["-"]).stdin(fs::File::open(repo.path().join("dump")).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8(redirected.stdout).unwrap(), piped);
}

#[test]
fn a_comment_ends_at_a_bare_carriage_return() {
    let text = format!("# saved on an old Mac\n{}", bad_service());
    let findings = |text: &str| Repo::new().with("a.yaml", text).findings(&[]);
    assert_eq!(findings(&text).len(), 1);
    assert_eq!(findings(&text.replace('\n', "\r")), findings(&text));
}
