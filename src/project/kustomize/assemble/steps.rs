//! The steps of one kustomization, in Kustomize's order.

use std::{path::Path, sync::Arc};

use super::{
    Assembly, Attempt, Bases, Job, Layer, Reach,
    bases::Context,
    layer::Inclusion,
    locate::Located,
    plugins::{self, Purpose},
};
use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::{
        Files,
        kustomize::{
            Outcome, fault,
            fields::{Config, Topic, Type},
            generate::{absorb, generate, inflate},
            objects::{Id, Maker, Object, objects_in},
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
    let job = &mut Job { files, bases, kustomization, context: &context, assembly };
    add_resources(job, &layer.resources);
    add_configurations(job);
    run_generators(job);
    plugins::run(job, Purpose::Generator, &kustomization.generators, &layer.generators);
    for inclusion in &layer.components {
        job.attempt(Reach::Both, |job| {
            let (Located::Folder(folder) | Located::File(folder)) = inclusion.located.as_ref().map_err(Clone::clone)?;
            accumulate(
                &*included(job, &inclusion.entry, folder, Kind::Component)?,
                &context,
                job.assembly,
                files,
                bases,
            );
            Ok(())
        });
    }
    if let Some(flaw) = &layer.flaw {
        job.assembly.give_up(flaw.clone(), Reach::Both);
    }
    run_transformers(job);
    plugins::run(job, Purpose::Transformer, &kustomization.transformers, &layer.transformers);
    plugins::run(job, Purpose::Validator, &kustomization.validators, &layer.validators);
    transform::declare_vars(job.assembly, &kustomization.vars);
}

fn included(job: &Job<'_>, entry: &Text, folder: &Path, kind: Kind) -> Attempt<Arc<Layer>> {
    let Some(layer) = job.bases.layer(folder, job.files) else {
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

pub(super) fn add_resources(job: &mut Job<'_>, inclusions: &[Inclusion]) {
    let mut starts = Vec::with_capacity(inclusions.len());
    for Inclusion { entry, located } in inclusions {
        starts.push((job.assembly.objects.len(), entry.place));
        job.attempt(Reach::Supplies, |job| match located.as_ref().map_err(Clone::clone)? {
            Located::File(path) => {
                let documents = job.read_located(path, entry.place, Dialect::Objects)?;
                add_documents(job, &documents, path);
                Ok(())
            }
            Located::Folder(folder) => add_base(job, entry, folder),
        });
    }
    if !inclusions.is_empty() {
        let entry_of = |index| starts[..starts.partition_point(|(start, _)| *start <= index)].last();
        let repeats = job.assembly.drop_repeats(|index, object| entry_of(index).map_or(object.name_place(), |it| it.1));
        job.assembly.notes.findings.extend(repeats);
    }
}

pub(super) fn add_documents(job: &mut Job<'_>, documents: &[Document], file: &Path) {
    let maker = job.context.keeps_makers.then(|| Arc::new(Maker { file: file.into(), plugin: None }));
    for object in objects_in(documents, &job.assembly.types) {
        match object {
            Ok(mut object) => {
                object.history.maker.clone_from(&maker);
                job.assembly.objects.push(object);
            }
            Err(fault) => job.assembly.give_up(fault.into(), Reach::Supplies),
        }
    }
}

fn add_base(job: &mut Job<'_>, entry: &Text, folder: &Path) -> Attempt<()> {
    let layer = included(job, entry, folder, Kind::Kustomization)?;
    let base = job.bases.built.get((folder.into(), job.context.clone()), || {
        let mut base = job.assembly.sibling();
        accumulate(&layer, job.context, &mut base, job.files, job.bases);
        Arc::new(base)
    });
    let assembly = &mut *job.assembly;
    if assembly.objects.len() + base.objects.len() > MAX_OBJECTS {
        let message = "with this entry, one build has more than 200,000 objects";
        return Err(Finding::new(Rule::LimitExceeded, entry.place, message).into());
    }
    assembly.objects.extend_from_slice(&base.objects);
    assembly.strays.extend_from_slice(&base.strays);
    assembly.is_open |= base.is_open;
    assembly.notes.add(&base.notes);
    base.vars.iter().for_each(|var| assembly.add_var(var));
    Ok(Config::merge(&mut assembly.config, &base.config)?)
}

fn add_configurations(job: &mut Job<'_>) {
    let kustomization = job.kustomization;
    for (index, path) in kustomization.configurations.iter().chain(&kustomization.crds).enumerate() {
        job.attempt(Reach::Changes, |job| {
            let Some(root) = job.read_settings(path)? else { return Ok(()) };
            let config = if index >= kustomization.configurations.len() {
                Config::from_definitions(&root)?
            } else {
                job.decode(Manner::Strict, |decoder| Config::decode(decoder.fields(&root)))?
            };
            Ok(Config::merge(&mut job.assembly.config, &Arc::new(config))?)
        });
    }
}

/// For `buildMetadata`: the built-in plugin of this kind, as the job's kustomization sets it up.
fn built_in(job: &Job<'_>, kind: &str) -> Option<Arc<Maker>> {
    let plugin = || Some(Id { of: Type::new("builtin", kind), ..Id::default() });
    job.context
        .keeps_makers
        .then(|| Arc::new(Maker { file: job.kustomization.path.as_path().into(), plugin: plugin() }))
}

fn run_generators(job: &mut Job<'_>) {
    let kustomization = job.kustomization;
    for generator in &kustomization.data_generators {
        job.attempt(Reach::Supplies, |job| {
            let mut object = generate(job, generator)?;
            object.history.maker = built_in(job, &format!("{}Generator", object.id.of.kind));
            Ok(absorb(job.assembly, object, &generator.behavior)?)
        });
    }
    for chart in &kustomization.charts {
        job.attempt(Reach::Supplies, |job| {
            let objects = inflate(job, chart, job.context.chart_namespace.as_deref().unwrap_or_default())?;
            Ok(add_generated(job, objects, built_in(job, "HelmChartInflationGenerator"))?)
        });
    }
}

pub(super) fn add_generated(job: &mut Job<'_>, objects: Vec<Object>, maker: Option<Arc<Maker>>) -> Outcome<()> {
    objects.into_iter().try_for_each(|mut object| {
        object.history.maker.clone_from(&maker);
        absorb(job.assembly, object, &Text::default())
    })
}

pub(super) fn note_transformer(assembly: &mut Assembly, maker: &Arc<Maker>) {
    for object in &mut assembly.objects {
        object.stringify("annotations");
        let history = &mut object.history;
        match history.maker {
            Some(_) => history.transformers.push(maker.clone()),
            None => history.maker = Some(maker.clone()),
        }
    }
}

fn run_transformers(job: &mut Job<'_>) {
    let (own, config) = (job.kustomization, job.assembly.config.clone());
    let mut run = |kind: &str, step: &dyn Fn(&mut Job<'_>) -> Attempt<()>| {
        job.attempt(Reach::Changes, step);
        built_in(job, kind).into_iter().for_each(|maker| note_transformer(job.assembly, &maker));
    };
    if !own.merge_patches.is_empty() {
        run("PatchStrategicMergeTransformer", &|job| patch::apply_merges(job, &own.merge_patches));
    }
    own.patches.iter().for_each(|each| run("PatchTransformer", &|job| patch::apply_either(job, each)));
    if !own.namespace.is_empty() {
        let (specs, options) = (config.fields(Topic::Namespace), NamespaceOptions::default());
        run("NamespaceTransformer", &|job| transform::set_namespace(job.assembly, &own.namespace, specs, options));
    }
    let affixes = [
        ("PrefixTransformer", Affix::Prefix, &own.name_prefix, Topic::Prefix),
        ("SuffixTransformer", Affix::Suffix, &own.name_suffix, Topic::Suffix),
    ];
    for (kind, affix, text, topic) in affixes.into_iter().filter(|it| !it.2.is_empty()) {
        run(kind, &|job| transform::add_affix(job.assembly, affix, text, config.fields(topic)));
    }
    own.labels.iter().for_each(|each| run("LabelTransformer", &|job| transform::add_labels(job.assembly, each)));
    if !own.labels.is_empty() || !own.common_labels.is_empty() {
        let specs = config.fields(Topic::CommonLabels);
        run("LabelTransformer", &|job| transform::add_pairs(job.assembly, &own.common_labels, specs));
    }
    if !own.common_annotations.is_empty() {
        let specs = config.fields(Topic::Annotations);
        run("AnnotationsTransformer", &|job| transform::add_pairs(job.assembly, &own.common_annotations, specs));
    }
    own.json_patches.iter().for_each(|each| run("PatchJson6902Transformer", &|job| patch::apply_json(job, each)));
    for each in &own.replicas {
        run("ReplicaCountTransformer", &|job| {
            transform::set_replicas(job.assembly, each, config.fields(Topic::Replicas))
        });
    }
    for each in &own.images {
        run("ImageTagTransformer", &|job| transform::set_image(job.assembly, each, config.fields(Topic::Images)));
    }
    if !own.replacements.is_empty() {
        run("ReplacementTransformer", &|job| transform::replace(job, &own.replacements));
    }
}
