//! The questions that git is asked about a commit. All are plumbing commands, which leave the index alone.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::{Component, Path, PathBuf},
    process::{Child, ChildStdout, Command, Stdio},
};

use crate::{
    project::{listing::has_manifest_extension, tracked},
    source::MAX_FILE_BYTES,
};

/// A larger file is read only if it may be a manifest or a chart: a ConfigMap cannot hold it.
const LARGEST_OTHER_FILE: u64 = 2 << 20;

#[derive(Clone, Copy)]
pub enum Mode {
    Absent,
    File,
    Link,
    Module,
}

/// A path as the commit has it.
pub struct Entry {
    pub path: PathBuf,
    pub mode: Mode,
    pub object: String,
}

#[derive(Default)]
pub struct Status {
    /// What may differ on the disk.
    pub changed: Vec<Entry>,
    /// Without what git ignores, which counts for both states.
    pub untracked: Vec<PathBuf>,
    /// These two as the index has them, the submodules with their commits.
    pub links: Vec<PathBuf>,
    pub modules: Vec<(PathBuf, String)>,
}

pub struct Repository {
    top: PathBuf,
    objects: Process,
    replies: BufReader<ChildStdout>,
    /// These two start at once, and are heard when they are needed.
    filters: Process,
    index: Process,
}

