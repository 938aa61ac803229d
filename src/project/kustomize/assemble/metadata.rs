//! The last touch to an object's annotations and labels: Kustomize's own go, and those of `buildMetadata` come.

use std::path::Path;

use crate::{
    project::kustomize::{
        objects::{Maker, Object},
        spec::Kustomization,
        tree::{Entry, Value},
    },
    source::paths,
};

/// The release whose behaviour this builder has.
const MANAGER: &str = "kustomize-v5.8.1";
const ORIGIN: &str = "config.kubernetes.io/origin";
const TRANSFORMATIONS: &str = "alpha.config.kubernetes.io/transformations";

/// What Kustomize and its plugins pass to each other.
fn is_internal(key: &str) -> bool {
    const OWN: &str = "path index id seqindent annotations-migration-resource-id previousKinds previousNames \
        previousNamespaces prefixes suffixes refBy generatorBehavior needsHashSuffix allowNameChange allowKindChange";
    key.strip_prefix("internal.config.kubernetes.io/").is_some_and(|name| OWN.split(' ').any(|own| own == name))
        || matches!(key, "config.kubernetes.io/path" | "config.kubernetes.io/index" | "config.k8s.io/id")
}

pub fn write(object: &mut Object, kustomization: &Kustomization) {
    let option = |name: &str| kustomization.build_metadata.iter().find(|it| &***it == name).map(|it| it.place);
    let (origin, transformers) = (option("originAnnotations"), option("transformerAnnotations"));
    let is_dropped = |entry: &Entry| match &*entry.key {
        ORIGIN => origin.is_none(),
        TRANSFORMATIONS => transformers.is_none(),
        key => is_internal(key),
    };
    if object.metadata("annotations").is_some_and(|all| all.entries().iter().any(is_dropped))
        && let Some(entries) = object.metadata_mut().and_then(|it| it.get_mut("annotations")?.entries_mut())
    {
        entries.retain(|entry| !is_dropped(entry));
    }
    let folder = kustomization.folder();
    if let Some((place, maker)) = origin.zip(object.history.maker.as_deref()) {
        let text = lines(maker, folder).join("\n") + "\n";
        object.mark("annotations", Entry::new(ORIGIN, place, Value::string(text, place)));
    }
    if let Some(place) = transformers.filter(|_| !object.history.transformers.is_empty()) {
        let items =
            object.history.transformers.iter().map(|maker| format!("- {}\n", lines(maker, folder).join("\n  ")));
        object.mark("annotations", Entry::new(TRANSFORMATIONS, place, Value::string(items.collect::<String>(), place)));
    }
    if let Some(place) = option("managedByLabel") {
        object.mark("labels", Entry::new("app.kubernetes.io/managed-by", place, Value::string(MANAGER, place)));
    }
    object.stringify("annotations");
}

fn lines(maker: &Maker, folder: &Path) -> Vec<String> {
    let path = paths::relative(folder, &maker.file).display().to_string();
    let Some(id) = &maker.plugin else { return vec![format!("path: {path}")] };
    let fields =
        [("apiVersion", &id.of.version), ("kind", &id.of.kind), ("name", &id.name), ("namespace", &id.namespace)];
    let fields = fields.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| format!("  {key}: {text}"));
    [format!("configuredIn: {path}"), "configuredBy:".into()].into_iter().chain(fields).collect()
}
