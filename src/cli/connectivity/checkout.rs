//! The files of a commit, in a temporary folder.
//!
//! They are read straight from git's objects, so no filter or hook runs and nothing in the repository is written.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    path::{Component, Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use tempfile::TempDir;

use crate::{config::Failure, diagnostic::Quoted};

/// A larger file is copied only if it may be a manifest or a chart: a ConfigMap cannot hold it.
const LARGEST_OTHER_FILE: u64 = 2 << 20;

pub(super) struct Checkout {
    /// The top of the work tree.
    top: PathBuf,
    root: PathBuf,
    /// What could not be copied.
    pub gaps: Vec<String>,
    _folder: TempDir,
}

struct Entry<'a> {
    mode: &'a str,
    object: &'a str,
    size: u64,
    path: &'a Path,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    command
}

/// Standard output, or else the first line of standard error.
fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("cannot run git: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr).lines().next().unwrap_or_default().into())
    }
}

impl Checkout {
    /// In the repository that holds `path`.
    pub fn of(reference: &str, path: &Path) -> Result<Checkout, Failure> {
        let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path);
        let top = output(git(folder).args(["rev-parse", "--show-toplevel"]));
        let top = top.map_err(|reason| Failure::new(format!("--since needs a git repository: {reason}")))?;
        let top = PathBuf::from(top.trim_end_matches(['\r', '\n']));
        let commit = output(git(&top).args([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{reference}^{{commit}}"),
        ]));
        let commit = commit.map_err(|_| {
            Failure::new(format!("git does not know the ref {}", Quoted(reference)))
                .with_help("name a branch, a tag or a commit; in a shallow clone, fetch it first")
        })?;
        let copied = || {
            let folder = TempDir::with_prefix("kubevet-")?;
            // The same name and a `.git`, so that the copy is the same kind of project.
            let root = folder.path().canonicalize()?.join(top.file_name().unwrap_or("repository".as_ref()));
            fs::create_dir_all(root.join(".git"))?;
            let mut checkout = Checkout { top: top.canonicalize()?, root, gaps: Vec::new(), _folder: folder };
            checkout.unpack(Path::new(""), commit.trim())?;
            io::Result::Ok(checkout)
        };
        copied().map_err(|error| Failure::new(format!("cannot read the files of {}: {error}", Quoted(reference))))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where the copy of an absolute path would be. `None` if it is outside the repository.
    pub fn copy_of(&self, path: &Path) -> Option<PathBuf> {
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        Some(self.root.join(real.strip_prefix(&self.top).ok()?))
    }

    /// Makes a folder of the copy, unless a link of the commit leads it elsewhere.
    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let existing = folder.ancestors().find_map(|it| it.canonicalize().ok());
        if !existing.is_some_and(|real| real.starts_with(&self.root)) {
            return Err(io::Error::other("a link leads out of the repository"));
        }
        fs::create_dir_all(folder)
    }

    /// Writes a file of the copy, unless the commit has it.
    pub fn supply(&self, file: &Path, text: &str) -> io::Result<()> {
        self.make_folder(file.parent().unwrap_or(file))?;
        if file.symlink_metadata().is_ok() { Ok(()) } else { fs::write(file, text) }
    }

    /// `module` is the path of a submodule, or empty.
    fn unpack(&mut self, module: &Path, commit: &str) -> io::Result<()> {
        let repository = self.top.join(module);
        let listing = output(git(&repository).args(["ls-tree", "-r", "-l", "-z", commit])).map_err(io::Error::other)?;
        let (modules, mut files): (Vec<_>, Vec<_>) =
            listing.split('\0').filter_map(Entry::parse).partition(|it| it.mode == "160000");
        files.retain(|file| {
            file.size <= LARGEST_OTHER_FILE
                || file.path.extension().is_some_and(|it| ["yaml", "yml", "json", "tgz"].iter().any(|own| it == *own))
        });
        let mut child = git(&repository)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut requests, contents) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let names: String = files.iter().flat_map(|file| [file.object, "\n"]).collect();
        let written = thread::scope(|scope| {
            scope.spawn(move || requests.write_all(names.as_bytes()));
            let mut contents = BufReader::new(contents);
            files.iter().try_for_each(|file| self.write(&module.join(file.path), file, &mut contents))
        });
        child.wait()?;
        for Entry { path, object, .. } in modules {
            // One that is not checked out is missing from both states.
            let path = module.join(path);
            if self.top.join(&path).join(".git").exists() && self.unpack(&path, object).is_err() {
                self.gaps.push(format!(
                    "the submodule {} could not be read, so workloads and policies may be missing",
                    path.display()
                ));
            }
        }
        written
    }

    fn write(&self, path: &Path, entry: &Entry<'_>, contents: &mut impl BufRead) -> io::Result<()> {
        let mut header = String::new();
        contents.read_line(&mut header)?;
        if !header.contains(" blob ") {
            return Err(io::Error::other(format!("the clone lacks the contents of {}", path.display())));
        }
        let target = self.root.join(path);
        self.make_folder(target.parent().unwrap_or(&target))?;
        let mut content = contents.take(entry.size);
        match entry.mode {
            #[cfg(unix)]
            "120000" => std::os::unix::fs::symlink(io::read_to_string(&mut content)?, target)?,
            _ => drop(io::copy(&mut content, &mut fs::File::create_new(target)?)?),
        }
        contents.read_exact(&mut [0])
    }
}

impl<'a> Entry<'a> {
    /// `MODE TYPE OBJECT SIZE<tab>PATH`.
    fn parse(line: &'a str) -> Option<Entry<'a>> {
        let (head, path) = line.split_once('\t')?;
        let [mode, _, object, size] = head.split_whitespace().collect::<Vec<_>>().try_into().ok()?;
        let path = Path::new(path);
        let stays_inside = path.components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        stays_inside.then(|| Entry { mode, object, size: size.parse().unwrap_or(0), path })
    }
}
