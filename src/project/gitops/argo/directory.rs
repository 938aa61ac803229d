//! A source that is a folder of plain manifests.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use globset::GlobBuilder;

use crate::{
    project::{
        Files,
        gitops::{
            context::{Context, Obstacle},
            delivery::Inputs,
            key::Key,
            reading::Fields,
            release::objects_of,
        },
        kustomize::{
            Assembly, Bases, Blocked, Reach,
            spec::{Kustomization, Text},
            tree::{Dialect, Document, Value},
        },
    },
    source::{Place, paths},
};

pub struct Directory {
    /// Of the source's path.
    place: Place,
    paths: Vec<PathBuf>,
    /// It has files that are left out, or are checked on their own.
    is_open: bool,
    has_jsonnet: bool,
}

/// Argo CD drops a `directory` block that has only its defaults.
pub fn sets_anything(block: &Value) -> bool {
    block.is_on("recurse")
        || !block.text_of("include").is_empty()
        || !block.text_of("exclude").is_empty()
        || block.at("jsonnet").is_some_and(|it| !it.is_vacant())
}

fn is_object(document: &Document) -> bool {
    let root = &document.root;
    let has_header = ["apiVersion", "kind"].iter().all(|key| !root.text_of(key).is_empty());
    has_header
        && !root.text_of("apiVersion").starts_with("kustomize.config.k8s.io/")
        && root.at("metadata").or(root.at("items")).is_some()
}

impl Directory {
    pub fn new(
        folder: &Path,
        source: &Value,
        inputs: &mut Inputs,
        key: &mut Key,
        cx: &Context<'_>,
    ) -> Result<Directory, Obstacle> {
        let (files, place) = (cx.shop.files, source.text_at("path").place);
        let glob = |key| {
            let pattern = Some(source.str_at(key)).filter(|it| !it.is_empty());
            let compile = |it: &str| {
                GlobBuilder::new(&it.replace("**", "*")).empty_alternates(true).build().map(|it| it.compile_matcher())
            };
            pattern
                .map(compile)
                .transpose()
                .map_err(|_| Obstacle::Unseen("a pattern for its files cannot be read".into()))
        };
        let (include, exclude) = (glob("directory.include")?, glob("directory.exclude")?);
        let is_taken = |path: &Path| {
            let name = paths::relative(folder, path);
            (source.is_on("directory.recurse") || path.parent() == Some(folder))
                && include.as_ref().is_none_or(|it| it.is_match(&name))
                && !exclude.as_ref().is_some_and(|it| it.is_match(&name))
        };
        let (manifests, is_open) = cx.manifests_below(folder);
        let has_jsonnet =
            files.names_in(folder).iter().any(|name| name.ends_with(".jsonnet") && is_taken(&folder.join(name)));
        let mut directory = Directory { place, paths: Vec::new(), is_open, has_jsonnet };
        for path in manifests.into_iter().filter(|path| is_taken(path)) {
            let Ok(written) = files.read(&path) else { continue };
            if written.text.contains("+argocd:skip-file-rendering") || !written.text.contains("kind") {
                continue;
            }
            // A file with anything but objects gets the messages of a plain file.
            match cx.shop.overlays.bases.documents(&path, place, Dialect::Settings, files) {
                Ok(all) if all.iter().all(is_object) && !written.text.contains(": {{") => directory.paths.push(path),
                _ if written.text.contains("metadata") => {
                    directory.is_open = true;
                    inputs.others.push(path);
                }
                _ => {}
            }
        }
        key.add((&directory.paths, directory.is_open, has_jsonnet));
        let listed =
            |path: &PathBuf| Text { text: format!("./{}", paths::relative(folder, path).display()).into(), place };
        let resources = directory.paths.iter().map(listed).collect();
        // No kustomization is built, but this one tells the rest of a run which files are judged here.
        let listing = Kustomization { path: folder.join(".directory"), place, resources, ..Kustomization::default() };
        inputs.overlays.push(Arc::new(cx.shop.overlays.of_files(listing, files)));
        Ok(directory)
    }

    pub fn read(&self, assembly: &mut Assembly, files: &Files, bases: &Bases) {
        assembly.is_open |= self.is_open;
        if self.has_jsonnet {
            assembly.give_up(Blocked::Gap(self.place, "its Jsonnet is not evaluated".into()), Reach::Supplies);
        }
        for path in &self.paths {
            assembly.notes.read.push(files.id(path));
            for document in
                bases.documents(path, self.place, Dialect::Settings, files).iter().flat_map(|all| all.iter())
            {
                assembly.notes.lossy.extend(document.is_lossy.then_some(document.extent.file));
                let objects = objects_of(document, assembly);
                assembly.objects.extend(objects);
            }
        }
    }
}
