//! The examples on each rule's page are true.
//!
//! Under `## Bad` and `## Good`, each fenced block is a file. A first line such as `# base/kustomization.yaml` names it.
//! An `sh` block gives the command, and the one under `## Bad` serves both.

use std::{fs, path::Path};

use crate::support::Repo;

fn blocks(section: &str) -> impl Iterator<Item = (&str, &str)> {
    section.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn repo_of(section: &str) -> Repo {
    let files = blocks(section).filter(|(language, _)| !matches!(*language, "sh" | "text"));
    files.enumerate().fold(Repo::new(), |repo, (index, (_, text))| {
        let first = text.lines().next().unwrap_or_default();
        let name = first.strip_prefix("# ").filter(|name| name.contains('.') && !name.contains(' '));
        repo.with(name.map_or(format!("{index}.yaml"), str::to_owned), text)
    })
}

/// What is wrong with a page, if anything.
fn fault(id: &str, page: &str) -> Option<String> {
    let Some((bad, good)) = page.split_once("\n## Bad\n").and_then(|(_, rest)| rest.split_once("\n## Good\n")) else {
        return Some("it needs `## Bad` and `## Good`".into());
    };
    let good = good.split("\n## ").next().unwrap();
    let command = |section| blocks(section).find(|(language, _)| *language == "sh").map(|(_, text)| text);
    let run = |section| {
        let words = command(section).or(command(bad)).unwrap_or_default().split_whitespace();
        let mut args: Vec<&str> = words.skip_while(|word| ["kubevet", "check"].contains(word)).collect();
        if page.contains("off by default\n") && args.is_empty() {
            args.extend(["--select", id]);
        }
        repo_of(section).report(&args)["findings"].as_array().unwrap().clone()
    };
    let is_this = |finding: &serde_json::Value| finding["rule"].as_str().unwrap().split('/').next() == Some(id);
    let (bad, good) = (run(bad), run(good));
    if !page.starts_with(&format!("# {id}\n")) {
        Some("its title is not its id".into())
    } else if !bad.iter().any(is_this) {
        Some(format!("the bad example gives {bad:?}"))
    } else {
        good.iter()
            .find(|finding| is_this(finding) || finding["severity"] != "note")
            .map(|finding| format!("the good example gives {finding}"))
    }
}

#[test]
fn bad_examples_break_their_rule_and_good_ones_are_silent() {
    let pages =
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<_> = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect();
    assert!(pages.len() > 30);
    let faults = pages.iter().filter_map(|path| {
        let id = path.file_stem()?.to_str()?;
        Some(format!("{id}: {}\n", fault(id, &fs::read_to_string(path).unwrap())?))
    });
    let faults: String = faults.collect();
    assert!(faults.is_empty(), "{faults}");
}
