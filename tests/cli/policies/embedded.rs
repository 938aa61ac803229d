//! What the build embeds is the same however the sources were checked out.

#[allow(dead_code, reason = "its `main` is Cargo's to call")]
#[path = "../../../build.rs"]
mod build;

use std::{collections::BTreeMap, fs, path::Path};

use crate::support::Repo;

/// A copy of all that is embedded, with these line ends.
fn checkout(line_end: &str) -> Repo {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = build::EMBEDDED.iter().flat_map(|(folder, _)| fs::read_dir(root.join(folder)).unwrap());
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).fold(Repo::new(), |copy, path| {
        let text = fs::read_to_string(&path).unwrap();
        copy.with(path.strip_prefix(root).unwrap(), text.lines().flat_map(|line| [line, line_end]).collect::<String>())
    })
}

fn generated(checkout: &Repo) -> Result<BTreeMap<String, String>, String> {
    let out = tempfile::tempdir().unwrap();
    build::generate(checkout.path(), out.path()).map_err(|error| error.to_string())?;
    let paths = walkdir::WalkDir::new(out.path()).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |path: &Path| path.strip_prefix(out.path()).unwrap().to_string_lossy().replace('\\', "/");
    Ok(paths.filter(|path| path.is_file()).map(|path| (name(&path), fs::read_to_string(&path).unwrap())).collect())
}

#[test]
fn a_checkout_with_crlf_builds_the_same() {
    let files = generated(&checkout("\r\n")).unwrap();
    assert_eq!(Ok(&files), generated(&checkout("\n")).as_ref());
    assert!(files["rules/packs/network.yaml.rs"].contains("\"network-ingress-tls\""));
    for name in ["rules/port-range.md", "src/admission/stored/zero_values.txt", "src/report/connections/page/app.js"] {
        assert!(files[name].contains('\n') && !files[name].contains('\r'), "{name}");
    }
}

#[test]
fn a_pack_with_no_policy_fails_the_build() {
    let emptied = checkout("\n").with("rules/packs/network.yaml", "# Nothing.\n");
    assert_eq!(generated(&emptied), Err("rules/packs/network.yaml has no policy".into()));
}
