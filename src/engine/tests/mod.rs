//! How much a run reads, which the command does not show.

mod properties;

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use super::*;
use crate::{
    config::{Flags, Settings},
    source::Source,
};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: shop}}\n\
    spec: {containers: [{name: web, image: web}]}\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n\
    spec: {selector: {app: shpo}, ports: [{port: 80}]}\n";
const ACCOUNT: &str = "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: web}\n";

struct Project {
    folder: tempfile::TempDir,
    settings: Settings,
    cache: Cache,
}

impl Project {
    fn new() -> Project {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [("pod.yaml", POD), ("service.yaml", SERVICE), ("account.yaml", ACCOUNT)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Project { settings: Settings::defaults(std::env::current_dir().unwrap()), cache: Cache::default(), folder }
    }

    /// How many files were read, and how many findings there are.
    fn check(&self, name: &str, buffers: &[(&str, &str)]) -> (usize, usize) {
        let (paths, read) = ([self.folder.path().join(name)], AtomicUsize::new(0));
        let buffer = |&(name, text): &(&str, &str)| (self.folder.path().join(name), Arc::new(Source::new(text.into())));
        let outcome = run(&Request {
            buffers: &buffers.iter().map(buffer).collect::<Vec<_>>(),
            progress: Some(&|progress| _ = read.fetch_max(progress.done, Ordering::Relaxed)),
            cache: Some(&self.cache),
            ..Request::new(&self.settings, &paths)
        });
        (read.into_inner(), outcome.unwrap().findings.len())
    }
}

#[test]
fn other_scopes_are_read_only_for_an_object_that_needs_a_crd() {
    let project = Project::new();
    fs::create_dir(project.folder.path().join("app")).unwrap();
    fs::write(project.folder.path().join("app/kustomization.yaml"), "resources: []").unwrap();
    assert_eq!(project.check("account.yaml", &[]), (3, 0));
    let custom = ACCOUNT.replace("v1\nkind: ServiceAccount", "example.com/v1\nkind: Widget");
    assert_eq!(project.check("account.yaml", &[("account.yaml", &custom)]), (2, 0));
}

#[test]
fn with_a_cache_only_what_changed_is_read_again() {
    let project = Project::new();
    assert_eq!(project.check("service.yaml", &[("service.yaml", SERVICE)]), (3, 1));
    let mended = SERVICE.replace("shpo", "shop");
    assert_eq!(project.check("service.yaml", &[("service.yaml", &mended)]), (1, 0));

    let pod = project.folder.path().join("pod.yaml");
    fs::write(&pod, POD.replace("shop", "shops")).unwrap();
    project.cache.invalidate(&pod);
    assert_eq!(project.check("service.yaml", &[("service.yaml", &mended)]), (1, 1));
    assert_eq!(project.check("service.yaml", &[("service.yaml", &mended), ("pod.yaml", POD)]), (1, 0));
}

#[test]
fn a_file_that_vanishes_is_named_and_the_others_are_checked() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.yaml", "b.yaml", "c.yaml"] {
        fs::write(folder.path().join(name), "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: A}\n").unwrap();
    }
    let settings = Settings::load(&Flags { no_config: true, ..Flags::default() }).unwrap();
    let (paths, remove) = ([folder.path().to_owned()], |_| _ = fs::remove_file(folder.path().join("b.yaml")));
    let outcome = run(&Request { progress: Some(&remove), ..Request::new(&settings, &paths) }).unwrap();
    assert_eq!(outcome.summary.errors, 2);
    assert!(matches!(&outcome.summary.gaps[..], [gone] if gone.path.ends_with("b.yaml")));
}
