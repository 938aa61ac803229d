//! What is at hand while one Flux or Argo CD object is followed, and what comes of that.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use smol_str::SmolStr;

use super::{
    delivery::{Delivery, Inputs, Output},
    inventory::{Entry, Inventory, Wanted},
    key::Key,
    reading::{Fields, below, is_known},
    repository::{Claim, Repository},
    trail::Trail,
    upkeep::Upkeep,
    values::Values,
};
use crate::{
    config::Settings,
    diagnostic::{Finding, Quoted, Rule, Severity},
    project::{
        Files,
        kustomize::{Assembly, Bases, Blocked, Memo, Overlays, similar_name, spec::Text, tree::Dialect},
        listing::{Listing, has_manifest_extension},
        remote::{Pin, Store, without_credentials},
    },
    source::{Place, paths},
};

/// What stays the same for all the clusters of a project.
#[derive(Clone, Copy)]
pub struct Workshop<'a> {
    pub root: &'a Path,
    pub listing: &'a Listing,
    pub overlays: &'a Overlays,
    pub files: &'a Files,
    pub settings: &'a Settings,
    /// Clusters share what is equal, and so do an editor's runs.
    pub deliveries: &'a Memo<u64, Arc<Delivery>>,
}

/// How sure it is that the root is applied as it stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// It may be a leftover, or lack what something unseen adds.
    Doubtful,
    /// Nothing here deploys it, so someone applies it.
    Topmost,
    /// Flux was set up to start from it.
    Anchored,
}

pub struct Context<'a> {
    pub shop: Workshop<'a>,
    pub repository: &'a Repository,
    pub cluster: &'a str,
    pub trust: Trust,
    pub inventory: &'a Inventory,
    /// That of the last round, which has what is deployed later than it is needed.
    pub earlier: &'a Inventory,
    pub missed: &'a Mutex<Vec<Wanted>>,
}

/// Why a source gives nothing.
pub enum Obstacle {
    /// Reads well after the name of the object and a colon.
    Unseen(String),
    Fault(Box<Finding>),
}

impl From<Finding> for Obstacle {
    fn from(finding: Finding) -> Obstacle {
        Obstacle::Fault(finding.into())
    }
}

#[derive(Default)]
pub struct Plan {
    pub delivery: Option<Arc<Delivery>>,
    pub destination: SmolStr,
    pub obstacles: Vec<Obstacle>,
    pub findings: Vec<Finding>,
    /// The Applications of an ApplicationSet.
    pub generated: Vec<Entry>,
}

/// The files of a source.
#[derive(Clone)]
pub struct Tree {
    pub top: PathBuf,
    pub claim: Claim,
}

impl Tree {
    pub fn fetched(top: PathBuf) -> Tree {
        Tree { top, claim: Claim::Sure }
    }
}

