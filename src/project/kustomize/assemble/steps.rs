//! The steps of one kustomization, in Kustomize's order.

use std::{path::Path, sync::Arc};

use super::plugins::{self, Purpose, add_generated, note_transformer};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::{
        Files,
        kustomize::{
            builder::{Assembly, Attempt, Bases, Builder, Context, Inclusion, Layer, Located, Reach},
            fault,
            fields::{Config, Topic, Type, standard_config},
            generate::{absorb, generate, inflate},
            objects::{Id, Maker, objects_in},
            patch,
            spec::{Kind, Manner, Text},
            transform::{self, Affix, NamespaceOptions},
            tree::{Dialect, Document},
        },
    },
};

const MAX_OBJECTS: usize = 200_000;

/// `assembly` is empty, unless the layer is a component.
pub fn accumulate(layer: &Layer, context: &Context, assembly: &mut Assembly, files: &Files, bases: &Bases) {
    let kustomization = &layer.kustomization;
    let mut context = context.clone();
    if !kustomization.namespace.is_empty() && context.chart_namespace.is_some() {
        context.chart_namespace = Some(kustomization.namespace.text.clone());
    }
    assembly.notes.read.push(kustomization.place.file);
    assembly.notes.lossy.extend(layer.is_lossy.then_some(kustomization.place.file));
    let builder = &mut Builder { files, bases, kustomization, context: &context, assembly };
    add_resources(builder, &layer.resources);
    add_configurations(builder);
    run_generators(builder);
    run_plugins(builder, Purpose::Generator, &kustomization.generators, &layer.generators);
    for inclusion in &layer.components {
        builder.attempt(Reach::Both, |builder| {
            let (Located::Folder(folder) | Located::File(folder)) = inclusion.located.as_ref().map_err(Clone::clone)?;
            accumulate(
                &*included(builder, &inclusion.entry, folder, Kind::Component)?,
                &context,
                builder.assembly,
                files,
                bases,
            );
            Ok(())
        });
    }
    if let Some(flaw) = &layer.flaw {
        builder.assembly.give_up(flaw.clone(), Reach::Both);
    }
    run_transformers(builder);
    run_plugins(builder, Purpose::Transformer, &kustomization.transformers, &layer.transformers);
    run_plugins(builder, Purpose::Validator, &kustomization.validators, &layer.validators);
    transform::declare_vars(builder.assembly, &kustomization.vars);
}

fn included(builder: &Builder<'_>, entry: &Text, folder: &Path, kind: Kind) -> Attempt<Arc<Layer>> {
    let Some(layer) = builder.bases.layer(folder, builder.files) else {
        let finding =
            Finding::new(Rule::MissingFile, entry.place, format!("{} has no `kustomization.yaml`", Quoted(entry)));
        return Err(finding.with_help("add one there, or list the folder's files").into());
    };
    let (found, help) = match layer.kustomization.kind {
        found if found == kind || layer.flaw.is_some() => return Ok(layer),
        Kind::Component => ("is a Component", "list it under `components`"),
        Kind::Kustomization => ("is not a Component", "list it under `resources`, or give it `kind: Component`"),
    };
    Err(fault(entry.place, format!("{} {found}", Quoted(entry))).with_help(help).into())
}

fn add_resources(builder: &mut Builder<'_>, inclusions: &[Inclusion]) {
    let mut starts = Vec::with_capacity(inclusions.len());
    for Inclusion { entry, located } in inclusions {
        starts.push((builder.assembly.objects.len(), entry.place));
        builder.attempt(Reach::Supplies, |builder| match located.as_ref().map_err(Clone::clone)? {
            Located::File(path) => {
                let documents = builder.read_located(path, entry.place, Dialect::Objects)?;
                add_documents(builder, &documents, path);
                Ok(())
            }
            Located::Folder(folder) => add_base(builder, entry, folder),
        });
    }
    if !inclusions.is_empty() {
        let entry_of = |index| starts[..starts.partition_point(|(start, _)| *start <= index)].last();
        let repeats =
            builder.assembly.drop_repeats(|index, object| entry_of(index).map_or(object.name_place(), |it| it.1));
        builder.assembly.notes.findings.extend(repeats);
    }
}

fn add_documents(builder: &mut Builder<'_>, documents: &[Document], file: &Path) {
    let maker = builder.context.keeps_makers.then(|| Arc::new(Maker { file: file.into(), plugin: None }));
    for object in objects_in(documents, &builder.assembly.types) {
        match object {
            Ok(mut object) => {
                object.history.maker.clone_from(&maker);
                builder.assembly.objects.push(object);
            }
            Err(fault) => builder.assembly.give_up(fault.into(), Reach::Supplies),
        }
    }
}

fn add_base(builder: &mut Builder<'_>, entry: &Text, folder: &Path) -> Attempt<()> {
    let layer = included(builder, entry, folder, Kind::Kustomization)?;
    let base = builder.bases.built.get((folder.into(), builder.context.clone()), || {
        let mut base = builder.assembly.sibling();
        accumulate(&layer, builder.context, &mut base, builder.files, builder.bases);
        Arc::new(base)
    });
    let assembly = &mut *builder.assembly;
    if assembly.objects.len() + base.objects.len() > MAX_OBJECTS {
        let message = "with this entry, one build has more than 200,000 objects";
        return Err(Finding::new(Rule::LimitExceeded, entry.place, message).into());
    }
    assembly.objects.extend_from_slice(&base.objects);
    assembly.strays.extend_from_slice(&base.strays);
    assembly.is_open |= base.is_open;
    assembly.notes.add(&base.notes);
    base.vars.iter().for_each(|var| assembly.add_var(var));
    if !Arc::ptr_eq(&base.config, standard_config()) {
        Config::merge(&mut assembly.config, &base.config)?;
    }
    Ok(())
}

