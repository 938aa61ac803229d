//! Finds what a path in a kustomization names: a file, a folder, or something that is not on this machine.

use std::path::{Path, PathBuf};

use super::{Attempt, Blocked, folders::Folders};
use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    project::{
        Files,
        kustomize::{fault, spec::Text},
        placeholder::{self, Syntax},
    },
    source::paths,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    File,
    /// A generator's input. Its entry may be a misplaced secret, so no message shows it.
    Data,
    Folder,
    Either,
}

#[derive(Clone, Debug)]
pub enum Located {
    File(PathBuf),
    Folder(PathBuf),
}

pub fn locate(folder: &Path, written: &Text, wanted: Wanted, files: &Files, folders: &Folders) -> Attempt<Located> {
    let path = paths::join(folder, &**written);
    let gap = |reason: String| Err(Blocked::Gap(written.place, reason));
    let takes_folder = matches!(wanted, Wanted::Folder | Wanted::Either);
    let shown =
        || if wanted == Wanted::Data { "this file".into() } else { Quoted(&without_credentials(written)).to_string() };
    if wanted != Wanted::Folder && !written.contains("://") && files.is_file(&path) {
        return Ok(Located::File(path));
    } else if written.contains("://") || takes_folder && is_repository(written) {
        return gap(format!("{} is remote", Quoted(&without_credentials(written))));
    }
    let (problem, help) = match folders.real(&path, files) {
        Some(_) if takes_folder && Path::new(&**written).is_absolute() => {
            return Err(fault(written.place, "Kustomize takes no absolute path to a folder").into());
        }
        Some(folder) if takes_folder && !written.is_empty() => return Ok(Located::Folder(folder)),
        Some(_) => ("is not a file", None),
        None if files.is_file(&path) => ("is not a folder", None),
        None if placeholder::is_in(written, Syntax::Any) => {
            return gap(format!("the path of {} holds a placeholder", shown()));
        }
        None if wanted == Wanted::Either && files.is_file(&folder.join("Chart.yaml")) => {
            return gap(format!("{} is missing, and may be the output of the chart beside it", shown()));
        }
        None => ("does not exist", similar_name(&path, files)),
    };
    let finding = Finding::new(Rule::MissingFile, written.place, format!("{} {problem}", shown()));
    let help =
        help.map_or("write the path from this file's folder".into(), |it| format!("did you mean {}?", Quoted(&it)));
    Err(finding.with_help(help).into())
}

/// An address without a scheme that Kustomize would clone, which it tries before it looks for a folder.
fn is_repository(written: &str) -> bool {
    let lowered = written.to_ascii_lowercase();
    let address = lowered.strip_prefix("git::").unwrap_or(&lowered);
    let is_user = |user: &str| {
        user.starts_with(char::is_alphabetic) && user.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
    };
    address.split_once('@').is_some_and(|(user, rest)| is_user(user) && rest.contains([':', '/']))
        || address.strip_prefix("github.com").is_some_and(|rest| rest.starts_with([':', '/']))
}

/// Leaves out a user and password, and all of the query but `ref`.
fn without_credentials(written: &str) -> String {
    let (scheme, rest) = written.find("://").map_or(("", written), |at| written.split_at(at + "://".len()));
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let address = match address.rsplit_once('@') {
        Some((user, host)) if !scheme.is_empty() || user.contains(':') || is_repository(written) => host,
        _ => address,
    };
    let revision = query.split('&').find(|pair| pair.starts_with("ref=") && !query.contains('@'));
    let address = if query.contains('@') { "…" } else { address };
    format!("{scheme}{address}{}{}", if revision.is_some() { "?" } else { "" }, revision.unwrap_or_default())
}

fn similar_name(path: &Path, files: &Files) -> Option<String> {
    let names = files.names_in(path.parent()?);
    nearest(path.file_name()?.to_str()?, names.iter().map(String::as_str)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_what_kustomize_would_clone() {
        for remote in ["github.com/a/b//c", "GIT::github.com:a/b", "git@example.test:a/b"] {
            assert!(is_repository(remote), "{remote}");
        }
        for local in ["../base", "./github.com/a", "github.com-runner", "users/a@b/c", "a@b.yaml"] {
            assert!(!is_repository(local), "{local}");
        }
    }

    #[test]
    fn an_address_is_shown_without_credentials() {
        let cases = [
            ("https://me:to/ken@example.test/a?token=x&ref=v1", "https://example.test/a?ref=v1"),
            ("https://me:to?ken@example.test/a", "https://…"),
            ("token@example.test:a/b", "example.test:a/b"),
            ("users/a@b.yaml", "users/a@b.yaml"),
        ];
        for (written, shown) in cases {
            assert_eq!(without_credentials(written), shown);
        }
    }
}
