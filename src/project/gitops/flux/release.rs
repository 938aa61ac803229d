//! A `HelmRelease`: a chart with its values, and the patches that follow.

use std::{path::PathBuf, sync::Arc};

use sha2::{Digest, Sha256};
use smol_str::SmolStr;

use super::{
    artifact,
    finishing::{add_changes, add_metadata, destination},
};
use crate::{
    diagnostic::Quoted,
    project::{
        Files,
        gitops::{
            context::{Context, Obstacle, Plan, Tree, Trust},
            delivery::{Delivery, Inputs},
            inventory::Entry,
            key::Key,
            reading::{Fields, below, either, embedded, text_of},
            release::{Release, default_namespace},
            trail::Trail,
            values::{Values, typed},
        },
        kustomize::{
            Assembly, Bases, Layer, assemble,
            spec::{Kustomization, Order, Text},
            tree::Value,
        },
        remote::Pin,
    },
};

const LONGEST_NAME: usize = 53;

pub fn plan(entry: &Entry, cx: &Context<'_>) -> Plan {
    let mut plan = Plan { destination: destination(entry), ..Plan::default() };
    match deliver(entry, cx) {
        Ok(delivery) => plan.delivery = Some(delivery),
        Err(obstacle) => plan.obstacles.push(obstacle),
    }
    plan
}

struct Chart {
    folder: PathBuf,
    /// The field that names it.
    name: Text,
    values_files: Vec<PathBuf>,
}

fn deliver(entry: &Entry, cx: &Context<'_>) -> Result<Arc<Delivery>, Obstacle> {
    let (owner, Chart { folder, name, values_files }) = (entry.root.clone(), chart(entry, cx)?);
    let (mut values, mut key) = (Values::new(name.place), Key::default());
    values.is_open = entry.is_incomplete || cx.trust == Trust::Doubtful;
    values_files.iter().for_each(|path| cx.add_values_file(&mut values, path, &folder));
    owner.items_at("spec.valuesFrom").iter().for_each(|reference| add_values_from(&mut values, reference, entry, cx));
    owner.at("spec.values").filter(|it| !it.entries().is_empty()).into_iter().for_each(|own| values.add(own));
    values.add_to(&mut key);
    key.add(&folder);
    let namespace = owner.text_at("spec.targetNamespace").or(&owner.text_at("metadata.namespace")).clone();
    let release = Release {
        name: release_name(entry),
        namespace: namespace.text.clone(),
        has_crds: owner.str_at("spec.install.crds") != "Skip",
        skips_schema: ["spec.install", "spec.upgrade"]
            .iter()
            .any(|it| owner.is_on(&format!("{it}.disableSchemaValidation"))),
        ..Release::by_hand(folder.clone(), name.place, values)
    };
    let make = move |remark: &str, trail: &mut Trail, files: &Files, bases: &Bases| {
        let mut assembly = Assembly::default();
        release.render(remark, &mut assembly, trail, files, bases);
        for spec in owner.items_at("spec.postRenderers").iter().filter_map(|it| it.at("kustomize")) {
            let mut kustomization =
                Kustomization { place: spec.place, order: Order::AsListed, ..Kustomization::default() };
            add_changes(&mut kustomization, spec);
            assembly = assemble(assembly, &Layer::new(kustomization, files, &bases.folders), files, bases);
        }
        default_namespace(&mut assembly, &namespace);
        add_metadata(&mut assembly, &owner);
        assembly
    };
    Ok(cx.deliver(entry, key, || (Inputs { charts: vec![folder], values_files, ..Inputs::default() }, make)))
}

fn release_name(entry: &Entry) -> SmolStr {
    let usual = match entry.root.str_at("spec.targetNamespace") {
        "" => entry.name().into(),
        namespace => format!("{namespace}-{}", entry.name()),
    };
    let name = either(entry.root.str_at("spec.releaseName"), &usual);
    let digits = || Sha256::digest(name)[..6].iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    name.get(..40)
        .filter(|_| name.len() > LONGEST_NAME)
        .map_or(name.into(), |start| format!("{start}-{}", digits()).into())
}

fn source<'a>(user: &Entry, reference: &Value, cx: &Context<'a>) -> Result<&'a Entry, Obstacle> {
    let unseen = || Obstacle::Unseen(format!("its source {} is not known", Quoted(reference.text_of("name"))));
    cx.find(user.wants(reference, "")).ok_or_else(unseen)
}

