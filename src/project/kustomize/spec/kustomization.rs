//! Reads the top level of a kustomization, with its deprecated spellings.

use std::path::{Path, PathBuf};

use super::{
    Chart, DataGenerator, DataKind, Fields, GeneratorOptions, Image, Kind, Kustomization, Labels, Order, Patch,
    Replacement, Replicas, Text, Var,
};
use crate::{
    diagnostic::Quoted,
    project::kustomize::{fault, tree::Value},
};

const KEYS: &str = "apiVersion bases buildMetadata commonAnnotations commonLabels components configMapGenerator \
    configurations crds generatorOptions generators helmChartInflationGenerator helmCharts helmGlobals imageTags images \
    kind labels metadata namePrefix nameSuffix namespace openapi patches patchesJson6902 patchesStrategicMerge \
    replacements replicas resources secretGenerator sortOptions transformers validators vars";

/// The only release of Kubernetes whose types Kustomize carries.
const BUILT_IN_OPENAPI: &str = "v1.21.2";

impl Kustomization {
    pub fn decode(path: PathBuf, root: Fields<'_>) -> Kustomization {
        let root = root.only("a kustomization", KEYS);
        let is_set = |key| root.get(key).is_some_and(|it| it.tag().is_none() || !it.text().is_empty());
        if !KEYS.split(' ').any(|key| !matches!(key, "apiVersion" | "kind") && is_set(key)) && root.decoder.is_content()
        {
            let finding = fault(root.place, "Kustomize refuses a kustomization that sets nothing");
            root.decoder.report(finding.with_help("write `resources: []` if it is meant to be empty"));
        }
        let metadata = root.map("metadata").only("`metadata`", "name namespace labels annotations");
        _ = (
            metadata.text("name"),
            metadata.text("namespace"),
            metadata.pairs("labels"),
            metadata.pairs("annotations"),
        );
        for path in root.get("patches").into_iter().flat_map(Value::items).filter(|it| !it.text().is_empty()) {
            let finding = fault(path.place, "since Kustomize 5, an entry of `patches` cannot be a bare path");
            root.decoder.report(finding.with_help("write `path: ` before it"));
        }
        let shared = GeneratorOptions::decode(root.map("generatorOptions"));
        let generators = |key, kind| root.each(key, |it| DataGenerator::decode(it, kind).under(&shared));
        let mut data_generators = generators("configMapGenerator", DataKind::ConfigMap);
        data_generators.extend(generators("secretGenerator", DataKind::Secret));
        Kustomization {
            path,
            place: root.place,
            kind: kind(root),
            resources_place: root.get("resources").or(root.get("bases")).map(|list| list.place),
            resources: [root.texts("resources"), root.texts("bases")].concat(),
            components: root.texts("components"),
            configurations: root.texts("configurations"),
            crds: root.texts("crds"),
            openapi: openapi(root.map("openapi")),
            data_generators,
            charts: charts(root),
            generators: root.texts("generators"),
            merge_patches: root.texts("patchesStrategicMerge"),
            patches: root.each("patches", Patch::decode),
            namespace: root.text("namespace"),
            name_prefix: root.text("namePrefix"),
            name_suffix: root.text("nameSuffix"),
            labels: root.each("labels", Labels::decode),
            common_labels: root.pairs("commonLabels"),
            common_annotations: root.pairs("commonAnnotations"),
            json_patches: root.each("patchesJson6902", Patch::decode),
            replicas: root.each("replicas", Replicas::decode),
            images: [root.each("images", Image::decode), root.each("imageTags", Image::decode)].concat(),
            replacements: root.each("replacements", Replacement::decode),
            transformers: root.texts("transformers"),
            validators: root.texts("validators"),
            vars: root.each("vars", Var::decode),
            order: order(root.map("sortOptions")),
            build_metadata: root.texts("buildMetadata"),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

fn kind(root: Fields<'_>) -> Kind {
    let (written, api_version) = (root.text("kind"), root.text("apiVersion"));
    let (kind, expected) = match &*written {
        "Component" => (Kind::Component, "kustomize.config.k8s.io/v1alpha1"),
        _ => (Kind::Kustomization, "kustomize.config.k8s.io/v1beta1"),
    };
    if !matches!(&*written, "" | "Component" | "Kustomization") {
        let finding = fault(written.place, format!("Kustomize cannot build a {}", Quoted(&written)));
        root.decoder.report(finding.with_help("write `Kustomization` or `Component`"));
    } else if !api_version.is_empty() && &*api_version != expected {
        let finding = fault(api_version.place, format!("Kustomize has no {kind:?} in {}", Quoted(&api_version)));
        root.decoder.report(finding.with_help(format!("write `{expected}`")));
    }
    kind
}

fn openapi(fields: Fields<'_>) -> Text {
    let (path, version) = (fields.text("path"), fields.text("version"));
    if !version.is_empty() && !path.is_empty() {
        fields.decoder.report(fault(version.place, "`openapi` takes a `path` or a `version`, not both"));
    } else if !version.is_empty() && &*version != BUILT_IN_OPENAPI {
        let finding = fault(version.place, format!("Kustomize does not carry the types of {}", Quoted(&version)));
        fields.decoder.report(finding.with_help(format!("write `{BUILT_IN_OPENAPI}`, or give a `path`")));
    }
    path
}

fn charts(root: Fields<'_>) -> Vec<Chart> {
    let globals = root.map("helmGlobals").only("`helmGlobals`", "chartHome configHome");
    let mut charts = root.each("helmCharts", Chart::decode);
    charts.extend(root.each("helmChartInflationGenerator", Chart::decode_deprecated));
    let deprecated_home = charts.iter().rev().map(|chart| &chart.home).find(|home| !home.is_empty());
    let home = deprecated_home.filter(|_| !globals.is_present()).cloned().unwrap_or_else(|| globals.text("chartHome"));
    charts.into_iter().map(|chart| Chart { home: home.clone(), ..chart }).collect()
}

fn order(options: Fields<'_>) -> Order {
    let order = options.only("`sortOptions`", "order legacySortOptions").text("order");
    let kinds = options.map("legacySortOptions").only("`legacySortOptions`", "orderFirst orderLast");
    match (&*order, kinds.is_present()) {
        ("legacy", true) => return Order::ByKind { first: kinds.texts("orderFirst"), last: kinds.texts("orderLast") },
        ("fifo", false) => return Order::AsListed,
        ("fifo", true) => options.decoder.report(fault(kinds.place, "`legacySortOptions` needs `order: legacy`")),
        ("legacy", false) => {}
        _ if options.is_present() => options.decoder.report(fault(order.place, "`order` must be `legacy` or `fifo`")),
        _ => {}
    }
    Order::Usual
}
