//! One kustomization, and the files that it names.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::reader::{Reader, Resolver};
use crate::{
    diagnostic::Finding,
    project::{Role, placeholder},
    source::{FileId, Source, Span},
    yaml,
};

/// What a path is named for. Of two uses of one file, the earlier here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Resource,
    Patch,
    Kustomization,
    /// The input of a generator, or the settings of a transformer.
    Data,
    Base,
    Component,
}

impl Usage {
    pub fn is_folder(self) -> bool {
        matches!(self, Usage::Base | Usage::Component)
    }

    pub fn role(self) -> Role {
        if self == Usage::Data { Role::Data("data for a kustomization") } else { Role::Input }
    }
}

pub struct Reference {
    pub usage: Usage,
    pub path: PathBuf,
    /// Of the path in the kustomization.
    pub span: Span,
}

/// A patch that is written in the kustomization.
pub struct Body {
    /// Of the string that holds it.
    pub span: Span,
    pub source: Arc<Source>,
    /// The text is the kustomization's with all else blanked, so its spans are places in that file.
    pub is_in_place: bool,
}

pub struct Kustomization {
    pub path: PathBuf,
    pub file: FileId,
    pub source: Arc<Source>,
    pub is_component: bool,
    /// Those that exist, in the order of the file.
    pub references: Vec<Reference>,
    pub inline_patches: Vec<Body>,
    pub obstacle: Option<String>,
    /// A patch, component or transformer that we cannot read may change any object.
    pub has_unseen_changes: bool,
    /// Each of these fails a build.
    pub faults: Vec<Finding>,
}

impl Kustomization {
    /// `None` if the folder has none. A Flux `Kustomization` under that file name is an ordinary manifest.
    pub(super) fn read(folder: &Path, resolver: &Resolver<'_>) -> Option<Kustomization> {
        let path = resolver.kustomization_in(folder)?;
        let (file, source) = (resolver.files.id(&path), resolver.files.read(&path));
        let mut kustomization = Kustomization {
            obstacle: source.as_ref().err().map(|error| format!("a kustomization cannot be read: {error}")),
            source: source.unwrap_or_else(|_| Arc::new(Source::new(String::new()))),
            path,
            file,
            is_component: false,
            references: Vec::new(),
            inline_patches: Vec::new(),
            has_unseen_changes: false,
            faults: Vec::new(),
        };
        let source = kustomization.source.clone();
        let is_template = || placeholder::is_in(&source.text, placeholder::Syntax::Any);
        match yaml::documents(&source.text).find(|document| !document.as_ref().is_ok_and(|it| it.root().is_null())) {
            Some(Ok(document)) => {
                let root = document.root();
                let is_ours = |api: &str| api.starts_with("kustomize.config.k8s.io/") || root.get("spec").is_none();
                if !root.get_str("apiVersion").is_none_or(is_ours) {
                    return None;
                }
                let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
                Reader { kustomization: &mut kustomization, resolver, real_folder }.read(root);
            }
            Some(Err(_)) if is_template() => kustomization.obstacle = Some("a kustomization is a template".into()),
            Some(Err(error)) => kustomization.faults.push(error.into_finding(file)),
            None => {}
        }
        Some(kustomization)
    }

    /// The folders of its bases and components.
    pub fn included(&self) -> impl Iterator<Item = &Path> {
        self.references.iter().filter(|it| it.usage.is_folder()).map(|it| it.path.as_path())
    }

    pub(super) fn reference_at(&self, span: Span) -> Option<&Reference> {
        self.references.iter().find(|reference| reference.span == span)
    }

    /// What a file in or below its folder is for, if no kustomization uses it.
    pub fn role_of_unused(&self, path: &Path) -> Role {
        let below = self.path.parent().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
        let name = below.to_string_lossy().replace('\\', "/");
        let comments = self.source.text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
        let is_entry = |comment: &str| {
            let entry =
                comment.trim_start_matches(['#', ' ', '-']).trim_start_matches("path:").split_whitespace().next();
            entry.is_some_and(|entry| entry.trim_matches(['"', '\'']).trim_start_matches("./") == name)
        };
        let (is_commented_out, is_patch) = (comments.into_iter().any(is_entry), is_named_as_a_patch(&name));
        if is_commented_out && is_patch {
            return Role::Data("a patch that is commented out of its kustomization");
        }
        // In a kustomization that cannot be read in full, any file may be meant as a patch.
        let is_unclear = !self.faults.is_empty() || self.references.is_empty() && self.obstacle.is_some();
        let is_beside_overlay = !name.contains('/') && (self.is_component || self.included().next().is_some());
        if is_unclear || is_beside_overlay || is_commented_out || is_patch { Role::Fragment } else { Role::Plain }
    }
}

/// By a whole word of its path, such as in `patches/a.yaml` or `envPatch.yaml`, but not in `dispatcher.yaml`.
fn is_named_as_a_patch(path: &str) -> bool {
    let is_patch = |word: &str| {
        let word = word.strip_suffix("es").unwrap_or(word);
        word.ends_with("Patch") || ["patch", "jsonpatch", "mergepatch"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    path.split(|character: char| !character.is_ascii_alphabetic()).any(is_patch)
}