impl<'a> Context<'a> {
    pub fn find(&self, wanted: Wanted) -> Option<&'a Entry> {
        let found = self.inventory.find(&wanted).or_else(|| self.earlier.find(&wanted));
        if found.is_none() {
            self.missed.lock().unwrap_or_else(PoisonError::into_inner).push(wanted);
        }
        found
    }

    /// `what` is its name in a message.
    pub fn fetched(&self, pin: &Pin, what: &str) -> Result<PathBuf, Obstacle> {
        if !is_known(&pin.to_string()) || pin.address().is_empty() {
            return Err(Obstacle::Unseen(format!("the address of {what} is not known")));
        }
        let folder = self.shop.files.store.find(pin, self.shop.root);
        folder.ok_or_else(|| Obstacle::Unseen(format!("{what} is not on disk: run `kubevet fetch`")))
    }

    /// `name` is that of the Flux source, if it is one.
    pub fn git_tree(&self, url: &str, revision: &str, name: &str) -> Result<Tree, Obstacle> {
        let claim = self.repository.claim(url, name);
        if claim > Claim::Other && self.repository.is_current(url, revision) {
            return Ok(Tree { top: self.repository.top.clone(), claim });
        }
        let what = match claim {
            Claim::Other => format!("the repository {}", Quoted(&without_credentials(url))),
            _ => format!("the revision {}", Quoted(revision)),
        };
        self.fetched(&Pin::git(url, revision), &what).map(Tree::fetched)
    }

    pub fn folder(&self, tree: &Tree, path: &Text) -> Result<PathBuf, Obstacle> {
        if !is_known(path) {
            return Err(Obstacle::Unseen("its path holds a placeholder".into()));
        }
        let folder = below(&tree.top, path);
        self.shop.overlays.bases.folders.real(&folder, self.shop.files).ok_or_else(|| self.missing(tree, &folder, path))
    }

    pub fn missing(&self, tree: &Tree, missing: &Path, written: &Text) -> Obstacle {
        let files = self.shop.files;
        let first = missing.ancestors().take_while(|it| !files.is_folder(it)).last().unwrap_or(missing);
        if first.parent().is_some_and(|it| files.names_in(it).is_empty()) {
            return Obstacle::Unseen(format!("{} lies in a submodule that is not checked out", Quoted(written)));
        }
        let place = if Store::top_of(&tree.top).is_some() { "the repository that it names" } else { "this repository" };
        let problem = if files.is_file(missing) { "is no folder in" } else { "does not exist in" };
        let corrected =
            |name: &String| paths::join(&first.with_file_name(name), missing.strip_prefix(first).unwrap_or(missing));
        let is_there = |path: PathBuf| path != missing && (files.is_folder(&path) || files.is_file(&path));
        let meant = similar_name(first, files).filter(|name| is_there(corrected(name)));
        let help = meant
            .map_or("correct the path, or remove what names it".into(), |it| format!("did you mean {}?", Quoted(&it)));
        self.wrong_path(tree, written.place, format!("{} {problem} {place}", Quoted(written)), help)
    }

    fn wrong_path(&self, tree: &Tree, place: Place, message: String, help: String) -> Obstacle {
        let severity = if tree.claim == Claim::Sure { Severity::Error } else { Severity::Warning };
        match self.trust {
            Trust::Doubtful => Obstacle::Unseen(message),
            _ => Finding { severity, ..Finding::new(Rule::MissingFile, place, message).with_help(help) }.into(),
        }
    }

    /// For a folder that is there, but has no file of this name.
    pub fn lacking(&self, tree: &Tree, path: &Text, name: &str) -> Obstacle {
        self.wrong_path(
            tree,
            path.place,
            format!("{} has no `{name}`", Quoted(path)),
            "name the folder that has it".into(),
        )
    }

    pub fn require_chart(&self, tree: &Tree, folder: &Path, path: &Text) -> Result<(), Obstacle> {
        let is_chart = self.shop.files.is_file(&folder.join("Chart.yaml"));
        if is_chart { Ok(()) } else { Err(self.lacking(tree, path, "Chart.yaml")) }
    }

    pub fn add_values_file(&self, values: &mut Values, path: &Path, chart: &Path) {
        // Its defaults are there already, and a fault in them is the chart's.
        if values.tree.is_vacant() && path == chart.join("values.yaml") {
            return;
        }
        match self.shop.overlays.bases.documents(path, values.tree.place, Dialect::Settings, self.shop.files) {
            Ok(documents) => documents.iter().for_each(|document| values.add(&document.root)),
            Err(Blocked::Faults(faults)) => values.faults.extend(faults),
            Err(Blocked::Gap(..) | Blocked::Hung(..)) => values.is_open = true,
        }
        // SOPS keeps its own notes beside the values.
        values.tree.remove("sops");
    }

    /// The manifests in and below a folder, sorted, and whether the settings leave any out.
    pub fn manifests_below(&self, folder: &Path) -> (Vec<PathBuf>, bool) {
        let listing = self.shop.listing;
        let is_cut = listing.skipped.iter().any(|(path, _)| path.starts_with(folder));
        let listed = &listing.files[listing.range(folder)];
        if !listed.is_empty() {
            return (listed.iter().map(|path| path.to_path_buf()).collect(), is_cut);
        }
        (self.shop.files.files_below(folder).into_iter().filter(|path| has_manifest_extension(path)).collect(), false)
    }

    /// `key` has all that `prepare` reads beside the entry. What that returns makes the objects, when they are needed.
    pub fn deliver<Make>(&self, entry: &Entry, mut key: Key, prepare: impl FnOnce() -> (Inputs, Make)) -> Arc<Delivery>
    where
        Make: Fn(&str, &mut Trail, &Files, &Bases) -> Assembly + Send + Sync + 'static,
    {
        let (files, upkeep) = (self.shop.files, Upkeep::of(entry));
        key.add((entry.kind(), entry.name(), entry.namespace(), entry.is_incomplete, self.trust as u8, &upkeep));
        key.add_place(entry.root.text_at("metadata.name").place);
        entry.root.at("spec").into_iter().for_each(|spec| key.add_value(spec));
        self.shop.deliveries.get(key.finish(), || {
            let ((mut inputs, make), bases) = (prepare(), self.shop.overlays.bases.clone());
            inputs.settings.extend(key.files.iter().filter(|it| !files.is_derived(**it)).map(|it| files.path(*it)));
            inputs.settings.extend_from_slice(&entry.trail.inputs);
            inputs.settings.sort();
            inputs.settings.dedup();
            let (earlier, read) =
                (entry.trail.clone(), [&inputs.settings[..], &inputs.charts, &inputs.values_files].concat());
            let label = [entry.kind(), entry.namespace(), entry.name()].join("/").replace("//", "/");
            let remark = format!("for {label} in {}", [self.cluster, &entry.destination].join(" ").trim_end());
            let (own_remark, is_incomplete) = (remark.clone(), entry.is_incomplete || self.trust == Trust::Doubtful);
            let make = move |files: &Files| {
                let mut trail = Trail { inputs: read.clone(), ..Trail::after(&earlier) };
                let mut assembly = make(&own_remark, &mut trail, files, &bases);
                assembly.objects.iter_mut().for_each(|object| object.is_incomplete |= is_incomplete);
                trail.charts.append(&mut assembly.notes.charts);
                Output { assembly, trail: trail.into() }
            };
            Arc::new(Delivery::new(key.finish(), entry.declarer(files), upkeep, remark, inputs, Box::new(make)))
        })
    }
}

pub fn refusal(place: Place, message: impl Into<String>) -> Finding {
    Finding::new(Rule::RenderFailed, place, message)
}
