//! `generators`, `transformers` and `validators`. The built-in ones are run; any other is a program, and so a gap.

use std::sync::Arc;

use super::{
    Attempt, Blocked, Job, Reach,
    layer::Inclusion,
    steps::{add_documents, add_generated, add_resources, note_transformer},
};
use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        fault,
        fields::FieldSpec,
        generate::{absorb, add_hashes, generate, inflate},
        objects::{Maker, Object},
        patch,
        spec::{Chart, DataGenerator, DataKind, Fields, Image, Manner, Patch, Replacement, Replicas, Selector, Text},
        transform::{self, Affix, NamespaceOptions, Subjects},
        tree::{Dialect, Entry, Style, Value},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Generator,
    Transformer,
    Validator,
}

pub(super) fn run(job: &mut Job<'_>, purpose: Purpose, entries: &[Text], inclusions: &[Inclusion]) {
    if entries.is_empty() {
        return;
    }
    let reach = match purpose {
        Purpose::Generator => Reach::Supplies,
        Purpose::Transformer => Reach::Both,
        Purpose::Validator => Reach::Nothing,
    };
    // The settings of the plugins are gathered as resources are, and may be built by a kustomization.
    let mut settings = job.assembly.sibling();
    let gatherer = &mut Job { assembly: &mut settings, ..*job };
    for entry in entries.iter().filter(|entry| entry.is_inline()) {
        gatherer.attempt(Reach::Supplies, |job| {
            let documents = job.read_inline(entry, Dialect::Objects)?;
            add_documents(job, &documents, &job.kustomization.path);
            Ok(())
        });
    }
    add_resources(gatherer, inclusions);
    settings.notes.gaps.iter_mut().for_each(|gap| gap.reach = reach);
    job.assembly.notes.add(&settings.notes);
    job.assembly.doubt(if settings.is_open { reach } else { Reach::Nothing });
    for plugin in &settings.objects {
        let maker = plugin.history.maker.as_ref();
        let maker = maker.map(|maker| Arc::new(Maker { file: maker.file.clone(), plugin: Some(plugin.id.clone()) }));
        job.attempt(reach, |job| match purpose {
            _ if plugin.root.text_of("apiVersion") != "builtin" => {
                let place = plugin.root.get("kind").unwrap_or(&plugin.root).place;
                Err(Blocked::Gap(place, format!("the plugin {} is not run", Quoted(&plugin.id.of.kind))))
            }
            Purpose::Generator => generator(job, plugin, maker),
            Purpose::Transformer => {
                transformer(job, plugin)?;
                maker.iter().for_each(|maker| note_transformer(job.assembly, maker));
                Ok(())
            }
            Purpose::Validator => validator(job, plugin),
        });
    }
}

fn read<T>(job: &Job<'_>, plugin: &Object, read: impl FnOnce(Fields<'_>) -> T) -> Attempt<T> {
    job.decode(Manner::Lenient, |decoder| read(decoder.fields(&plugin.root)))
}

fn unknown(plugin: &Object, purpose: &str) -> Blocked {
    let place = plugin.root.get("kind").unwrap_or(&plugin.root).place;
    fault(place, format!("Kustomize has no built-in {purpose} {}", Quoted(&plugin.id.of.kind))).into()
}

fn generator(job: &mut Job<'_>, plugin: &Object, maker: Option<Arc<Maker>>) -> Attempt<()> {
    let kind = match &*plugin.id.of.kind {
        "ConfigMapGenerator" => DataKind::ConfigMap,
        "SecretGenerator" => DataKind::Secret,
        "HelmChartInflationGenerator" => {
            let objects = inflate(job, &read(job, plugin, Chart::decode)?, "")?;
            return Ok(add_generated(job, objects, maker)?);
        }
        "IAMPolicyGenerator" => {
            let account = service_account(job, plugin)?;
            return Ok(add_generated(job, vec![account], maker)?);
        }
        _ => return Err(unknown(plugin, "generator")),
    };
    let settings = read(job, plugin, |it| {
        let [name, namespace] = ["name", "namespace"].map(|key| it.text(key).or(&it.map("metadata").text(key)).clone());
        DataGenerator { name, namespace, envs: it.texts("envs"), ..DataGenerator::decode(it, kind) }
    })?;
    let mut object = generate(job, &settings)?;
    object.history.maker = maker;
    Ok(absorb(job.assembly, object, &settings.behavior)?)
}

/// A ServiceAccount that is tied to one of Google Cloud's.
fn service_account(job: &Job<'_>, plugin: &Object) -> Attempt<Object> {
    let [cloud, name, namespace, account, project] = read(job, plugin, |it| {
        let (own, google) = (it.map("kubernetesService"), it.map("serviceAccount"));
        [it.text("cloud"), own.text("name"), own.text("namespace"), google.text("name"), google.text("projectId")]
    })?;
    if &*cloud != "gke" {
        return Err(fault(cloud.place, "`cloud` must be `gke`").into());
    }
    let place = plugin.root.place;
    let field = |key: &str, value: Value| Entry::new(key, value.place, value);
    let address = Value::string(format!("{}@{}.iam.gserviceaccount.com", account.text, project.text), account.place);
    let annotations = Value::map(vec![field("iam.gke.io/gcp-service-account", address)], place);
    let mut metadata = vec![field("name", name.to_value()), field("annotations", annotations)];
    metadata.extend((!namespace.is_empty()).then(|| field("namespace", namespace.to_value())));
    let (version, kind) = (Value::string("v1", place), Value::string("ServiceAccount", place));
    let root = vec![field("apiVersion", version), field("kind", kind), field("metadata", Value::map(metadata, place))];
    Ok(Object::new(Value::map(root, place), place, &job.assembly.types))
}