/// It is ended when it is dropped.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> io::Result<Process> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map(Process)
    }

    fn printed(&mut self) -> io::Result<String> {
        let mut bytes = Vec::new();
        self.0.stdout.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn output(&mut self) -> io::Result<String> {
        // Its warnings must not fill their pipe while its output is waited for.
        let mut errors = self.0.stderr.take();
        let (printed, said) = std::thread::scope(|scope| {
            let said = scope.spawn(|| errors.as_mut().and_then(|it| io::read_to_string(it).ok()));
            (self.printed(), said.join().ok().flatten())
        });
        if self.0.wait()?.success() { printed } else { Err(complaint(said)) }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn complaint(said: Option<String>) -> io::Error {
    let said = said.unwrap_or_default();
    let line = said.lines().find(|line| line.starts_with("fatal")).or(said.lines().next());
    io::Error::other(format!("`git` says: {:.200}", line.unwrap_or("nothing")))
}

fn git(top: &Path) -> io::Result<Command> {
    let mut command = tracked::git(top).ok_or_else(|| io::Error::other("`git` is not installed"))?;
    // A file system monitor is a program that the repository's own config may name.
    command.args(["-c", "core.fsmonitor=false"]).env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
    // A broken `.git` must not lead to a repository around it.
    command.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
    Ok(command)
}

impl Repository {
    pub fn open(top: &Path) -> io::Result<Repository> {
        let start = |words: &[&str]| Process::start(git(top)?.args(words));
        let mut objects = start(&["cat-file", "--batch"])?;
        let replies = BufReader::new(objects.0.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let filters = start(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        let index = start(&["ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"])?;
        Ok(Repository { top: top.into(), objects, replies, filters, index })
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    pub fn is_shallow(&self) -> bool {
        let asked = git(&self.top).and_then(|mut git| git.args(["rev-parse", "--is-shallow-repository"]).output());
        asked.is_ok_and(|output| output.stdout.starts_with(b"true"))
    }

    /// An object's id, and its content if that is within the limit. `None` if the clone lacks it.
    fn object(&mut self, name: &str, limit: u64) -> io::Result<Option<(String, Option<Vec<u8>>)>> {
        let mut header = String::new();
        // If git has ended, the missing reply shows it.
        let _ = self.objects.0.stdin.as_mut().map(|requests| requests.write_all(format!("{name}\n").as_bytes()));
        if self.replies.read_line(&mut header)? == 0 {
            return Err(complaint(self.objects.0.stderr.take().and_then(|it| io::read_to_string(it).ok())));
        }
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let Some((size, (id, _))) = size.zip(header.split_once(' ')) else { return Ok(None) };
        let (mut content, mut bytes) = ((&mut self.replies).take(size), Vec::new());
        if size <= limit {
            content.read_to_end(&mut bytes)?;
        }
        io::copy(&mut content, &mut io::sink())?;
        self.replies.read_exact(&mut [0])?;
        Ok(Some((id.into(), (size <= limit).then_some(bytes))))
    }

    /// The id of the commit that a reference names.
    pub fn resolve(&mut self, reference: &str) -> io::Result<Option<String>> {
        if reference.is_empty() || reference.contains(['\n', '\r']) {
            return Ok(None);
        }
        // For a branch with no upstream, or a log that is too short, git ends instead of replying.
        match self.object(&format!("{reference}^{{commit}}"), 0) {
            Err(_) if reference.contains("@{") => Ok(None),
            found => Ok(found?.map(|(id, _)| id)),
        }
    }

    /// `None` if it is too large to be of use.
    pub fn content(&mut self, entry: &Entry) -> io::Result<Option<Vec<u8>>> {
        let may_be_large = has_manifest_extension(&entry.path) || entry.path.extension().is_some_and(|it| it == "tgz");
        let found = self.object(&entry.object, if may_be_large { MAX_FILE_BYTES } else { LARGEST_OTHER_FILE });
        found.ok().flatten().map(|(_, content)| content).ok_or_else(|| {
            let path = entry.path.strip_prefix(&self.top).unwrap_or(&entry.path);
            io::Error::other(format!("the clone lacks the contents of {}", path.display()))
        })
    }

    pub fn compare(&mut self, commit: &str) -> io::Result<Status> {
        let mut diff = git(&self.top)?;
        // git passes a file through its filter if it was saved within the same tick as the index.
        for key in self.filters.printed()?.split_terminator('\0') {
            diff.arg(format!("--config-env={key}=KUBEVET_NOTHING")).env("KUBEVET_NOTHING", "");
        }
        diff.args([
            "diff-index",
            "--raw",
            "-z",
            "--no-abbrev",
            "--no-renames",
            "--ignore-submodules=dirty",
            commit,
            "--",
        ]);
        let (mut diff, mut status) = (Process::start(&mut diff)?, Status::default());
        for line in self.index.output()?.split_terminator('\0') {
            // `? PATH`, or else `TAG MODE OBJECT STAGE<tab>PATH`.
            let (tag, rest) = line.split_once(' ').unwrap_or_default();
            let path = || self.inside(rest.split_once('\t')?.1);
            match rest.split_once(' ') {
                _ if tag == "?" => status.untracked.extend(self.inside(rest)),
                Some(("120000", _)) => status.links.extend(path()),
                Some(("160000", rest)) => status.modules.extend(path().zip(rest.split(' ').next().map(String::from))),
                _ => {}
            }
        }
        let listed = diff.output()?;
        let fields: Vec<&str> = listed.split('\0').collect();
        status.changed = fields.chunks_exact(2).filter_map(|pair| self.entry(pair[0], pair[1])).collect();
        Ok(status)
    }

    /// `head` is `:MODE MODE OBJECT OBJECT STATUS`, with the commit's side first.
    fn entry(&self, head: &str, path: &str) -> Option<Entry> {
        let [mode, _, object, ..] = head.split(' ').collect::<Vec<_>>()[..] else { return None };
        let mode = match mode {
            ":000000" => Mode::Absent,
            ":120000" => Mode::Link,
            ":160000" => Mode::Module,
            _ => Mode::File,
        };
        Some(Entry { path: self.inside(path)?, mode, object: object.into() })
    }

    /// A commit may be made to hold any path.
    fn inside(&self, path: &str) -> Option<PathBuf> {
        Path::new(path).components().try_fold(self.top.clone(), |whole, part| match part {
            Component::Normal(name) if name != ".git" => Some(whole.join(name)),
            _ => None,
        })
    }
}
