//! Runs the real Kustomize or Helm with no way to the network, and keeps its answers.

use std::{env, ffi::OsString, fs, net::TcpListener, path::PathBuf, process::Command, thread};

use anyhow::{Context, Result};

use crate::comparison::fingerprint;

/// The objects as YAML, or why there are none.
type Answer = Result<String, String>;

pub struct Oracle {
    program: PathBuf,
    version: Vec<u8>,
    /// A proxy of our own that hangs up on everyone, in case a remote address was overlooked.
    proxy: String,
    cache: Option<PathBuf>,
}

pub fn find(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

impl Oracle {
    pub fn new(name: &str, cache: Option<PathBuf>) -> Result<Oracle> {
        let program = find(name).with_context(|| format!("`{name}` is not on PATH"))?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let proxy = format!("http://{}", listener.local_addr()?);
        thread::spawn(move || listener.incoming().for_each(drop));
        cache.iter().try_for_each(fs::create_dir_all)?;
        let version = Command::new(&program).arg("version").output()?.stdout;
        Ok(Oracle { program, version, proxy, cache })
    }

    /// `key` stands for the arguments and all that they name.
    pub fn run(&self, args: &[OsString], key: u64) -> Result<Answer> {
        let kept =
            self.cache.as_ref().map(|cache| cache.join(format!("{:016x}.json", fingerprint((key, &self.version)))));
        if let Some(answer) = kept.as_ref().and_then(|path| serde_json::from_slice(&fs::read(path).ok()?).ok()) {
            return Ok(answer);
        }
        // Without a PATH it finds no git, and plugins are off unless a flag turns them on.
        let mut command = Command::new(&self.program);
        command.env_clear().env("PATH", "").env("HTTP_PROXY", &self.proxy).env("HTTPS_PROXY", &self.proxy);
        command.args(args);
        let output = command.output()?;
        let answer = if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            let reason = String::from_utf8_lossy(&output.stderr);
            let reason = reason.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join(" ");
            Err(reason.chars().skip(reason.chars().count().saturating_sub(400)).collect())
        };
        kept.iter().try_for_each(|path| fs::write(path, serde_json::json!(answer).to_string()))?;
        Ok(answer)
    }
}