fn transformer(job: &mut Job<'_>, plugin: &Object) -> Attempt<()> {
    let specs = read(job, plugin, |it| it.get("fieldSpecs").map(|_| it.each("fieldSpecs", FieldSpec::decode)))?;
    let (has_specs, specs) = (specs.is_some(), &specs.unwrap_or_default());
    match &*plugin.id.of.kind {
        "AnnotationsTransformer" => {
            transform::add_pairs(job.assembly, &read(job, plugin, |it| it.pairs("annotations"))?, specs)
        }
        "LabelTransformer" => transform::add_pairs(job.assembly, &read(job, plugin, |it| it.pairs("labels"))?, specs),
        "HashTransformer" => add_hashes(job.assembly),
        "ImageTagTransformer" => {
            transform::set_image(job.assembly, &read(job, plugin, |it| Image::decode(it.map("imageTag")))?, specs)
        }
        "ReplicaCountTransformer" => {
            transform::set_replicas(job.assembly, &read(job, plugin, |it| Replicas::decode(it.map("replica")))?, specs)
        }
        "NamespaceTransformer" => namespace(job, plugin, specs),
        "PatchTransformer" => patch::apply_either(job, &read(job, plugin, Patch::decode)?),
        "PatchJson6902Transformer" => {
            patch::apply_json(job, &read(job, plugin, |it| Patch { body: it.text("jsonOp"), ..Patch::decode(it) })?)
        }
        "PatchStrategicMergeTransformer" => {
            patch::apply_merges(job, &read(job, plugin, |it| [it.texts("paths"), vec![it.text("patches")]].concat())?)
        }
        "ReplacementTransformer" => {
            transform::replace(job, &read(job, plugin, |it| it.each("replacements", Replacement::decode))?)
        }
        "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" if !has_specs => {
            Err(fault(plugin.root.place, "this transformer needs `fieldSpecs`").into())
        }
        kind @ ("PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer") => {
            let affixes = [(Affix::Prefix, "Prefix"), (Affix::Suffix, "Suffix")];
            affixes.into_iter().filter(|(_, key)| kind.contains(key)).try_for_each(|(affix, key)| {
                transform::add_affix(job.assembly, affix, &read(job, plugin, |it| it.text(key))?, specs)
            })
        }
        "ValueAddTransformer" => value(job, plugin),
        _ => Err(unknown(plugin, "transformer")),
    }
}

fn namespace(job: &mut Job<'_>, plugin: &Object, specs: &[FieldSpec]) -> Attempt<()> {
    let (namespace, subjects, keeps_what_is_set) = read(job, plugin, |it| {
        (it.map("metadata").text("namespace"), it.text("setRoleBindingSubjects"), it.flag("unsetOnly"))
    })?;
    let subjects = match &*subjects {
        "" | "defaultOnly" => Subjects::NamedDefault,
        "allServiceAccounts" => Subjects::ServiceAccounts,
        "none" => Subjects::None,
        _ => return Err(fault(subjects.place, "this must be `defaultOnly`, `allServiceAccounts` or `none`").into()),
    };
    if namespace.is_empty() {
        return Ok(());
    }
    transform::set_namespace(job.assembly, &namespace, specs, NamespaceOptions { keeps_what_is_set, subjects })
}

fn value(job: &mut Job<'_>, plugin: &Object) -> Attempt<()> {
    let targets = |it: Fields<'_>| {
        it.each("targets", |it| {
            (Selector::decode(it.map("selector")), it.text("fieldPath"), it.integer("filePathPosition"))
        })
    };
    let (value, path, mut all) = read(job, plugin, |it| (it.text("value"), it.text("targetFilePath"), targets(it)))?;
    if let Some(root) = if path.is_empty() { None } else { job.read_settings(&path)? } {
        all.extend(job.decode(Manner::Lenient, |decoder| targets(decoder.fields(&root)))?);
    }
    let folder = job.folder().file_name().unwrap_or_default().to_string_lossy();
    let value = Text { text: if value.trim().is_empty() { &folder } else { value.trim() }.into(), place: value.place };
    if all.is_empty() || all.iter().any(|(_, field, position)| field.is_empty() || *position < 0) {
        return Err(
            fault(plugin.root.place, "this needs `targets`, each with a `fieldPath` and no negative position").into()
        );
    }
    all.into_iter().try_for_each(|(selector, field, position)| {
        transform::add_value(
            job.assembly,
            &value,
            &selector.unwrap_or_default(),
            &field,
            position.unsigned_abs() as usize,
        )
    })
}

/// A transformer that must change nothing.
fn validator(job: &mut Job<'_>, plugin: &Object) -> Attempt<()> {
    let contents =
        |job: &Job<'_>| job.assembly.objects.iter().map(|it| it.root.to_json(Style::Block).ok()).collect::<Vec<_>>();
    let before = contents(job);
    transformer(job, plugin)?;
    if before == contents(job) {
        Ok(())
    } else {
        Err(fault(plugin.root.place, "a validator must not change objects").into())
    }
}
