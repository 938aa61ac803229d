//! One commit of a repository. It is read as an archive, so no hook or filter runs.

use std::{fs, io};

use super::{
    content::{Content, Download},
    program::{missing, plain, run},
};
use crate::project::tracked;

/// Others can read this machine's own files, or run a program.
const PROTOCOLS: &str = "https:http:ssh:git";
/// These outrank the repository's own, which could drop or rewrite files.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n";

/// `commit` is the one that `revision` stood for earlier.
pub(super) fn download(url: &str, revision: &str, commit: Option<&str>) -> io::Result<Download> {
    let folder = tempfile::TempDir::with_prefix("kubevet-")?;
    let git = |args: &[&str]| {
        let mut command = tracked::git(folder.path()).ok_or_else(|| missing("git"))?;
        command.env("GIT_ALLOW_PROTOCOL", PROTOCOLS).env("GIT_TERMINAL_PROMPT", "0");
        run(command.args(["--git-dir=.", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120"]).args(args))
    };
    let fetch = |revision: &str| {
        if revision.contains([':', '*', ' ']) || revision.starts_with(['+', '^']) {
            return Err(io::Error::other("its revision is no name of a branch, a tag or a commit"));
        }
        git(&["fetch", "--quiet", "--no-tags", "--depth=1", "--", plain(url, "address")?, plain(revision, "revision")?])
    };
    git(&["init", "--quiet", "--bare", "--template="])?;
    fs::create_dir_all(folder.path().join("info"))?;
    fs::write(folder.path().join("info/attributes"), ATTRIBUTES)?;
    // Not every server hands out a commit by its id.
    if commit.is_none_or(|commit| fetch(commit).is_err()) {
        fetch(if revision.is_empty() { "HEAD" } else { revision })?;
    }
    let resolved = git(&["rev-parse", "FETCH_HEAD^{commit}"])?;
    git(&["archive", "--format=tar", "--prefix=top/", "--output=tree.tar", "FETCH_HEAD"])?;
    let tar = io::BufReader::new(fs::File::open(folder.path().join("tree.tar"))?);
    Ok(Download { resolved, content: Content::of_archive(tar)? })
}
