//! The words of the findings, in snapshots, so that a change of wording shows in review.
//!
//! They hold no places and no snippets. After a change, run the tests with `INSTA_UPDATE=always` and read the diff.

use std::fs;

use serde_json::Value;

use super::Page;
use crate::support::{Repo, testdata};

pub fn words(findings: &[Value]) -> String {
    let mut words = String::new();
    for finding in findings {
        let [severity, rule, message] = ["severity", "rule", "message"].map(|key| finding[key].as_str().unwrap());
        words += &format!("{severity}[{rule}] {message}\n");
        let labels = finding["related"].as_array().into_iter().flatten().filter_map(|it| it["message"].as_str());
        words.extend(labels.map(|label| format!("  label: {label}\n")));
        words.extend(finding["help"].as_str().map(|help| format!("  help: {help}\n")));
    }
    words
}

/// One snapshot for each file in a folder of `testdata`.
fn assert_cases(folder: &str, args: &[&str]) {
    for path in fs::read_dir(testdata(folder)).unwrap().map(|entry| entry.unwrap().path()) {
        let report = Repo::new().with("a.yaml", fs::read(&path).unwrap()).report(args);
        let name = format!("{folder}-{}", path.file_stem().unwrap().display());
        insta::assert_snapshot!(name, words(report["findings"].as_array().unwrap()));
    }
}

#[test]
fn bad_examples() {
    let pages: Vec<_> =
        Page::all().iter().map(|page| format!("# {}\n{}", page.id, words(&page.findings("Bad")))).collect();
    insta::assert_snapshot!(pages.join("\n"));
}

#[test]
fn kinds() {
    assert_cases("kinds", &["--kubernetes-version", "1.34"]);
}

#[test]
fn warnings() {
    assert_cases("warnings", &[]);
}
