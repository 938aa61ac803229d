//! Turns the pages in `rules/` into the `Rule` enum, so that no rule lacks a page and no page a rule.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut ids = Vec::new();
    for entry in fs::read_dir("rules")? {
        ids.extend(entry?.file_name().to_string_lossy().strip_suffix(".md").map(str::to_owned));
    }
    ids.sort();
    let mut rows = String::new();
    for id in &ids {
        let page = fs::read_to_string(format!("rules/{id}.md"))?;
        let stated = page.lines().find_map(|line| line.strip_prefix("Severity: "));
        let stated = stated.ok_or(format!("rules/{id}.md needs a line such as `Severity: error`"))?;
        let severity = capitalised(stated.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default());
        let variant: String = id.split('-').map(capitalised).collect();
        rows += &format!("{variant}, {id:?}, {severity}, {};\n", !stated.contains("off by default"));
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("catalog.rs"), format!("catalog! {{\n{rows}}}"))?;
    Ok(())
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
