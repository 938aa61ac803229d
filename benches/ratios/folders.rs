//! Lays out the repositories that are measured.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Makes an empty repository, so that no configuration or scope above it counts.
pub fn repository(path: PathBuf) -> io::Result<PathBuf> {
    fs::create_dir_all(path.join(".git"))?;
    Ok(path)
}

/// The YAML and JSON files of a folder, relative to it.
pub fn manifests(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file()
            && path.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|known| extension == *known))
        {
            files.extend(path.strip_prefix(folder).ok().map(Path::to_owned));
        }
    }
    Ok(files)
}

pub fn copy(from: &Path, files: &[PathBuf], copies: usize, to: &Path) -> io::Result<()> {
    for number in 0..copies {
        for file in files {
            let target = to.join(format!("copy-{number}")).join(file);
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            fs::write(target, fs::read(from.join(file))?)?;
        }
    }
    Ok(())
}

pub fn join(from: &Path, files: &[PathBuf], copies: usize, stream: &Path) -> io::Result<()> {
    let mut out = File::create(stream)?;
    for file in files.iter().cycle().take(files.len() * copies) {
        out.write_all(&[b"\n---\n".to_vec(), fs::read(from.join(file))?].concat())?;
    }
    Ok(())
}
