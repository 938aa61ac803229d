//! Asks git about a checkout: its remotes, and the files that it tracks, which are deployed even if it ignores them.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use crate::source::paths;

/// A question that git works on while the folders are walked.
pub(super) struct Query(Result<Child, String>);

impl Query {
    /// `None` outside a repository, or in one that tracks nothing yet.
    pub fn start(root: &Path) -> Option<Query> {
        let git_dir = root.ancestors().map(|folder| folder.join(".git")).find(|path| path.exists())?;
        // In a worktree or a submodule, `.git` is a file that names the folder.
        if git_dir.is_dir() && !git_dir.join("index").exists() {
            return None;
        }
        let started = git(root).ok_or_else(|| "`git` is not installed".to_owned()).and_then(|mut command| {
            // A file system monitor is a program that the repository's own config may name.
            command.args(["-c", "core.fsmonitor=false", "ls-files", "-z", "--recurse-submodules"]);
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
            command.spawn().map_err(|error| format!("`git` could not be run: {error}"))
        });
        Some(Query(started))
    }

    /// The tracked files below `root` whose names pass `is_wanted`, or why git could not tell.
    pub fn finish(self, root: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>, String> {
        let output = self.0?.wait_with_output().map_err(|error| format!("`git` could not be run: {error}"))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(format!("`git` says: {:.200}", said.lines().next().unwrap_or_default()));
        }
        let names = String::from_utf8_lossy(&output.stdout);
        Ok(names.split('\0').map(Path::new).filter(|it| is_wanted(it)).map(|it| paths::join(root, it)).collect())
    }
}

/// The addresses of the remotes. None if git cannot tell.
pub(super) fn remotes(top: &Path) -> Vec<String> {
    let ask = |mut git: Command| git.args(["config", "--local", "--get-regexp", r"^remote\..*\.url$"]).output().ok();
    let output =
        git(top).filter(|_| top.join(".git").exists()).and_then(ask).map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&output).lines().filter_map(|line| Some(line.split_once(' ')?.1.into())).collect()
}

pub fn git(folder: &Path) -> Option<Command> {
    let mut command = Command::new(find_program("git")?);
    // A hook has these set for the repository that is being committed to, which need not be this one.
    command.arg("-C").arg(folder).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    Some(command)
}

/// Leaves out the relative entries of `PATH`: they would find the repository's own programs.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let (name, folders) = (format!("{name}{}", env::consts::EXE_SUFFIX), env::var_os("PATH")?);
    env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|it| it.join(&name)).find(|it| it.is_file())
}
