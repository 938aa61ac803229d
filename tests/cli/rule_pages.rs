//! The examples on each rule's page are true.
//!
//! Under `## Bad` and `## Good`, each fenced block is a file. A first line such as `# base/kustomization.yaml` names it.
//! An `sh` block gives the command, and the one under `## Bad` serves both. The files under `## Before` are a commit
//! that both start from, so such a page is tested only where git is.

pub mod wording;

use std::{fs, path::Path};

use serde_json::Value;

use crate::{support::Repo, updates::committed};

fn blocks(section: &str) -> impl Iterator<Item = (&str, &str)> {
    section.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn with_files(repo: Repo, section: &str) -> Repo {
    let files = blocks(section).filter(|(language, _)| !matches!(*language, "sh" | "text"));
    files.enumerate().fold(repo, |repo, (index, (_, text))| {
        let first = text.lines().next().unwrap_or_default();
        let name = first.strip_prefix("# ").filter(|name| name.contains('.') && !name.contains(' '));
        repo.with(name.map_or(format!("{index}.yaml"), str::to_owned), text)
    })
}

pub struct Page {
    id: String,
    text: String,
}

impl Page {
    fn all() -> Vec<Page> {
        Page::read().into_iter().filter(|page| !page.needs_a_commit()).collect()
    }

    pub fn about_updates() -> Vec<Page> {
        Page::read().into_iter().filter(Page::needs_a_commit).collect()
    }

    fn needs_a_commit(&self) -> bool {
        self.text.contains("\n## Before\n")
    }

    /// Sorted by id.
    fn read() -> Vec<Page> {
        let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap();
        let page = |path: &Path| {
            let id = path.file_name()?.to_str()?.strip_suffix(".md")?.to_owned();
            Some(Page { id, text: fs::read_to_string(path).unwrap() })
        };
        let mut pages: Vec<Page> = entries.filter_map(|entry| page(&entry.unwrap().path())).collect();
        pages.sort_by(|a, b| a.id.cmp(&b.id));
        assert!(pages.len() > 30);
        pages
    }

    /// What stands under a heading such as `Bad`.
    fn section(&self, heading: &str) -> &str {
        let Some((_, rest)) = self.text.split_once(&format!("\n## {heading}\n")) else {
            panic!("{}: it needs `## {heading}`", self.id)
        };
        rest.split("\n## ").next().unwrap()
    }

    pub fn findings(&self, heading: &str) -> Vec<Value> {
        let command = |heading| blocks(self.section(heading)).find(|(language, _)| *language == "sh");
        let words = command(heading).or(command("Bad")).map_or("", |(_, text)| text).split_whitespace();
        let mut args: Vec<&str> = words.skip_while(|word| ["kubevet", "check"].contains(word)).collect();
        if self.text.contains("off by default\n") && args.is_empty() {
            args.extend(["--select", &self.id]);
        }
        let start = if self.needs_a_commit() {
            committed(with_files(Repo::new(), self.section("Before")))
        } else {
            Repo::new()
        };
        with_files(start, self.section(heading)).report(&args)["findings"].as_array().unwrap().clone()
    }

    /// What is wrong with the page, if anything.
    pub fn fault(&self) -> Option<String> {
        let is_this = |finding: &Value| finding["rule"].as_str().unwrap().split('/').next() == Some(&self.id);
        let (bad, good) = (self.findings("Bad"), self.findings("Good"));
        if !self.text.starts_with(&format!("# {}\n", self.id)) {
            Some("its title is not its id".into())
        } else if !bad.iter().any(is_this) {
            Some(format!("the bad example gives {bad:?}"))
        } else {
            good.iter()
                .find(|finding| is_this(finding) || finding["severity"] != "note")
                .map(|finding| format!("the good example gives {finding}"))
        }
    }
}

#[test]
fn bad_examples_break_their_rule_and_good_ones_are_silent() {
    let faults: String =
        Page::all().iter().filter_map(|page| Some(format!("{}: {}\n", page.id, page.fault()?))).collect();
    assert!(faults.is_empty(), "{faults}");
}