fn chart(entry: &Entry, cx: &Context<'_>) -> Result<Chart, Obstacle> {
    let Some(reference) = entry.root.at("spec.chartRef") else {
        let spec = entry.root.at("spec.chart.spec").ok_or_else(|| Obstacle::Unseen("it names no chart".into()))?;
        return chart_of_spec(entry, spec, cx);
    };
    let name = reference.text_at("name");
    let folder = match reference.text_of("kind") {
        "HelmChart" => {
            let holder = source(entry, reference, cx)?;
            return chart_of_spec(holder, holder.root.at("spec").unwrap_or(&holder.root), cx);
        }
        "OCIRepository" => {
            let source = &source(entry, reference, cx)?.root;
            let (repository, chart) = source.str_at("spec.url").rsplit_once('/').unwrap_or_default();
            let tag = source.str_at("spec.ref.tag").split('@').next().unwrap_or_default().replace('_', "+");
            let pin = match source.str_at("spec.ref.digest") {
                "" => Pin::chart(
                    repository,
                    chart,
                    either(source.str_at("spec.ref.semver"), tag.trim_start_matches("latest")),
                ),
                digest => Pin::chart(repository, &format!("{chart}@{digest}"), ""),
            };
            cx.fetched(&pin, &format!("the chart {}", Quoted(chart)))?
        }
        _ => {
            let artifact = artifact::locate(entry, reference, &Text { text: "".into(), ..name }, cx)?;
            let is_chart = |folder: &PathBuf| cx.shop.files.is_file(&folder.join("Chart.yaml"));
            Some(artifact.folder)
                .filter(is_chart)
                .ok_or_else(|| Obstacle::Unseen("its artifact is not known".into()))?
        }
    };
    Ok(Chart { folder, name, values_files: Vec::new() })
}

/// `holder` is the HelmRelease or the HelmChart that has the `spec`.
fn chart_of_spec(holder: &Entry, spec: &Value, cx: &Context<'_>) -> Result<Chart, Obstacle> {
    let name = spec.text_at("chart");
    let reference = spec.at("sourceRef").ok_or_else(|| Obstacle::Unseen("it names no source".into()))?;
    let (folder, tree) = if reference.text_of("kind") == "HelmRepository" {
        let pin = Pin::chart(source(holder, reference, cx)?.root.str_at("spec.url"), &name, spec.text_of("version"));
        let folder = cx.fetched(&pin, &format!("the chart {}", Quoted(&name)))?;
        (folder.clone(), Tree::fetched(folder))
    } else if name.ends_with(".tgz") {
        return Err(Obstacle::Unseen("its chart is packed".into()));
    } else {
        let artifact = artifact::locate(holder, reference, &name, cx)?;
        cx.require_chart(&artifact.tree, &artifact.folder, &name)?;
        (artifact.folder, artifact.tree)
    };
    let mut values_files = Vec::new();
    for written in spec.items_at("valuesFiles").iter().map(text_of) {
        match below(&tree.top, &written) {
            path if cx.shop.files.is_file(&path) => values_files.push(path),
            _ if spec.is_on("ignoreMissingValuesFiles") => {}
            path => return Err(cx.missing(&tree, &path, &written)),
        }
    }
    Ok(Chart { folder, name, values_files })
}

fn add_values_from(values: &mut Values, reference: &Value, entry: &Entry, cx: &Context<'_>) {
    let (source, path) = (cx.find(entry.wants(reference, "")), reference.text_at("targetPath"));
    let key = either(reference.text_of("valuesKey"), "values.yaml");
    let found = source.and_then(|it| it.data().filter(|(field, _)| field.key == key).last());
    let is_secret = source.is_some_and(|it| it.kind() == "Secret");
    match found.and_then(|(field, text)| Some((&field.value, text?))) {
        None if path.is_empty() => values.is_open = true,
        None => values.set(&path, path.place, Value::unknown(path.place)),
        Some((holder, text)) if path.is_empty() => {
            let read = embedded(&text, holder, cx.shop.files);
            values.add_documents(
                read.map(|all| all.iter().map(|it| if is_secret { secret(it) } else { it.clone() }).collect()),
            );
        }
        Some((holder, text)) => {
            let unquoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
            let literal = if reference.is_on("literal") { Some(&*text) } else { unquoted };
            let value = literal.map_or_else(|| typed(&text, holder.place), |text| Value::string(text, holder.place));
            values.set(&path, path.place, Value { is_secret: is_secret || holder.is_secret, ..value });
        }
    }
}

/// With each of its strings marked as a secret.
fn secret(value: &Value) -> Value {
    let marked = value.with_children(|_, child| Ok(Some(secret(child)))).ok().flatten();
    marked.unwrap_or_else(|| Value { is_secret: !matches!(value.text(), "" | "true" | "false"), ..value.clone() })
}
