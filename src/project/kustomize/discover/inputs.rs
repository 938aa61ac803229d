//! The files that a kustomization names.

use std::{ffi::OsString, path::PathBuf};

use rustc_hash::FxHashSet;

use super::member::{Member, Members, Usage};
use crate::{
    project::{
        Files,
        kustomize::{
            Bases,
            builder::{Layer, Located},
            spec::Text,
            tree::{Dialect, Value, read},
        },
    },
    source::{FileId, paths},
};

/// An entry of a generator's `files` may start with a key.
fn without_key(entry: &str) -> &str {
    entry.split_once('=').map_or(entry, |(_, path)| path)
}

/// Without what the settings of its plugins name.
pub(super) fn of(layer: &Layer) -> Vec<(PathBuf, Usage)> {
    let own = &layer.kustomization;
    let mut inputs = vec![(own.path.clone(), Usage::Kustomization)];
    inputs.extend(layer.resources.iter().filter_map(|it| Some((it.file()?.clone(), Usage::Resource))));
    inputs.extend(layer.plugins().filter_map(|it| Some((it.file()?.clone(), Usage::Data))));
    let mut add = |path: &str, usage| {
        inputs.extend((!path.is_empty() && !path.contains("://")).then(|| (paths::join(own.folder(), path), usage)));
    };
    own.merge_patches.iter().filter(|entry| !entry.is_inline()).for_each(|path| add(path, Usage::Patch));
    own.patches.iter().chain(&own.json_patches).for_each(|patch| add(&patch.path, Usage::Patch));
    let mut data: Vec<&Text> = own.configurations.iter().chain(&own.crds).chain([&own.openapi]).collect();
    data.extend(own.replacements.iter().map(|replacement| &replacement.path));
    data.extend(own.charts.iter().flat_map(|chart| chart.more_values_files.iter().chain([&chart.values_file])));
    data.extend(own.data_generators.iter().flat_map(|generator| &generator.envs));
    data.into_iter().for_each(|path| add(path, Usage::Data));
    own.data_generators.iter().flat_map(|it| &it.files).for_each(|entry| add(without_key(entry), Usage::Data));
    inputs
}

/// The resources of a folder that holds the settings of plugins are no manifests, and they may name further files.
pub(super) fn add_plugin_inputs(all: &mut Members<Member>, files: &Files, bases: &Bases) {
    let users = all.iter().filter(|(_, member)| member.layer.has_plugins());
    let users: Vec<_> = users.map(|(folder, member)| (folder.clone(), member.layer.clone())).collect();
    for (user, layer) in users {
        let own = &layer.kustomization;
        let inline = [&own.generators, &own.transformers, &own.validators].into_iter().flatten();
        let inline = inline.filter(|it| it.is_inline()).flat_map(|it| read(it, FileId::default(), Dialect::Objects));
        let mut settings: Vec<Value> = inline.flatten().map(|document| document.root).collect();
        let mut pending: Vec<Located> = layer.plugins().filter_map(|it| it.located.clone().ok()).collect();
        let mut seen: FxHashSet<OsString> = FxHashSet::default();
        while let Some(next) = pending.pop() {
            match next {
                Located::File(path) => {
                    let documents = bases.documents(&path, own.place, Dialect::Objects, files);
                    settings.extend(documents.iter().flat_map(|all| all.iter()).map(|it| it.root.clone()));
                }
                Located::Folder(folder) => {
                    let Some(member) = all.get_mut(folder.as_os_str()).filter(|_| seen.insert(folder.into())) else {
                        continue;
                    };
                    member
                        .inputs
                        .iter_mut()
                        .filter(|it| it.1 != Usage::Kustomization)
                        .for_each(|it| it.1 = Usage::Data);
                    pending.extend(member.layer.resources.iter().filter_map(|it| it.located.clone().ok()));
                }
            }
        }
        let named = settings.iter().flat_map(paths_in).map(|path| paths::join(own.folder(), without_key(path)));
        let named: Vec<_> = named.filter(|path| files.is_file(path)).map(|path| (path, Usage::Data)).collect();
        all.entry(user).and_modify(|member| member.inputs.extend(named));
    }
}

fn paths_in(settings: &Value) -> impl Iterator<Item = &str> {
    let in_list = |key| settings.get(key).into_iter().flat_map(Value::items);
    let single = ["path", "env", "targetFilePath", "valuesFile"].into_iter().filter_map(|key| settings.get(key));
    let listed = ["paths", "files", "envs", "additionalValuesFiles"].into_iter().flat_map(in_list);
    single.chain(listed).chain(in_list("replacements").filter_map(|it| it.get("path"))).map(Value::text)
}
