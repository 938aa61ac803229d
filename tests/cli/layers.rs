//! The source keeps to docs/architecture.md.

use std::{fs, path::Path};

use regex::Regex;

fn sources() -> impl Iterator<Item = (String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).map(move |path| {
        (path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"), fs::read_to_string(&path).unwrap())
    })
}

#[test]
fn a_module_imports_only_from_its_own_group_and_those_above() {
    let groups: Vec<&str> = include_str!("../../src/lib.rs").split("\n\n").collect();
    let group_of = |module: &str| groups.iter().position(|group| group.contains(&format!("mod {module};")));
    let import = Regex::new(r"crate::(\{[^;]*;|\w+)").unwrap();
    let nested = Regex::new(r"::\{[^{}]*\}|::\w+").unwrap();
    let mut count = 0;
    for (path, text) in sources() {
        let Some(own) = group_of(path.split(['/', '.']).next().unwrap()) else { continue };
        for found in import.captures_iter(&text) {
            let outermost = (0..3).fold(found[1].to_owned(), |list, _| nested.replace_all(&list, "").into_owned());
            for module in outermost.split(|c: char| !c.is_alphanumeric()).filter(|name| *name != "testing") {
                count += usize::from(group_of(module).is_some());
                assert!(group_of(module).is_none_or(|other| other <= own), "src/{path} imports {module}");
            }
        }
    }
    assert!(count > 100, "{count}");
}

#[test]
fn only_the_libyaml_wrapper_may_be_unsafe() {
    let allowed: Vec<_> = sources().filter(|(_, text)| text.contains("unsafe_code")).map(|(path, _)| path).collect();
    assert_eq!(allowed, ["yaml/libyaml.rs"]);
}
