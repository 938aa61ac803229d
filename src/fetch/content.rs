//! The files of something that was fetched, on their way into the cache.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Read},
    path::{Component, Path},
    rc::Rc,
};

use sha2::{Digest as _, Sha256};

use crate::{project::remote::Digest, source::paths};

pub const MOST_BYTES: u64 = 512 << 20;
const MOST_FILES: usize = 200_000;

/// Only regular files, by paths that stay inside. A link is replaced by what it leads to.
#[derive(Default)]
pub struct Content {
    files: BTreeMap<String, Rc<[u8]>>,
    bytes: u64,
}

pub struct Download {
    /// The commit or the version that the pin stood for.
    pub resolved: String,
    pub content: Content,
}

pub fn too_large() -> io::Error {
    io::Error::other("it holds more than 512 MiB or 200,000 files")
}

fn portable(path: &Path) -> String {
    path.components().map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

impl Content {
    pub fn add(&mut self, path: &Path, bytes: Rc<[u8]>) -> io::Result<()> {
        let is_plain = |step| matches!(step, Component::Normal(name) if !name.to_string_lossy().contains('\\'));
        if path.as_os_str().is_empty() || !path.components().all(is_plain) {
            return Err(io::Error::other("it has a path that leads out of it"));
        }
        self.bytes += bytes.len() as u64;
        self.files.insert(portable(path), bytes);
        if self.bytes > MOST_BYTES || self.files.len() > MOST_FILES { Err(too_large()) } else { Ok(()) }
    }

    /// Without the one folder at its top.
    pub fn of_archive(tar: impl Read) -> io::Result<Content> {
        let (mut content, mut links) = (Content::default(), Vec::new());
        let mut archive = tar::Archive::new(tar.take(2 * MOST_BYTES));
        for entry in archive.entries()? {
            let mut entry = entry?;
            let path = entry.path()?.components().skip(1).collect::<std::path::PathBuf>();
            if entry.header().entry_type().is_symlink() {
                links.extend(entry.link_name()?.map(|target| (path, target.into_owned())));
            } else if entry.size() > MOST_BYTES {
                return Err(too_large());
            } else if entry.header().entry_type().is_file() {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes)?;
                content.add(&path, bytes.into())?;
            }
        }
        if archive.into_inner().limit() == 0 {
            return Err(too_large());
        }
        links.iter().try_for_each(|(path, target)| content.copy_for_link(path, target)).map(|()| content)
    }

    /// A link that leads outside is left out.
    fn copy_for_link(&mut self, link: &Path, target: &Path) -> io::Result<()> {
        let top = Path::new("/top");
        let target = paths::join(&top.join(link.parent().unwrap_or(link)), target);
        let Some(start) = target.strip_prefix(top).ok().filter(|it| !link.starts_with(it)).map(portable) else {
            return Ok(());
        };
        let near = self.files.range(start.clone()..).take_while(|(name, _)| name.starts_with(&start));
        let copies = near
            .filter_map(|(name, bytes)| Some((link.join(Path::new(name).strip_prefix(&start).ok()?), bytes.clone())));
        copies.collect::<Vec<_>>().into_iter().try_for_each(|(path, bytes)| self.add(&path, bytes))
    }

    pub fn of_folder(folder: &Path) -> io::Result<Content> {
        let mut content = Content::default();
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry?;
            if entry.file_type().is_file() {
                content.add(&paths::relative(folder, entry.path()), fs::read(entry.path())?.into())?;
            }
        }
        Ok(content)
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(|bytes| &**bytes)
    }

    /// Of each path and its bytes, in order, each after its length.
    pub fn digest(&self) -> Digest {
        let mut hasher = Sha256::new();
        for part in self.files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]) {
            hasher.update((part.len() as u64).to_be_bytes());
            hasher.update(part);
        }
        Digest::new(hasher.finalize().into())
    }

    /// The folder gets its name only once it is whole, so an interrupted run leaves nothing that a check would read.
    pub fn store(&self, cache: &Path, digest: &Digest) -> io::Result<()> {
        let home = cache.join(digest.to_string());
        let is_there = || Content::of_folder(&home).is_ok_and(|it| it.digest() == *digest);
        if is_there() {
            return Ok(());
        }
        fs::create_dir_all(cache)?;
        let draft = tempfile::TempDir::with_prefix_in(".partial-", cache)?;
        let whole = draft.path().join("new");
        fs::create_dir(&whole)?;
        for (path, bytes) in &self.files {
            let path = whole.join(path);
            fs::create_dir_all(path.parent().unwrap_or(&whole))?;
            fs::write(path, bytes)?;
        }
        if home.exists() {
            fs::rename(&home, draft.path().join("damaged"))?;
        }
        // Another run may have been quicker.
        fs::rename(&whole, &home).or_else(|error| if is_there() { Ok(()) } else { Err(error) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive(entries: &[(&str, Result<&str, &str>)]) -> io::Result<Content> {
        let mut builder = tar::Builder::new(Vec::new());
        for (path, text_or_link) in entries {
            let (mut header, text) = (tar::Header::new_gnu(), text_or_link.unwrap_or_default());
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_size(text.len() as u64);
            if let Err(target) = text_or_link {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_link_name(target).unwrap();
            }
            header.set_cksum();
            builder.append(&header, text.as_bytes()).unwrap();
        }
        Content::of_archive(&*builder.into_inner().unwrap())
    }

    #[test]
    fn an_archive_cannot_name_a_path_outside_itself() {
        for path in ["top/../x", "top/a/../../x", "top/a\\..\\x"] {
            assert!(archive(&[(path, Ok("x"))]).is_err(), "{path}");
        }
    }

    #[test]
    fn a_link_becomes_a_copy_or_nothing() {
        let entries = [
            ("t/a/x", Ok("1")),
            ("t/b", Err("a")),
            ("t/c/y", Err("../a/x")),
            ("t/d", Err("/etc")),
            ("t/e", Err("../..")),
        ];
        assert_eq!(archive(&entries).unwrap().files.into_keys().collect::<Vec<_>>(), ["a/x", "b/x", "c/y"]);
    }
}
