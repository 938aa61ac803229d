//! Gets a pinned package with its registry's own client. Nothing in a package is run.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::sources::Pin;

pub fn from_pypi(pin: &Pin, cache: &Path) -> Result<PathBuf> {
    kept(pin, cache, |folder| {
        let mut pip = Command::new("pip");
        pip.args(["install", "--no-deps", "--no-compile", "--only-binary=:all:", "--ignore-requires-python"]);
        output(pip.arg("--target").arg(folder).arg(format!("{}=={}", pin.name, pin.version)))
    })
}

pub fn from_npm(pin: &Pin, cache: &Path) -> Result<PathBuf> {
    kept(pin, cache, |folder| {
        let wanted = format!("{}@{}", pin.name, pin.version);
        let archive = output(Command::new("npm").args(["pack", "--silent", &wanted]).current_dir(folder))?;
        output(Command::new("tar").args(["xzf", archive.trim()]).current_dir(folder))
    })
}

/// `cargo info` unpacks the crate in Cargo's home, without resolving what it depends on.
pub fn from_crates_io(pin: &Pin) -> Result<PathBuf> {
    let home = env::var_os("CARGO_HOME").context("run this with `cargo xtask`")?;
    let unpacked = || {
        let registries = fs::read_dir(Path::new(&home).join("registry/src")).ok()?.flatten();
        registries.map(|it| it.path().join(format!("{}-{}", pin.name, pin.version))).find(|folder| folder.is_dir())
    };
    if unpacked().is_none() {
        output(Command::new("cargo").args(["info", &format!("{}@{}", pin.name, pin.version)]))?;
    }
    unpacked().with_context(|| format!("Cargo did not unpack {}", pin.name))
}

/// The folder appears only once it is whole.
fn kept(pin: &Pin, cache: &Path, fill: impl FnOnce(&Path) -> Result<String>) -> Result<PathBuf> {
    let folder = cache.join(format!("{}-{}", pin.name.replace('/', "-"), pin.version));
    if !folder.is_dir() {
        fs::create_dir_all(cache)?;
        let partial = tempfile::tempdir_in(cache)?;
        fill(partial.path())?;
        fs::rename(partial.keep(), &folder)?;
    }
    Ok(folder)
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