fn add_configurations(builder: &mut Builder<'_>) {
    let kustomization = builder.kustomization;
    for (index, path) in kustomization.configurations.iter().chain(&kustomization.crds).enumerate() {
        builder.attempt(Reach::Changes, |builder| {
            let Some(root) = builder.read_settings(path)? else { return Ok(()) };
            let config = if index >= kustomization.configurations.len() {
                Config::from_definitions(&root)?
            } else {
                builder.decode(Manner::Strict, |decoder| Config::decode(decoder.fields(&root)))?
            };
            Ok(Config::merge(&mut builder.assembly.config, &Arc::new(config))?)
        });
    }
}

/// For `buildMetadata`: the built-in plugin of this kind, as the builder's kustomization sets it up.
fn built_in(builder: &Builder<'_>, kind: &str) -> Option<Arc<Maker>> {
    let plugin = || Some(Id { of: Type::new("builtin", kind), ..Id::default() });
    builder
        .context
        .keeps_makers
        .then(|| Arc::new(Maker { file: builder.kustomization.path.as_path().into(), plugin: plugin() }))
}

fn run_generators(builder: &mut Builder<'_>) {
    let kustomization = builder.kustomization;
    for generator in &kustomization.data_generators {
        builder.attempt(Reach::Supplies, |builder| {
            let mut object = generate(builder, generator)?;
            object.history.maker = built_in(builder, &format!("{}Generator", object.id.of.kind));
            Ok(absorb(builder.assembly, object, &generator.behavior)?)
        });
    }
    for chart in &kustomization.charts {
        builder.attempt(Reach::Supplies, |builder| {
            let objects = inflate(builder, chart, builder.context.chart_namespace.as_deref().unwrap_or_default())?;
            Ok(add_generated(builder, objects, built_in(builder, "HelmChartInflationGenerator"))?)
        });
    }
}

fn run_plugins(builder: &mut Builder<'_>, purpose: Purpose, entries: &[Text], inclusions: &[Inclusion]) {
    if entries.is_empty() {
        return;
    }
    let reach = purpose.reach();
    // The settings of the plugins are gathered as resources are, and may be built by a kustomization.
    let mut settings = builder.assembly.sibling();
    let gatherer = &mut Builder { assembly: &mut settings, ..*builder };
    for entry in entries.iter().filter(|entry| entry.is_inline()) {
        gatherer.attempt(Reach::Supplies, |builder| {
            let documents = builder.read_inline(entry, Dialect::Objects)?;
            add_documents(builder, &documents, &builder.kustomization.path);
            Ok(())
        });
    }
    add_resources(gatherer, inclusions);
    settings.notes.gaps.iter_mut().for_each(|gap| gap.reach = reach);
    builder.assembly.notes.add(&settings.notes);
    builder.assembly.doubt(if settings.is_open { reach } else { Reach::Nothing });
    plugins::run(builder, purpose, &settings.objects);
}

fn run_transformers(builder: &mut Builder<'_>) {
    let (own, config) = (builder.kustomization, builder.assembly.config.clone());
    let mut run = |kind: &str, step: &dyn Fn(&mut Builder<'_>) -> Attempt<()>| {
        builder.attempt(Reach::Changes, step);
        built_in(builder, kind).into_iter().for_each(|maker| note_transformer(builder.assembly, &maker));
    };
    if !own.merge_patches.is_empty() {
        run("PatchStrategicMergeTransformer", &|builder| patch::apply_merges(builder, &own.merge_patches));
    }
    own.patches.iter().for_each(|each| run("PatchTransformer", &|builder| patch::apply_either(builder, each)));
    if !own.namespace.is_empty() {
        let (specs, options) = (config.fields(Topic::Namespace), NamespaceOptions::default());
        run("NamespaceTransformer", &|builder| {
            transform::set_namespace(builder.assembly, &own.namespace, specs, options)
        });
    }
    let affixes = [
        ("PrefixTransformer", Affix::Prefix, &own.name_prefix, Topic::Prefix),
        ("SuffixTransformer", Affix::Suffix, &own.name_suffix, Topic::Suffix),
    ];
    for (kind, affix, text, topic) in affixes.into_iter().filter(|it| !it.2.is_empty()) {
        run(kind, &|builder| transform::add_affix(builder.assembly, affix, text, config.fields(topic)));
    }
    own.labels
        .iter()
        .for_each(|each| run("LabelTransformer", &|builder| transform::add_labels(builder.assembly, each)));
    if !own.labels.is_empty() || !own.common_labels.is_empty() {
        let specs = config.fields(Topic::CommonLabels);
        run("LabelTransformer", &|builder| transform::add_pairs(builder.assembly, &own.common_labels, specs));
    }
    if !own.common_annotations.is_empty() {
        let specs = config.fields(Topic::Annotations);
        run("AnnotationsTransformer", &|builder| {
            transform::add_pairs(builder.assembly, &own.common_annotations, specs)
        });
    }
    own.json_patches
        .iter()
        .for_each(|each| run("PatchJson6902Transformer", &|builder| patch::apply_json(builder, each)));
    for each in &own.replicas {
        run("ReplicaCountTransformer", &|builder| {
            transform::set_replicas(builder.assembly, each, config.fields(Topic::Replicas))
        });
    }
    for each in &own.images {
        run("ImageTagTransformer", &|builder| {
            transform::set_image(builder.assembly, each, config.fields(Topic::Images))
        });
    }
    if !own.replacements.is_empty() {
        run("ReplacementTransformer", &|builder| transform::replace(builder, &own.replacements));
    }
}
