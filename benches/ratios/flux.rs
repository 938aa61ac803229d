//! A repository that Flux deploys, against the same objects as plain files.

use std::{fs, io, path::Path, process::Command};

use crate::{Bench, overlays::BASE_FILES};

/// Each has a Kustomization and five objects, which makes about 500.
pub const APPS: usize = 83;

const SYNC: &str = "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: 'https://git.example.com/fleet', ref: {branch: main}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 10m, prune: true, path: ./cluster, sourceRef: {kind: GitRepository, name: flux-system}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: flux-system}
data: {DOMAIN: example.com}
";

const KUSTOMIZATION: &str = "\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: APP
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/APP
  sourceRef:
    kind: GitRepository
    name: flux-system
  targetNamespace: APP
  postBuild:
    substituteFrom:
    - kind: ConfigMap
      name: settings
";

pub fn write(to: &Path, apps: usize) -> io::Result<()> {
    fs::create_dir_all(to.join("cluster/flux-system"))?;
    fs::write(to.join("cluster/flux-system/gotk-sync.yaml"), SYNC)?;
    for app in (0..apps).map(|number| format!("app-{number}")) {
        fs::write(to.join(format!("cluster/{app}.yaml")), KUSTOMIZATION.replace("APP", &app))?;
        fs::create_dir_all(to.join("apps").join(&app))?;
        for (name, text) in BASE_FILES {
            fs::write(
                to.join("apps").join(&app).join(name),
                text.replace("APP.example.com", "APP.${DOMAIN}").replace("APP", &app),
            )?;
        }
    }
    Ok(())
}

impl Bench {
    pub(crate) fn flux(&self) -> io::Result<()> {
        let [some, many] =
            [APPS, APPS * 10].map(|count| self.repository(&format!("flux-{count}"), |to| write(to, count)));
        let (some, many) = (some?, many?);
        let plain = self.repository("flux-built", |to| {
            let built =
                Command::new(&self.program).args(["build", "--scope", "cluster"]).current_dir(&some).output()?;
            if !built.status.success() {
                return Err(io::Error::other(String::from_utf8_lossy(&built.stderr)));
            }
            let text = String::from_utf8_lossy(&built.stdout);
            text.split("---\n")
                .skip(1)
                .enumerate()
                .try_for_each(|(at, it)| fs::write(to.join(format!("{at}.yaml")), it))
        })?;
        let [some, many, plain] = [some, many, plain].map(|folder| self.kubevet(&["check", "."], &folder));
        self.ratio("500 objects: under Flux / built, a file each", [&some, &plain], self.rounds * 5)?;
        self.ratio("under Flux: 5,000 objects / 500", [&many, &some], self.rounds * 2)
    }
}
