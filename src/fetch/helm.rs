//! A chart from a repository or a registry.

use std::{fs, io, process::Command};

use flate2::read::GzDecoder;

use super::{
    content::{Content, Download},
    program::{missing, plain, run},
};
use crate::{project::tracked::find_program, yaml};

pub(super) fn download(repository: &str, name: &str, version: &str) -> io::Result<Download> {
    let (folder, name) = (tempfile::TempDir::with_prefix("kubevet-")?, plain(name, "name")?);
    let mut helm = Command::new(find_program("helm").ok_or_else(|| missing("helm"))?);
    // In an empty folder, no name can be taken for a local chart.
    helm.current_dir(folder.path()).args(["pull", &format!("--version={version}")]);
    let alias =
        repository.strip_prefix('@').or(repository.strip_prefix("alias:")).filter(|it| !it.contains([':', '/']));
    match repository.split_once("://").map(|(scheme, _)| scheme) {
        Some("https" | "http") => {
            // Helm uses the credentials that it holds for a repository only if that is given by its name.
            match known_as(repository) {
                Some(alias) => helm.args(["--", &format!("{alias}/{name}")]),
                None => helm.args([&format!("--repo={repository}"), "--", name]),
            }
        }
        Some("oci") => helm.args(["--", &format!("{repository}/{name}")]),
        _ => {
            let alias = alias
                .ok_or_else(|| io::Error::other("its address starts with none of `https:`, `http:` and `oci:`"))?;
            helm.args(["--", &format!("{}/{name}", plain(alias, "address")?)])
        }
    };
    run(&mut helm)?;
    let archive = fs::read_dir(folder.path())?.next().ok_or_else(|| io::Error::other("`helm pull` gave no file"))??;
    let content = Content::of_archive(GzDecoder::new(fs::File::open(archive.path())?))?;
    let description =
        String::from_utf8_lossy(content.get("Chart.yaml").ok_or_else(|| io::Error::other("it has no `Chart.yaml`"))?);
    let resolved =
        yaml::documents(&description).flatten().find_map(|it| Some(it.root().get("version")?.text().to_owned()));
    // A tag in a registry need not be the chart's version, but one that is exact needs no resolving.
    let is_range = version.is_empty() && !name.contains('@') || version.contains(['*', 'x', '^', '~', '<', '>', ' ']);
    Ok(Download { resolved: if is_range { resolved.unwrap_or_default() } else { version.into() }, content })
}

/// The user's name for a repository, with its index brought up to date.
fn known_as(repository: &str) -> Option<String> {
    let helm = || find_program("helm").map(Command::new);
    let listed: serde_json::Value =
        serde_json::from_str(&run(helm()?.args(["repo", "list", "--output=json"])).ok()?).ok()?;
    let is_it = |it: &&serde_json::Value| it["url"].as_str().is_some_and(|url| url.trim_end_matches('/') == repository);
    let name = listed.as_array()?.iter().find(is_it)?["name"].as_str()?;
    run(helm()?.args(["repo", "update", "--", name])).ok().map(|_| name.into())
}
