//! `check --since` with one changed file, against `check`.

use std::{fs, io, path::Path, process::Command};

use crate::{Bench, cluster, flux, folders};

fn commit(folder: &Path) -> io::Result<()> {
    let identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"];
    // git trusts the time of a file only if the index is younger.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    for words in [&["init", "--quiet"][..], &["add", "--all"], &["commit", "--quiet", "--no-verify", "--message=Start"]]
    {
        if !Command::new("git")
            .args(identity)
            .args(["-c", "gc.auto=0"])
            .args(words)
            .current_dir(folder)
            .status()?
            .success()
        {
            return Err(io::Error::other(format!("`git {}` failed", words[0])));
        }
    }
    Ok(())
}

impl Bench {
    pub(crate) fn since(&self) -> io::Result<()> {
        let plain = self.repository("since-plain", |to| {
            folders::copy(&self.source, &self.files, 10_000usize.div_ceil(self.files.len().max(1)), to)?;
            cluster::write(to, 50, 5)?;
            commit(to)
        })?;
        let fleet =
            |apps| self.repository(&format!("since-flux-{apps}"), |to| flux::write(to, apps).and_then(|()| commit(to)));
        let (some, many) = (fleet(flux::APPS)?, fleet(flux::APPS * 10)?);
        let cases = [
            ("10,000 plain files", &plain, "team-1/apps-0.yaml", "app-0", "app-new"),
            ("5,000 objects under Flux", &many, "apps/app-7/deployment.yaml", "8080", "8081"),
            ("the same, a kustomization", &many, "apps/app-7/kustomization.yaml", "info", "debug"),
            ("500 objects under Flux", &some, "apps/app-7/deployment.yaml", "8080", "8081"),
        ];
        for (what, folder, file, old, new) in cases {
            let text = fs::read_to_string(folder.join(file))?;
            fs::write(folder.join(file), text.replace(old, new))?;
            let jobs =
                [&self.kubevet(&["check", "--since", "HEAD", "."], folder), &self.kubevet(&["check", "."], folder)];
            self.ratio(&format!("{what}: --since / check"), jobs, self.rounds * 2)?;
            fs::write(folder.join(file), text)?;
        }
        Ok(())
    }
}
