//! Runs the commands of docs/migration.md.

use std::{env, fs, path::Path, process::Command};

use crate::support::{Repo, documented, testdata};

#[test]
fn each_command_of_the_guide_prints_what_the_guide_shows() {
    let files = fs::read_dir(testdata("migration")).unwrap().map(|entry| entry.unwrap());
    let repo = files.fold(Repo::new(), |repo, file| repo.with(file.file_name(), fs::read(file.path()).unwrap()));
    let folder = Path::new(env!("CARGO_BIN_EXE_kubevet")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), env::var("PATH").unwrap());
    let sessions = format!("\n{}", documented("migration", "console").concat());
    let steps: Vec<&str> = sessions.split("\n$ ").skip(1).collect();
    assert!(steps.len() > 5);
    for step in steps {
        let (command, shown) =
            if step.contains("<< 'END'") { (step, "") } else { step.split_once('\n').unwrap_or((step, "")) };
        let output =
            Command::new("sh").args(["-c", command]).env("PATH", &path).current_dir(repo.path()).output().unwrap();
        let (printed, errors) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        assert_eq!(errors, "", "{command}");
        let mut lines = printed.lines();
        for line in shown.lines().filter(|line| line.trim() != "…") {
            assert!(lines.any(|own| own == line), "{command} does not print `{line}`:\n{printed}");
        }
    }
}
